"""Corpora that hold raw text. Training reads them in compiled code, without making token lists."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby, islice, repeat
from operator import itemgetter
from typing import IO, Any, NamedTuple

from sawe.corpus.text_files import PIECE_SIZE, find_files, read_pieces, whole_lines
from sawe.corpus.tokenizers import WHITESPACE
from sawe.files.atomic import StrPath
from sawe.files.streams import name_of
from sawe.files.text import TextDecodeError, open_text
from sawe.support.checks import whole_number

MAX_WORDS_IN_BATCH = 10_000


class Chunk(NamedTuple):
    """A piece of a document, cut only at white space. The last one ends a passage."""

    document: str
    text: str
    line: int = 0  # where it starts in its file, if it is from one


type Unwrap = Callable[[str], str]


class RawText:
    """Text that the model has yet to cut."""

    def chunks(self, unwrap: Unwrap) -> Iterator[Chunk]:
        """All of it. `unwrap` marks the line breaks of plain text that are no boundaries."""
        raise NotImplementedError


class Texts(RawText):
    """Strings as a corpus, such as a column of a data frame; the model's tokenizer cuts them.

    Parameters
    ----------
    texts
        Documents or lines. A one-shot generator is fine.
    names
        A name for each, which examples cite as their source.
    """

    def __init__(self, texts: Iterable[str], names: Iterable[object] | None = None) -> None:
        if isinstance(texts, str | os.PathLike):
            raise TypeError(
                "Texts takes many strings; put a single one in a list, or give a path without Texts"
            )
        refuse_table(texts, "Texts")
        refuse_table(names, "names")
        self.texts, self.names = texts, names

    def chunks(self, unwrap: Unwrap) -> Iterator[Chunk]:
        names = repeat("") if self.names is None else map(str, self.names)
        return gather(zip(names, self.texts, strict=self.names is not None), unwrap)


def refuse_table(items: object, taker: str) -> None:
    """Going through a data frame or a mapping would give its column names or its keys."""
    if isinstance(items, Mapping):
        raise TypeError(f"{taker} cannot take a mapping; give its .values()")
    if hasattr(items, "columns"):
        raise TypeError(f"{taker} cannot take a whole table; give one column, such as frame['text']")


def gather(documents: Iterable[tuple[str, str]], unwrap: Unwrap) -> Iterator[Chunk]:
    """Pieces from `(name, text)` pairs: each text ends a passage, and neighbours of one name are joined."""
    for name, run in groupby(documents, itemgetter(0)):
        batch, size = [], 0
        for _, text in run:
            if not isinstance(text, str):
                raise TypeError(f"Texts takes strings, not {text!r}; drop missing values first")
            batch.append(unwrap(text) + "\n")
            size += len(text) + 1
            if size >= PIECE_SIZE:
                yield Chunk(name, "".join(batch))
                batch, size = [], 0
        yield Chunk(name, "".join(batch))


class SplitText(RawText):
    """What gensim's readers share: tokens are split on white space, into sentences of limited length."""

    keeps_lines = True

    def __init__(self, max_sentence_length: int, limit: int | None, encoding: str) -> None:
        self.max_sentence_length = whole_number("max_sentence_length", max_sentence_length, 1, 2**62)
        self.limit = None if limit is None else whole_number("limit", limit, 0, 2**62)
        self.encoding = encoding

    def pieces(self) -> Iterator[tuple[str, str]]:
        """`(name of the file, piece of its text)`."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[list[str]]:
        pieces = (piece for _, piece in self.pieces())
        if self.keeps_lines:
            runs: Iterable[Iterator[str]] = (iter(WHITESPACE.scanner.split(s)) for s in whole_lines(pieces))
        else:
            runs = [(token for piece in pieces for token in WHITESPACE.scanner.split(piece))]
        for run in runs:
            while sentence := list(islice(run, self.max_sentence_length)):
                yield sentence

    def _read(self, path: StrPath) -> Iterator[tuple[str, str]]:
        with open_text(path, self.encoding) as text:
            for piece in read_pieces(text, name_of(path), self.limit):
                yield os.path.basename(name_of(path)), piece


class LineSentence(SplitText):
    """A file with one sentence a line. `source` is a path or a seekable file; `limit` counts lines."""

    def __init__(
        self,
        source: StrPath | IO[Any],
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        *,
        encoding: str = "utf-8",
    ) -> None:
        super().__init__(max_sentence_length, limit, encoding)
        self.source = source

    def pieces(self) -> Iterator[tuple[str, str]]:
        if isinstance(self.source, str | os.PathLike):
            yield from self._read(self.source)
            return
        self.source.seek(0)
        name = str(getattr(self.source, "name", ""))
        is_binary = isinstance(self.source.read(0), bytes)
        text = io.TextIOWrapper(self.source, self.encoding) if is_binary else self.source
        try:
            for piece in read_pieces(text, name, self.limit):
                yield os.path.basename(name), piece
        except TextDecodeError:
            raise
        except UnicodeDecodeError as error:
            raise TextDecodeError.at(name or "the open file", error, error.encoding) from None
        finally:
            if is_binary and isinstance(text, io.TextIOWrapper) and not text.closed:
                text.detach()  # or it would close the caller's file


class PathLineSentences(SplitText):
    """`LineSentence` over each file of a folder, in order of name. `limit` is per file."""

    def __init__(
        self,
        source: StrPath,
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        *,
        encoding: str = "utf-8",
    ) -> None:
        super().__init__(max_sentence_length, limit, encoding)
        if not os.path.exists(source):
            raise ValueError(f"there is no file or folder {os.fspath(source)!r}")
        self.source, self.input_files = source, find_files([source], recursive=False)

    def pieces(self) -> Iterator[tuple[str, str]]:
        for path in self.input_files:
            yield from self._read(path)


class Text8Corpus(SplitText):
    """One stream of tokens, cut into sentences of equal length; line breaks mean nothing."""

    keeps_lines = False

    def __init__(
        self, fname: StrPath, max_sentence_length: int = MAX_WORDS_IN_BATCH, *, encoding: str = "utf-8"
    ) -> None:
        super().__init__(max_sentence_length, None, encoding)
        self.fname = fname

    def pieces(self) -> Iterator[tuple[str, str]]:
        return self._read(self.fname)
