"""The default clusterer: a stream of ICEs leaves representatives, and senses are groups of them."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sawe.arrays import Counts, Floats
from sawe.checks import real_number, whole_number
from sawe.clusterers.base import Clusterer, Decision, Split, sums_by_label
from sawe.contexts.recipe import ICE
from sawe.simd import cluster
from sawe.vectors.cosine import lengths, unit

N_PEEKED = 20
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
    DECISION: ClassVar[Decision] = Decision(sharpness=20.0, half_evidence=1.0, least_prior=0.1)

    granularity: float = 0.5
    representatives: int = 24
    ice: ICE = ICE()  # noqa: RUF009 (it is frozen)
    min_uses: int = 30
    max_words: int | None = None
    max_uses: int = 2000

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
        return self._group(*cluster.settle(ices, width, sums, counts), width)

    def partial_fit(self, X: ArrayLike, y: None = None) -> "Biscuit":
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
        self._adopt(self._group(self._sums, self._counts, width))
        self.labels_ = self.predict(X)
        return self

    def _group(self, sums: Floats, counts: Counts, width: int) -> Split | None:
        fineness = 2 * self.granularity - 1
        likeness, least_spread = 0.67 + 0.25 * fineness, 0.015 * (1 - fineness) ** 3
        fewest = max(FEWEST_USES, SMALLEST_SHARE * int(counts.sum()))
        labels, spread = cluster.group(sums, counts, width % sums.shape[1], likeness, fewest)
        if spread <= least_spread:
            return None
        totals, _ = sums_by_label(sums[:, :width], np.where(counts > 0, labels, -1))
        sizes = np.bincount(labels, counts).astype(np.int64)
        sizes = sizes[sizes > 0]
        biases = (TIGHTNESS_BONUS * lengths(totals) / sizes).astype(np.float32)
        return Split(unit(totals), biases, np.ones_like(sizes), sizes)

    def _rows_of(self, X: ArrayLike, is_first: bool = False) -> Floats:
        return unit(super()._rows_of(X, is_first))


def _peeked_cosine(ices: Floats, width: int) -> float:
    """The median cosine among the first ICEs, from |a - b|^2 = 2 - 2 cos."""
    squares = cluster.peek(np.ascontiguousarray(ices[:N_PEEKED, :width]))
    return 1 - float(squares[len(squares) // 2]) / 2 if len(squares) else -1.0
