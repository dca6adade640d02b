"""Goes through a sample of each word's uses once: finds its senses, their keywords and their examples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sawe.arrays import Bytes, Counts, Floats, Ids, Mask, offsets_of, ranges
from sawe.clusterers.base import Split
from sawe.contexts._uses import independent, keywords, sum_rows
from sawe.contexts.sampling import Uses, embed_windows, sample_uses
from sawe.contexts.tables import Contexts
from sawe.corpus.numbered import WordIds
from sawe.progress import Progress
from sawe.senses.examples import Picks
from sawe.senses.inventory import Inventory
from sawe.senses.table import N_KEYWORDS, SenseTable
from sawe.threads import in_threads
from sawe.vectors.cosine import lengths

STRIDE = 2.0
KEYWORD_REACH = 8
POINTS_ON_MAP = 100
USES_PER_QUOTE = 10

# From a word, the ICEs of its uses and their windows, to its senses.
Finder = Callable[[int, Floats, Ids], Split | None]


@dataclass(frozen=True)
class Survey:
    """`find` is asked about the `examined` words. Their senses start from the inventory's vectors."""

    inventory: Inventory
    examined: Mask
    find: Finder
    for_biscuit: bool  # which sees cores and only independent uses, and places sense vectors by their ICEs

    def run(self, text: WordIds, wanted: Counts, seed: int, workers: int) -> tuple[SenseTable, Picks]:
        """The senses of each word of which uses are `wanted`, numbered in the order that they were found."""
        empty = self.inventory.table.take(np.arange(0))
        tables, picks, n_rows = [empty], [_no_picks()], 0
        representatives = bytearray()  # a stream rule's are too many to hold both in parts and joined
        reach, stop = max(self.inventory.contexts.reach, KEYWORD_REACH), np.zeros(1, np.uint8)
        with Progress("finding senses", int(np.minimum(wanted, text.counts).sum()), "uses") as progress:
            for batch in sample_uses(text, wanted, reach, seed, workers):
                with in_threads(partial(self._survey, stop=stop), batch.chunks(), workers, stop) as results:
                    for uses, (table, own) in results:
                        representatives += table.representatives.tobytes()
                        tables.append(replace(table, representatives=empty.representatives))
                        picks.append(own._replace(rows=own.rows + n_rows))
                        n_rows += len(table)
                        progress.advance(len(uses.positions))
        rows = np.frombuffer(representatives, np.float32).reshape(-1, empty.representatives.shape[1])
        found = replace(SenseTable.joined(tables), representatives=rows)
        return found, Picks(*map(np.concatenate, zip(*picks, strict=True)))

    def _survey(self, uses: Uses, stop: Bytes) -> tuple[SenseTable, Picks]:
        contexts = self.inventory.contexts
        ices, evidence = embed_windows(contexts, uses.windows, self.for_biscuit)
        splits = {}
        for i in np.flatnonzero(self.examined[uses.words]).tolist():
            if stop[0]:  # a batch clusterer may take seconds over a chunk
                break
            own: slice | Counts = slice(uses.offsets[i], uses.offsets[i + 1])
            if self.for_biscuit:
                own = uses.offsets[i] + independent(uses.windows[own])
            if split := self.find(int(uses.words[i]), ices[own], uses.windows[own]):
                splits[i] = split
        table = self._table_of(uses.words, splits)

        offsets = table.offsets()
        word_of_use = np.repeat(np.arange(len(uses.words), dtype=np.int32), np.diff(uses.offsets))
        scores = np.zeros((len(ices), max(np.diff(offsets).max(), 2)), np.float32)
        chances = np.zeros_like(scores)

        def decide(table: SenseTable) -> Counts:
            decider = table.decider(self.inventory.decision)
            return offsets[word_of_use] + decider.decide(ices, evidence, word_of_use, scores, chances)

        table = _with_priors(table, table.counts)
        table = _with_priors(table, np.bincount(decide(table), minlength=len(table)))
        rows = decide(table)
        # Most typical first: the surest uses of a split word, and the most telling of any other.
        typicality = np.where(table.sizes[rows] > 0, _margins(chances), evidence / (1 + evidence))
        order = np.argsort(rows - 0.5 * typicality)
        counts = np.bincount(rows, minlength=len(table))
        best = keywords(
            uses.windows, order, offsets_of(counts), offsets, contexts.frequencies, KEYWORD_REACH, N_KEYWORDS
        )
        if self.for_biscuit:
            _set_apart(table, contexts, ices, order, counts)
        return replace(table, keywords=best), _pick(table, counts, order, scores, uses.positions)

    def _table_of(self, words: Ids, splits: dict[int, Split]) -> SenseTable:
        n_senses = np.ones(len(words), np.int64)
        n_senses[list(splits)] = [len(split.sizes) for split in splits.values()]
        offsets, owners, known = offsets_of(n_senses), np.repeat(words, n_senses), self.inventory.table
        vectors = known.vectors[self.inventory.offsets[owners]]
        table = SenseTable.blank(owners, vectors, known.representatives.shape[1])
        table.numbers[:] = ranges(np.zeros_like(n_senses), n_senses)
        for i, split in splits.items():
            own = slice(offsets[i], offsets[i + 1])
            table.sizes[own], table.counts[own] = split.sizes, split.counts
            if split.vectors is not None:
                table.vectors[own] = split.vectors
        found = splits.values()
        return replace(
            table,
            representatives=np.concatenate([table.representatives, *(s.representatives for s in found)]),
            biases=np.concatenate([table.biases, *(s.biases for s in found)]),
        )


def _with_priors(table: SenseTable, counts: Counts) -> SenseTable:
    offsets, smoothed = table.offsets(), counts + 0.5
    shares = smoothed / np.repeat(np.add.reduceat(smoothed, offsets[:-1]), np.diff(offsets))
    # No two priors are equal, so that where they decide, reordering senses cannot change the decision.
    return replace(table, log_priors=(np.log(shares) - 1e-5 * table.numbers).astype(np.float32))


def _set_apart(table: SenseTable, contexts: Contexts, ices: Floats, order: Counts, counts: Counts) -> None:
    """Move each sense's vector v from its word's by STRIDE * |v| * |d| * d.

    d is the sense's mean ICE less the word's. Taking it twice leaves shades of one meaning close together.
    """
    sums, offsets = sum_rows(ices, contexts.table.shape[1], order, offsets_of(counts)), table.offsets()
    of_words = np.add.reduceat(sums, offsets[:-1]) / np.add.reduceat(counts, offsets[:-1])[:, None]
    rows = np.flatnonzero((table.sizes > 0) & (counts > 0))
    means = np.repeat(of_words, np.diff(offsets), axis=0)[rows]
    shifts = contexts.as_word_vectors(sums[rows] / counts[rows, None] - means, table.vectors.shape[1])
    table.vectors[rows] += (STRIDE * lengths(table.vectors[rows]) * lengths(shifts))[:, None] * shifts


def _margins(chances: Floats) -> Floats:
    """From 0 to 1 as the likeliest sense gets surer; the sum of the others does not saturate as it does."""
    odds = -np.log(np.where(chances > 0.5, 0, chances) @ np.ones(chances.shape[1], np.float32) + 1e-30)
    margins: Floats = np.abs(odds) / (1 + np.abs(odds))
    return margins


def _no_picks() -> Picks:
    return Picks(np.zeros(0, np.int64), np.zeros((0, 2), np.float32), np.zeros(0, np.int64))


def _pick(table: SenseTable, counts: Counts, order: Counts, scores: Floats, positions: Counts) -> Picks:
    """Uses at even steps down each sense's ranking. Quotations come from its upper half."""
    offsets, is_split = table.offsets(), table.sizes > 0
    of_word = np.repeat(np.add.reduceat(counts, offsets[:-1]), np.diff(offsets))
    n_quotes = np.clip(counts // USES_PER_QUOTE, np.where(is_split, 2, 1), np.where(is_split, 5, 3))
    n_points = np.where(is_split, np.maximum(POINTS_ON_MAP * counts // of_word, 2 * n_quotes), n_quotes)
    n_points = np.minimum(n_points, counts)
    rows = np.repeat(np.arange(len(table)), n_points)
    nth = ranges(np.zeros_like(n_points), n_points)
    depth = (nth + 0.5) / n_points[rows] * np.where(is_split, 1, 0.5)[rows]
    uses = order[offsets_of(counts)[rows] + (depth * counts[rows]).astype(np.int64)]
    step = np.maximum(n_points // (2 * n_quotes), 1)[rows]
    is_quoted = (nth % step == step // 2) & (nth // step < n_quotes[rows])
    return Picks(rows, _map(scores[uses], table.words[rows]), np.where(is_quoted, positions[uses], -1))


def _map(scores: Floats, words: Ids) -> Floats:
    """The first two principal components of the uses' scores for the senses, word by word."""
    _, starts, owners, sizes = np.unique(words, return_index=True, return_inverse=True, return_counts=True)
    centred = scores - (np.add.reduceat(scores, starts) / sizes[:, None])[owners]
    axes = np.linalg.eigh(np.add.reduceat(centred[:, :, None] * centred[:, None, :], starts))[1]
    points: Floats = np.einsum("us,usa->ua", centred, axes[:, :, :-3:-1][owners]).astype(np.float32)
    return points
