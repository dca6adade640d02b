"""A corpus of files, folders and archives: which files belong to it, and how each is opened."""

import os
import shutil
import sys
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from fnmatch import fnmatchcase
from functools import cached_property
from glob import escape
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import Any, BinaryIO, NamedTuple, TextIO

from sawe.corpus import markup
from sawe.corpus.layout import STOP, count_lines
from sawe.corpus.readers import Chunk, RawText, Unwrap
from sawe.corpus.text_files import PIECE_SIZE, find_files, read_pieces
from sawe.files.atomic import StrPath, identity_of
from sawe.files.signatures import signed_kind
from sawe.files.streams import extension_of, is_path, is_url, name_of, open_binary
from sawe.files.text import TextDecodeError, decoded
from sawe.files.unpack import is_bundle, unpack
from sawe.support.messages import Message, Option, UsageError
from sawe.support.progress import logger

type Encodings = str | Mapping[str, str]  # for all files, or by pattern
type Patterns = str | Iterable[str] | None

JSON_LINES, TAB_SEPARATED = (".jsonl", ".ndjson", ".json"), (".tsv", ".tab")
TABLES = (".csv", *TAB_SEPARATED, *JSON_LINES)
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
DOCUMENTS = (".docx", ".doc", ".odt", ".rtf", ".pdf", ".epub", ".pages")
STDIN = "<standard input>"
_N_NAMED = 10  # files in one message


class TextFile(NamedTuple):
    """One file of a corpus."""

    location: str  # to open it by; it may hold a password
    path: str  # what messages call it
    name: str  # what examples cite: its path within the folder that was given, or else its last part
    given: str  # the argument that led to it
    encoding: str = "utf-8"

    def open_binary(self) -> AbstractContextManager[BinaryIO]:
        """Its bytes, decompressed."""
        return nullcontext(sys.stdin.buffer) if self.location == STDIN else open_binary(self.location)

    def open(self) -> AbstractContextManager[TextIO]:
        """Its text."""
        return decoded(self.open_binary, self.path, os.path.isfile(self.location), self.encoding, "strict")


class Files(RawText):
    """What paths mean as a corpus. `include` and `exclude` choose within folders and archives.

    A pattern matches a file's name, its path within the folder, or a folder on that path, in any case.
    With `plain`, a file is read as text whatever its extension says.
    """

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        encoding: Encodings = "utf-8",
        *,
        include: Patterns = None,
        exclude: Patterns = None,
        plain: bool = False,
    ) -> None:
        self.paths: list[Any] = [paths] if is_path(paths) else list(paths)  # type: ignore[arg-type]
        self.encoding, self.plain = encoding, plain
        self.include, self.exclude = (
            [each] if isinstance(each, str) else list(each or ()) for each in (include, exclude)
        )
        self.apart: list[str] = []  # files that are given for another purpose
        check_encodings(encoding)

    @cached_property
    def files(self) -> list[TextFile]:
        """In order of argument and then of name. A file that is reached twice is read once."""
        seen, files, skipped = set(map(identity_of, self.apart)), [], list[str]()
        for given in map(os.fspath, self.paths):
            for file in self._under(os.path.expanduser(given), name_of(given), "", given, skipped):
                if (identity := identity_of(file.location)) not in seen:
                    seen.add(identity)
                    self._refuse_other_kinds(file)
                    files.append(file._replace(encoding=self._encoding_of(file)))
        if skipped:
            logger.warning("leaving out %s", _listed(skipped))
        if not files:
            folders = ", ".join(map(name_of, self.paths))
            raise ValueError(f"there is no text file to read in {folders}; check the folder and any patterns")
        return files

    def chunks(self, unwrap: Unwrap) -> Iterator[Chunk]:
        return (chunk for file in self.files for chunk in self.chunks_of(file, unwrap))

    def chunks_of(self, file: TextFile, unwrap: Unwrap) -> Iterator[Chunk]:
        """One of `files`."""
        with self.naming_odd_files(), file.open() as text:
            pieces, line = read_pieces(text, file.path), 1
            for piece in self.without_markup(file, pieces) or map(unwrap, pieces):
                yield Chunk(file.name, piece, line)
                line += count_lines(piece)

    def without_markup(self, file: TextFile, pieces: Iterable[str]) -> Iterator[str] | None:
        """The marked text of an HTML or XML file, in whole passages; None for any other file."""
        if self.plain or (extension := extension_of(file.path)) not in markup.EXTENSIONS:
            return None
        return _in_passages(markup.running_text("".join(pieces), "htm" in extension) + STOP)

    @contextmanager
    def naming_odd_files(self) -> Iterator[None]:
        """One encoding for all would garble the files that are right as they are, so it is not advised."""
        try:
            yield
        except TextDecodeError as error:
            odd = [file.name for file in self.files if len(self.files) > 1 and not _decodes(file)]
            if len(odd) in (0, len(self.files)):
                raise
            own = dict.fromkeys(map(escape, odd[:_N_NAMED]), "cp1252")
            first = getattr(error.args[-1], "problem", error)
            raise TextDecodeError.saying(
                Message(
                    f"{first}. Of {len(self.files):,} files, these do not decode: {_listed(odd)}",
                    t"give them their own encoding, as in {Option('encoding', own)}",
                    t"leave the files out with {Option('exclude', list(own))}",
                )
            ) from None

    def _under(
        self, location: str, path: str, name: str, given: str, skipped: list[str]
    ) -> Iterator[TextFile]:
        """The files at `location`. It has no `name` if the user gave it."""
        if location == STDIN:
            yield TextFile(location, "standard input", "standard input", given)
        elif name and _matches(name, self.exclude):
            skipped.append(path)
        elif os.path.isdir(location) or is_bundle(location):
            folder = location if os.path.isdir(location) else self._unpacked(location)
            for found in find_files([folder]):
                own = Path(found).relative_to(folder).as_posix()
                yield from self._under(
                    found, os.path.join(path, own), f"{name}/{own}".lstrip("/"), given, skipped
                )
        elif name and self.include and not _matches(name, self.include):
            skipped.append(path)
        elif kind := signed_kind(find_files([location])[0]):
            if not name:
                raise UsageError(f"{path} is {kind}, not text to read; leave it out")
            skipped.append(f"{path} ({kind})")
        else:
            yield TextFile(
                location, path, name or (path.rpartition("/")[2] if is_url(path) else Path(path).name), given
            )

    def _unpacked(self, location: str) -> str:
        weakref.finalize(self, shutil.rmtree, folder := mkdtemp(prefix="sawe-"), ignore_errors=True)
        unpack(location, folder)
        return folder

    def _encoding_of(self, file: TextFile) -> str:
        """The longest pattern that matches decides."""
        if isinstance(self.encoding, str):
            return self.encoding
        fits = [each for each in self.encoding if _matches(file.name, [each]) or each == file.path]
        return self.encoding[max(fits, key=len)] if fits else "utf-8"

    def _refuse_other_kinds(self, file: TextFile) -> None:
        extension = "" if self.plain else extension_of(file.path)
        leave = [t"leave it out with {Option('exclude', escape(file.name))}"] * (
            file.path != name_of(file.given)
        )
        if extension in SPREADSHEETS:
            raise ValueError(Message(f"{file.path} is a spreadsheet", "save it as CSV (UTF-8)", *leave))
        if extension in DOCUMENTS:
            raise ValueError(Message(f"{file.path} is not plain text", "save it as .txt (UTF-8)", *leave))
        if extension in TABLES and type(self) is Files:
            with file._replace(encoding=self._encoding_of(file)).open() as text:
                start = text.read(200).strip().partition("\n")[0]
            raise UsageError(
                Message(
                    f"{file.path} is a table, which begins {start!r}",
                    t"read its text with {Option('sawe.Table(path, column)')}",
                    t"choose its text with {Option('--field' if extension in JSON_LINES else '--column')}",
                    *leave or [t"pass {Option('--plain')} if it is ordinary text"],
                )
            )


def check_encodings(encoding: Encodings) -> None:
    """Raises a LookupError for one that Python does not know."""
    for each in [encoding] if isinstance(encoding, str) else encoding.values():
        "".encode(each)


def _in_passages(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        yield text[start : (start := text.find(STOP, start + PIECE_SIZE) + 1 or len(text))]


def _matches(name: str, patterns: Iterable[str]) -> bool:
    path = PurePosixPath(name.lower())
    names = [*path.parts, str(path), *map(str, path.parents[:-1])]
    return any(fnmatchcase(each, pattern.lower().rstrip("/")) for pattern in patterns for each in names)


def _decodes(file: TextFile) -> bool:
    try:
        if os.path.isfile(file.location):
            with file.open() as text:
                deque(read_pieces(text, file.path), 0)
    except TextDecodeError:
        return False
    return True


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_N_NAMED]) + f" and {len(names) - _N_NAMED:,} more" * (len(names) > _N_NAMED)
