"""ICEs, and the sampling of uses, against a few lines of numpy."""

from collections import Counter

import numpy as np
import pytest

from sawe.corpus import _uses
from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.support.arrays import offsets_of

N_WORDS = 30
PLAIN = {
    "window": 7,
    "distance_power": 0.0,
    "gate": False,
    "skip_self": False,
    "slot_weight": 0.0,
    "min_similarity": -1.0,
    "min_tfidf": 0.0,
}


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def random_text(random, n=400):
    return random.choice([BREAK, UNKNOWN, *range(N_WORDS)], n).astype(np.int32)


def neighbours(words, position, reach):
    """(offset, word) for the known words within reach in the same line."""
    lines = np.cumsum(words == BREAK)
    near = range(max(position - reach, 0), min(position + reach + 1, len(words)))
    return [
        (i - position, words[i])
        for i in near
        if i != position and lines[i] == lines[position] and words[i] >= 0
    ]


def reference_ice(words, position, table, weights, idf, slots, options):
    own, topic, core = words[position], np.zeros(table.shape[1]), np.zeros(table.shape[1])
    context = neighbours(words, position, options["window"])
    context = [(offset, word) for offset, word in context if not (options["skip_self"] and word == own)]
    times = Counter(word for _, word in context)
    for offset, word in context:
        cosine = unit(table[word]) @ unit(table[own])
        if times[word] * idf[word] >= options["min_tfidf"] and cosine >= options["min_similarity"]:
            gate = max(cosine, 0) + 0.15 if options["gate"] else 1
            row = weights[word] * abs(offset) ** -options["distance_power"] * table[word]
            topic, core = topic + gate * row, core + gate**3 * row
    ice = unit(topic)
    if options["slot_weight"]:
        parts = [
            slots[word].reshape(4, 32)[(-2, -1, 1, 2).index(at)]
            for at, word in neighbours(words, position, 2)
        ]
        beside = unit(sum(parts, np.zeros(32)))
        ice, core = unit(np.append(ice, options["slot_weight"] * beside)), np.append(unit(core), 0.4 * beside)
    return np.append(ice, unit(core)), np.linalg.norm(topic)


@pytest.mark.parametrize("width", [16, 48, 208])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"distance_power": 1.0, "window": 1},
        {"window": 100, "distance_power": 0.3, "gate": True, "skip_self": True, "slot_weight": 0.45},
        {"min_similarity": 0.05},
        {"min_tfidf": 1.0, "gate": True},
    ],
)
def test_ices_match_numpy(core, width, changes):
    random, options = np.random.default_rng(width), PLAIN | changes
    table, slots = (random.standard_normal((N_WORDS, n), np.float32) for n in (width, 128))
    weights, idf = random.random((2, N_WORDS), np.float32) * np.float32(2)
    weights[3] = 0
    words = random_text(random)
    positions = np.flatnonzero(words >= 0)
    embedder = core.Embedder(table, weights=weights, idf=idf, slots=slots, **options)

    ices, evidence, cores = embedder.embed(words, positions, True)

    expected = [reference_ice(words, position, table, weights, idf, slots, options) for position in positions]
    np.testing.assert_allclose(np.hstack([ices, cores]), [ice for ice, _ in expected], atol=2e-5)
    np.testing.assert_allclose(evidence, [length for _, length in expected], rtol=1e-4)
    np.testing.assert_array_equal(embedder.embed(words, positions)[0], ices)


@pytest.mark.parametrize(("slot", "offset"), list(enumerate((-2, -1, 1, 2))))
def test_slots_sum_the_words_that_they_stand_beside(core, slot, offset):
    random = np.random.default_rng(slot)
    words, fillers = random_text(random), random.standard_normal((N_WORDS, 32), np.float32)
    sums, expected = np.zeros_like(fillers), np.zeros_like(fillers)
    core.add_to_slot(words, slot, fillers, sums)
    for position in np.flatnonzero(words >= 0):
        if (word := dict(neighbours(words, position, 2)).get(offset)) is not None:
            expected[word] += fillers[words[position]]
    np.testing.assert_allclose(sums, expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_picked_uses_are_evenly_spread_whatever_the_blocks(seed):
    random = np.random.default_rng(seed)
    words = random_text(random, 3000)
    counts = np.bincount(words[words >= 0], minlength=N_WORDS)
    sizes = random.integers(0, counts + 1)
    offsets, positions = offsets_of(sizes), np.zeros(sizes.sum(), np.int64)
    state, step = np.zeros((N_WORDS, 4), np.int64), int(random.integers(1, 500))
    for start in range(0, len(words), step):
        _uses.pick(words[start : start + step], start, counts, offsets, state, positions, start)
    for word in np.flatnonzero(sizes):
        ends = -(-np.arange(1, sizes[word] + 1) * counts[word] // sizes[word])
        nth = np.searchsorted(np.flatnonzero(words == word), positions[offsets[word] : offsets[word + 1]])
        assert (words[positions[offsets[word] : offsets[word + 1]]] == word).all()
        assert sorted(np.searchsorted(ends, nth, side="right")) == list(range(sizes[word]))


def test_picking_misses_no_part_of_a_cycle():
    positions, state = np.zeros(300, np.int64), np.zeros((1, 4), np.int64)
    _uses.pick(np.zeros(1800, np.int32), 0, np.array([1800]), offsets_of([300]), state, positions, 1)
    assert np.bincount(positions % 6, minlength=6).min() > 30


@pytest.mark.parametrize("seed", range(5))
def test_independent_uses_are_first_in_their_window_and_between_their_neighbours(seed):
    windows = random_text(np.random.default_rng(seed), 600 * 21).reshape(600, 21)
    windows[:, 10] = 4
    first = {}
    for use, window in enumerate(windows):
        if not any(offset < 0 and word == 4 for offset, word in neighbours(window, 10, 10)):
            first.setdefault((window[9], window[11]), use)
    assert _uses.independent(windows).tolist() == list(first.values())


def test_uses_that_all_repeat_are_all_kept():
    assert len(_uses.independent(np.tile(np.arange(5, dtype=np.int32), (100, 1)))) == 100


def test_rows_are_summed_in_runs():
    random = np.random.default_rng(0)
    rows, order = random.standard_normal((20, 48), np.float32), random.permutation(20)
    expected = [rows[part, :32].sum(axis=0) for part in np.split(order, [3, 3, 11])]
    np.testing.assert_allclose(_uses.sum_rows(rows, 32, order, offsets_of([3, 0, 8, 9])), expected, atol=1e-5)


def test_keywords_are_the_words_most_above_their_usual_rate():
    random, reach = np.random.default_rng(0), 3
    windows = random_text(random, 90 * 9).reshape(90, 9)
    windows[:, 4], windows[:40:2, 5], windows[40:70, 3], windows[70:, 5] = 0, 7, 8, 9
    frequencies, offsets = random.uniform(0.002, 0.02, N_WORDS).astype(np.float32), offsets_of([40, 30, 20])
    found = _uses.keywords(windows, np.arange(90), offsets, offsets_of([2, 1]), frequencies, reach, 4)

    tallies = [
        Counter(word for window in part for _, word in neighbours(window, 4, reach) if word)
        for part in np.split(windows, offsets[1:-1])
    ]
    rivals = [(tallies[1], 30), (tallies[0], 40), (Counter(), 1)]
    for best, own, n_own, (other, n_other) in zip(found, tallies, np.diff(offsets), rivals, strict=True):
        usual = {word: max(2 * reach * frequencies[word], other[word] / n_other) for word in own}
        scores = {word: (n - 1) ** 0.5 * np.log(n / n_own / usual[word] / 2) for word, n in own.items()}
        expected = sorted((score for score in scores.values() if score > 0), reverse=True)[:4]
        assert [scores[word] for word in best if word >= 0] == pytest.approx(expected)
    assert found[:, 0].tolist() == [7, 8, 9]
