"""What a trained model's output weights say of words and sentences."""

import numpy as np

from sawe.support.arrays import Counts, Floats
from sawe.vectors import KeyedVectors


def centre_probabilities(contexts: Floats, outputs: Floats, is_mean: bool) -> Floats:
    """For each word, its probability amid the words whose input vectors are `contexts`."""
    scores = outputs @ _joined(contexts, is_mean)
    odds: Floats = np.exp(scores - scores.max())
    return odds / odds.sum()


def log_probability(
    rows: Counts, wv: KeyedVectors, nodes: Floats, window: int, skip_gram: bool, is_mean: bool
) -> float:
    """Of the sentence whose words have these `rows`, by the tree of hierarchical softmax."""
    total = 0.0
    for centre, row in enumerate(rows if len(rows) > 1 else ()):
        first = max(centre - window, 0)
        inputs = wv.vectors[np.delete(rows[first : centre + window + 1], centre - first)]
        scores = (inputs if skip_gram else _joined(inputs, is_mean)) @ nodes[wv.expandos["point"][row]].T
        total -= np.logaddexp(0, (2.0 * wv.expandos["code"][row] - 1) * scores).sum()
    return total


def _joined(contexts: Floats, is_mean: bool) -> Floats:
    return np.asarray(contexts.sum(axis=0) / (len(contexts) if is_mean else 1))
