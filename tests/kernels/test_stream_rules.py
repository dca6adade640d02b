"""Each published stream rule against a short numpy version, decision by decision."""

import numpy as np
import pytest

from sawe import _kernels as simd
from sawe.clusterers import CRP, DDCRP, MSSG, NPMSSG, ClassicBiscuit, SequentialKMeans

WIDTH = 48


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def blobs(n, seed=0):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(4, WIDTH))
    return unit(centres[random.integers(4, size=n)] + random.normal(size=(n, WIDTH))).astype(np.float32)


class Reference:
    """One word's senses, as lists of members: all of them, or the representatives that are left."""

    def __init__(self, rule, first_ices, sense_vectors=None):
        self.rule, self.members, self.counts, self.sense_vectors = rule, [], [], sense_vectors
        distances = np.linalg.norm(first_ices[:20, None] - first_ices[:20], axis=2)
        self.threshold = np.quantile(distances[np.triu_indices(20, 1)], getattr(rule, "quantile", 0))

    def centres(self):
        return np.array([np.mean(members, axis=0, dtype=float) for members in self.members])

    def weights(self, ice):
        if isinstance(self.rule, CRP):
            vectors = self.centres() if self.sense_vectors is None else self.sense_vectors[: len(self.counts)]
            weights, new = self.counts * np.maximum(unit(vectors) @ unit(ice), 0), self.rule.gamma
        else:
            weights = [np.maximum(unit(np.array(kept)) @ unit(ice), 0).sum() for kept in self.members]
            new = self.rule.gamma / (sum(self.counts) + 1)
        return np.array([*weights, new], float)[: self.rule.max_senses]

    def choose(self, ice, draw):
        rule, new = self.rule, len(self.members)
        has_room = new < rule.max_senses
        if isinstance(rule, CRP | DDCRP):
            totals = np.cumsum(self.weights(ice))
            return (
                np.searchsorted(totals, draw * totals[-1], "right") if totals[-1] else np.argmax(self.counts)
            )
        if isinstance(rule, ClassicBiscuit):
            distances = [np.linalg.norm(np.array(kept) - ice, axis=1).min() for kept in self.members]
            return new if has_room and min(distances) > self.threshold else np.argmin(distances)
        if isinstance(rule, SequentialKMeans):
            return new if has_room else np.linalg.norm(self.centres() - ice, axis=1).argmin()
        cosines = unit(self.centres()) @ unit(ice)
        return new if has_room and cosines.max() < getattr(rule, "min_cosine", 2) else cosines.argmax()

    def assign(self, ice, draw):
        sense = self.choose(ice, draw) if self.members else 0
        if sense == len(self.members):
            self.members.append([])
            self.counts.append(0)
        self.members[sense].append(ice)
        self.counts[sense] += 1
        if len(self.members[sense]) > getattr(self.rule, "representatives", np.inf):
            distances = np.linalg.norm(np.array(self.members[sense])[:, None] - self.centres(), axis=2)
            home, rivals = distances[:, sense], np.delete(distances, sense, axis=1).sum(axis=1)
            del self.members[sense][np.argmax(home - rivals)]
        return sense


def start(level, rule, ices, n_words=1, sense_vectors=None):
    state = rule.new_state(n_words, WIDTH)
    state["thresholds"][:] = rule.threshold(ices[: rule.N_PEEKED])
    return simd.load(level, "_cluster").Stream(rule.NAME, **state, sense_vectors=sense_vectors), state


RULES = [
    ClassicBiscuit(),
    ClassicBiscuit(quantile=0.1, representatives=3, max_senses=7),
    ClassicBiscuit(quantile=0.2, representatives=64, max_senses=2),
    DDCRP(),
    DDCRP(gamma=30, representatives=5, max_senses=6),
    CRP(),
    CRP(gamma=5, max_senses=4),
    SequentialKMeans(),
    MSSG(),
    NPMSSG(min_cosine=0.3),
    NPMSSG(min_cosine=0.6, max_senses=6),
]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.NAME)
def test_every_decision_and_the_final_state(level, rule):
    random = np.random.default_rng(1)
    ices = blobs(500) * random.uniform(0.9, 1.1, (500, 1)).astype(np.float32)
    words, draws = random.integers(2, size=500, dtype=np.int32), random.random(500)
    stream, state = start(level, rule, ices, n_words=2)
    references = [Reference(rule, ices), Reference(rule, ices)]

    expected = [references[word].assign(*use) for word, *use in zip(words, ices, draws, strict=True)]
    assert stream.assign(ices, words, draws).tolist() == expected
    assert max(expected) > 0
    for word, reference in enumerate(references):
        assert np.trim_zeros(state["counts"][word]).tolist() == reference.counts
        np.testing.assert_allclose(
            state["centres"][word, : len(reference.counts)], reference.centres(), atol=1e-5
        )
        if hasattr(rule, "representatives"):
            assert max(reference.counts) > rule.representatives  # so some were evicted
            for sense, members in enumerate(reference.members):
                kept = state["representatives"][word, sense, : state["n_kept"][word, sense]]
                assert sorted(map(tuple, kept)) == sorted(map(tuple, members))


def test_crp_goes_by_the_sense_vectors_when_it_has_them(level):
    rule, ices, draws = CRP(gamma=1, max_senses=3), blobs(200), np.random.default_rng(1).random(200)
    vectors = 3 * blobs(3, seed=5)
    assert ((ices @ vectors.T).max(axis=1) < 0).any()  # then every weight is zero
    stream, _ = start(level, rule, ices, sense_vectors=vectors[None])
    reference = Reference(rule, ices, vectors)
    expected = list(map(reference.assign, ices, draws))
    assert stream.assign(ices, np.zeros(200, np.int32), draws).tolist() == expected


@pytest.mark.parametrize(
    "rule", [CRP(gamma=2, max_senses=12), DDCRP(gamma=20, representatives=4)], ids=["crp", "ddcrp"]
)
def test_sampling_in_distribution(level, rule):
    random, n_words, ices = np.random.default_rng(2), 2000, blobs(20)
    stream, _ = start(level, rule, ices, n_words)
    reference, words = Reference(rule, ices), np.arange(n_words, dtype=np.int32)
    for ice, draw in zip(ices[:12], random.random(12), strict=True):  # the same past for every word
        reference.assign(ice, draw)
        stream.assign(np.tile(ice, (n_words, 1)), words, np.full(n_words, draw))

    probabilities = reference.weights(ices[12]) / reference.weights(ices[12]).sum()
    labels = stream.assign(np.tile(ices[12], (n_words, 1)), words, random.random(n_words))
    shares = np.bincount(labels, minlength=len(probabilities)) / n_words
    assert (probabilities > 0.05).sum() > 2
    assert (
        np.abs(shares - probabilities) <= 4 * np.sqrt(probabilities * (1 - probabilities) / n_words)
    ).all()


def test_the_evicted_one_is_far_from_home_and_close_to_a_rival(level):
    points = np.zeros((5, WIDTH), np.float32)
    points[:, :2] = [[1, 0], [1, 100], [1, -10], [1, 10], [1, 1]]
    stream, state = start(level, ClassicBiscuit(representatives=3), points)
    state["thresholds"][:] = 50
    assert stream.assign(points, np.zeros(5, np.int32), np.zeros(5)).tolist() == [0, 1, 0, 0, 0]
    assert sorted(state["representatives"][0, 0, :3, 1]) == [-10, 0, 1]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.NAME)
def test_a_use_without_context_takes_the_commonest_sense_and_teaches_nothing(level, rule):
    ices, nothing = blobs(100), (np.zeros((1, WIDTH), np.float32), np.zeros(1, np.int32), np.zeros(1))
    stream, state = start(level, rule, ices)
    assert stream.assign(*nothing).tolist() == [0]
    stream.assign(ices, np.zeros(100, np.int32), np.random.default_rng(1).random(100))
    before = {name: array.copy() for name, array in state.items()}
    assert stream.assign(*nothing).tolist() == [state["counts"].argmax()]
    np.testing.assert_equal(state, before)


def test_arrays_that_do_not_match_are_refused(level):
    stream, _ = start(level, MSSG(), blobs(3))
    with pytest.raises(ValueError, match="a draw for each ICE"):
        stream.assign(blobs(3), np.zeros(3, np.int32), np.zeros(2))
    with pytest.raises(ValueError, match="as wide as the centres"):
        stream.assign(np.zeros((3, 16), np.float32), np.zeros(3, np.int32), np.zeros(3))
