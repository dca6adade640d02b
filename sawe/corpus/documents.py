"""What `tag` and its like are given. Whatever would be misread is refused, with the remedy."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sized
from itertools import islice
from typing import Any

from sawe.corpus import layout
from sawe.corpus.files import Files
from sawe.corpus.readers import Chunk, Texts, refuse_table
from sawe.corpus.reading import Reading
from sawe.corpus.tables import Table

type FilesAt = Callable[[os.PathLike[str]], Files]

_PASSAGE = re.compile(f"[^\n{layout.STOP}]+")


def sentences_in(given: Any, reading: Reading, files_at: FilesAt) -> Iterable[Any]:
    """Strings and token lists. A `Path` gives its passages."""
    if isinstance(given, Table):
        return (text for text, _ in given.records())
    if isinstance(given, Texts):
        return given.texts
    if isinstance(given, os.PathLike):
        return passages_of(files_at(given).chunks(reading.unwrap))
    refuse_table(given, "tagging")
    items = [given] if isinstance(given, str) else given
    refuse_file_names(items)
    if isinstance(items, Sized) and len(items) > 1 and all(_is_token(each, reading) for each in given):
        raise TypeError(
            "these strings look like the tokens of one sentence, and alone they have no context; "
            "pass [tokens], or [[word] for word in words] to tag each by itself"
        )
    return iter(items)


def passages_of(chunks: Iterable[Chunk]) -> Iterator[str]:
    """Each passage, as one line of plain text."""
    for chunk in chunks:
        passages = filter(str.strip, _PASSAGE.findall(chunk.text))
        yield from map(layout.readable, passages) if layout.is_marked(chunk.text) else passages


def refuse_file_names(items: Any) -> None:
    """A string is text, so that text from outside can never make a program read a file."""
    first = list(islice(items, 3)) if isinstance(items, Sized) and isinstance(items, Iterable) else []
    names = (
        isinstance(each, str) and re.search(r"[./\\]\w|\w/$", each) and os.path.exists(each) for each in first
    )
    if first and all(names):
        raise TypeError(f"{first[0]!r} names a file; to read it, pass pathlib.Path({first[0]!r})")


def _is_token(item: object, reading: Reading) -> bool:
    """One that a function cuts into several words is a sentence of a script without spaces."""
    is_one = isinstance(item, str) and len(item.split()) == 1
    return is_one and (reading.tokenizer.name != "custom" or len(reading.tokenizer(str(item))) < 2)
