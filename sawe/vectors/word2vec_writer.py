"""Writing word2vec text and binary files, and their vocabulary files."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.files.atomic import StrPath
from sawe.files.streams import write_binary
from sawe.vectors._rows import format_rows
from sawe.vectors.rows import Rows
from sawe.vectors.word2vec_reader import BINARY_VALUE_LIMIT, MAX_VECTOR_SIZE, first_row_beyond, spaced_key

_BLOCK_NUMBERS = 1 << 16
# These blanks end a key, and UTF-8 has no bytes for a lone surrogate.
_FORBIDDEN = re.compile("[\t\r\n\ud800-\udfff]")


def write_word2vec(
    store: Rows,
    path: StrPath,
    counts_path: StrPath | None,
    binary: bool,
    header_rows: int | None,
    prefix: str,
    append: bool,
    sort_attr: str,
) -> None:
    """Write `store`, without a header if `header_rows` is None. See `KeyedVectors.save_word2vec_format`."""
    size = store.vectors.shape[1]
    if not 0 < size <= MAX_VECTOR_SIZE:
        raise ValueError(f"a word2vec file holds 1 to {MAX_VECTOR_SIZE:,} numbers a row, not {size}")
    sort_values = store.expandos.get(sort_attr)
    if counts_path is not None and sort_values is None:
        raise AttributeError(f"cannot write fvocab: these vectors have no attribute {sort_attr!r}")
    keys = _encoded_keys(store, prefix, binary)
    _check_values(store, binary)
    order = np.arange(len(store.keys)) if sort_values is None else _falling_order(sort_values)

    with ExitStack() as files:  # neither file is replaced until both are written
        file = files.enter_context(write_binary(path, append))
        if header_rows is not None:
            file.write(b"%d %d\n" % (header_rows, size))
        for rows in _blocks(order, size):
            file.write(_format([keys[row] for row in rows.tolist()], store.vectors[rows], binary))
        file.flush()
        if counts_path is not None and sort_values is not None:
            files.enter_context(write_binary(counts_path, append)).writelines(
                b"%s %s\n" % (keys[row], str(value).encode())
                for row, value in zip(order.tolist(), sort_values[order].tolist(), strict=True)
            )


def _encoded_keys(store: Rows, prefix: str, binary: bool) -> list[bytes]:
    names = [f"{prefix}{key}" for key in store.keys]
    if _FORBIDDEN.search("".join(names)):
        culprit = next(name for name in names if _FORBIDDEN.search(name))
        raise ValueError(
            f"a word2vec file cannot hold the key {culprit!r}, with a tab, line break or lone "
            "surrogate in it; rename it, or use save()"
        )
    for name in (name for name in names if " " in name):
        if binary:
            raise ValueError(
                f"a binary word2vec file cannot hold the key {name!r}, with a space in it; "
                "rename it (new_york, say), write text, or use save()"
            )
        if spaced_key(f"{name} 0.5", 1) != name:
            raise ValueError(
                f"the key {name!r} could not be told from its numbers in a word2vec file; "
                "replace its spaces, or use save()"
            )
    if set(map(type, store.keys)) != {str} and len(set(names)) < len(names):
        culprit = Counter(names).most_common(1)[0][0]
        raise ValueError(f"two keys would both be written as {culprit!r}; rename one, or use save()")
    return list(map(str.encode, names))


def _check_values(store: Rows, binary: bool) -> None:
    limit, step = BINARY_VALUE_LIMIT if binary else np.inf, _rows_per_block(store.vectors.shape[1])
    for start in range(0, len(store.keys), step):
        if (row := first_row_beyond(store.vectors[start : start + step], limit)) is not None:
            raise ValueError(
                f"cannot save the vector of {store.keys[start + row]!r}: "
                f"it holds NaN or a number of size {limit:.2g} or more"
            )


def _falling_order(values: NDArray[Any]) -> NDArray[np.intp]:
    """Ties keep their order. Negating the values instead would be wrong for unsigned ones."""
    return len(values) - 1 - np.argsort(values[::-1], kind="stable")[::-1]


def _rows_per_block(vector_size: int) -> int:
    return max(1, _BLOCK_NUMBERS // vector_size)


def _blocks(order: NDArray[np.intp], vector_size: int) -> Iterator[NDArray[np.intp]]:
    step = _rows_per_block(vector_size)
    return (order[start : start + step] for start in range(0, len(order), step))


def _format(keys: list[bytes], vectors: NDArray[Any], binary: bool) -> bytes:
    if binary or vectors.itemsize <= 4:
        return format_rows(keys, np.ascontiguousarray(vectors, np.float32), binary)
    rows = (" ".join(map(repr, row)).encode() for row in vectors.astype(np.float64).tolist())
    return b"".join(b"%s %s\n" % pair for pair in zip(keys, rows, strict=True))
