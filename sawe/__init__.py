"""Sense-aware word embeddings: a fast word2vec that learns one vector for each meaning of a word."""

from importlib import import_module
from typing import Any

from sawe import clusterers
from sawe.clusterers import ICE, Biscuit, ClassicBiscuit
from sawe.corpus.readers import LineSentence, PathLineSentences, Text8Corpus, Texts
from sawe.corpus.tables import Table
from sawe.files.archive import ModelFileError
from sawe.models import KeyedVectors, SenseWord2Vec, Word2Vec
from sawe.models.callbacks import CallbackAny2Vec
from sawe.models.sense_queries import UnknownWordError
from sawe.senses.sense import Sense

__version__ = "0.1.0"

__all__ = [
    "ICE",
    "Biscuit",
    "CallbackAny2Vec",
    "ClassicBiscuit",
    "KeyedVectors",
    "LineSentence",
    "ModelFileError",
    "PathLineSentences",
    "Sense",
    "SenseWord2Vec",
    "Table",
    "Text8Corpus",
    "Texts",
    "UnknownWordError",
    "Word2Vec",
    "clusterers",
]


def __getattr__(name: str) -> Any:
    """The parts that need slow imports are loaded when first used."""
    if name in ("evaluate", "report"):
        return import_module(f"sawe.{name}")
    if name == "SenseVectorizer":
        return import_module("sawe.vectorizer").SenseVectorizer
    raise AttributeError(f"module 'sawe' has no attribute {name!r}")
