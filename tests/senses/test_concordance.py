import csv

import pandas as pd
import pytest
from planted import about, fit, key_in

from sawe import Table, Texts


@pytest.fixture(scope="module")
def folder(tmp_path_factory, lines):
    folder = tmp_path_factory.mktemp("letters")
    for name, own in {"early/a.txt": lines[:700], "late/b.txt": lines[700:1400]}.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text("".join(" ".join(line).title() + ".\n" for line in own))
    return folder


@pytest.fixture(scope="module")
def reader(folder):
    return fit(folder, lines="separate")


def test_every_use_is_listed_with_its_place_and_the_sense_that_tagging_gives(reader, folder):
    expected = [
        (name, number, token.key, pytest.approx(token.probability, abs=1e-4), text)
        for name in ("early/a.txt", "late/b.txt")
        for number, text in enumerate((folder / name).read_text().splitlines(), 1)
        for token in next(reader.annotate([text]))
        if token.text == "Bank"
    ]
    found = reader.concordance("BANK", folder)
    assert [(line.file, line.line, line.key, line.probability) for line in found] == [e[:4] for e in expected]
    assert all(str(line) in e[4] and line.word == "Bank" for line, e in zip(found, expected, strict=True))
    for sense in reader.senses("bank"):
        assert reader.concordance(sense.key, folder) == [line for line in found if line.key == sense.key]
        assert len(reader.concordance(sense.key)) == sense.count
    assert list(pd.DataFrame(found).columns[:3]) == ["left", "word", "right"]
    assert len({row.index("Bank") for row in found.aligned()}) == 1
    assert reader.concordance("bank", Texts(["no such word"])) == []


def test_orders(reader):
    clear, mixed = " ".join(about("river", "bank")), "money1 river1 bank"
    texts = Texts([mixed, clear, "river2 Écu bank of river3"])

    def first(sort):
        return str(reader.concordance("bank", texts, sort=sort)[0])

    assert (first("position"), first("doubt"), first("typical")) == (mixed, mixed, clear)
    assert (first("left"), first("right")) == ("river2 Écu bank of river3", mixed)


def test_groups_come_from_folders_labels_or_a_table(reader, folder, tmp_path):
    late = reader.concordance("bank", folder, group="late")
    assert {line.file for line in late} == {"late/b.txt"}
    binned = reader.concordance(
        "bank", folder, labels={"a": 1851, "b.txt": "1869"}, bin=10, group="1860-1869"
    )
    assert list(map(str, binned)) == list(map(str, late))
    (tmp_path / "t.csv").write_text("text,year\nthe bank,1990\na bank,1991\n")
    (line,) = reader.concordance("bank", Table(tmp_path / "t.csv", "text", group="year"), group=1991)
    assert str(line) == "a bank"


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"word": "bank#9"}, KeyError, "has .*bank#0"),
        ({"word": "banck"}, KeyError, "Near spellings: bank"),
        ({"sort": "best"}, ValueError, "'doubt'"),
        ({"group": "middle"}, ValueError, "choose among early, late"),
        ({"labels": {"a": 1}}, ValueError, "no label is given for late/b.txt"),
    ],
)
def test_mistakes(reader, arguments, error, message):
    with pytest.raises(error, match=message):
        reader.concordance(**{"word": "bank"} | arguments)


def test_text_stays_text(reader, tmp_path):
    found = reader.concordance("bank", Texts(['river1 <b>\x1b[2J bank=1+1 "river2"'], ["@cmd"]))
    found.save(tmp_path / "c.csv")
    with open(tmp_path / "c.csv", encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["label"], row["right"], row["file"]) == ("", '\'=1+1 "river2"', "'@cmd")
    assert row["key"] == key_in(reader, "river", "bank")
    assert "\x1b" not in repr(found) and "<b>" not in found._repr_html_()
    with pytest.raises(ValueError, match=".csv"):
        found.save(tmp_path / "c.xlsx")
