"""Figures computed from sense vectors: how alike two uses are, and how ambiguous a word is."""

import numpy as np

from sawe.arrays import Doubles, Floats
from sawe.senses.inventory import Inventory
from sawe.vectors.cosine import unit

METRICS = ("globalSim", "avgSim", "maxSim", "avgSimC", "localSim")


def sense_similarity(metric: str, first: Floats, second: Floats, chances: tuple[Floats, Floats]) -> float:
    """Any of `METRICS` but the first, from the vectors of two words' senses and their probabilities."""
    cosines = unit(first) @ unit(second).T
    if metric == "avgSimC":
        return float(chances[0] @ cosines @ chances[1])
    if metric == "localSim":
        return float(cosines[chances[0].argmax(), chances[1].argmax()])
    return float(cosines.mean() if metric == "avgSim" else cosines.max())


def ambiguities(inventory: Inventory) -> Doubles:
    """For each word, the mean cosine distance between the sense vectors of two of its uses.

    With shares p and unit vectors u, that is 1 - |sum of p u|^2.
    """
    rows = np.flatnonzero(inventory.is_split[inventory.table.words])
    words, starts = np.unique(inventory.table.words[rows], return_index=True)
    distances = np.zeros(len(inventory.words))
    if len(rows):
        means = np.add.reduceat(unit(inventory.table.vectors[rows]) * inventory.shares[rows, None], starts)
        distances[words] = np.maximum(1 - np.square(means).sum(axis=1), 0)
    return distances
