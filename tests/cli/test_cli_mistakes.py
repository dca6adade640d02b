"""What people do in their first hour: output left among the texts, the wrong kind of file, a slip."""

import gzip
import shutil

import pytest
from planted import key_in

from sawe import SenseWord2Vec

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


def test_models_reports_and_plots_in_a_folder_are_not_its_text(sawe, train, texts, model):
    for name in ("r.html", "p.svg"):
        assert sawe(OUTPUTS[name], texts / name).code == 0, name
    model.save(texts / "copy", examples=True)
    outcome = train("texts -o new.sawe --json")
    assert outcome.data["tokens"] == model.corpus_total_words
    assert all(name in outcome.err for name in ("r.html", "p.svg", "copy.examples"))
    train("texts/c.txt texts/r.html -o new.sawe").fails(2, "r.html is a report")


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_output_replaces_only_its_own_kind(sawe, texts, here, name):
    shutil.copy("c.txt", "texts/d.txt")
    command = OUTPUTS[name].replace("c.txt c.txt", "c.txt texts/d.txt")
    assert [sawe(command, name).code for _ in range(2)] == [0, 0]
    for other in ((here / "m.sawe").read_bytes(), b"Dear Ann,\n"):
        (here / name).write_bytes(data := gzip.compress(other) if name.endswith(".gz") else other)
        sawe(command, name).fails(2, name, "--force")
        assert (here / name).read_bytes() == data
    assert sawe(command, name, "--force").code == 0


@pytest.mark.parametrize("text", PROSE)
def test_no_file_is_left_out_for_how_it_looks(sawe, texts, text):
    (texts / "t.txt").write_text(text)
    assert sawe("tag m.sawe texts").out.count("\n") == 2400 + text.count("\n")


def test_plain_reads_a_table_as_it_stands(train, model):
    shutil.copy("c.txt", "c.csv")
    assert train("c.csv --plain -o new.sawe --json").data["tokens"] == model.corpus_total_words
    train("c.csv --plain --column text -o new.sawe").fails(2, "--plain")


@pytest.mark.parametrize(
    ("name", "code", "remedy"),
    [("a.docx", 1, ".txt"), ("a.RTF", 1, ".txt"), ("a.xlsx", 1, "CSV"), ("a.csv", 2, "--exclude a.csv")],
)
def test_other_files_in_the_folder_get_their_remedy(train, texts, name, code, remedy):
    (texts / name).write_text("a")
    train("texts -o new.sawe").fails(code, name, remedy)
    assert name in train(f"texts -o new.sawe --exclude {name}").err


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


@pytest.mark.parametrize(
    "correction", ["name m.sawe bank#0 first", "merge m.sawe bass#0 bass#1", "collapse m.sawe bank"]
)
def test_corrections_are_not_overwritten(sawe, train, correction):
    assert train("c.txt -o m.sawe").code == 0
    shutil.copy("m.sawe", "other.sawe")
    sawe(correction)
    train("c.txt -o m.sawe").fails(2, "holds corrections", "--force")
    sawe("name other.sawe bank#0 x -o m.sawe").fails(2, "holds corrections", "--force")
    assert train("c.txt -o m.sawe --force").code == 0


def test_an_untrained_model_is_replaced(train):
    SenseWord2Vec().save("m.sawe")
    assert train("c.txt -o m.sawe").code == 0


@pytest.mark.parametrize("name", ["a.txt.gz", "a.eml", "a.text", "a"])
def test_a_forgotten_name_does_not_cost_the_first_letter(train, here, name):
    (here / name).write_bytes(letter := gzip.compress(b"Dear Ann") if name.endswith("gz") else b"Dear Ann")
    train(f"-o {name} c.txt").fails(2, name, "--force")
    assert (here / name).read_bytes() == letter
