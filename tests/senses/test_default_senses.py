"""What the default settings find, on corpora that are small, plain or real."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from sawe import SenseWord2Vec, Texts

HOMONYMS = Path(__file__).parents[3] / "shared" / "data" / "wiki" / "homonyms-raw.txt.xz"


def topical_lines(n_lines, n_topics, n_words, common, zipf):
    """Lines on one topic each, with a share of `common` words. "bank" is in those of topics 0 and 1."""
    random, probabilities = np.random.default_rng(0), 1 / np.arange(1, n_words + 1) ** zipf
    topics = random.integers(n_topics, size=n_lines)
    lines = []
    for topic in topics:
        words = random.choice(n_words, 12, p=probabilities / probabilities.sum())
        lines.append([f"c{n % 10}" if random.random() < common else f"t{topic}w{n}" for n in words])
        if topic < 2 and random.random() < 0.5:
            lines[-1].insert(random.integers(12), "bank")
    return lines, topics


@pytest.mark.parametrize("shape", [(400, 2, 10, 0, 0), (2000, 2, 30, 0.4, 0), (4000, 10, 300, 0.3, 1)])
def test_a_tiny_corpus_gives_the_planted_senses_and_no_others(shape):
    lines, topics = topical_lines(*shape)
    model = SenseWord2Vec(lines, workers=1).train()
    uses = [i for i, line in enumerate(lines) if "bank" in line]
    given = [model.disambiguate(lines[i], "bank").argmax() for i in uses]
    assert model.epochs > 5
    assert adjusted_rand_score(topics[uses], given) > 0.95
    assert [word for word, _ in model.most_ambiguous(None) if word.startswith("t")] == []


def test_epochs_that_are_given_are_kept():
    assert SenseWord2Vec(topical_lines(100, 2, 10, 0, 0)[0], epochs=5).train().epochs == 5


@pytest.fixture(scope="module")
def real():
    if not HOMONYMS.exists():
        pytest.skip(f"needs {HOMONYMS}")
    return SenseWord2Vec(HOMONYMS, workers=1).train()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word", "first", "second"),
    [
        ("bank", "the village lies on the left bank of the river", "the central bank raised interest rates"),
        ("apple", "a pie with apple, sugar and cinnamon", "Apple released a new computer and its software"),
        ("java", "the island of Java lies east of Sumatra", "a compiler for the Java programming language"),
    ],
)
def test_homonyms_of_real_text_come_apart(real, word, first, second):
    assert real.disambiguate(first, word).argmax() != real.disambiguate(second, word).argmax()
    shares = [sense.share for sense in real.senses(word)]
    for empty in (word, f"of the {word} and"):
        np.testing.assert_allclose(real.disambiguate(empty, word), shares, atol=0.08)


@pytest.mark.slow
def test_function_words_are_left_alone_and_frequent_nouns_are_not(real):
    assert {real.senses(word)[0].status for word in ("the", "of", "which", "also")} == {"too common"}
    assert {real.senses(word)[0].status for word in ("rock", "cell", "spring")} == {"examined"}


@pytest.mark.slow
def test_granularity_moves_from_few_senses_to_many(real):
    models = [SenseWord2Vec(HOMONYMS, vectors=real, epochs=0, granularity=g).train() for g in (0, 1)]
    assert len(models[0].sv) < len(real.sv) < len(models[1].sv)


def test_each_examined_word_says_how_sure_it_is():
    model = SenseWord2Vec([*topical_lines(2000, 2, 30, 0.4, 0)[0], ["rare"] * 6], workers=1).train()
    assert {sense.confidence > 0.9 for sense in model.senses("bank")} == {True}
    assert 0 <= model.senses("t0w1")[0].confidence < 0.5
    assert model.senses("rare")[0].confidence is None


def test_a_corpus_whose_contexts_tell_nothing_has_no_senses():
    assert (
        SenseWord2Vec(topical_lines(2000, 1, 60, 0, 0)[0], workers=1).train().most_ambiguous(names=None) == []
    )


@pytest.mark.parametrize(("written", "kind"), [("bank", "word"), ("Jean", "name"), ("1848", "number")])
def test_names_and_numbers_are_listed_apart(written, kind):
    lines = [" ".join(line).replace("bank", written) for line in topical_lines(2000, 2, 30, 0, 0)[0]]
    model = SenseWord2Vec(Texts(lines), workers=1).train()
    assert model.senses(written)[0].kind == kind
    assert [word for word, _ in model.most_ambiguous(names=kind != "word")] == [written.lower()]
    assert model.most_ambiguous(names=kind == "word") == []


def test_a_word_of_one_document_is_listed_apart(tmp_path):
    text = [" ".join(line) for line in topical_lines(2500, 2, 30, 0, 0)[0]]
    for i in range(5):
        (tmp_path / f"{i}.txt").write_text("\n".join(text[i::5]).replace("bank", "" if i else "bank"))
    assert (
        SenseWord2Vec(tmp_path, lines="separate", workers=1).train().senses("bank")[0].kind == "one document"
    )
