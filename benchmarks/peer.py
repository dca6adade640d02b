"""gensim, the peer of the tests and benchmarks, in an environment of its own on an older Python.

`Peer().module("gensim")` stands for the real package in another process. gensim's objects stay there,
and all other values are copied. SAWE_PEER_PYTHON names the interpreter. This file is the other side too.
"""

import importlib
import inspect
import os
import pickle
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path
from types import ModuleType

REQUIREMENT = "gensim==4.4.0"
FOLDER = Path(__file__).parents[1] / "build" / "peer"


@cache
def interpreter():
    """The Python that has gensim. Its environment is made on first use."""
    python, stamp = FOLDER / ("Scripts" if os.name == "nt" else "bin") / "python", FOLDER / REQUIREMENT
    if not stamp.exists():
        subprocess.run([os.environ.get("SAWE_PEER_PYTHON", "python3.11"), "-m", "venv", FOLDER], check=True)
        wheels = ["--only-binary=:all:", REQUIREMENT, "POT"]
        subprocess.run([python, "-m", "pip", "install", "-q", *wheels], check=True)
        stamp.touch()
    return python


@cache
def package():
    """The folder of gensim's installed files."""
    interpreter()
    return next(FOLDER.glob("**/site-packages/gensim"))


def datapath(name):
    """One of the sample files that gensim ships."""
    return str(package() / "test" / "test_data" / name)


class Peer:
    """A process that has gensim. Use it as a context manager."""

    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen([interpreter(), "-I", __file__], **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def module(self, name):
        return self.evaluate("importlib.import_module(name)", name=name)

    def run(self, function, *arguments):
        """Call there a function that imports all that it needs."""
        source = textwrap.dedent(inspect.getsource(function))
        call = f"exec(source, scope := {{}}) or scope[{function.__name__!r}](*arguments)"
        return self.evaluate(call, source=source, arguments=arguments)

    def evaluate(self, expression, **names):
        writer, reader = pickle.Pickler(self._process.stdin, 5), pickle.Unpickler(self._process.stdout)
        writer.persistent_id = lambda value: vars(value)["number"] if type(value) is Remote else None
        reader.persistent_load = lambda number: Remote(self, number)
        writer.dump((expression, names))
        self._process.stdin.flush()
        has_failed, result = reader.load()
        if has_failed:
            raise result
        return result


def _forwarded(expression):
    return lambda self, *a, **k: vars(self)["peer"].evaluate(expression, it=self, a=a, k=k)


class Remote:
    """An object in the peer's process."""

    def __init__(self, peer, number):
        vars(self).update(peer=peer, number=number)

    __getattr__, __setattr__ = _forwarded("getattr(it, *a)"), _forwarded("setattr(it, *a)")
    __getitem__, __contains__ = _forwarded("it[a[0]]"), _forwarded("a[0] in it")
    __call__, __len__, __bool__ = _forwarded("it(*a, **k)"), _forwarded("len(it)"), _forwarded("bool(it)")


def _serve():
    requests, answers, sys.stdout, kept = sys.stdin.buffer, sys.stdout.buffer, sys.stderr, []

    class Reader(pickle.Unpickler):
        persistent_load = kept.__getitem__

    class Writer(pickle.Pickler):
        def persistent_id(self, value):
            is_gensims = str(getattr(value, "__module__", "")).startswith("gensim")
            if is_gensims or isinstance(value, ModuleType) or (value is result and callable(value)):
                kept.append(value)
                return len(kept) - 1
            return None

    while requests.peek(1):
        expression, names = Reader(requests).load()
        try:
            has_failed, result = False, eval(expression, {"importlib": importlib, **names})
        except Exception as error:
            has_failed, result = True, error
        Writer(answers, 5).dump((has_failed, result))
        answers.flush()


if __name__ == "__main__":
    _serve()
