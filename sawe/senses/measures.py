"""Figures computed from sense vectors: how alike two uses are, and how ambiguous a word is."""

import numpy as np

from sawe.senses.inventory import Inventory
from sawe.support.arrays import Doubles, Floats, Key
from sawe.vectors.cosine import unit

METRICS = ("globalSim", "avgSim", "maxSim", "avgSimC", "localSim")
_FEW_USES = 20


def sense_similarity(
    metric: str, first: Floats, second: Floats, probabilities: tuple[Floats, Floats]
) -> float:
    """Any of `METRICS` but the first, from the vectors of two words' senses and their probabilities."""
    cosines = unit(first) @ unit(second).T
    if metric == "avgSimC":
        return float(probabilities[0] @ cosines @ probabilities[1])
    if metric == "localSim":
        return float(cosines[probabilities[0].argmax(), probabilities[1].argmax()])
    return float(cosines.mean() if metric == "avgSim" else cosines.max())


def ambiguities(inventory: Inventory) -> Doubles:
    """For each word, the mean cosine distance between the sense vectors of two of its uses.

    With weights p and unit vectors u, that is (sum of p)^2 - |sum of p u|^2. A weight is the sense's share,
    less if it has few uses, since chance alone sets those apart.
    """
    table, distances = inventory.table, np.zeros(len(inventory.words))
    rows = np.flatnonzero(inventory.is_split[table.words])
    words, starts = np.unique(table.words[rows], return_index=True)
    if len(rows):
        weights = inventory.shares[rows] * (table.counts[rows] + 1) / (table.counts[rows] + _FEW_USES)
        means = np.add.reduceat(unit(table.vectors[rows]) * weights[:, None].astype(np.float32), starts)
        distances[words] = np.maximum(np.add.reduceat(weights, starts) ** 2 - np.square(means).sum(axis=1), 0)
    return distances


def most_ambiguous(
    inventory: Inventory, topn: int | None, min_count: int, names: bool | None
) -> list[tuple[Key, float]]:
    """As `SenseWord2Vec.most_ambiguous`."""
    scores, counts = ambiguities(inventory), inventory.word_counts
    is_listed = names is None or (inventory.table.kinds[inventory.offsets[:-1]] > 0) == names
    words = np.flatnonzero(inventory.is_split[:-2] & is_listed & (counts >= min_count))
    words = words[np.argsort(-scores[words], kind="stable")]
    return [(inventory.words[word], float(scores[word])) for word in words[:topn]]
