from pathlib import Path

import numpy as np
import pytest

from sawe import KeyedVectors, evaluate

DATA = Path(__file__).parents[3] / "shared" / "data"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not DATA.exists(), reason=f"there is no {DATA}")]


@pytest.fixture
def vectors():
    words, vectors = ["bank", "money", "brazil", "nut", "triple"], KeyedVectors(5)
    vectors.add_vectors(words, np.random.default_rng(0).normal(size=(5, 5)))
    return vectors


def test_one_sense_has_the_known_scores(vectors):
    semeval = evaluate.induction(vectors, DATA / "wsi" / "semeval2010.tsv")
    assert (semeval.n_items, len(semeval.details)) == (8915, 100)
    assert (round(semeval["precision"], 3), semeval["recall"], semeval["ari"]) == (0.576, 1, 0)
    wic = evaluate.wic(vectors, DATA / "wic")
    assert (wic.n_items, wic["accuracy"]) == (6066, 0.5)


def test_every_line_is_read(vectors):
    assert evaluate.scws(vectors, DATA / "scws" / "ratings.txt").n_items == 2003
    assert evaluate.induction(vectors, DATA / "wsi" / "coarsewsd20.tsv").n_items == 23_370
