"""Makes homonyms by merging pairs of a corpus's own words, and measures how far apart their meanings lie."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from sawe.clusterers.base import Sample, Split
from sawe.corpus._uses import independent
from sawe.corpus.contexts import Contexts
from sawe.corpus.sampling import sample_uses
from sawe.encoders import Encoder
from sawe.support.arrays import Doubles, Ids
from sawe.support.progress import Progress
from sawe.support.threads import in_threads
from sawe.training.run import Run

FEWEST_USES, MOST_USES = 30, 1300
FEWEST_WORDS = 10

type Senses = Callable[[Sample], tuple[Split | None, Doubles]]


class Regime(NamedTuple):
    """What suits one kind of encoder. `usual` and `weights` have a value for each measure of separation."""

    fewest_pairs: int
    most_pairs: int
    minor_uses: int  # the major meaning has twice as many
    usual: tuple[float, ...]  # where there are no words to merge, as in a plain array
    weights: tuple[float, ...]
    cut: float  # a factor on the height at which a word's tree is cut


STATIC = Regime(40, 300, 100, usual=(0.67,), weights=(1,), cut=1)
# A transformer's groups are tight, so a lower cut finds senses and not yet topics.
CONTEXTUAL = Regime(16, 16, 30, usual=(0.5, 0.5), weights=(0.92, 0.65), cut=0.6)


def homonym_separation(run: Run, encoder: Encoder, regime: Regime, senses_of: Senses) -> Doubles:
    """The median over merged pairs. Infinite if they do not come apart: then contexts tell nothing."""
    text, usual = run.text.distinct, np.array(regime.usual)
    chances = np.minimum(text.counts, MOST_USES) * (text.counts >= FEWEST_USES)
    if (n_words := int(np.count_nonzero(chances))) < FEWEST_WORDS:
        return usual
    n_pairs = min(regime.most_pairs, max(n_words // 2, regime.fewest_pairs))
    triples = np.random.default_rng(0).choice(len(chances), (n_pairs, 3), p=chances / chances.sum())
    pairs = [_unlike_pair(encoder, triple) for triple in triples.astype(np.int32)]
    wanted = np.isin(np.arange(len(chances)), pairs) * 3 * regime.minor_uses
    [uses] = sample_uses(text, wanted, encoder.reach, run.workers)
    excerpts = cache(uses.contexts.excerpts)  # all at once, which reads the corpus once
    contexts = Contexts.of_windows(uses.windows, lambda rows: [excerpts()[row] for row in rows.tolist()])
    rows_of = {
        word: start + np.arange(len(own.windows))[independent(own.windows)]
        for (word, own), start in zip(uses.by_word(), uses.offsets[:-1], strict=True)
    }

    def measure(pair: tuple[int, int]) -> list[float]:
        major, minor = (rows_of[word] for word in pair)
        n_minor = max(min(len(minor), len(major) // 2, regime.minor_uses), 1)
        both = np.append(minor[:n_minor], major[: 2 * n_minor])
        order = np.random.default_rng(0).permutation(len(both))
        vectors, _, cores = encoder.encode_merged(contexts[both[order]], *pair)
        split, separation = senses_of(Sample(pair[0], vectors, cores, uses.windows[both, :0], 0))
        if split is None:
            return [False, *(np.nan * usual)]
        senses, is_minor = split.nearest(vectors), order < n_minor
        minor_shares = np.bincount(senses, is_minor) / np.maximum(np.bincount(senses), 1)
        return [float(minor_shares[senses].var() > is_minor.var() / 4), *separation]

    with (
        Progress("calibrating", n_pairs, "pairs") as progress,
        in_threads(measure, pairs, 0 if encoder.IS_CONTEXTUAL else run.workers) as results,
    ):
        found = np.array(list(progress.counting(results)))
    return np.asarray(np.nanmedian(found[:, 1:], axis=0)) if found[:, 0].mean() > 1 / 4 else np.inf * usual


def _unlike_pair(encoder: Encoder, words: Ids) -> tuple[int, int]:
    """The first word and the less like of the others, so that even a corpus of two topics gives homonyms."""
    first, *others = (encoder.encode_definition(word) for word in words[:, None])
    return int(words[0]), int(words[1 + np.argmin(np.array(others) @ first)])
