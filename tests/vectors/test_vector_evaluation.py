import pytest

from sawe.vectors import KeyedVectors

QUESTIONS = ": royals\nman king woman queen\nman king woman apple\n\n: fruit\nman king pear queen\n"
PAIRS = "king\tqueen\t9\nman\twoman\t6\nking\tapple\t1\nking\tpear\t2\n"


@pytest.fixture
def vectors():
    rows = {
        "man": [1, 0, 0, 0],
        "woman": [1, 3, 0, 0],
        "king": [1, 0, 3, 0],
        "apple": [0, 0, 0, 1],
        "Queen": [1, 3, 4, 0],
        "WOMAN": [0, 1, 1, 0],  # the closest to the answer, but a word of the question
    }
    vectors = KeyedVectors(4)
    vectors.add_vectors(list(rows), list(rows.values()))
    return vectors


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "set.txt").write_bytes(text.encode())
        return tmp_path / "set.txt"

    return write


@pytest.mark.parametrize("function", ["most_similar", "3CosMul"])
def test_analogies(vectors, write, function):
    path = write("\ufeff" + QUESTIONS.replace("\n", "\r\n"))
    accuracy, sections = vectors.evaluate_word_analogies(path, similarity_function=function)
    assert accuracy == 0.5
    assert [section["section"] for section in sections] == ["royals", "fruit", "Total accuracy"]
    assert sections[-1]["correct"] == [("MAN", "KING", "WOMAN", "QUEEN")]


def test_decomposed_accents_match_and_headings_are_reported(vectors, write, caplog):
    vectors["caf\u00e9"] = [1, 1, 1, 1]
    assert vectors.evaluate_word_pairs(write("a\tb\tmean\n" + PAIRS.replace("pear", "cafe\u0301")))[2] == 0
    assert "mean" in caplog.text
    with pytest.raises(ValueError, match="is empty"):
        vectors.evaluate_word_analogies(write(""))


def test_analogy_options(vectors, write):
    path = write(QUESTIONS)
    assert vectors.evaluate_word_analogies(path, dummy4unknown=True)[0] == 1 / 3
    assert vectors.evaluate_word_analogies(path, case_insensitive=False)[0] == 0
    assert vectors.evaluate_word_analogies(path, restrict_vocab=4)[1][-1]["correct"][0][3] == "APPLE"
    assert KeyedVectors(4).evaluate_word_analogies(path)[0] == 0
    with pytest.raises(ValueError, match="similarity_function"):
        vectors.evaluate_word_analogies(path, similarity_function="euclid")


@pytest.mark.parametrize(
    ("text", "message"), [("a b c d\n", "line 1: .*heading"), (": one\na b c\n", "line 2: .*four words")]
)
def test_bad_analogy_files(vectors, write, text, message):
    with pytest.raises(ValueError, match=f"set.txt, {message}"):
        vectors.evaluate_word_analogies(write(text))


@pytest.mark.parametrize(
    "text",
    [
        PAIRS,
        "# a comment\nRatings 2024\n\nfirst\tsecond\tmean\n" + PAIRS + "\t\t\n",
        "\ufeff" + PAIRS.replace("\n", "\t\r\n").replace("king", '"king"'),
    ],
)
def test_pairs(vectors, write, text):
    pearson, spearman, oov_percent = vectors.evaluate_word_pairs(write(text))
    assert (spearman[0], oov_percent) == (pytest.approx(1), 25)
    assert 0.9 < pearson[0] < 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIRS.replace("\t", ";"), "line 1: .*delimiter="),
        ("first\tsecond\tmean\n" + PAIRS.replace("9", "n/a"), "line 2"),
        ("# a comment\n", "no line of"),
        (PAIRS.replace("9", "9,5"), "line 1"),
        (PAIRS.replace("9", "NaN"), "line 1"),
        (PAIRS.replace("6", "n/a"), "line 2"),
        (PAIRS.replace("queen", ""), "line 1"),
        ("pear\tplum\t3\n", "0 of its 1"),
    ],
)
def test_bad_pair_files(vectors, write, text, message):
    with pytest.raises(ValueError, match=f"set.txt.*{message}"):
        vectors.evaluate_word_pairs(write(text))
