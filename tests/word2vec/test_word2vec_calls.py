"""The calls that gensim programs make."""

import copy
import importlib
import logging
import pickle
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sawe
from sawe import CallbackAny2Vec, KeyedVectors, ModelFileError, Word2Vec
from sawe.files.archive import read_archive, write_archive
from sawe.training.run import rate_gain

MODES = pytest.mark.parametrize(
    "mode",
    [{}, {"sg": 1}, {"hs": 1, "negative": 0}, {"sg": 1, "hs": 1, "negative": 0}, {"hs": 1}, {"cbow_mean": 0}],
    ids=str,
)


def train_on(model, sentences, **options):
    return model.train(sentences, **{"total_examples": len(sentences), "epochs": model.epochs} | options)


def knows_topics(wv):
    """Whether each word is closer to its own topic than to the other."""
    topics = {topic: [word for word in wv if word[0] == topic] for topic in "ab"}
    closeness = {word: {t: wv.n_similarity([word], words) for t, words in topics.items()} for word in wv}
    return all(max(near, key=near.get) == word[0] for word, near in closeness.items())


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("models", "Word2Vec KeyedVectors"),
        ("models.word2vec", "Word2Vec LineSentence PathLineSentences Text8Corpus"),
        ("models.keyedvectors", "KeyedVectors"),
        ("models.callbacks", "CallbackAny2Vec"),
    ],
)
def test_import_paths(module, names):
    for name in names.split():
        assert getattr(importlib.import_module(f"sawe.{module}"), name) is getattr(sawe, name)


@MODES
def test_each_mode_learns_and_repeats(fit, mode):
    model = fit(**mode)
    assert knows_topics(model.wv)
    assert model.wv.vectors.shape == (40, 12) and model.wv.vectors.flags.c_contiguous
    assert_array_equal(model.wv.vectors, fit(**mode).wv.vectors)
    assert not np.array_equal(model.wv.vectors, fit(**mode, seed=2).wv.vectors)


def test_only_a_long_tail_of_rare_words_raises_the_rate():
    assert rate_gain(np.arange(400, 1200)) == 1
    assert rate_gain(10**6 // np.arange(1, 50_000)) == pytest.approx(1.55, abs=0.03)


def test_build_vocab_then_train_is_the_constructor(fit, topics, model):
    stepwise = fit(None)
    assert stepwise.build_vocab(topics) is None
    assert (stepwise.corpus_count, stepwise.corpus_total_words, stepwise.train_count) == (600, 6000, 0)
    assert train_on(stepwise, topics) == (30_000, 30_000)
    assert_array_equal(stepwise.wv.vectors, model.wv.vectors)


def test_train_replaces_settings_only_if_all_are_good(model, topics):
    for bad in ({"epochs": None}, {"total_examples": None}, {"epochs": 2, "start_alpha": -1}):
        with pytest.raises(ValueError):
            train_on(model, topics, **bad)
    assert (model.epochs, model.alpha) == (5, 0.025)
    train_on(model, topics, epochs=2, start_alpha=0.01, end_alpha=0.002)
    assert (model.epochs, model.alpha, model.min_alpha_yet_reached, model.train_count) == (2, 0.01, 0.002, 2)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "dbca"),
        ({"sorted_vocab": 0}, "acbd"),
        ({"min_count": 2}, "dbc"),
        ({"max_final_vocab": 2}, "d"),
        ({"max_vocab_size": 3}, "dbc"),
        ({"null_word": 1}, "dbca\0"),
        ({"min_count": 2, "trim_rule": lambda word, *_: {"a": 2, "b": 1}.get(word, 0)}, "dca"),
    ],
)
def test_choice_and_order_of_words(fit, settings, words):
    assert fit([list("accbbddd")], **settings).wv.index_to_key == list(words)


def test_vocabulary_from_counts(fit, topics, model):
    counted = fit(None)
    counted.build_vocab_from_freq(Counter(word for line in topics for word in line))
    train_on(counted, topics)
    assert_array_equal(counted.wv.vectors, model.wv.vectors)


def test_subsampling_keeps_the_expected_share(fit, topics):
    model = fit(sample=1e-3)
    counts = model.wv.expandos["count"]
    expected = ((np.sqrt(counts / 6) + 1) * 6).sum()
    assert train_on(model, topics)[0] == pytest.approx(5 * expected, rel=0.03)


@MODES
def test_update_keeps_old_rows_and_learns_new_words(fit, topics, mode):
    model = fit(**mode)
    keys, vectors, count = list(model.wv), model.wv.vectors.copy(), model.wv.get_vecattr("a1", "count")
    model.wv.most_similar("a1")
    more = [[word.replace("a0", "a-new") for word in line] for line in topics]
    model.build_vocab(more, update=True)
    assert model.wv.index_to_key == [*keys, "a-new"]
    assert_array_equal(model.wv.vectors[:40], vectors)
    assert model.wv.get_vecattr("a1", "count") == 2 * count
    train_on(model, more)
    assert knows_topics(model.wv)


def test_locked_rows_stay(model, topics):
    before = model.wv.vectors.copy()
    model.wv.vectors_lockf = (np.arange(40) % 2).astype(np.float32)
    train_on(model, topics)
    assert (model.wv.vectors != before).any(axis=1).tolist() == [False, True] * 20


def test_callbacks_run_in_order_and_may_save_and_query(fit, tmp_path):
    events, answers = [], []

    class Watcher(CallbackAny2Vec):
        def on_train_begin(self, model):
            events.append("(")

        def on_epoch_begin(self, model):
            events.append("[")

        def on_epoch_end(self, model):
            events.append("]")
            model.save(tmp_path / str(len(answers)))
            answers.append(model.wv.most_similar("a0"))

        def on_train_end(self, model):
            events.append(")")

    model = fit(epochs=3, callbacks=[Watcher()])
    assert "".join(events) == "([][][])"
    assert answers == [Word2Vec.load(tmp_path / str(epoch)).wv.most_similar("a0") for epoch in range(3)]
    assert answers[0] != answers[2] == model.wv.most_similar("a0")
    assert_array_equal(model.wv.vectors, fit(epochs=3).wv.vectors)


def test_loss_adds_up_over_epochs_and_changes_nothing(fit, model):
    losses = [0]

    class Recorder:
        def on_epoch_end(self, model):
            losses.append(model.get_latest_training_loss())

    assert_array_equal(fit(compute_loss=True, callbacks=[Recorder()]).wv.vectors, model.wv.vectors)
    assert np.diff(losses)[0] > np.diff(losses)[-1] > 0
    assert model.get_latest_training_loss() == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_loss_counts_every_prediction_on_any_number_of_threads(fit, long_topics, workers):
    # At a rate of zero all scores stay zero, and each word has one turn in a tree of two words.
    pairs = [[word[0] for word in line] for line in long_topics]
    model = fit(pairs, hs=1, negative=0, alpha=0, min_alpha=0, epochs=2, compute_loss=True, workers=workers)
    assert model.get_latest_training_loss() == pytest.approx(2 * 600_000 * np.log(2), rel=1e-3)


@pytest.mark.parametrize("sg", [0, 1])
def test_threads_learn(fit, long_topics, sg):
    assert knows_topics(fit(long_topics, workers=2, epochs=1, sg=sg).wv)


def test_predicted_words_and_scores_follow_the_topic(fit):
    model = fit(hs=1)
    predicted = model.predict_output_word(["a1", "a2", "unknown"], topn=40)
    assert {word[0] for word, _ in predicted[:10]} == {"a"}
    assert_allclose(sum(chance for _, chance in predicted), 1, rtol=1e-5)
    assert model.predict_output_word(["unknown"]) is None
    alike, mixed = model.score([["a1", "a2"], ["a1", "b2"]])
    assert 0 > alike > mixed


@pytest.mark.parametrize("mode", [{}, {"hs": 1, "negative": 0, "vector_size": 16}], ids=str)
@pytest.mark.parametrize("way", ["pickle", "deepcopy", "file", "compressed", "mapped"])
def test_a_copy_trains_on_as_the_original_does(fit, topics, tmp_path, way, mode):
    model = fit(None, comment="a note", **mode)
    model.build_vocab(line for line in topics)
    train_on(model, topics)
    if way in ("pickle", "deepcopy"):
        twin = pickle.loads(pickle.dumps(model)) if way == "pickle" else copy.deepcopy(model)
    else:
        model.save(path := tmp_path / ("model.gz" if way == "compressed" else "model"))
        twin = Word2Vec.load(path, mmap="c" if way == "mapped" else None)
    for each in (model, twin):
        train_on(each, topics)
    assert (twin.comment, twin.corpus_count, twin.train_count) == ("a note", 600, 2)
    assert_array_equal(twin.wv.vectors, model.wv.vectors)


def test_files_of_the_wrong_kind(model, tmp_path):
    model.save(tmp_path / "model")
    assert_array_equal(KeyedVectors.load(tmp_path / "model").vectors, model.wv.vectors)
    model.wv.save(tmp_path / "vectors")
    with pytest.raises(ModelFileError, match="KeyedVectors.load"):
        Word2Vec.load(tmp_path / "vectors")
    with pytest.raises(AttributeError, match="call it on the class"):
        model.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda meta, arrays: meta["counters"].update(train_count=-1), "train_count must be"),
        (lambda meta, arrays: meta["settings"].update(window=0), "window must be"),
        (lambda meta, arrays: arrays["wv.numbers.count"].fill(2**62), "counts of words"),
        (lambda meta, arrays: arrays["wv.ragged.point"].fill(40), "tree of hs=1"),
        (lambda meta, arrays: arrays.pop("wv.ragged.code"), "tree of hs=1"),
        (lambda meta, arrays: arrays.update(syn1=arrays["syn1"][:5]), "syn1 has shape"),
    ],
)
def test_a_file_with_impossible_content_never_reaches_the_kernel(fit, topics, tmp_path, damage, message):
    fit(hs=1).save(path := tmp_path / "model")
    archive = read_archive(path)
    damage(archive.meta, archive.arrays)
    write_archive(path, archive.kind, archive.meta, archive.arrays)
    with pytest.raises(ValueError, match=message):
        train_on(Word2Vec.load(path), topics)


def test_no_line_of_the_corpus_is_saved(fit, tmp_path):
    model = fit([["our", "secret", "plan"], ["secret"], ["plan"] * 3])
    model.save(tmp_path / "model")
    model.wv.save_word2vec_format(tmp_path / "vectors")
    for data in (pickle.dumps(model), *(path.read_bytes() for path in tmp_path.iterdir())):
        assert data.count(b"secret") == 1


def test_progress_is_logged_and_nothing_printed(fit, caplog, capsys):
    with caplog.at_level(logging.INFO, "sawe"):
        fit()
    for text in ("reading: 600 lines", "kept 40 of 40", "(100%)"):
        assert text in caplog.text
    assert {record.levelname for record in caplog.records} == {"INFO"}
    assert capsys.readouterr() == ("", "")
