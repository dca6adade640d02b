"""Tells, without a stop list, which frequent words go with any context and so have no senses to find."""

import numpy as np

from sawe.corpus.numbered import WordIds
from sawe.corpus.sampling import sample_uses
from sawe.encoders.base import Encoder
from sawe.support.arrays import Floats, Mask

_FREQUENT = 2e-4
_N_USES = 400
_FEWEST_PEERS = 100
_FEWEST_AXES = 6


def find_function_words(encoder: Encoder, frequencies: Floats, text: WordIds, workers: int) -> Mask:
    """A word's focus is the mean product of two of its ICEs, whitened so that broad genres count little.

    A function word has far less of it than the median frequent word; the more frequent, the more it needs.
    """
    is_frequent = (frequencies > _FREQUENT) & (text.counts > 1)
    found = np.zeros(len(is_frequent), bool)
    # Without the long tail of real language, such as in a list of codes, there are no function words.
    if not _FEWEST_PEERS <= np.count_nonzero(is_frequent) <= len(found) * 0.6:
        return found
    batches = list(sample_uses(text, is_frequent * _N_USES, encoder.reach, 0, workers))
    ices = np.concatenate([encoder.encode_windows(batch.windows).vectors for batch in batches])
    ices -= ices.mean(axis=0)
    variances, axes = np.linalg.eigh(ices.T @ ices)
    whitening = axes / np.sqrt(np.maximum(variances, 1e-6 * variances[-1] + 1e-20))
    by_word = np.split(ices, np.cumsum([size for batch in batches for size in np.diff(batch.offsets)])[:-1])

    focus = np.array([_mean_product(own @ whitening) for own in by_word])
    is_diffuse = focus < np.median(focus) * 0.55 * (frequencies[is_frequent] / 1e-3) ** 0.4
    found[is_frequent] = [low and _has_many_topics(own) for low, own in zip(is_diffuse, by_word, strict=True)]
    return found


def _mean_product(rows: Floats) -> float:
    return float(np.square(rows.sum(axis=0)).sum() - np.square(rows).sum()) / (len(rows) * (len(rows) - 1))


def _has_many_topics(ices: Floats) -> bool:
    """A homonym has little focus too if its few meanings fill the corpus, but its ICEs span few axes."""
    moments = ices.T @ ices
    return bool(np.trace(moments) ** 2 > _FEWEST_AXES * np.square(moments).sum())
