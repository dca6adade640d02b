"""The attributes of a Word2Vec or KeyedVectors that gensim saved, with the arrays beside the file."""

import os
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sawe.files.archive import ModelFileError, all_finite
from sawe.files.atomic import StrPath
from sawe.files.streams import CompressionError, check_mappable, is_path, name_of, open_binary
from sawe.support.arrays import objects
from sawe.support.messages import Message, Option
from sawe.vectors.inert_pickle import Instance, MalformedPickleError, RefusedNameError, read_plain_data
from sawe.vectors.rows import Rows

_CLASSES = {
    "gensim.models.word2vec.Word2Vec": "Word2Vec",
    "gensim.utils.call_on_class_only": "unused",
    **{
        f"gensim.models.keyedvectors.{kind}KeyedVectors": "KeyedVectors"
        for kind in ("", "Word2Vec", "Euclidean")
    },
    **{f"gensim.models.word2vec.{name}": "part" for name in ("Vocab", "Word2VecVocab", "Word2VecTrainables")},
    **{f"gensim.models.keyedvectors.{name}": "part" for name in ("Vocab", "CompatVocab")},
}
# They hold the user's code or gensim's, or can be worked out again.
_SKIPPED = ("hashfxn", "callbacks", "random", "load", "lifecycle_events", "key_to_index")
_OLD_NAMES = {
    "iter": "epochs",
    "syn0": "vectors",
    "syn0_lockf": "vectors_lockf",
    "index2word": "index_to_key",
    "index2entity": "index_to_key",
}
# What numpy's readers raise on a damaged header or archive.
_DAMAGED_ARRAY = (
    *(ValueError, EOFError, OSError, KeyError, TypeError, OverflowError, MemoryError, SyntaxError),
    *(RuntimeError, tokenize.TokenError, zipfile.BadZipFile, zlib.error),
)


class GensimFile(NamedTuple):
    """What gensim saved. Of a model's `attributes`, only `syn1neg` and `syn1` have been checked."""

    kind: str  # "Word2Vec" or "KeyedVectors"
    wv: Rows
    attributes: dict[str, Any]


def read_gensim(source: StrPath | BinaryIO, mmap: str | None = None) -> GensimFile:
    """Read it without gensim, and without running code from it. `mmap` is for the arrays beside it."""
    check_mappable(source, mmap)
    name = name_of(source)
    saved = unpickle(source)
    if saved.role not in ("Word2Vec", "KeyedVectors"):
        raise ModelFileError(f"{name} is a pickle, but not of a gensim Word2Vec or KeyedVectors")
    attributes = _completed(saved, source, "", mmap)
    for part in ("vocabulary", "trainables"):  # where gensim 3 kept some of them
        if isinstance(inner := attributes.pop(part, None), Instance):
            attributes |= _completed(inner, source, f".{part}", mmap)
    wv = attributes.pop("wv", None)  # before gensim 1, a model held the vectors itself
    store = _store(
        attributes | (_completed(wv, source, ".wv", mmap) if isinstance(wv, Instance) else {}), name
    )
    for layer in ("syn1", "syn1neg"):
        if attributes.get(layer) is not None:
            _check_matrix(attributes[layer], len(store.keys), store.vectors.shape[1], layer, name)
    return GensimFile(saved.role, store, attributes if saved.role == "Word2Vec" else {})


def unpickle(source: StrPath | BinaryIO, roles: Mapping[str, str] = {}) -> Instance:
    """The object that gensim saved, as plain data. `roles` allows more than models and vectors."""
    name = name_of(source)
    try:
        with open_binary(source) as file:
            saved = read_plain_data(file, {**_CLASSES, **roles}, _SKIPPED)
    except RefusedNameError as error:
        raise ModelFileError(
            f"{name} refers to {str(error)[:200]!r}, which this load does not read; use Phrases.load for "
            "phrases or, if you trust the file, load it in gensim and export it with wv.save_word2vec_format"
        ) from None
    except (MalformedPickleError, CompressionError) as error:
        problem = f"{name} is damaged, or was saved by neither sawe nor gensim ({error})"
        remedy = t"read word2vec files with {Option('KeyedVectors.load_word2vec_format')}"
        raise ModelFileError(Message(problem, remedy)) from None
    if not isinstance(saved, Instance):
        raise ModelFileError(f"{name} is a pickle, but not of anything that gensim saves")
    return saved


def _completed(saved: Instance, source: StrPath | BinaryIO, infix: str, mmap: str | None) -> dict[str, Any]:
    """The attributes of `saved`, with those stored in files of their own and without gensim's notes."""
    attributes = {key: value for key, value in saved.attributes.items() if not key.startswith("__")}
    separate = saved.attributes.get("__numpys", [])
    # The names become part of a path, so they must not lead out of the folder.
    if not isinstance(separate, list) or not all(
        isinstance(key, str) and key.isidentifier() for key in separate
    ):
        raise ModelFileError(f"{name_of(source)} is damaged: its list of separate arrays is not one of names")
    for key in separate:
        if not is_path(source):
            raise ModelFileError(
                f"{name_of(source)} keeps {key!r} in a file beside it; pass its path instead"
            )
        extension = "npz" if os.fspath(source).endswith((".gz", ".bz2")) else "npy"
        attributes[key] = _read_array(f"{os.path.expanduser(source)}{infix}.{key}.{extension}", mmap)
    return {_OLD_NAMES.get(key, key): value for key, value in attributes.items()}


def _read_array(path: str, mmap: str | None) -> NDArray[Any]:
    if not os.path.isfile(path):
        raise FileNotFoundError(
            f"{path} is missing; gensim saves large arrays beside the model, so copy it too"
        )
    try:
        if path.endswith(".npz"):
            with zipfile.ZipFile(path) as bundle, bundle.open("val.npy") as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        # Mapping refuses object arrays, and a header that claims more than the file holds.
        mapped: NDArray[Any] = np.lib.format.open_memmap(path, "c" if mmap == "c" else "r")
        return mapped if mmap else np.load(path, allow_pickle=False)
    except _DAMAGED_ARRAY as error:
        raise ModelFileError(
            f"{path} is damaged or holds Python objects ({error}); restore it from a copy"
        ) from None


def _store(attributes: dict[str, Any], name: str) -> Rows:
    keys, vectors, expandos = (attributes.get(key) for key in ("index_to_key", "vectors", "expandos"))
    if not isinstance(keys, list):
        raise ModelFileError(f"{name} is damaged: it has no list of keys")
    if not set(map(type, keys)) <= {str, int, type(None)}:
        raise ModelFileError(f"{name} has keys that are neither strings nor integers; export it as text")
    if expandos is None and isinstance(vocab := attributes.get("vocab"), dict):
        expandos = _old_expandos([getattr(vocab.get(key), "attributes", {}) for key in keys])
    if not isinstance(vectors, np.ndarray) or vectors.ndim != 2:
        raise ModelFileError(f"{name} is damaged: it has no matrix of vectors")
    _check_matrix(vectors, len(keys), vectors.shape[1], "vectors", name)
    if not isinstance(expandos, dict) or not all(
        isinstance(key, str) and isinstance(values, np.ndarray) for key, values in expandos.items()
    ):
        raise ModelFileError(f"{name} is damaged: its per-key attributes are not arrays")

    store = Rows(keys, vectors, expandos)
    if "count" in expandos and expandos["count"].dtype.kind in "iu":
        expandos["count"] = expandos["count"].astype(np.int64, copy=False)
    lockf = attributes.get("vectors_lockf")
    if isinstance(lockf, np.ndarray) and lockf.dtype.kind in "iuf" and lockf.size:
        # gensim repeats a short array over the rows.
        store.lockf = np.resize(lockf, 1 if lockf.size == 1 else len(keys)).astype(np.float32)
    if problem := store.inconsistency():
        raise ModelFileError(f"{name} is damaged: {problem}")
    return store.without_reserved()


def _old_expandos(entries: list[dict[str, Any]]) -> dict[str, NDArray[Any]]:
    """Before gensim 4, each key had an object with its attributes."""
    columns = {name: [entry.get(name) for entry in entries] for name in ("count", "code", "point")}
    expandos = {
        name: objects(columns[name])
        for name in ("code", "point")
        if all(isinstance(path, np.ndarray) for path in columns[name])
    }
    if all(isinstance(count, int | float) and 0 <= count < 2**63 for count in columns["count"]):
        return expandos | {"count": np.array(columns["count"], np.int64)}
    return expandos


def _check_matrix(matrix: object, n_rows: int, size: int, label: str, name: str) -> None:
    if not isinstance(matrix, np.ndarray) or matrix.dtype.kind != "f" or matrix.shape != (n_rows, size):
        raise ModelFileError(f"{name} is damaged: {label!r} is not a matrix of {n_rows} by {size} floats")
    if not all_finite(matrix):
        raise ModelFileError(f"{name} is damaged: {label!r} holds NaN or infinity")
