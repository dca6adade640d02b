"""Reading word2vec text and binary files, GloVe and fastText .vec, and their vocabulary files."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, dropwhile, islice
from typing import Any, TextIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sawe.files.archive import all_finite
from sawe.files.atomic import StrPath
from sawe.files.streams import name_of, open_binary
from sawe.files.text import TextDecodeError, open_text
from sawe.support.arrays import Counts, Key
from sawe.support.messages import Option
from sawe.vectors._rows import parse_numbers, split_binary_rows
from sawe.vectors.fasttext_files import is_fasttext, read_fasttext
from sawe.vectors.rows import Rows

# Misaligned bytes read as absurd numbers, which is the only sign of damage that a binary row gives.
# From this size on the square overflows, so no usable vector is refused.
BINARY_VALUE_LIMIT = 2.0**64
MAX_VECTOR_SIZE = 1_000_000

_CHUNK_BYTES = 1 << 18
_FIRST_ALLOCATION_BYTES = 1 << 28
_TEXT_SAMPLE = 256
_HEADER = re.compile(r"\s*([0-9]{1,18})[ \t]+([0-9]{1,18})\s*")
_NUMBER = re.compile(r"[-+]?([0-9]*[.,]?[0-9]+\.?(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_REPLACE = t"{Option('unicode_errors', 'replace')}"


class VectorFileError(ValueError):
    """A vector file is damaged, or is not in the format that was asked for."""


class TruncatedVectorFileError(VectorFileError, EOFError):
    """A vector file has fewer rows than its header says."""


def read_word2vec(
    path: StrPath,
    binary: bool,
    encoding: str,
    errors: str,
    limit: int | None = None,
    dtype: DTypeLike = np.float32,
    has_header: bool = True,
) -> Rows:
    """Only a fastText model has counts. `KeyedVectors.load_word2vec_format` has the details."""
    if limit is not None and limit < 0:
        raise ValueError(f"limit is a number of rows and cannot be {limit}")
    if np.dtype(dtype).kind != "f":
        raise ValueError(f"datatype must be a floating-point type such as numpy.float32, not {dtype}")
    if binary and not has_header:
        raise NotImplementedError("a binary file needs its header; no_header=True is for text files")
    name = name_of(path)
    if is_fasttext(path):
        rows = read_fasttext(path, encoding, "backslashreplace" if errors == "strict" else errors, limit)
        return replace(rows, vectors=rows.vectors.astype(dtype, copy=False))
    if binary:
        table = _read_binary(path, encoding, errors, limit)
    else:
        with open_text(
            path, encoding, errors, _REPLACE, t"{Option('binary', True)} for a binary file"
        ) as text:
            table = _read_text(text, name, limit, has_header, np.dtype(dtype).itemsize > 4)
    return Rows(table.keys, table.finish(dtype)).without_repeats(name)


def read_counts(path: StrPath, keys: Sequence[Key], encoding: str, errors: str) -> Counts:
    """The count of each of `keys`, from a file of `key count` lines."""
    name = name_of(path)
    counts: dict[Key, int] = {}
    with open_text(path, encoding, errors) as text:
        for number, line in _filled_lines(text):
            entry = re.fullmatch(r"([^\t]*?)[ \t]+([0-9]{1,18})\s*", line)
            if entry is None:
                raise VectorFileError(f"{name}, line {number}: expected a key and a count, not {_show(line)}")
            counts.setdefault(entry[1], int(entry[2]))
    counts = {str(key).lstrip(): count for key, count in counts.items()} | counts  # lines may be indented
    for row, key in enumerate(keys, 1):
        if key not in counts:
            raise VectorFileError(
                f"{name} has no count for {key!r}, row {row} of the vectors; add it, or load without fvocab"
            )
    return np.array([counts[key] for key in keys], np.int64)


def sniff(start: bytes, encoding: str) -> tuple[bool, bool]:
    """Whether a file that begins with these bytes has a header, and whether it is binary."""
    text = start.decode(encoding, "replace").removeprefix("\ufeff").lstrip()
    first_line, _, rest = text.replace("\r", "\n").partition("\n")
    header = _HEADER.fullmatch(first_line)
    if header is None:
        return False, False
    rows = rest.encode("utf-8", "replace")
    return True, not _begins_with_text_row(rows, int(header[2])) and not _is_text(rows)


def spaced_key(line: str, size: int) -> str | None:
    """The key with spaces that stands before the last `size` fields, unless the row just seems too long."""
    key, *numbers = line.rsplit(None, size)
    if len(numbers) < size or " " not in key or _NOT_TEXT.search(key):
        return None
    last = key.split()[-1]
    is_name = not _NUMBER.fullmatch(last) or (last.isdigit() and not numbers[0].lstrip("-").isdigit())
    return key if is_name else None


class _Table:
    """Keys and rows as they arrive. Room grows with them, since a header may promise anything."""

    def __init__(self, name: str, promised: int | None, size: int, limit: int | None, dtype: type) -> None:
        if not 0 < size <= MAX_VECTOR_SIZE:
            raise VectorFileError(
                f"{name}, line 1: vectors need 1 to {MAX_VECTOR_SIZE:,} numbers, not {size}"
            )
        self.name, self.promised, self.size = name, promised, size
        self.wanted = min(each for each in (promised, limit, sys.maxsize) if each is not None)
        self.stops_early = self.wanted == limit
        self.keys: list[Key] = []
        n_rows = min(self.wanted, _FIRST_ALLOCATION_BYTES // (4 * size))
        self._vectors: NDArray[Any] = np.empty((n_rows, size), dtype)

    def free_rows(self) -> NDArray[Any]:
        """Room for at least one more row. It must not be kept past the next call."""
        if len(self.keys) == len(self._vectors):
            self._vectors.resize((min(self.wanted, len(self.keys) * 5 // 4 + 1), self.size), refcheck=False)
        return self._vectors[len(self.keys) :]

    def check_complete(self, has_more: bool) -> None:
        if self.promised is not None and len(self.keys) < self.wanted:
            raise TruncatedVectorFileError(
                f"{self.place(len(self.keys))}: the file ends, but its header says {self.promised:,} rows; "
                f"fetch it again, or pass limit={len(self.keys)} to read what is there"
            )
        if has_more:
            raise VectorFileError(
                f"{self.place(len(self.keys))}: the file goes on, but its header says {self.promised:,} "
                f"rows of {self.size} numbers; correct the header, or pass limit={self.promised}"
            )

    def finish(self, dtype: DTypeLike) -> NDArray[Any]:
        self._vectors.resize((len(self.keys), self.size), refcheck=False)
        with np.errstate(over="ignore"):
            vectors = self._vectors.astype(dtype, copy=False)
        if vectors is not self._vectors and not all_finite(vectors):
            row = int(np.isfinite(vectors).all(axis=1).argmin())
            raise VectorFileError(f"{self.place(row)}: too large for {vectors.dtype}; pass a wider datatype")
        return vectors

    def place(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"


def _read_text(text: TextIO, name: str, limit: int | None, has_header: bool, double: bool) -> _Table:
    lines = _filled_lines(text)
    first = next(lines, None)
    if first is None:
        raise VectorFileError(f"{name} is empty; export or fetch it again")
    promised, size = _parse_header(first[1], name) if has_header else (None, 0)
    head = list(islice(lines, 1)) if has_header else [first]
    # Whatever follows the first key follows them all, so that other keys may hold a tab.
    first_row = head[0][1] if head else ""
    separator = "\t" if "\t" in first_row.partition(" ")[0] else " "
    if not has_header:
        fields = first_row.partition(separator)[2].split()
        size = len(list(dropwhile(lambda field: not _NUMBER.fullmatch(field), fields)) or fields)

    table = _Table(name, promised, size, limit, np.float64 if double else np.float32)
    rows = chain(head, lines)
    for number, line in islice(rows, table.wanted):
        key, _, numbers = line.partition(separator)
        found = parse_numbers(numbers.encode("utf-8", "replace"), table.free_rows()[0])
        if found != size and (spaced := spaced_key(line, size)) is not None:
            key, numbers = spaced, line[len(spaced) :]
            found = parse_numbers(numbers.encode("utf-8", "replace"), table.free_rows()[0])
        if found != size:
            problem = _row_problem(key, numbers, found, size)
            if not has_header and _HEADER.fullmatch(first[1]):
                problem += "; line 1 looks like a header, which needs no_header=False"
            raise VectorFileError(f"{table.place(len(table.keys))} (line {number}): {problem}")
        table.keys.append(key)
    table.check_complete(not table.stops_early and next(rows, None) is not None)
    return table


def _read_binary(path: StrPath, encoding: str, errors: str, limit: int | None) -> _Table:
    name = name_of(path)
    with open_binary(path) as file:
        promised, size = _parse_header(file.readline(256).decode("utf-8-sig", "replace"), name)
        table = _Table(name, promised, size, limit, np.float32)
        pending = file.read(_CHUNK_BYTES)
        if _begins_with_text_row(pending, size) or (len(pending) > _TEXT_SAMPLE and _is_text(pending)):
            raise VectorFileError(f"{table.place(0)}: this is a text file; pass binary=False")
        while len(table.keys) < table.wanted:
            room = table.free_rows()
            keys, n_bytes = split_binary_rows(pending, room)
            _check_binary_values(room[: len(keys)], table)
            _add_binary_keys(keys, table, encoding, errors)
            pending = pending[n_bytes:]
            if len(keys) < len(room):
                more = file.read(max(_CHUNK_BYTES, len(pending)))
                if not more:
                    break
                pending += more
        table.check_complete(not table.stops_early and bool((pending + file.read(_CHUNK_BYTES)).strip()))
    return table


def _check_binary_values(vectors: NDArray[Any], table: _Table) -> None:
    if (row := first_row_beyond(vectors, BINARY_VALUE_LIMIT)) is not None:
        raise VectorFileError(
            f"{table.place(len(table.keys) + row)}: the vector holds NaN, infinity or an absurd number; "
            "look for a key with a space here or just before, or a wrong size in the header"
        )


def first_row_beyond(vectors: NDArray[Any], limit: float) -> int | None:
    """The first row that holds NaN or a number whose size is `limit` or more."""
    if not vectors.size or (-limit < float(vectors.min()) and float(vectors.max()) < limit):
        return None
    return int((np.abs(vectors) < np.float64(limit)).all(axis=1).argmin())


def _add_binary_keys(keys: list[bytes], table: _Table, encoding: str, errors: str) -> None:
    try:
        for key in keys:
            table.keys.append(key.decode(encoding, errors))
    except UnicodeDecodeError as error:
        raise TextDecodeError.at(table.place(len(table.keys)), error, encoding, _REPLACE) from None


def _parse_header(line: str, name: str) -> tuple[int, int]:
    header = _HEADER.fullmatch(line)
    if header is None:
        raise VectorFileError(
            f"{name}, line 1: expected the number of rows and their size, not {_show(line)}; "
            "pass no_header=True for a GloVe file, or use KeyedVectors.load for a saved model"
        )
    return int(header[1]), int(header[2])


def _row_problem(key: str, numbers: str, found: int, size: int) -> str:
    if _NOT_TEXT.search(numbers):
        return "this is not text; pass binary=True for a binary file"
    if found >= 0:
        return f"expected {size} numbers after the key {_show(key)} and a space, found {found}"
    field = re.findall(r"[^ \t\r\n]+", numbers)[-1 - found]
    return f"{_show(field)}, after the key {_show(key)}, is not a finite number such as -0.25"


def _begins_with_text_row(rows: bytes, size: int) -> bool:
    fields = next(iter(rows.lstrip(b"\r\n").splitlines()), b"").replace(b"\t", b" ").partition(b" ")[2]
    is_row = parse_numbers(fields, np.empty(0)) == size
    # A few bytes of a float may spell a number by chance, so a short row is not enough.
    return is_row and (len(fields) > 8 or _is_text(rows))


def _is_text(start: bytes) -> bool:
    return not _NOT_TEXT.search(start.decode("utf-8", "replace"), endpos=_TEXT_SAMPLE)


def _filled_lines(text: TextIO) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text, 1) if not line.isspace())


def _show(text: str) -> str:
    return repr(text.rstrip("\n")[:40])
