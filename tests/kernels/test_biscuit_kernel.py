"""The default Biscuit's steps, and the decision among senses, against a few lines of numpy."""

from itertools import combinations

import numpy as np
import pytest

from sawe import _kernels as simd
from sawe.support.arrays import offsets_of
from sawe.vectors.cosine import unit

WIDTH, CORE = 32, 16


@pytest.fixture
def kernel(level):
    return simd.load(level, "_cluster")


def clustered_ices(seed, n=300):
    """Unit ICEs around a few centres, and their unit cores."""
    random = np.random.default_rng(seed)
    rows = random.standard_normal((4, WIDTH + CORE))[random.choice(4, n, p=[0.6, 0.25, 0.1, 0.05])]
    rows += random.standard_normal(rows.shape)
    return unit(rows[:, :WIDTH]).astype(np.float32), unit(rows[:, WIDTH:]).astype(np.float32)


def cosines(sums, ice):
    return unit(sums) @ ice


def settled(ices, parts):
    sums = parts.T @ ices
    others = sums - parts[:, :, None] * ices[:, None]
    found = np.einsum("ugw,uw->ug", others, ices) / np.sqrt(np.maximum(np.square(others).sum(axis=2), 1e-3))
    parts = np.exp(25 * found.clip(-1, 1)) * np.sqrt(parts.sum(axis=0))
    parts /= parts.sum(axis=1, keepdims=True)
    return parts[:, parts.sum(axis=0) > 0.5]


def gaps(cores, parts):
    """Over pairs of different uses."""
    different = 1 - np.eye(len(cores))
    means = parts.T @ (cores @ cores.T * different) @ parts / np.maximum(parts.T @ different @ parts, 1e-6)
    lengths = np.sqrt(np.maximum(means.diagonal(), 0) + 0.03)
    return 1 - (means + 0.03) / np.outer(lengths, lengths)


def tree(cores, parts):
    """Each level, with the cost of the merge that ends it."""
    while (n := parts.sum(axis=0)).size > 1:
        costs = gaps(cores, parts) * (np.outer(n, n) / np.add.outer(n, n) / len(cores)) ** 0.3
        costs -= 9 * (np.minimum.outer(n, n) < max(5, len(cores) / 100))
        a, b = min(combinations(range(len(n)), 2), key=costs.__getitem__)
        yield costs[a, b], parts.copy()
        parts[:, a] += parts[:, b]
        parts = np.delete(parts, b, axis=1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("threshold", [-1, 0.35, 0.6])
def test_absorbing_matches_numpy(kernel, seed, threshold):
    ices, n_kept = clustered_ices(seed)[0], 7
    sums, counts = np.zeros((n_kept, ices.shape[1]), np.float32), np.zeros(n_kept, np.int64)
    kernel.absorb(ices, threshold, sums, counts)

    expected, sizes = ices[:n_kept].astype(float), np.ones(n_kept, int)
    for ice in ices[n_kept:]:
        place = cosines(expected, ice).argmax()
        if cosines(expected, ice)[place] < threshold:
            place = sizes.argmin()
            heir = np.where(np.arange(n_kept) == place, -np.inf, cosines(expected, expected[place])).argmax()
            expected[heir], sizes[heir] = expected[heir] + expected[place], sizes[heir] + sizes[place]
            expected[place], sizes[place] = 0, 0
        expected[place], sizes[place] = expected[place] + ice, sizes[place] + 1
    assert counts.tolist() == sizes.tolist()
    np.testing.assert_allclose(sums, expected, atol=1e-3)


@pytest.mark.parametrize("n_groups", [3, 16, 21])
@pytest.mark.parametrize(("fraction", "n_wanted"), [(0.05, 0), (0.5, 0), (0.9, 0), (0.5, 3)])
def test_settling_and_cutting_match_numpy(kernel, n_groups, fraction, n_wanted):
    ices, cores = clustered_ices(n_groups, 150)
    groups = kernel.Groups(ices, cores, ices[:n_groups].copy())
    groups.settle(2)
    parts = settled(ices, settled(ices, np.eye(n_groups)[(ices @ ices[:n_groups].T).argmax(axis=1)]))
    np.testing.assert_allclose(groups.totals()[0], parts.T @ ices, atol=0.01)

    groups.cut(fraction, n_wanted)
    levels = list(tree(cores, parts))
    bar = fraction * max(cost for cost, _ in levels)
    parts = next(each for cost, each in levels if (each.shape[1] <= n_wanted if n_wanted else cost >= bar))
    counts = parts.sum(axis=0)
    np.testing.assert_allclose(groups.totals()[1], counts, atol=0.01)
    weights = np.outer(counts, counts) * (1 - np.eye(len(counts)))
    expected = np.average(gaps(cores, parts).clip(0, 1), weights=weights)
    assert groups.separation() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("half_evidence", [0, 0.3])
def test_decisions_match_numpy(kernel, half_evidence):
    random, ices = np.random.default_rng(0), np.hstack(clustered_ices(0, 100))
    senses, sizes = offsets_of([3, 1, 2]), [2, 1, 5, 0, 1, 1]
    rows, biases = random.standard_normal((10, WIDTH), np.float32), random.random(10, np.float32)
    priors, words = np.log(random.random(6, np.float32)), random.integers(3, size=100, dtype=np.int32)
    evidence = random.random(100, np.float32) * (np.arange(100) % 5 > 0)
    options = {"sharpness": 2, "half_evidence": half_evidence}
    scores, probabilities = np.zeros((2, 100, 3), np.float32)

    decider = kernel.Decider(senses, offsets_of(sizes), rows, biases, priors, **options)
    labels = decider.decide(ices, evidence, words, scores, probabilities)

    for use, word in enumerate(words):
        own = slice(senses[word], senses[word + 1])
        parts = np.split(rows @ ices[use, :WIDTH] + biases, offsets_of(sizes)[1:-1])[own]
        best = np.array([max(part, default=0) for part in parts])
        trust = evidence[use] and evidence[use] ** 2 / (evidence[use] ** 2 + half_evidence**2)
        odds = np.exp(2 * trust * best + (1 - trust) * priors[own])
        np.testing.assert_allclose(scores[use, : len(best)], best, atol=1e-5)
        np.testing.assert_allclose(probabilities[use, : len(best)], odds / odds.sum(), atol=1e-5)
        assert labels[use] == odds.argmax()


def test_a_tie_goes_to_the_higher_prior(kernel):
    rows, priors = np.ones((3, WIDTH), np.float32), np.log([0.2, 0.5, 0.3], dtype=np.float32)
    options = {"sharpness": 1, "half_evidence": 0}
    decider = kernel.Decider(offsets_of([3]), np.arange(4), rows, np.zeros(3, np.float32), priors, **options)
    assert decider.decide(rows[:1], np.ones(1, np.float32), np.zeros(1, np.int32)).tolist() == [1]
