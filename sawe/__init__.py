"""Sense-aware word embeddings: a fast word2vec that learns one vector for each meaning of a word."""

from sawe.corpus.readers import LineSentence, PathLineSentences, Text8Corpus, Texts
from sawe.files.archive import ModelFileError
from sawe.models import KeyedVectors, Word2Vec
from sawe.models.callbacks import CallbackAny2Vec

__version__ = "0.1.0"

__all__ = [
    "CallbackAny2Vec",
    "KeyedVectors",
    "LineSentence",
    "ModelFileError",
    "PathLineSentences",
    "Text8Corpus",
    "Texts",
    "Word2Vec",
]
