"""gensim's files, imitated with classes of the same names so that gensim is not needed."""

import io
import os
import pickle
import sys
import types
from collections import defaultdict

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sawe import Word2Vec
from sawe.files.archive import ModelFileError
from sawe.vectors import KeyedVectors, load_vectors
from sawe.vectors.gensim_files import read_gensim

MATRIX = np.arange(6, dtype=np.float32).reshape(3, 2)


@pytest.fixture
def imitate(monkeypatch):
    for name in ("gensim", "gensim.models", "gensim.models.word2vec", "gensim.models.keyedvectors"):
        monkeypatch.setitem(sys.modules, name, types.ModuleType(name))

    def imitate(name, attributes):
        module = sys.modules[f"gensim.models.{'keyedvectors' if name.endswith('Vectors') else 'word2vec'}"]
        instance = vars(module).setdefault(name, type(name, (), {"__module__": module.__name__}))()
        vars(instance).update(attributes)
        return instance

    return imitate


@pytest.fixture
def save(imitate, tmp_path):
    def save(wv=(), protocol=4, **attributes):
        codes = np.fromiter((np.ones(n, np.uint8) for n in (1, 2, 2)), object)
        vectors = {
            "index_to_key": ["a", np.str_("b"), np.int64(7)],
            "key_to_index": {"a": 0, np.str_("b"): 1, np.int64(7): 2},
            "vectors": np.asfortranarray(MATRIX),
            "expandos": {"count": np.array([3, 2, 1], ">i4"), "code": codes},
            **dict(wv),
        }
        model = {
            "wv": imitate("KeyedVectors", vectors),
            "syn1neg": MATRIX + 1,
            "alpha": np.float64(0.5),
            "raw_vocab": defaultdict(int, a=3),
            "random": np.random.RandomState(0),
            "hashfxn": hash,
            **attributes,
        }
        (tmp_path / "model").write_bytes(pickle.dumps(imitate("Word2Vec", model), protocol))
        return tmp_path / "model"

    return save


class Calls:
    def __init__(self, *reduction):
        self.reduction = reduction

    def __reduce__(self):
        return self.reduction


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_a_model_is_read(save, protocol):
    path = save(protocol=protocol)
    found = read_gensim(path)
    assert (found.kind, found.wv.keys) == ("Word2Vec", ["a", "b", 7])
    np.testing.assert_equal(found.attributes, {"syn1neg": MATRIX + 1, "alpha": 0.5, "raw_vocab": {"a": 3}})
    assert found.wv.vectors.flags.carray
    assert found.wv.expandos["count"].dtype == np.int64
    assert found.wv.expandos["code"][2].tolist() == [1, 1]
    assert_array_equal(load_vectors(path).vectors, MATRIX)


def test_arrays_beside_the_file(save):
    path = save({"vectors": None, "__numpys": ["vectors"]})
    beside = path.with_name("model.wv.vectors.npy")
    with pytest.raises(FileNotFoundError, match="copy it too"):
        read_gensim(path)
    np.save(beside, MATRIX.astype(object))
    with pytest.raises(ModelFileError, match="Python objects"):
        read_gensim(path)
    np.save(beside, MATRIX)
    with pytest.raises(ModelFileError, match="pass its path"):
        read_gensim(io.BytesIO(path.read_bytes()))
    mapped = KeyedVectors.load(path, mmap="r")
    assert isinstance(mapped.vectors, np.memmap)
    assert_array_equal(mapped.vectors, MATRIX)


def test_no_code_is_run(save, tmp_path):
    with pytest.raises(ModelFileError, match="mkdir"):
        read_gensim(save(comment=Calls(os.mkdir, (str(tmp_path / "made"),))))
    assert not (tmp_path / "made").exists()


def test_a_forged_dtype_makes_no_pointers(save):
    rebuild, arguments, _ = MATRIX.__reduce__()
    forged = Calls(np.dtype, ("O8", False, True), (3, "|", None, None, None, -1, -1, 0))
    with pytest.raises(ModelFileError, match="damaged"):
        read_gensim(save(comment=Calls(rebuild, arguments, (1, (1,), forged, False, b"\1" * 8))))


@pytest.mark.parametrize(
    ("wv", "attributes", "message"),
    [
        ({"vectors": MATRIX[:2]}, {}, "'vectors' is not a matrix of 3 by 2"),
        ({"vectors": MATRIX * np.nan}, {}, "NaN"),
        ({"index_to_key": ["a", "a", "b"]}, {}, "distinct keys"),
        ({"index_to_key": ["a", 1.5, "b"]}, {}, "neither strings nor integers"),
        ({"index_to_key": None}, {}, "no list of keys"),
        ({"expandos": {"count": np.ones(2)}}, {}, "'count'"),
        ({"__numpys": ["../elsewhere"]}, {}, "names"),
        ({}, {"syn1neg": MATRIX[:1]}, "'syn1neg'"),
    ],
)
def test_inconsistent_models(save, wv, attributes, message):
    with pytest.raises(ModelFileError, match=message):
        read_gensim(save(wv, **attributes))


def test_the_users_own_code_is_left_out(save, tmp_path):
    path = save(hashfxn=os.getpid, callbacks=[Calls(os.mkdir, (str(tmp_path / "made"),))])
    assert_array_equal(Word2Vec.load(path).wv.vectors, MATRIX)
    assert not (tmp_path / "made").exists()


def test_rows_without_a_key_are_dropped(imitate):
    saved = {"index_to_key": ["a", None, "b"], "vectors": MATRIX, "expandos": {"count": np.arange(3)}}
    found = KeyedVectors.load(io.BytesIO(pickle.dumps(imitate("KeyedVectors", saved))))
    assert (found.index_to_key, found.expandos["count"].tolist()) == (["a", "b"], [0, 2])
    assert_array_equal(found.vectors, MATRIX[::2])


def test_a_model_of_gensim_3(imitate, tmp_path):
    vocab = {key: imitate("Vocab", {"count": count}) for key, count in zip("cab", (5, 9, 7), strict=True)}
    parts = {
        "wv": imitate("Word2VecKeyedVectors", {"vocab": vocab, "index2word": list("abc"), "vectors": MATRIX}),
        "vocabulary": imitate("Word2VecVocab", {"min_count": 2}),
        "trainables": imitate("Word2VecTrainables", {"__numpys": ["syn1neg"], "seed": 8}),
    }
    (tmp_path / "model").write_bytes(pickle.dumps(imitate("Word2Vec", {**parts, "iter": 7})))
    np.save(tmp_path / "model.trainables.syn1neg.npy", MATRIX + 1)
    model = Word2Vec.load(tmp_path / "model")
    assert (model.min_count, model.seed, model.epochs) == (2, 8, 7)
    assert model.wv.expandos["count"].tolist() == [9, 7, 5]
    assert_array_equal(model.syn1neg, MATRIX + 1)


def test_cut_and_foreign_files(save):
    data = save().read_bytes()
    endless = b"\x80\x05\x96" + (2**62).to_bytes(8, "little")
    for damaged in [*(data[:end] for end in range(0, len(data), 37)), endless, b"2 3\n", pickle.dumps([1])]:
        with pytest.raises(ModelFileError):
            read_gensim(io.BytesIO(damaged))
