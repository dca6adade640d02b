"""The word vectors in a model that fastText saved."""

import io
import os
import struct
from typing import BinaryIO

import numpy as np

from sawe.files.archive import ModelFileError, all_finite
from sawe.files.atomic import StrPath
from sawe.files.signatures import start_of
from sawe.files.streams import is_path, name_of, open_binary
from sawe.support.arrays import Floats
from sawe.support.checks import require_memory
from sawe.vectors._rows import average_subwords
from sawe.vectors.rows import Rows

_MAGIC = (793712314).to_bytes(4, "little")
# The version; of the settings, the size, model, buckets and n-gram lengths; the dictionary's sizes.
_HEADER = struct.Struct("<4x i i 24x i i i i 12x i i 12x q")
_AFTER_WORD, _MATRIX_HEADER = struct.Struct("<q x"), struct.Struct("<? q q")
_SUPERVISED, _LAST_VERSION = 3, 12


def is_fasttext(source: StrPath | BinaryIO) -> bool:
    """Whether `source` is the path of a local file that begins as fastText's models do."""
    return is_path(source) and start_of(os.path.expanduser(source)).startswith(_MAGIC)


def read_fasttext(
    source: StrPath | BinaryIO,
    encoding: str = "utf8",
    errors: str = "backslashreplace",
    limit: int | None = None,
) -> Rows:
    """The first `limit` words, with their counts and the vectors that fastText itself gives them."""
    name = name_of(source)
    try:
        with open_binary(source) as file:
            words, counts, vectors = _read(file, name, limit)
    except struct.error, EOFError:
        raise ModelFileError(f"{name} is a fastText model that is cut short; fetch it again") from None
    if not all_finite(vectors):
        raise ModelFileError(f"{name} is a fastText model that holds NaN or infinity; train it again")
    keys = [word.decode(encoding, errors) for word in words]
    return Rows(list(keys), vectors, {"count": np.array(counts, np.int64)}).without_repeats(name)


def _read(file: BinaryIO, name: str, limit: int | None) -> tuple[list[bytes], list[int], Floats]:
    if not (start := file.read(_HEADER.size)).startswith(_MAGIC):
        raise ModelFileError(f"{name} is not a model of fastText 0.1 or later; load its .vec file instead")
    version, size, model, n_buckets, shortest, longest, n_entries, n_words, n_pruned = _HEADER.unpack(start)
    if version > _LAST_VERSION:
        raise ModelFileError(f"{name} has fastText's format {version}, which is too new; load its .vec file")
    words, counts = list[bytes](), list[int]()
    for _ in range(n_entries):  # labels follow the words
        words.append(_read_word(file))
        counts += _AFTER_WORD.unpack(file.read(_AFTER_WORD.size))
    is_quantised, *shape = _MATRIX_HEADER.unpack(file.read(_MATRIX_HEADER.size))
    if is_quantised or n_pruned >= 0:
        raise ModelFileError(
            f"{name} is a quantised fastText model; load the .bin file that it was made from"
        )
    if shape != [n_words + n_buckets, size] or min(size - 1, n_buckets, n_words, len(words) - n_words) < 0:
        raise ModelFileError(f"{name} is a fastText model whose sizes disagree; fetch it again")

    n_kept = n_words if limit is None else min(n_words, limit)
    require_memory(4 * size * (n_kept + n_buckets), f"reading {name}", "load its .vec file")
    vectors = _read_matrix(file, n_kept, size)
    if n_buckets and longest > 0 and not (version < _LAST_VERSION and model == _SUPERVISED):
        file.seek(4 * size * (n_words - n_kept), io.SEEK_CUR)
        average_subwords(words[:n_kept], vectors, _read_matrix(file, n_buckets, size), shortest, longest)
    return words[:n_kept], counts[:n_kept], vectors


def _read_word(file: BinaryIO) -> bytes:
    word = bytearray()
    while (byte := file.read(1)) != b"\0":
        if not byte:
            raise EOFError
        word += byte
    return bytes(word)


def _read_matrix(file: BinaryIO, n_rows: int, size: int) -> Floats:
    matrix = np.empty((n_rows, size), np.float32)
    for start in range(0, n_rows, 4096):  # a decompressor would copy all that is asked for at once
        rows = matrix[start : start + 4096]
        if len(data := file.read(rows.nbytes)) < rows.nbytes:
            raise EOFError
        rows[:] = np.frombuffer(data, "<f4").reshape(rows.shape)
    return matrix
