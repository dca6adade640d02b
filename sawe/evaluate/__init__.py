"""Benchmarks for word and sense vectors. Each returns a `Result` that states its coverage."""

from sawe.evaluate.measures import cluster_scores, paired_f, precision_recall
from sawe.evaluate.pseudo import pseudo_words
from sawe.evaluate.result import Result
from sawe.evaluate.senses import induction, one_sense, wic
from sawe.evaluate.similarity import analogies, scws, word_pairs

__all__ = [
    "Result",
    "analogies",
    "cluster_scores",
    "induction",
    "one_sense",
    "paired_f",
    "precision_recall",
    "pseudo_words",
    "scws",
    "wic",
    "word_pairs",
]
