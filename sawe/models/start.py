"""What the first training of a `SenseWord2Vec` starts from: any given vectors, and enough passes."""

import os
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sawe.corpus.numbered import Corpus
from sawe.corpus.vocabulary import TrimRule
from sawe.files.archive import all_finite
from sawe.files.atomic import StrPath
from sawe.files.streams import is_path
from sawe.support.arrays import Floats
from sawe.support.messages import Message, Option
from sawe.training.trainer import Objective
from sawe.vectors import KeyedVectors, load_vectors

DEFAULT_EPOCHS, _MOST_EPOCHS = 5, 200
_ENOUGH_TOKENS = 1_500_000  # in one pass, after subsampling
_ENOUGH_GIVEN = 0.9  # of those tokens

type VectorSource = Any  # a path, `KeyedVectors`, or a model that has them as `wv`; of sawe or of gensim


class Pretrained(NamedTuple):
    """Input vectors and, if they are known, the output vectors of the same words."""

    inputs: KeyedVectors
    outputs: Floats | None


@dataclass
class Start:
    """The constructor's arguments that only the first training needs."""

    vectors: VectorSource | None = None
    output_vectors: VectorSource | None = None
    vector_size: int | None = None
    trim_rule: TrimRule | None = None
    checkpoint: StrPath | None = None
    chooses_epochs: bool = False
    finds_phrases: bool = False
    keep: Any = None  # a model, or its path
    is_unfinished: bool = False

    def __post_init__(self) -> None:
        if self.vectors is None and self.output_vectors is not None:
            raise ValueError("output_vectors goes with vectors; pass both")
        keyed_outputs = None if isinstance(self.output_vectors, np.ndarray) else self.output_vectors
        for name, each in (("vectors", self.vectors), ("output_vectors", keyed_outputs)):
            if not (each is None or is_path(each) or hasattr(each, "key_to_index") or hasattr(each, "wv")):
                raise TypeError(f"{name} must be KeyedVectors, a model or a path, not {each!r:.80}")
        if not (self.trim_rule is None or callable(self.trim_rule)):
            raise TypeError(f"trim_rule must be a function, not {self.trim_rule!r}")

    def given_vectors(self, corpus: Corpus, epochs: int) -> Pretrained | None:
        """The `vectors`, if there are any and they can serve."""
        if self.vectors is None:
            return None
        inputs, outputs = given = _read(self.vectors, self.output_vectors)
        if self.vector_size not in (None, inputs.vector_size):
            size = t"{Option('vector_size')} is {self.vector_size}, but vectors has {inputs.vector_size}"
            raise ValueError(Message(size, "omit it"))
        if inputs.key_to_index.keys().isdisjoint(corpus.words):
            raise ValueError("no word of the corpus is among the given vectors; check the tokenizer and case")
        if outputs is None and not epochs:
            problem = "without output_vectors, a word pass has to fit them"
            raise ValueError(Message(problem, t"set {Option('epochs')} to 1 or more"))
        return given


def enough_epochs(objective: Objective, gains: Floats) -> int:
    """Five, or more for a small corpus; but one if locked vectors cover nearly all that is trained on."""
    kept = objective.counts * objective.keep_probabilities()
    if kept @ np.broadcast_to(gains == 0, len(kept)) >= _ENOUGH_GIVEN * kept.sum():
        return 1
    return min(int(DEFAULT_EPOCHS * max(_ENOUGH_TOKENS / max(kept.sum(), 1), 1) ** 0.5), _MOST_EPOCHS)


def _read(source: VectorSource, output_source: VectorSource | None) -> Pretrained:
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
    vectors: KeyedVectors = source.wv if hasattr(source, "wv") else source
    return vectors
