"""Vectors and models as objects of gensim's own classes."""

from typing import Any

import numpy as np

from sawe.support.arrays import Counts, Floats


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


def gensim_model(
    wv: Any, counts: Counts, settings: dict[str, Any], counters: dict[str, Any], layers: dict[str, Floats]
) -> Any:
    """A `Word2Vec` around `wv`, which `gensim_vectors` made, with copies of the output `layers`."""
    from gensim.models import Word2Vec

    settings = settings | {"seed": settings["seed"] % 2**32}
    # gensim makes its own sampling tables from our counts, if it keeps each word and its place.
    as_given = {"min_count": 0, "max_final_vocab": None, "sorted_vocab": 0, "null_word": 0}
    copy = Word2Vec(**settings | as_given)
    if len(wv):
        copy.build_vocab_from_freq(dict(zip(wv.index_to_key, np.maximum(counts, 1).tolist(), strict=True)))
        wv.expandos = {**copy.wv.expandos, **wv.expandos, "sample_int": copy.wv.expandos["sample_int"]}
    wv.vectors = np.ascontiguousarray(wv.vectors, np.float32)
    layers = {name: np.array(layer, np.float32, order="C") for name, layer in layers.items()}
    if any(layer.shape != wv.vectors.shape for layer in layers.values()):  # gensim would not check
        raise ValueError("wv does not fit the output weights; convert it alone with wv.to_gensim()")
    for name, value in {**settings, "wv": wv, **layers, **counters}.items():
        setattr(copy, name, value)
    return copy
