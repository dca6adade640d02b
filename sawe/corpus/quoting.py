"""Cuts the wording around tokens out of a corpus: quotations for readers, and excerpts for a transformer."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from sawe.corpus import layout
from sawe.corpus.numbered import Corpus, Piece
from sawe.support.arrays import Counts, Mask, offsets_of

REACH = 12  # tokens to each side of a quotation
_LONGEST_SIDE, _LONGEST_EXCERPT = 300, 3000  # characters
# A longer passage is read in windows on a fixed grid, so that the tokens in a window's middle share it,
# and no token's window depends on which others are asked for.
_LONGEST_WHOLE, _WINDOW, _STRIDE = 40, 32, 16  # tokens


type Forms = Callable[[], Iterable[object]]


class Quotes(NamedTuple):
    """Quotations from one document, with the token's start and end in each, and its line or 0."""

    document: str
    texts: list[str]
    marks: Counts
    lines: Counts


class Excerpt(NamedTuple):
    """Text as it was written, and where one token starts and ends in it."""

    text: str
    start: int
    end: int


class Wording(NamedTuple):
    """Marked text, with the span and the passage of each token, and the means to spell the tokens out."""

    text: str
    spans: Counts
    passages: Counts
    forms: Forms | None  # None once it is spelled out

    @classmethod
    def of(cls, is_break: Mask, written: tuple[str, Counts] | None, forms: Forms) -> Wording:
        """The `written` text and its spans; or, if there is none, the `forms` with spaces between."""
        passages = np.cumsum(is_break)[~is_break]
        return _spelled_out(forms, passages) if written is None else cls(*written, passages, forms)

    def placing(self, tokens: Counts) -> Wording:
        """Spelled out, if the user's function has rewritten one of these tokens, which then has no span."""
        if self.forms is None or np.diff(self.spans[tokens]).all():
            return self
        return _spelled_out(self.forms, self.passages)

    def quotations(self, tokens: Counts) -> tuple[list[str], Counts]:
        """The text around each token, and the token's span in that."""
        first, after = self._passages_of(tokens)
        first, after = np.maximum(tokens - REACH, first), np.minimum(tokens + REACH + 1, after)
        texts, marks = self._cut(tokens, first, after, _LONGEST_SIDE)
        if not layout.is_marked(self.text):
            return texts, marks
        readable = list(map(_readable, texts, marks.tolist()))
        return [each.text for each in readable], np.array([each[1:] for each in readable])

    def excerpts(self, tokens: Counts) -> list[Excerpt]:
        """The passage of each token, or its window of a long one."""
        is_lost = np.diff(self.spans[tokens]).ravel() == 0
        if self.forms is not None and is_lost.any():
            placed, lost = self.excerpts(tokens[~is_lost]), self.placing(tokens).excerpts(tokens[is_lost])
            sources = iter(placed), iter(lost)
            return [next(sources[each]) for each in is_lost.tolist()]
        first, after = self._passages_of(tokens)
        width = np.where(after - first > _LONGEST_WHOLE, _WINDOW, after - first)
        steps = (tokens - first - (_WINDOW - _STRIDE) // 2) // _STRIDE
        first = np.clip(first + steps * _STRIDE, first, after - width)
        texts, marks = self._cut(tokens, first, first + width, _LONGEST_EXCERPT)
        return list(map(_readable, texts, marks.tolist()))

    def without(self, tokens: Counts) -> Wording:
        """With these tokens blanked out."""
        text = self.text
        for start, end in self.spans[tokens].tolist():
            text = text[:start] + layout.BLANK * (end - start) + text[end:]
        return self._replace(text=text)

    def _passages_of(self, tokens: Counts) -> tuple[Counts, Counts]:
        own = self.passages[tokens]
        return np.searchsorted(self.passages, own), np.searchsorted(self.passages, own, "right")

    def _cut(self, tokens: Counts, first: Counts, after: Counts, longest: int) -> tuple[list[str], Counts]:
        text, spans, marks = self.text, self.spans, self.spans[tokens]
        starts = np.maximum(spans[first, 0], marks[:, 0] - longest)
        # Up to the next token or the end of the passage, so that closing punctuation is kept.
        ends = np.minimum(np.append(spans[:, 0], len(text))[after], marks[:, 1] + longest)
        lasts = np.minimum(spans[after - 1, 1], ends)
        texts = [
            text[start:last] + text[last:end].partition("\n")[0].partition(layout.STOP)[0].rstrip()
            for start, last, end in zip(starts.tolist(), lasts.tolist(), ends.tolist(), strict=True)
        ]
        return texts, marks - starts[:, None]


def quote(corpus: Corpus, positions: Counts) -> Iterator[Quotes]:
    """The part of its passage around each of these rising `positions`, in their order."""
    for piece, written, tokens in _wordings(corpus, positions):
        lines, wording = 0 * tokens, written.placing(tokens)
        if piece.line and wording.forms is not None:
            lines = np.searchsorted(layout.line_ends(wording.text), wording.spans[tokens, 0]) + piece.line
        yield Quotes(piece.document, *wording.quotations(tokens), lines)


def excerpts_at(corpus: Corpus, positions: Counts) -> list[Excerpt]:
    """One for each of `positions`, which may come in any order."""
    rising, places = np.unique(positions, return_inverse=True)
    found = [each for _, wording, tokens in _wordings(corpus, rising) for each in wording.excerpts(tokens)]
    return [found[place] for place in places.tolist()]


def _wordings(corpus: Corpus, positions: Counts) -> Iterator[tuple[Piece, Wording, Counts]]:
    """The pieces that hold these rising `positions`, and the tokens that stand there."""

    def wording_of(piece: Piece, places: Counts) -> tuple[Piece, Wording, Counts]:
        numbers = corpus.numbers(piece.start, piece.stop)
        tokens = np.cumsum(numbers > 0)[places] - 1

        def forms() -> Iterable[object]:
            return map(corpus.forms.__getitem__, numbers[numbers > 0].tolist())

        return piece, Wording.of(numbers == 0, corpus.wording(piece), forms), tokens

    bounds = np.searchsorted(positions, [piece.start for piece in corpus.pieces] + [len(corpus)])
    for index in np.flatnonzero(np.diff(bounds)).tolist():
        piece = corpus.pieces[index]
        yield wording_of(piece, positions[bounds[index] : bounds[index + 1]] - piece.start)


def _spelled_out(forms: Forms, passages: Counts) -> Wording:
    spelled = list(map(str, forms()))
    sizes = np.fromiter(map(len, spelled), np.int64, len(spelled))
    starts = offsets_of(sizes + 1)[:-1]
    return Wording(" ".join(spelled), np.column_stack([starts, starts + sizes]), passages, None)


def _readable(text: str, marks: list[int]) -> Excerpt:
    return Excerpt(layout.readable(text), *(len(layout.readable(text[:mark])) for mark in marks))
