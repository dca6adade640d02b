import re
import shlex
from pathlib import Path

import pytest

from sawe.cli import COMMANDS, main

DOCS = Path(__file__).parents[2] / "docs"


def test_the_manual_has_every_command():
    manual = (DOCS / "cli.md").read_text("utf-8")
    assert [command.__name__ for command in COMMANDS if f"`sawe {command.__name__}" not in manual] == []


@pytest.mark.slow
def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(python|sh)\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.DOTALL)
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            program, *arguments = shlex.split(line)
            assert (program, main(arguments)) == ("sawe", 0), line
    assert names["electric"] != names["legal"]
    assert names["search"].best_score_ > 0.8
    again = names["SenseWord2Vec"].load("again.sawe")
    assert "interest#money" in next(again.tag(["The bonds pay interest at 4 per cent."], names=True))
    assert (tmp_path / "power.svg").exists()
