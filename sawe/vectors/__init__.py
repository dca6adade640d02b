"""Vectors found by key: queries, benchmarks and file formats."""

from sawe.files.archive import is_archive
from sawe.files.atomic import StrPath
from sawe.files.streams import open_binary
from sawe.vectors.keyed_vectors import KeyedVectors
from sawe.vectors.word2vec_reader import sniff

__all__ = ["KeyedVectors", "load_vectors"]


def load_vectors(path: StrPath, encoding: str = "utf8") -> KeyedVectors:
    """The word vectors in a sawe or gensim 4 save, or in a word2vec file of any kind. It cannot be a pipe."""
    with open_binary(path) as file:
        start = file.read(1 << 16)
    if start.startswith(b"\x80") or is_archive(path):  # the first is a pickle
        return KeyedVectors.load(path)
    has_header, binary = sniff(start, encoding)
    return KeyedVectors.load_word2vec_format(path, binary=binary, encoding=encoding, no_header=not has_header)
