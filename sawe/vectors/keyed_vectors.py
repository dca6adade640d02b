"""`KeyedVectors`: a matrix whose rows are found by key, with gensim's queries and files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, BinaryIO, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
lazy from scipy.spatial.distance import cdist

from sawe.files.archive import is_archive, read_archive, write_archive
from sawe.files.atomic import StrPath
from sawe.support.arrays import Counts, Floats, Key
from sawe.support.progress import logger
from sawe.vectors.attributes import fitted, resized, set_values
from sawe.vectors.cosine import (
    Matrix,
    Vector,
    best_of,
    best_rows,
    cosine,
    cosine_blocks,
    lengths,
    projections,
    unit,
)
from sawe.vectors.evaluation import Section, answer_analogies, correlate_pairs, read_pairs
from sawe.vectors.fasttext_files import is_fasttext, read_fasttext
from sawe.vectors.gensim_copy import gensim_vectors
from sawe.vectors.gensim_files import read_gensim
from sawe.vectors.rows import Rows
from sawe.vectors.search import SearchedMatrix
from sawe.vectors.terms import KEY_TYPES, Term, Terms, checked_vector, is_key, is_vector, listed, weighted
from sawe.vectors.word2vec_reader import read_counts, read_word2vec
from sawe.vectors.word2vec_writer import write_word2vec

__all__ = ["KeyedVectors", "is_key"]

type Neighbors = list[tuple[Key, float]]

_COSMUL_EPSILON = 1e-6
_BATCH_QUERIES = 1024


def _removed_in_gensim_4(remedy: str) -> Any:
    def refuse(self: object, value: object = None) -> None:
        raise AttributeError(f"this attribute belongs to gensim 3; use {remedy}")

    return property(refuse, refuse)


class KeyedVectors:
    """Vectors found by key, with the methods, parameters and return values of gensim's class.

    Keys are strings or integers. An integer that is not a key is taken as a row number. `count` reserves
    rows, which `add_vector` then fills without copying the matrix. Any number of threads may query at once.

    Attributes
    ----------
    index_to_key : list
    key_to_index : dict
    expandos : dict of str to ndarray of shape (n_keys,)
        Per-key attributes, such as "count".
    norms : ndarray of shape (n_keys,) or None
        The cached length of each row. Set it to None after editing `vectors` directly.
    vectors_lockf : ndarray of shape (1,) or (n_keys,)
        The factor by which training moves all rows, or each row; 0 freezes a row.
    """

    vocab = _removed_in_gensim_4("`key_to_index`, and `get_vecattr(key, 'count')` for counts")
    index2word = index2entity = _removed_in_gensim_4("`index_to_key`")
    vectors_norm = _removed_in_gensim_4("`get_normed_vectors()`")
    syn0 = _removed_in_gensim_4("`vectors`")
    _attribute_keys: Sequence[Key] = ()  # the list that `expandos` follows, should a user assign another

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: None = None
    ) -> None:
        if mapfile_path is not None:
            raise ValueError("mapfile_path is not supported; save the vectors and load them with mmap='r'")
        if vector_size < 0 or count < 0:
            raise ValueError(f"vector_size and count cannot be negative; got {vector_size} and {count}")
        reserved: list[Any] = [None] * count
        self.vector_size = vector_size
        self.vectors = np.zeros((count, vector_size), dtype)
        self.index_to_key: list[Key] = reserved
        self.key_to_index: dict[Key, int] = {}
        self.expandos: dict[str, NDArray[Any]] = {}
        self.norms: Vector | None = None
        self.vectors_lockf: Floats = np.ones(1, np.float32)

    @property
    def vectors(self) -> Floats:
        """A row for each key. It may be edited in place, or replaced."""
        return self._matrix.lend()

    @vectors.setter
    def vectors(self, matrix: Floats) -> None:
        self._matrix = SearchedMatrix(matrix)

    @property
    def wv(self) -> Self:
        """Itself. `load` gives a model's vectors, where gensim's gives the model."""
        return self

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
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return np.asarray(self._matrix.glance())[[self.get_index(key) for key in key_or_keys]]

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        """Add or replace the vectors of one key or several."""
        self.add_vectors(keys, weights, replace=True)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "norms": None}

    def has_index_for(self, key: Key) -> bool:
        """Whether `key` is a key or a row number."""
        return key in self

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of `key`; for an unknown one, `default` if that is given, or else a KeyError."""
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
        vector: Floats = np.asarray(self._matrix.glance() if norm else self.vectors)[self.get_index(key)]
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
        set_values(self.expandos, attr, len(self), [self.get_index(key)], [val])

    def allocate_vecattrs(
        self, attrs: Sequence[str] | None = None, types: Sequence[DTypeLike] | None = None
    ) -> None:
        """Make sure that these attributes (by default, all) exist and have a value for every key."""
        names = list(self.expandos if attrs is None else attrs)
        dtypes = [self.expandos[name].dtype for name in names] if types is None else types
        for name, dtype in zip(names, dtypes, strict=True):
            values = self.expandos.get(name, np.zeros(0, object if dtype is str else dtype))
            self.expandos[name] = resized(values, len(self))
        if attrs is None:
            self._attribute_keys = self.index_to_key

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
        """Add keys with their vectors, and with `extras`: attributes that have a value for each key.

        With `replace`, a key that is present or repeated takes the later vector and attributes.
        """
        given = [keys] if isinstance(keys, KEY_TYPES) else list(keys)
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
            set_values(self.expandos, name, len(self), rows, [values[each] for each in positions.values()])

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

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The `topn` (key, cosine) closest to the sum of `positive` minus the sum of `negative`.

        Each is a key, a vector, or several of these, perhaps as (term, weight). Keys count with length 1
        and are left out of the answer. `topn=None` gives an array with the score of every row searched.
        `clip_start`, `clip_end` and `restrict_vocab` limit the rows. An `indexer`, such as gensim's
        `AnnoyIndexer`, answers in place of the search.
        """
        if topn is not None and topn < 1:
            return []
        query, own_rows = self._query(positive, negative)
        rows = self._searched_rows(restrict_vocab, clip_start, clip_end)
        if indexer is not None:
            if topn is None or rows != slice(0, len(self)):
                raise ValueError("an indexer searches all rows for the best few; drop it, or the limits")
            return indexer.most_similar(query, topn)
        if topn is None:
            return projections(self.vectors[rows], self._filled_norms()[rows], query)
        n_best = min(int(topn) + len(own_rows), len(self))
        found = self._matrix.nearest(query, self._filled_norms(), rows, n_best)
        return self._neighbors(*found, own_rows)[:topn]

    def most_similar_batch(
        self, queries: Iterable[Terms], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbors]:
        """`most_similar` with each of `queries` as `positive`, in far fewer passes over the vectors."""
        if is_key(queries):
            raise TypeError(f"most_similar_batch takes several queries; pass [{queries!r}]")
        parsed = [self._query(query, None) for query in queries]
        if topn < 1:
            return [[] for _ in parsed]
        searched = self._searched_rows(restrict_vocab)
        vectors, norms = self.vectors[searched], self._filled_norms()[searched]
        answers = []
        for start in range(0, len(parsed), _BATCH_QUERIES):
            batch, own_rows = zip(*parsed[start : start + _BATCH_QUERIES], strict=True)
            n_best = min(int(topn) + max(map(len, own_rows)), len(vectors))
            rows, scores = best_rows(cosine_blocks(vectors, norms, np.array(batch)), len(batch), n_best)
            answers += [self._neighbors(*each)[:topn] for each in zip(rows, scores, own_rows, strict=True)]
        return answers

    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Neighbors | Floats:
        """Like `most_similar`, but multiplying similarities (3CosMul, Levy and Goldberg 2014)."""
        if topn is not None and topn < 1:
            return []
        toward, away = listed(positive), listed(negative)
        if not toward:
            raise ValueError("most_similar_cosmul needs at least one positive key or vector")
        rows = self._searched_rows(restrict_vocab)
        vectors, norms = self.vectors[rows], self._filled_norms()[rows]

        def product(terms: list[Any]) -> Floats:
            result = np.ones(len(vectors), np.float32)
            for term in terms:
                result *= (1 + projections(vectors, norms, self._vector_of(term, norm=True))) / 2
            return result

        scores = product(toward) / (product(away) + np.float32(_COSMUL_EPSILON))
        if topn is None:
            return scores
        own_rows = self._rows_of(toward + away)
        return self._neighbors(*best_of(scores, min(int(topn) + len(own_rows), len(self))), own_rows)[:topn]

    def similar_by_key(self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """`most_similar` for one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """`most_similar` for one word."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """`most_similar` for one vector."""
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def similarity(self, w1: Key, w2: Key) -> np.float32:
        """The cosine of two keys' vectors."""
        return cosine(self.get_vector(w1), self.get_vector(w2))

    def distance(self, w1: Key, w2: Key) -> np.float32:
        """One minus the cosine of two keys' vectors."""
        return np.float32(1) - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Term], ws2: Sequence[Term]) -> np.float32:
        """The cosine of the mean vectors of two lists of keys. Unknown keys are skipped."""
        if not len(ws1) or not len(ws2):
            raise ZeroDivisionError("n_similarity needs at least one key in each list")
        first, second = (self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2))
        return cosine(first, second)

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Floats:
        """The cosine of one vector with each row of a matrix."""
        matrix: Matrix = np.asarray(vectors_all)
        return projections(matrix, lengths(matrix), unit(np.asarray(vector_1)))

    def distances(self, word_or_vector: Term, other_words: Iterable[Key] = ()) -> Floats:
        """One minus the cosine with each of `other_words` or, if there are none, with every key."""
        query, others = self._vector_of(word_or_vector, norm=False), listed(other_words)
        if others:
            return 1 - self.cosine_similarities(query, self[others])
        return 1 - projections(self.vectors, self._filled_norms(), unit(query))

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """The keys that are closer to `key1` than `key2` is, in row order."""
        distances = self.distances(key1)
        closer = distances < distances[self.get_index(key2)]
        closer[self.get_index(key1)] = False
        return [self.index_to_key[row] for row in np.flatnonzero(closer).tolist()]

    words_closer_than = closer_than

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of `key2` among the neighbours of `key1`, counted from 1."""
        return len(self.closer_than(key1, key2)) + 1

    def most_similar_to_given(self, key1: Key, keys_list: Iterable[Key]) -> Key:
        """The one of `keys_list` that is closest to `key1`."""
        return max(keys_list, key=lambda key: float(self.similarity(key1, key)))

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """The cosine of `wa` and `wb` over the summed cosines of the `topn` neighbours of `wa`."""
        total = sum(score for _, score in self.most_similar([wa], topn=topn))
        if not total:
            raise ValueError(f"{wa!r} has no similarity to its {topn} nearest keys to compare with")
        return float(self.similarity(wa, wb) / total)

    def rank_by_centrality(self, words: Iterable[Key], use_norm: bool = True) -> list[tuple[np.float32, Key]]:
        """(score, key) for each known key of `words`, from the closest to their mean to the farthest."""
        given = list(words)
        known = [word for word in given if word in self]
        if not known:
            raise ValueError(f"none of {given!r} has a vector")
        if len(known) < len(given):
            logger.warning("ignoring keys without a vector: %s", [word for word in given if word not in self])
        vectors = (unit(self[known]) if use_norm else self[known]).astype(np.float32)
        ranking = zip(vectors @ unit(vectors.mean(axis=0)), known, strict=True)
        return sorted(ranking, key=lambda entry: (entry[0], str(entry[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The key that is farthest from the mean of `words`."""
        return self.rank_by_centrality(words)[-1][1]

    def get_mean_vector(
        self,
        keys: Sequence[Term] | Matrix,
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Floats:
        """The weighted sum of the vectors of `keys`, divided by the sum of the absolute `weights`.

        `pre_normalize` scales the vector of each key to length 1, and `post_normalize` the result.
        """
        if not len(keys):
            raise ValueError("cannot take the mean of no keys or vectors")
        factors = np.ones(len(keys)) if weights is None else np.asarray(weights, np.float64)
        if factors.shape != (len(keys),):
            raise ValueError(f"expected one weight for each of {len(keys)} keys, not shape {factors.shape}")
        total, total_weight = np.zeros(self.vector_size), 0.0
        for term, factor in zip(keys, factors.tolist(), strict=True):
            if ignore_missing and not isinstance(term, np.ndarray) and term not in self:
                continue
            total += factor * self._vector_of(term, pre_normalize)
            total_weight += abs(factor)
        mean = unit(total) if post_normalize else total / (total_weight or 1)
        return mean.astype(np.result_type(self._matrix.glance().dtype, np.float32))

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """The Word Mover's Distance (Kusner et al. 2015) between two lists of tokens.

        Unknown tokens are skipped, and a document with no known token is infinitely far away.
        With `norm`, vectors count with length 1. Needs the POT package.
        """
        try:
            from ot import emd2
        except ImportError as error:
            raise ImportError("wmdistance needs POT; install it with `pip install POT`") from error

        bags = [Counter(token for token in each if token in self) for each in (document1, document2)]
        if not all(bags):
            return float("inf")
        masses = [np.array(list(bag.values())) / bag.total() for bag in bags]
        points = [unit(self[bag]) if norm else self[bag] for bag in bags]
        return float(emd2(*masses, cdist(*points)))

    def evaluate_word_analogies(
        self,
        analogies: StrPath,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        *,
        encoding: str = "utf8",
    ) -> tuple[float, list[Section]]:
        """Answer "a is to b as c is to what?" for lines of four words, under headings like ": capitals".

        Returns the accuracy, and the "correct" and "incorrect" questions of each section and of all.
        `dummy4unknown` counts a question with an unknown word as wrong instead of skipping it, and
        `similarity_function` may be "most_similar_cosmul".
        """
        rows = self._searched_rows(restrict_vocab)
        known = self.index_to_key[rows], self.vectors[rows]
        return answer_analogies(
            *known, analogies, encoding, case_insensitive, dummy4unknown, similarity_function
        )

    def evaluate_word_pairs(
        self,
        pairs: StrPath,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Correlate cosines with lines of two words and a rating.

        Returns scipy's results for Pearson and Spearman, and the percentage of pairs with an unknown word.
        `dummy4unknown` gives those the cosine 0 instead of skipping them.
        """
        keys, rated = (
            self.index_to_key[self._searched_rows(restrict_vocab)],
            read_pairs(pairs, delimiter, encoding),
        )
        return correlate_pairs(keys, self.vectors, pairs, rated, case_insensitive, dummy4unknown)

    def save(
        self, fname_or_handle: StrPath | BinaryIO, separately: object = None, sep_limit: int | None = None
    ) -> None:
        """Write everything to one file, atomically, and compressed if its name says so.

        In gensim, `separately` and `sep_limit` choose which arrays can be mapped. Here all can.
        """
        write_archive(fname_or_handle, "KeyedVectors", {}, self.to_rows().arrays())

    @classmethod
    def load(cls, fname: StrPath | BinaryIO, mmap: str | None = None) -> Self:
        """Read a save of sawe, gensim or fastText, without running code from it; of a model, its `wv`.

        `mmap` maps the vectors instead of copying them: "r" read-only, "c" copy on write.
        """
        if is_archive(fname):
            return cls.from_rows(Rows.from_archive(read_archive(fname, mmap)))
        if is_fasttext(fname):
            if mmap:
                raise ValueError("fastText's vectors are computed on loading; save() them, and map that file")
            return cls.from_rows(read_fasttext(fname))
        return cls.from_rows(read_gensim(fname, mmap).wv)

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
        """Write the format of the original word2vec tool, in UTF-8, atomically, by falling `sort_attr`.

        `fvocab` is a second file, of each key with that attribute. `total_vec` is the number of rows that
        the header states, if more will be appended. `prefix` goes before every key.
        """
        rows = self.to_rows()
        header_rows = (len(rows.keys) if total_vec is None else total_vec) if write_header else None
        write_word2vec(rows, fname, fvocab, binary, header_rows, prefix, append, sort_attr)

    @classmethod
    def load_word2vec_format(
        cls,
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """Read a word2vec, GloVe (`no_header`) or fastText file, or its first `limit` rows.

        `fvocab` has lines of a key and its count; without it, counts fall from the number of rows to 1.
        A key that is repeated keeps its first row.
        Damage is a ValueError that names the row. For missing rows it is an EOFError too.
        """
        store = cls.from_rows(
            read_word2vec(fname, binary, encoding, unicode_errors, limit, datatype, not no_header)
        )
        if fvocab is not None:
            store.expandos["count"] = read_counts(fvocab, store.index_to_key, encoding, unicode_errors)
        elif not store.expandos:
            store._count_by_rank()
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
        other = KeyedVectors.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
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

        `allow_inference` accepts row numbers too. Without `copy_vecattrs`, counts fall to 1 by rank.
        """
        known = self if allow_inference else self.key_to_index
        kept = [key for key in dict.fromkeys(keys) if key in known]
        subset = KeyedVectors.from_rows(Rows(kept, self[kept]))
        subset._count_by_rank()
        if copy_vecattrs:
            rows = [self.get_index(key) for key in kept]
            subset.expandos.update({name: np.asarray(values)[rows] for name, values in self.expandos.items()})
        return subset

    def to_gensim(self) -> Any:
        """A copy as a `gensim.models.KeyedVectors`, for code that checks the class. Needs gensim."""
        return gensim_vectors(self, KeyedVectors)

    @classmethod
    def from_rows(cls, rows: Rows) -> Self:
        """Vectors that take over `rows` without copying them."""
        vectors = cls(rows.vectors.shape[1])
        vectors.vectors, vectors.expandos, vectors.vectors_lockf = rows.vectors, rows.expandos, rows.lockf
        vectors._set_keys(rows.keys)
        return vectors

    def to_rows(self) -> Rows:
        """The rows that have keys as plain data, in the same memory if all do."""
        fit = partial(fitted, keys=self.index_to_key, old_keys=self._attribute_keys)
        rows = Rows(self.index_to_key, self.vectors, fit(self.expandos))
        if len(lockf := self.vectors_lockf) != 1:
            lockf = fit({"vectors_lockf": lockf}).get("vectors_lockf", rows.lockf)
        rows.lockf = lockf
        if problem := rows.inconsistency():
            raise ValueError(f"cannot save these vectors: {problem}")
        return rows.without_reserved()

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
        if norms is None or len(norms) != len(self._matrix.glance()):
            norms = self.norms = lengths(self._matrix.glance())
        return norms

    def _set_keys(self, keys: list[Key]) -> None:
        self.index_to_key = self._attribute_keys = keys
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
            self.vectors = resized(self.vectors, stop)
        self.index_to_key[first:stop] = keys
        self.key_to_index.update(zip(keys, range(first, stop), strict=True))
        self.allocate_vecattrs()

    def _vector_of(self, term: Any, norm: bool) -> Vector:
        """The vector of a key, scaled to length 1 if `norm`; or a given vector as it is."""
        return checked_vector(term, self.vector_size) if is_vector(term) else self.get_vector(term, norm)

    def _rows_of(self, terms: Iterable[Any]) -> set[int]:
        return {self.get_index(term) for term in terms if not is_vector(term)}

    def _query(self, positive: Terms, negative: Terms) -> tuple[Vector, set[int]]:
        """The unit vector to search for, and the rows of the keys that it was made from."""
        terms, weights = weighted(positive, negative)
        if weights == (1.0,):  # the usual query, which a batch makes by the thousand
            query = unit(self._vector_of(terms[0], norm=True))  # to the bit as from its unit vector
        else:
            query = self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False)
        return query, self._rows_of(terms)

    def _searched_rows(self, restrict_vocab: int | None, start: int = 0, stop: int | None = None) -> slice:
        if restrict_vocab is not None and restrict_vocab < 0:
            raise ValueError(f"restrict_vocab is a number of rows and cannot be {restrict_vocab}")
        # As in gensim, a limit of zero is no limit.
        start, stop, _ = slice(start, stop or None).indices(len(self))
        return slice(start, min(stop, restrict_vocab or stop))

    def _neighbors(self, rows: Counts, scores: Floats, excluded: set[int]) -> Neighbors:
        return [
            (self.index_to_key[row], score)
            for row, score in zip(rows.tolist(), scores.tolist(), strict=True)
            if row >= 0 and row not in excluded and self.index_to_key[row] is not None
        ]
