import csv
import gzip
import json
import os
import re
import shlex

import numpy as np
import pytest

from sawe import SenseWord2Vec
from sawe.training.checkpoint import Checkpoint


def is_same(path, model):
    other = SenseWord2Vec.load(path)
    return other.sv.index_to_key == model.sv.index_to_key and np.array_equal(
        other.sv.vectors, model.sv.vectors
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_table(path, sentences, delimiter=","):
    with open(path, "w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=delimiter).writerows([("year", "text"), *((1990, s) for s in sentences)])


def test_every_kind_of_corpus_gives_the_model_that_python_gives(train, here, model, sentences):
    text, objects = "\n".join(sentences), "".join(json.dumps({"text": s}) + "\n" for s in sentences)
    write_table("c.csv", sentences, ";")
    (here / "c.jsonl.gz").write_bytes(gzip.compress(objects.encode()))
    (here / "wide.txt").write_text(text, "utf-16")
    for source, stdin in [
        ("c.txt", ""),
        ("", "\ufeff" + text.replace("\n", "\r\n")),
        ("wide.txt --encoding utf-16", ""),
        ("c.csv --column text --delimiter ;", ""),
        ("- --column text --delimiter ;", (here / "c.csv").read_bytes()),
        ("c.jsonl.gz --field text", ""),
        ("--field text", objects),
    ]:
        assert train(f"{source} -o new.sawe", stdin=stdin)[:2] == (0, ""), source
        assert is_same("new.sawe", model), source


def test_options_reach_the_model(train, here, sentences):
    write_table("c.tsv", sentences, "\t")
    (here / "s.json").write_text('{"bank": {"wet": "river1 river2", "dry": ["money1"]}}')
    options = "--group year --granularity 0.2 --min-count 7 --seed 5 --sense-epochs 1 --tokenizer whitespace"
    facts = train(f"c.tsv --column text {options} --seeds s.json -o new.sawe --examples --json").data
    new = SenseWord2Vec.load("new.sawe")
    assert (new.clusterer.granularity, new.min_count, new.seed, new.sense_epochs) == (0.2, 7, 5, 1)
    assert {sense.name for sense in new.senses("bank")} == {"wet", "dry"}
    assert new.senses("c#")[0].examples[0].source == "1990"
    assert facts["senses"] == len(new.sv)


def test_given_vectors_are_kept_and_not_read_as_text(train, here, model):
    (here / "texts").mkdir()
    os.rename("c.txt", "texts/c.txt")
    model.wv.save_word2vec_format("texts/v.txt")
    assert train("texts --vectors texts/v.txt -o new.sawe").code == 0
    new = SenseWord2Vec.load("new.sawe")
    assert np.array_equal(new.wv["bank"], model.wv["bank"])
    assert new.corpus_total_words == model.corpus_total_words


def test_a_table_without_a_column_lists_its_columns(train, here):
    write_table("c.csv", ["a"], ";")
    (here / "c.jsonl").write_text('{"id": 1, "body": "a"}\n')
    train("c.csv -o new.sawe").fails(2, "--column", "year;text")
    train("c.jsonl -o new.sawe").fails(2, "--field", '"body"')
    train("c.csv --column text -o new.sawe").fails(1, "c.csv, line 1", "--delimiter ';'")


@pytest.mark.parametrize(
    ("arguments", "code", "phrase"),
    [
        ("absent.txt", 1, "absent.txt"),
        ("latin.txt", 1, "--encoding cp1252"),
        ("min_count.txt", 1, "min_count.txt, line 1"),
        ("empty", 1, "no text file"),
        ("c.txt --min-count 100000", 1, "--min-count"),
        ("c.txt --window 0", 2, "--window must be"),
        ("c.txt --granularity 3", 2, "--granularity must be"),
        ("c.txt --clusterer best", 2, "'biscuit'"),
        ("c.txt --clusterer crp --granularity 1", 2, "--granularity"),
        ("c.txt --encoding klingon", 2, "klingon"),
        ("c.txt --delimiter ;", 2, "--column"),
        ("c.txt --seeds c.txt", 1, "c.txt, line 1"),
        ("c.txt --vectors absent.bin", 1, "--vectors"),
        ("c.txt --checkpoint latin.txt", 2, "not a checkpoint"),
        ("c.txt --checkpoint m.sawe", 2, "not a checkpoint"),
        ("c.txt m.sawe", 2, "not text"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(train, here, arguments, code, phrase):
    (here / "latin.txt").write_bytes(b"ok\ncaf\xe9\n")
    (here / "min_count.txt").write_bytes(b"\0")
    (here / "empty").mkdir()
    before = contents(here)
    outcome = train(f"{arguments} -o new.sawe")
    assert (outcome.code, "=" in outcome.err) == (code, False), outcome.err
    assert phrase in outcome.err.splitlines()[-1]
    assert contents(here) == before


@pytest.mark.parametrize("output", ["absent/new.sawe", ".", "x" * 300])
def test_the_output_is_checked_before_the_corpus_is_read(train, output):
    outcome = train("-o", output, stdin=b"\xff")
    assert (outcome.code, "encoding" in outcome.err) == (1, False)


@pytest.mark.parametrize(
    "arguments",
    [
        "c.txt -o c.txt",
        "c.txt -o texts/../c.txt",
        "c.txt -o soft",
        "soft -o hard",
        "new.examples -o new",
        "c.txt -o new.sawe --checkpoint hard",
        "c.txt -o new.sawe --checkpoint new.sawe",
        "c.txt -o new.sawe --checkpoint new.sawe.examples",
        "texts -o texts/a.txt",
        "texts -o c.txt",
        "c.txt --vectors m.sawe -o m.sawe",
        "c.txt --seeds s.json -o s.json",
    ],
)
def test_no_input_is_overwritten(train, here, arguments):
    (here / "texts").mkdir()
    for name in ("texts/a.txt", "new.examples", "s.json"):
        (here / name).write_text("{}")
    os.symlink(here / "c.txt", "soft")
    os.symlink(here / "c.txt", "texts/link.txt")
    os.link("c.txt", "hard")
    before = contents(here)
    train(arguments).fails(2, "would")
    assert contents(here) == before


def test_earlier_output_in_the_folder_is_not_corpus(train, model):
    outcome = train(". -o m.sawe")
    assert outcome.code == 0
    assert "m.sawe.examples" in outcome.err
    assert is_same("m.sawe", model)


def test_no_examples_leaves_none(train, here):
    assert train("c.txt -o m.sawe --no-examples").code == 0
    assert sorted(os.listdir()) == ["c.txt", "m.sawe"]


def test_an_interrupted_run_resumes_and_then_removes_its_checkpoint(train, here, model, monkeypatch):
    save = Checkpoint.save

    def interrupt(checkpoint):
        save(checkpoint)
        raise KeyboardInterrupt

    command = "c.txt -o new.sawe --checkpoint progress"
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", interrupt)
        train(command).fails(130, "resumes")
    assert not os.path.exists("new.sawe")
    assert "--window was 5" in train(command, "--window", 3).err
    assert "resuming" in train(command).err
    assert is_same("new.sawe", model)
    assert not os.path.exists("progress")


def test_the_checkpoint_outlives_a_failed_save(train, monkeypatch):
    def fail(*_, **__):
        raise OSError(28, "No space left on device", "new.sawe")

    monkeypatch.setattr(SenseWord2Vec, "save", fail)
    train("c.txt -o new.sawe --checkpoint progress").fails(1, "new.sawe: No space")
    assert os.path.exists("progress")


def test_terms_lemmas_and_lines_reach_the_model(sawe, train, here, sentences):
    (here / "terms.txt").write_text("\ufeffyellow fever\r\n\r\n", "utf-8")
    (here / "t.txt").write_text("\n".join(sentences).replace("bank", "yellow\nfevers"))
    assert "--lines" in train("t.txt --terms terms.txt --lemmas en --lines joined -o new.sawe").err
    assert sawe("tag new.sawe", stdin="a yellow\nfever").out.startswith("a yellow_fever#")
    assert "\nyellow_fever#0 " in sawe("export new.sawe sv").out
    assert "fevers" in sawe("senses new.sawe", "Yellow Fever").out


def test_text_is_kept_only_on_request_and_info_says_so(sawe, train):
    for option, said in (("--examples", "m.sawe.examples"), ("", "none")):
        assert "example" in train(f"c.txt -o m.sawe {option}").err
        assert said in re.search("corpus text.*", sawe("info m.sawe").out)[0]
        assert os.path.exists("m.sawe.examples") == bool(option)


def test_the_remedies_for_an_odd_file_can_be_pasted(train, here):
    (here / "d").mkdir()
    (here / "d" / "a.txt").write_text("café " * 9, "utf-8")
    (here / "d" / "old one.txt").write_text("crème " * 9, "cp1252")
    message = train("d -o new.sawe").err
    for option, words in (("encoding", {"café", "crème"}), ("exclude", {"café"})):
        assert train("d -o new.sawe", *shlex.split(re.search(f"--{option} '.*?'", message)[0])).code == 0
        assert set(SenseWord2Vec.load("new.sawe").wv) == words
