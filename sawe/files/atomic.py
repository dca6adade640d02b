"""Replacing a file in one step, so that a failed write leaves the old one whole."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

import xxhash
lazy import filelock

from sawe.support.progress import logger

type StrPath = str | os.PathLike[str]

# These name a descriptor that is already open; a file behind one must not be swapped for another.
_DESCRIPTOR_PATHS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
_PATIENCE = 10  # seconds


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A draft that takes the place, and the permissions, of `path` if the block ends without an error."""
    check_writable(path)
    target = resolved(path)
    draft = target.with_name(f".sawe-{os.urandom(8).hex()}.tmp")
    try:
        draft.touch(exist_ok=False)
        draft.chmod(
            mode := stat.S_IMODE((target if target.exists() else draft).stat().st_mode) | stat.S_IWUSR
        )
        yield draft
        draft.chmod(mode)  # a library may have made the file anew
        with open(draft, "ab") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and error.filename is None:
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file `replacing` the one at `path`. Devices and pipes are written directly."""
    with nullcontext(path) if is_stream(path) else replacing(path) as draft, open(draft, "ab") as file:
        yield file


@contextmanager
def locked(path: StrPath) -> Iterator[None]:
    """Keeps other threads and processes that ask for `path` waiting. A thread may ask again."""
    if is_stream(path) or "://" in os.fspath(path):
        yield
        return
    check_writable(path)
    target = resolved(path)
    marker = target.with_name(f".sawe-{xxhash.xxh3_64_hexdigest(os.fsencode(target.name))}.lock")
    lock = filelock.SoftFileLock(marker, is_singleton=True)  # this kind leaves no file behind
    try:
        held = lock.acquire(timeout=_PATIENCE)
    except filelock.Timeout:
        logger.warning("waiting for another writer of %s; if there is none, delete %s", path, marker)
        held = lock.acquire()
    with held:
        yield


def check_writable(path: StrPath) -> None:
    """Raise the `OSError` that `atomic_write(path)` would meet, without touching the file."""
    name, target = os.fspath(path), resolved(path)
    if is_stream(path):
        needed = [Path(path)]
    elif target.is_dir() or name.endswith(("/", os.sep)):
        raise IsADirectoryError(f"cannot write {name}: it names a folder; add a file name")
    elif not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {name}: there is no folder {target.parent}; create it first")
    else:
        needed = [target.parent]
        with suppress(FileNotFoundError):
            target.stat()  # unlike exists(), it raises for a name that is too long
            needed.append(target)
    for each in needed:
        if not os.access(each, os.W_OK):
            raise PermissionError(f"cannot write {name}: {each} is not writable; choose another place")


def resolved(path: StrPath) -> Path:
    """The file that `path` leads to, through any links."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def is_stream(path: StrPath) -> bool:
    """Whether `path` names a device, a pipe or an open descriptor, rather than a file to replace."""
    if os.path.abspath(path).startswith(_DESCRIPTOR_PATHS):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def identity_of(path: StrPath | int) -> object:
    """Equal for all the names, links and descriptors of one file."""
    try:
        status = os.stat(path if isinstance(path, int) else os.path.expanduser(path))
    except OSError:
        return path if isinstance(path, int) else os.path.normcase(resolved(path))
    return status.st_dev, status.st_ino
