"""The models, under the module paths that gensim programs import."""

from sawe.models import callbacks, fasttext, keyedvectors, phrases, word2vec
from sawe.models.phrases import FrozenPhrases, Phrases
from sawe.models.senseword2vec import SenseWord2Vec
from sawe.models.word2vec import Word2Vec
from sawe.vectors import KeyedVectors

__all__ = [
    "FrozenPhrases",
    "KeyedVectors",
    "Phrases",
    "SenseWord2Vec",
    "Word2Vec",
    "callbacks",
    "fasttext",
    "keyedvectors",
    "phrases",
    "word2vec",
]
