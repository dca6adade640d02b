import random

import pytest

from sawe import SenseWord2Vec, Texts
from sawe.cli import main

SETTINGS = {"vector_size": 8, "epochs": 1, "workers": 1}


@pytest.fixture(scope="module")
def texts():
    rng, words = random.Random(0), [a + b for a in "bcdfghjklm" for b in "aeiou"]
    planted = ["Yellow fever", "bank of England", "however, then", "route 66"]
    return [
        " ".join([*rng.choices(words, k=5), planted[n % 4], *rng.choices(words, k=5)]) for n in range(400)
    ]


def test_phrases_become_terms(texts, tmp_path):
    SenseWord2Vec(Texts(iter(texts)), terms=["ba be"], phrases=True, **SETTINGS).train().save(tmp_path / "m")
    model = SenseWord2Vec.load(tmp_path / "m")
    assert model.terms == ["ba be", "yellow fever", "bank of england"]
    assert sum(sense.count for sense in model.senses("yellow fever")) == 100
    assert [token.text for token in next(model.annotate(["ca Yellow  fever"]))] == ["ca", "Yellow  fever"]


def test_token_lists_are_refused(texts):
    with pytest.raises(ValueError, match="phrases is for text.*sawe.Phrases"):
        SenseWord2Vec(map(str.split, texts), phrases=True, **SETTINGS).train()


def test_the_command(texts, tmp_path):
    (text := tmp_path / "text.txt").write_text("\n".join(texts))
    assert not main(["train", str(text), "-o", str(tmp_path / "m"), "--phrases", "--epochs", "1"])
    assert "yellow fever" in SenseWord2Vec.load(tmp_path / "m").terms
