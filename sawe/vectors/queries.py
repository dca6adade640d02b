"""Similarity queries over a `VectorStore`, with gensim's names and return conventions."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, overload

import numpy as np
from numpy.typing import ArrayLike

from sawe.arrays import Counts, Floats, Key
from sawe.vectors.cosine import (
    Matrix,
    Vector,
    best_rows,
    cosine,
    cosine_blocks,
    lengths,
    projections,
    unit,
)
from sawe.vectors.store import VectorStore, is_key

logger = logging.getLogger(__name__)

Term = Key | Vector
Terms = Term | Iterable[Term | tuple[Term, float]] | None
Neighbors = list[tuple[Key, float]]

_COSMUL_EPSILON = 1e-6
_BATCH_QUERIES = 1024


class Indexer(Protocol):
    """An approximate index, such as gensim's `AnnoyIndexer`."""

    def most_similar(self, vector: Vector, num_neighbors: int, /) -> Neighbors: ...


class VectorQueries(VectorStore):
    """The query half of `KeyedVectors`. Any number of threads may query at once."""

    @overload
    def most_similar(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        topn: int = ...,
        clip_start: int = ...,
        clip_end: int | None = ...,
        restrict_vocab: int | None = ...,
        indexer: Indexer | None = ...,
    ) -> Neighbors: ...

    @overload
    def most_similar(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        topn: int | None = ...,
        clip_start: int = ...,
        clip_end: int | None = ...,
        restrict_vocab: int | None = ...,
        indexer: Indexer | None = ...,
    ) -> Neighbors | Floats: ...

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Indexer | None = None,
    ) -> Neighbors | Floats:
        """The keys closest by cosine to the sum of `positive` minus the sum of `negative`.

        Parameters
        ----------
        positive, negative : key, vector, or iterable of keys, vectors and (key or vector, weight)
            Keys count with length 1 and are left out of the answer; vectors count as they are.
            An explicit weight is used as given, in either argument.
        topn : int or None
            How many keys to return. None asks for the score of every row searched.
        clip_start, clip_end : int, optional
            Search only this range of rows.
        restrict_vocab : int, optional
            Search only this many rows from the start, which are the most frequent keys.
        indexer : object, optional
            Answer with ``indexer.most_similar(vector, topn)`` instead of searching.

        Returns
        -------
        list of (key, float), best first; or an ndarray if `topn` is None
        """
        if topn is not None and topn < 1:
            return []
        query, own_rows = self._query(positive, negative)
        rows = self._searched_rows(restrict_vocab, clip_start, clip_end)
        if indexer is not None:
            if topn is None or rows != slice(0, len(self)):
                raise ValueError("an indexer searches all rows for the best few; drop it, or the limits")
            return indexer.most_similar(query, topn)
        scores = projections(self.vectors[rows], self._filled_norms()[rows], query)
        return scores if topn is None else self._best_of(scores, rows.start, topn, own_rows)

    def most_similar_batch(
        self, queries: Iterable[Terms], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbors]:
        """`most_similar` for many queries, in far fewer passes over the vectors.

        Parameters
        ----------
        queries : iterable
            Each is what `most_similar` takes as `positive`. A matrix is one query per row.
        topn, restrict_vocab : int
            As for `most_similar`.

        Returns
        -------
        list of lists of (key, float)
        """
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
        toward, away = _listed(positive), _listed(negative)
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
        return scores if topn is None else self._best_of(scores, 0, topn, self._rows_of(toward + away))

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbors | Floats:
        """`most_similar` for one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbors | Floats:
        """`most_similar` for one word."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbors | Floats:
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
        query, others = self._vector_of(word_or_vector, norm=False), _listed(other_words)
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
        return float(self.similarity(wa, wb)) / total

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
        """The weighted mean of the vectors of `keys`.

        Parameters
        ----------
        keys : sequence of keys and vectors
        weights : array-like of shape (n_keys,), optional
            The sum is divided by the sum of their absolute values.
        pre_normalize : bool
            Scale the vector of each key to length 1 first. Vectors count as they are.
        post_normalize : bool
            Scale the result to length 1.
        ignore_missing : bool
            Skip unknown keys instead of raising `KeyError`. If all are unknown, the result is zero.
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
        return mean.astype(np.result_type(self.vectors.dtype, np.float32))

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """The Word Mover's Distance (Kusner et al. 2015) between two lists of tokens.

        Unknown tokens are skipped, and a document with no known token is infinitely far away.
        With `norm`, vectors count with length 1. Needs the POT package.
        """
        try:
            from ot import emd2
        except ImportError as error:
            raise ImportError("wmdistance needs POT; install it with `pip install POT`") from error
        from scipy.spatial.distance import cdist

        bags = [Counter(token for token in each if token in self) for each in (document1, document2)]
        if not all(bags):
            return float("inf")
        masses = [np.array(list(bag.values())) / bag.total() for bag in bags]
        points = [unit(self[bag]) if norm else self[bag] for bag in bags]
        return float(emd2(*masses, cdist(*points)))

    def _vector_of(self, term: Any, norm: bool) -> Vector:
        """The vector of a key, scaled to length 1 if `norm`; or a given vector as it is."""
        if not isinstance(term, np.ndarray | list):
            return self.get_vector(term, norm)
        vector = np.asarray(term)
        if vector.shape != (self.vector_size,) or vector.dtype.kind not in "fiu":
            raise ValueError(
                f"expected a key or a vector of {self.vector_size} numbers, "
                f"not {vector.dtype} of shape {vector.shape}"
            )
        if not np.isfinite(vector).all():
            raise ValueError("the query vector holds NaN or infinity")
        return vector

    def _rows_of(self, terms: Iterable[Any]) -> set[int]:
        return {self.get_index(term) for term in terms if not isinstance(term, np.ndarray | list)}

    def _query(self, positive: Terms, negative: Terms) -> tuple[Vector, set[int]]:
        """The unit vector to search for, and the rows of the keys that it was made from."""
        weighted = [
            item if _is_weighted(item) else (item, sign)
            for items, sign in ((positive, 1.0), (negative, -1.0))
            for item in _listed(items)
        ]
        if not weighted:
            raise ValueError("cannot search without a key or a vector; pass positive= or negative=")
        terms, weights = zip(*weighted, strict=True)
        if weights == (1.0,):  # the usual query, which a batch makes by the thousand
            query = unit(self._vector_of(terms[0], norm=False))
        else:
            query = self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False)
        return query, self._rows_of(terms)

    def _searched_rows(self, restrict_vocab: int | None, start: int = 0, stop: int | None = None) -> slice:
        if restrict_vocab is not None and restrict_vocab < 0:
            raise ValueError(f"restrict_vocab is a number of rows and cannot be {restrict_vocab}")
        # As in gensim, a limit of zero is no limit.
        start, stop, _ = slice(start, stop or None).indices(len(self))
        return slice(start, min(stop, restrict_vocab or stop))

    def _best_of(self, scores: Floats, first_row: int, topn: int, excluded: set[int]) -> Neighbors:
        n_best = min(int(topn) + len(excluded), len(scores))
        rows, best = best_rows([(first_row, scores[np.newaxis])], 1, n_best)
        return self._neighbors(rows[0], best[0], excluded)[:topn]

    def _neighbors(self, rows: Counts, scores: Floats, excluded: set[int]) -> Neighbors:
        return [
            (self.index_to_key[row], score)
            for row, score in zip(rows.tolist(), scores.tolist(), strict=True)
            if row >= 0 and row not in excluded and self.index_to_key[row] is not None
        ]


def _is_weighted(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2 and not isinstance(item[0], float | np.floating)


def _listed(terms: Any) -> list[Any]:
    """One key, one vector, one (key, weight) or several of them, as a list."""
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    is_pair = isinstance(terms, tuple) and _is_weighted(terms) and isinstance(terms[1], float | np.floating)
    return [terms] if is_key(terms) or is_vector or is_pair else list(terms)
