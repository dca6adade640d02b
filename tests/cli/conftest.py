import io
import json
import shutil
import sys
from typing import NamedTuple

import pytest
from planted import SETTINGS, fit, planted_lines

from sawe import SenseWord2Vec, Texts
from sawe.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def data(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def fails(self, code, *phrases):
        """With one line that has all the phrases."""
        assert (self.code, self.err.count("\n")) == (code, 1), self.err
        assert all(phrase in self.err for phrase in phrases), self.err


@pytest.fixture(scope="session")
def sentences():
    return [" ".join(line) for line in planted_lines()]


@pytest.fixture(scope="session")
def saved(tmp_path_factory, sentences):
    folder = tmp_path_factory.mktemp("saved")
    fit(Texts(sentences)).save(folder / "m.sawe", examples=True)
    (folder / "c.txt").write_text("\n".join(sentences) + "\n", "utf-8")
    return folder


@pytest.fixture
def here(saved, tmp_path, monkeypatch):
    """The working folder, with the corpus c.txt and its model m.sawe."""
    shutil.copytree(saved, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def model(here):
    return SenseWord2Vec.load("m.sawe")


@pytest.fixture
def sawe(here, capsys, monkeypatch):
    """Runs a command in this process. The first argument is split at spaces."""

    def run(command, *more, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return Outcome(main([*command.split(), *map(str, more)]), *capsys.readouterr())

    return run


@pytest.fixture
def train(sawe):
    """`sawe train` with the settings of m.sawe."""
    options = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in SETTINGS.items())
    return lambda command, *more, **given: sawe(f"train {options} {command}", *more, **given)
