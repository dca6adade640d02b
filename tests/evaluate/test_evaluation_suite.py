import json

import numpy as np
import pytest
from scipy.stats import spearmanr

from sawe import Biscuit, KeyedVectors, SenseWord2Vec, Texts, evaluate
from sawe.clusterers import KMeans
from sawe.senses.measures import METRICS

HEADER = "item\tword\tsense\tleft\tright"


@pytest.fixture
def write(tmp_path):
    def written(name, *lines, encoding="utf-8"):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding, newline="")
        return tmp_path / name

    return written


def scws_line(a, topic_a, b, topic_b, rating):
    contexts = (
        f'" {t.title()}1-{t}2 , <b> {w}s </b> ( {t.upper()}3 ) .' for w, t in ((a, topic_a), (b, topic_b))
    )
    return "\t".join(["1", a, "n", b, "n", *contexts, str(rating), "0", "10"])


RATED = [
    ("Bank", "river", "river7", "river", 9),
    ("bank", "money", "river7", "river", 2),
    ("bank", "money", "money5", "money", 8),
    ("bank", "river", "money5", "money", 3),
    ("music1", "music", "sport2", "sport", 1),
    ("music1", "music", "music2", "music", 10),
]


def induction_lines(word="bank"):
    return [
        f"{word}.n\t{word}\t{topic}\t{topic}{i} {topic}{i + 1}\t{topic}{19 - i} {topic}{i // 2}"
        for topic in ("river", "money")
        for i in range(15)
    ]


@pytest.mark.parametrize("tokenizer", [None, "words", lambda text: text.lower().replace("-", " ").split()])
def test_scws_is_the_models_own_similarity_whatever_the_case_and_punctuation(
    tokenizer, topic_lines, small, write
):
    corpus = topic_lines if tokenizer is None else Texts(map(" ".join, topic_lines))
    model = SenseWord2Vec(corpus, tokenizer=tokenizer, clusterer=Biscuit(words=["bank"]), **small).train()
    path = write(
        "r.txt", *(scws_line(*row) for row in RATED), scws_line("Zebra", "river", "bank", "river", 5)
    )
    result = evaluate.scws(model, path)

    def use(word, topic):
        return [f"{topic}1", f"{topic}2", word.lower(), f"{topic}3"], 2

    for metric in METRICS:
        values = [model.similarity_in_context(*use(*row[:2]), *use(*row[2:4]), metric) for row in RATED]
        assert result[metric] == pytest.approx(spearmanr([row[4] for row in RATED], values)[0])
    assert min(result["avgSimC"], result["localSim"]) > 0.75
    assert (result.n_items, result.n_covered, result.unknown) == (7, 6, ["Zebra"])


def test_a_cased_vocabulary_keeps_its_case(write):
    vectors = KeyedVectors(2)
    vectors.add_vectors(["Apple", "apple", "pear"], np.array([[1, 0], [0.1, 1], [0, 1]]))
    path = write("r.txt", scws_line("Apple", "a", "Pear", "b", 1), scws_line("apple", "a", "pear", "b", 9))
    assert evaluate.scws(vectors, path).scores == pytest.approx(dict.fromkeys(METRICS, 1))


def test_a_result_shows_its_coverage_and_goes_into_json(model, write):
    result = evaluate.one_sense(model, write("words.txt", "River1", "bank", "music2", "", "zebra", "bank"))
    assert result.scores == pytest.approx({"one_sense": 2 / 3, "senses": 4 / 3})
    assert repr(result).splitlines() == [
        "one_sense: 3 of 4 items covered (75.0%)",
        "  one_sense   0.667",
        "  senses      1.333",
        "  unknown, and left out: 'zebra'",
    ]
    saved = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (saved["coverage"], saved["unknown"], saved["details"]["bank"]["senses"]) == (0.75, ["zebra"], 2)
    with pytest.raises(KeyError, match="it has one_sense, senses"):
        result["ari"]


@pytest.mark.parametrize("how", [{}, {"direct": True}, {"clusterer": KMeans(n_senses=2)}])
def test_induction_counts_an_unknown_word_as_one_sense(how, model, write):
    lone = "river1.n\triver1\tonly\t\triver2"
    path = write("wsi.tsv", HEADER, *induction_lines(), *induction_lines("zebra"), lone)
    result = evaluate.induction(model, path, **how)
    assert {item: scores["ari"] for item, scores in result.details.items()} == {"bank.n": 1, "zebra.n": 0}
    assert (result["ari"], result["precision"], result["recall"], result["clusters"]) == (0.5, 0.75, 1, 1.5)
    assert (result.n_items, result.n_covered, result.unknown) == (60, 30, ["zebra"])
    assert not hasattr(how.get("clusterer", model.clusterer), "labels_")


def test_direct_induction_does_not_use_the_models_senses(model, write):
    path = write("wsi.tsv", HEADER, *induction_lines("sport1"))
    assert evaluate.induction(model, path)["ari"] == evaluate.induction(model.wv, path)["ari"] == 0
    assert evaluate.induction(model, path, clusterer=KMeans(n_senses=2))["ari"] == 1
    assert evaluate.induction(model, path, clusterer="kmeans")["clusters"] == 5
    with pytest.raises(TypeError, match="SenseWord2Vec"):
        evaluate.induction(model.wv, path, direct=True)


@pytest.mark.parametrize(
    "resave",
    [
        lambda lines: ["\ufeff" + lines[0].title(), *lines[1:]],
        lambda lines: [f"{line}\t\t\r" for line in [*lines, ""]],
        lambda lines: ["\t".join(f'"{field}"' for field in line.split("\t")) for line in lines],
        lambda lines: ["\t".join(["note", *line.split("\t")[::-1]]) for line in lines],
        lambda lines: lines[:9] + lines[:1] + lines[9:],
    ],
)
def test_induction_files_as_people_save_them(resave, model, write):
    lines = [HEADER, *induction_lines(), "bank.n\tbank\triver\triver3\t"]
    assert evaluate.induction(model, write("b.tsv", *resave(lines))) == evaluate.induction(
        model, write("a.tsv", *lines)
    )


def test_wic_from_files_or_a_folder(model, write, tmp_path):
    dev = write(
        "dev.data.txt",
        "bank\tN\t1-0\tRiver1 banks river2 .\tBanked , River5 river6 .",
        "bank\tN\t1-0\tRiver1 banks river2 .\tBanked , Money5 money6 .",
    )
    write("dev.gold.txt", "T", "F")
    train = write("train.data.txt", "zebra\tV\t0-0\tZebras run .\tZebras cross .")
    write("train.gold.txt", "F")
    write("test.data.txt", "bank\tN\t0-0\tbank\tbank")
    assert evaluate.wic(model, dev)["accuracy"] == 1
    assert evaluate.wic(model.wv, dev).scores == {"accuracy": 0.5, "same": 1}
    result = evaluate.wic(model, tmp_path)
    assert result == evaluate.wic(model, dev, train)
    assert result.details == {"N": {"accuracy": 1, "same": 0.5}, "V": {"accuracy": 0, "same": 1}}
    assert (result.n_items, result.n_covered, result.unknown) == (3, 2, ["zebra"])
    with pytest.raises(FileNotFoundError, match="gold.txt beside it"):
        evaluate.wic(model, tmp_path / "test.data.txt")


@pytest.mark.parametrize(
    ("data", "gold", "problem"),
    [
        ("bank\tN\t0-0\tbank\tbank", "T\nF", "1 pairs and .* 2 answers"),
        ("bank\tN\t0-0\tbank\tbank", "yes", "gold.txt, line 1: expected T or F"),
        ("bank\tN\t0-1\tbank\tbank", "T", "line 1: .* position 1"),
        ("bank\tN\t01-Feb\tbank\tbank", "T", "line 1: .* positions such as 2-0"),
    ],
)
def test_bad_wic_files(data, gold, problem, model, write):
    write("x.gold.txt", gold)
    with pytest.raises(ValueError, match=problem):
        evaluate.wic(model, write("x.data.txt", data))


@pytest.mark.parametrize(
    ("name", "lines", "problem"),
    [
        ("scws", [], "is empty"),
        ("scws", ["", "bank,river,5"], "line 2: expected an id"),
        ("scws", [scws_line(*RATED[0]).replace("<b>", "")], "line 1: .* marks it"),
        ("scws", [scws_line(*RATED[0][:4], "7,5")], "line 1: expected a rating such as 7.5, not '7,5'"),
        ("scws", [scws_line("a", "a", "b", "b", 1)] * 3, "both words of 0 of its 3"),
        ("scws", [scws_line(*row[:4], 5) for row in RATED], "have the rating 5"),
        ("induction", [HEADER.replace("\t", ",")], "line 1: expected a header"),
        ("induction", [HEADER, "bank.n\tbank\t\ta\tb"], "line 2: .* filled in"),
        ("induction", [HEADER, "bank.n\tbank\t1\ta\tb\tc"], "line 2: .* 5 fields"),
        ("induction", [HEADER, "bank.n\tbank\t1\ta\tb"], "no item has two true senses"),
        ("one_sense", ["bank", "river1 river2"], "line 2: expected one word"),
        ("one_sense", ["zebra"], "knows none"),
        ("analogies", [": a", "b c d e"], "none of its 1 questions"),
        ("word_pairs", ["bank\triver1\t5", "bank\tmusic1\t5"], "have the rating 5"),
        ("word_pairs", ["bank\triver1\t5", "bank\triver1\t6"], "have the similarity"),
    ],
)
def test_bad_files_are_named(name, lines, problem, model, write):
    with pytest.raises(ValueError, match=f"bad.txt.*{problem}"):
        getattr(evaluate, name)(model, write("bad.txt", *lines))


def test_another_encoding_is_asked_for(model, write):
    path = write("words.txt", "bank", "café", encoding="cp1252")
    with pytest.raises(ValueError, match="line 2.*encoding="):
        evaluate.one_sense(model, path)
    assert evaluate.one_sense(model, path, encoding="cp1252").unknown == ["café"]


def test_what_is_no_trained_model_is_refused(topic_lines, write):
    with pytest.raises(TypeError, match="load it first"):
        evaluate.one_sense("model.sawe", write("words.txt", "bank"))
    with pytest.raises(RuntimeError, match="train"):
        evaluate.one_sense(SenseWord2Vec(topic_lines), write("words.txt", "bank"))


def test_analogies_state_what_they_skip(write):
    vectors = KeyedVectors(3)
    rows = [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, -1]]
    vectors.add_vectors(["man", "king", "woman", "queen", "pawn"], np.array(rows))
    path = write(
        "q.txt", ": right", "Man king woman queen", "man king woman Czarina", ": wrong", "man king woman pawn"
    )
    result = evaluate.analogies(vectors, path)
    assert result.scores == {"accuracy": 1 / 2, "accuracy_on_all": 1 / 3}
    assert (result.n_items, result.n_covered, result.unknown) == (3, 2, ["Czarina"])
    assert result.details == {
        "right": {"accuracy": 1, "questions": 1},
        "wrong": {"accuracy": 0, "questions": 1},
    }
    assert evaluate.analogies(vectors, path, restrict_vocab=4).unknown == ["Czarina", "pawn"]


def test_word_pairs_state_what_they_skip(model, write):
    path = write("p.txt", "River1\triver2\t9", "river1\tbank\t5", "river1\tmusic2\t1", "river1\tzebra\t4")
    result, (pearson, spearman, _) = evaluate.word_pairs(model, path), model.wv.evaluate_word_pairs(path)
    assert result.scores == {"spearman": spearman[0], "pearson": pearson[0]}
    assert (result.n_items, result.n_covered, result.unknown) == (4, 3, ["zebra"])
    assert evaluate.word_pairs(model, path, case_insensitive=False).unknown == ["River1", "zebra"]


def test_pseudo_words_come_apart_if_their_topics_differ(topic_lines, small):
    pairs = [("Music1", "sport1"), ("music2", "music3"), ("river1", "zebra")]
    result = evaluate.pseudo_words(Texts(map(" ".join, topic_lines)), pairs, **small)
    assert list(result.details) == ["music1+sport1", "music2+music3"]
    assert [round(scores["ari"], 1) for scores in result.details.values()] == [1, 0]
    assert (result["separated"], result.n_items, result.n_covered, result.unknown) == (0.5, 3, 2, ["zebra"])


def test_pseudo_words_draws_unrelated_pairs_and_reads_once(topic_lines, small):
    result = evaluate.pseudo_words(iter(topic_lines), n_pairs=4, **small)
    pairs = [name.split("+") for name in result.details]
    assert len({word for pair in pairs for word in pair}) == 8
    assert all(first[:5] != second[:5] for first, second in pairs)
    assert result["separated"] == 1
    assert result == evaluate.pseudo_words(topic_lines, n_pairs=4, **small)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"pairs": ("ab", "cd")}, "list of pairs"),
        ({"pairs": [("river1", "money1"), ("river1", "music1")]}, "'river1' stands twice"),
        ({"pairs": [("river1", "zebra")]}, "no pair can be tested"),
        ({"min_count": 10_000}, "add text, or give pairs"),
        ({"vectors": "some.bin"}, "leave vectors out"),
    ],
)
def test_pseudo_words_that_cannot_be_made(options, problem, topic_lines):
    with pytest.raises(ValueError, match=problem):
        evaluate.pseudo_words(topic_lines, **options)
