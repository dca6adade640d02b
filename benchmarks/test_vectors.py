"""Queries and vector files, each timed for sawe and for gensim on the same 73,000 x 200 vectors.

OMP_NUM_THREADS=1 pytest benchmarks/test_vectors.py --benchmark-timer=time.process_time
"""

from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

from sawe.vectors import KeyedVectors

N_KEYS, SIZE = 73_000, 200
ANALOGIES = datapath("questions-words.txt")

FORMATS = pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])


@pytest.fixture(scope="module")
def ours():
    """Random vectors whose keys include every word of the analogy questions."""
    rng = np.random.default_rng(0)
    words = sorted(set(Path(ANALOGIES).read_text().lower().split()))
    keys = words + [f"word{number}" for number in range(N_KEYS - len(words))]
    vectors = KeyedVectors(SIZE)
    weights = rng.standard_normal((N_KEYS, SIZE), np.float32) / 4
    vectors.add_vectors(keys, weights, extras={"count": np.arange(N_KEYS, 0, -1)})
    return vectors


@pytest.fixture(params=["sawe", "gensim"])
def vectors(request, ours):
    chosen = ours if request.param == "sawe" else ours.to_gensim()
    chosen.fill_norms()
    return chosen


def run(benchmark, group, work, rounds):
    benchmark.group = group
    return benchmark.pedantic(work, rounds=rounds)


@FORMATS
def test_save(benchmark, vectors, binary, tmp_path):
    path = tmp_path / "vectors"
    group = f"save, {binary=}"
    run(benchmark, group, lambda: vectors.save_word2vec_format(path, binary=binary), 7 if binary else 1)
    assert path.stat().st_size > 4 * N_KEYS * SIZE


@FORMATS
def test_load(benchmark, ours, vectors, binary, tmp_path):
    path = tmp_path / "vectors"
    ours.save_word2vec_format(path, binary=binary)
    group = f"load, {binary=}"
    loaded = run(
        benchmark, group, lambda: vectors.load_word2vec_format(path, binary=binary), 7 if binary else 1
    )
    np.testing.assert_array_equal(loaded.vectors, ours.vectors)


def test_most_similar(benchmark, vectors):
    assert len(run(benchmark, "most_similar", lambda: vectors.most_similar("king"), 200)) == 10


def test_thousand_queries(benchmark, vectors):
    keys = vectors.index_to_key[:1000]

    def answer():
        if isinstance(vectors, KeyedVectors):
            return vectors.most_similar_batch(keys)
        return [vectors.most_similar(key) for key in keys]

    assert len(run(benchmark, "1,000 queries", answer, 3)) == len(keys)


def test_analogies(benchmark, vectors):
    _, sections = run(benchmark, "analogies", lambda: vectors.evaluate_word_analogies(ANALOGIES), 1)
    assert len(sections[-1]["correct"] + sections[-1]["incorrect"]) == 19_544
