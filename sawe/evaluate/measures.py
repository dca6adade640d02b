"""How well a clustering agrees with true labels. All take two sequences of labels of any one type."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics.cluster import adjusted_rand_score, contingency_matrix, v_measure_score

from sawe.support.arrays import Counts


def precision_recall(true: ArrayLike, found: ArrayLike) -> tuple[float, float]:
    """The thesis's two measures.

    Precision is the share of points that carry the commonest true label of their cluster, and recall the
    share that lie in the commonest cluster of their true label.
    """
    table = _contingency(true, found)
    return float(table.max(axis=0).sum() / table.sum()), float(table.max(axis=1).sum() / table.sum())


def paired_f(true: ArrayLike, found: ArrayLike) -> float:
    """The F-score of the pairs of points that share a cluster, against those that share a true label."""
    table = _contingency(true, found)
    both, truly, clustered = (int((n * (n - 1)).sum()) for n in (table, table.sum(axis=1), table.sum(axis=0)))
    return 2 * both / (truly + clustered) if truly + clustered else 1.0


def cluster_scores(true: ArrayLike, found: ArrayLike) -> dict[str, float]:
    """The scores "ari", "v_measure", "paired_f", "precision" and "recall", and the number of "clusters"."""
    precision, recall = precision_recall(true, found)
    return {
        "ari": float(adjusted_rand_score(true, found)),
        "v_measure": float(v_measure_score(true, found)),
        "paired_f": paired_f(true, found),
        "precision": precision,
        "recall": recall,
        "clusters": float(len(np.unique(np.asarray(found)))),
    }


def mean_scores(details: dict[str, dict[str, float]]) -> dict[str, float]:
    """Each score, averaged over the items."""
    rows = list(details.values())
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def _contingency(true: ArrayLike, found: ArrayLike) -> Counts:
    """A row for each true label and a column for each cluster."""
    if np.ndim(true) != 1 or np.shape(true) != np.shape(found) or not np.size(true):
        raise ValueError(
            f"each point needs a true and a found label; got shapes {np.shape(true)} and {np.shape(found)}"
        )
    table: Counts = contingency_matrix(true, found)
    return table
