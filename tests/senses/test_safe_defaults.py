"""Under default settings nothing is lost, leaked or silently misread."""

import dataclasses
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from numpy.testing import assert_array_equal
from planted import SETTINGS, about, answers, fit, key_in, planted_lines

from sawe import SenseWord2Vec, Table, Texts, Word2Vec
from sawe.support import checks


def test_commands_at_once_all_leave_their_names(trained, path):
    trained.save(path, examples=True)
    words = [f"river{n}" for n in range(6)]
    command = [sys.executable, "-m", "sawe", "name", path]
    running = [subprocess.Popen([*command, f"{word}#0", word], stdout=subprocess.DEVNULL) for word in words]
    assert [process.wait() for process in running] == [0] * 6
    model = SenseWord2Vec.load(path)
    assert [model.senses(word)[0].name for word in words] == words
    assert model.senses("bank")[0].examples
    assert len(list(path.parent.iterdir())) == 2


def test_writers_at_once_leave_a_model_with_its_own_examples(trained, path):
    both = [trained, fit(planted_lines(600, seed=1))]
    for _ in range(15):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda model: model.save(path, examples=True), both))
        assert SenseWord2Vec.load(path).senses("bank")[0].examples


def test_examples_follow_a_link(trained, path):
    trained.save(path, examples=True)
    (link := path.with_name("latest.sawe")).symlink_to(path)
    model = SenseWord2Vec.load(link)
    assert answers(model) == answers(trained)
    model.collapse("bank")
    model.save(link)
    assert answers(SenseWord2Vec.load(path)) == answers(model)


def test_text_is_written_only_where_it_was_asked_for(model, path):
    def files():
        return sorted(each.name for each in path.parent.iterdir())

    model.save(path, examples=True)
    model.save(path)
    SenseWord2Vec.load(path).save(path.with_name("shared"))
    assert files() == ["model.sawe", "model.sawe.examples", "shared"]
    for replace in (lambda: model.save(path, examples=False), lambda: Word2Vec().save(path)):
        model.save(path, examples=True)
        replace()
        model.save(path)
        assert files() == ["model.sawe", "shared"]
    assert model.senses("bank")[0].examples[0].encode() not in pickle.dumps(model)


def test_a_file_of_the_users_is_not_taken_for_examples(trained, path):
    (notes := path.with_name("model.sawe.examples")).write_text("my notes")
    trained.save(path)
    with pytest.raises(FileExistsError, match="move it away"):
        trained.save(path, examples=True)
    assert notes.read_text() == "my notes"


def test_a_word_that_is_no_longer_rare_is_examined():
    first = planted_lines(homonyms={}) + [about("river", "bank")] * 6
    model, more = fit(first), planted_lines(seed=1)
    assert model.senses("bank")[0].status == "too rare"
    model.build_vocab(more, update=True)
    model.train(more, total_examples=len(more), epochs=3)
    assert key_in(model, "river", "bank") != key_in(model, "money", "bank")
    assert sum(sense.count for sense in model.senses("bank")) == pytest.approx(
        model.wv.get_vecattr("bank", "count"), abs=1
    )
    assert model.senses("seldom")[0].status == "too rare"


def test_an_update_keeps_the_tree_and_what_it_learnt(lines):
    model = Word2Vec(lines, hs=1, negative=0, vector_size=8, workers=1)
    layer, before, more = model.syn1.copy(), model.score(lines[1:9]), [["new", "newer", "river1"]] * 9
    model.build_vocab(more, update=True)
    assert_array_equal(model.syn1[: len(layer)], layer)
    assert_array_equal(model.score(lines[1:9]), before)
    codes = [code.tobytes() for code in model.wv.expandos["code"]]
    assert sum(0.5 ** len(code) for code in codes) == 1
    assert sum(a.startswith(b) for a in codes for b in codes) == len(codes)
    assert len(np.unique(np.concatenate(model.wv.expandos["point"]))) == len(codes) - 1


def test_arguments_of_the_wrong_shape_get_a_remedy_that_works(trained, tmp_path):
    tokens = about("river", "bank")
    (file := tmp_path / "a.txt").write_text(text := " ".join(tokens))
    frame, expected = pd.DataFrame({"text": [text], "year": [1]}), list(trained.tag([tokens]))
    frame.to_csv(table := tmp_path / "a.csv")
    for call in (trained.tag, trained.annotate):
        for wrong, remedy in [
            (tokens, r"\[tokens]"),
            (str(file), "Path"),
            ([str(file)], "Path"),
            (frame, "column"),
        ]:
            with pytest.raises(TypeError, match=remedy):
                call(wrong)
    for right in (file, frame["text"], Texts([text]), Table(table, "text")):
        assert list(trained.tag(right)) == expected
    assert list(trained.tag([[word] for word in tokens[:2]])) == [["river0#0"], ["river1#0"]]
    for take in (Texts, SenseWord2Vec, Word2Vec):
        with pytest.raises(TypeError, match="one column"):
            take(frame)
    with pytest.raises(TypeError, match="Path"):
        trained.shares_by_group([str(file)], [1])
    assert trained.shares_by_group([file], [1]).table("bank").counts.sum() == 1


def test_one_year_is_one_group(trained):
    labels = ["1990", "1990.0", 1990.0, " 1990", "1.1", "1.10"]
    assert trained.shares_by_group([["bank"]] * 6, labels).groups == ["1.1", "1.10", "1990"]


def test_vectors_that_cover_little_do_not_cut_training_short(lines, trained):
    few = trained.wv.vectors_for_all(["river1", "money1", "fish1", "the"])
    model = SenseWord2Vec(lines, vectors=few, workers=1).train()
    assert key_in(model, "river", "bank") != key_in(model, "money", "bank")
    assert SenseWord2Vec(lines, vectors=trained.wv, workers=1).train().epochs == 1 < model.epochs


@pytest.mark.parametrize("train", [Word2Vec, fit])
def test_sentences_that_were_not_split_are_refused(lines, train):
    with pytest.raises(ValueError, match=r"one token.*split\(\)"):
        train([[" ".join(line)] for line in lines])


@pytest.mark.parametrize("clusterer", ["np-mssg", "crp", "ddcrp"])
def test_every_rule_splits_at_its_defaults(lines, clusterer):
    assert len(fit(lines, clusterer=clusterer).most_ambiguous()) > 2


@pytest.mark.slow
def test_max_vocab_size_bounds_memory_and_keeps_the_common_words():
    def sentences():
        return (["the", f"once{n}", n, "cat" if n % 2 else "dog"] for n in range(400_000))

    peaks = []
    for most in (None, 1000):
        tracemalloc.start()
        model = Word2Vec(sentences(), max_vocab_size=most, vector_size=4, epochs=1, sample=0, workers=1)
        peaks.append((tracemalloc.get_traced_memory()[1], model.wv.vectors))
        tracemalloc.stop()
        assert model.wv.expandos["count"].tolist() == [400_000, 200_000, 200_000]
    assert peaks[1][0] < peaks[0][0] / 3
    assert_array_equal(peaks[0][1], peaks[1][1])


def test_the_constructors_compute_loss_holds_until_it_is_turned_off(lines):
    for model in (Word2Vec(compute_loss=True), SenseWord2Vec(compute_loss=True, **SETTINGS)):
        model.build_vocab(lines)
        model.train(lines, total_examples=len(lines), epochs=1)
        assert model.get_latest_training_loss() > 0
        model.train(lines, total_examples=len(lines), epochs=1, compute_loss=False)
        assert model.get_latest_training_loss() == 0


def test_memory_is_known_without_swap_and_in_an_old_container(monkeypatch, tmp_path):
    def refuse():
        raise RuntimeError("PdhAddEnglishCounterW failed")

    monkeypatch.setattr(psutil, "swap_memory", refuse)
    checks.require_memory(1 << 27, "a job")
    files = {"/sys/fs/cgroup/memory/memory.limit_in_bytes": "100000000\n"}
    monkeypatch.setattr(
        checks, "Path", lambda name: SimpleNamespace(read_text=lambda: files.get(name, "max"))
    )
    with pytest.raises(MemoryError, match="a job"):
        checks.require_memory(1 << 27, "a job")


def test_an_encoder_that_would_load_as_another_is_not_saved(trained):
    encoder = trained.inventory.encoder

    class Unlisted(type(encoder)):
        pass

    with pytest.raises(TypeError, match="list it in ENCODERS"):
        dataclasses.replace(trained.inventory, encoder=Unlisted(**encoder.__getstate__())).state()
