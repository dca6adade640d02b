"""`KeyedVectors`, under the module path that gensim gives it."""

from sawe.vectors import KeyedVectors

Word2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format

__all__ = ["KeyedVectors", "Word2VecKeyedVectors", "load_word2vec_format"]
