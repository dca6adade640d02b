"""A corpus that is one column of CSV or TSV files, or one field of JSON Lines."""

import csv
import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec, module_from_spec
from typing import Any, TextIO

from sawe.corpus.files import JSON_LINES, TAB_SEPARATED, Encodings, Files, Patterns, TextFile
from sawe.corpus.readers import Chunk, Unwrap, gather
from sawe.files.atomic import StrPath
from sawe.files.streams import extension_of
from sawe.support.messages import Message, Option

type Record = tuple[str, str | None]

_LITERAL_QUOTES = t"pass {Option('quotes', False)} if quotes are ordinary characters"


class Table(Files):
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
        Whether double quotes enclose fields, as spreadsheets write them, or are ordinary characters. By
        default they do, but a tab-separated file that reads well both ways is an error.
    encoding, include, exclude
        As for `SenseWord2Vec`.
    is_json
        Read JSON Lines whatever the files are named.
    """

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        column: str,
        *,
        delimiter: str | None = None,
        encoding: Encodings = "utf-8",
        group: str | None = None,
        quotes: bool | None = None,
        include: Patterns = None,
        exclude: Patterns = None,
        is_json: bool = False,
    ) -> None:
        super().__init__(paths, encoding, include=include, exclude=exclude)
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            problem = t"{Option('delimiter')} must be one character, such as ';' or a tab, not {delimiter!r}"
            raise ValueError(Message(problem))
        self.column, self.group = column, group
        self.delimiter, self.quotes, self.is_json = delimiter, quotes, is_json

    def records(self) -> Iterator[Record]:
        """`(text, value of the group column or None)` for each row that is not blank."""
        return (record for file in self.files for record in self.records_of(file))

    def records_of(self, file: TextFile) -> Iterator[Record]:
        """The `records` of one of `files`."""
        extension = extension_of(file.path)
        with self.naming_odd_files(), file.open() as text:
            if self.is_json or extension in JSON_LINES:
                yield from self._read_objects(text, file.path)
            else:
                yield from self._read_rows(
                    text, file.path, self.delimiter or ",\t"[extension in TAB_SEPARATED]
                )

    def chunks(self, unwrap: Unwrap) -> Iterator[Chunk]:
        for file in self.files:
            yield from gather(((group or file.name, text) for text, group in self.records_of(file)), unwrap)

    def _read_rows(self, file: TextIO, path: str, delimiter: str) -> Iterator[Record]:
        names: list[str] = []
        for line, row in _filled_rows(file, path, delimiter, self.quotes):
            place = f"{path}, line {line}"
            # Files that were joined bring their headers along, perhaps with the columns in another order.
            if not names or (row[0].strip() in names and sorted(map(str.strip, row)) == sorted(names)):
                names = list(map(str.strip, row))
                text_at = _find_column(self.column, names, place)
                group_at = None if self.group is None else _find_column(self.group, names, place)
                n_named = max(i for i, name in enumerate(names, 1) if name)
            elif len(row) < n_named or any(row[len(names) :]):
                raise ValueError(
                    f"{place}: the row has {len(row)} fields and the header {len(names)}; "
                    f"complete the row, or quote the fields that hold {delimiter!r} or a line break"
                )
            else:
                yield row[text_at], None if group_at is None else row[group_at].strip()

    def _read_objects(self, file: TextIO, path: str) -> Iterator[Record]:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                fields = json.loads(line.removeprefix("\ufeff"))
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


@cache
def _own_csv() -> Any:
    """A second instance of the parser's module, since its limit on a field is the whole process's."""
    spec: Any = find_spec("_csv")
    spec.loader.exec_module(module := module_from_spec(spec))
    module.field_size_limit(2**31 - 1)
    return module


def _filled_rows(
    file: TextIO, path: str, delimiter: str, quotes: bool | None
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    quoting = csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL
    lines = (text.removeprefix("\ufeff") for text in file)
    reader = _own_csv().reader(
        lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    line, n_columns = 1, 0
    try:
        for row in reader:
            if quotes is None and reader.line_num > line and _may_be_rows(row, delimiter, n_columns):
                problem = f"{path}, line {line}: a quote runs on to line {reader.line_num}, over whole rows"
                raise ValueError(
                    Message(problem, _LITERAL_QUOTES, t"{Option('quotes', True)} if it is one field")
                )
            if any(map(str.strip, row)):
                n_columns = n_columns or len(row)
                yield line, row
            line = reader.line_num + 1
    except _own_csv().Error as error:
        check = t"check that quotes are closed and that {Option('delimiter', delimiter)} is right"
        raise ValueError(Message(f"{path}, line {line}: {error}", check, _LITERAL_QUOTES)) from None


def _may_be_rows(row: list[str], delimiter: str, n_columns: int) -> bool:
    """Tab-separated files are often written without quoting, and then each line has all the fields."""
    lines = delimiter.join(row).split("\n")
    return delimiter == "\t" and {line.count("\t") + 1 for line in lines if line} == {n_columns}


def _find_column(name: str, names: list[str], place: str) -> int:
    if names.count(name) > 1:
        raise ValueError(f"{place}: {names.count(name)} columns are named {name!r}; rename all but one")
    if name not in names:
        if alike := [each for each in names if each.casefold() == name.casefold()]:
            raise ValueError(f"{place}: there is no column {name!r}; did you mean {alike[0]!r}?")
        delimiter = t"pass the file's delimiter, such as {Option('delimiter', ';')}"
        problem = f"{place}: there is no column {name!r} among {_show(names)}"
        raise ValueError(Message(problem, "correct the name", delimiter, "delete any title above the header"))
    return names.index(name)


def _show(names: Iterable[str]) -> str:
    return f"{list(names)!r:.300}"
