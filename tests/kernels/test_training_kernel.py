"""The training kernel at every level, against word2vec's gradient in a few lines of numpy.

At a small rate the order of the updates does not matter, so a block must move the weights by the summed
gradient, however the kernel groups it into steps.
"""

import numpy as np
import pytest

from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.support.arrays import offsets_of
from sawe.training.huffman import Paths, huffman_paths

N_WORDS, NOISE_WORD, RATE = 40, 3, 1e-5
PATHS = huffman_paths(np.arange(N_WORDS, 0, -1) ** 6)
NO_ROWS = np.zeros(0, np.int32)
SETTINGS = {
    "negative": 3,
    "paths": None,
    "gains": np.ones(1, np.float32),
    "window": 2,
    "shrink_windows": False,
    "skip_gram": True,
    "cbow_mean": True,
    "learn_outputs": True,
    "count_loss": True,
}
EACH_MODE = pytest.mark.parametrize(
    "mode", [{}, {"skip_gram": False}, {"skip_gram": False, "cbow_mean": False}], ids=["sg", "mean", "sum"]
)


def text(n_tokens=60, n_words=N_WORDS):
    """Lines of no, one, two and many words; the last has no break."""
    words = np.random.default_rng(1).integers(n_words, size=n_tokens, dtype=np.int32)
    words[[0, 2, 5, 6, 20]] = BREAK
    return words


def random_weights(size=20):
    """Inputs, outputs and nodes, padded for every level."""
    weights = np.zeros((3, N_WORDS, -(-size // 16) * 16), np.float32)
    weights[:, :, :size] = np.random.default_rng(2).normal(0, 0.7 * size**-0.25, (3, N_WORDS, size))
    return weights


def train(
    core, weights, words, rows=None, *, rates=(RATE, RATE), most_pairs=100, n_merges=1, seed=0, hot=NO_ROWS,
    noise=None, stop=0, **settings
):  # fmt: skip
    """The change to the weights, and the loss."""
    inputs, outputs, nodes = trained = weights.copy()
    learner = core.Learner(
        core.Rows(inputs, hot),
        outputs=core.Rows(outputs, hot),
        nodes=core.Rows(nodes, hot),
        alias=core.alias_table(np.eye(N_WORDS)[NOISE_WORD] if noise is None else noise),
        stop=np.array([stop], np.uint8),
        **SETTINGS | settings,
    )
    loss = learner.train(words, words if rows is None else rows, *rates, most_pairs, n_merges, seed)
    return trained - weights, loss


def windows(words, reach):
    line = np.cumsum(words == BREAK)
    tokens = np.flatnonzero(words != BREAK)
    for centre in tokens:
        around = tokens[(line[tokens] == line[centre]) & (tokens != centre) & (abs(tokens - centre) <= reach)]
        if len(around):
            yield centre, around


def predictions(word, negative, paths):
    """(matrix, row, label) for each output that a centre word trains."""
    if paths is not None:
        path = slice(*paths.offsets[word : word + 2])
        yield from (
            (2, node, 1 - turn) for node, turn in zip(paths.nodes[path], paths.turns[path], strict=True)
        )
    if negative:
        yield 1, word, 1
        yield from [(1, NOISE_WORD, 0)] * (negative if word != NOISE_WORD else 0)


def gradient(weights, words, rows=None, **given):
    settings = SETTINGS | given
    weights, change, loss = weights.astype(float), np.zeros(weights.shape), 0.0
    for centre, around in windows(words, settings["window"]):
        context = (words if rows is None else rows)[around]
        for inputs in context[:, None] if settings["skip_gram"] else [context]:
            to_hidden, to_inputs = (1 / len(inputs), 1) if settings["cbow_mean"] else (1, 1 / len(inputs))
            hidden = to_hidden * weights[0, inputs].sum(axis=0)
            for matrix, row, label in predictions(words[centre], settings["negative"], settings["paths"]):
                error = label - 1 / (1 + np.exp(-hidden @ weights[matrix, row]))
                np.add.at(change[0], inputs, to_inputs * error * weights[matrix, row])
                change[matrix, row] += settings["learn_outputs"] * error * hidden
                loss -= np.log(1 - abs(error))
    change[0] *= settings["gains"][:, None]
    return change, loss


def check(core, weights, words, rows=None, how=None, **settings):
    expected, expected_loss = gradient(weights, words, rows, **settings)
    rate = 1e-3 / abs(expected).max()  # small beside the weights, large beside their rounding
    change, loss = train(core, weights, words, rows, rates=(rate, rate), **how or {}, **settings)
    np.testing.assert_allclose(change / rate, expected, atol=0.01 * abs(expected).max())
    np.testing.assert_array_equal(change[expected == 0], 0)
    if settings.get("learn_outputs", True):  # otherwise, pairs that could change nothing are skipped
        assert loss == pytest.approx(expected_loss, rel=0.005)


def test_one_step_is_exact_at_a_large_rate(core):
    weights, words = random_weights(), np.int32([0, 9, 4, 7])
    expected, expected_loss = gradient(weights, words, window=1, negative=1)
    change, loss = train(core, weights, words, rates=(0.1, 0.1), window=1, negative=1)
    np.testing.assert_allclose(change, 0.1 * expected, atol=5e-5)
    assert loss == pytest.approx(expected_loss, rel=1e-4)


def test_a_path_draws_its_inputs_together_as_if_trained_pair_by_pair(core):
    # Inputs 1 and 2 predict word 0. Nodes start at zero, so inputs move only by what others put there.
    weights = np.zeros((3, N_WORDS, 16), np.float32)
    weights[0, 1, 0] = weights[0, 2, 1] = 1
    settings = {"rates": (0.1, 0.1), "window": 1, "negative": 0, "paths": PATHS}
    change, _ = train(core, weights, np.int32([5, 0, 6]), np.int32([1, 0, 2]), **settings)
    np.testing.assert_allclose(change[0, 1:3, :2], [[0, 0], [PATHS.offsets[1] * 0.05**2, 0]], atol=1e-6)


@EACH_MODE
def test_pairs_far_out_are_left_alone(core, mode):
    weights = np.ones((3, N_WORDS, 16), np.float32)
    assert not train(core, weights, text(), rates=(0.1, 0.1), paths=PATHS, **mode)[0].any()


@EACH_MODE
@pytest.mark.parametrize(("negative", "paths"), [(1, None), (20, None), (0, PATHS), (3, PATHS)])
def test_noise_words_and_tree(core, mode, negative, paths):
    weights = random_weights()
    weights[1, NOISE_WORD] /= 16  # or its many equal updates would all be rounded the same way
    check(core, weights, text(), negative=negative, paths=paths, **mode)


@EACH_MODE
def test_paths_longer_than_one_step_takes(core, mode):
    random, offsets = np.random.default_rng(0), offsets_of(np.resize([0, 1, 40, 85, 41], N_WORDS))
    nodes, turns = random.integers(N_WORDS, size=offsets[-1]), random.integers(2, size=offsets[-1])
    paths = Paths(offsets, nodes.astype(np.int32), turns.astype(np.uint8))
    check(core, random_weights(), text(22), paths=paths, window=1, **mode)


@EACH_MODE
@pytest.mark.parametrize("size", [1, 16, 33, 50, 100, 190])
def test_any_size(core, mode, size):
    weights = random_weights(size)[:, :, : -(-size // core.N_LANES) * core.N_LANES]
    check(core, weights, text(30), window=1, **mode)


@EACH_MODE
@pytest.mark.parametrize("window", [1, 13, 10_000_000])
@pytest.mark.parametrize("most_pairs", [1, 1000])
def test_any_window_in_steps_of_any_size(core, mode, window, most_pairs):
    weights = random_weights() / 2
    check(core, weights, text(66), how={"most_pairs": most_pairs}, window=window, negative=1, **mode)


@EACH_MODE
def test_repeated_rows(core, mode):
    check(core, random_weights(), text(30, n_words=2), **mode)


@EACH_MODE
@pytest.mark.parametrize("learn_outputs", [True, False])
@pytest.mark.parametrize("paths", [None, PATHS], ids=["noise", "tree"])
def test_gains_and_frozen_outputs(core, mode, learn_outputs, paths):
    gains = np.resize(np.float32([0, 0, 1, 0, 0.5]), N_WORDS)
    check(core, random_weights(), text(), gains=gains, learn_outputs=learn_outputs, paths=paths, **mode)


@EACH_MODE
def test_input_rows_need_not_be_the_words(core, mode):
    words = text()
    check(core, random_weights(), words, np.where(words == BREAK, BREAK, N_WORDS - 1 - words), **mode)


@EACH_MODE
def test_private_rows_change_nothing_for_one_thread(core, mode):
    how = {"hot": np.arange(4, N_WORDS - 4, 3, dtype=np.int32), "n_merges": 4}
    check(core, random_weights(), text(), how=how, paths=PATHS, **mode)


@EACH_MODE
def test_counting_the_loss_does_not_change_training(core, mode):
    (counted, _), (plain, loss) = (
        train(core, random_weights(), text(), rates=(0.05, 0.01), count_loss=count, **mode)
        for count in (True, False)
    )
    np.testing.assert_array_equal(counted, plain)
    assert loss == 0


def test_stop_flag(core):
    assert not train(core, random_weights(), text(), stop=1)[0].any()


def counting_weights():
    """Scores stay zero, so each prediction adds rate * (label - 1/2) to its output's first place."""
    weights = np.zeros((3, N_WORDS, 16), np.float32)
    weights[0, :, 0] = 1
    return weights


def test_the_rate_falls_over_the_block(core):
    words = np.repeat(np.int32([0, 1]), 600)
    change, _ = train(core, counting_weights(), words, rates=(1e-6, 0))
    assert change[1, 0, 0] / change[1, 1, 0] == pytest.approx(3, rel=0.03)


def test_shrunk_windows_reach_half_as_far(core):
    words = np.zeros(30_000, np.int32)
    change, _ = train(core, counting_weights(), words, rates=(1e-9, 1e-9), window=5, shrink_windows=True)
    assert change[1, 0, 0] / 0.5e-9 / len(words) == pytest.approx(2 * 3, rel=0.03)


@pytest.mark.parametrize("skip_gram", [True, False])
def test_noise_follows_its_distribution(core, skip_gram):
    noise = np.zeros(N_WORDS)
    noise[1:5] = 0.1, 0.2, 0.3, 0.4
    words = np.zeros(60_000, np.int32)
    settings = {"noise": noise, "negative": 5, "window": 1, "skip_gram": skip_gram}
    change, _ = train(core, counting_weights(), words, rates=(1e-9, 1e-9), **settings)
    np.testing.assert_allclose(-change[1, 1:, 0] / change[1, 0, 0], 5 * noise[1:], rtol=0.05)


def test_merging_sums_independent_changes_and_counts_a_common_one_once(core):
    # One matrix as both inputs and outputs has two views, which stand for two threads.
    def change_by_two_views(second_row):
        shared = np.zeros((3, 16), np.float32)
        shared[1, 0], shared[2] = 1, second_row
        before, hot = shared.copy(), np.int32([0])
        settings = SETTINGS | {"negative": 1, "alias": core.alias_table(np.eye(3)[0])}
        inputs, outputs, nodes = core.Rows(shared, hot), core.Rows(shared, hot), core.Rows(shared, NO_ROWS)
        learner = core.Learner(inputs, outputs=outputs, nodes=nodes, stop=np.zeros(1, np.uint8), **settings)
        # Row 0 as an input predicts word 1; row 0 as an output is predicted by row 2.
        learner.train(np.int32([1, 0]), np.int32([2, 0]), 1e-5, 1e-5, 100, 1, 0)
        return (shared - before)[0, :2] / 0.5e-5

    np.testing.assert_allclose(change_by_two_views(np.eye(16)[1]), [1, 1], atol=1e-4)
    np.testing.assert_allclose(change_by_two_views(np.eye(16)[0]), [1, 0], atol=1e-4)
    np.testing.assert_allclose(change_by_two_views(3 * np.eye(16)[0]), [3, 0], atol=1e-4)
    np.testing.assert_allclose(change_by_two_views(-3 * np.eye(16)[0]), [-2, 0], atol=1e-4)


def test_subsample(core):
    words = np.resize(np.int32([0, 1, 2, UNKNOWN, BREAK]), 50_000)
    keep = (np.array([1, 0.25, 0]) * (2**32 - 1)).astype(np.uint32)
    kept = core.subsample(words, keep, 1)
    shares = [np.count_nonzero(words[kept] == word) / 10_000 for word in words[:5]]
    assert shares == [1, pytest.approx(0.25, abs=0.015), 0, 0, 1]
    assert (np.diff(kept) > 0).all()
    np.testing.assert_array_equal(core.subsample(words, keep, 1), kept)
    assert not np.array_equal(core.subsample(words, keep, 2), kept)
    assert not len(core.subsample(words[:0], keep, 1))


@pytest.mark.parametrize(
    "weights", [[5], [1, 1, 1], [0, 1, 0, 3], [1e9, 1, 1], 1 / np.arange(1, 5000), np.arange(300)], ids=len
)
def test_alias_table_holds_the_exact_probabilities(core, weights):
    weights = np.array(weights, float)
    thresholds, aliases = core.alias_table(weights).T
    own = thresholds / 2**32
    probabilities = (own + np.bincount(aliases, 1 - own, len(weights))) / len(weights)
    np.testing.assert_allclose(probabilities, weights / weights.sum(), atol=1e-9)


def test_rows_of_the_wrong_shape_are_refused(core):
    with pytest.raises(ValueError, match="rows padded to"):
        core.Rows(np.zeros((3, 17), np.float32), NO_ROWS)
    with pytest.raises(ValueError, match="one input row for each word"):
        train(core, random_weights(), text(), text()[1:])
