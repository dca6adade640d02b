"""Being here, this file also lets every test import `planted`."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest
from peer import Peer


@pytest.fixture
def python(tmp_path):
    """Runs code in a new process, in `tmp_path`, where it can import `planted`."""

    def run(code, **variables):
        paths = filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parent)])
        return subprocess.run(
            [sys.executable, "-W", "error", "-c", textwrap.dedent(code)],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), **variables},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    return run


@pytest.fixture(scope="session")
def peer():
    with Peer() as process:
        yield process


@pytest.fixture(scope="session")
def gensim(peer):
    """The real gensim, in its own process."""
    peer.module("gensim.test.utils")
    return peer.module("gensim")


@pytest.fixture
def importable_gensim(gensim, monkeypatch):
    """Lets `to_gensim` import it."""
    monkeypatch.setitem(sys.modules, "gensim", SimpleNamespace(models=gensim.models))
    monkeypatch.setitem(sys.modules, "gensim.models", gensim.models)


@pytest.fixture
def ctrl_c():
    """Lets SIGINT raise KeyboardInterrupt, which it does not in a background job."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
