"""The text that arguments name: files, folders or standard input; plain, or one column of tables."""

import codecs
import io
import os
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from sawe.cli.errors import UsageError, complain
from sawe.cli.files import STREAM, identity_of
from sawe.cli.options import refuse
from sawe.corpus.kinds import (
    JSON_LINES,
    MARKUP,
    TABLES,
    columns_of,
    fields_of,
    is_json_array,
    is_sawe_file,
    is_structured,
    kind_of_output,
    refuse_document,
)
from sawe.corpus.readers import RawText, gather
from sawe.corpus.tables import Record, Table, usual_delimiter
from sawe.corpus.text_files import document_name, find_files, read_pieces
from sawe.files.streams import extension_of
from sawe.files.text import TextDecodeError, open_text

STDIN = "standard input"
_LONGEST_HEADER = 1 << 24


class Inputs(RawText):
    """A corpus given on the command line. `files` lists what will be read.

    In a folder, sawe's own output is left out, and so are the files in `apart`, such as seeds.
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
        plain: bool = False,
        group: str | None = None,
        apart: Iterable[str] = (),
    ) -> None:
        if not paths and sys.stdin.isatty():
            raise UsageError("name the files or folders to read, or pipe text in")
        self.paths, self.encoding, self.plain = paths or [STREAM], encoding, plain
        if self.paths.count(STREAM) > 1:
            raise UsageError("standard input can be read only once; give - once")
        if column is None:
            refuse("goes with --column", delimiter=delimiter, no_quotes=no_quotes)
        else:
            refuse("and --column do not go together; give one", field=field)
        if plain:
            refuse("and --plain do not go together; give one", column=column, field=field)
        self._is_json = field is not None
        delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter or None
        self.table = None
        if (name := field if column is None else column) is not None:
            self.table = Table([], name, delimiter=delimiter, group=group, quotes=not no_quotes)
        self.files_of = {path: files_of(path, plain, set(map(identity_of, apart))) for path in self.paths}
        self.files = [file for files in self.files_of.values() for file in files]
        require_files(self.files, self.paths)
        if self.table is None:
            refuse("goes with --column or --field", group=group)
            for path in () if plain else self.files:
                self._refuse_by_name(path)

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
                if not number and not self.plain and is_structured(piece):
                    raise self._needs_column(name, piece)
                yield piece

    def records(self, path: str) -> Iterator[Record]:
        """The text and group of each row of a table."""
        assert self.table is not None
        with self._open(path) as (file, name):
            yield from self.table.records_in(file, name, self._is_json)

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

    def _refuse_by_name(self, path: str) -> None:
        if extension_of(path) in TABLES:
            with open_text(path, self.encoding) as file:
                raise self._needs_column(path, file.read(_LONGEST_HEADER))

    def _needs_column(self, name: str, start: str) -> UsageError:
        is_in_folder = name != STDIN and name not in self.paths
        otherwise = "move it out of the folder" if is_in_folder else "pass --plain if it is ordinary text"
        return UsageError(f"{name} {_advice(name, start)}; or {otherwise}")


def files_of(path: str, plain: bool = False, apart: Container[object] = ()) -> list[str]:
    """The files to read for one argument. Unless `plain`, they are neither sawe's output nor documents."""
    if path == STREAM:
        return [path]
    files, is_folder = [], os.path.isdir(os.path.expanduser(path))
    for file in find_files([path]):
        if is_folder and identity_of(file) in apart:
            continue
        kind = kind_of_output(file)
        if kind is None or (plain and not is_folder and not is_sawe_file(file)):
            if not plain:
                refuse_document(file)
            files.append(file)
        elif is_folder:
            complain(f"leaving out {file}, which is {kind}")
        else:
            remedy = "leave it out" if is_sawe_file(file) else "leave it out, or pass --plain"
            raise UsageError(f"{file} is {kind}, not text to read; {remedy}")
    if marked := [file for file in files if extension_of(file) in MARKUP and not plain]:
        others = f" and {len(marked) - 1:,} more" * (len(marked) > 1)
        complain(f"the markup in {marked[0]}{others} will be read as words; plain text gives better senses")
    return files


def require_files(files: list[str], paths: list[str]) -> None:
    """Refuse folders in which nothing is left to read."""
    if not files:
        raise ValueError(f"there is no text file in {', '.join(paths)}; name a folder that has some")


def _advice(name: str, start: str) -> str:
    if not is_json_array(start) and (fields := fields_of(start)):
        return f"is JSON Lines; choose its text with --field, among {fields!r:.300}"
    if is_json_array(start) or extension_of(name) in JSON_LINES:
        return "is JSON; write one object on each line, and choose its text with --field"
    first_line = start.lstrip().partition("\n")[0][:1000]
    likeliest = max(",;\t|", key=first_line.count)  # only for this advice; reading never guesses
    delimiter, cells = columns_of(start) or (likeliest, first_line.split(likeliest))
    columns = [cell.strip(' "') for cell in cells]
    option = ""
    if delimiter != usual_delimiter(name) and len(columns) > 1:
        option = " and --delimiter " + ("tab" if delimiter == "\t" else repr(delimiter))
    return f"is a table; choose its text with --column{option}, among {columns!r:.300}"
