"""Models that earlier versions saved; see tests/fixtures/make_fixture.py."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted import answers, fit, planted_lines, word_answers

from sawe import KeyedVectors, SenseWord2Vec, Word2Vec
from sawe.files.archive import FORMAT_VERSION

each_format = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


def fixture(version, kind):
    path = Path(__file__).parents[1] / "fixtures" / f"format-{version}{kind}.sawe"
    return path, json.loads(path.with_suffix(".json").read_text())


@each_format
@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("kind", ["", "-stream"])
def test_a_model_of_each_format_gives_the_answers_that_it_gave(version, kind, mmap):
    path, expected = fixture(version, kind)
    found = answers(SenseWord2Vec.load(path, mmap))
    for part in ("chances", "similarities"):  # their last bits depend on the processor
        assert_allclose(np.hstack(found.pop(part)), np.hstack(expected.pop(part)), atol=1e-4)
    for sense in (*found["senses"], *expected["senses"]):
        sense[-1] = sense[-1][0]  # so does the order of neighbours that nearly tie
    assert found == expected


def test_a_merge_of_format_1_is_kept_after_saving_again(path):
    SenseWord2Vec.load(fixture(1, "")[0]).save(path)
    again = fit(planted_lines(), keep=path)
    assert {step.words for step in again.history} == {("bank",), ("bass",)}
    assert len(again.senses("bass")) == 2


@each_format
def test_word_models_and_vectors_of_each_format(version):
    path, expected = fixture(version, "-word2vec")
    model = Word2Vec.load(path)
    assert_allclose(model.score(planted_lines(3)), expected.pop("scores"), rtol=1e-4)
    assert word_answers(model.wv) == expected
    path, expected = fixture(version, "-vectors")
    assert word_answers(KeyedVectors.load(path)) == expected
