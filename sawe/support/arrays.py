"""The array types that cross module boundaries, and ragged arrays: flat values with offsets."""

from collections.abc import Callable, Collection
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
type Take = Callable[[NDArray[Any], Counts], NDArray[Any]]

_ROWS_AT_ONCE = 4096


def offsets_of(sizes: ArrayLike) -> Counts:
    """Where each of these runs starts when they are laid end to end, and where the last one ends."""
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def ranges(starts: Counts, sizes: Counts) -> Counts:
    """`range(start, start + size)` for each pair, end to end."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


def take_copy(array: NDArray[Any], rows: Counts) -> NDArray[Any]:
    """The usual `Take`."""
    taken: NDArray[Any] = array[rows]
    return taken


def take_in_place(array: NDArray[Any], rows: Counts) -> NDArray[Any]:
    """`array[rows]`, written over `array`. It needs little room if no row moves far towards the end."""
    lowest_to_come = np.minimum.accumulate(rows[::-1])[::-1]
    safe_cuts = np.flatnonzero(lowest_to_come >= np.arange(len(rows)))
    for start, stop in pairwise([*safe_cuts[::_ROWS_AT_ONCE].tolist(), len(rows)]):
        array[start:stop] = array[rows[start:stop]]
    return array[: len(rows)]


def objects(items: Collection[Any]) -> NDArray[np.object_]:
    """One element for each item, even where numpy would make rows of them."""
    return np.fromiter(items, object, len(items))


def ragged(values: NDArray[Any], offsets: Counts) -> NDArray[np.object_]:
    """A view of `values` for each run."""
    return objects([values[start:stop] for start, stop in pairwise(offsets.tolist())])
