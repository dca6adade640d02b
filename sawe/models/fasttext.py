"""The word vectors of fastText's files, under the module path that gensim gives them."""

from sawe.files.atomic import StrPath
from sawe.vectors import KeyedVectors
from sawe.vectors.fasttext_files import read_fasttext

__all__ = ["load_facebook_vectors"]


def load_facebook_vectors(path: StrPath, encoding: str = "utf-8") -> KeyedVectors:
    """The vectors of the words in a fastText .bin file. Unlike in gensim, other words have none."""
    return KeyedVectors.from_rows(read_fasttext(path, encoding))
