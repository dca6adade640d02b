"""Reading a corpus and building its vocabulary, timed for sawe and for gensim on the same text.

SAWE_CORPUS=corpus.txt pytest benchmarks/test_reading.py

Without SAWE_CORPUS, the text is 5M made-up words with Zipf's frequencies.
"""

import os

import gensim
import numpy as np
import pytest

import sawe

LIBRARIES = pytest.mark.parametrize("library", [sawe, gensim], ids=["sawe", "gensim"])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    if "SAWE_CORPUS" in os.environ:
        return os.environ["SAWE_CORPUS"]
    ranks = np.random.default_rng(0).zipf(1.2, (100_000, 50)) % 200_000
    path = tmp_path_factory.mktemp("corpus") / "text"
    np.savetxt(path, ranks, "w%d")
    return str(path)


def run(benchmark, group, library, **corpus):
    def build():
        model = library.models.Word2Vec()
        model.build_vocab(**corpus)
        return model

    benchmark.group = group
    assert len(benchmark.pedantic(build, rounds=3).wv) > 1000


@LIBRARIES
def test_file(benchmark, library, path):
    run(benchmark, "corpus_file", library, corpus_file=path)


@LIBRARIES
def test_line_sentence(benchmark, library, path):
    run(benchmark, "LineSentence", library, corpus_iterable=library.models.word2vec.LineSentence(path))


@LIBRARIES
@pytest.mark.parametrize("longest", [10_000, 5])
def test_lists(benchmark, library, path, longest):
    lists = list(sawe.LineSentence(path, longest, limit=100_000))
    run(benchmark, f"lists of up to {longest:,} words", library, corpus_iterable=lists)
