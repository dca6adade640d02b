"""Binary streams over paths and URLs, compressed according to their extension."""

import gzip
import lzma
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from compression import bz2, zstd
from contextlib import contextmanager, nullcontext
from pathlib import PurePath
from typing import Any, BinaryIO, TypeGuard
from urllib.parse import urlsplit

lazy import smart_open

from sawe.files.atomic import StrPath, atomic_write

_CODECS: dict[str, Callable[[BinaryIO, Any], Any]] = {
    # No name and no time in the header, so that equal content gives equal bytes.
    ".gz": lambda file, mode: gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
    ".zst": zstd.ZstdFile,
}
_BAD_DATA = (OSError, gzip.BadGzipFile)


class CompressionError(ValueError):
    """A compressed file is cut short, altered, or not what its extension says."""


def is_path(source: object) -> TypeGuard[StrPath]:
    """Whether `source` is a name, as opposed to an open file."""
    return isinstance(source, str | os.PathLike)


def is_url(path: StrPath) -> bool:
    """Whether `path` is for smart_open to fetch."""
    return re.match(r"[a-z][a-z0-9+.-]+://", os.fspath(path), re.IGNORECASE) is not None


def name_of(source: StrPath | BinaryIO) -> str:
    """What to call a path or an open file. A URL loses its user, password and query, which may be secret."""
    if not is_path(source):
        return str(getattr(source, "name", "the open file"))
    if not is_url(source):
        return os.fspath(source)
    url = urlsplit(os.fspath(source))
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.partition(';')[0]}"


def is_compressed(path: StrPath) -> bool:
    """Whether the extension of `path` names a compression."""
    return _extension(path) in _CODECS


def extension_of(path: StrPath) -> str:
    """In lower case, and apart from any compression."""
    return _extension(PurePath(name_of(path)).stem if is_compressed(path) else path)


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
    """Read a path or URL, decompressed; an open file is passed through and left open."""
    if not isinstance(source, str | os.PathLike):
        yield source
        return
    opened = _open_url(source, "rb") if is_url(source) else open(os.path.expanduser(source), "rb")  # noqa: SIM115
    with opened as file, decompressed(file, name_of(source)) as stream:
        yield stream


@contextmanager
def decompressed(file: BinaryIO, name: str) -> Iterator[BinaryIO]:
    """`file`, through the codec that its `name` tells. Damage met in the block is a `CompressionError`."""
    if not is_compressed(name):
        yield file
        return
    try:
        with _CODECS[_extension(name)](file, "rb") as stream:
            yield stream
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        # bz2 raises a bare OSError, and the system's own carry a number. A parser's EOFError is a ValueError.
        is_systems = isinstance(error, OSError) and (error.errno or type(error) not in _BAD_DATA)
        if is_systems or isinstance(error, ValueError):
            raise
        raise CompressionError(
            f"{name} is cut short, damaged or not a {_extension(name)} file ({error}); "
            "fetch it again or correct its extension"
        ) from error


@contextmanager
def write_binary(target: StrPath | BinaryIO, append: bool = False) -> Iterator[BinaryIO]:
    """Write a path atomically, compressed as its extension says; an open file is passed through."""
    if not isinstance(target, str | os.PathLike):
        yield target
        return
    with _open_url(target, "ab" if append else "wb") if is_url(target) else atomic_write(target) as file:
        if append and os.path.isfile(existing := os.path.expanduser(target)):
            with open(existing, "rb") as old:  # each compression allows one stream after another
                shutil.copyfileobj(old, file)
        codec = _CODECS.get(_extension(target))
        with nullcontext(file) if codec is None else codec(file, "wb") as stream:
            yield stream


def _open_url(url: StrPath, mode: str) -> Any:
    try:
        file: Any = smart_open.open(os.fspath(url), mode, compression="disable")
    except ImportError as error:
        remedy = 'install sawe with its extra "urls" for http, or smart_open with its own for other schemes'
        raise ImportError(f"cannot open {name_of(url)}: {remedy} ({error})") from None
    except OSError as error:  # its text would repeat the whole URL
        status = getattr(getattr(error, "response", None), "status_code", type(error).__name__)
        raise OSError(
            f"cannot open {name_of(url)} ({status}); check the address and its credentials"
        ) from None
    return file


def _extension(path: StrPath) -> str:
    return PurePath(name_of(path)).suffix.lower()
