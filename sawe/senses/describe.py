"""From the splits of some words to rows of the sense table: priors, keywords, vectors and examples."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from sawe.clusterers import Split
from sawe.corpus._uses import keywords, sum_rows
from sawe.corpus.layout import unglued
from sawe.corpus.sampling import Uses
from sawe.encoders import Encoder, Encoding
from sawe.senses.examples import Picks
from sawe.senses.inventory import Inventory
from sawe.senses.table import N_KEYWORDS, SenseTable
from sawe.support.arrays import Counts, Floats, Ids, Key, offsets_of, ranges

KEYWORD_REACH = 8
POINTS_ON_MAP = 100
USES_PER_QUOTE = 10
N_FORMS = 8


def describe(
    uses: Uses,
    encoding: Encoding,
    splits: dict[int, Split],
    known: Inventory,
    encoder: int,
    frequencies: Floats,
) -> tuple[SenseTable, Picks]:
    """The senses of `uses.words`, and the uses that show them. `splits` is by place among those words."""
    table = _table_of(uses.words, splits, known, encoder)
    offsets = table.offsets()
    word_of_use = np.repeat(np.arange(len(uses.words), dtype=np.int32), np.diff(uses.offsets))
    scores, probabilities = np.zeros((2, len(word_of_use), int(np.diff(offsets).max(initial=2))), np.float32)

    def decide(table: SenseTable) -> Counts:
        decider, (vectors, evidence, _) = table.decider(known.decision, encoder), encoding
        return offsets[word_of_use] + decider.decide(vectors, evidence, word_of_use, scores, probabilities)

    table = _with_priors(table, table.counts)
    table = _with_priors(table, np.bincount(decide(table), minlength=len(table)))
    rows = decide(table)
    # Most typical first: the surest uses of a split word, and the most telling of any other.
    telling = encoding.evidence / (1 + encoding.evidence)
    order = np.argsort(rows - 0.5 * np.where(table.sizes[rows] > 0, _margins(probabilities), telling))
    counts = np.bincount(rows, minlength=len(table))
    best = keywords(uses.windows, order, offsets_of(counts), offsets, frequencies, KEYWORD_REACH, N_KEYWORDS)
    _set_apart(table, known.encoders[encoder], encoding, order, counts)
    for place, split in splits.items():
        if split.vectors is not None:
            table.vectors[offsets[place] : offsets[place + 1]] = split.vectors
    _note_forms(table, rows, uses.forms, uses.corpus.forms, known.words)
    return replace(table, keywords=best, counts=counts), _pick(table, counts, order, scores, uses.positions)


def _table_of(words: Ids, splits: dict[int, Split], known: Inventory, encoder: int) -> SenseTable:
    n_senses = np.ones(len(words), np.int64)
    n_senses[list(splits)] = [len(split.sizes) for split in splits.values()]
    offsets, owners = offsets_of(n_senses), np.repeat(words, n_senses)
    table = SenseTable.blank(
        owners, known.table.vectors[known.offsets[owners]], known.encoders[encoder].width, encoder
    )
    table.numbers[:] = ranges(np.zeros_like(n_senses), n_senses)
    for place, split in splits.items():
        own = slice(offsets[place], offsets[place + 1])
        table.sizes[own], table.counts[own] = split.sizes, split.counts
        table.confidences[own] = split.confidence
    found, lanes = splits.values(), table.representatives.shape[1]
    return replace(
        table,
        representatives=np.concatenate(
            [table.representatives, *(s.representatives.reshape(-1, lanes) for s in found)]
        ),
        biases=np.concatenate([table.biases, *(s.biases for s in found)]),
    )


def _with_priors(table: SenseTable, counts: Counts) -> SenseTable:
    offsets, smoothed = table.offsets(), counts + 0.5
    shares = smoothed / np.repeat(np.add.reduceat(smoothed, offsets[:-1]), np.diff(offsets))
    # No two priors are equal, so that where they decide, reordering senses cannot change the decision.
    return replace(table, log_priors=(np.log(shares) - 1e-5 * table.numbers).astype(np.float32))


def _set_apart(
    table: SenseTable, encoder: Encoder, encoding: Encoding, order: Counts, counts: Counts
) -> None:
    cores, offsets = encoding.cores if encoding.cores.size else encoding.vectors, table.offsets()
    sums = sum_rows(cores, encoder.width, order, offsets_of(counts))
    of_words = np.repeat(np.add.reduceat(sums, offsets[:-1]), np.diff(offsets), axis=0)
    rows = np.flatnonzero((table.sizes > 0) & (counts > 0))
    table.vectors[rows] = encoder.sense_vectors(table.vectors[rows], sums[rows], of_words[rows])


def _note_forms(table: SenseTable, rows: Counts, numbers: Ids, forms: list[Key], words: list[Key]) -> None:
    pairs, counts = np.unique(rows << 32 | numbers, return_counts=True)
    pairs = pairs[np.lexsort((-counts, pairs >> 32))]
    for row, own in groupby(pairs.tolist(), lambda pair: pair >> 32):
        spellings = list(dict.fromkeys(unglued(str(forms[pair & 0xFFFFFFFF])) for pair in own))[:N_FORMS]
        if spellings != [str(words[table.words[row]])]:
            table.forms[row] = "\n".join(spellings)


def _margins(probabilities: Floats) -> Floats:
    """From 0 to 1 as the likeliest sense gets surer; the sum of the others does not saturate as it does."""
    odds = -np.log(
        np.where(probabilities > 0.5, 0, probabilities) @ np.ones(probabilities.shape[1], np.float32) + 1e-30
    )
    margins: Floats = np.abs(odds) / (1 + np.abs(odds))
    return margins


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
