"""A `VectorStore` as named arrays of a model file, and back."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.arrays import objects, offsets_of, ragged
from sawe.files.archive import Archive, all_finite, pack_keys, unpack_keys
from sawe.vectors.store import Store, VectorStore


def store_to_arrays(store: VectorStore, prefix: str) -> dict[str, NDArray[Any]]:
    """The arrays that hold `store`. It is refused if it could not be read back."""
    if problem := store._inconsistency():
        raise ValueError(f"cannot save these vectors: {problem}")
    arrays: dict[str, NDArray[Any]] = {"keys": pack_keys(store.index_to_key), "vectors": store.vectors}
    if not all_finite(store.vectors):
        raise ValueError("cannot save these vectors: they hold NaN or infinity")
    if np.any(store.vectors_lockf != 1):
        arrays["lockf"] = np.asarray(store.vectors_lockf, np.float32)
    for name, values in store.expandos.items():
        arrays.update(_attribute_to_arrays(name, values))
    return {_stem(prefix) + name: array for name, array in arrays.items()}


def store_from_archive(cls: type[Store], archive: Archive, prefix: str) -> Store:
    """The store that `store_to_arrays` wrote under `prefix`, checked."""
    stem = _stem(prefix)
    keys = unpack_keys(archive.array(f"{stem}keys", np.uint8, (None,)))
    store = cls._from_rows(keys, archive.array(f"{stem}vectors", np.floating, (len(keys), None)))
    if f"{stem}lockf" in archive.arrays:
        store.vectors_lockf = archive.array(f"{stem}lockf", np.float32, (None,))
    for array_name, array in archive.arrays.items():
        form, _, name = array_name.removeprefix(stem).partition(".")
        if not array_name.startswith(stem):
            continue
        if form == "numbers":
            store.expandos[name] = array
        elif form == "json":
            store.expandos[name] = objects(_decode_json(archive, array_name))
        elif form == "ragged":
            values = np.asarray(archive.array(array_name, array.dtype, (None,)))
            offsets = archive.array(f"{stem}offsets.{name}", np.int64, (len(keys) + 1,))
            store.expandos[name] = ragged(values, offsets)
    if problem := store._inconsistency():
        raise archive.invalid(problem)
    return store


def _stem(prefix: str) -> str:
    return f"{prefix.removesuffix('.')}."


def _attribute_to_arrays(name: str, values: NDArray[Any]) -> dict[str, NDArray[Any]]:
    if values.dtype.kind in "biuf":
        return {f"numbers.{name}": values}
    items = values.tolist()
    if items and all(isinstance(item, np.ndarray) and item.ndim == 1 for item in items):
        offsets = offsets_of(list(map(len, items)))
        return {f"ragged.{name}": np.concatenate(items), f"offsets.{name}": offsets}
    try:
        return {f"json.{name}": np.frombuffer(json.dumps(items).encode(), np.uint8)}
    except TypeError as error:
        raise TypeError(f"cannot save the attribute {name!r}: {error}; delete it from `expandos`") from None


def _decode_json(archive: Archive, array_name: str) -> list[Any]:
    try:
        return list(json.loads(archive.arrays[array_name].tobytes()))
    except ValueError, TypeError, RecursionError:
        raise archive.invalid(f"the array {array_name!r} is not a JSON list") from None
