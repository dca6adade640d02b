"""Cuts the wording around tokens out of a corpus."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sawe.corpus import layout
from sawe.corpus.numbered import Corpus
from sawe.support.arrays import Counts, Ids, offsets_of

REACH = 12  # tokens to each side
_LONGEST_SIDE = 300  # characters


class Quotes(NamedTuple):
    """Quotations from one document, with the token's start and end in each, and its line or 0."""

    document: str
    texts: list[str]
    marks: Counts
    lines: Counts


def quote(corpus: Corpus, positions: Counts) -> Iterator[Quotes]:
    """The part of its passage around each of these rising `positions`, in their order."""
    bounds = np.searchsorted(positions, [piece.start for piece in corpus.pieces] + [len(corpus)])
    for index in np.flatnonzero(np.diff(bounds)).tolist():
        piece = corpus.pieces[index]
        numbers = corpus.numbers(piece.start, piece.stop)
        centres = np.cumsum(numbers > 0)[positions[bounds[index] : bounds[index + 1]] - piece.start] - 1
        wording = corpus.wording(piece)
        # A token that the user's function has rewritten has no place in the text.
        if wording is None or not np.diff(wording[1][centres]).all():
            wording, piece = (
                _spelled_out([corpus.forms[n] for n in numbers[numbers > 0].tolist()]),
                piece._replace(line=0),
            )
        text, spans = wording
        lines = (
            np.searchsorted(layout.line_ends(text), spans[centres, 0]) + piece.line
            if piece.line
            else 0 * centres
        )
        yield Quotes(piece.document, *_cut(text, spans, numbers, centres), lines)


def _spelled_out(forms: list[object]) -> tuple[str, Counts]:
    tokens = list(map(str, forms))
    sizes = np.fromiter(map(len, tokens), np.int64, len(tokens))
    starts = offsets_of(sizes + 1)[:-1]
    return " ".join(tokens), np.column_stack([starts, starts + sizes])


def _cut(text: str, spans: Counts, numbers: Ids, centres: Counts) -> tuple[list[str], Counts]:
    passages = np.cumsum(numbers == 0)[numbers > 0]
    first = np.maximum(centres - REACH, np.searchsorted(passages, passages[centres]))
    after = np.minimum(centres + REACH + 1, np.searchsorted(passages, passages[centres], "right"))
    marks = spans[centres]
    starts = np.maximum(spans[first, 0], marks[:, 0] - _LONGEST_SIDE)
    # Up to the next token or the end of the passage, so that closing punctuation is kept.
    ends = np.minimum(np.append(spans[:, 0], len(text))[after], marks[:, 1] + _LONGEST_SIDE)
    lasts = np.minimum(spans[after - 1, 1], ends)
    texts = [
        text[start:last] + text[last:end].partition("\n")[0].partition(layout.STOP)[0].rstrip()
        for start, last, end in zip(starts.tolist(), lasts.tolist(), ends.tolist(), strict=True)
    ]
    marks = marks - starts[:, None]
    if layout.is_marked(text):
        for i, (start, end) in enumerate(marks.tolist()):
            marks[i] = len(layout.readable(texts[i][:start])), len(layout.readable(texts[i][:end]))
        texts = list(map(layout.readable, texts))
    return texts, marks
