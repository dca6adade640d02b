"""The default clusterer: a stream of ICEs leaves representatives, and senses are groups of them."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sawe.arrays import Counts, Floats
from sawe.checks import real_number, whole_number
from sawe.clusterers.base import Clusterer, Decision, Split
from sawe.contexts.recipe import ICE
from sawe.simd import cluster
from sawe.vectors.cosine import lengths, unit

N_PEEKED = 20
N_ROUNDS = 2  # of settling and grouping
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
    DECISION: ClassVar[Decision] = Decision(sharpness=12.0, half_evidence=0.12, least_prior=0.0)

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

    def split(self, ices: Floats, width: int, seed: int) -> Split | None:
        """Any columns past `width` are the ICEs' cores, by which representatives are then grouped."""
        n_kept = min(self.representatives, len(ices) // USES_PER_REPRESENTATIVE)
        if n_kept < 2:
            return None
        sums, counts = np.zeros((n_kept, ices.shape[1]), np.float32), np.zeros(n_kept, np.int64)
        cluster.absorb(ices, width, _peeked_cosine(ices, width), sums, counts)
        for _ in range(N_ROUNDS):
            sums, counts = self._grouped(*cluster.settle(ices, width, sums, counts), width)
            if len(counts) < 2:
                return None
        return self._senses(sums, counts, width)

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
        self._adopt(self._senses(*self._grouped(self._sums.copy(), self._counts.copy(), width), width))
        self.labels_ = self.predict(X)
        return self

    def _grouped(self, sums: Floats, counts: Counts, width: int) -> tuple[Floats, Counts]:
        fewest = max(FEWEST_USES, SMALLEST_SHARE * int(counts.sum()))
        n_groups = cluster.group(sums, counts, width % sums.shape[1], self._chosen(MOST_COST), fewest)
        return sums[:n_groups], counts[:n_groups]

    def _senses(self, sums: Floats, counts: Counts, width: int) -> Split | None:
        """Most words are used in several topics. Only if some lie really far apart are they senses."""
        core_width = sums.shape[1] - width  # which is that of an ICE's topic part
        topic = (core_width, 1 / (1 + self.ice.slots**2)) if core_width else (width, 1.0)
        if cluster.spread(sums, counts, *topic) <= self._chosen(LEAST_SPREAD):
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
