"""The model file: named arrays and JSON metadata in a safetensors file, with a checksum."""

import json
import math
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import xxhash
from numpy.typing import ArrayLike, DTypeLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save, save_file

from sawe.files.atomic import StrPath, is_stream, replacing, resolved
from sawe.files.streams import (
    CompressionError,
    check_mappable,
    is_plain_file,
    name_of,
    open_binary,
    write_binary,
)
from sawe.support.arrays import Bytes, Key
from sawe.support.messages import Message, Option

FORMAT_VERSION = 3

type Arrays = dict[str, NDArray[Any]]
type State = tuple[dict[str, Any], Arrays]  # the metadata and arrays of a model, or of a part of one

_SIGNATURE = b'{"__metadata__":{'  # after the eight bytes of the header's length
_BLOCK_BYTES = 1 << 20


class ModelFileError(ValueError):
    """A model file is damaged, too new, or not what was asked for."""


@dataclass(frozen=True, eq=False)
class Archive:
    """The content of a model file, which the class `kind` wrote. `array` checks what `arrays` holds."""

    kind: str
    meta: dict[str, Any]
    arrays: Arrays
    name: str = "the model file"
    version: int = FORMAT_VERSION

    def array(self, name: str, dtype: DTypeLike, shape: Sequence[int | None]) -> NDArray[Any]:
        """The array `name`, if it has this type and shape (None is any length) and is finite."""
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
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise self.invalid(f"{type(error).__name__}: {error}") from error


def write_archive(target: StrPath | BinaryIO, kind: str, meta: Mapping[str, Any], arrays: Arrays) -> None:
    """Write a model file, atomically and compressed as its name says. Equal arguments give equal bytes."""
    arrays = {name: np.asarray(each, each.dtype.newbyteorder("<"), "C") for name, each in arrays.items()}
    for name, array in arrays.items():
        if array.dtype.kind not in "biuf":
            raise TypeError(f"a model file cannot hold the array {name!r} of type {array.dtype}")
    header = json.loads(json.dumps({"version": FORMAT_VERSION, "kind": kind, "meta": meta}, default=_scalar))
    # One entry, since the library orders several differently from run to run.
    metadata = {"sawe": json.dumps({**header, "checksum": _checksum(header, arrays)}, sort_keys=True)}
    if not is_plain_file(target) or is_stream(target):
        with write_binary(target) as file:
            file.write(save(arrays, metadata))
        return
    with replacing(target) as draft:
        try:
            save_file(arrays, draft, metadata)  # from the arrays' own memory
        except SafetensorError as error:
            raise OSError(f"cannot write {name_of(target)}: {error}") from error


def read_archive(source: StrPath | BinaryIO, mmap: str | None = None) -> Archive:
    """Read a model file and verify its checksum. `mmap` "r" or "c" maps the arrays instead of copying."""
    check_mappable(source, mmap)
    name = name_of(source)
    try:
        with _as_local_file(source) as path:
            return _read(path, name, mmap)
    except CompressionError as error:
        raise ModelFileError(str(error)) from error
    except ModelFileError:
        raise
    except (SafetensorError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise _damaged(name, f"it is truncated or altered ({error})") from None


def is_archive(source: StrPath | BinaryIO) -> bool:
    """Whether a file begins as a model file does. An open file is put back where it was."""
    with open_binary(source) as file:
        start = file.read(8 + len(_SIGNATURE))
        if file is source:
            file.seek(-len(start), 1)
    return start[8:] == _SIGNATURE


def pack_keys(keys: Sequence[Key]) -> Bytes:
    """Encode strings and integers as one array of bytes, which `unpack_keys` reverses exactly."""
    for kind in set(map(type, keys)):
        if kind is bool or not issubclass(kind, str | int | np.integer):
            culprit = next(key for key in keys if type(key) is kind)
            raise TypeError(f"cannot save the key {culprit!r}: keys must be strings or integers")
    text = json.dumps(list(keys), ensure_ascii=False, separators=(",", ":"), default=_scalar)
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
        for rows in _row_blocks(array):
            checksum.update(
                np.ascontiguousarray(rows, rows.dtype.newbyteorder("<")).ravel().view(np.uint8).data
            )
    return checksum.hexdigest()


def all_finite(array: NDArray[Any]) -> bool:
    """Whether `array` is free of NaN and infinity, found without a temporary of its size."""
    return array.dtype.kind != "f" or all(np.isfinite(rows).all() for rows in _row_blocks(array))


@contextmanager
def _as_local_file(source: StrPath | BinaryIO) -> Iterator[Path]:
    if is_plain_file(source) and not is_stream(source):
        yield resolved(source)
        return
    with TemporaryDirectory() as folder:
        with open_binary(source) as file, open(copy := Path(folder, "model"), "wb") as out:
            shutil.copyfileobj(file, out)
        yield copy


def _read(path: Path, name: str, mmap: str | None) -> Archive:
    if not is_archive(path):
        remedy = t"read word2vec files with {Option('KeyedVectors.load_word2vec_format')}"
        raise ModelFileError(Message(f"{name} is not a sawe model file, or its start is damaged", remedy))
    with safe_open(path, "numpy", backend="pread") as file:
        metadata = file.metadata()
        header = json.loads(metadata["sawe"]) if "sawe" in metadata else metadata
        if (version := int(header["version"])) > FORMAT_VERSION:
            raise ModelFileError(
                f"{name} has format version {version}, newer than the {FORMAT_VERSION} that this sawe "
                "reads; open it with a newer sawe"
            )
        arrays = _mapped(file, path, mmap) if mmap else file.get_tensors()
    if version == 1:
        widest_first = sorted(arrays, key=lambda each: (-arrays[each].itemsize, each))
        is_whole = header["data_checksum"] == fingerprint(arrays[each] for each in widest_first)
        header["meta"] = json.loads(header["meta"])
    else:
        is_whole = header.pop("checksum") == _checksum(header, arrays)
    if not is_whole:
        raise _damaged(name, "it does not match its checksum")
    return Archive(str(header["kind"]), dict(header["meta"]), arrays, name, version)


def _mapped(file: Any, path: Path, mmap: str) -> Arrays:
    """The library has checked that the arrays fill the end of the file, without gaps."""
    data: Any = np.memmap(path, np.uint8, "r" if mmap == "r" else "c")
    arrays = {}
    for name in reversed(file.offset_keys()):
        kind, shape = file.get_slice(name).get_dtype(), file.get_slice(name).get_shape()
        dtype = np.dtype(bool if kind == "BOOL" else f"<{kind[0].lower()}{int(kind[1:]) // 8}")
        start = len(data) - math.prod(shape) * dtype.itemsize
        data, arrays[name] = data[:start], data[start:].view(dtype).reshape(shape)
    return arrays


def _checksum(header: Mapping[str, Any], arrays: Arrays) -> str:
    """Of the content and not the layout, so that it holds when the library saves the file again."""
    parts = {name: (each.dtype.str, each.shape, fingerprint([each])) for name, each in arrays.items()}
    return xxhash.xxh3_64_hexdigest(json.dumps([header, parts], sort_keys=True).encode())


def _row_blocks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    rows = np.atleast_1d(np.asarray(array))
    if rows.size:
        step = max(1, _BLOCK_BYTES * len(rows) // rows.nbytes)
        for start in range(0, len(rows), step):
            yield rows[start : start + step]


def _scalar(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a model file cannot hold {value!r}; use numbers, strings, lists and dicts")


def _damaged(name: str, problem: str) -> ModelFileError:
    return ModelFileError(f"{name} is damaged: {problem}; restore it from a copy or save the model again")
