"""Binary streams over paths and URLs, compressed according to their extension."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import PurePath
from typing import Any, BinaryIO, TypeGuard

from sawe.files.atomic import StrPath, atomic_write

_COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    # No name and no time in the header, so that equal content gives equal bytes.
    ".gz": lambda file: gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb"),  # noqa: SIM115
}
_READ_ONLY_COMPRESSION = (".zst", ".lz4")


class CompressionError(ValueError):
    """A compressed file is cut short, altered, or not what its extension says."""


def is_path(source: object) -> TypeGuard[StrPath]:
    """Whether `source` is a name, as opposed to an open file."""
    return isinstance(source, str | os.PathLike)


def is_url(path: StrPath) -> bool:
    """Whether `path` is for smart_open to fetch."""
    return re.match(r"[a-z][a-z0-9+.-]+://", os.fspath(path), re.IGNORECASE) is not None


def name_of(source: StrPath | BinaryIO) -> str:
    """What to call a path or an open file in a message."""
    return os.fspath(source) if is_path(source) else str(getattr(source, "name", "the open file"))


def is_compressed(path: StrPath) -> bool:
    """Whether the extension of `path` names a compression."""
    return _extension(path) in (*_COMPRESSORS, *_READ_ONLY_COMPRESSION)


def extension_of(path: StrPath) -> str:
    """In lower case, and apart from any compression."""
    return _extension(PurePath(path).stem if is_compressed(path) else path)


def is_plain_file(source: StrPath | BinaryIO) -> TypeGuard[StrPath]:
    """Whether `source` is the name of a local file that is not compressed."""
    return is_path(source) and not is_url(source) and not is_compressed(source)


def check_mappable(source: StrPath | BinaryIO, mmap: str | None) -> None:
    """Raise `ValueError` unless `source` can be opened with this `mmap` argument."""
    if mmap not in (None, "r", "c"):
        raise ValueError(f"mmap must be None, 'r' (read-only) or 'c' (copy on write), not {mmap!r}")
    if mmap and not is_plain_file(source):
        raise ValueError(
            f"cannot map {name_of(source)}: that takes the path of a local, uncompressed file; pass mmap=None"
        )


@contextmanager
def open_binary(source: StrPath | BinaryIO) -> Iterator[BinaryIO]:
    """Read a path or URL, decompressed; an open file is passed through and left open.

    Raises
    ------
    CompressionError
        If the block meets damaged compression.
    """
    if not isinstance(source, str | os.PathLike):
        yield source
    elif is_plain_file(source):
        with open(os.path.expanduser(source), "rb") as file:
            yield file
    else:
        import smart_open  # slow to import, and plain files do without it

        try:
            with smart_open.open(os.fspath(source), "rb") as stream:
                yield stream
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if not is_compressed(source) or not _comes_from_decompression(error):
                raise
            raise CompressionError(
                f"{os.fspath(source)} is cut short, damaged or not a {_extension(source)} file ({error}); "
                "fetch it again or correct its extension"
            ) from error


@contextmanager
def write_binary(target: StrPath | BinaryIO, append: bool = False) -> Iterator[BinaryIO]:
    """Write a path atomically, compressed as its extension says; an open file is passed through."""
    if not isinstance(target, str | os.PathLike):
        yield target
        return
    if _extension(target) in _READ_ONLY_COMPRESSION:
        raise ValueError(f"cannot write {os.fspath(target)}: compress with one of {', '.join(_COMPRESSORS)}")
    destination: AbstractContextManager[BinaryIO]
    if is_url(target):
        import smart_open

        destination = smart_open.open(target, "ab" if append else "wb", compression="disable")
    else:
        destination = atomic_write(target)
    with destination as file:
        if append and os.path.isfile(existing := os.path.expanduser(target)):
            with open(existing, "rb") as old:  # all three compressions allow one stream after another
                shutil.copyfileobj(old, file)
        with _COMPRESSORS.get(_extension(target), nullcontext)(file) as stream:
            yield stream


def _extension(path: StrPath) -> str:
    return PurePath(path).suffix.lower()


def _comes_from_decompression(error: Exception) -> bool:
    if isinstance(error, OSError):  # bz2 raises a bare OSError; the system's own carry a number
        return error.errno is None and type(error) in (OSError, gzip.BadGzipFile)
    return not isinstance(error, ValueError)  # a parser's own "too short" is both kinds of error
