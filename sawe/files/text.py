"""Reading text, with errors that say where the trouble is."""

import codecs
import io
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from string.templatelib import Template
from typing import BinaryIO, Self, TextIO

from sawe.files.atomic import StrPath
from sawe.files.streams import CompressionError, name_of, open_binary
from sawe.support.messages import Message, Option

type Opener = Callable[[], AbstractContextManager[BinaryIO]]

# A lone surrogate cannot come from valid input, so it marks the place of undecodable bytes.
_MARK, _MARK_ERRORS = "\udc80", "sawe.mark"
codecs.register_error(_MARK_ERRORS, lambda error: (_MARK, getattr(error, "end", 0)))


class TextDecodeError(UnicodeDecodeError):
    """As gensim raises, but with a `Message` that names the place and the remedy."""

    def __str__(self) -> str:
        return self.reason

    @classmethod
    def saying(cls, message: Message) -> Self:
        """With this message alone."""
        return cls("", b"", 0, 0, message)

    @classmethod
    def zero_byte(cls, place: str) -> Self:
        """No text has one."""
        wide = t"pass {Option('encoding', 'utf-16')} if it is UTF-16"
        return cls.saying(
            Message(f"{place}: this is not text, as it holds a zero byte", "leave the file out", wide)
        )

    @classmethod
    def at(cls, place: str, error: UnicodeDecodeError, encoding: str, *remedies: str | Template) -> Self:
        """Restate `error`, which was met at `place`."""
        problem = f"{place}: {error.object[error.start : error.end]!r} is not valid {encoding}"
        usual = Option("encoding", "cp1252"), Option("encoding", "utf-16")
        remedy = t"pass the file's encoding, such as {usual[0]} or {usual[1]}"
        return cls.saying(Message(problem, remedy, *remedies))


def open_text(
    path: StrPath, encoding: str = "utf-8", errors: str = "strict", *remedies: str | Template
) -> AbstractContextManager[TextIO]:
    """`decoded` for a file or URL, decompressed as its extension says."""
    can_reopen = os.path.isfile(os.path.expanduser(path))
    return decoded(partial(open_binary, path), name_of(path), can_reopen, encoding, errors, *remedies)


@contextmanager
def decoded(
    opener: Opener, name: str, can_reopen: bool, encoding: str, errors: str, *remedies: str | Template
) -> Iterator[TextIO]:
    """Text with any line ending as a newline, and no UTF-8 byte-order mark. The encoding is never guessed.

    Undecodable bytes or damaged compression in the block raise a ValueError that names the file and line.
    """

    def place(errors: str) -> str:  # decoding runs ahead of the lines handed out, so read it again
        if not can_reopen:
            return name
        line = 1
        with suppress(CompressionError, UnicodeError), _wrapped(opener, encoding, errors) as text:
            while (piece := text.readline(1 << 20)) and _MARK not in piece:
                line += piece.endswith("\n")
        return f"{name}, line {line}"

    try:
        with _wrapped(opener, encoding, errors) as text:
            yield text
    except TextDecodeError:
        raise
    except UnicodeDecodeError as error:
        raise TextDecodeError.at(place(_MARK_ERRORS), error, encoding, *remedies) from None
    except CompressionError as error:
        if not str(error).startswith(f"{name} "):  # it is about another file, opened inside the block
            raise
        raise CompressionError(f"{place('replace')}: the file{str(error).removeprefix(name)}") from None


@contextmanager
def _wrapped(opener: Opener, encoding: str, errors: str) -> Iterator[TextIO]:
    with opener() as stream:
        text = io.TextIOWrapper(
            stream, "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding, errors
        )
        try:
            yield text
        finally:
            if not stream.closed:
                text.detach()  # the opener decides whether the stream is closed
