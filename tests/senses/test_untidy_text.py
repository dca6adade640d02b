"""Wrapping, footers, markup, lemmas, terms and other scripts, from training to tags and examples."""

import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from planted import about, fit, key_in

from sawe import SenseWord2Vec, Texts, UnknownWordError
from sawe.corpus.tokenizers import WORDS

TEI = Path(__file__).parents[3] / "shared" / "data" / "tei"
FOOTER = "This message is confidential, so if you are not the bank it is for, delete river1 at once."


def test_a_footer_is_no_sense_but_is_tagged(lines):
    texts = [each for n, line in enumerate(lines) for each in [" ".join(line), FOOTER][: 1 + (n % 5 == 0)]]
    model = fit(Texts(texts))
    assert [len(model.senses(word)) for word in ("bank", "river1", "delete")] == [2, 1, 1]
    assert not any("message" in sense.keywords for sense in model.senses("bank"))
    assert sum(sense.count for sense in model.senses("bank")) == model.wv.get_vecattr("bank", "count")
    assert all(token.key for token in next(model.annotate([FOOTER])))


def test_wrapped_text_gets_the_tags_and_offsets_of_the_paragraph(lines):
    model = fit(Texts(map(" ".join, lines)))
    text = "At the " + " ".join(about("money", "of")) + " bank. And so it is in the end of all that we know."
    wrapped = text.replace("money5", "mon-\ney5").replace("so it is ", "so it is\n")
    whole, found = model.annotate([text, wrapped])
    assert [token.key for token in found] == [token.key for token in whole]
    assert [token.probability for token in found] == pytest.approx([token.probability for token in whole])
    assert "mon-\ney5" in [token.text for token in found]


def test_an_example_from_markup_is_clean_and_names_its_line(tmp_path):
    source = "<html><body>\n<p>Rain.</p>\n<p>We sat\n    on the <b>ba</b><i>nk</i>, &amp; fished.</p>"
    (tmp_path / "a.html").write_text(source)
    (example,) = fit(tmp_path, min_count=1).senses("bank")[0].examples
    assert (example, example[example.start : example.end]) == ("We sat on the bank, & fished.", "bank")
    assert (example.source, example.line) == ("a.html", 4)


GERMAN = ["Der Hof und die Höfe am Schloß.", "Er schloß das Tor des Hofes.", "Im Hofe steht ein Baum."] * 10


def test_lemmas_make_one_entry_of_all_forms(path):
    fit(Texts(GERMAN), lemmas="de").save(path)
    model = SenseWord2Vec.load(path)
    model.collapse("Höfen")
    (sense,) = model.senses("Höfen")
    assert (sense.word, sense.count, set(sense.forms)) == ("hof", 40, {"Hof", "Höfe", "Hofes", "Hofe"})
    tokens = next(model.annotate(["Schloß schloß Hofes"]))
    assert [token.key for token in tokens] == ["schloß#0", "schließen#0", "hof#0"]
    assert tokens[2][:3] == ("Hofes", 14, 19)
    assert next(model.tag([["Hofes"]])) == ["hof#0"]
    assert model.disambiguate("im Hofe", "Hof").tolist() == [1]
    assert "Hofes" not in fit([line.split() for line in ["des Hofes", "der Hof"] * 5], lemmas="de").wv
    with pytest.raises(ValueError, match="'de'.*not 'german'"):
        SenseWord2Vec(lemmas="german")


def test_an_unknown_or_rare_form_points_to_its_near_spellings():
    texts = [f"Schloß w{n} und" for n in range(40)]
    with pytest.raises(UnknownWordError, match="Near spellings: schloß"):
        fit(Texts(texts)).senses("schloss")
    assert "schloß" in fit(Texts(texts + ["ein Schloss"] * 5)).senses("schloss")[0].note


def test_terms_are_headwords(lines, path):
    terms = ["Yellow Fever", "yellow fever virus", "aujourd'hui", "peut-être", "pomme de terre"]
    texts = [" ".join(line).replace("bank", "yellow  Fever") for line in lines]
    texts += ["Aujourd’hui peut-être, il peut être yellow. Fever: yellow fever virus, pomme de terre"] * 5
    fit(Texts(texts), terms=terms).save(path, examples=True)
    model = SenseWord2Vec.load(path)
    assert key_in(model, "river", "yellow fever") != key_in(model, "money", "yellow fever")
    assert model.senses("YELLOW fever") == model.senses("yellow_fever")
    example = model.senses("yellow fever")[0].examples[0]
    assert example[example.start : example.end] == "yellow  Fever"
    tokens = next(model.annotate([texts[-1]]))
    assert [token.key.split("#")[0] for token in tokens] == [
        *("aujourd'hui", "peut-être", "il", "peut", "être", "yellow", "fever", *terms[1::3])
    ]
    assert tokens[-1].text == "pomme de terre"
    assert model.disambiguate("river1 river2 yellow fever", "Yellow Fever").max() > 0.6
    assert len(model.tokenize("pomme de\nterre")) == 3


def test_terms_match_by_lemma_and_what_cannot_be_one_is_refused(lines):
    model = fit(Texts(["des pommes de terre cuites"] * 5), lemmas="fr", terms=["pomme de terre"])
    assert model.senses("pommes de terre")[0].count == 5
    with pytest.raises(ValueError, match="tokenizer='whitespace'"):
        fit(Texts(["I like C++"] * 5), terms=["C++"])
    assert "C++" in fit(Texts(["I like C++"] * 5), terms=["C++"], tokenizer="whitespace").wv
    with pytest.raises(ValueError, match="token lists"):
        fit(lines, terms=["river1 river2"])


def test_chinese_is_refused_and_the_recipe_works(python, tmp_path):
    rng, words = random.Random(0), ["我们", "今天", "银行", "利率", "河边", "散步", "喜欢", "苹果"]
    text = "\n".join("".join(rng.sample(words, 6)) + "。" for _ in range(200))
    (tmp_path / "zh.txt").write_text(text, "utf-8")
    with pytest.raises(ValueError, match="no spaces.*jieba.lcut"):
        fit(tmp_path / "zh.txt")
    assert "银行" in fit(Texts([" ".join(words)] * 5)).wv
    result = python("""
        import warnings, sawe.cli
        warnings.simplefilter("ignore")  # jieba's own
        assert sawe.cli.main("train zh.txt -o m".split()) == 1
        sawe.cli.main("train zh.txt -o m --tokenizer jieba:lcut --examples --epochs 1".split())
        assert sawe.cli.main("tag m zh.txt".split()) == 1
        sawe.cli.main("tag m zh.txt --tokenizer jieba:lcut --offsets -o rows.tsv".split())
    """)
    assert "--tokenizer jieba:lcut" in result.stderr and result.returncode == 0, result.stderr
    rows = [line.split("\t") for line in (tmp_path / "rows.tsv").read_text("utf-8").splitlines()[1:]]
    assert len(rows) > 1200 and all(text[int(row[1]) : int(row[2])] == row[3] for row in rows)
    assert b"jieba" not in (tmp_path / "m").read_bytes()
    example = SenseWord2Vec.load(tmp_path / "m").senses("银行")[0].examples[0]
    assert example[example.start : example.end] == "银行" and example in text.splitlines()[example.line - 1]


def test_a_token_that_a_function_rewrites_has_no_offsets():
    model = fit(
        Texts(["It was late, because"] * 5),
        tokenizer=lambda s: re.findall(r"\w+", s.replace("was", "be").lower()),
    )
    tokens = next(model.annotate(["It was late, because"]))
    assert [token[:3] for token in tokens] == [
        ("It", 0, 2),
        ("be", None, None),
        ("late", 7, 11),
        ("because", 13, 20),
    ]
    assert model.senses("be")[0].examples == ["it be late because"]


@pytest.mark.slow
@pytest.mark.skipif(not TEI.exists(), reason=f"there is no {TEI}")
def test_real_tei_gives_the_vocabulary_of_its_body():
    bodies = [ElementTree.parse(path).find(".//{*}body") for path in TEI.iterdir()]
    expected = {word for body in bodies for word in WORDS("".join(body.itertext()))}
    found = set(fit(TEI, min_count=1, epochs=1).wv)
    assert len(found ^ expected) < 0.001 * len(expected)
