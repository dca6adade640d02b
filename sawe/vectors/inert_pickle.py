"""Reading the data in a pickle without importing or calling anything that it names.

Every name in the file resolves to a record that only notes its arguments and state. Arrays are then
built from those notes. Numpy's own reconstructors are never used: they trust the file's description
of a dtype, and a forged one turns bytes into object pointers.
"""

import math
import pickle
import re
import struct
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO, ClassVar

import numpy as np
from numpy.typing import NDArray

# What each allowed name stands for. Numpy 1 spells `numpy._core` without the underscore.
_ROLES = {
    **{f"numpy.{core}.multiarray._reconstruct": "array" for core in ("core", "_core")},
    **{f"numpy.{core}.numeric._frombuffer": "buffer" for core in ("core", "_core")},
    **{f"numpy.{core}.multiarray.scalar": "scalar" for core in ("core", "_core")},
    "numpy.dtype": "dtype",
    "_codecs.encode": "bytes",
    "collections.defaultdict": "dict",
    "UserString.defaultdict": "dict",  # as Python 3.4 misnamed it
    "collections.Counter": "dict",
    "builtins.bytes": "bytes",
    "builtins.set": "set",
    "builtins.frozenset": "set",
    **dict.fromkeys(("numpy.ndarray", "numpy.memmap", "builtins.int"), "unused"),
}
# The opcodes of the extension registry reach objects without asking `find_class`.
_REFUSED_OPCODES = pickle.EXT1 + pickle.EXT2 + pickle.EXT4
_PLAIN_DTYPE = re.compile(r"[biufU][0-9]{1,6}|O[48]")
_MALFORMED = (
    *(pickle.UnpicklingError, struct.error, EOFError, ValueError, TypeError, LookupError, AttributeError),
    *(ArithmeticError, RecursionError, AssertionError),
)


class MalformedPickleError(ValueError):
    """The bytes are not a whole pickle of plain data."""


class RefusedNameError(ValueError):
    """The pickle names a class or function, the first argument, that is not on the allow-list."""


@dataclass
class Instance:
    """An object of an allowed class: the role that the caller gave that class, and its attributes."""

    role: str
    attributes: dict[str, Any]


def read_plain_data(file: BinaryIO, classes: Mapping[str, str], skipped: Collection[str]) -> Any:
    """Unpickle into builtin values, arrays and `Instance` objects.

    Parameters
    ----------
    file : binary file
    classes : mapping of str to str
        The role of each further name to allow. Whatever has the role "unused" is read as None, and
        a function as its role.
    skipped : collection of str
        Attributes that are left out, whatever they name.
    """
    try:
        return _plain(_Unpickler(file, {**_ROLES, **classes}, skipped).load(), {})
    except RefusedNameError:
        raise
    except _MALFORMED as error:
        raise MalformedPickleError(f"{type(error).__name__}: {error}"[:200]) from error


class _Record(dict[Any, Any]):
    """Stands for any object. It is a dict so that it can take the items of a dict subclass."""

    role: ClassVar[str | None]  # None for a name that is not allowed
    full_name: ClassVar[str]
    skipped: ClassVar[Collection[str]]
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: object, **_: object) -> None:
        self.arguments = arguments

    def __setstate__(self, state: object) -> None:
        if isinstance(state, dict):
            for name in self.skipped:
                state.pop(name, None)
        self.state = state


class _ScalarRecord(_Record):
    """Hashable, because bytes, and numpy's strings and integers, serve as keys."""

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)


class _BoundedReader:
    """Reads in pieces, so that a false length in the file cannot claim memory that it does not fill."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.readline = file.readline

    def read(self, size: int) -> bytes:
        pieces = []
        while size > 0:
            pieces.append(self._file.read(min(size, 1 << 24)))
            if not pieces[-1]:
                raise EOFError("the file is truncated")
            size -= len(pieces[-1])
        return b"".join(pieces)


class _Unpickler(pickle._Unpickler):
    """The pure Python unpickler, whose opcodes can be replaced and whose memo cannot be inflated."""

    def __init__(self, file: BinaryIO, roles: Mapping[str, str], skipped: Collection[str]) -> None:
        super().__init__(_BoundedReader(file), encoding="latin-1")
        self._roles, self._skipped = roles, tuple(skipped)

    def find_class(self, module: str, name: str) -> type[_Record]:
        full_name = f"{module}.{name}".replace("__builtin__.long", "builtins.int").replace(
            "__builtin__", "builtins"
        )
        role = self._roles.get(full_name)
        notes = {"role": role, "full_name": full_name, "skipped": self._skipped}
        # A new class each time, so that nothing the file does to it outlasts this read.
        return type("Record", (_ScalarRecord if role in ("scalar", "bytes") else _Record,), notes)

    def _load_bytearray(self: Any) -> None:
        self.append(self.read(int.from_bytes(self.read(8), "little")))

    dispatch: ClassVar[dict[int, Any]] = {
        **{code: load for code, load in pickle._Unpickler.dispatch.items() if code not in _REFUSED_OPCODES},
        pickle.BYTEARRAY8[0]: _load_bytearray,
    }


def _plain(value: Any, done: dict[int, Any]) -> Any:
    """`value` with each record replaced by what it describes. Shared parts are converted once."""
    if value is None or isinstance(value, str | int | float | bytes):
        return value
    if id(value) not in done:
        if isinstance(value, _Record):
            done[id(value)] = _build(value, done)
        elif isinstance(value, dict):
            done[id(value)] = _plain_dict(value, done)
        elif isinstance(value, list | tuple | set | frozenset):
            done[id(value)] = type(value)([_plain(item, done) for item in value])
        else:  # a class or function
            role = _role(value) if isinstance(value, type) else "unused"
            done[id(value)] = None if role == "unused" else role
    return done[id(value)]


def _role(record: Any) -> str:
    if record.role is None:
        raise RefusedNameError(record.full_name)
    return str(record.role)


def _plain_dict(mapping: dict[Any, Any], done: dict[int, Any]) -> dict[Any, Any]:
    return {_plain(key, done): _plain(item, done) for key, item in mapping.items()}


def _build(record: _Record, done: dict[int, Any]) -> Any:
    role = _role(record)
    arguments, state = _plain(record.arguments, done), _plain(record.state, done)
    match role:
        case "unused":
            return None
        case "dict":
            return _plain_dict(record, done) or next((each for each in arguments if type(each) is dict), {})
        case "set":
            return frozenset(*arguments)
        case "bytes":
            return arguments[0].encode("latin-1") if arguments else b""
        case "dtype":
            if not _PLAIN_DTYPE.fullmatch(arguments[0]) or state[1] not in ("<", ">", "|", "="):
                raise ValueError(f"{arguments[0]!r} is not a plain dtype")
            return np.dtype(object if arguments[0].startswith("O") else state[1] + arguments[0])
        case "scalar":
            dtype, data = arguments
            return _array(data, dtype, (), False).item() if dtype.itemsize else ""
        case "buffer":
            data, dtype, shape, order = arguments
            return _array(data, dtype, shape, order == "F")
        case "array":
            shape, dtype, is_fortran, data = state[-4:]
            return _array(data, dtype, shape, bool(is_fortran))
    if not isinstance(state, dict) or not all(isinstance(name, str) for name in state):
        raise ValueError(f"a {role} has no attributes")
    return Instance(role, state)


def _array(data: Any, dtype: Any, shape: tuple[int, ...], is_fortran: bool) -> NDArray[Any]:
    if not isinstance(dtype, np.dtype) or not all(type(length) is int for length in shape):
        raise ValueError("an array has no dtype or no shape")
    if dtype.hasobject:
        return np.fromiter(data, object, len(data)).reshape(shape)
    if isinstance(data, str):  # as Python 2 wrote it
        data = data.encode("latin-1")
    if len(data) != math.prod(shape) * dtype.itemsize:
        raise ValueError("an array's bytes do not fill its shape")
    if dtype.kind == "U":
        data.decode("utf-32-be" if dtype.byteorder == ">" else "utf-32-le", "surrogatepass")  # or raise
    flat = np.frombuffer(data, dtype)
    return flat.reshape(shape, order="F" if is_fortran else "C").astype(dtype.newbyteorder("="), order="C")
