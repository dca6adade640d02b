"""Opening a vector file whose format is not known."""

from sawe.files.archive import is_archive
from sawe.files.atomic import StrPath
from sawe.files.streams import open_binary
from sawe.vectors.gensim_state import is_pickle
from sawe.vectors.keyed_vectors import KeyedVectors
from sawe.vectors.word2vec_reader import sniff

_SNIFFED_BYTES = 1 << 16


def load_vectors(path: StrPath, encoding: str = "utf8") -> KeyedVectors:
    """Load the word vectors in a file, telling its format from its first bytes.

    Parameters
    ----------
    path : str or path-like
        A sawe or gensim 4 save, word2vec binary, or text with or without a header; compressed or not.
        It is opened more than once, so it cannot be a pipe.
    encoding : str
        Of the keys in a word2vec file.
    """
    with open_binary(path) as file:
        start = file.read(_SNIFFED_BYTES)
    if is_pickle(start) or is_archive(path):
        return KeyedVectors.load(path)
    has_header, binary = sniff(start, encoding)
    return KeyedVectors.load_word2vec_format(path, binary=binary, encoding=encoding, no_header=not has_header)
