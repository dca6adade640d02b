"""Vectors found by key: queries, benchmarks and file formats."""

from sawe.files.archive import is_archive
from sawe.files.atomic import StrPath
from sawe.files.streams import open_binary
from sawe.vectors.fasttext_files import is_fasttext
from sawe.vectors.keyed_vectors import KeyedVectors
from sawe.vectors.word2vec_reader import sniff

__all__ = ["KeyedVectors", "load_vectors"]


def load_vectors(path: StrPath, encoding: str = "utf8") -> KeyedVectors:
    """The word vectors in a save of sawe, gensim or fastText, or in any word2vec file. Not from a pipe."""
    with open_binary(path) as file:
        start = file.read(1 << 16)
    if start.startswith(b"\x80") or is_archive(path) or is_fasttext(path):  # the first is a pickle
        return KeyedVectors.load(path)
    has_header, binary = sniff(start, encoding)
    return KeyedVectors.load_word2vec_format(path, binary=binary, encoding=encoding, no_header=not has_header)
