"""Benchmarks of where vectors lie: similarity with and without context, and analogies."""

from typing import Any

import numpy as np
from scipy.stats import spearmanr

from sawe.evaluate.files import read_scws
from sawe.evaluate.result import Result
from sawe.evaluate.subject import Subject, vectors_of
from sawe.files.atomic import StrPath
from sawe.senses.measures import METRICS, sense_similarity
from sawe.vectors.evaluation import (
    correlate_pairs,
    read_analogies,
    read_pairs,
    require_correlation,
    unknown_among,
)


def scws(model: Any, path: StrPath, *, encoding: str = "utf-8") -> Result:
    """Spearman's correlation with people's ratings of word pairs in context (Huang et al. 2012).

    Parameters
    ----------
    model
        A `SenseWord2Vec`; or a `Word2Vec` or `KeyedVectors`, for which the five scores are the same.
    path
        A file like SCWS's ratings.txt.

    Returns
    -------
    Result
        "globalSim", "avgSim", "maxSim", "avgSimC" and "localSim". Pairs with an unknown word are left out.
    """
    subject, pairs = Subject(model), read_scws(path, encoding)
    ratings, rows, unknown = [], [], set()
    for *uses, rating in pairs:
        first, second = contexts = subject.context(uses[0]), subject.context(uses[1])
        unknown |= {use.word for use, context in zip(uses, contexts, strict=True) if context is None}
        if first is None or second is None:
            continue
        a, b = first.tokens[first.position], second.tokens[second.position]
        senses = subject.sense_vectors(a), subject.sense_vectors(b)
        probabilities = subject.probabilities(first), subject.probabilities(second)
        by_sense = (sense_similarity(metric, *senses, probabilities) for metric in METRICS[1:])
        rows.append([float(subject.vectors.similarity(a, b)), *by_sense])
        ratings.append(rating)
    # A vector's cosine with itself is 1 only up to rounding, which must not rank such pairs.
    table = np.array(rows).reshape(-1, len(METRICS)).T
    columns = np.where(table > 1 - 1e-5, 1, table).tolist()
    for column in columns:
        require_correlation(path, ratings, column, len(ratings), len(pairs))
    scores = {name: float(spearmanr(ratings, each)[0]) for name, each in zip(METRICS, columns, strict=True)}
    return Result("scws", scores, len(pairs), len(ratings), sorted(unknown))


def analogies(
    model: Any,
    path: StrPath,
    *,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    encoding: str = "utf-8",
) -> Result:
    """How often the nearest word to b - a + c is d, for a model or `KeyedVectors`.

    The file and the options are those of `KeyedVectors.evaluate_word_analogies`.

    Returns
    -------
    Result
        "accuracy" on the covered questions and "accuracy_on_all", which counts the others as wrong.
        `details` has each section.
    """
    vectors = vectors_of(model)
    questions = [question for _, section in read_analogies(path, encoding, str) for question in section]
    words = {word for question in questions for word in question}
    unknown = unknown_among(words, vectors.index_to_key[: restrict_vocab or None], case_insensitive)
    accuracy, sections = vectors.evaluate_word_analogies(
        path, restrict_vocab, case_insensitive, encoding=encoding
    )
    *counts, (_, n_right, n_asked) = (
        (each["section"], len(each["correct"]), len(each["correct"]) + len(each["incorrect"]))
        for each in sections
    )
    if not n_asked:
        raise ValueError(
            f"{path}: these vectors know all four words of none of its {len(questions)} questions"
        )
    scores = {"accuracy": accuracy, "accuracy_on_all": n_right / len(questions)}
    details = {name: {"accuracy": right / n, "questions": n} for name, right, n in counts if n}
    return Result("analogies", scores, len(questions), n_asked, sorted(unknown), details=details)


def word_pairs(
    model: Any,
    path: StrPath,
    *,
    delimiter: str = "\t",
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    encoding: str = "utf-8",
) -> Result:
    """The correlation of cosines with people's ratings, for a model or `KeyedVectors`.

    The file and the options are those of `KeyedVectors.evaluate_word_pairs`.

    Returns
    -------
    Result
        "spearman" and "pearson". Pairs with an unknown word are left out.
    """
    vectors, rated = vectors_of(model), read_pairs(path, delimiter, encoding)
    words = {word for pair in rated for word in pair[:2]}
    unknown = unknown_among(words, vectors.index_to_key[: restrict_vocab or None], case_insensitive)
    pearson, spearman, _ = correlate_pairs(
        vectors.index_to_key[: restrict_vocab or None], vectors.vectors, path, rated, case_insensitive, False
    )
    scores = {"spearman": float(spearman[0]), "pearson": float(pearson[0])}
    n_covered = sum(unknown.isdisjoint(pair[:2]) for pair in rated)
    return Result("word_pairs", scores, len(rated), n_covered, sorted(unknown))
