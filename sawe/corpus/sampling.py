"""Samples the uses of each word, and fetches their windows in batches of bounded size."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sawe.corpus._uses import pick
from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import Corpus, WordIds
from sawe.corpus.quoting import excerpts_at
from sawe.support.arrays import Counts, Ids, offsets_of
from sawe.support.threads import run_all

_USES_IN_BATCH = 250_000  # each batch costs one reading of the corpus
_MOST_BATCHES = 32
_USES_IN_CHUNK = 8_000
_TOKENS_IN_BLOCK = 1 << 18


class Uses(NamedTuple):
    """Uses of some words: those of `words[i]` are the rows from `offsets[i]` to `offsets[i + 1]`."""

    words: Ids
    offsets: Counts
    positions: Counts  # in the corpus
    windows: Ids  # a row of word ids for each use, with the word in the middle
    forms: Ids  # how the word is written there, as a number of the corpus
    corpus: Corpus

    @property
    def contexts(self) -> Contexts:
        """For an encoder."""
        return Contexts.of_windows(self.windows, lambda rows: excerpts_at(self.corpus, self.positions[rows]))

    def by_word(self) -> Iterator[tuple[int, Uses]]:
        """Each word with its own."""
        return ((word, self.part(place, place + 1)) for place, word in enumerate(self.words.tolist()))

    def part(self, first: int, last: int) -> Uses:
        """The uses of `words[first:last]`."""
        rows = slice(self.offsets[first], self.offsets[last])
        offsets = self.offsets[first : last + 1] - rows.start
        columns = self.positions[rows], self.windows[rows], self.forms[rows]
        return Uses(self.words[first:last], offsets, *columns, self.corpus)

    def chunks(self, least: int = 0) -> list[Uses]:
        """Parts that are each a short task for one thread, or of about `least` uses if that is more."""
        return [self.part(*bounds) for bounds in _cuts(self.offsets, max(_USES_IN_CHUNK, least))]


def sample_uses(
    text: WordIds, wanted: Counts, reach: int, workers: int, among: Counts | None = None, seed: int = 0
) -> Iterator[Uses]:
    """Up to `wanted[w]` uses of each word, in random order, evenly spread over its first `among[w]`.

    A model's seed does not choose them: another sample would only make two runs differ more.
    Each batch overwrites the windows of the last, as fresh memory costs more than filling it.
    """
    among = text.counts if among is None else np.minimum(among, text.counts)
    sizes = np.minimum(wanted, among)
    offsets = offsets_of(sizes)
    positions, state = np.zeros(offsets[-1], np.int64), np.zeros((len(sizes), 4), np.int64)
    for start, ids in text.blocks():
        pick(ids, start, among, offsets, state, positions, (seed + start) % 2**64)

    words = np.flatnonzero(sizes).astype(np.int32)
    nothing = np.zeros((len(positions), 0), np.int32)
    everything = Uses(words, offsets_of(sizes[words]), positions, nothing, nothing, text.corpus)
    size = max(_USES_IN_BATCH, len(positions) // _MOST_BATCHES)
    batches = [everything.part(*bounds) for bounds in _cuts(everything.offsets, size)]
    room = np.empty((max((len(batch.positions) for batch in batches), default=0), 2 * reach + 1), np.int32)
    for batch in batches:
        windows = room[: len(batch.positions)]
        yield batch._replace(windows=windows, forms=_fill_windows(windows, text, batch.positions, workers))


def _cuts(offsets: Counts, size: int) -> Iterator[tuple[int, int]]:
    """Runs of whole words, of about `size` uses each."""
    starts = np.searchsorted(offsets, np.arange(0, offsets[-1], size))
    return pairwise(np.union1d(starts, [len(offsets) - 1]).tolist())


def _fill_windows(windows: Ids, text: WordIds, positions: Counts, workers: int) -> Ids:
    """Returns the form at each position."""
    forms, reach = np.empty(len(positions), np.int32), windows.shape[1] // 2
    blocks = positions // _TOKENS_IN_BLOCK
    order = np.argsort(blocks.astype(np.min_scalar_type(blocks.max())), kind="stable")  # a radix sort
    bounds = offsets_of(np.bincount(blocks))

    def fetch(block: int) -> None:
        start, rows = block * _TOKENS_IN_BLOCK, order[bounds[block] : bounds[block + 1]]
        ids = text.read(start - reach, min(start + _TOKENS_IN_BLOCK, len(text.corpus)) + reach)
        windows[rows] = sliding_window_view(ids, windows.shape[1])[positions[rows] - start]
        forms[rows] = text.corpus.numbers(start, start + _TOKENS_IN_BLOCK)[positions[rows] - start]

    run_all(fetch, np.flatnonzero(np.diff(bounds)).tolist(), workers)
    return forms
