"""What people do in their first hour: output left among the texts, the wrong kind of file, a slip."""

import csv
import io
import json
import os
import shutil

import pytest
from planted import key_in

from sawe.corpus.kinds import columns_of, kind_of_output

OUTPUTS = {
    "r.html": "report m.sawe bank -o",
    "s.csv": "export m.sawe senses -o",
    "s.json": "export m.sawe senses -o",
    "inventory": "export m.sawe senses --examples 1 -o",
    "v.txt": "export m.sawe wv -o",
    "v.vec.gz": "export m.sawe sv -o",
    "v.bin": "export m.sawe sv -o",
    "keys.txt": "tag m.sawe c.txt -o",
    "rows.tsv": "tag m.sawe c.txt --offsets -o",
    "cited.txt": "tag m.sawe c.txt c.txt --offsets -o",
    "rows.jsonl": "tag m.sawe c.txt c.txt --json -o",
    "p.svg": "groups m.sawe c.txt texts/c.txt -w bank --plot",
}
PROSE = [
    "Dear Ann, hello\nI walked to the bank, and it was shut.\nSo I fished, as one does.\n",
    "Rain on the reeds,\nmud on the bank,\n" * 20,
    "1901 12\nRain 3.5 inches\n",
    "Call 555#1 about lot #2.\n",
    "1\tThe bank was steep.\n2\tThe bank was shut.\n3\tWe went home.\n4\tIt rained.\n",
    "[Enter a banker]\n{aside} Well, well.\n",
    "",
]


@pytest.fixture
def texts(here):
    (here / "texts").mkdir()
    shutil.copy("c.txt", "texts")
    return here / "texts"


def test_no_output_in_a_folder_is_read_as_its_text(sawe, train, texts, model):
    for name, command in OUTPUTS.items():
        assert sawe(command, texts / name).code == 0, name
    (texts / "redirected.txt").write_text((texts / "keys.txt").read_text("utf-8"), "utf-16")
    (texts / "saved again.csv").write_text("key;word;number;name;count;share;examined\n")
    outcome = train("texts -o new.sawe --json")
    assert outcome.data["tokens"] == model.corpus_total_words
    assert outcome.err.count("leaving out") == len(OUTPUTS) + 2
    assert sawe("tag m.sawe texts").out == (texts / "keys.txt").read_text("utf-8")
    train("texts/c.txt texts/r.html -o new.sawe").fails(2, "r.html is a report", "--plain")
    assert train("texts/keys.txt --plain --tokenizer whitespace -o new.sawe").code == 0
    assert sawe("senses new.sawe bank#0 --json").data[0]["word"] == "bank#0"


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_taken_for_nothing_else(here, text):
    (here / "t.txt").write_text(text)
    assert (kind_of_output("t.txt"), columns_of(text)) == (None, None)


@pytest.mark.parametrize(
    ("title", "delimiter", "advice"),
    [("", ",", "--column, "), ("", ";", "--delimiter ';'"), ("My survey\n\n", "\t", "--delimiter tab")],
)
def test_a_table_is_known_without_its_extension(train, here, sentences, title, delimiter, advice):
    table = io.StringIO()
    rows = [(1990, f'"Well", {sentence};\nyes') for sentence in sentences]
    csv.writer(table, delimiter=delimiter).writerows([("Year", "Full text"), *rows])
    (here / "t.txt").write_text(title + table.getvalue(), newline="")
    train("-o new.sawe", stdin=title + table.getvalue()).fails(2, "standard input", advice, "'Full text'")
    train("t.txt -o new.sawe").fails(2, "t.txt is a table", advice, "--plain")
    assert not os.path.exists("new.sawe")


def test_plain_reads_a_table_as_it_stands(train, model):
    shutil.copy("c.txt", "c.csv")
    assert train("c.csv --plain -o new.sawe --json").data["tokens"] == model.corpus_total_words
    train("c.csv --plain --column text -o new.sawe").fails(2, "--plain")


def test_piped_json_is_not_prose(train):
    train("-o new.sawe", stdin=json.dumps([{"text": "a"}], indent=1)).fails(2, "one object on each line")
    train("-o new.sawe", stdin='// a note\n{"text": "a"}\n').fails(2, "--field", "['text']")


@pytest.mark.parametrize(
    ("name", "code", "remedy"),
    [("a.docx", 1, ".txt"), ("a.RTF", 1, ".txt"), ("a.xlsx", 1, "CSV"), ("a.csv", 2, "out of the folder")],
)
def test_other_files_in_the_folder_get_their_remedy(train, texts, name, code, remedy):
    (texts / name).write_text("a")
    train("texts -o new.sawe").fails(code, name, remedy)


def test_markup_is_pointed_out(sawe, texts):
    (texts / "a.xml").write_text("<p>bank</p>")
    assert "markup in texts/a.xml" in sawe("tag m.sawe texts").err.replace(os.sep, "/")


@pytest.mark.parametrize(
    ("seeds", "phrase"),
    [
        (b'{"bank": {"a": "river1", "b": "money1", "a": "fish1"}}', '"a" is given 2 times'),
        (b'{"bank": {"a": "river1",\n"caf\xe9": "money1"}}', "save the seeds as UTF-8"),
        ("{\n“bank”: {}}".encode(), "straight double quotes"),
        (b"{}", "has no seeds"),
    ],
)
def test_seeds_as_people_type_them(train, here, seeds, phrase):
    (here / "s.json").write_bytes(seeds)
    train("c.txt --seeds s.json -o new.sawe").fails(1, "s.json", phrase)


@pytest.mark.parametrize(
    ("command", "code", "phrase"),
    [
        ("train m.sawe.txt -o c.txt", 2, "would overwrite c.txt"),
        ("report m.sawe -o c.txt", 2, ".html"),
        ("export m.sawe senses -o s.xlsx", 2, ".csv or .json"),
        ("export m.sawe wv -o v.npy", 2, "--format"),
        ("tag m.sawe c.txt -o c.txt", 2, "overwrite"),
        ("tag m.sawe c.txt --offsets -o t.csv", 2, ".tsv"),
        ("tag m.sawe c.txt m.sawe.txt -o t.tsv", 1, "--encoding"),
        ("senses m bank", 1, "did you mean m.sawe?"),
        ("senses m.sawe.examples bank", 1, "give the model, m.sawe"),
        ("groups m.sawe . bank", 1, "--word bank"),
    ],
)
def test_a_slip_gets_its_remedy_and_changes_nothing(sawe, here, command, code, phrase):
    (here / "m.sawe.txt").write_bytes(b"caf\xe9\n")
    before = {path: path.read_bytes() for path in here.iterdir()}
    sawe(command).fails(code, phrase)
    assert {path: path.read_bytes() for path in here.iterdir()} == before


def test_a_sentence_in_the_wrong_place(sawe):
    sawe("tag m.sawe", "On the bank.").fails(1, "pipe it in")
    sawe("explain m.sawe", "on the bank", "bank").fails(2, "word first")


def test_the_next_step_can_be_pasted(sawe, train, model):
    assert "`sawe ambiguous 'my model.sawe'`" in train("c.txt -o", "my model.sawe").err
    assert "sawe examine m.sawe seldom --corpus" in sawe("senses m.sawe bank seldom").out
    key = key_in(model, "river", "bank")
    assert [each["key"] for each in sawe(f"senses m.sawe {key} --json").data] == [key]
    assert sawe("help tag") == sawe("tag --help")


def test_training_again_warns_of_names(sawe, train):
    assert "named" not in train("c.txt -o m.sawe").err
    sawe("name m.sawe bank#0 first")
    assert "m.sawe will lose its named senses (1)" in train("c.txt -o m.sawe").err
