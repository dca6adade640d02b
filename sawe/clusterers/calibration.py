"""Makes homonyms by merging pairs of a corpus's own words, and measures how far apart their meanings lie."""

from collections.abc import Callable

import numpy as np

from sawe.clusterers.base import Sample, Split
from sawe.corpus._uses import independent
from sawe.corpus.sampling import sample_uses
from sawe.encoders import Encoder
from sawe.support.arrays import Ids
from sawe.support.threads import run_all
from sawe.training.run import Run

USUAL_SEPARATION = 0.67  # where there are no words to merge, as in a plain array
FEWEST_PAIRS, MOST_PAIRS = 40, 300
MINOR_USES = 100  # the major meaning has twice as many
FEWEST_USES, MOST_USES = 30, 1300
FEWEST_WORDS = 10

type Senses = Callable[[Sample], tuple[Split | None, float]]


def homonym_separation(run: Run, encoder: Encoder, senses_of: Senses) -> float:
    """The median over merged pairs. Infinite if they do not come apart: then contexts tell nothing."""
    text = run.text.distinct
    chances = np.minimum(text.counts, MOST_USES) * (text.counts >= FEWEST_USES)
    if (n_words := int(np.count_nonzero(chances))) < FEWEST_WORDS:
        return USUAL_SEPARATION
    n_pairs = min(MOST_PAIRS, max(n_words // 2, FEWEST_PAIRS))
    triples = np.random.default_rng(0).choice(len(chances), (n_pairs, 3), p=chances / chances.sum())
    pairs = [_unlike_pair(encoder, triple) for triple in triples.astype(np.int32)]
    wanted = np.isin(np.arange(len(chances)), pairs) * 3 * MINOR_USES
    windows = {
        word: own[independent(own)]
        for uses in sample_uses(text, wanted, encoder.reach, run.workers)
        for word, own in zip(uses.words.tolist(), np.split(uses.windows, uses.offsets[1:-1]), strict=True)
    }

    def measure(pair: tuple[int, int]) -> tuple[float, bool]:
        major, minor = (windows[word] for word in pair)
        n_minor = max(min(len(minor), len(major) // 2, MINOR_USES), 1)
        both = np.vstack([minor[:n_minor], major[: 2 * n_minor]])
        order = np.random.default_rng(0).permutation(len(both))
        vectors, _, cores = encoder.encode_merged(both[order], *pair)
        split, separation = senses_of(Sample(pair[0], vectors, cores, both[:, :0], 0))
        if split is None:
            return np.nan, False
        senses, is_minor = (vectors @ split.representatives.T + split.biases).argmax(axis=1), order < n_minor
        minor_shares = np.bincount(senses, is_minor) / np.maximum(np.bincount(senses), 1)
        return separation, minor_shares[senses].var() > is_minor.var() / 4

    separations, came_apart = np.array(run_all(measure, pairs, run.workers)).T
    return float(np.nanmedian(separations)) if came_apart.mean() > 1 / 4 else np.inf


def _unlike_pair(encoder: Encoder, words: Ids) -> tuple[int, int]:
    """The first word and the less like of the others, so that even a corpus of two topics gives homonyms."""
    first, *others = (encoder.encode_definition(word) for word in words[:, None])
    return int(words[0]), int(words[1 + np.argmin(np.array(others) @ first)])
