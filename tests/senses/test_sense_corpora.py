"""Each kind of corpus, and text as people save it, from the file to examples and offsets."""

import gzip
import unicodedata

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from planted import SETTINGS, about, fit, key_in, saved_bytes

from sawe import LineSentence, SenseWord2Vec, Table, Texts
from sawe.corpus.tokenizers import WORDS

SCRIPTS = {"bank": "Café", "river1": "РЕКА", "river2": "नदी", "money1": "😀money1😀", "money2": "İzmir"}


@pytest.fixture(scope="module")
def prose(lines):
    """Lines with capitals, punctuation and several scripts."""
    return [", ".join(SCRIPTS.get(word, word) for word in line).capitalize() + "." for line in lines[:900]]


@pytest.fixture(scope="module")
def clean(prose):
    return fit(Texts(prose))


def assert_marked(model, normalise=str):
    """Each example of each word marks that word."""
    for word in model.wv.index_to_key:
        examples = [example for sense in model.senses(word) for example in sense.examples]
        assert {normalise(example[example.start : example.end]) for example in examples} == {str(word)}


def test_all_kinds_of_corpus_give_the_same_senses(lines, trained, tmp_path):
    strings = [" ".join(line) for line in lines]
    (file := tmp_path / "all.txt").write_text("\n".join(strings))
    (folder := tmp_path / "parts").mkdir()
    (folder / "a.txt").write_text("\n".join(strings[:1000]))
    (folder / "b.txt.gz").write_bytes(gzip.compress("\n".join(strings[1000:]).encode()))
    (folder / ".hidden").write_bytes(b"\0\xff")
    (folder / "empty.txt").touch()
    (table := tmp_path / "all.csv").write_text("id;text\n" + "".join(f"1;{line}\n" for line in strings))
    models = [
        fit(iter(lines)),
        fit(map(tuple, lines)),
        fit(None, sentences=LineSentence(file)),
        fit(None, corpus_file=file),
        fit(file, tokenizer=str.split),
        *(
            fit(source, tokenizer="whitespace")
            for source in (
                str(file),
                [file],
                folder,
                Texts(iter(strings)),
                Table(table, "text", delimiter=";"),
            )
        ),
    ]
    for model in models:
        assert model.sv.index_to_key == trained.sv.index_to_key
        assert_array_equal(model.sv.vectors, trained.sv.vectors)
        assert model.senses("c#")[0].examples == trained.senses("c#")[0].examples
    assert_marked(trained)


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: "\ufeff" + text, "utf-8"),
        (lambda text: text.replace("\n", "\r\n"), "utf-8"),
        (lambda text: text.replace("\n", "\r"), "utf-8"),
        (lambda text: text.replace(" ", "\xa0"), "utf-8"),
        (lambda text: unicodedata.normalize("NFD", text), "utf-8"),
        (lambda text: text, "utf-16"),
    ],
    ids=["BOM", "CRLF", "CR", "no-break spaces", "decomposed", "UTF-16"],
)
def test_text_as_people_save_it(prose, clean, tmp_path, change, encoding):
    (file := tmp_path / "letters.txt").write_bytes(change("\n".join(prose)).encode(encoding))
    model = fit(file, encoding=encoding)
    assert model.sv.index_to_key == clean.sv.index_to_key
    assert_array_equal(model.sv.vectors, clean.sv.vectors)
    assert_marked(model, WORDS.normalise)
    example = model.senses("CAFÉ")[0].examples[0]
    assert example.source == "letters.txt"
    assert any(example in change(line) for line in prose)

    text = change("\n".join(prose[:40]))
    tokens = next(model.annotate([text]))
    assert [token.text for token in tokens] == [text[token.start : token.end] for token in tokens]
    expected = [key for line in clean.tag(prose[:40]) for key in line]
    assert [token.key or WORDS.normalise(token.text) for token in tokens] == expected


def test_empty_lines_and_one_long_line(prose, tmp_path):
    for separator in ("\n\n \n", " "):
        (file := tmp_path / "text").write_bytes(separator.join(prose * 2).encode())
        model = fit(file)
        assert_marked(model, WORDS.normalise)
        assert max(len(example) for sense in model.senses("café") for example in sense.examples) < 700
        tags = next(model.tag([file.read_text("utf-8")]))
        assert all(tags.count(sense.key) == sense.count for sense in model.senses("café"))


def test_a_file_that_is_not_utf8_is_named_with_its_remedy(tmp_path):
    (file := tmp_path / "old.txt").write_bytes("a line\ncafé\n".encode("latin-1"))
    with pytest.raises(ValueError, match="old.txt, line 2.*encoding="):
        fit(file)
    assert "café" in fit(file, encoding="latin-1", min_count=1).wv


def test_strings_are_cut_as_the_corpus_was(clean, trained):
    assert_array_equal(
        clean.disambiguate("РЕКА; river3... CAFÉ!", "Café"), clean.disambiguate(["река", "river3", "café"], 2)
    )
    assert next(trained.tag(["seldom Seldom seldom,"])) == ["seldom#0", "Seldom", "seldom,"]


def test_a_tokenizer_function_is_given_again_at_load(lines, tmp_path, path):
    def cut(line):
        return line.split("|")

    (file := tmp_path / "bars.txt").write_text("\n".join(map("|".join, lines)))
    model = fit(file, tokenizer=cut)
    text, expected = "|".join(about("river", "bank")), next(model.tag([about("river", "bank")]))
    assert next(model.tag([text])) == expected
    assert model.senses("bank")[0].examples[0].source == "bars.txt"
    assert next(model.annotate([text]))[4][:3] == ("bank", 28, 32)
    model.save(path, examples=True)
    assert next(SenseWord2Vec.load(path, tokenizer=cut).tag([text])) == expected
    without = SenseWord2Vec.load(path)
    assert next(without.tag([cut(text)])) == expected
    assert saved_bytes(without) == path.read_bytes()
    with pytest.raises(ValueError, match="pass it again as tokenizer"):
        next(without.tag([text]))


def test_integer_tokens(lines, trained, path):
    ids = {word: 1000 - n for n, word in enumerate(dict.fromkeys(word for line in lines for word in line))}
    fit([np.array([ids[word] for word in line]) for line in lines]).save(path, examples=True)
    model = SenseWord2Vec.load(path)
    assert_array_equal(model.sv.vectors, trained.sv.vectors)
    use = [ids[word] for word in about("money", "bank")]
    assert next(model.tag([[*use, 5000]]))[4::5] == [
        key_in(trained, "money", "bank").replace("bank", str(ids["bank"])),
        5000,
    ]
    assert model.senses(ids["bank"])[0].keywords == [ids[w] for w in trained.senses("bank")[0].keywords]
    assert_marked(model)
    with pytest.raises(KeyError, match="not in the vocabulary"):
        model.senses(0)  # a row number, to KeyedVectors
    with pytest.raises(ValueError, match="both a number and a string"):
        fit([[1, "1"]], min_count=1)


def test_odd_tokens_do_not_shift_the_marks(lines, path):
    odd = ["", " ", "two words", "a\nb", "\udc80", "#", "bank#0"]
    fit([[odd[n % len(odd)], *line] for n, line in enumerate(lines[:600])]).save(path, examples=True)
    model = SenseWord2Vec.load(path)
    for word in ("bank", "river1", "two words", "#", "bank#0"):
        assert {e[e.start : e.end] for sense in model.senses(word) for e in sense.examples} == {word}
    assert all(model.senses(word)[0].key == f"{word}#0" for word in odd)


def test_a_spilled_corpus_gives_the_same_model(prose, clean, monkeypatch):
    monkeypatch.setattr("sawe.corpus.spill.MEMORY_LIMIT", 1000)
    assert saved_bytes(fit(Texts(prose))) == saved_bytes(clean)


def test_a_generator_of_texts_is_read_once_and_kept(prose):
    model = fit(Texts(iter(prose)))
    model.examine("seldom" if "seldom" in model.wv else "river3")
    vectors = model.wv.vectors.copy()
    assert not np.array_equal(model.train().wv.vectors, vectors)


def test_the_rest_of_a_failed_generator_does_not_pass_for_the_corpus(lines):
    model = SenseWord2Vec(iter([*lines[:10], None, *lines]), **SETTINGS)
    with pytest.raises(TypeError, match="holds None"):
        model.train()
    with pytest.raises(ValueError, match="used up"):
        model.train()
