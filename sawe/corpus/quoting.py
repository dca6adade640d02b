"""Cuts the wording around tokens out of a corpus."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sawe.corpus.numbered import Corpus
from sawe.corpus.tokenizers import BuiltInTokenizer
from sawe.support.arrays import Counts, offsets_of

REACH = 12  # tokens to each side
_LONGEST_SIDE = 300  # characters


class Quotes(NamedTuple):
    """Quotations from one document. `marks` has the start and end of the token within each."""

    document: str
    texts: list[str]
    marks: Counts


def quote(corpus: Corpus, positions: Counts) -> Iterator[Quotes]:
    """The part of its line around each of these rising `positions`, in their order."""
    bounds = np.searchsorted(positions, [piece.start for piece in corpus.pieces] + [len(corpus)])
    forms = None
    for index in np.flatnonzero(np.diff(bounds)).tolist():
        piece = corpus.pieces[index]
        numbers = corpus.numbers(piece.start, piece.stop)
        text = corpus.wording(piece)
        if text is not None and isinstance(corpus.tokenizer, BuiltInTokenizer):
            spans = corpus.tokenizer.scanner.spans(text)
        else:
            forms = _spellings(corpus) if forms is None else forms
            text, spans = _spelled_out(forms[numbers].tolist())
        nth_token = np.cumsum(numbers > 0)[positions[bounds[index] : bounds[index + 1]] - piece.start] - 1
        yield Quotes(piece.document, *_cut(text, spans, nth_token))


def _spellings(corpus: Corpus) -> NDArray[np.object_]:
    """The text of each number. An empty token becomes a space, so that only a line break is empty."""
    return np.array(["", *(str(form) or " " for form in corpus.forms[1:])], object)


def _spelled_out(tokens: list[str]) -> tuple[str, Counts]:
    """Tokens joined by spaces, with their spans; an empty one is a line break."""
    sizes = np.fromiter(map(len, tokens), np.int64, len(tokens))
    starts = offsets_of(sizes + 1)[:-1]
    return " ".join(tokens), np.column_stack([starts, starts + sizes])


def _cut(text: str, spans: Counts, nth_token: Counts) -> tuple[list[str], Counts]:
    is_token = spans[:, 1] > spans[:, 0]
    tokens = np.flatnonzero(is_token)
    centres = tokens[np.minimum(nth_token, len(tokens) - 1)]
    breaks = np.concatenate([[-1], np.flatnonzero(~is_token), [len(spans)]])
    line = np.searchsorted(breaks, centres)
    first = np.maximum(centres - REACH, breaks[line - 1] + 1)
    after = np.minimum(centres + REACH + 1, breaks[line])
    marks = spans[centres]
    starts = np.maximum(spans[first, 0], marks[:, 0] - _LONGEST_SIDE)
    # Up to the next token, so that closing punctuation is kept.
    ends = np.where(after < len(spans), spans[np.minimum(after, len(spans) - 1), 0], len(text))
    ends = np.minimum(ends, marks[:, 1] + _LONGEST_SIDE)
    texts = [text[start:end].rstrip() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    return texts, np.minimum(marks - starts[:, None], np.fromiter(map(len, texts), np.int64)[:, None])
