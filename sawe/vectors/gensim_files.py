"""Files written by gensim 4's `save`, read without gensim and without running code from them."""

from dataclasses import dataclass
from typing import Any, BinaryIO

from sawe.files.atomic import StrPath
from sawe.vectors.gensim_state import read_gensim_state
from sawe.vectors.keyed_vectors import KeyedVectors


@dataclass(frozen=True, eq=False)
class GensimFile:
    """What gensim saved.

    Attributes
    ----------
    kind : {"Word2Vec", "KeyedVectors"}
    wv : KeyedVectors
        With hierarchical softmax, its `expandos` hold "code" and "point": an array for each key.
    attributes : dict
        A model's settings, counters and output layers; empty for plain vectors. `syn1neg` and `syn1`
        are finite and have the shape of `wv.vectors`. All else is as the file has it, unchecked.
    """

    kind: str
    wv: KeyedVectors
    attributes: dict[str, Any]


def read_gensim(source: StrPath | BinaryIO, mmap: str | None = None) -> GensimFile:
    """Read a `Word2Vec` or `KeyedVectors` that gensim 4 saved.

    Parameters
    ----------
    source : path or binary file
        A path is needed if gensim put large arrays in files beside it.
    mmap : {None, "r", "c"}
        Map those arrays: read-only, or copy on write.

    Raises
    ------
    ModelFileError
        If the file is damaged, is older than gensim 4, or names anything outside the allow-list.
    """
    return GensimFile(*read_gensim_state(KeyedVectors, source, mmap))
