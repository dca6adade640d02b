"""Cosines between plain arrays, and the rows where they are highest. A zero vector scores 0."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.support.arrays import Counts, Floats
from sawe.vectors._ranking import keep_best

type Matrix = NDArray[Any]
type Vector = NDArray[Any]

# The square of a shorter length underflows. Dividing by no less keeps every cosine within 1.
_TINY = np.sqrt(np.finfo(np.float32).tiny)
_BLOCK_ROWS = 512


def lengths(vectors: Matrix) -> Vector:
    """The Euclidean length along the last axis, in at least single precision."""
    squares = np.einsum("...i,...i->...", vectors, vectors, dtype=np.result_type(vectors.dtype, np.float32))
    result: Vector = np.sqrt(squares)
    return result


def divisors(norms: Vector) -> Vector:
    """`norms`, raised where they are too small to divide by."""
    return norms if norms.min(initial=1) >= _TINY else np.maximum(norms, _TINY)


def unit(vectors: Matrix) -> Matrix:
    """A copy of one vector, or of each row, scaled to length 1."""
    result: Matrix = np.asarray(vectors) / np.maximum(lengths(vectors), _TINY)[..., np.newaxis]
    return result


def cosine(first: Vector, second: Vector) -> np.float32:
    """The cosine of two vectors; double precision inside makes it exactly 1 for equal ones."""
    first, second = first.astype(np.float64), second.astype(np.float64)
    scale = (float(first.dot(first)) * float(second.dot(second))) ** 0.5
    return np.float32(first.dot(second) / scale if scale else 0)


def projections(vectors: Matrix, norms: Vector, query: Vector) -> Floats:
    """The product of `query` with each row scaled to length 1: the cosines, if `query` has length 1."""
    scores = np.asarray(vectors) @ query.astype(np.float32, copy=False)
    scores /= divisors(norms)
    return np.asarray(scores, np.float32)


def cosine_blocks(vectors: Matrix, norms: Vector, unit_queries: Matrix) -> Iterator[tuple[int, Floats]]:
    """Yield a first row and the cosines of all queries with a block of rows, which the next overwrites."""
    queries = np.ascontiguousarray(unit_queries, np.float32)
    scales = 1 / divisors(norms)[:, np.newaxis]
    room = np.empty(len(queries) * _BLOCK_ROWS, np.float32)
    for start in range(0, len(vectors), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        scaled = vectors[block] * scales[block]  # as one expression, these cost mypy a minute
        rows = scaled.astype(np.float32, copy=False)
        cosines = room[: len(queries) * len(rows)].reshape(len(queries), len(rows))
        yield start, np.matmul(queries, rows.T, out=cosines)


def best_rows(blocks: Iterable[tuple[int, Floats]], n_queries: int, n_best: int) -> tuple[Counts, Floats]:
    """Each query's best rows and their scores, best first, ties by row; -1 where rows ran out."""
    scores = np.full((n_queries, max(n_best, 1)), -np.inf, np.float32)
    rows = np.full(scores.shape, -1, np.int64)
    for first_row, block in blocks:
        keep_best(block, first_row, scores, rows)
    order = np.lexsort((rows, -scores))
    return np.take_along_axis(rows, order, axis=1), np.take_along_axis(scores, order, axis=1)


def best_of(scores: Floats, n_best: int) -> tuple[Counts, Floats]:
    """`best_rows` for one query's scores; fewer if they run out."""
    (rows,), (best,) = best_rows([(0, scores[np.newaxis])], 1, n_best)
    return rows[rows >= 0], best[rows >= 0]


def random_units(n_rows: int, size: int, seed: list[int]) -> Floats:
    """Rows of length 1 that point anywhere."""
    return unit(np.random.default_rng(seed).standard_normal((n_rows, size), np.float32))
