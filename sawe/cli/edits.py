"""Reads what users hand back: a labelled concordance, and the corrections that the report saves."""

import csv
import io
import json
from typing import Any

from sawe.analysis.concordance import LABEL, Line
from sawe.analysis.sheets import as_written, delimiter_of
from sawe.cli.seeds import read_utf8

FORMAT = "sawe corrections 1"
_NEEDED = (LABEL, "left", "word", "right")
_FIELDS: dict[str, dict[str, Any]] = {
    "name": {"key": str, "name": str | None},
    "merge": {"key": str, "into": str},
    "move": {"to": str, "left": str, "word": str, "right": str},
}


def line_of(left: str, word: str, right: str) -> Line:
    """A use that is known only by its text."""
    return Line(left, word, right, "", None, 0, "", None, None)


def read_labelled(path: str) -> list[tuple[str, Line]]:
    """The rows of a concordance that have a label."""
    text = read_utf8(path, "sheet")
    try:
        header, *rows = [*csv.reader(io.StringIO(text), delimiter=delimiter_of(path))] or [[]]
    except csv.Error as error:
        raise ValueError(f"{path}: {error}; save it again as CSV (UTF-8)") from None
    names = [name.strip().lower() for name in header]
    if missing := [name for name in _NEEDED if name not in names]:
        raise ValueError(f"{path} has no column {missing[0]!r}; start from a file of `sawe concordance -o`")
    cells = ([as_written((row + [""] * len(names))[names.index(name)]) for name in _NEEDED] for row in rows)
    if not (labelled := [(label.strip(), line_of(*parts)) for label, *parts in cells if label.strip()]):
        raise ValueError(f"no row of {path} has a label; write the name of a sense in its column {LABEL!r}")
    return labelled


def read_corrections(path: str) -> dict[str, Any]:
    """A file that the report has saved, checked."""
    remedy = "save it again from the report"
    try:
        saved = json.loads(read_utf8(path, "corrections"))
    except json.JSONDecodeError, RecursionError:
        saved = None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise ValueError(f"{path} is not a file of corrections; {remedy}, or give a concordance in .csv")
    if not (isinstance(saved.get("edits"), list) and isinstance(saved.setdefault("senses", {}), dict)):
        raise ValueError(f"{path} has no list of edits; {remedy}")
    for number, edit in enumerate(saved["edits"], 1):
        fields = _FIELDS.get(str(edit.get("action"))) if isinstance(edit, dict) else None
        if fields is None or not all(isinstance(edit.get(name, ...), kind) for name, kind in fields.items()):
            raise ValueError(f"{path}: edit {number} is no name, merge or move; {remedy}")
    return saved
