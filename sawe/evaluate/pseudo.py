"""A test for any corpus: merge two words into one, train, and see whether they come apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe._kernels import core
from sawe.corpus.numbered import BREAK, Corpus, WordIds
from sawe.corpus.sampling import sample_uses
from sawe.corpus.sources import CorpusSource, classify
from sawe.corpus.tokenizers import WORDS, TokenizerChoice, find_tokenizer
from sawe.evaluate.measures import cluster_scores, mean_scores
from sawe.evaluate.result import Result
from sawe.models import SenseWord2Vec
from sawe.support.arrays import Ids, Key
from sawe.support.checks import whole_number

_USES_SCORED = 500  # of each word
_FEWEST_USES = 50
_MOST_CANDIDATES = 1000
_PARTNERS_TRIED = 8
_TOKENS_IN_STRETCH = 32

Pair = tuple[int, int]


def pseudo_words(
    corpus: CorpusSource,
    pairs: Sequence[Sequence[Key]] | None = None,
    *,
    n_pairs: int = 20,
    tokenizer: TokenizerChoice = "words",
    encoding: str = "utf-8",
    **settings: Any,
) -> Result:
    """Write each pair of words as one, "a+b", train on that, and score its senses against the two words.

    Parameters
    ----------
    corpus, tokenizer, encoding
        As for `SenseWord2Vec`. The corpus is read once and not changed.
    pairs
        Such as [("banana", "door")]. By default up to `n_pairs` are drawn, of content words that are about
        as frequent as each other and seldom stand together.
    settings
        For `SenseWord2Vec`, such as `clusterer`, `epochs` or `seed`.

    Returns
    -------
    Result
        The share of pairs that were "separated", in that the two words' commonest senses differ, and the
        means of `cluster_scores`. `details` has each pair. A pair with an unknown word is left out.
    """
    whole_number("n_pairs", n_pairs, 1, _MOST_CANDIDATES // 2)
    if pairs is not None and (not pairs or any(isinstance(pair, str) or len(pair) != 2 for pair in pairs)):
        raise ValueError(
            f"pairs is a list of pairs of words, such as [('banana', 'door')], not {pairs!r:.80}"
        )
    if "vectors" in settings:
        raise ValueError("existing vectors have none for a merged word; leave vectors out")
    plan = SenseWord2Vec(**settings)  # refuses bad settings before anything is read
    read = Corpus(classify(corpus, encoding), replace(plan.reading, tokenizer=find_tokenizer(tokenizer)))
    index = {word: place for place, word in enumerate(read.words)}
    text = read.in_vocabulary(index)
    unknown: list[str] = []
    if pairs is None:
        chosen = _drawn_pairs(text, n_pairs, max(plan.min_count, _FEWEST_USES), plan.seed)
    else:
        chosen, unknown = _given_pairs(text, index, pairs, plan.min_count)

    tokens = np.array(read.words, object)
    for first, second in chosen:
        name = f"{tokens[first]}+{tokens[second]}"
        while name in index:
            name += "+"
        tokens[[first, second]] = name
    settings = {name: value for name, value in settings.items() if name not in ("lemmas", "terms", "lines")}
    model = SenseWord2Vec(_lines(text, tokens), **settings).train()

    wanted = np.isin(np.arange(len(tokens)), chosen) * _USES_SCORED
    found: dict[int, list[int]] = {}
    for uses in sample_uses(text, wanted, core.WIDEST_WINDOW, 1, seed=plan.seed):
        for window in uses.windows:
            found.setdefault(int(window[len(window) // 2]), []).append(_sense_in(model, window, tokens))
    details = {tokens[first]: _scores(found[first], found[second]) for first, second in chosen}
    n_items = len(chosen if pairs is None else pairs)
    return Result("pseudo_words", mean_scores(details), n_items, len(chosen), unknown, details=details)


def _given_pairs(
    text: WordIds, index: dict[Key, int], pairs: Sequence[Sequence[Key]], min_count: int
) -> tuple[list[Pair], list[str]]:
    """The pairs whose words are frequent enough to be learnt, and the words that are not."""
    folds = text.corpus.reading.tokenizer is WORDS
    words = [WORDS.normalise(str(word)) if folds else word for pair in pairs for word in pair]
    if len(set(words)) < len(words):
        raise ValueError(f"{max(words, key=words.count)!r} stands twice among the pairs; use each word once")
    known = {word for word in words if word in index and text.counts[index[word]] >= min_count}
    unknown = sorted(map(str, set(words) - known))
    chosen = [(index[a], index[b]) for a, b in zip(words[::2], words[1::2], strict=True) if {a, b} <= known]
    if not chosen:
        raise ValueError(f"no pair can be tested: {unknown!r:.200} occur fewer than {min_count} times")
    return chosen, unknown


def _drawn_pairs(text: WordIds, n_pairs: int, fewest: int, seed: int) -> list[Pair]:
    ranked = np.argsort(-text.counts, kind="stable")
    counts = text.counts[ranked]
    # The words that make up the first half of a text are mostly function words.
    is_fit = (np.cumsum(counts) > counts.sum() / 2) & (counts >= fewest)
    words = text.corpus.words
    is_word = (not isinstance(words[each], str) or words[each][:1].isalpha() for each in ranked[is_fit])
    pool = ranked[is_fit][np.fromiter(is_word, bool)][:_MOST_CANDIDATES]
    if len(pool) < 2:
        raise ValueError(f"the corpus lacks two content words with {fewest} uses; add text, or give pairs")

    together, is_free = _shared_stretches(text, pool), np.ones(len(pool), bool)
    pairs: list[Pair] = []
    for first in np.random.default_rng(seed).permutation(len(pool)).tolist():
        if is_free[first] and is_free.sum() > 1 and len(pairs) < n_pairs:
            is_free[first] = False
            free = np.flatnonzero(is_free)
            peers = free[np.argsort(np.abs(free - first), kind="stable")[:_PARTNERS_TRIED]]
            second = peers[together[first, peers].argmin()]
            is_free[second] = False
            pairs.append((int(pool[first]), int(pool[second])))
    return pairs


def _shared_stretches(text: WordIds, pool: NDArray[Any]) -> NDArray[Any]:
    """For each two words of `pool`, how often they stand in one short stretch of a line."""
    from scipy.sparse import csr_array

    columns = np.full(len(text.counts) + 2, -1)  # UNKNOWN and BREAK index the end
    columns[pool] = np.arange(len(pool))
    together = np.zeros((len(pool), len(pool)))
    for _, ids in text.blocks():
        stretches = np.cumsum((ids == BREAK) | (np.arange(len(ids)) % _TOKENS_IN_STRETCH == 0))
        places = np.flatnonzero(columns[ids] >= 0)
        cells = stretches[places], columns[ids[places]]
        presence = csr_array((np.ones(len(places)), cells), (stretches[-1] + 1, len(pool)))
        together += (presence.T @ presence).toarray()
    return together


def _lines(text: WordIds, tokens: NDArray[np.object_]) -> Iterator[list[Key]]:
    line: list[Key] = []
    for _, ids in text.blocks():
        start = 0
        for end in np.flatnonzero(ids == BREAK).tolist():
            yield line + tokens[ids[start:end]].tolist()
            line, start = [], end + 1
        line += tokens[ids[start:]].tolist()
    if line:
        yield line


def _sense_in(model: SenseWord2Vec, window: Ids, tokens: NDArray[np.object_]) -> int:
    middle, lines = len(window) // 2, np.cumsum(window == BREAK)
    places = np.flatnonzero((lines == lines[middle]) & (window != BREAK))
    return int(model.disambiguate(tokens[window[places]].tolist(), int(middle - places[0])).argmax())


def _scores(first: list[int], second: list[int]) -> dict[str, float]:
    is_separated = np.bincount(first).argmax() != np.bincount(second).argmax()
    true = [0] * len(first) + [1] * len(second)
    return {"separated": float(is_separated), **cluster_scores(true, first + second)}
