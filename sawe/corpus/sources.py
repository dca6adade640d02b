"""Tells which kind of corpus a user has passed."""

import codecs
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from sawe.arrays import Key
from sawe.corpus.readers import Files, RawText, SplitText, Texts
from sawe.corpus.tables import Table
from sawe.files.atomic import StrPath
from sawe.files.streams import is_url

TokenLines = Iterable[Iterable[Key]]
CorpusSource = StrPath | Iterable[StrPath] | TokenLines | RawText

STRINGS_ADVICE = (
    "give each sentence as a list of tokens, as in [s.split() for s in sentences], "
    "or let the model cut them with sawe.Texts(sentences)"
)


def check_source(source: object) -> None:
    """Refuse what cannot be a corpus, without reading any of it."""
    if not isinstance(source, os.PathLike | RawText | Iterable) and not hasattr(source, "__getitem__"):
        raise TypeError(f"a corpus is a path, a list of paths or an iterable of token lists, not {source!r}")


def check_encoding(source: object, encoding: str) -> None:
    """Refuse an `encoding` that would be ignored, as `source` opens its files with its own."""
    if isinstance(source, Table | SplitText):
        given, own = codecs.lookup(encoding).name, codecs.lookup(source.encoding).name
        if given not in ("utf-8", own):
            reader = type(source).__name__
            raise ValueError(f"a {reader} opens its own files; write {reader}(..., encoding={encoding!r})")


def is_one_shot(source: object) -> bool:
    """Whether reading `source` uses it up."""
    parts = (source.texts, source.names) if isinstance(source, Texts) else (source,)
    return any(isinstance(part, Iterator) for part in parts)


def classify(source: CorpusSource, encoding: str) -> RawText | Iterator[Iterable[Key]]:
    """`source` as raw text, or else as an iterator over its token lists."""
    check_source(source)
    if isinstance(source, str | os.PathLike):
        return Files([source], encoding)
    if isinstance(source, RawText) and not _has_own_iterator(source):
        return source
    items: Iterator[Any] = iter(source)  # type: ignore[arg-type]
    for first in items:
        if not isinstance(first, str | os.PathLike):
            return chain([first], items)
        if isinstance(first, str) and not (os.path.exists(os.path.expanduser(first)) or is_url(first)):
            raise TypeError(f"the corpus holds the string {first[:80]!r}, which is no file: {STRINGS_ADVICE}")
        return Files([first, *items], encoding)
    return iter(())


def _has_own_iterator(source: RawText) -> bool:
    """A subclass of a reader that filters or rewrites sentences must be iterated, not bypassed."""
    return isinstance(source, SplitText) and type(source).__iter__ is not SplitText.__iter__
