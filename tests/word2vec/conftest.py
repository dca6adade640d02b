import numpy as np
import pytest

from sawe import Word2Vec


@pytest.fixture(scope="session")
def topics():
    """Sentences that each draw on one of two sets of words, a0 to a19 or b0 to b19."""
    rng = np.random.default_rng(0)
    return [[f"{'ab'[line % 2]}{n}" for n in rng.integers(20, size=10)] for line in range(600)]


@pytest.fixture(scope="session")
def long_topics(topics):
    """Enough text for several threads to share."""
    return topics * 100


@pytest.fixture
def fit(topics):
    """Makes a small model, of `topics` unless it is given a corpus."""

    def make(sentences=topics, **settings):
        return Word2Vec(
            sentences, **{"vector_size": 12, "min_count": 1, "sample": 0, "workers": 1} | settings
        )

    return make


@pytest.fixture
def model(fit):
    return fit()
