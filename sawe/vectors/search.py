"""The rows nearest to one query: a quick pass bounds every cosine, and the few rows that may win are scored.

The quickest pass reads a sketch of the matrix. Users edit the matrix in place without telling anyone, so a
sketch is made only while nothing else refers to the matrix's memory, and dropped whenever it is handed out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sawe._kernels import cluster
from sawe.support.arrays import Counts, Floats
from sawe.vectors._ranking import is_sole_holder
from sawe.vectors.cosine import Vector, best_of, divisors, projections

_SEARCHES_BEFORE_SKETCH = 12  # which together cost about as much as making it
_ROWS_PER_SCORE = 16  # scoring one row costs as much as passing over this many


@dataclass
class _Untouched:
    """A time in which the matrix has not been handed out."""

    n_searches: int = 0
    sketch: cluster.Sketch | None = None


class SearchedMatrix:
    """Holds a matrix, and knows when others could change it. Any number of threads may search at once."""

    def __init__(self, matrix: Floats) -> None:
        self._held = [matrix]
        self._untouched: _Untouched | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return SearchedMatrix, (self.lend(),)

    def lend(self) -> Floats:
        """The matrix, to keep or to edit."""
        matrix = self._held[0]  # first, so that a search in between sees this reference
        self._untouched = None
        return matrix

    def glance(self) -> Floats:
        """The matrix, for a caller that neither edits it nor hands out a view of it."""
        return self._held[0]

    def nearest(self, query: Vector, norms: Vector, rows: slice, n_best: int) -> tuple[Counts, Floats]:
        """`best_of` the cosines of `rows` with a unit `query`. They do not depend on which pass ran."""
        lengths = divisors(norms[rows])

        def scores_of(places: Counts) -> Floats:
            products = np.einsum("ij,j->i", self.glance()[rows][places], query, dtype=np.float64)
            return np.asarray(products / lengths[places], np.float32)

        for ceilings in self._ceilings(query, lengths, rows):
            likeliest = best_of(ceilings, n_best)[0]
            bar = scores_of(likeliest).min(initial=np.inf) if len(likeliest) == n_best else -np.inf
            places = np.flatnonzero(~(ceilings < bar))
            if len(places) <= n_best + len(lengths) // _ROWS_PER_SCORE:
                break
        best, scores = best_of(scores_of(places), n_best)
        return places[best] + rows.start, scores

    def _ceilings(self, query: Vector, lengths: Vector, rows: slice) -> Iterator[Floats]:
        """Ever closer bounds on the cosines."""
        is_most = 2 * len(lengths) > len(self.glance())
        if is_most and np.isfinite(query).all() and (sketch := self._sketch()) is not None:
            products = sketch.ceilings(np.ascontiguousarray(query, np.float32))[rows]
            yield np.divide(products, lengths, out=products)
        yield projections(self.glance()[rows], lengths, query) + len(query) * np.finfo(np.float32).eps

    def _sketch(self) -> cluster.Sketch | None:
        if (time := self._untouched) is None:  # a local, as another thread may end it
            time = self._untouched = _Untouched()
        time.n_searches += 1
        is_due = time.sketch is None and time.n_searches > _SEARCHES_BEFORE_SKETCH
        if is_due and is_sole_holder(self._held) and _can_be_sketched(self.glance()):
            time.sketch = cluster.Sketch(self.glance())
        return time.sketch


def _can_be_sketched(matrix: Floats) -> bool:
    is_plain = matrix.dtype == np.float32 and matrix.flags.c_contiguous and matrix.flags.aligned
    return is_plain and 0 < matrix.shape[1] <= cluster.WIDEST_SKETCH
