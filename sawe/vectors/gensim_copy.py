"""Vectors as an object of gensim's own class."""

from typing import Any

import numpy as np


def gensim_vectors(wv: Any, own_class: type) -> Any:
    """A copy of `wv`. Where sawe stands in for gensim, its class is `own_class`, and there is no copy."""
    try:
        from gensim.models import KeyedVectors as GensimKeyedVectors

        if GensimKeyedVectors is own_class:
            raise ImportError("this gensim is sawe's stand-in")
    except ImportError as error:
        raise ImportError(
            "to_gensim needs gensim, and gensim 4.4 cannot be installed on this Python. Write the "
            "vectors with save_word2vec_format(path, binary=True), and load that file where gensim runs"
        ) from error
    copy = GensimKeyedVectors(wv.vector_size, dtype=wv.vectors.dtype)
    copy.vectors = np.array(wv.vectors)
    copy.index_to_key = list(wv.index_to_key)
    copy.key_to_index = dict(wv.key_to_index)
    copy.next_index = len(wv.key_to_index)
    copy.expandos = {name: np.array(values) for name, values in wv.expandos.items()}
    copy.vectors_lockf = np.array(wv.vectors_lockf)
    return copy
