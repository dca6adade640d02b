"""Sense-aware word embeddings: a fast word2vec that learns one vector for each meaning of a word."""

from sawe import clusterers, utils
from sawe.clusterers import ICE, Biscuit, ClassicBiscuit
from sawe.corpus.readers import LineSentence, PathLineSentences, Text8Corpus, Texts
from sawe.corpus.tables import Table
from sawe.encoders import Transformer
from sawe.files.archive import ModelFileError
from sawe.models import FrozenPhrases, KeyedVectors, Phrases, SenseWord2Vec, Word2Vec
from sawe.models.callbacks import CallbackAny2Vec
from sawe.senses.sense import Sense
from sawe.senses.spelling import UnknownWordError
from sawe.stand_in import install_as_gensim
lazy import sawe.evaluate as evaluate
lazy import sawe.report as report
lazy from sawe.vectorizer import SenseVectorizer

__version__ = "0.1.0"

__all__ = [
    "ICE",
    "Biscuit",
    "CallbackAny2Vec",
    "ClassicBiscuit",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "ModelFileError",
    "PathLineSentences",
    "Phrases",
    "Sense",
    "SenseVectorizer",
    "SenseWord2Vec",
    "Table",
    "Text8Corpus",
    "Texts",
    "Transformer",
    "UnknownWordError",
    "Word2Vec",
    "clusterers",
    "evaluate",
    "install_as_gensim",
    "report",
    "utils",
]
