"""The default clusterer: a stream of ICEs leaves representatives, and senses are groups of them."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sawe._kernels import cluster
from sawe.clusterers.base import Clusterer, Decision, Sample, Split
from sawe.corpus._uses import independent
from sawe.encoders import ICE
from sawe.support.arrays import Counts, Floats
from sawe.support.checks import real_number, whole_number
from sawe.vectors.cosine import lengths, unit

N_PEEKED = 20
MOST_COST, LEAST_SPREAD = (0.4, 0.3, 0.17), (0.09, 0.037, 0.0)  # at granularity 0, 0.5 and 1
USES_PER_REPRESENTATIVE = 5
FEWEST_USES, SMALLEST_SHARE = 5, 0.01
TIGHTNESS_BONUS = 0.2  # the cosine alone lets a diffuse sense take the edges of a tight one


@dataclass(kw_only=True)
class Biscuit(Clusterer):
    """Finds how many senses a word has, and which. `docs/algorithm.md` explains how.

    Parameters
    ----------
    granularity
        From 0, for homonyms only, to 1, for fine shades of meaning.
    representatives
        The most that a word keeps while its uses stream past.

    The other options are those of `Clusterer`.
    """

    NAME: ClassVar[str] = "biscuit"
    SENSE_EPOCHS: ClassVar[int] = 0  # its senses get their vectors from their ICEs
    DECISION: ClassVar[Decision] = Decision(sharpness=12.0, half_evidence=0.12)
    SKIPS_FUNCTION_WORDS: ClassVar[bool] = True

    granularity: float = 0.5
    representatives: int = 16
    ice: ICE = ICE()  # noqa: RUF009 (it is frozen)
    min_uses: int = 30
    max_words: int | None = None
    max_uses: int = 1300

    def check(self) -> None:
        super().check()
        real_number("granularity", self.granularity, 0, 1)
        whole_number("representatives", self.representatives, 2, cluster.MOST_REPRESENTATIVES)

    def split(self, sample: Sample) -> Split | None:
        """Representatives are found by the vectors, and grouped by the cores if there are any."""
        kept = independent(sample.windows) if sample.windows.size else slice(None)
        both, width = np.hstack([sample.vectors, sample.cores])[kept], sample.vectors.shape[1]
        n_kept = min(self.representatives, len(both) // USES_PER_REPRESENTATIVE)
        if n_kept < 2:
            return None
        sums, counts = np.zeros((n_kept, both.shape[1]), np.float32), np.zeros(n_kept, np.int64)
        cluster.absorb(both, width, _peeked_cosine(both, width), sums, counts)
        topic = sample.cores.shape[1] or width
        square = float(np.square(both[:N_PEEKED, :topic]).sum(axis=1).max()) or 1
        return self._senses(*cluster.settle(both, width, sums, counts), width, topic, square)

    def partial_fit(self, X: ArrayLike, y: None = None) -> Biscuit:
        """Let more rows stream past. Unlike `fit`, it cannot go back over earlier rows to settle them."""
        is_first = not hasattr(self, "_peeked")
        rows = self._rows_of(X, is_first)
        width = rows.shape[1]
        if is_first or len(self._peeked) < N_PEEKED:  # the threshold is not final yet, so start again
            rows = rows if is_first else np.concatenate([self._peeked, rows])
            self._peeked: Floats = rows[:N_PEEKED].copy()
            self._sums = np.zeros((self.representatives, width), np.float32)
            self._counts = np.zeros(self.representatives, np.int64)
        cluster.absorb(rows, width, _peeked_cosine(self._peeked, width), self._sums, self._counts)
        self._adopt(self._senses(self._sums.copy(), self._counts.copy(), width, width, 1))
        self.labels_ = self.predict(X)
        return self

    def _senses(self, sums: Floats, counts: Counts, width: int, topic: int, square: float) -> Split | None:
        """Most words are used in several topics. Only if some lie really far apart are they senses."""
        fewest = max(FEWEST_USES, SMALLEST_SHARE * int(counts.sum()))
        n_groups = cluster.group(sums, counts, width % sums.shape[1], self._chosen(MOST_COST), fewest)
        sums, counts = sums[:n_groups], counts[:n_groups]
        if n_groups < 2 or cluster.spread(sums, counts, topic, square) <= self._chosen(LEAST_SPREAD):
            return None
        biases = (TIGHTNESS_BONUS * lengths(sums[:, :width]) / counts).astype(np.float32)
        return Split(unit(sums[:, :width]), biases, np.ones_like(counts), counts)

    def _chosen(self, values: tuple[float, float, float]) -> float:
        return float(np.interp(self.granularity, (0, 0.5, 1), values))

    def _rows_of(self, X: ArrayLike, is_first: bool = False) -> Floats:
        return unit(super()._rows_of(X, is_first))


def _peeked_cosine(ices: Floats, width: int) -> float:
    """The median cosine among the first ICEs, from |a - b|^2 = 2 - 2 cos."""
    squares = cluster.peek(np.ascontiguousarray(ices[:N_PEEKED, :width]))
    return 1 - float(squares[len(squares) // 2]) / 2 if len(squares) else -1.0
