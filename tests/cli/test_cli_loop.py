"""A word taken from its concordance to a new model."""

import csv
import json

import pytest
from planted import key_in

from sawe import SenseWord2Vec
from sawe.senses.corrections import mark_of


def label(path, choose, delimiter=","):
    """As a spreadsheet saves it again."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with open(path, "w", encoding="utf-8-sig", newline="") as file:
        labelled = ([choose(number, "".join(row[1:4])), *row[1:]] for number, row in enumerate(rows))
        csv.writer(file, delimiter=delimiter).writerows([header, *labelled])


def test_a_concordance_has_every_line(sawe, model):
    sense = model.senses("bank")[1]
    rows = sawe("concordance m.sawe bank#1 c.txt").out.splitlines()
    assert len(rows) == sense.count and all("bank#1" in row and "c.txt:" in row for row in rows)
    found = sawe("concordance m.sawe bank --corpus c.txt --sort doubt -n 3 --json").data
    assert len(found) == 3 and found[0]["probability"] <= found[2]["probability"]
    assert "sawe concordance m.sawe bank CORPUS" in sawe("senses m.sawe bank --examples 500").err
    sawe("concordance m.sawe bank c.txt -o c.xlsx").fails(1, ".csv")
    sawe("concordance m.sawe bank c.txt --sort best").fails(2, "typical")


def test_teach_undo_and_keep(sawe, train, here):
    assert sawe("concordance m.sawe bank c.txt -o b.csv").code == 0
    sawe("teach m.sawe bank b.csv --corpus c.txt").fails(1, "no row of b.csv has a label")
    assert sawe("concordance m.sawe bank c.txt -o b.csv").code == 0
    label(
        "b.csv",
        lambda n, text: "" if n >= 20 else "firm" if "money" in text else ("shore", "Shore ")[n > 9],
        ";",
    )
    sawe("concordance m.sawe bank c.txt -o b.csv").fails(2, "overwrite")
    taught = sawe("teach m.sawe bank b.csv --corpus c.txt --next n.csv --json").data
    assert ({s["name"] for s in taught["senses"]}, taught["uses"], taught["accuracy"]) == (
        {"firm", "shore"},
        20,
        1,
    )
    label("n.csv", lambda n, text: "firm" if "money" in text else "shore")
    assert "Of 40 labelled uses" in sawe("teach m.sawe bank b.csv n.csv --corpus c.txt").out
    assert [step["action"] for step in sawe("history m.sawe --json").data] == ["teach", "teach"]

    train("c.txt --keep m.sawe -o m.sawe --force").fails(2, "overwrite")
    assert train("c.txt --keep m.sawe --seed 5 -o new.sawe").code == 0
    assert "bank#shore" in sawe("tag new.sawe --names", stdin="river1 river2 bank").out
    assert not any(each["was_corrected"] for each in sawe("history new.sawe --unmatched --json").data)

    assert sawe("undo m.sawe").code == 0
    assert {sense["name"] for sense in sawe("undo m.sawe --json").data} == {None}
    assert sawe("senses m.sawe bank --json").data[0]["examples"]
    sawe("undo m.sawe").fails(1, "no correction")


def test_examine_splits_a_sense(sawe):
    assert len(sawe("examine m.sawe bank#0 --n-senses 2 --corpus c.txt --json").data) == 3
    assert "examine: bank#0 -> bank#2, bank#3" in sawe("history m.sawe").out


def test_a_sheet_moves_lines(sawe, model):
    sawe("concordance m.sawe bank#0 c.txt -o b.csv")
    label("b.csv", lambda n, text: "bank#1" * (n == 0))
    sawe("correct m.sawe b.csv").fails(2, "--corpus")
    assert sawe("correct m.sawe b.csv --corpus c.txt").code == 0
    moved = model.concordance("bank#0", "c.txt")[0]
    assert moved.line in [line["line"] for line in sawe("concordance m.sawe bank#1 c.txt --json").data]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "not a file of corrections"),
        ({"edits": [{"action": "name", "key": "bank#0"}]}, "edit 1"),
        ({"senses": {"bank#0": "00000000"}}, "another model"),
        ({"edits": [{"action": "name", "key": "bank#0", "name": n} for n in ("good", "#")]}, "'#'"),
    ],
)
def test_corrections_apply_wholly_or_not_at_all(sawe, here, model, change, message):
    key, before = key_in(model, "river", "bank"), (here / "m.sawe").read_bytes()
    saved = {
        "format": "sawe corrections 1",
        "senses": {key: mark_of(model.inventory, model.sv.get_index(key))},
        "edits": [{"action": "name", "key": key, "name": "shore"}],
    }
    (here / "e.json").write_text(json.dumps(saved | change))
    sawe("correct m.sawe e.json").fails(1, message)
    assert (here / "m.sawe").read_bytes() == before
    (here / "e.json").write_text(json.dumps(saved))
    assert sawe("correct m.sawe e.json").code == 0
    assert "bank#shore" in SenseWord2Vec.load("m.sawe").sv


def test_groups_come_from_a_table_of_metadata(sawe, here, sentences, model):
    (here / "books").mkdir()
    rows = ["name;year"]
    for n in range(12):
        own = [
            line for line in sentences[n::12] if ("river", "money")[n % 2] not in line or "bank" not in line
        ]
        (here / "books" / f"b{n}.txt").write_text("\n".join(own))
        rows.append(f"b{n};{1800 + n + 50 * (n % 2)}")
    (here / "books" / "info.csv").write_text("\n".join(rows))
    options = (
        "books --metadata books/info.csv --file-column name --group year --bin 50 --lines separate --json"
    )
    top = sawe(f"groups m.sawe {options}").data[0]
    assert (top["word"], top["gained"]) == ("bank", [key_in(model, "river", "bank")])
    lines = sawe(f"concordance m.sawe bank {options} --only 1850-1899").data
    assert {line["file"] for line in lines} == {f"b{n}.txt" for n in range(1, 12, 2)}
    sawe("groups m.sawe books --metadata books/info.csv --group year").fails(1, "no column 'file'")
