"""The published stream rules, which give each use a sense in the same pass that trains the vectors."""

from dataclasses import dataclass
from math import prod
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sawe._kernels import cluster, core
from sawe.clusterers.base import Clusterer, Plan, Sample, Split
from sawe.encoders import ICE, MEAN_ICE, Encoder
from sawe.files.archive import Arrays
from sawe.support.arrays import Floats, Ids, Mask
from sawe.support.checks import one_of, real_number, whole_number
from sawe.training.run import Run, Schedule
from sawe.vectors.cosine import unit
lazy from sawe.clusterers.live import LiveStream


@dataclass(kw_only=True)
class StreamClusterer(Clusterer):
    """A rule that sees each use once and decides at once. A word has up to `max_senses` senses."""

    SENSE_EPOCHS: ClassVar[int] = 5
    SENSE_ALPHA: ClassVar[float] = 0.02
    N_PEEKED: ClassVar[int] = 0
    N_COPIES: ClassVar[int] = 1  # of its state, at the peak of its memory

    max_senses: int = 16

    def check(self) -> None:
        super().check()
        whole_number("max_senses", self.max_senses, 1, cluster.MOST_SENSES)

    def threshold(self, first_ices: Floats) -> float:
        """The rule's one parameter, for a word whose first `N_PEEKED` ICEs are these."""
        return 0.0

    @property
    def reads_sense_vectors(self) -> bool:
        """Whether it compares a use with the senses' vectors, where those are in the space of the uses."""
        return False

    def state_shapes(self, n_words: int, width: int) -> dict[str, tuple[tuple[int, ...], type]]:
        """The shape and type of each array that the rule works on."""
        senses, room = (n_words, self.max_senses), getattr(self, "representatives", 0) + 1
        return {
            "counts": (senses, np.int64),
            "centres": ((*senses, width), np.float32),
            "representatives": ((*senses, room, width * (room > 1)), np.float32),
            "squares": ((*senses, room), np.float32),
            "n_kept": (senses, np.int32),
            "thresholds": ((n_words,), np.float32),
        }

    def new_state(self, n_words: int, width: int) -> Arrays:
        """The state before any use. Rows start on cache lines, which makes reading them a fifth faster."""
        return {
            name: core.aligned_zeros(prod(shape), 1).reshape(shape)
            if kind is np.float32
            else np.zeros(shape, kind)
            for name, (shape, kind) in self.state_shapes(n_words, width).items()
        }

    def outcome(self, state: Arrays, word: int, sense_vectors: Floats | None = None) -> Split | None:
        """The senses that `word` has in `state`; None if it has one."""
        n_senses = np.count_nonzero(state["counts"][word])
        if n_senses < 2:
            return None
        own = {name: array[word, :n_senses] for name, array in state.items() if array.ndim > 1}
        return self._senses_of(own if sense_vectors is None else {**own, "centres": sense_vectors[:n_senses]})

    def prepare(self, run: Run, encoder: Encoder, examined: Mask, passes: Schedule | None) -> Plan:
        if passes is None:
            return Plan(self.split, encoder)
        return LiveStream(self, run, encoder, examined).train(passes)

    def split(self, sample: Sample) -> Split | None:
        state = self._start(sample.vectors)
        self._assign(state, sample.vectors, np.random.default_rng(sample.seed))
        return self.outcome(state, 0)

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Stream the rows of `X` from a fresh start. `labels_` are the decisions as they were made."""
        vars(self).pop("_peeked", None)
        return self.partial_fit(X)

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Let more rows stream past, and set `labels_` for them."""
        is_first = not hasattr(self, "_peeked")
        rows = new_rows = self._rows_of(X, is_first)
        if is_first or len(self._peeked) < self.N_PEEKED:  # the threshold is not final yet, so start again
            rows = rows if is_first else np.concatenate([self._peeked, rows])
            self._peeked: Floats = rows[: self.N_PEEKED].copy()
            self._state, self._random = self._start(rows), np.random.default_rng(self.random_state)
        self.labels_ = self._assign(self._state, rows, self._random)[-len(new_rows) :]
        self._adopt(self.outcome(self._state, 0))
        return self

    def _senses_of(self, own: Arrays) -> Split:
        return Split.by_product(unit(own["centres"]), own["counts"])

    def _start(self, ices: Floats) -> Arrays:
        state = self.new_state(1, ices.shape[1])
        state["thresholds"][0] = self.threshold(ices[: self.N_PEEKED])
        return state

    def _assign(self, state: Arrays, ices: Floats, random: np.random.Generator) -> Ids:
        stream = cluster.Stream(self.NAME, **state, sense_vectors=None)
        return stream.assign(ices, np.zeros(len(ices), np.int32), random.random(len(ices)))


@dataclass(kw_only=True)
class _KeepsRepresentatives(StreamClusterer):
    representatives: int = 20

    def check(self) -> None:
        super().check()
        whole_number("representatives", self.representatives, 1, cluster.MOST_REPRESENTATIVES)

    def _senses_of(self, own: Arrays) -> Split:
        is_kept = np.arange(self.representatives + 1) < own["n_kept"][:, None]
        return Split.by_distance(own["representatives"][is_kept], is_kept.sum(axis=1), own["counts"])


@dataclass(kw_only=True)
class ClassicBiscuit(_KeepsRepresentatives):
    """Biscuit as first published: join the nearest representative's sense, or open one if none is near.

    Near is within this `quantile` of the distances among the word's first 20 ICEs. Each sense keeps up to
    `representatives` ICEs.
    """

    NAME: ClassVar[str] = "biscuit-classic"
    N_PEEKED: ClassVar[int] = 20
    N_COPIES: ClassVar[int] = 5  # it fills its room, which is copied on the way into the model

    max_senses: int = 5
    quantile: float = 0.5

    def check(self) -> None:
        super().check()
        real_number("quantile", self.quantile, 0, 1)

    def threshold(self, first_ices: Floats) -> float:
        distances = np.sqrt(cluster.peek(first_ices))
        return float(np.quantile(distances, self.quantile)) if len(distances) else np.inf


@dataclass(kw_only=True)
class DDCRP(_KeepsRepresentatives):
    """Draw a representative by its cosine, or a new sense with weight `gamma` / (uses so far + 1)."""

    NAME: ClassVar[str] = "ddcrp"

    gamma: float = 0.2

    def check(self) -> None:
        super().check()
        real_number("gamma", self.gamma, 0, 1e9)

    def threshold(self, first_ices: Floats) -> float:
        return self.gamma


@dataclass(kw_only=True)
class CRP(StreamClusterer):
    """Li and Jurafsky 2015: draw a sense by count * cosine, or a new one with weight `gamma`.

    The cosine is with the sense's vector, as published, or with the centre of its ICEs: if `by_centre`, on an
    array, and for ICEs that are not plain sums of output vectors. Negative sampling turns most cosines with
    a vector negative; if every weight is zero, the commonest sense is taken.
    """

    NAME: ClassVar[str] = "crp"

    gamma: float = 0.3
    by_centre: bool = False

    def check(self) -> None:
        super().check()
        one_of("by_centre", self.by_centre, (False, True))
        real_number("gamma", self.gamma, 0, 1e9)

    def threshold(self, first_ices: Floats) -> float:
        return self.gamma

    @property
    def reads_sense_vectors(self) -> bool:
        return not self.by_centre


@dataclass(kw_only=True)
class SequentialKMeans(StreamClusterer):
    """The first uses are the `max_senses` centres. Each later one joins the nearest, a running mean."""

    NAME: ClassVar[str] = "sequential-kmeans"

    max_senses: int = 5

    def _senses_of(self, own: Arrays) -> Split:
        return Split.by_distance(own["centres"].copy(), np.ones_like(own["counts"]), own["counts"])


@dataclass(kw_only=True)
class MSSG(StreamClusterer):
    """Neelakantan et al. 2014: sequential k-means by cosine, on the plain mean of the context."""

    NAME: ClassVar[str] = "mssg"

    ice: ICE = MEAN_ICE
    max_senses: int = 3


@dataclass(kw_only=True)
class NPMSSG(StreamClusterer):
    """MSSG that opens a sense when the best cosine is under `min_cosine`, the paper's lambda.

    Plain means of trained vectors all point much the same way, so the published -0.5 splits no word. By
    default it is the lowest quarter of the cosines among the word's first 20 ICEs.
    """

    NAME: ClassVar[str] = "np-mssg"
    N_PEEKED: ClassVar[int] = 20

    ice: ICE = MEAN_ICE
    min_cosine: float | None = None

    def check(self) -> None:
        super().check()
        real_number("min_cosine", self.min_cosine or 0, -1, 1)

    def threshold(self, first_ices: Floats) -> float:
        if self.min_cosine is not None:
            return self.min_cosine
        cosines = 1 - cluster.peek(unit(first_ices[first_ices.any(axis=1)])) / 2
        return float(np.quantile(cosines, 0.25)) if len(cosines) else -1.0
