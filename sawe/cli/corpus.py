"""The text that arguments name: files, folders or standard input; plain, or one column of tables."""

import codecs
import io
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from sawe.cli.errors import UsageError, complain
from sawe.cli.files import STREAM, extension_of, identity_of, is_sawe_file
from sawe.cli.options import refuse
from sawe.corpus.readers import RawText, gather
from sawe.corpus.tables import _JSON_LINES, _TAB_SEPARATED, Record, Table
from sawe.corpus.text_files import document_name, find_files, read_pieces
from sawe.files.text import TextDecodeError, open_text

STDIN = "standard input"
_LONGEST_HEADER = 1 << 24


class Inputs(RawText):
    """A corpus given on the command line. `files` lists what will be read.

    In a folder, the files that sawe saved are left out, and so are those in `apart`, such as seeds.
    """

    def __init__(
        self,
        paths: list[str] | None,
        encoding: str,
        *,
        column: str | None = None,
        field: str | None = None,
        delimiter: str | None = None,
        no_quotes: bool = False,
        group: str | None = None,
        apart: Iterable[str] = (),
    ) -> None:
        if not paths and sys.stdin.isatty():
            raise UsageError("name the files or folders to read, or pipe text in")
        self.paths, self.encoding = paths or [STREAM], encoding
        if self.paths.count(STREAM) > 1:
            raise UsageError("standard input can be read only once; give - once")
        if column is None:
            refuse("goes with --column", delimiter=delimiter, no_quotes=no_quotes)
        else:
            refuse("and --column do not go together; give one", field=field)
        self._is_json, self._delimiter = (
            field is not None,
            {"tab": "\t", "\\t": "\t"}.get(delimiter or "", delimiter),
        )
        self.table = None
        if (name := field if column is None else column) is not None:
            self.table = Table([], name, delimiter=self._delimiter or ",", group=group, quotes=not no_quotes)
        self.files_of = {path: _files_of(path, set(map(identity_of, apart))) for path in self.paths}
        self.files = [file for files in self.files_of.values() for file in files]
        if not self.files:
            raise ValueError(f"there is no text file in {', '.join(self.paths)}; name a folder that has some")
        if self.table is None:
            refuse("goes with --column or --field", group=group)
            for path in self.files:
                self._refuse_table(path)

    def pieces(self) -> Iterator[tuple[str, str]]:
        for path, given in ((path, given) for given, files in self.files_of.items() for path in files):
            name = STDIN if path == STREAM else document_name(path, given)
            if self.table is None:
                yield from ((name, piece) for piece in self.text(path))
            else:
                yield from gather((group or name, text) for text, group in self.records(path))

    def text(self, path: str) -> Iterator[str]:
        """A plain file in pieces."""
        with self._open(path) as (file, name):
            for number, piece in enumerate(read_pieces(file, name)):
                if not number and _fields_of(piece.partition("\n")[0]):
                    raise _needs_column(name, piece.partition("\n")[0])
                yield piece

    def records(self, path: str) -> Iterator[Record]:
        """The text and group of each row of a table."""
        assert self.table is not None
        with self._open(path) as (file, name):
            if self._is_json or extension_of(path) in _JSON_LINES:
                yield from self.table._read_objects(file, name)
            else:
                usual = "\t" if extension_of(path) in _TAB_SEPARATED else ","
                yield from self.table._read_rows(file, name, self._delimiter or usual)

    @contextmanager
    def _open(self, path: str) -> Iterator[tuple[TextIO, str]]:
        if path != STREAM:
            with open_text(path, self.encoding) as file:
                yield file, path
            return
        codec = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        stream = io.TextIOWrapper(sys.stdin.buffer, codec)
        try:
            yield stream, STDIN
        except UnicodeDecodeError as error:
            raise TextDecodeError.at(STDIN, error, self.encoding) from None
        finally:
            stream.detach()

    def _refuse_table(self, path: str) -> None:
        if extension_of(path) in (".csv", *_TAB_SEPARATED, *_JSON_LINES):
            with open_text(path, self.encoding) as file:
                lines = iter(lambda: file.readline(_LONGEST_HEADER), "")
                raise _needs_column(path, next((line for line in lines if line.strip()), ""))


def _files_of(path: str, apart: set[object]) -> list[str]:
    if path == STREAM:
        return [path]
    if is_sawe_file(path):
        raise UsageError(f"{path} is a file that sawe saved, not text; leave it out of the corpus")
    files = []
    for file in find_files([path]):
        if is_sawe_file(file):
            complain(f"leaving out {file}, which sawe saved")
        elif file == path or identity_of(file) not in apart:
            files.append(file)
    return files


def _fields_of(line: str) -> list[str]:
    """The fields of a line that is a JSON object."""
    try:
        return list(json.loads(line)) if line.lstrip().startswith("{") else []
    except (ValueError, RecursionError):
        return []


def _needs_column(name: str, first_line: str) -> UsageError:
    if fields := _fields_of(first_line):
        return UsageError(f"{name} is JSON Lines; choose its text with --field, among {fields!r:.300}")
    if extension_of(name) in _JSON_LINES:
        return UsageError(f"{name} is JSON; write one object on each line, and choose its text with --field")
    delimiter = max(",;\t|", key=first_line.count)  # only for this advice; reading never guesses
    columns = [column.strip(' "\n') for column in first_line[:1000].split(delimiter)]
    usual = "\t" if extension_of(name) in _TAB_SEPARATED else ","
    advice = f" and --delimiter {delimiter!r}" if delimiter != usual and len(columns) > 1 else ""
    return UsageError(f"{name} is a table; choose its text with --column{advice}, among {columns!r:.300}")
