"""Arrays with a value for each key, such as counts, kept in step with the keys."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.files.archive import Arrays
from sawe.support.arrays import Key, objects
from sawe.support.progress import logger


def resized(array: NDArray[Any], n_rows: int) -> NDArray[Any]:
    """`array` cut, or padded with zeros, to `n_rows`."""
    if len(array) >= n_rows:
        return array[:n_rows]
    return np.concatenate([array, np.zeros((n_rows - len(array), *array.shape[1:]), array.dtype)])


def set_values(attributes: Arrays, name: str, n_keys: int, rows: list[int], values: list[Any]) -> None:
    """Set some `rows` of an attribute, which is made or widened to hold them."""
    numeric = all(isinstance(value, int | float | np.number | np.bool_) for value in values)
    given = np.array(values) if numeric else objects(values)
    stored = resized(attributes.get(name, given[:0]), n_keys)
    if not np.can_cast(given.dtype, stored.dtype, "same_kind") or not stored.flags.writeable:
        stored = np.array(stored, np.result_type(stored.dtype, given.dtype))
    stored[rows], attributes[name] = given, stored


def fitted(attributes: Mapping[str, NDArray[Any]], keys: Sequence[Key], old_keys: Sequence[Key]) -> Arrays:
    """The values of the present `keys`. Users cut the keys and vectors by hand, and leave the rest."""
    found = {}
    for name, values in attributes.items():
        if len(values) == len(keys):
            found[name] = values
        elif len(values) == len(old_keys) and set(old_keys).issuperset(keys):
            old_rows = {key: row for row, key in enumerate(old_keys)}
            found[name] = values[[old_rows[key] for key in keys]]
        else:
            logger.warning("%r has %d values for %d keys, so it is left out", name, len(values), len(keys))
    return found
