"""Benchmarks of the senses themselves: which uses go together, and which words stay whole."""

from dataclasses import replace
from typing import Any

import numpy as np

from sawe.clusterers import Clusterer, find_clusterer
from sawe.evaluate.files import find_wic_files, read_induction, read_wic, read_words
from sawe.evaluate.measures import cluster_scores, mean_scores
from sawe.evaluate.result import Result
from sawe.evaluate.subject import Context, Subject
from sawe.files.atomic import StrPath
from sawe.models import SenseWord2Vec
from sawe.support.arrays import Counts


def induction(
    model: Any, path: StrPath, *, direct: bool = False, clusterer: Any = None, encoding: str = "utf-8"
) -> Result:
    """How well the senses given to the uses of each word agree with people's labels.

    Parameters
    ----------
    model
        A `SenseWord2Vec`; or a `Word2Vec` or `KeyedVectors`, for the scores of one sense a word.
    path
        Tab-separated, with the columns item, word, sense, left and right.
    direct
        Leave the model's senses aside, and let its clusterer cluster each item's uses, in a seeded order.
    clusterer
        Do that with this clusterer, or the one of this name. The ICEs are the model's `context_vectors`.

    Returns
    -------
    Result
        The means of `cluster_scores` over the items that have two or more true senses; `details` has each.
        The uses of an unknown word count as one sense.
    """
    subject, items = Subject(model), read_induction(path, encoding)
    items = {item: uses for item, uses in items.items() if len({sense for _, sense in uses}) > 1}
    if not items:
        raise ValueError(f"{path}: no item has two true senses, so there is nothing to tell apart")
    rule = None
    if direct or clusterer is not None:
        if subject.model is None:
            raise TypeError("clustering uses directly needs the context vectors of a SenseWord2Vec")
        rule = find_clusterer(model.clusterer if clusterer is None else clusterer)

    details, unknown = {}, []
    for item, labelled in items.items():
        contexts = [subject.context(use) for use, _ in labelled]
        unknown += [use.word for (use, _), context in zip(labelled, contexts, strict=True) if context is None]
        found = list(map(subject.sense, contexts)) if rule is None else _clustered(model, rule, contexts)
        details[item] = cluster_scores([sense for _, sense in labelled], found)
    n_uses, name = sum(map(len, items.values())), "induction" if rule is None else "direct induction"
    n_covered, note = n_uses - len(unknown), "counted as one sense"
    return Result(name, mean_scores(details), n_uses, n_covered, sorted(set(unknown)), note, details)


def wic(model: Any, *paths: StrPath, encoding: str = "utf-8") -> Result:
    """Word-in-Context (Pilehvar and Camacho-Collados 2019): do two uses get the same sense when they should?

    Parameters
    ----------
    model
        A `SenseWord2Vec`; or a `Word2Vec` or `KeyedVectors`, which always answers "the same".
    paths
        Files such as dev.data.txt, each with dev.gold.txt beside it, or folders of such pairs of files.

    Returns
    -------
    Result
        "accuracy", and the share of pairs that were called the "same". An unknown word counts as the same.
        `details` has each part of speech.
    """
    if not paths:
        raise TypeError("wic needs a data file or a folder: wic(model, 'wic/dev.data.txt')")
    subject, unknown = Subject(model), []
    by_part: dict[str, list[tuple[bool, bool]]] = {}
    for data, gold in dict.fromkeys(pair for path in paths for pair in find_wic_files(path)):
        for first, second, part, truth in read_wic(data, gold, encoding):
            if subject.spelling(first.word) is None:
                unknown.append(first.word)
            is_same = subject.sense(subject.context(first)) == subject.sense(subject.context(second))
            by_part.setdefault(part, []).append((is_same == truth, is_same))

    def shares(outcomes: list[tuple[bool, bool]]) -> dict[str, float]:
        return dict(zip(("accuracy", "same"), np.mean(outcomes, axis=0).tolist(), strict=True))

    every = [outcome for outcomes in by_part.values() for outcome in outcomes]
    details = {part: shares(outcomes) for part, outcomes in by_part.items()}
    n_covered, note = len(every) - len(unknown), "counted as the same sense"
    return Result("wic", shares(every), len(every), n_covered, sorted(set(unknown)), note, details)


def one_sense(model: Any, path: StrPath, *, encoding: str = "utf-8") -> Result:
    """How many words of a list, one on each line, were left whole. It shows over-splitting.

    Returns
    -------
    Result
        The share with "one_sense", and the mean number of "senses"; `details` has each word.
        Unknown words are left out.
    """
    subject = Subject(model)
    spellings = {word: subject.spelling(word) for word in read_words(path, encoding)}
    sizes = {
        word: len(subject.sense_vectors(known)) for word, known in spellings.items() if known is not None
    }
    if not sizes:
        raise ValueError(f"{path}: the model knows none of its {len(spellings):,} words")
    details = {word: {"one_sense": float(size == 1), "senses": size} for word, size in sizes.items()}
    unknown = sorted(spellings.keys() - sizes.keys())
    return Result("one_sense", mean_scores(details), len(spellings), len(sizes), unknown, details=details)


def _clustered(model: SenseWord2Vec, rule: Clusterer, contexts: list[Context | None]) -> Counts:
    """Shuffled, because a file that is sorted by sense would help or hinder a stream rule."""
    labels = np.zeros(len(contexts), np.int64)
    order = np.random.default_rng(rule.random_state).permutation(len(contexts)).tolist()
    if known := {place: context for place in order if (context := contexts[place]) is not None}:
        labels[list(known)] = replace(rule).fit_predict(model.context_vectors(known.values()))
    return labels
