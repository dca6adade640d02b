"""A corpus that is one column of CSV or TSV files, or one field of JSON Lines."""

import csv
import json
import os
from collections.abc import Iterable, Iterator
from typing import Literal, TextIO

from sawe.corpus.kinds import JSON_LINES, TAB_SEPARATED
from sawe.corpus.readers import RawText, gather
from sawe.corpus.text_files import find_files, named_files
from sawe.files.atomic import StrPath
from sawe.files.streams import extension_of
from sawe.files.text import open_text

Record = tuple[str, str | None]

_LONGEST_FIELD = 2**31 - 1


class Table(RawText):
    """The text in one column of tables; the model's tokenizer cuts it.

    Parameters
    ----------
    paths
        Files or folders, compressed or not. Names that end in .jsonl, .ndjson or .json hold a JSON object
        on each line. All others are delimited text whose first row names the columns.
    column
        The name of the column or field with the text.
    delimiter
        Between fields. The default is a tab in .tsv and .tab files, and a comma in others.
    group
        Another column, such as a year or an author, which examples cite as their source.
    quotes
        Whether double quotes enclose fields, as spreadsheets write them, or are ordinary characters.
    """

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        column: str,
        *,
        delimiter: str | None = None,
        encoding: str = "utf-8",
        group: str | None = None,
        quotes: bool = True,
    ) -> None:
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise ValueError(f"delimiter must be one character, such as ';' or a tab, not {delimiter!r}")
        self.paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        self.column, self.group = column, group
        self.delimiter, self.encoding, self.quotes = delimiter, encoding, quotes

    def records(self) -> Iterator[Record]:
        """`(text, value of the group column or None)` for each row that is not blank."""
        for path in find_files(self.paths):
            yield from self._read(path)

    def pieces(self) -> Iterator[tuple[str, str]]:
        for name, path in named_files(self.paths):
            yield from gather((group or name, text) for text, group in self._read(path))

    def records_in(self, file: TextIO, name: str, as_json: bool = False) -> Iterator[Record]:
        """The `records` of an open file, in the format that its `name` tells, unless `as_json`."""
        if as_json or extension_of(name) in JSON_LINES:
            return self._read_objects(file, name)
        return self._read_rows(file, name, self.delimiter or usual_delimiter(name))

    def _read(self, path: str) -> Iterator[Record]:
        with open_text(path, self.encoding) as file:
            yield from self.records_in(file, path)

    def _read_rows(self, file: TextIO, path: str, delimiter: str) -> Iterator[Record]:
        rows = _filled_rows(file, path, delimiter, self.quotes)
        for line, header in rows:  # the first row, if there is one; the inner loop takes the rest
            names = [name.strip() for name in header]
            text_at = _find_column(self.column, names, f"{path}, line {line}")
            group_at = None if self.group is None else _find_column(self.group, names, f"{path}, line {line}")
            n_named = max(i for i, name in enumerate(names, 1) if name)
            for line, row in rows:
                if len(row) < n_named or any(row[len(names) :]):
                    raise ValueError(
                        f"{path}, line {line}: the row has {len(row)} fields and the header {len(names)}; "
                        f"complete the row, or quote the fields that hold {delimiter!r} or a line break"
                    )
                yield row[text_at], None if group_at is None else row[group_at].strip()

    def _read_objects(self, file: TextIO, path: str) -> Iterator[Record]:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                fields = json.loads(line)
            except ValueError, RecursionError:
                fields = None
            if not isinstance(fields, dict):
                raise ValueError(
                    f"{path}, line {number}: {line.strip()[:80]!r} is not a JSON object; "
                    "write one whole object on each line"
                )
            for name in (self.column, self.group):
                if name is not None and name not in fields:
                    raise ValueError(
                        f"{path}, line {number}: there is no field {name!r} among {_show(fields)}; "
                        "correct the name, or give the field the value null"
                    )
            text, group = fields[self.column], fields.get(self.group)
            if not isinstance(text, str | None):
                raise ValueError(
                    f"{path}, line {number}: {self.column!r} is {text!r:.80}; name a field that holds strings"
                )
            yield text or "", None if group is None else str(group)


def usual_delimiter(name: str) -> str:
    """What separates the fields in a file of this name."""
    return "\t" if extension_of(name) in TAB_SEPARATED else ","


def _filled_rows(file: TextIO, path: str, delimiter: str, quotes: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    csv.field_size_limit(_LONGEST_FIELD)  # the module has no limit per reader
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(file, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {line}: {error}; check that delimiter={delimiter!r} is right and that quotes are "
            "closed, or pass quotes=False if they are ordinary characters"
        ) from None


def _find_column(name: str, names: list[str], place: str) -> int:
    if names.count(name) > 1:
        raise ValueError(f"{place}: {names.count(name)} columns are named {name!r}; rename all but one")
    if name not in names:
        if alike := [each for each in names if each.casefold() == name.casefold()]:
            raise ValueError(f"{place}: there is no column {name!r}; did you mean {alike[0]!r}?")
        raise ValueError(
            f"{place}: there is no column {name!r} among {_show(names)}; correct the name, "
            "pass the file's delimiter (such as delimiter=';'), or delete any title above the header"
        )
    return names.index(name)


def _show(names: Iterable[str]) -> str:
    return f"{list(names)!r:.300}"
