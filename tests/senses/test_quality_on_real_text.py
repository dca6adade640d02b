"""Floors for the default model on real text, a few spreads of seeds under what it scores."""

from pathlib import Path

import pytest
from peer import datapath

from sawe import SenseWord2Vec, evaluate

DATA = Path(__file__).parents[3] / "shared" / "data"

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not DATA.exists(), reason=f"there is no {DATA}")]


@pytest.fixture(scope="module")
def wiki():
    return SenseWord2Vec(DATA / "wiki" / "wiki-1.txt.xz", workers=2).train()


@pytest.mark.parametrize(("name", "floor"), [("coarsewsd20", 0.44), ("semeval2010", 0.115)])
def test_senses_agree_with_people(wiki, name, floor):
    assert evaluate.induction(wiki, DATA / "wsi" / f"{name}.tsv")["ari"] > floor


def test_nouns_with_one_sense_stay_whole(wiki):
    assert evaluate.one_sense(wiki, DATA / "wsi" / "one-sense-nouns.txt")["one_sense"] > 0.72


def test_word_vectors_solve_analogies(wiki):
    assert evaluate.analogies(wiki, datapath("questions-words.txt"), restrict_vocab=30_000)["accuracy"] > 0.41
