"""Training: its two forms, gensim's calls, given vectors, and bad use."""

import logging
import os
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from planted import SETTINGS, about, answers, fit, key_in, saved_bytes

from sawe import Biscuit, CallbackAny2Vec, KeyedVectors, SenseWord2Vec, Word2Vec
from sawe.clusterers import CLUSTERERS

linux_only = pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="needs Linux's limits")


def splits_bank(model):
    return key_in(model, "river", "bank") != key_in(model, "money", "bank")


def test_the_constructor_reads_nothing(lines):
    source = iter(lines)
    model = SenseWord2Vec(source)
    for ask in (lambda: model.wv, lambda: model.sv, lambda: model.senses("bank"), lambda: model.tag([])):
        with pytest.raises(RuntimeError, match=r"call \.train\(\)"):
            ask()
    assert next(source) is lines[0]
    assert (model.vector_size, model.window, model.negative, model.sample, model.sg) == (200, 8, 10, 1e-4, 1)
    assert len(SenseWord2Vec().wv) == 0


def test_the_defaults_find_a_planted_homonym(lines):
    assert splits_bank(SenseWord2Vec(lines * 2).train())


def test_build_vocab_and_train_give_the_same_model(lines, trained):
    model, source = SenseWord2Vec(**SETTINGS), iter(lines)
    model.build_vocab(source)
    n_trained, n_read = model.train(source, total_examples=model.corpus_count, epochs=3)
    assert n_read == 3 * sum(map(len, lines)) > n_trained > 0.9 * n_read
    assert saved_bytes(model) == saved_bytes(trained)
    model.build_vocab(lines)
    with pytest.raises(RuntimeError, match="no senses yet"):
        model.senses("bank")


@pytest.mark.parametrize("mode", [{}, {"sg": 0}, {"hs": 1, "negative": 0}, {"sg": 0, "hs": 1}], ids=str)
def test_words_are_trained_as_word2vec_trains_them(lines, mode):
    settings = SETTINGS | {"sg": 1, "compute_loss": True} | mode
    model, plain = fit(lines, **settings), Word2Vec(lines, **settings)
    assert splits_bank(model)
    assert_array_equal(model.wv.vectors, plain.wv.vectors)
    assert model.get_latest_training_loss() == plain.get_latest_training_loss() > 0
    if model.hs:
        assert_array_equal(model.score(lines[:3]), plain.score(lines[:3]))
    if model.negative:
        assert model.predict_output_word(["river1"]) == plain.predict_output_word(["river1"])


def test_it_has_every_call_of_word2vec(model, path):
    assert {name for name in dir(Word2Vec()) if name[0] != "_"} <= set(dir(model))
    model.init_sims(replace=True)
    assert np.linalg.norm(model.wv["bank"]) == pytest.approx(1)
    model.save(path, separately=[], sep_limit=0, examples=True)
    assert answers(SenseWord2Vec.load(path)) == answers(model)


def test_callbacks_see_word_passes_and_then_the_senses(lines, path):
    class Recorder(CallbackAny2Vec):
        def on_train_begin(self, model):
            events.append("begin")

        def on_epoch_end(self, model):
            model.save(path, examples=True)
            events.append(len(SenseWord2Vec.load(path).wv) > 0)

        def on_train_end(self, model):
            events.append(model.senses("bank")[1].key)

    events = []
    fit(lines, callbacks=iter([Recorder()]))
    assert events == ["begin", True, True, True, "bank#1"]


def test_given_vectors_stay_as_they_are(lines, trained, tmp_path):
    given = trained.wv.vectors_for_all(word for word in trained.wv.index_to_key if word != "star1")
    given.add_vector("elsewhere", np.ones(24))
    given.save_word2vec_format(file := tmp_path / "vectors.txt")
    for source in (given, file):
        model = SenseWord2Vec(lines, vectors=source, sample=0, workers=1).train()
        assert_array_equal(model.wv[given.index_to_key], given.vectors)
        assert splits_bank(model)
        assert model.wv.most_similar("star1")[0][0].startswith("star")
        assert [(sense.count, sense.examined) for sense in model.senses("elsewhere")] == [(0, False)]
    assert splits_bank(fit(lines, vectors=trained, epochs=0))


def test_given_vectors_that_cannot_serve_are_refused(lines, trained):
    foreign, broken = KeyedVectors(24), trained.wv.vectors_for_all(["bank"])
    foreign["ailleurs"], broken["bank"] = np.ones(24), np.full(24, np.nan)
    for settings, message in [
        ({"vectors": foreign}, "no word of the corpus"),
        ({"vectors": broken}, "NaN"),
        ({"vectors": trained.wv, "vector_size": 8}, "vectors has 24"),
        ({"vectors": trained.wv, "epochs": 0}, "without output_vectors"),
        ({"vectors": trained.wv, "output_vectors": foreign}, "output_vectors lacks"),
        ({"vectors": trained.wv, "output_vectors": np.ones((2, 24))}, "shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit(lines, **settings)


def test_weights_that_a_user_assigned_may_be_doubles(lines, path):
    model = SenseWord2Vec(**SETTINGS)
    model.build_vocab(lines)
    model.wv.vectors = np.asfortranarray(model.wv.vectors, np.float64)
    for _ in range(2):
        model.train(lines, total_examples=len(lines), epochs=3)
        model.save(path, examples=True)
        assert splits_bank(SenseWord2Vec.load(path))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(({name: -2}, name) for name in ("sense_epochs", "sense_alpha", "window", "workers", "granularity")),
        *(
            ({name: 10**12}, name)
            for name in ("sense_epochs", "vector_size", "negative", "workers", "epochs")
        ),
        *(({name: 0}, name) for name in ("vector_size", "window", "workers")),
        ({"vector_size": 5000}, "vector_size must be from 1 to 2,048"),
        ({"sense_min_alpha": float("nan")}, "sense_min_alpha"),
        ({"clusterer": "biskit"}, "'biscuit'"),
        ({"clusterer": Biscuit}, r"write Biscuit\(\)"),
        ({"clusterer": "kmeans", "granularity": 0.2}, "option of 'biscuit'"),
        ({"clusterer": "crp", "negative": 0, "hs": 1}, "needs output vectors"),
        ({"tokenizer": "letters"}, "'words'"),
        ({"encoding": "utf-9"}, "utf-9"),
        ({"seeds": {"bank": ["river"]}}, "by name"),
        ({"trim_rule": 5}, "trim_rule"),
        ({"vectors": 5}, "vectors must be"),
        ({"output_vectors": "file"}, "goes with vectors"),
        ({"size": 10}, "vector_size"),
        ({"corpus": 5}, "a corpus is"),
        ({"corpus": [], "sentences": []}, "give one of"),
        ({"corpus_file": "file", "tokenizer": "words"}, "pass the path as corpus"),
    ],
    ids=str,
)
def test_the_constructor_refuses_bad_settings(settings, message):
    with pytest.raises((ValueError, TypeError, LookupError), match=message):
        SenseWord2Vec(**settings)


@pytest.mark.parametrize(
    ("corpus", "error", "message"),
    [
        ([], RuntimeError, "the corpus has no words"),
        ([[], []], RuntimeError, "the corpus has no words"),
        ([["a", "b"]], RuntimeError, "no word occurs 5 times"),
        (["a sentence"], TypeError, r"\.split\(\)"),
        ("missing.txt", FileNotFoundError, "missing.txt"),
        (None, ValueError, "no corpus of its own"),
    ],
)
def test_a_corpus_with_nothing_to_learn_gets_its_cause(corpus, error, message):
    with pytest.raises(error, match=message):
        fit(corpus)


@pytest.mark.parametrize("clusterer", CLUSTERERS)
def test_the_smallest_corpora_train(clusterer, path):
    for corpus in ([["a"]], [["a"] * 300], [["a", "b"]] * 300):
        fit(corpus, clusterer=clusterer, min_count=1, epochs=1, sense_epochs=1).save(path, examples=True)
        model = SenseWord2Vec.load(path)
        assert sum(sense.count for sense in model.senses("a")) == sum(line.count("a") for line in corpus)
        assert model.disambiguate(corpus[0], 0).sum() == pytest.approx(1)
        assert "a#0" in repr(model.senses("a"))


@pytest.mark.parametrize(
    "settings",
    [{"vector_size": 1}, {"window": 10**6}, {"alpha": 0}, {"sample": 1e-12}, {"sense_epochs": 0}],
    ids=str,
)
def test_extreme_settings_give_finite_answers(lines, settings):
    found = answers(fit(lines, **settings))
    assert all(np.isfinite(np.hstack(found[part])).all() for part in ("chances", "similarities", "vectors"))


def test_train_refuses_what_it_cannot_do(lines):
    with pytest.raises(TypeError, match="give settings to the constructor"):
        SenseWord2Vec(lines).train(epochs=2)
    with pytest.raises(ValueError, match="raise epochs, or pass vectors"):
        fit(lines, epochs=0)
    with pytest.raises(ValueError, match="raise sense_epochs"):
        fit(lines, clusterer="crp", sense_epochs=0)


def test_a_diverging_run_raises(lines):
    with pytest.raises(FloatingPointError, match="lower alpha"):
        fit(lines, alpha=10, min_alpha=10)


def test_a_read_only_model_refuses_to_train(trained, lines, path):
    trained.save(path, examples=True)
    model = SenseWord2Vec.load(path, mmap="r")
    with pytest.raises(ValueError, match="mmap='c'"):
        model.train(lines, total_examples=len(lines), epochs=1)
    assert answers(model) == answers(trained)


@pytest.mark.parametrize(
    "target",
    ["sawe.senses.inventory.Inventory.label", "sawe.senses.labels.Labels.__call__", "sawe.Biscuit.split"],
)
def test_an_error_in_a_worker_reaches_the_caller_and_training_can_start_over(lines, monkeypatch, target):
    model = SenseWord2Vec(iter(lines), sense_epochs=1, **SETTINGS)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(target, lambda *_: 1 / 0)
        model.train()
    assert "sawe" not in [thread.name for thread in threading.enumerate()]
    assert saved_bytes(model.train()) == saved_bytes(fit(lines, sense_epochs=1))


def test_an_error_in_the_corpus_reaches_the_caller(lines):
    with pytest.raises(ZeroDivisionError):
        fit(line if number < 2000 else 1 / 0 for number, line in enumerate(lines))


def test_two_processes_write_identical_files_in_silence(python, tmp_path):
    for run in "12":
        code = f"from planted import *; fit(planted_lines()).save('{run}.sawe', examples=True)"
        result = python(code, PYTHONHASHSEED=run, OPENBLAS_NUM_THREADS=run)
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    for ending in (".sawe", ".sawe.examples"):
        assert (tmp_path / f"1{ending}").read_bytes() == (tmp_path / f"2{ending}").read_bytes()


def test_senses_do_not_depend_on_the_number_of_threads(lines, trained):
    one, many = (fit(lines * 4, vectors=trained, epochs=0, sense_epochs=0, workers=n) for n in (1, 7))
    assert answers(one) == answers(many)


def test_each_phase_is_logged(lines, caplog):
    with caplog.at_level(logging.INFO, "sawe"):
        fit(lines, sense_epochs=1)
    for phase in ("reading", "training words", "finding senses", "labelling", "training senses"):
        assert f"{phase}: " in caplog.text


@linux_only
def test_a_forked_process_can_ask_and_train(python):
    result = python("""
        import os, warnings
        from planted import *

        model = fit(planted_lines(), workers=2)
        expected = answers(model)
        warnings.simplefilter("ignore", DeprecationWarning)  # BLAS has threads of its own
        if child := os.fork():
            raise SystemExit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        assert answers(model) == expected
        assert answers(model.train())["tags"] == expected["tags"]
    """)
    assert result.returncode == 0, result.stderr


@linux_only
@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("[list(range(200_000))], min_count=1, vector_size=2000", "raise min_count"),
        (
            "[list(range(9999))], min_count=1, vector_size=99, clusterer=DDCRP(min_uses=1, max_senses=64)",
            "max_words",
        ),
    ],
)
def test_a_job_past_the_cap_on_memory_is_refused_at_once(python, arguments, remedy):
    result = python(
        f"""
        import resource
        from planted import fit
        from sawe.clusterers import DDCRP

        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        fit({arguments})
        """,
        OPENBLAS_NUM_THREADS="1",
    )
    assert result.stderr.splitlines()[-1].startswith("MemoryError")
    assert remedy in result.stderr.splitlines()[-1]


@pytest.mark.slow
def test_to_gensim_gives_the_word_model(trained, importable_gensim):
    copy = trained.to_gensim()
    assert_array_equal(copy.wv.vectors, trained.wv.vectors)
    assert copy.train([about("river", "bank")], total_examples=1, epochs=1)[1] == 9


def test_a_rate_that_no_pass_would_use_is_refused():
    assert SenseWord2Vec(sense_alpha=0.02, sense_epochs=1).sense_alpha == 0.02
    with pytest.raises(ValueError, match="no pass uses sense_alpha"):
        SenseWord2Vec(sense_alpha=0.02)
