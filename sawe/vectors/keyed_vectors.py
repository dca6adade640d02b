"""`KeyedVectors`: the store, its queries and benchmarks, and its ways in and out of files."""

import logging
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sawe.arrays import Key
from sawe.files.archive import Archive, is_archive, read_archive, write_archive
from sawe.files.atomic import StrPath
from sawe.vectors.archiving import store_from_archive, store_to_arrays
from sawe.vectors.evaluation import VectorEvaluation
from sawe.vectors.gensim_state import read_gensim_state
from sawe.vectors.store import Store, VectorStore
from sawe.vectors.word2vec_reader import read_counts, read_word2vec
from sawe.vectors.word2vec_writer import write_word2vec

logger = logging.getLogger(__name__)

_WORD_VECTORS = "wv"


class KeyedVectors(VectorEvaluation):
    """Vectors found by key, with the methods and return conventions of gensim's class of this name.

    Keys are strings or integers. An integer that is not a key is taken as a row number.

    Parameters
    ----------
    vector_size : int
    count : int
        Rows to reserve, which `add_vector` then fills without copying the matrix.
    dtype : dtype
    mapfile_path : None
        Not supported; `load` maps a saved file.

    Attributes
    ----------
    vectors : ndarray of shape (n_keys, vector_size)
    index_to_key : list
    key_to_index : dict
    expandos : dict of str to ndarray of shape (n_keys,)
        Per-key attributes, such as "count".
    norms : ndarray of shape (n_keys,) or None
        The cached length of each row. Set it to None after editing `vectors` directly.
    vectors_lockf : ndarray of shape (1,) or (n_keys,)
        The factor by which training moves all rows, or each row; 0 freezes a row.
    """

    def save(
        self, fname_or_handle: StrPath | BinaryIO, separately: object = None, sep_limit: int | None = None
    ) -> None:
        """Write everything to one file, atomically, in a form that `load` can map.

        Parameters
        ----------
        fname_or_handle : path or binary file
            A name that ends in .gz, .bz2 or .xz is compressed.
        separately, sep_limit
            In gensim these choose which arrays can be mapped. Here all can, whatever they say.
        """
        write_archive(fname_or_handle, "KeyedVectors", {}, self.to_arrays(_WORD_VECTORS))

    @classmethod
    def load(cls: type[Store], fname: StrPath | BinaryIO, mmap: str | None = None) -> Store:
        """Read a file that sawe or gensim 4 saved; from a whole model, its word vectors.

        No code from the file is run.

        Parameters
        ----------
        fname : path or seekable binary file
        mmap : {None, "r", "c"}
            Map the vectors instead of copying them: read-only, or copy on write.
        """
        if is_archive(fname):
            return store_from_archive(cls, read_archive(fname, mmap), _WORD_VECTORS)
        return read_gensim_state(cls, fname, mmap)[1]

    def to_arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        """These vectors as arrays for `write_archive`, named `prefix.keys`, `prefix.vectors` and so on."""
        return store_to_arrays(self, prefix)

    @classmethod
    def from_archive(cls: type[Store], archive: Archive, prefix: str) -> Store:
        """The vectors that `to_arrays(prefix)` put into `archive`, sharing its memory."""
        return store_from_archive(cls, archive, prefix)

    def save_word2vec_format(
        self,
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write the format of the original word2vec tool, in UTF-8, atomically.

        Parameters
        ----------
        fname : path
            A name that ends in .gz, .bz2 or .xz is compressed.
        fvocab : path, optional
            Also write each key with its `sort_attr` here.
        binary : bool
        total_vec : int, optional
            The number of rows that the header states, if more will be appended.
        write_header : bool
        prefix : str
            Put before every key.
        append : bool
            Add to the end of the files.
        sort_attr : str
            Rows are written by falling value of this attribute, if they have it.

        Raises
        ------
        ValueError
            Before anything is written, if the format cannot hold a key or a number.
        """
        header_rows = len(self) if total_vec is None else total_vec
        write_word2vec(
            self,
            fname,
            fvocab,
            binary=binary,
            header_rows=header_rows if write_header else None,
            prefix=prefix,
            append=append,
            sort_attr=sort_attr,
        )

    @classmethod
    def load_word2vec_format(
        cls: type[Store],
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Store:
        """Read a word2vec, GloVe or fastText .vec file.

        Parameters
        ----------
        fname : path or URL
            Decompressed as its extension says.
        fvocab : path, optional
            Lines of a key and its count. Without it, counts fall from the number of rows to 1.
        binary : bool
        encoding, unicode_errors : str
            As `encoding` and `errors` of `open`, for both files.
        limit : int, optional
            Read only this many rows.
        datatype : dtype
            The floating-point type of `vectors`.
        no_header : bool
            The file is text and starts with its first row, as GloVe's do.

        Raises
        ------
        ValueError
            If the file is damaged, naming the row. For missing rows it is an `EOFError` too.
        """
        store = read_word2vec(
            cls,
            fname,
            binary=binary,
            encoding=encoding,
            errors=unicode_errors,
            limit=limit,
            dtype=datatype,
            has_header=not no_header,
        )
        if fvocab is None:
            store._count_by_rank()
        else:
            store.expandos["count"] = read_counts(fvocab, store.index_to_key, encoding, unicode_errors)
        logger.info("loaded %r from %s", store, fname)
        return store

    def intersect_word2vec_format(
        self,
        fname: StrPath,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take from a word2vec file the vectors of the keys that are already here.

        Their `vectors_lockf` becomes `lockf`: 0 freezes them in further training, 1 lets them move.
        The other parameters are those of `load_word2vec_format`.
        """
        self._check_vectors_writable()
        other = read_word2vec(VectorStore, fname, binary=binary, encoding=encoding, errors=unicode_errors)
        if other.vector_size != self.vector_size:
            raise ValueError(f"{fname} has vectors of size {other.vector_size}, not {self.vector_size}")
        shared = {row: str(key) for row, key in enumerate(self.index_to_key) if str(key) in other}
        self.vectors[list(shared)] = other[shared.values()]
        self.vectors_lockf = np.resize(self.vectors_lockf, len(self))
        self.vectors_lockf[list(shared)] = lockf
        self.norms = None
        logger.info("took %d vectors from %s", len(shared), fname)

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """A copy with only those of `keys` that are known, in their order.

        Parameters
        ----------
        keys : iterable of keys
        allow_inference : bool
            Whether to accept a key that is `in` these vectors without being stored: a row number.
        copy_vecattrs : bool
            Copy the per-key attributes. Otherwise counts fall from the number of rows to 1.
        """
        known = self if allow_inference else self.key_to_index
        kept = [key for key in dict.fromkeys(keys) if key in known]
        subset = KeyedVectors._from_rows(kept, self[kept])
        subset._count_by_rank()
        if copy_vecattrs:
            rows = [self.get_index(key) for key in kept]
            subset.expandos.update({name: np.asarray(values)[rows] for name, values in self.expandos.items()})
        return subset

    def to_gensim(self) -> Any:
        """A copy as a `gensim.models.KeyedVectors`, for code that checks the class. Needs gensim."""
        try:
            from gensim.models import KeyedVectors as GensimKeyedVectors
        except ImportError as error:
            raise ImportError(
                "to_gensim needs gensim, and gensim 4.4 cannot be installed on this Python. Write the "
                "vectors with save_word2vec_format(path, binary=True), and load that file where gensim runs"
            ) from error
        copy = GensimKeyedVectors(self.vector_size, dtype=self.vectors.dtype)
        copy.vectors = np.array(self.vectors)
        copy.index_to_key = list(self.index_to_key)
        copy.key_to_index = dict(self.key_to_index)
        copy.next_index = len(self.key_to_index)
        copy.expandos = {name: np.array(values) for name, values in self.expandos.items()}
        copy.vectors_lockf = np.array(self.vectors_lockf)
        return copy
