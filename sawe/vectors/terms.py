"""What a query is made of: keys and vectors, alone or several, with or without weights."""

from collections.abc import Iterable
from typing import Any, TypeGuard

import numpy as np

from sawe.support.arrays import Key
from sawe.vectors.cosine import Vector

type Term = Key | Vector
type Terms = Term | Iterable[Term | tuple[Term, float]] | None

KEY_TYPES = (str, int, np.integer)


def is_key(value: object) -> TypeGuard[Key]:
    """Whether `value` is one key, as opposed to a vector or several keys."""
    return isinstance(value, KEY_TYPES)


def is_vector(term: object) -> bool:
    """Whether one term is meant as a vector."""
    return isinstance(term, np.ndarray | list)


def checked_vector(term: Any, size: int) -> Vector:
    """A term as an array of `size` finite numbers."""
    vector = np.asarray(term)
    if vector.shape != (size,) or vector.dtype.kind not in "fiu":
        raise ValueError(
            f"expected a key or a vector of {size} numbers, not {vector.dtype} of shape {vector.shape}"
        )
    if not np.isfinite(vector).all():
        raise ValueError("the query vector holds NaN or infinity")
    return vector


def listed(terms: Any) -> list[Any]:
    """One key, one vector, one (key, weight) or several of them, as a list."""
    if terms is None:
        return []
    is_floats = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    is_pair = isinstance(terms, tuple) and _has_weight(terms) and isinstance(terms[1], float | np.floating)
    return [terms] if is_key(terms) or is_floats or is_pair else list(terms)


def weighted(positive: Terms, negative: Terms) -> tuple[tuple[Any, ...], tuple[float, ...]]:
    """All the terms, and their weights: 1 or -1 where none is given."""
    pairs = [
        item if _has_weight(item) else (item, sign)
        for items, sign in ((positive, 1.0), (negative, -1.0))
        for item in listed(items)
    ]
    if not pairs:
        raise ValueError("cannot search without a key or a vector; pass positive= or negative=")
    terms, weights = zip(*pairs, strict=True)
    return terms, weights


def _has_weight(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and not isinstance(item[0], float | np.floating)
