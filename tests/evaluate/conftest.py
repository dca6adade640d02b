import numpy as np
import pytest

from sawe import Biscuit, SenseWord2Vec

TOPICS = ("river", "money", "music", "sport")


@pytest.fixture(scope="session")
def topic_lines():
    """Four topics of twenty words, with "bank" in the first two."""
    random = np.random.default_rng(0)
    topics = random.integers(4, size=1600)
    lines = [[f"{TOPICS[topic]}{word}" for word in random.integers(20, size=9)] for topic in topics]
    for line in np.flatnonzero(topics < 2):
        lines[line][4] = "bank"
    return lines


@pytest.fixture(scope="session")
def small():
    return {"vector_size": 24, "window": 4, "sample": 0, "negative": 5, "epochs": 6, "workers": 1}


@pytest.fixture(scope="session")
def model(topic_lines, small):
    return SenseWord2Vec(topic_lines, clusterer=Biscuit(words=["bank"]), **small).train()
