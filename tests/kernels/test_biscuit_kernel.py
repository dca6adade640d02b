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
    """Unit ICEs around a few centres, each followed by a unit core."""
    random = np.random.default_rng(seed)
    rows = random.standard_normal((4, WIDTH + CORE))[random.choice(4, n, p=[0.6, 0.25, 0.1, 0.05])]
    rows += random.standard_normal(rows.shape)
    return np.hstack([unit(rows[:, :WIDTH]), unit(rows[:, WIDTH:])]).astype(np.float32)


def cosines(sums, ice):
    return unit(sums[:, :WIDTH]) @ ice[:WIDTH]


def gap(first, second):
    """From the members of two groups, leaving out each member's product with itself."""
    own = [((x @ x.T).sum() - len(x)) / max(len(x) * (len(x) - 1), 1) for x in (first, second)]
    return 1 - ((first @ second.T).mean() + 0.04) / np.sqrt(np.prod(np.maximum(own, 0) + 0.04))


def sums_of(groups):
    return np.array([each.sum(axis=0) for each in groups]), np.array(list(map(len, groups)))


def some_groups(seed):
    ices = clustered_ices(seed)
    labels = (ices @ ices[:12].T).argmax(axis=1)
    return [ices[labels == label] for label in np.unique(labels)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("threshold", [-1, 0.35, 0.6])
def test_absorbing_and_settling_match_numpy(kernel, seed, threshold):
    ices, n_kept = clustered_ices(seed), 7
    sums, counts = np.zeros((n_kept, ices.shape[1]), np.float32), np.zeros(n_kept, np.int64)
    kernel.absorb(ices, WIDTH, threshold, sums, counts)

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

    labels = np.array([cosines(expected, ice).argmax() for ice in ices])
    settled = sums_of([ices[labels == label] for label in range(n_kept)])
    for found, wanted in zip(kernel.settle(ices, WIDTH, sums, counts), settled, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("most_cost", "fewest"), [(-1, 0), (0.05, 10), (0.3, 5), (0.3, 40), (9, 0)])
def test_grouping_matches_numpy(kernel, seed, most_cost, fewest):
    groups = some_groups(seed)
    sums, counts = sums_of(groups)
    n_left = kernel.group(sums, counts, WIDTH, most_cost, fewest)

    while True:
        costs = {
            (a, b): gap(x[:, WIDTH:], y[:, WIDTH:]) * (10 * len(x) * len(y) / (len(x) + len(y)) / 300) ** 0.2
            for (a, x), (b, y) in combinations(enumerate(groups), 2)
        }
        due = [pair for pair in costs if costs[pair] < most_cost * (len(groups) / 4) ** 0.3]
        due = due or [(a, b) for a, b in costs if min(len(groups[a]), len(groups[b])) < fewest]
        if not due:
            break
        a, b = min(due, key=costs.get)
        groups[a] = np.vstack([groups[a], groups.pop(b)])
    for found, wanted in zip((sums, counts), sums_of(groups), strict=True):
        np.testing.assert_allclose(found[:n_left], wanted, atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_spread_matches_numpy(kernel, seed):
    groups = [each[:, :WIDTH] for each in some_groups(seed)]
    expected = sum(
        (len(x) * len(y)) ** 0.5 * np.clip(gap(x, y), 0, 1) ** 6 for x, y in combinations(groups, 2)
    )
    sums, counts = sums_of(groups)
    assert kernel.spread(sums / 2, counts, WIDTH, 0.25) == pytest.approx(expected / 300, rel=1e-3)


@pytest.mark.parametrize("half_evidence", [0, 0.3])
def test_decisions_match_numpy(kernel, half_evidence):
    random, ices = np.random.default_rng(0), clustered_ices(0, 100)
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
