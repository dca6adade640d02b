"""Reading text files, with errors that say where the trouble is."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from sawe.files.atomic import StrPath
from sawe.files.streams import CompressionError, open_binary

# A lone surrogate cannot come from valid input, so it marks the place of undecodable bytes.
_MARK = "\udc80"
_MARK_ERRORS = "sawe.mark"
codecs.register_error(_MARK_ERRORS, lambda error: (_MARK, getattr(error, "end", 0)))


class TextDecodeError(UnicodeDecodeError):
    """A `UnicodeDecodeError`, and so a `ValueError`, whose message names the place and the remedy."""

    @classmethod
    def at(cls, place: str, error: UnicodeDecodeError, encoding: str, remedy: str = "") -> TextDecodeError:
        """Restate `error`, which was met at `place`."""
        culprit = error.object[error.start : error.end]
        message = (
            f"{place}: {culprit!r} is not valid {encoding}; "
            f"pass the file's encoding, such as encoding='cp1252' or encoding='utf-16'{remedy}"
        )
        return cls(error.encoding, culprit, 0, len(culprit), message)

    def __str__(self) -> str:
        return self.reason


@contextmanager
def open_text(path: StrPath, encoding: str = "utf-8", errors: str = "strict") -> Iterator[TextIO]:
    """Open a text file for reading, decompressed as its extension says.

    Every kind of line ending is read as a newline, and a UTF-8 byte-order mark is dropped.

    Parameters
    ----------
    path : str or path-like
        A file or a URL.
    encoding, errors : str
        As for `open`. The encoding is never guessed.

    Raises
    ------
    ValueError
        If the block meets undecodable bytes or damaged compression. It names the file and the line.
    """
    try:
        with _decoded(path, encoding, errors) as text:
            yield text
    except TextDecodeError:
        raise
    except UnicodeDecodeError as error:
        raise TextDecodeError.at(_place_of_damage(path, encoding), error, encoding) from None
    except UnicodeError as error:
        if type(error) is not UnicodeError:  # before Python 3.13, a missing byte-order mark is a bare one
            raise
        remedy = "pass the file's encoding, such as encoding='utf-16-le'"
        raise ValueError(f"{_place_of_damage(path, encoding)}: {error}; {remedy}") from None
    except CompressionError as error:
        name = os.fspath(path)
        if not str(error).startswith(f"{name} "):  # it is about another file, opened inside the block
            raise
        place = _place_of_damage(path, encoding, "replace")
        raise CompressionError(f"{place}: the file{str(error).removeprefix(name)}") from error.__cause__


@contextmanager
def _decoded(path: StrPath, encoding: str, errors: str) -> Iterator[TextIO]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    with open_binary(path) as stream, io.TextIOWrapper(stream, codec, errors) as text:
        yield text


def _place_of_damage(path: StrPath, encoding: str, errors: str = _MARK_ERRORS) -> str:
    """Read the file again to find the line, since decoding runs ahead of the lines handed out."""
    if not os.path.isfile(os.path.expanduser(path)):  # a pipe cannot be read twice
        return os.fspath(path)
    line_number = 1
    with suppress(CompressionError, UnicodeError), _decoded(path, encoding, errors) as text:
        while (piece := text.readline(1 << 20)) and _MARK not in piece:
            line_number += piece.endswith("\n")
    return f"{os.fspath(path)}, line {line_number}"
