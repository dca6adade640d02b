"""The array types that cross module boundaries, and ragged arrays: flat values with offsets."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]
type Ids = NDArray[np.int32]
type Counts = NDArray[np.int64]
type Bytes = NDArray[np.uint8]
type Mask = NDArray[np.bool_]

type Key = str | int


def offsets_of(sizes: ArrayLike) -> Counts:
    """Where each of these runs starts when they are laid end to end, and where the last one ends."""
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def ranges(starts: Counts, sizes: Counts) -> Counts:
    """`range(start, start + size)` for each pair, end to end."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


def objects(items: Collection[Any]) -> NDArray[np.object_]:
    """One element for each item, even where numpy would make rows of them."""
    return np.fromiter(items, object, len(items))


def ragged(values: NDArray[Any], offsets: Counts) -> NDArray[np.object_]:
    """A view of `values` for each run."""
    return objects([values[start:stop] for start, stop in pairwise(offsets.tolist())])
