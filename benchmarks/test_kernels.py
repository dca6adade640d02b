"""The training kernel alone, on one thread, at each instruction set that this processor runs.

pytest benchmarks/test_kernels.py

A round is 50,000 tokens, in lines of 50, of a vocabulary of 50,000 words with Zipf's frequencies.
"""

import numpy as np
import pytest

from sawe import _kernels as simd
from sawe.corpus.numbered import BREAK
from sawe.training.huffman import huffman_paths

N_WORDS = N_TOKENS = 50_000
CHANCES = 1 / np.arange(100, N_WORDS + 100)  # subsampling flattens the top
REFERENCE = {"size": 200, "window": 8, "negative": 10, "skip_gram": True}
DEFAULTS = {"size": 100, "window": 5, "negative": 5, "skip_gram": False}
CASES = {
    "skip-gram": REFERENCE,
    "sense pass": REFERENCE | {"learn_outputs": False, "gains": np.resize(np.float32([1, 0, 0]), N_WORDS)},
    "CBOW": DEFAULTS,
    "tree": DEFAULTS | {"negative": 0, "paths": huffman_paths((1e8 * CHANCES).astype(np.int64))},
}


@pytest.fixture(params=simd.LEVELS)
def core(request):
    return simd.load(request.param, "_core")


@pytest.fixture(scope="module")
def words():
    words = np.random.default_rng(0).choice(N_WORDS, N_TOKENS, p=CHANCES / CHANCES.sum()).astype(np.int32)
    words[::50] = BREAK
    return words


def random_rows(core, size):
    matrix = simd.padded(np.random.default_rng(0).random((N_WORDS, size), np.float32) / size, core.N_LANES)
    return core.Rows(matrix, np.zeros(0, np.int32))


@pytest.mark.parametrize("case", CASES)
def test_train(benchmark, core, words, case):
    settings = {"paths": None, "gains": np.ones(1, np.float32), "learn_outputs": True} | CASES[case]
    size = settings.pop("size")
    inputs, outputs = random_rows(core, size), random_rows(core, size)
    fixed = {"shrink_windows": True, "cbow_mean": True, "count_loss": False, "stop": np.zeros(1, np.uint8)}
    alias = core.alias_table(CHANCES**0.75)
    learner = core.Learner(inputs, outputs=outputs, nodes=outputs, alias=alias, **fixed, **settings)
    benchmark.group = case
    benchmark.pedantic(learner.train, (words, words, 0.0125, 0.0125, 32, 1, 0), rounds=10, warmup_rounds=1)


def test_subsample(benchmark, core, words):
    benchmark.group = "subsample"
    assert len(benchmark(core.subsample, words, np.full(N_WORDS, 2**31, np.uint32), 0)) < N_TOKENS


def test_alias_table(benchmark, core):
    benchmark.group = "alias table"
    assert len(benchmark(core.alias_table, CHANCES)) == N_WORDS
