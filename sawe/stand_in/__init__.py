"""A folder that holds a package named gensim, made of sawe's modules.

It goes on `sys.path`, and not just in `sys.modules`, so that worker processes and version checks find it.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

FOLDER = str(Path(__file__).parent)
_OWN_MODULES = {
    f"gensim.{name}": f"sawe.{name}"
    for name in (
        *("utils", "models", "models.callbacks", "models.fasttext"),
        *("models.keyedvectors", "models.phrases", "models.word2vec"),
    )
}


def install_as_gensim() -> None:
    """Make `import gensim` give sawe's classes, in this process and in its workers. Nothing is written.

    What sawe lacks can be imported too, so that packages which mention it still load; using it is an error.
    """
    imported = sys.modules.get("gensim")
    if imported is not None and not str(getattr(imported, "__file__", "")).startswith(FOLDER):
        raise RuntimeError("another gensim is already imported; call install_as_gensim() before that import")
    if FOLDER not in sys.path:
        sys.path.insert(0, FOLDER)


class Lacking(type):
    """The type of a name that sawe lacks. It is a class, so that `isinstance` and subclassing work."""

    def __call__(cls, *arguments: object, **keywords: object) -> NoReturn:
        raise NotImplementedError(
            f"sawe stands in for gensim here, and has no {cls._full_name}: it provides Word2Vec, "
            "KeyedVectors, Phrases and the tokenizers of gensim.utils; for the rest, use gensim itself"
        )

    def __getattr__(cls, name: str) -> Any:
        return _lacking(f"{cls.__module__}.{cls.__name__}", name)()


def _lacking(owner: str, name: str) -> Lacking:
    if name.startswith("_"):  # tools probe for these
        raise AttributeError(f"{owner} has no attribute {name!r}")
    return Lacking(name, (), {"__module__": owner, "_full_name": f"{owner}.{name}"})


def attribute(module: str, name: str) -> Any:
    """What `name` is in a module of the stand-in."""
    if f"{module}.{name}" in _OWN_MODULES:
        return import_module(f"{module}.{name}")
    if module in _OWN_MODULES and hasattr(own := import_module(_OWN_MODULES[module]), name):
        return getattr(own, name)
    return _lacking(module, name)


class Importer:
    """Finds and makes every module under `gensim`."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True) if name.startswith("gensim.") else None

    def create_module(self, spec: ModuleSpec) -> None:
        """The ordinary kind."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = lambda name: attribute(module.__name__, name)
