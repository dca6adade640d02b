"""Word2Vec beside gensim's: signatures, vocabulary, and models that move between the two."""

import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from peer import datapath

import sawe
from sawe import Word2Vec

pytestmark = pytest.mark.slow

MODES = pytest.mark.parametrize("mode", [{}, {"sg": 1}, {"hs": 1, "negative": 0}], ids=str)


@pytest.fixture
def theirs(gensim, importable_gensim):
    return gensim.models.word2vec


def positional(signature):
    parameters = signature.parameters.values()
    return [(each.name, each.default) for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]


def first_epoch_loss(model, sentences):
    model.train(sentences, total_examples=len(sentences), epochs=1, start_alpha=1e-3, compute_loss=True)
    return model.get_latest_training_loss()


@pytest.mark.parametrize(
    "name",
    [
        *("Word2Vec", "LineSentence", "PathLineSentences", "Text8Corpus"),
        *("build_vocab", "build_vocab_from_freq", "train", "predict_output_word", "estimate_memory"),
    ],
)
def test_signature(peer, theirs, name):
    found, expected = (
        getattr(module if name[0].isupper() else module.Word2Vec, name)
        for module in (sawe.models.word2vec, theirs)
    )
    assert positional(inspect.signature(found)) == positional(peer.module("inspect").signature(expected))


@pytest.mark.parametrize("settings", [{}, {"min_count": 150}, {"max_final_vocab": 17}, {"sorted_vocab": 0}])
def test_same_vocabulary_and_starting_vectors(theirs, topics, settings):
    ours, other = Word2Vec(**settings), theirs.Word2Vec(**settings)
    for model in (ours, other):
        model.build_vocab(topics)
    assert_allclose(ours.wv.vectors, other.wv.vectors, atol=1e-8)
    for model in (ours, other):
        model.build_vocab([["new", "a1"]] * 200, update=True)
    assert ours.wv.index_to_key == other.wv.index_to_key
    assert_array_equal(ours.wv.expandos["count"], other.wv.expandos["count"])
    assert ours.corpus_total_words == other.corpus_total_words


@MODES
@pytest.mark.parametrize("mmap", [None, "c"])
def test_gensim_model_goes_on_training_here(theirs, topics, tmp_path, mode, mmap):
    original = theirs.Word2Vec(topics, vector_size=12, window=3, sample=0, workers=1, **mode)
    original.save(str(tmp_path / "model"), sep_limit=100)
    model = Word2Vec.load(tmp_path / "model", mmap=mmap)
    assert (model.window, model.corpus_count, model.train_count) == (3, 600, 1)
    assert_array_equal(model.wv.vectors, original.wv.vectors)
    assert first_epoch_loss(model, topics) == pytest.approx(first_epoch_loss(original, topics), rel=0.05)
    model.build_vocab([["a1", "new"]] * 5, update=True)
    model.save(tmp_path / "again")
    assert "new" in Word2Vec.load(tmp_path / "again").wv


def test_gensim_model_without_its_output_layer(theirs, topics, tmp_path):
    theirs.Word2Vec(topics, workers=1).save(str(tmp_path / "model"), ignore=["syn1neg"])
    model = Word2Vec.load(tmp_path / "model")
    model.train(topics, total_examples=600, epochs=1)
    assert model.syn1neg.any()


@MODES
def test_our_model_goes_on_training_in_gensim(theirs, fit, topics, tmp_path, mode):
    model = fit(min_count=140, seed=2**40, **mode)
    before = pickle.dumps(model)
    model.to_gensim().save(str(tmp_path / "model"))
    other = theirs.Word2Vec.load(str(tmp_path / "model"))
    assert (other.min_count, other.corpus_count, other.wv.index_to_key) == (140, 600, list(model.wv))
    assert_array_equal(other.wv.vectors, model.wv.vectors)
    loss = first_epoch_loss(model.to_gensim(), topics)
    assert pickle.dumps(model) == before
    assert loss == pytest.approx(first_epoch_loss(model, topics), rel=0.05)
    other.build_vocab([["a1", "new"]] * 140, update=True)
    other.train([["a1", "new"]] * 140, total_examples=140, epochs=1)
    assert np.isfinite(other.wv["new"]).all()


def test_gensim_copy_subsamples_as_ours_does(peer, theirs, fit, topics):
    model = fit(sample=1e-3)
    ours, other = (each.train(topics, total_examples=600, epochs=5)[0] for each in (model, model.to_gensim()))
    assert other == pytest.approx(ours, rel=0.05)
    assert peer.evaluate("type(it) is kind", it=Word2Vec().to_gensim(), kind=theirs.Word2Vec)


def test_model_whose_rows_were_edited_is_not_handed_to_gensim(theirs, model):
    model.wv["new"] = np.ones(12)
    with pytest.raises(ValueError, match="wv.to_gensim"):
        model.to_gensim()


@pytest.mark.parametrize(
    "name",
    [
        *(
            f"old_w2v_models/w2v_{version}.mdl"
            for version in ("0.12.0", "0.13.4", "1.0.1", "2.3.0", "3.2.0", "3.4.0")
        ),
        *("model-from-gensim-3.8.0.w2v", "word2vec_3.3", "word2vec_old_sep", "word2vec_pre_kv_sep_py3_4"),
    ],
)
def test_old_models_load_and_train_on(name, tmp_path):
    model = Word2Vec.load(datapath(name))
    words, before = list(model.wv), model.wv.vectors.copy()
    assert all(model.wv.get_vecattr(word, "count") >= model.min_count for word in words)
    model.save(tmp_path / "model")
    model, text = Word2Vec.load(tmp_path / "model"), [[*words, "novel"]] * 2000
    model.build_vocab(text, update=True)
    model.train(text, total_examples=len(text), epochs=1)
    assert list(model.wv) == [*words, "novel"]
    assert (model.wv[words] != before).any()


def test_a_model_of_gensim_3_is_read_as_gensim_reads_it(gensim):
    path = datapath("model-from-gensim-3.8.0.w2v")
    ours, theirs = Word2Vec.load(path), gensim.models.Word2Vec.load(path)
    for name in ("syn1", "syn1neg", "epochs", "window", "seed", "sample", "min_count"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))
    np.testing.assert_array_equal(ours.wv[theirs.wv.index_to_key], theirs.wv.vectors)
