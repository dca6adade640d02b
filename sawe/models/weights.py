"""The matrices of a model, which have a row for each word: growing them, and checking what users did."""

from collections.abc import Mapping, Sequence

import numpy as np

from sawe._kernels import core
from sawe.support.arrays import Counts, Floats, Key, offsets_of, ragged
from sawe.training.huffman import Paths, grafted, huffman_paths
from sawe.vectors import KeyedVectors

_ROWS_AT_ONCE = 1024


def grown(matrix: Floats | None, n_kept: int, n_rows: int, size: int) -> Floats:
    """The first `n_kept` rows of `matrix`, and then zeros."""
    rows: Floats = core.aligned_zeros(n_rows, size)
    if n_kept and matrix is not None:
        rows[:n_kept] = matrix
    return rows


def set_words(
    wv: KeyedVectors, words: Sequence[Key], counts: Counts, n_kept: int, size: int, seed: int
) -> None:
    """Give `words` the rows of `wv`. The first `n_kept` keep theirs, and the rest start as gensim's do."""
    vectors = grown(wv.vectors, n_kept, len(words), size)
    random = np.random.default_rng([seed, n_kept] if n_kept else seed)
    for start in range(n_kept, len(words), _ROWS_AT_ONCE):
        rows = vectors[start : start + _ROWS_AT_ONCE]
        rows[:] = (random.random(rows.shape, np.float32) * 2 - 1) / size
    wv.vectors, wv.vector_size, wv.norms = vectors, size, None
    wv.index_to_key, wv.key_to_index = list(words), dict(zip(words, range(len(words)), strict=True))
    if not n_kept:
        wv.expandos, wv.vectors_lockf = {}, np.ones(1, np.float32)
    elif len(wv.vectors_lockf) > 1:
        wv.vectors_lockf = np.pad(wv.vectors_lockf, (0, len(words) - n_kept), constant_values=1)
    wv.expandos["count"] = counts.astype(np.int64)
    wv.allocate_vecattrs()


def plant_tree(wv: KeyedVectors, counts: Counts, old: Paths | None = None) -> None:
    """Give `wv` the tree of hierarchical softmax, under gensim's names; or let an `old` one grow."""
    paths = huffman_paths(counts) if old is None else grafted(old, counts)
    wv.expandos["code"] = ragged(paths.turns, paths.offsets)
    wv.expandos["point"] = ragged(paths.nodes.view(np.uint32), paths.offsets)


def tree_of(wv: KeyedVectors) -> Paths | None:
    """The tree that `plant_tree` left, if it is there and still fits."""
    try:
        turns, nodes = (wv.expandos[name].tolist() for name in ("code", "point"))
        offsets = offsets_of(list(map(len, nodes)))
        paths = Paths(offsets, np.concatenate(nodes).astype(np.int32), np.concatenate(turns).astype("u1"))
    except KeyError, TypeError, ValueError:
        return None
    return paths if paths.is_valid(len(wv)) else None


def check_trainable(wv: KeyedVectors, layers: Mapping[str, Floats], size: int) -> None:
    """Users assign and edit these arrays, and the kernel trusts them."""
    for name, matrix in {"wv.vectors": wv.vectors, **layers}.items():
        if matrix.shape != (len(wv), size):
            raise ValueError(
                f"{name} has shape {matrix.shape}, but {len(wv)} words at vector_size={size} need "
                f"{len(wv), size}; add words with build_vocab(update=True)"
            )
        if not matrix.flags.writeable:
            raise ValueError(f"{name} is read-only; to train, load the model with mmap='c' or without mmap")
    if len(wv.vectors_lockf) not in (1, len(wv)):
        raise ValueError(f"wv.vectors_lockf must hold 1 or {len(wv)} values, not {len(wv.vectors_lockf)}")
    if (rows := wv.key_to_index.values()) and not 0 <= min(rows) <= max(rows) < len(wv):
        raise ValueError("wv.key_to_index names rows that wv.vectors does not have")
