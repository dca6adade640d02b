import gzip
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from peer import datapath

from sawe import KeyedVectors, ModelFileError
from sawe.vectors import load_vectors

WORDS = ["</s>", "é", "bank"]


def model(quantised=False, version=12):
    """Rows of zeros for the words, and one bucket of ones for their n-grams of three characters."""
    settings = struct.pack("<12i d", 2, 5, 5, 1, 5, 1, 2, 2, 1, 3, 3, 100, 1e-4)
    entries = b"".join(word.encode() + struct.pack("<x q b", 9 - n, 0) for n, word in enumerate(WORDS))
    dictionary = struct.pack("<3i 2q", 3, 3, 0, 24, -1) + entries
    matrix = struct.pack("<? 2q", quantised, 4, 2) + np.float32([0] * 6 + [1] * 2).tobytes()
    return struct.pack("<2i", 793712314, version) + settings + dictionary + matrix


def test_every_loader_reads_the_word_vectors(tmp_path):
    (path := tmp_path / "cc.bin.gz").write_bytes(gzip.compress(model()))
    for found in (
        KeyedVectors.load(path),
        KeyedVectors.load_word2vec_format(path, binary=True),
        load_vectors(path),
    ):
        assert (found.index_to_key, found.expandos["count"].tolist()) == (WORDS, [9, 8, 7])
        assert_allclose(found.vectors[:, 0], [0, 1 / 2, 4 / 5])
    assert_allclose(KeyedVectors.load_word2vec_format(path, limit=2).vectors[:, 0], [0, 1 / 2])


def test_files_that_cannot_be_read_say_why(tmp_path):
    cases = [(model()[:end], "cut short") for end in range(4, len(model()), 7)]
    wrong_size = model().replace(struct.pack("<2q", 4, 2), struct.pack("<2q", 2**40, 2))
    cases += [(model(quantised=True), "quantised"), (model(version=13), "too new"), (wrong_size, "disagree")]
    for data, message in cases:
        (tmp_path / "cc.bin").write_bytes(data)
        with pytest.raises(ModelFileError, match=message):
            KeyedVectors.load(tmp_path / "cc.bin")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lee_fasttext_new", "crime-and-punishment", "toy-model"])
def test_the_vectors_equal_gensims(gensim, name):
    path = datapath(f"{name}.bin")
    ours, theirs = KeyedVectors.load(path), gensim.models.fasttext.load_facebook_vectors(path)
    assert ours.index_to_key == theirs.index_to_key
    is_word = np.array(ours.index_to_key) != "</s>"  # gensim gives that n-grams, and fastText does not
    assert_allclose(ours.vectors[is_word], theirs.vectors[is_word], atol=1e-5)
