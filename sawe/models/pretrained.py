"""Existing vectors, as the start of a model."""

import os
from typing import Any, NamedTuple

import numpy as np

from sawe.arrays import Floats
from sawe.files.archive import all_finite
from sawe.files.atomic import StrPath
from sawe.files.streams import is_path
from sawe.vectors import KeyedVectors
from sawe.vectors.any_format import load_vectors

# A model is anything with `wv`, of sawe or of gensim; so are the `KeyedVectors`.
VectorSource = KeyedVectors | StrPath | Any


class Pretrained(NamedTuple):
    """Input vectors and, if they are known, the output vectors of the same words."""

    inputs: KeyedVectors
    outputs: Floats | None


def check_vector_sources(source: object, output_source: object) -> None:
    """Refuse what cannot give vectors, without reading it."""
    if source is None and output_source is not None:
        raise ValueError("output_vectors goes with vectors; pass both")
    keyed_outputs = None if isinstance(output_source, np.ndarray) else output_source
    for name, each in (("vectors", source), ("output_vectors", keyed_outputs)):
        if not (each is None or is_path(each) or hasattr(each, "key_to_index") or hasattr(each, "wv")):
            raise TypeError(
                f"{name} must be KeyedVectors, a model or the path of a vector file, not {each!r:.80}"
            )


def read_pretrained(source: VectorSource, output_source: VectorSource | None) -> Pretrained:
    """The vectors in `source`. A model brings its own output vectors, unless others are given."""
    inputs, outputs = _keyed(source), getattr(source, "syn1neg", None)
    if isinstance(output_source, np.ndarray):
        outputs = output_source
    elif output_source is not None:
        given = _keyed(output_source)
        if missing := [key for key in inputs.index_to_key if key not in given.key_to_index]:
            raise ValueError(
                f"output_vectors lacks {len(missing):,} words of vectors, such as {missing[0]!r}"
            )
        outputs = given.vectors[[given.key_to_index[key] for key in inputs.index_to_key]]
    if outputs is not None and outputs.shape != inputs.vectors.shape:
        raise ValueError(f"vectors have shape {inputs.vectors.shape}, but output_vectors {outputs.shape}")
    if not all(all_finite(matrix) for matrix in (inputs.vectors, outputs) if matrix is not None):
        raise ValueError("the given vectors hold NaN or infinity; remove those rows")
    return Pretrained(inputs, outputs)


def _keyed(source: VectorSource) -> KeyedVectors:
    if isinstance(source, str | os.PathLike):
        return load_vectors(source)
    return source.wv if hasattr(source, "wv") else source
