"""Rows for spreadsheets, in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from sawe.files.atomic import StrPath
from sawe.files.text import open_text
from sawe.support.printing import printable

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def inert(text: object) -> str:
    """`text` after an apostrophe, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(str(text)) else str(text)


def as_written(cell: str) -> str:
    """The inverse of `inert`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def delimiter_of(path: StrPath, encoding: str = "utf-8") -> str:
    """By the header, since spreadsheets in many countries save with semicolons."""
    with open_text(path, encoding, "replace") as file:
        return max(",;\t", key=file.readline().count)


def csv_row(values: Iterable[Any], delimiter: str = ",") -> str:
    """Text is always quoted, so that it stays one cell where a spreadsheet splits at semicolons too."""
    cells = [", ".join(map(str, value)) if isinstance(value, list) else value for value in values]
    row = io.StringIO()
    csv.writer(row, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerow(
        inert(printable(cell)) if isinstance(cell, str) else cell for cell in cells
    )
    return row.getvalue()
