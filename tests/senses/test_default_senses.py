"""What the default settings find, on corpora that are small, plain or real."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from sawe import SenseWord2Vec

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
