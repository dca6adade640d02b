"""Small and odd corpora, on which sharing noise words or rows between threads could cost quality.

Each score is a mean over seeds and is printed beside gensim's; run with `-s` to see them.
"""

from collections import Counter
from functools import partial
from itertools import chain, pairwise

import numpy as np
import parity
import pytest
from peer import Peer

from sawe import Word2Vec

pytestmark = pytest.mark.slow

SEEDS = range(5)
MODES = {"cbow": {}, "skip-gram": {"sg": 1}, "hs": {"hs": 1, "negative": 0}}


def separation(wv, pairs, others):
    """The chance that a pair of `pairs` has a higher cosine than one of `others`."""
    unit, index = wv.get_normed_vectors(), wv.key_to_index

    def cosines(some):
        rows = np.array([[index[word] for word in pair] for pair in some if all(w in index for w in pair)])
        return (unit[rows[:, 0]] * unit[rows[:, 1]]).sum(axis=1)

    low = np.sort(cosines(others))
    return np.searchsorted(low, cosines(pairs)).mean() / len(low)


def news():
    """60,000 tokens. Neighbours in held-out articles should be closer than other words."""
    with Peer() as peer:
        articles = peer.module("gensim.test.utils").lee_corpus_list
    common = dict(Counter(chain(*articles)).most_common(100))
    held_out = [[word for word in article if word not in common] for article in articles[::10]]
    pairs = [pair for words in held_out for pair in pairwise(words)]
    others = [(first, second) for first, _ in pairs[::20] for _, second in pairs[::20] if first != second]
    text = [article for number, article in enumerate(articles) if number % 10]
    return text, {"epochs": 20}, pairs, others


def three_word_sentences():
    """Each sentence draws on one of 50 topics of 20 words, with half of its words at random."""
    rng = np.random.default_rng(0)
    words = 20 * rng.integers(50, size=(20_000, 1)) + rng.integers(20, size=(20_000, 3))
    words = np.where(rng.random(words.shape) < 0.5, rng.integers(1000, size=words.shape), words)
    pairs = [(a, b) for a in range(1000) for b in range(a - a % 20, a)]
    others = [(a, b) for a, b in rng.integers(1000, size=(10_000, 2)) if a // 20 != b // 20]
    return words.astype(str).tolist(), {"epochs": 10}, np.array(pairs, str), np.array(others, str)


def walks(n_walks):
    """Random walks on a graph of 34 nodes in two communities. Neighbours should be closer than others."""
    rng = np.random.default_rng(0)
    side = np.arange(34) // 17
    linked = np.triu(rng.random((34, 34)) < np.where(side[:, None] == side, 0.2, 0.02), 1)
    linked |= np.eye(34, k=1, dtype=bool)
    linked |= linked.T
    steps = [np.arange(n_walks) % 34]
    while len(steps) < 40:
        steps.append((linked[steps[-1]] * rng.random((n_walks, 34))).argmax(axis=1))
    pairs, others = (np.argwhere(np.triu(each, 1)).astype(str) for each in (linked, ~linked))
    return np.transpose(steps).astype(str).tolist(), {"vector_size": 32}, pairs, others


TASKS = {
    "news": news,
    "three words": three_word_sentences,
    "few walks": lambda: walks(340),
    "many walks": lambda: walks(17_000),  # enough for threads to share
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("task", TASKS)
def test_as_good_as_gensim(gensim, task, mode):
    text, settings, pairs, others = TASKS[task]()
    ours, theirs = (
        np.mean(
            [separation(cls(text, seed=seed, **settings, **MODES[mode]).wv, pairs, others) for seed in SEEDS]
        )
        for cls in (Word2Vec, gensim.models.Word2Vec)
    )
    print(f"{task}, {mode}: sawe {ours:.3f}, gensim {theirs:.3f}")
    assert theirs > 0.6, "the task tells nothing"
    assert ours > theirs - 0.02


@pytest.mark.parametrize("mode", parity.MODES)
def test_as_good_as_gensim_on_a_planted_graph(peer, mode):
    task = parity.planted_graph()
    ours, theirs = (
        parity.scores_by_seed(train, task, 2, workers=1, **parity.MODES[mode])
        for train in (parity.train_sawe, partial(peer.run, parity.train_gensim))
    )
    assert np.mean(ours["node F1"]) > np.mean(theirs["node F1"]) - 0.01


def test_a_high_rate_does_not_diverge():
    assert np.abs(Word2Vec(walks(340)[0], sg=1, window=10, alpha=0.3).wv.vectors).max() < 10
