"""The model file: named arrays and JSON metadata in the safetensors layout, with checksums.

The layout is written here because the safetensors library copies every array in memory to save it,
cannot stream through a compressor, and orders its metadata differently from run to run.
"""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import xxhash
from numpy.typing import ArrayLike, DTypeLike, NDArray

from sawe.arrays import Bytes, Key
from sawe.files.atomic import StrPath
from sawe.files.streams import (
    CompressionError,
    check_mappable,
    is_plain_file,
    name_of,
    open_binary,
    write_binary,
)

FORMAT_VERSION = 1

_SIGNATURE = b'{"__metadata__":{"format":"sawe",'
_LENGTH_BYTES = 8
_MAX_HEADER_BYTES = 100_000_000  # the limit of safetensors
_ALIGNMENT = 64
_BLOCK_BYTES = 1 << 20
_DTYPES: dict[str, np.dtype[Any]] = {
    "BOOL": np.dtype(np.bool_),
    **{f"{kind.upper()}{8 * size}": np.dtype(f"<{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
    **{f"F{8 * size}": np.dtype(f"<f{size}") for size in (2, 4, 8)},
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


class ModelFileError(ValueError):
    """A model file is damaged, too new, or not what was asked for."""


@dataclass(frozen=True, eq=False)
class Archive:
    """The content of a model file.

    Attributes
    ----------
    kind : str
        The class that wrote it.
    meta : dict
        Its settings.
    arrays : dict of str to ndarray
        Its arrays, with no check of their type, shape or values; `array` adds that.
    name : str
        What to call the file in a message.
    """

    kind: str
    meta: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    name: str = "the model file"

    def array(self, name: str, dtype: DTypeLike, shape: Sequence[int | None]) -> NDArray[Any]:
        """The array `name`, if it has this type and shape (None is any length) and is finite.

        Raises
        ------
        ModelFileError
            If it is missing or fails a check.
        """
        if name not in self.arrays:
            raise self.invalid(f"the array {name!r} is missing")
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
        )
        if not fits or not np.issubdtype(array.dtype, dtype):
            raise self.invalid(
                f"the array {name!r} is {array.dtype} of shape {array.shape}, "
                f"not {getattr(dtype, '__name__', dtype)} of shape {tuple(shape)}"
            )
        if not all_finite(array):
            raise self.invalid(f"the array {name!r} holds NaN or infinity")
        return array

    def invalid(self, problem: str) -> ModelFileError:
        """The error to raise when the content of this file makes no sense."""
        return _damaged(self.name, problem)

    def require(self, checks: Mapping[str, ArrayLike]) -> None:
        """Raise `invalid(problem)` for the first problem whose check does not hold throughout."""
        for problem, holds in checks.items():
            if not np.all(holds):
                raise self.invalid(problem)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Within this block, a missing or ill-formed value is a fault of the file."""
        try:
            yield
        except ModelFileError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise self.invalid(f"{type(error).__name__}: {error}") from error


def write_archive(
    target: StrPath | BinaryIO, kind: str, meta: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Write a model file. Equal arguments give equal bytes.

    Parameters
    ----------
    target : path or binary file
        A path is replaced atomically, and compressed if it ends in .gz, .bz2 or .xz.
    kind : str
        The class that the file holds.
    meta : mapping
        Anything that JSON can hold. Numpy scalars are stored as Python's.
    arrays : mapping of str to ndarray
        Booleans, integers or floats, in any memory layout.
    """
    # With the widest types first every array is aligned, although the layout allows no gaps.
    names = sorted(arrays, key=lambda name: (-arrays[name].itemsize, name))
    entries: dict[str, Any] = {}
    offset = 0
    for name in names:
        array = arrays[name]
        dtype_name = _DTYPE_NAMES.get(array.dtype.newbyteorder("<"))
        if dtype_name is None or name == "__metadata__":
            raise TypeError(f"a model file cannot hold the array {name!r} of type {array.dtype}")
        span = [offset, offset + array.nbytes]
        entries[name] = {"dtype": dtype_name, "shape": array.shape, "data_offsets": span}
        offset += array.nbytes

    metadata = {
        "format": "sawe",
        "version": str(FORMAT_VERSION),
        "kind": kind,
        "meta": json.dumps(dict(meta), sort_keys=True, default=_python_scalar),
        "data_checksum": fingerprint(arrays[name] for name in names),
    }
    header = {"__metadata__": metadata, **entries}
    metadata["header_checksum"] = xxhash.xxh3_64_hexdigest(_compact_json(header))
    encoded = _compact_json(header)
    encoded += b" " * (-(_LENGTH_BYTES + len(encoded)) % _ALIGNMENT)
    with write_binary(target) as file:
        file.write(len(encoded).to_bytes(_LENGTH_BYTES, "little") + encoded)
        for name in names:
            for block in _blocks(arrays[name]):
                file.write(block.data)


def read_archive(source: StrPath | BinaryIO, mmap: str | None = None) -> Archive:
    """Read a model file and verify its checksums.

    Parameters
    ----------
    source : path or binary file
        An open file is read from its position to the end of the model.
    mmap : {None, "r", "c"}
        Map the arrays instead of copying them: read-only, or copy on write.

    Raises
    ------
    ModelFileError
        If the file is not a model file, or is truncated, altered or newer than this version.
    """
    check_mappable(source, mmap)
    name = name_of(source)
    try:
        with open_binary(source) as file:
            metadata, entries = _read_header(file, name)
            if is_plain_file(source) and file.seekable():
                _check_length(file, entries, name)
            arrays = _map_arrays(file, entries, mmap) if mmap else _read_arrays(file, entries, name)
            # Reaching the end also makes a decompressor verify its own checksum.
            if file is not source and not mmap and file.read(1):
                raise _damaged(name, "there are bytes after its last array")
    except CompressionError as error:
        raise ModelFileError(str(error)) from error

    if fingerprint(arrays.values()) != metadata["data_checksum"]:
        raise _damaged(name, "its arrays do not match their checksum")
    return Archive(metadata["kind"], metadata["meta"], arrays, name)


def is_archive(path: StrPath | BinaryIO) -> bool:
    """Whether a file begins as a model file does. An open file is put back where it was."""
    with open_binary(path) as file:
        start = file.read(_LENGTH_BYTES + len(_SIGNATURE))
        if file is path:
            file.seek(-len(start), os.SEEK_CUR)
    return start[_LENGTH_BYTES:] == _SIGNATURE


def pack_keys(keys: Sequence[Key]) -> Bytes:
    """Encode strings and integers as one array of bytes, which `unpack_keys` reverses exactly."""
    for kind in set(map(type, keys)):
        if kind is bool or not issubclass(kind, str | int | np.integer):
            culprit = next(key for key in keys if type(key) is kind)
            raise TypeError(f"cannot save the key {culprit!r}: keys must be strings or integers")
    text = json.dumps(list(keys), ensure_ascii=False, separators=(",", ":"), default=_python_scalar)
    return np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)


def unpack_keys(array: Bytes) -> list[Key]:
    """The keys that `pack_keys` encoded."""
    try:
        keys = json.loads(array.tobytes().decode("utf-8", "surrogatepass"))
    except ValueError, RecursionError:
        keys = None
    if not isinstance(keys, list) or not set(map(type, keys)) <= {str, int}:
        raise _damaged("the model file", "its keys are not a list of strings and integers")
    return keys


def fingerprint(arrays: Iterable[NDArray[Any]]) -> str:
    """A hash of the bytes of `arrays`, as a file would hold them."""
    checksum = xxhash.xxh3_64()
    for array in arrays:
        for block in _blocks(array):
            checksum.update(block.data)
    return checksum.hexdigest()


def all_finite(array: NDArray[Any]) -> bool:
    """Whether `array` is free of NaN and infinity, found without a temporary of its size."""
    return array.dtype.kind != "f" or all(np.isfinite(rows).all() for rows in _row_blocks(array))


@dataclass(frozen=True)
class _Entry:
    """Where one array lies, counted from the end of the header."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    start: int
    stop: int


def _read_header(file: BinaryIO, name: str) -> tuple[dict[str, Any], dict[str, _Entry]]:
    length = int.from_bytes(file.read(_LENGTH_BYTES), "little")
    if file.read(len(_SIGNATURE)) != _SIGNATURE:
        raise ModelFileError(
            f"{name} is not a sawe model file, or its start is damaged; "
            "read word2vec files with KeyedVectors.load_word2vec_format"
        )
    if not len(_SIGNATURE) < length <= _MAX_HEADER_BYTES:
        raise _damaged(name, f"its header claims to be {length:,} bytes long")
    encoded = _SIGNATURE + file.read(length - len(_SIGNATURE))
    if len(encoded) < length:
        raise _damaged(name, "it is truncated inside its header")
    try:
        header = json.loads(encoded)
        version = int(header["__metadata__"]["version"])
        if version <= FORMAT_VERSION:
            return _parse_header(header)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        raise _damaged(name, f"its header is altered ({error})") from None
    raise ModelFileError(
        f"{name} has format version {version}, newer than the {FORMAT_VERSION} that this sawe reads; "
        "open it with a newer sawe"
    )


def _parse_header(header: dict[str, Any]) -> tuple[dict[str, Any], dict[str, _Entry]]:
    metadata = header["__metadata__"]
    if metadata.pop("header_checksum") != xxhash.xxh3_64_hexdigest(_compact_json(header)):
        raise ValueError("it does not match its checksum")
    del header["__metadata__"]
    entries, offset = {}, 0
    for name, entry in header.items():
        dtype, shape = _DTYPES[entry["dtype"]], tuple(entry["shape"])
        np.broadcast_to(np.zeros((), dtype), shape)  # refuses what is not a possible shape
        stop = offset + math.prod(shape) * dtype.itemsize
        if entry["data_offsets"] != [offset, stop]:
            raise ValueError(f"the array {name!r} is out of place")
        entries[name] = _Entry(dtype, shape, offset, stop)
        offset = stop
    meta = dict(json.loads(metadata["meta"]))
    return {"kind": str(metadata["kind"]), "meta": meta, "data_checksum": metadata["data_checksum"]}, entries


def _check_length(file: BinaryIO, entries: dict[str, _Entry], name: str) -> None:
    found = os.fstat(file.fileno()).st_size
    expected = file.tell() + max((entry.stop for entry in entries.values()), default=0)
    if found != expected:
        problem = "truncated" if found < expected else "too long"
        raise _damaged(name, f"it is {problem}, with {found:,} bytes instead of {expected:,}")


def _map_arrays(file: BinaryIO, entries: dict[str, _Entry], mmap: str) -> dict[str, NDArray[Any]]:
    header_end = file.tell()
    data = np.memmap(file, np.uint8, "r" if mmap == "r" else "c")[header_end:]
    return {
        name: data[entry.start : entry.stop].view(entry.dtype).reshape(entry.shape)
        for name, entry in entries.items()
    }


def _read_arrays(file: Any, entries: dict[str, _Entry], file_name: str) -> dict[str, NDArray[Any]]:
    arrays = {}
    for name, entry in entries.items():
        try:
            arrays[name] = np.empty(entry.shape, entry.dtype)
        except MemoryError as error:
            raise ModelFileError(
                f"{file_name}: the array {name!r} of shape {entry.shape} does not fit in memory; "
                "load an uncompressed copy with mmap='r'"
            ) from error
        unread = _bytes_of(arrays[name])
        while unread.size:
            n_read = file.readinto(unread[:_BLOCK_BYTES].data)
            if not n_read:
                raise _damaged(file_name, f"it is truncated inside the array {name!r}")
            unread = unread[n_read:]
    return arrays


def _row_blocks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    rows = np.atleast_1d(np.asarray(array))
    if rows.size:
        step = max(1, _BLOCK_BYTES * len(rows) // rows.nbytes)
        for start in range(0, len(rows), step):
            yield rows[start : start + step]


def _blocks(array: NDArray[Any]) -> Iterator[Bytes]:
    """The bytes of `array` as the file holds them, in pieces small enough to copy."""
    for rows in _row_blocks(array):
        yield _bytes_of(np.ascontiguousarray(rows, rows.dtype.newbyteorder("<")))


def _bytes_of(contiguous: NDArray[Any]) -> Bytes:
    return contiguous.reshape(-1).view(np.uint8)


def _compact_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _python_scalar(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a model file cannot hold {value!r}; use numbers, strings, lists and dicts")


def _damaged(name: str, problem: str) -> ModelFileError:
    return ModelFileError(f"{name} is damaged: {problem}; restore it from a copy or save the model again")
