"""The default clusterer: a stream of ICEs leaves representatives, and senses are groups of them."""

import math
from copy import copy
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sawe._kernels import cluster
from sawe.clusterers.base import Clusterer, Decision, Plan, Sample, Split
from sawe.clusterers.calibration import CONTEXTUAL, STATIC, homonym_separation
from sawe.corpus._uses import independent
from sawe.encoders import ICE, Encoder
from sawe.support.arrays import Counts, Doubles, Floats, Mask
from sawe.support.checks import real_number, whole_number
from sawe.training.run import Run, Schedule
from sawe.vectors.cosine import unit

N_PEEKED = 20
USES_PER_REPRESENTATIVE = 5
# At granularity 0, 0.5 and 1: the part of a word's dearest merge at which its tree is cut,
# and the part of a plain homonym's separation that its senses must reach.
CUT, BAR = (0.7, 0.5, 0.3), (0.9, 0.6, 0.2)
DOUBT = 0.06  # how far a word's separation moves between seeds, as a part of a plain homonym's


@dataclass(kw_only=True)
class Biscuit(Clusterer):
    """Finds how many senses a word has, and which. `docs/algorithm.md` explains how.

    Parameters
    ----------
    granularity
        From 0, for homonyms only, to 1, for fine shades of meaning.
    n_senses
        Give each word this many senses, if it has the uses for them, and do not ask how many it has.
    representatives
        The most that a word keeps while its uses stream past.

    The other options are those of `Clusterer`.
    """

    NAME: ClassVar[str] = "biscuit"
    SENSE_EPOCHS: ClassVar[int] = 0  # its senses get their vectors from their ICEs
    DECISION: ClassVar[Decision] = Decision(sharpness=12.0, half_evidence=0.12)
    SKIPS_FUNCTION_WORDS: ClassVar[bool] = True

    granularity: float = 0.5
    n_senses: int | None = None
    representatives: int = 16
    ice: ICE = ICE()  # noqa: RUF009 (it is frozen)
    min_uses: int = 30
    max_words: int | None = None
    max_uses: int = 1300

    _regime, _of_homonyms = STATIC, np.array(STATIC.usual)

    def check(self) -> None:
        super().check()
        real_number("granularity", self.granularity, 0, 1)
        whole_number("representatives", self.representatives, 2, cluster.MOST_REPRESENTATIVES)
        if self.n_senses is not None:
            whole_number("n_senses", self.n_senses, 1, cluster.MOST_SENSES)

    def prepare(self, run: Run, encoder: Encoder, examined: Mask, passes: Schedule | None) -> Plan:
        """Learn how far apart the meanings of a homonym lie in this corpus."""
        calibrated, plain = copy(self), Biscuit()
        calibrated._regime = plain._regime = regime = CONTEXTUAL if encoder.IS_CONTEXTUAL else STATIC
        if examined.any() and not self.n_senses:
            calibrated._of_homonyms = homonym_separation(run, encoder, regime, plain.senses_if_any)
        return Plan(calibrated.split, encoder)

    def split(self, sample: Sample) -> Split | None:
        """Most words are used in several topics. Only if those lie nearly as far apart as the meanings
        of a homonym are they senses.
        """
        split, separation = self.senses_if_any(sample)
        if self.n_senses:
            return split
        excess = (separation / self._of_homonyms * self._regime.weights).max() - self._chosen(BAR)
        confidence = 1 / (1 + math.exp(-excess / DOUBT)) if split else 0.0
        return (split if split and excess > 0 else Split.whole(sample))._replace(confidence=confidence)

    def senses_if_any(self, sample: Sample) -> tuple[Split | None, Doubles]:
        """The senses that a word has if it has several, and how far apart they lie."""
        kept = independent(sample.windows) if sample.windows.size else slice(None)
        ices = sample.vectors[kept]
        most = min(max(self.representatives, 2 * (self.n_senses or 0)), cluster.MOST_REPRESENTATIVES)
        n_kept = min(most, max(len(ices) // USES_PER_REPRESENTATIVE, min(self.n_senses or 0, len(ices))))
        if n_kept < 2:
            return None, np.zeros(1)
        sums = np.zeros((n_kept, ices.shape[1]), np.float32)
        cluster.absorb(ices, _peeked_cosine(ices), sums, np.zeros(n_kept, np.int64))
        cores = sample.cores[kept] if sample.cores.size else ices
        groups = cluster.Groups(ices, cores, sums)
        groups.settle(4)
        groups.cut(self._chosen(CUT) * self._regime.cut, self.n_senses or 0)
        groups.settle(1)
        if len(groups) < 2:
            return None, np.zeros(1)
        sums, counts = groups.totals()
        biases = np.log(counts, dtype=np.float32) / (2 * cluster.GROUP_SHARPNESS)  # as they settled
        split = Split(unit(sums), biases, np.ones(len(sums), np.int64), np.ceil(counts).astype(np.int64))
        if self._regime is CONTEXTUAL:
            return split, np.array([groups.separation(), contrast(cores, split.nearest(ices))])
        return split, np.array([groups.separation()])

    def _rows_of(self, X: ArrayLike, is_first: bool = False) -> Floats:
        rows = unit(super()._rows_of(X, is_first))
        if is_first:
            self._random = np.random.default_rng(self.random_state)
            self._kept: Floats = rows[:0]
            self._lots: Floats = np.zeros(0, np.float32)
        return rows

    def partial_fit(self, X: ArrayLike, y: None = None) -> Biscuit:
        """Let more rows stream past. It keeps an even sample of `max_uses` of them, and clusters those."""
        rows = self._rows_of(X, is_first=not hasattr(self, "_lots"))
        lots = np.append(self._lots, self._random.random(len(rows), np.float32))
        drawn = np.sort(np.argsort(lots, kind="stable")[: self.max_uses])
        self._kept, self._lots = np.concatenate([self._kept, rows])[drawn], lots[drawn]
        self._fit_rows(self._kept)
        self.labels_ = self._nearest(rows)
        return self

    def _chosen(self, values: tuple[float, float, float]) -> float:
        coarse, usual, fine = values
        return usual + abs(2 * self.granularity - 1) * ((coarse if self.granularity < 0.5 else fine) - usual)


def contrast(vectors: Floats, labels: Counts) -> float:
    """The squared distance between two groups' means over the spread within them, averaged by size.

    Unlike a cosine it ignores what all uses share, which for a transformer is most of a rare word's vector.
    """
    members = np.eye(labels.max() + 1)[labels]
    members = members[:, members.sum(axis=0) > 1]
    sums, sizes = members.T @ vectors, members.sum(axis=0)
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    dots = (sums @ sums.T - np.diag(np.square(vectors).sum(axis=1) @ members)) / pairs  # of different uses
    within = np.add.outer(dots.diagonal(), dots.diagonal())
    np.fill_diagonal(pairs, 0)
    return float((pairs * (within - 2 * dots) / np.maximum(2 - within, 1e-3)).sum() / max(pairs.sum(), 1))


def _peeked_cosine(ices: Floats) -> float:
    """The median cosine among the first ICEs, from |a - b|^2 = 2 - 2 cos."""
    squares = cluster.peek(ices[:N_PEEKED])
    return 1 - float(squares[len(squares) // 2]) / 2
