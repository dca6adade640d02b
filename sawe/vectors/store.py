"""A matrix whose rows are found by key: look-ups, per-key attributes and edits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeGuard, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from sawe.arrays import Floats, Key, objects
from sawe.vectors.cosine import Vector, lengths, unit

Store = TypeVar("Store", bound="VectorStore")

_KEY_TYPES = (str, int, np.integer)


def is_key(value: object) -> TypeGuard[Key]:
    """Whether `value` is one key, as opposed to a vector or several keys."""
    return isinstance(value, _KEY_TYPES)


def _removed_in_gensim_4(name: str, remedy: str) -> property:
    def refuse(self: object, value: object = None) -> NoReturn:
        raise AttributeError(f"`{name}` belongs to gensim 3; use {remedy}")

    return property(refuse, refuse)


class VectorStore:
    """The storage half of `KeyedVectors`, which documents the parameters and attributes."""

    if not TYPE_CHECKING:
        vocab = _removed_in_gensim_4("vocab", "`key_to_index`, and `get_vecattr(key, 'count')` for counts")
        index2word = _removed_in_gensim_4("index2word", "`index_to_key`")
        index2entity = _removed_in_gensim_4("index2entity", "`index_to_key`")
        vectors_norm = _removed_in_gensim_4("vectors_norm", "`get_normed_vectors()`")
        syn0 = _removed_in_gensim_4("syn0", "`vectors`")

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: None = None
    ) -> None:
        if mapfile_path is not None:
            raise ValueError("mapfile_path is not supported; save the vectors and load them with mmap='r'")
        if vector_size < 0 or count < 0:
            raise ValueError(f"vector_size and count cannot be negative; got {vector_size} and {count}")
        reserved: list[Any] = [None] * count
        self.vector_size = vector_size
        self.vectors: Floats = np.zeros((count, vector_size), dtype)
        self.index_to_key: list[Key] = reserved
        self.key_to_index: dict[Key, int] = {}
        self.expandos: dict[str, NDArray[Any]] = {}
        self.norms: Vector | None = None
        self.vectors_lockf: Floats = np.ones(1, np.float32)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.index_to_key)

    def __contains__(self, key: Key) -> bool:
        return key in self.key_to_index or self._is_row_number(key)

    def __getitem__(self, key_or_keys: Key | Iterable[Key]) -> Floats:
        """The read-only vector of one key, or a new matrix with a row for each of several."""
        if isinstance(key_or_keys, _KEY_TYPES):
            return self.get_vector(key_or_keys)
        return np.asarray(self.vectors)[[self.get_index(key) for key in key_or_keys]]

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        """Add or replace the vectors of one key or several."""
        self.add_vectors(keys, weights, replace=True)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "norms": None}

    def has_index_for(self, key: Key) -> bool:
        """Whether `key` is a key or a row number."""
        return key in self

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of `key`. An integer that is not a key is taken as a row number.

        Raises
        ------
        KeyError
            If there is no such row and no `default`.
        """
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if self._is_row_number(key):
            return int(key)
        if default is None:
            raise KeyError(f"Key {key!r} not present")
        return default

    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        """The vector of `key`: a read-only view of its row or, with `norm`, a copy of length 1."""
        vector: Floats = np.asarray(self.vectors)[self.get_index(key)]
        if norm:
            return unit(vector).astype(vector.dtype, copy=False)
        vector.setflags(write=False)
        return vector

    word_vec = get_vector

    def get_normed_vectors(self) -> Floats:
        """A new matrix with every row scaled to length 1. Zero rows stay zero."""
        return unit(self.vectors).astype(self.vectors.dtype, copy=False)

    def fill_norms(self, force: bool = False) -> None:
        """Cache the length of each row in `norms`. Pass `force` after editing `vectors` directly."""
        if force:
            self.norms = None
        self._filled_norms()

    def get_vecattr(self, key: Key, attr: str) -> Any:
        """The value of the attribute `attr`, such as "count", for `key`."""
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Key, attr: str, val: object) -> None:
        """Set the attribute `attr` of `key`. A new attribute starts as zero for the other keys."""
        self._set_attribute(attr, [self.get_index(key)], [val])

    def allocate_vecattrs(
        self, attrs: Sequence[str] | None = None, types: Sequence[DTypeLike] | None = None
    ) -> None:
        """Make sure that these attributes (by default, all) exist and have a value for every key."""
        names = list(self.expandos if attrs is None else attrs)
        dtypes = [self.expandos[name].dtype for name in names] if types is None else types
        for name, dtype in zip(names, dtypes, strict=True):
            values = self.expandos.get(name, np.zeros(0, object if dtype is str else dtype))
            self.expandos[name] = _resized(values, len(self))

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Add one key and return its row. A key that is present keeps its vector.

        Each call copies the matrix, unless rows were reserved with `count`.
        """
        self.add_vectors(key, vector)
        return self.key_to_index[key]

    def add_vectors(
        self,
        keys: Key | Sequence[Key],
        weights: ArrayLike,
        extras: Mapping[str, Sequence[Any] | NDArray[Any]] | None = None,
        replace: bool = False,
    ) -> None:
        """Add keys with their vectors.

        Parameters
        ----------
        keys : key or sequence of keys
        weights : array-like of shape (n_keys, vector_size)
        extras : mapping of str to sequence, optional
            Per-key attributes, such as "count", each with a value for every one of `keys`.
        replace : bool
            Whether a key that is present, or is repeated, takes the later vector and attributes.
        """
        given = [keys] if isinstance(keys, _KEY_TYPES) else list(keys)
        vectors = np.atleast_2d(np.asarray(weights, self.vectors.dtype))
        if vectors.shape != (len(given), self.vector_size) and (given or vectors.size):
            raise ValueError(f"expected {len(given)} vectors of size {self.vector_size}, not {vectors.shape}")
        extras = extras or {}
        for name, values in extras.items():
            if len(values) != len(given):
                raise ValueError(f"extras[{name!r}] has {len(values)} values for {len(given)} keys")

        positions: dict[Key, int] = {}
        for position, key in enumerate(given):
            if replace or (key not in self.key_to_index and key not in positions):
                positions[key] = position
        if not positions:
            return
        if new_keys := [key for key in positions if key not in self.key_to_index]:
            self._append_keys(new_keys)
        self._check_vectors_writable()
        rows = [self.key_to_index[key] for key in positions]
        self.vectors[rows] = vectors[list(positions.values())]
        self.norms = None
        for name, values in extras.items():
            self._set_attribute(name, rows, [values[position] for position in positions.values()])

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place."""
        self._check_vectors_writable()
        norms = lengths(self.vectors)[:, np.newaxis]
        np.divide(self.vectors, norms, out=self.vectors, where=norms > 0)
        self.norms = None

    def init_sims(self, replace: bool = False) -> None:
        """The older name of `fill_norms` and, with `replace`, of `unit_normalize_all`."""
        if replace:
            self.unit_normalize_all()
        self.fill_norms()

    def sort_by_descending_frequency(self) -> None:
        """Reorder the rows by falling count. As in gensim, ties end in the reverse of their order."""
        self._check_rows_may_change()
        if not len(self):
            return
        if "count" not in self.expandos:
            raise ValueError("these vectors have no counts to sort by; set them with set_vecattr")
        order = np.argsort(self.expandos["count"], kind="stable")[::-1]
        self.vectors = np.asarray(self.vectors)[order]
        self.expandos = {name: np.asarray(values)[order] for name, values in self.expandos.items()}
        if len(self.vectors_lockf) == len(order):
            self.vectors_lockf = np.asarray(self.vectors_lockf)[order]
        self._set_keys([self.index_to_key[row] for row in order.tolist()])

    @classmethod
    def _from_rows(cls: type[Store], keys: list[Key], vectors: NDArray[Any]) -> Store:
        """A store that takes over `keys` and `vectors` without copying them."""
        store = cls(vectors.shape[1])
        store.vectors = vectors
        store._set_keys(keys)
        return store

    def _inconsistency(self) -> str | None:
        """What is wrong, if the public attributes do not describe one table."""
        n_keys = len(self)
        if self.vectors.shape != (n_keys, self.vector_size):
            return f"{n_keys} keys of size {self.vector_size} have a matrix of shape {self.vectors.shape}"
        if len(self.key_to_index) != n_keys:
            return f"{n_keys} rows have {len(self.key_to_index)} distinct keys"
        for name, values in self.expandos.items():
            if values.shape[:1] != (n_keys,):
                return f"{n_keys} keys have an attribute {name!r} of shape {values.shape}"
        if self.vectors_lockf.shape not in ((1,), (n_keys,)):
            return f"{n_keys} keys have a vectors_lockf of shape {self.vectors_lockf.shape}"
        return None

    def _count_by_rank(self) -> None:
        """Stand in for unknown counts as gensim does: n for the first row, down to 1."""
        self.expandos["count"] = np.arange(len(self), 0, -1, dtype=np.int64)

    def _check_rows_may_change(self) -> None:
        """Called before any edit that adds, removes or reorders rows; a subclass may raise."""

    def _check_vectors_writable(self) -> None:
        if not self.vectors.flags.writeable:
            raise ValueError("these vectors are read-only; load them with mmap='c' or without mmap to edit")

    def _is_row_number(self, key: object) -> bool:
        return isinstance(key, int | np.integer) and 0 <= int(key) < len(self.index_to_key)

    def _filled_norms(self) -> Vector:
        norms = self.norms  # a local, because another thread may reset the attribute
        if norms is None or len(norms) != len(self.vectors):
            norms = self.norms = lengths(self.vectors)
        return norms

    def _set_keys(self, keys: list[Key]) -> None:
        self.index_to_key = keys
        self.key_to_index = dict(zip(keys, range(len(keys)), strict=True))
        self.norms = None

    def _append_keys(self, keys: list[Key]) -> None:
        """Give new keys the reserved rows, and then new rows, all zero."""
        self._check_rows_may_change()
        has_reserved_rows = len(self) > 0 and self.index_to_key[-1] is None
        first = len(self.key_to_index) if has_reserved_rows else len(self)
        stop = first + len(keys)
        if stop > len(self):
            if len(self.vectors_lockf) > 1:
                self.vectors_lockf = np.pad(self.vectors_lockf, (0, stop - len(self)), constant_values=1)
            self.vectors = _resized(self.vectors, stop)
        self.index_to_key[first:stop] = keys
        self.key_to_index.update(zip(keys, range(first, stop), strict=True))
        self.allocate_vecattrs()

    def _set_attribute(self, name: str, rows: list[int], values: list[Any]) -> None:
        numeric = all(isinstance(value, int | float | np.number | np.bool_) for value in values)
        given = np.array(values) if numeric else objects(values)
        self.allocate_vecattrs([name], [given.dtype])
        stored = self.expandos[name]
        if not np.can_cast(given.dtype, stored.dtype, "same_kind") or not stored.flags.writeable:
            stored = self.expandos[name] = np.array(stored, np.result_type(stored.dtype, given.dtype))
        stored[rows] = given


def _resized(array: NDArray[Any], n_rows: int) -> NDArray[Any]:
    """`array` cut, or padded with zeros, to `n_rows`."""
    if len(array) >= n_rows:
        return array[:n_rows]
    return np.concatenate([array, np.zeros((n_rows - len(array), *array.shape[1:]), array.dtype)])
