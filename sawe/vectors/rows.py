"""Keyed vectors as plain data, which every file format reads and writes."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sawe.files.archive import Archive, Arrays, all_finite, pack_keys, unpack_keys
from sawe.support.arrays import Floats, Key, objects, offsets_of, ragged
from sawe.support.progress import logger


@dataclass(eq=False)
class Rows:
    """The fields are those of `KeyedVectors`."""

    keys: list[Key]
    vectors: Floats
    expandos: Arrays = field(default_factory=dict)
    lockf: Floats = field(default_factory=lambda: np.ones(1, np.float32))

    def inconsistency(self) -> str | None:
        """What is wrong, if the fields do not describe one table."""
        n_keys = len(self.keys)
        if self.vectors.shape[:-1] != (n_keys,):
            return f"{n_keys} keys have a matrix of shape {self.vectors.shape}"
        keyed = [key for key in self.keys if key is not None]
        if (n_distinct := len(set(keyed))) != len(keyed):
            return f"{len(keyed)} rows have {n_distinct} distinct keys"
        for name, values in self.expandos.items():
            if values.shape[:1] != (n_keys,):
                return f"{n_keys} keys have an attribute {name!r} of shape {values.shape}"
        if self.lockf.shape not in ((1,), (n_keys,)):
            return f"{n_keys} keys have a vectors_lockf of shape {self.lockf.shape}"
        return None

    def take(self, rows: list[int]) -> Rows:
        """A copy of some rows."""
        expandos = {name: np.asarray(values)[rows] for name, values in self.expandos.items()}
        lockf = self.lockf if len(self.lockf) == 1 else self.lockf[rows]
        return Rows([self.keys[row] for row in rows], np.asarray(self.vectors)[rows], expandos, lockf)

    def without_reserved(self) -> Rows:
        """Without the rows that have no key yet."""
        keys: list[Any] = self.keys
        return self.take([row for row, key in enumerate(keys) if key is not None]) if None in keys else self

    def without_repeats(self, file: str) -> Rows:
        """With only the first row of each key, as gensim reads a file."""
        if len(set(self.keys)) == len(self.keys):
            return self
        firsts: dict[Key, int] = {}
        repeats = [key for row, key in enumerate(self.keys) if firsts.setdefault(key, row) != row]
        logger.warning(
            "%s: dropped %d rows that repeat a key, such as %r; each key keeps its first vector",
            *(file, len(repeats), repeats[0]),
        )
        return self.take(list(firsts.values()))

    def arrays(self) -> Arrays:
        """For a model file."""
        if not all_finite(self.vectors):
            raise ValueError("cannot save these vectors: they hold NaN or infinity")
        arrays: Arrays = {"keys": pack_keys(self.keys), "vectors": self.vectors}
        if np.any(self.lockf != 1):
            arrays["lockf"] = np.asarray(self.lockf, np.float32)
        for name, values in self.expandos.items():
            arrays |= _attribute_to_arrays(name, values)
        return {f"wv.{name}": array for name, array in arrays.items()}

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        """The inverse of `arrays`, checked."""
        keys = unpack_keys(archive.array("wv.keys", np.uint8, (None,)))
        rows = cls(keys, archive.array("wv.vectors", np.floating, (len(keys), None)))
        for array_name, array in archive.arrays.items():
            match array_name.split(".", 2):
                case ["wv", "lockf"]:
                    rows.lockf = archive.array(array_name, np.float32, (None,))
                case ["wv", "numbers", name]:
                    rows.expandos[name] = array
                case ["wv", "json", name]:
                    with archive.reading():
                        rows.expandos[name] = objects(list(json.loads(array.tobytes())))
                case ["wv", "ragged", name]:
                    values = np.asarray(archive.array(array_name, array.dtype, (None,)))
                    offsets = archive.array(f"wv.offsets.{name}", np.int64, (len(keys) + 1,))
                    rows.expandos[name] = ragged(values, offsets)
        if problem := rows.inconsistency():
            raise archive.invalid(problem)
        return rows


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
