"""What every encoder is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from sawe.corpus.contexts import Contexts
from sawe.files.archive import Archive, State
from sawe.support.arrays import Floats, Ids, Mask
from sawe.training.run import Run


class Encoding(NamedTuple):
    """A row for each use. Vectors are padded with zeros to a multiple of 16 floats."""

    vectors: Floats  # of length 1; zero for a use without context
    evidence: Floats  # how much the context says: 0 for nothing, about 1 for an average word's worth
    cores: Floats  # a second view, of what is related to the word; no columns if there is none


class Encoder(ABC):
    """Turns uses of words into unit vectors. It is frozen, so that later training moves no decision."""

    IS_CONTEXTUAL: ClassVar[bool] = False  # it reads text: slowly, and on threads of its own
    USES_AT_ONCE: ClassVar[int] = 2048  # their vectors stay in cache

    @property
    @abstractmethod
    def width(self) -> int:
        """The floats in a vector."""

    @property
    @abstractmethod
    def reach(self) -> int:
        """The farthest token that can change a vector."""

    @property
    def most_uses(self) -> int:
        """Of one word, that it can afford to read."""
        return 2**62

    @abstractmethod
    def encode(self, contexts: Contexts, with_cores: bool = False) -> Encoding:
        """A row for each use. Any thread may call it."""

    @abstractmethod
    def encode_definition(self, words: Ids) -> Floats:
        """Where the vectors point of uses that are about `words`."""

    def encode_windows(self, windows: Ids, with_cores: bool = False) -> Encoding:
        """The use in the middle of each row."""
        return self.encode(Contexts.of_windows(windows), with_cores)

    def encode_merged(self, contexts: Contexts, major: int, minor: int) -> Encoding:
        """Uses of two words, with cores, as if they were one word; `major` has two thirds of them."""
        windows = contexts.windows(self.reach)
        return self.encode_windows(np.where(windows == minor, np.int32(major), windows), with_cores=True)

    def sense_vectors(self, vectors: Floats, of_senses: Floats, of_words: Floats) -> Floats:
        """From the word's vector, and the sums of a sense's and the word's cores; a row for each sense."""
        return vectors

    def following(self, outputs: Floats) -> Self:
        """One that reads these output vectors while they train; itself, if it reads none."""
        return self


class StaticEncoder(Encoder):
    """One that is made of a model's word vectors, and serves all words that have no transformer.

    A subclass is listed in `ENCODERS` under its `KIND`, by which a model file finds it again.
    """

    KIND: ClassVar[str]

    @property
    def reads_outputs(self) -> bool:
        """Whether it is made of the output vectors of negative sampling."""
        return False

    @abstractmethod
    def extended(self, run: Run) -> Self:
        """For a vocabulary that has grown."""

    @abstractmethod
    def state(self) -> State:
        """What `from_archive` reads."""

    @classmethod
    @abstractmethod
    def from_archive(cls, archive: Archive, meta: dict[str, Any], n_words: int, vector_size: int) -> Self:
        """The saved encoder, checked before any kernel sees it."""

    def function_words(self, run: Run) -> Mask:
        """The words that go with any context, as far as it can tell."""
        return np.zeros(len(run.inputs), bool)


# Builds an encoder once the word passes are done. `ICE` is one.
type Recipe = Callable[[Run], StaticEncoder]
