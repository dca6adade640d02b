"""Bad settings, failures, interruptions and concurrency."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sawe import Word2Vec
from sawe.corpus.numbered import WordIds


def train_once(model, sentences):
    return model.train(sentences, total_examples=len(sentences), epochs=1)


def sawe_threads():
    return [thread for thread in threading.enumerate() if thread.name == "sawe"]


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "vector_size": [0, -1, 10**9, 2.5, "100", None],
        "window": [0, -1, 2**63],
        "negative": [-1, 10**9, 0],
        "epochs": [0, -1, 10**12],
        "workers": [0, -2, 10**6],
        "seed": [-1, 2**64],
        "batch_words": [0, 2**40],
        "alpha": [-0.1, float("nan"), float("inf")],
        "min_alpha": [-1],
        "sample": [-1, float("nan")],
        "min_count": [-1, None],
        "ns_exponent": [1000],
        "max_final_vocab": [0],
        "sg": [2, "yes"],
    }.items(),
)
def test_bad_setting_is_refused_by_name_before_reading(fit, name, values):
    for value in values:
        corpus = iter([["a"]])
        with pytest.raises((ValueError, TypeError), match=name):
            fit(corpus, **{name: value})
        assert list(corpus) == [["a"]]


@pytest.mark.parametrize(("old", "new"), [("size", "vector_size"), ("iter", "epochs")])
def test_old_names_give_the_new_ones(old, new):
    with pytest.raises(TypeError, match=f"it is now '{new}'"):
        Word2Vec(**{old: 10})


@pytest.mark.parametrize("mode", [{}, {"sg": 1}, {"hs": 1, "negative": 0}], ids=str)
@pytest.mark.parametrize(
    "settings",
    [
        {"sentences": [["a"]]},
        {"sentences": [["a"] * 5000]},
        {"vector_size": 1},
        {"vector_size": 10_000, "sentences": [["a", "b"]]},
        {"window": 2**63 - 1},
        {"negative": 1000},
        {"workers": 1024, "seed": 2**64 - 1},
        {"sample": 1e-30},
        {"ns_exponent": -10},
    ],
    ids=lambda settings: str(settings)[:30],
)
def test_extremes_give_finite_vectors(fit, mode, settings):
    vectors = fit(epochs=1, **mode | settings).wv.vectors
    assert len(vectors) and np.isfinite(vectors).all()


def test_model_too_large_for_memory_is_refused_before_it_is_made(fit, monkeypatch):
    monkeypatch.setattr("sawe.support.checks._available_memory", lambda: 10**9)
    with pytest.raises(MemoryError, match="needs about 8.0 GB.*lower vector_size"):
        fit([range(100_000)], vector_size=10_000)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model: setattr(model, "window", 0), "window"),
        (lambda model: setattr(model, "vector_size", 50), "vector_size=50"),
        (lambda model: model.wv.add_vector("new", np.ones(12)), "syn1neg has shape"),
        (lambda model: model.wv.key_to_index.update(a0=40), "key_to_index"),
        (lambda model: model.wv.set_vecattr("a0", "count", -1), "counts of words"),
        (lambda model: setattr(model.wv, "vectors_lockf", np.ones(3)), "vectors_lockf"),
    ],
)
def test_edits_that_the_kernel_cannot_follow_are_refused(model, topics, edit, message):
    edit(model)
    with pytest.raises(ValueError, match=message):
        train_once(model, topics)


def test_calls_out_of_order(topics):
    with pytest.raises(RuntimeError, match="call build_vocab first"):
        train_once(Word2Vec(), topics)
    with pytest.raises(RuntimeError, match="no vocabulary to update"):
        Word2Vec().build_vocab(topics, update=True)


def test_new_vocabulary_drops_weights_that_no_longer_train(fit):
    model = fit(hs=1, negative=0)
    model.hs, model.negative = 0, 5
    model.build_vocab([["x", "y"]])
    assert (model.syn1neg.shape, hasattr(model, "syn1")) == ((2, 12), False)


def test_read_only_model_answers_but_does_not_train(model, topics, tmp_path):
    model.save(tmp_path / "model")
    mapped = Word2Vec.load(tmp_path / "model", mmap="r")
    assert mapped.wv.most_similar("a0") == model.wv.most_similar("a0")
    with pytest.raises(ValueError, match="read-only.*mmap='c'"):
        train_once(mapped, topics)


@pytest.mark.parametrize("sg", [0, 1])
def test_divergence_is_an_error(fit, sg):
    with pytest.raises(FloatingPointError, match="lower alpha"):
        fit(alpha=10, min_alpha=10, sg=sg)


def test_nan_in_the_weights_is_an_error(model, topics):
    model.syn1neg[3, 3] = np.nan
    with pytest.raises(FloatingPointError):
        train_once(model, topics)


def test_error_in_a_worker_reaches_the_caller(fit, long_topics, monkeypatch):
    def fail(*_):
        raise OSError("the disk failed")

    monkeypatch.setattr(WordIds, "read", fail)
    with pytest.raises(OSError, match="the disk failed"):
        fit(long_topics, workers=2)
    assert not sawe_threads()


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_an_endless_run_and_leaves_a_usable_model(fit, long_topics, monkeypatch):
    model, read, only_once = fit(None, workers=2), WordIds.read, threading.Lock()
    model.build_vocab(long_topics)

    def interrupt_and_read(*arguments):
        if only_once.acquire(blocking=False):
            signal.raise_signal(signal.SIGINT)
        return read(*arguments)

    monkeypatch.setattr(WordIds, "read", interrupt_and_read)
    with pytest.raises(KeyboardInterrupt):
        model.train(long_topics, total_examples=len(long_topics), epochs=1_000_000)
    assert not sawe_threads()
    assert train_once(model, long_topics) == (600_000, 600_000)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_child_trains_and_queries(fit, topics, long_topics, tmp_path):
    model = fit(long_topics, workers=2, epochs=1)

    def work():
        train_once(model, topics)
        model.wv.most_similar("a0")
        model.save(tmp_path / "child")

    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
    train_once(model, topics)
    assert_array_equal(Word2Vec.load(tmp_path / "child").wv.vectors, model.wv.vectors)


def test_queries_from_several_threads(model):
    words = list(model.wv) * 10
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(model.wv.most_similar, words))
    assert answers == [model.wv.most_similar(word) for word in words]


def test_models_train_side_by_side(fit, model):
    with ThreadPoolExecutor(4) as pool:
        for other in pool.map(lambda _: fit(), range(4)):
            assert_array_equal(other.wv.vectors, model.wv.vectors)
