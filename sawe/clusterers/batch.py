"""Clusterers that see a sample of a word's uses all at once, by way of scikit-learn."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController
lazy from sklearn import cluster as algorithms
lazy from sklearn.base import clone
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.mixture import BayesianGaussianMixture

from sawe._kernels import cluster
from sawe.clusterers.base import Clusterer, Plan, Sample, Split
from sawe.encoders import ICE, IDF_ICE, Encoder
from sawe.support.arrays import Counts, Floats, Ids, Mask
from sawe.support.checks import one_of, real_number, require_memory, whole_number
from sawe.training.run import Run, Schedule
from sawe.vectors.cosine import unit
lazy from sawe.clusterers.centres import CentreFinder

ESTIMATE, OWN = "estimate", "own"


@dataclass(kw_only=True)
class BatchClusterer(Clusterer):
    """Clusters a sample of ICEs; any use then takes the nearest cluster's centre.

    Parameters
    ----------
    n_senses
        A number, or "estimate": for each word, the number that best predicts held-out contexts.
    max_senses
        No word gets more. An estimate goes up to 5 unless this is given.
    sense_cost
        What each further sense must add to an estimate's objective, in nats for each context word.
    dimensions
        The principal components of each word's ICEs that are clustered. None is all.
    retrain
        Train sense vectors on the labelled corpus. If not, they are the clusters' centres in the space of
        the word vectors, and a split word's vector becomes the mean of its senses.
    """

    RULES_FOR_N: ClassVar[tuple[str, ...]] = (ESTIMATE,)
    USUAL_MOST: ClassVar[int] = 5

    n_senses: int | str = 5
    max_senses: int | None = None
    sense_cost: float = 0.01
    dimensions: int | None = 32
    retrain: bool = True
    max_words: int | None = 6000
    max_uses: int = 500

    def check(self) -> None:
        super().check()
        if self.n_senses not in self.RULES_FOR_N:
            rules = " or ".join(map(repr, self.RULES_FOR_N))
            whole_number(f"n_senses, unless {rules},", self.n_senses, 1, cluster.MOST_SENSES)
        if self.max_senses is not None:
            whole_number("max_senses", self.max_senses, 1, cluster.MOST_SENSES)
        real_number("sense_cost", self.sense_cost, 0, 100)
        if self.dimensions is not None:
            whole_number("dimensions", self.dimensions, 1, 10_000)
        one_of("retrain", self.retrain, (False, True))

    @property
    def most_tried(self) -> int:
        """The largest number of senses that is considered, where none is given."""
        return self.max_senses or self.USUAL_MOST

    @contextmanager
    def splitting(self) -> Iterator[None]:
        with warnings.catch_warnings(), _thread_pools().limit(limits=1):
            warnings.simplefilter("ignore", ConvergenceWarning)  # some word always has repeated contexts
            yield

    @property
    def reads_outputs(self) -> bool:
        return self.n_senses == ESTIMATE

    def prepare(self, run: Run, encoder: Encoder, examined: Mask, passes: Schedule | None) -> Plan:
        if self.retrain and self.n_senses != ESTIMATE:
            return Plan(self.split, encoder)
        return Plan(CentreFinder(self, encoder, run), encoder, None, not self.retrain, not self.retrain)

    def split(self, sample: Sample) -> Split | None:
        labels = self.cluster(self.reduced(sample.vectors), self._given_number(), sample.seed)
        return self.split_by(sample.vectors, labels)

    def reduced(self, ices: Floats) -> Floats:
        """`ices` on their main axes."""
        if self.dimensions is None or self.dimensions >= min(ices.shape):
            return ices
        centred = ices - ices.mean(axis=0)
        points: Floats = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -self.dimensions :]
        return points

    def cluster(self, points: Floats, n_senses: int, seed: int) -> Ids:
        """The cluster of each point, from 0 up without gaps; -1 for one that the estimator calls noise."""
        most = self.max_senses or cluster.MOST_SENSES
        if (n_senses := min(n_senses, most, len(points))) < 2:
            return np.zeros(len(points), np.int32)
        with _thread_pools().limit(limits=1, user_api="openmp"):  # this limit is per thread
            labels = np.asarray(self._labels(points, n_senses, seed % 2**32))
        found, sizes = np.unique(labels[labels >= 0], return_counts=True)
        found = np.sort(found[np.argsort(-sizes, kind="stable")[:most]])
        return np.where(np.isin(labels, found), np.searchsorted(found, labels), -1).astype(np.int32)

    def split_by(self, ices: Floats, labels: Ids) -> Split | None:
        """The senses that these labels make."""
        sums, counts = sums_by_label(ices, labels)
        if len(counts) < 2:
            return None
        return Split.by_distance((sums / counts[:, None]).astype(np.float32), np.ones_like(counts), counts)

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Cluster all rows of `X`, setting `labels_` and `n_clusters_`."""
        rows = self._rows_of(X, is_first=True)
        with self.splitting():
            points = self.reduced(rows[:, : self.n_features_in_])
            self.labels_ = self.cluster(points, self._given_number(), self.random_state)
        self._adopt(self.split_by(rows, self.labels_))
        return self

    def _given_number(self) -> int:
        if self.n_senses == OWN:
            return self.most_tried
        if isinstance(self.n_senses, str):
            raise ValueError("estimating n_senses needs a model and its corpus; on an array, give a number")
        return self.n_senses

    def _labels(self, points: Floats, n_senses: int, seed: int) -> Any:
        raise NotImplementedError


@cache
def _thread_pools() -> Any:
    import_module("sklearn.cluster")  # its thread pools must be loaded to be found
    return ThreadpoolController()


@dataclass(kw_only=True)
class KMeans(BatchClusterer):
    """scikit-learn's k-means."""

    NAME: ClassVar[str] = "kmeans"

    def _labels(self, points: Floats, n_senses: int, seed: int) -> Any:
        return algorithms.KMeans(n_senses, n_init=1, random_state=seed).fit_predict(points)


@dataclass(kw_only=True)
class Agglomerative(BatchClusterer):
    """scikit-learn's agglomerative clustering, with Ward's linkage."""

    NAME: ClassVar[str] = "agglomerative"

    def _labels(self, points: Floats, n_senses: int, seed: int) -> Any:
        job = f"agglomerative clustering of {len(points):,} points"
        require_memory(8 * len(points) ** 2, job, "cluster fewer (max_uses), or use k-means")
        return algorithms.AgglomerativeClustering(n_senses).fit_predict(points)


@dataclass(kw_only=True)
class SphericalKMeans(BatchClusterer):
    """Huang et al. 2012: k-means by cosine, on the IDF-weighted mean of five words to each side."""

    NAME: ClassVar[str] = "spherical-kmeans"
    USUAL_MOST: ClassVar[int] = 10

    ice: ICE = IDF_ICE
    n_senses: int | str = 10

    def reduced(self, ices: Floats) -> Floats:
        """Not centred, which would change the cosines."""
        points = unit(ices)
        if self.dimensions is None or self.dimensions >= min(ices.shape):
            return points
        return unit(points @ np.linalg.eigh(points.T @ points)[1][:, -self.dimensions :])

    def split_by(self, ices: Floats, labels: Ids) -> Split | None:
        sums, counts = sums_by_label(unit(ices), labels)
        return Split.by_product(unit(sums), counts) if len(counts) > 1 else None

    def _labels(self, points: Floats, n_senses: int, seed: int) -> Any:
        labels = (points @ algorithms.kmeans_plusplus(points, n_senses, random_state=seed)[0].T).argmax(
            axis=1
        )
        for _ in range(100):
            before, labels = labels, (points @ unit(sums_by_label(points, labels)[0]).T).argmax(axis=1)
            if np.array_equal(before, labels):
                break
        return labels


@dataclass(kw_only=True)
class DPMM(BatchClusterer):
    """A Dirichlet-process mixture of Gaussians with diagonal covariances: as many as it needs, up to 8.

    `max_senses`, or a number for `n_senses`, changes that limit.
    """

    NAME: ClassVar[str] = "dpmm"
    RULES_FOR_N: ClassVar[tuple[str, ...]] = (ESTIMATE, OWN)
    USUAL_MOST: ClassVar[int] = 8

    n_senses: int | str = OWN
    dimensions: int | None = 16

    def _labels(self, points: Floats, n_senses: int, seed: int) -> Any:
        # On a constant column, such as padding, the largest component is the narrowest and takes all.
        spreads = points.std(axis=0)
        points = points[:, spreads >= 1e-4 * spreads.max()]
        mixture = BayesianGaussianMixture(
            n_components=n_senses,
            covariance_type="diag",
            # Divided by its degrees of freedom, one an axis, this expects a component as wide as the data.
            covariance_prior=points.shape[1] * points.var(axis=0, dtype=float) + 1e-9,
            tol=1e-4 * len(points),  # the bound is a sum over the points
            random_state=seed,
        )
        return mixture.fit_predict(points.astype(float))


@dataclass(kw_only=True)
class Estimator(BatchClusterer):
    """Any scikit-learn clustering `estimator`, cloned for each word.

    It finds its own number of clusters, unless `n_senses` is given. It is not saved with a model.
    """

    NAME: ClassVar[str] = "estimator"
    RULES_FOR_N: ClassVar[tuple[str, ...]] = (ESTIMATE, OWN)

    estimator: Any = None
    n_senses: int | str = OWN

    def check(self) -> None:
        super().check()
        if self.estimator is not None and not hasattr(self.estimator, "fit_predict"):
            raise TypeError(f"a clustering estimator needs fit_predict, which {self.estimator!r} lacks")
        if self.estimator is not None and self.n_senses != OWN and self._number_option() is None:
            raise ValueError(f"{self.estimator!r} has no number of clusters to set; leave n_senses out")

    def _number_option(self) -> str | None:
        options = self.estimator.get_params() if hasattr(self.estimator, "get_params") else {}
        return next((name for name in ("n_clusters", "n_components") if options.get(name)), None)

    def require_usable(self) -> None:
        if self.estimator is None:
            raise ValueError("estimators are not saved with a model; set model.clusterer to yours again")

    def _given_number(self) -> int:
        self.require_usable()
        if self.n_senses != OWN:
            return super()._given_number()
        option = self._number_option()
        return cluster.MOST_SENSES if option is None else int(getattr(self.estimator, option))

    def _labels(self, points: Floats, n_senses: int, seed: int) -> Any:
        estimator = clone(self.estimator, safe=False)
        if option := self._number_option():
            setattr(estimator, option, n_senses)
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = seed
        return estimator.fit_predict(points)


def sums_by_label(rows: Floats, labels: Ids | Counts) -> tuple[Floats, Counts]:
    """For each label from 0 up that occurs, in order: the sum of its rows, and how many they are."""
    members = np.unique(labels[labels >= 0])[:, None] == labels
    return members.astype(np.float32) @ rows, members.sum(axis=1)
