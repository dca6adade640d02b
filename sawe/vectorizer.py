"""A scikit-learn transformer from documents to vectors."""

import os
from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sawe.corpus.readers import Texts
from sawe.files.atomic import StrPath
from sawe.files.streams import is_plain_file
from sawe.models import SenseWord2Vec
from sawe.senses.tagging import Batch, Sentence
from sawe.support.arrays import Floats
from sawe.support.checks import one_of, real_number
from sawe.vectors.cosine import unit


class SenseVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Gives each document the weighted mean of its tokens' vectors, each token in its sense there.

    Documents are strings or token lists. One without a known word gets zeros.

    Parameters
    ----------
    model
        A trained `SenseWord2Vec`, which clones share and nothing changes; or its path, which each process
        of a parallel search maps for itself. With None, `fit` trains one on its documents.
    settings
        For that training, as `SenseWord2Vec` takes them.
    vectors
        "soft" mixes a token's senses by their probability, "hard" takes the likeliest, and "words" takes
        the plain word vector.
    smoothing
        A token weighs `smoothing / (smoothing + its word's frequency)`. With None, all weigh the same.
    normalize
        Whether each result is scaled to length 1.

    Attributes
    ----------
    model_ : SenseWord2Vec
        The model in use, after `fit`.
    """

    def __init__(
        self,
        model: SenseWord2Vec | StrPath | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        vectors: str = "soft",
        smoothing: float | None = 1e-3,
        normalize: bool = True,
    ) -> None:
        self.model, self.settings = model, settings
        self.vectors, self.smoothing, self.normalize = vectors, smoothing, normalize

    def fit(self, X: Iterable[Sentence], y: object = None) -> SenseVectorizer:
        """Take up the given model, or train one on the documents `X`."""
        self._check(X)
        if self.model is None:
            documents: list[Any] = list(X)
            is_text = any(isinstance(document, str) for document in documents)
            model = SenseWord2Vec(Texts(documents) if is_text else documents, **self.settings or {}).train()
        elif self.settings:
            raise ValueError("settings are for training a new model; leave out either them or model")
        elif isinstance(self.model, str | os.PathLike):
            model = SenseWord2Vec.load(self.model, "r" if is_plain_file(self.model) else None)
        elif isinstance(self.model, SenseWord2Vec):
            model = self.model
        else:
            raise TypeError(
                f"model must be a trained SenseWord2Vec, its path or None, not {self.model!r:.80}"
            )
        self._n_features_out = model.inventory.table.vectors.shape[1]
        self.model_ = model
        return self

    def fit_transform(self, X: Iterable[Sentence], y: object = None) -> Floats:
        """`fit` and `transform`; `X` may be a one-shot iterator."""
        self._check(X)
        documents = X if self.model is not None or hasattr(X, "__len__") else list(X)
        return self.fit(documents).transform(documents)

    def transform(self, X: Iterable[Sentence]) -> Floats:
        """A float32 row for each document, of shape (n_documents, vector_size)."""
        check_is_fitted(self)
        self._check(X)
        inventory = self.model_.inventory
        if self.vectors == "words":
            inventory.require_rows_of(self.model_.wv)
        counts = inventory.word_counts
        weights = np.ones(len(counts), np.float32)
        if self.smoothing is not None:
            weights[:] = self.smoothing / (self.smoothing + counts / max(int(counts.sum()), 1))
        means = [self._means(batch, weights) for batch in self.model_.batches(X)]
        return np.vstack([np.zeros((0, self._n_features_out), np.float32), *means])

    def __sklearn_clone__(self) -> SenseVectorizer:
        """scikit-learn would copy the whole model for every candidate and fold."""
        shallow = copy(self)
        shallow.model = None
        twin: SenseVectorizer = BaseEstimator.__sklearn_clone__(shallow)
        twin.model = self.model
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _check(self, X: object) -> None:
        one_of("vectors", self.vectors, ("soft", "hard", "words"))
        if self.smoothing is not None:
            real_number("smoothing", self.smoothing, 1e-12, 1e12)
        if isinstance(X, str | bytes) or getattr(X, "ndim", 1) != 1:
            raise TypeError(
                "X must be a list or one column of documents, such as [text] or frame['text']; "
                "in a ColumnTransformer, name the column without a list"
            )

    def _means(self, batch: Batch, word_weights: Floats) -> Floats:
        if self.vectors == "words":
            tokens, matrix = np.flatnonzero(batch.words >= 0), self.model_.wv.vectors
            rows, weights = batch.words[tokens].astype(np.int64), word_weights[batch.words[tokens]]
        else:
            tokens, rows, probabilities = batch.mixture(self.vectors == "soft")
            matrix, weights = batch.inventory.table.vectors, probabilities * word_weights[batch.words[tokens]]
        places = batch.sentence_of_token()[tokens], rows
        mixing = csr_array((weights, places), (len(batch.sentences), len(matrix)))
        sums = mixing @ matrix
        means: Floats = unit(sums) if self.normalize else sums / mixing.sum(axis=1).clip(1e-30)[:, None]
        return means
