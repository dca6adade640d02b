"""Tells which kind of corpus a user has passed."""

import codecs
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from sawe.corpus.files import Encodings, Files, Patterns
from sawe.corpus.readers import RawText, SplitText, Texts, refuse_table
from sawe.files.atomic import StrPath
from sawe.files.streams import is_path, is_url
from sawe.support.arrays import Key

type TokenLines = Iterable[Iterable[Key]]
type CorpusSource = StrPath | Iterable[StrPath] | TokenLines | RawText

STRINGS_ADVICE = (
    "give each sentence as a list of tokens, as in [s.split() for s in sentences], "
    "or let the model cut them with sawe.Texts(sentences)"
)


def check_source(source: object) -> None:
    """Refuse what cannot be a corpus, without reading any of it."""
    refuse_table(source, "a corpus")
    if not isinstance(source, os.PathLike | RawText | Iterable) and not hasattr(source, "__getitem__"):
        raise TypeError(f"a corpus is a path, a list of paths or an iterable of token lists, not {source!r}")


def check_file_options(source: object, encoding: Encodings, include: Patterns, exclude: Patterns) -> None:
    """Refuse options for files where `source` opens its own, or has none."""
    reader, is_reader = type(source).__name__, isinstance(source, Files | SplitText)
    given, own = (
        codecs.lookup(each).name if isinstance(each, str) else each
        for each in (encoding, getattr(source, "encoding", None))
    )
    if is_reader and given not in ("utf-8", own):
        raise ValueError(f"a {reader} opens its own files; write {reader}(..., encoding={encoding!r})")
    if (include or exclude) and isinstance(source, RawText):
        raise ValueError(f"include and exclude choose among paths; a {reader} does not take the model's")


def check_corpus_file(tokenizer: object, include: Patterns, exclude: Patterns) -> None:
    """Refuse the options that gensim's `corpus_file` has no use for."""
    if tokenizer not in (None, "whitespace"):
        raise ValueError("corpus_file is split on white space; to use a tokenizer, pass the path as corpus")
    if include or exclude:
        raise ValueError("corpus_file is one file; to use include or exclude, pass a folder as corpus")


def is_one_shot(source: object) -> bool:
    """Whether reading `source` uses it up."""
    parts = (source.texts, source.names) if isinstance(source, Texts) else (source,)
    return any(isinstance(part, Iterator) for part in parts)


def classify(
    source: CorpusSource, encoding: Encodings = "utf-8", include: Patterns = None, exclude: Patterns = None
) -> RawText | Iterator[Iterable[Key]]:
    """`source` as raw text, or else as an iterator over its token lists."""
    check_source(source)
    if isinstance(source, RawText) and not _has_own_iterator(source):
        return source
    items: Iterator[Any] = iter([source] if is_path(source) else source)  # type: ignore[arg-type]
    for first in items:
        if not is_path(first):
            return chain([first], items)
        if isinstance(first, str) and first is not source and not names_a_file(first):
            raise TypeError(f"the corpus holds the string {first[:80]!r}, which is no file: {STRINGS_ADVICE}")
        return Files([first, *items], encoding, include=include, exclude=exclude)
    return iter(())


def names_a_file(text: str) -> bool:
    """Whether a string is the path of something, or a URL."""
    return os.path.exists(os.path.expanduser(text)) or is_url(text)


def _has_own_iterator(source: RawText) -> bool:
    """A subclass of a reader that filters or rewrites sentences must be iterated, not bypassed."""
    return isinstance(source, SplitText) and type(source).__iter__ is not SplitText.__iter__
