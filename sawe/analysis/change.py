"""How far the uses of a word differ between groups. Documents are the units, so that one cannot decide."""

from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from sawe._kernels import padded_width
from sawe.corpus._uses import sum_rows
from sawe.support.arrays import Counts, Doubles, Floats, offsets_of

USES_COMPARED = 1000
N_RESAMPLES = 400
_BUNDLES = 40  # of whole documents, in each group
_MOST_WEIGHT = 3  # of a bundle, in times the median of its group
_STANDARD_ERRORS = 2.0
_LEAST_GROWTH = 3


class Change(NamedTuple):
    """A word's shift with its 95% interval, and the keys that the last group has gained or lost."""

    word: Any
    shift: float
    low: float
    high: float
    gained: list[str]
    lost: list[str]


class Likeness:
    """The likeness of a word's uses, summed for each pair of bundles of documents.

    Two uses are alike by their squared cosine, so those that a fine clustering would put together count
    most. Unlike a clustering, that does not turn on a seed. Pairs within a document are left out.
    """

    def __init__(self, vectors: Floats, groups: Counts, documents: Counts) -> None:
        has_context = vectors.any(axis=1)
        vectors, groups = vectors[has_context], groups[has_context]
        units, unit_of_use = np.unique(groups << 40 | documents[has_context], return_inverse=True)
        nth = np.arange(len(units)) - np.searchsorted(units, units >> 40 << 40)
        bundles, bundle_of_unit = np.unique((units >> 40) * _BUNDLES + nth % _BUNDLES, return_inverse=True)
        owners, is_first = bundle_of_unit[unit_of_use], np.diff(bundles // _BUNDLES, prepend=-1) > 0
        self.groups, self.firsts = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
        sizes = np.bincount(owners).astype(float)
        middles = self.firsts + (np.bincount(self.groups) - 1) // 2
        usual = sizes[np.lexsort((sizes, self.groups))][middles]
        self.sizes = np.minimum(sizes, _MOST_WEIGHT * usual[self.groups])
        scales = self.sizes / sizes
        self.sums = _likeness_by_owner(vectors, owners, len(sizes)) * np.outer(scales, scales)
        np.fill_diagonal(self.sums, 0)

    def shift(self) -> float:
        """What chance does not explain of the distance: that, less two standard errors."""
        distance, error = self._distance(np.ones(len(self.sizes)))
        return float(np.clip(distance - _STANDARD_ERRORS * error, 0, 1))

    def interval(self) -> tuple[float, float]:
        """Of `shift`, when each group's documents are drawn again."""
        margin = _STANDARD_ERRORS * self._distance(np.ones(len(self.sizes)))[1]
        draws = [self._distance(times)[0] - margin for times in resampled(self.groups)]
        low, high = np.quantile(draws, [0.025, 0.975]).clip(0, 1).tolist()
        return min(low, self.shift()), max(high, self.shift())

    def _distance(self, times: Doubles) -> tuple[float, float]:
        """1 - likeness across groups / likeness within them; and its standard error if groups are alike."""
        pairs = np.outer(times * self.sizes, times * self.sizes)
        np.fill_diagonal(pairs, 0)
        n_pairs, sums = self._by_group(pairs), self.sums * np.outer(times, times)
        weights = np.bincount(self.groups, times * self.sizes) * (n_pairs.diagonal() > 0)
        across = np.outer(weights, weights) * (1 - np.eye(len(weights)))
        if not across.any():
            return 0, 0
        across, means = across / across.sum(), self._by_group(sums) / np.maximum(n_pairs, 1)
        within = float(across.sum(axis=1) @ means.diagonal())
        if within <= 0:
            return 0, 0
        contrast = (np.diag(across.sum(axis=1)) - across) / np.maximum(n_pairs, 1)
        # What is left of each sum without what its two bundles have in common with any other.
        own = (sums.sum(axis=1) / np.maximum(pairs.sum(axis=1), 1))[:, None]
        rest = sums - pairs * (own + own.T - sums.sum() / pairs.sum())
        variance = 2 * float((contrast**2 * self._by_group(rest**2)).sum())
        return 1 - float((across * means).sum()) / within, variance**0.5 / within

    def _by_group(self, cells: Doubles) -> Doubles:
        return np.add.reduceat(np.add.reduceat(cells, self.firsts, axis=1), self.firsts)


def resampled(groups: Counts) -> Any:
    """How often each document is drawn, with replacement within its group, in each of `N_RESAMPLES`."""
    rng, sizes = np.random.default_rng(0), np.bincount(groups)
    firsts = np.searchsorted(groups, groups)  # `groups` never falls
    for _ in range(N_RESAMPLES):
        yield np.bincount(firsts + rng.integers(sizes[groups]), minlength=len(groups)).astype(float)


def resampled_shares(labels: Counts, groups: Counts, documents: Counts, shape: tuple[int, int]) -> Doubles:
    """A table of groups by senses for each resample. A group with the word in one document is all NaN."""
    units, unit_of_use = np.unique(groups << 40 | documents, return_inverse=True)
    cells = csr_array(
        (np.ones(len(labels)), (groups * shape[1] + labels, unit_of_use)), (np.prod(shape), len(units))
    )
    counts = np.array([(cells @ times).reshape(shape) for times in resampled(units >> 40)])
    has_several = np.bincount(units >> 40, minlength=shape[0]) > 1
    shares: Doubles = counts / np.where(has_several, counts.sum(axis=2), np.nan)[..., None]
    return shares


def gained_and_lost(shares: Doubles, draws: Doubles) -> tuple[list[int], list[int]]:
    """The senses whose share surely rose, or fell, threefold from the first group with uses to the last."""
    known = np.flatnonzero(~np.isnan(draws[0, :, 0])).tolist()
    if len(known) < 2:
        return [], []

    def grown(start: int, end: int) -> list[int]:
        is_sure = np.quantile(draws[:, end] - draws[:, start], 0.025, axis=0) > 0
        return np.flatnonzero(is_sure & (shares[end] >= _LEAST_GROWTH * shares[start])).tolist()

    return grown(known[0], known[-1]), grown(known[-1], known[0])


def _likeness_by_owner(vectors: Floats, owners: Counts, n_owners: int) -> Floats:
    """For each pair of owners, the sum over their uses. The kernel needs whole registers of both."""
    rows = np.zeros((padded_width(len(vectors)), vectors.shape[1]), np.float32)
    rows[: len(vectors)] = vectors
    sums = rows @ rows.T
    np.square(np.maximum(sums, 0, out=sums), out=sums)
    order, offsets = np.argsort(owners), offsets_of(np.bincount(owners, minlength=padded_width(n_owners)))
    for _ in range(2):
        sums = np.ascontiguousarray(sum_rows(sums, sums.shape[1], order, offsets).T)
    return sums[:n_owners, :n_owners]
