import copy
import csv
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from planted import about, key_in, planted_lines

from sawe import Table, UnknownWordError


def uses(word, label, **n_of_topic):
    return [(about(topic, word), label) for topic, n in n_of_topic.items() for _ in range(n)]


def count(model, pairs):
    return model.shares_by_group(*zip(*pairs, strict=True))


def test_counts_are_those_of_tag(model):
    lines = planted_lines(5000, seed=2)
    labels = np.random.default_rng(0).integers(1990, 1997, len(lines))
    expected = Counter(
        (label, key) for label, keys in zip(labels, model.tag(lines), strict=True) for key in keys
    )
    shares = model.shares_by_group(iter(lines), labels)
    for word in ("Bank", "the"):
        table = shares.table(word)
        assert table.groups == list(range(1990, 1997))
        assert table.counts.tolist() == [
            [expected[year, s.key] for s in table.senses] for year in table.groups
        ]
        np.testing.assert_allclose(table.shares.sum(axis=1), 1)
    with pytest.raises(UnknownWordError):
        shares.table("banck")


def test_a_table_brings_its_labels(model, tmp_path):
    rows = [
        (" ".join(line), label) for line, label in uses("bank", "10", river=2) + uses("bank", "9", money=1)
    ]
    with open(tmp_path / "t.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", "year"), *rows, ("the", "")])
    table = model.shares_by_group(Table(tmp_path / "t.csv", "text", group="year")).table("bank")
    river = [each for each in table.records() if each["key"] == key_in(model, "river", "bank")]
    assert [(each["group"], each["share"]) for each in river] == [("9", 0), ("10", 1), (None, None)]
    assert "(none)" in repr(table)


def test_missing_labels_form_one_group(model):
    labels = [2, None, float("nan"), np.nan, pd.NA, 1]
    assert model.shares_by_group(["bank"] * 6, labels).table("bank").counts.sum(axis=1).tolist() == [1, 1, 4]


@pytest.mark.parametrize(
    ("documents", "labels", "message"),
    [
        (["bank"], [1, 2], "1 documents and more labels"),
        (["bank", "bank"], [1], "1 labels and more documents"),
        (["bank"], None, "label for each"),
        ("bank", "abcd", "documents must be"),
        (pd.DataFrame({"bank": ["bank"]}), [1], "documents must be"),
        ([], [], "no word"),
    ],
)
def test_bad_arguments(model, documents, labels, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.shares_by_group(documents, labels)


def books(word, label, topic, n_books, n_lines=4, seed=0):
    lines = planted_lines(n_books * n_lines, seed, [topic], {word: [topic]})
    return [("\n".join(map(" ".join, lines[n::n_books])), label) for n in range(n_books)]


def test_a_real_shift_beats_a_rare_word_and_needs_no_split(model):
    pairs = books("bank", "a", "river", 50) + books("bank", "a", "money", 2, seed=1)
    pairs += books("bank", "b", "river", 10, seed=2) + books("bank", "b", "money", 40, seed=3)
    pairs += books("bass", "a", "fish", 2, 2) + books("bass", "b", "music", 2, 2)
    pairs += books("seldom", "a", "star", 20) + books("seldom", "b", "cloth", 20)
    shares = count(model, pairs)
    shifts = dict(shares.most_shifted(None))
    assert next(iter(shifts)) == "seldom" and shifts["bank"] > 0.4 and "bass" not in shifts
    assert "seldom" not in dict(shares.most_shifted(min_count=200))
    change = shares.change("bank")
    assert (
        0 < change.low < change.shift == pytest.approx(shifts["bank"], abs=0.02)
        and change.shift < change.high
    )
    assert (change.gained, change.lost) == tuple([key_in(model, t, "bank")] for t in ("money", "river"))


def test_one_book_makes_no_trend(model):
    usual = books("bank", "a", "river", 20) + books("bank", "b", "river", 20, seed=1)
    one, many = (count(model, usual + books("bank", "b", "money", n, 200 // n)) for n in (1, 50))
    assert one.table("bank").counts.tolist() == many.table("bank").counts.tolist()
    assert (one.change("bank").low, one.change("bank").gained) == (0, [])
    assert dict(one.most_shifted(None)).get("bank", 0) < 0.02
    assert many.change("bank").low > 0.2 and many.change("bank").gained == [key_in(model, "money", "bank")]
    wide, narrow = (np.ptp(each.table("bank").intervals[1, 0]) for each in (one, many))
    assert wide > 2 * narrow


def test_files_take_their_labels_by_name_and_years_are_binned(model, tmp_path):
    for name in ("a.txt", "b.txt", "c.txt"):
        (tmp_path / name).write_text("river1 bank")
    labels = {"a.txt": -150, "b": "-20", f"{tmp_path.name}/c.txt": 5.0}
    for documents in (tmp_path, sorted(tmp_path.iterdir())):
        assert model.shares_by_group(documents, labels, bin=100).groups == ["-200--101", "-100--1", "0-99"]
    with pytest.raises(ValueError, match="no label is given for .*b.txt"):
        model.shares_by_group(tmp_path, {"a": 1})


@pytest.mark.parametrize("n_groups", [1, 2, 500])
def test_random_labels_show_no_shift_to_speak_of(model, n_groups):
    lines = planted_lines(3000, seed=3)
    shares = model.shares_by_group(lines, np.random.default_rng(1).integers(n_groups, size=len(lines)))
    assert all(shift < 0.05 for _, shift in shares.most_shifted())


def test_counts_follow_a_new_name_but_not_a_merge(model):
    own = copy.deepcopy(model)
    shares = count(own, uses("bank", 1, river=1))
    own.name_sense("bank#0", "first")
    assert shares.table("bank").legend[0] == ("bank#0", "first")
    own.collapse("bank")
    with pytest.raises(ValueError, match="count them again"):
        shares.table("bank")


def test_the_plot_draws_the_shares_and_keeps_labels_as_text(model, tmp_path):
    table = count(model, uses("bank", "<b>&\x1b", river=30, money=10)).table("bank")
    table.plot().save(tmp_path / "p.svg")
    root = ElementTree.parse(tmp_path / "p.svg").getroot()
    heights = sorted(float(bar.get("height")) for bar in root.findall(".//{*}rect[{*}title]"))
    assert heights[1] == pytest.approx(3 * heights[0])
    assert "<b>& " in root.itertext()
    assert "<b>" not in table._repr_html_() + table.plot()._repr_svg_()
    with pytest.raises(ValueError, match=".svg"):
        table.plot().save(tmp_path / "p.png")
