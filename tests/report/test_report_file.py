import base64
import json
import re
import zlib

import pytest

from sawe import SenseWord2Vec, UnknownWordError, Word2Vec
from sawe.report import write_report


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


def contents(path):
    """The index of a report, and the senses of each of its words."""
    packed = re.findall(r'type="text/plain"[^>]*>([^<]*)<', path.read_text("utf-8"))
    index, *blocks = (json.loads(zlib.decompress(base64.b64decode(each))) for each in packed)
    return index, [senses for block in blocks for senses in block]


def words_in(path):
    return [entry["word"] for entry in contents(path)[0]]


def prose(path):
    body = path.read_text("utf-8").partition("<body>")[2].partition("<script")[0]
    return " ".join(re.sub("<[^>]*>", "", body).split())


def test_every_sense_is_as_the_model_gives_it(model, path):
    write_report(model, path)
    index, details = contents(path)
    keys = {str(word): word for word in model.wv.index_to_key}
    assert sorted(words_in(path)) == sorted(keys)
    assert "No word of the model is left out" in prose(path)
    for entry, shown in zip(index, details, strict=True):
        senses = model.senses(keys[entry["word"]])
        assert [s["share"] for s in entry["senses"]] == pytest.approx([s.share for s in senses], abs=1e-4)
        for sense, own in zip(senses, shown, strict=True):
            assert (own["name"], own["count"]) == (sense.name, sense.count)
            assert [index[place]["word"] for place in own["keywords"]] == list(map(str, sense.keywords))
            assert ["".join(line[:3]) for line in own["lines"]] == sense.examples
            assert [line[1] for line in own["lines"]] == [e[e.start : e.end] for e in sense.examples]
            assert len(own["lines"]) + len(own["points"]) <= len(sense.points)


def test_the_most_ambiguous_come_first_and_then_the_commonest(model, path):
    ranked = [str(word) for word, _ in model.most_ambiguous(None)]
    rest = [word for word in model.wv.index_to_key if str(word) not in ranked]
    write_report(model, path, max_words=len(ranked) + 3)
    assert words_in(path)[:-3] == ranked
    counts = sorted(model.senses(word)[0].count for word in rest)
    assert [entry["count"] for entry in contents(path)[0][-3:]] == counts[:-4:-1]
    assert f"Left out: {len(rest) - 3} words with one sense or not examined." in prose(path)


def test_it_says_how_many_split_words_had_no_room(model, path):
    write_report(model, path, max_words=1)
    assert len(words_in(path)) == 1
    assert f"Left out: {len(model.most_ambiguous(None)) - 1} less ambiguous word" in prose(path)


@pytest.mark.parametrize(
    ("words", "expected"),
    [("bank", ["bank"]), (iter(["rare", "bank", "rare"]), ["rare", "bank"]), (2**60 + 1, [str(2**60 + 1)])],
)
def test_given_words_keep_their_order(model, path, words, expected):
    write_report(model, path, words)
    assert words_in(path) == expected


def test_ordinary_text_keeps_its_case_and_names_its_file(tmp_path, path):
    (tmp_path / "letters.txt").write_text("😀 “The Bank” was shut, she said.\n" * 20, "utf-8")
    model = SenseWord2Vec(tmp_path / "letters.txt", vector_size=8, sample=0, workers=1).train()
    write_report(model, path, ["Bank", "bank"])
    assert words_in(path) == ["bank"]
    before, word, after, source, *_ = contents(path)[1][0][0]["lines"][0]
    assert (before[-4:], word, after, source) == ("The ", "Bank", "” was shut, she said.", "letters.txt")
    assert "quotes the corpus" in prose(path)


def test_a_model_with_no_examples_and_no_split_word(bare_model, path):
    write_report(bare_model, path, max_words=5)
    for statement in ("only one sense for each", "the commonest 5 words", "no example lines or maps"):
        assert statement in prose(path)
    assert "quotes the corpus" not in prose(path)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"words": ["bank", "bamk"]}, UnknownWordError, "Near spellings: bank"),
        ({"words": []}, ValueError, "words is empty"),
        ({"words": ["bank", "set"], "max_words": 1}, ValueError, "2 words were given and max_words is 1"),
        ({"max_words": 0}, ValueError, "max_words must be from 1"),
        ({"model": Word2Vec()}, TypeError, "not a Word2Vec"),
        ({"model": SenseWord2Vec()}, RuntimeError, "train"),
    ],
)
def test_a_mistake_leaves_the_old_file(model, path, arguments, error, message):
    path.write_text("old")
    with pytest.raises(error, match=message):
        write_report(**{"model": model, "path": path} | arguments)
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]


def test_a_missing_folder_is_named(model, tmp_path):
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        write_report(model, tmp_path / "absent" / "report.html")


def test_the_same_model_gives_the_same_bytes(model, path):
    write_report(model, path)
    first = path.read_bytes()
    write_report(model, path)
    assert path.read_bytes() == first
