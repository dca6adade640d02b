"""Replacing a file in one step, so that a failed write leaves the old one whole."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]

# These name a descriptor that is already open; a file behind one must not be swapped for another.
_DESCRIPTOR_PATHS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")
_OWN_DESCRIPTORS = Path("/proc/self/fd")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` when the block ends without an error.

    Parameters
    ----------
    path : str or path-like
        A symbolic link is followed, and an existing file keeps its permissions. Devices and pipes
        are written directly.

    Yields
    ------
    binary file
        On Linux it has no name until it is complete, so a killed process leaves nothing behind.
    """
    check_writable(path)
    if is_stream(path):
        with open(path, "ab") as stream:
            yield stream
        return

    target = _resolve(path)
    draft = target.with_name(f".sawe-{os.urandom(8).hex()}.tmp")
    unnamed = _open_unnamed(target.parent)
    try:
        with unnamed or open(draft, "xb") as file:
            if target.exists():
                os.chmod(file.fileno() if unnamed else draft, stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed:
                _give_name(unnamed, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and error.filename is None:
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: StrPath) -> None:
    """Raise the `OSError` that `atomic_write(path)` would meet, without touching the file."""
    name, target = os.fspath(path), _resolve(path)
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


def _resolve(path: StrPath) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def is_stream(path: StrPath) -> bool:
    """Whether `path` names a device, a pipe or an open descriptor, rather than a file to replace."""
    if os.path.abspath(path).startswith(_DESCRIPTOR_PATHS):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _open_unnamed(folder: Path) -> BinaryIO | None:
    """A file without a name in `folder`, where the system and the file system offer one."""
    if hasattr(os, "O_TMPFILE") and _OWN_DESCRIPTORS.is_dir():
        with suppress(OSError):
            return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _give_name(unnamed: BinaryIO, name: Path) -> None:
    # Python follows the descriptor's link only when it is given a directory descriptor.
    descriptors = os.open(_OWN_DESCRIPTORS, os.O_RDONLY)
    try:
        os.link(str(unnamed.fileno()), name, src_dir_fd=descriptors, follow_symlinks=True)
    finally:
        os.close(descriptors)
