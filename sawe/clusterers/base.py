"""What every clusterer is: a rule that splits one word's uses, with scikit-learn's calls for plain arrays."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sawe.arrays import Counts, Floats, Ids, Key, offsets_of
from sawe.checks import make_options_plain, one_of, whole_number
from sawe.contexts.recipe import CLASSIC_ICE, ICE
from sawe.simd import cluster, padded

Self = TypeVar("Self", bound="Clusterer")


class Split(NamedTuple):
    """The senses of one word. An ICE scores a sense by its best `ice . representative + bias`."""

    representatives: Floats  # sense after sense
    biases: Floats
    sizes: Counts  # the representatives of each sense
    counts: Counts  # the uses of each sense
    vectors: Floats | None = None  # of the senses, if the rule has trained them

    @classmethod
    def by_product(cls, centres: Floats, counts: Counts) -> Split:
        """One centre a sense, nearest by dot product."""
        return cls(centres, np.zeros(len(centres), np.float32), np.ones(len(centres), np.int64), counts)

    @classmethod
    def by_distance(cls, representatives: Floats, sizes: Counts, counts: Counts) -> Split:
        """Nearest by Euclidean distance, as -|x - r|^2 / 2 = x . r - |r|^2 / 2 + a constant."""
        return cls(representatives, -0.5 * np.square(representatives).sum(axis=1), sizes, counts)


class Decision(NamedTuple):
    """How scores become probabilities. With trust = 1 / (1 + (half_evidence / evidence) ** 2):

    logit = sharpness * trust * score + (1 - trust * (1 - least_prior)) * log(share of the sense)
    """

    sharpness: float = 10.0
    half_evidence: float = 0.0
    least_prior: float = 0.0


@dataclass(kw_only=True)
class Clusterer:
    """The options that all clusterers have.

    Parameters
    ----------
    ice
        How the context of a use becomes a vector.
    min_uses, max_words
        Words are examined if they occur this often, and are among this many most frequent ones.
    words
        Examine these words, however rare or common, and no others.
    max_uses
        The uses of a word that are sampled, evenly over the corpus.
    random_state
        The seed when used alone on an array. In a model, the model's `seed` decides.
    """

    NAME: ClassVar[str]
    DECISION: ClassVar[Decision] = Decision()
    SENSE_EPOCHS: ClassVar[int] = 2
    SENSE_ALPHA: ClassVar[float] = 0.01

    ice: ICE = CLASSIC_ICE
    min_uses: int = 100
    max_words: int | None = 10_000
    words: Sequence[Key] | None = None
    max_uses: int = 1000
    random_state: int = field(default=1, repr=False)

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        """Refuse options that make no sense."""
        make_options_plain(self)
        if not isinstance(self.ice, ICE):
            raise TypeError(f"ice must be a sawe.ICE, not {self.ice!r}")
        whole_number("min_uses", self.min_uses, 1, 2**62)
        if self.max_words is not None:
            whole_number("max_words", self.max_words, 0, 2**62)
        if isinstance(self.words, str | Iterator):
            raise TypeError(f"words must be a list of words, not {self.words!r}")
        whole_number("max_uses", self.max_uses, 2, 100_000)
        whole_number("random_state", self.random_state, 0, 2**32 - 1)

    def split(self, ices: Floats, width: int, seed: int) -> Split | None:
        """The senses among one word's ICEs, which fill the first `width` columns; None if there is one."""
        raise NotImplementedError

    @contextmanager
    def splitting(self) -> Iterator[None]:
        """Entered once around calls of `split`, which may come from many threads."""
        yield

    def fit(self: Self, X: ArrayLike, y: None = None) -> Self:
        """Cluster the rows of `X`, setting `labels_` and `n_clusters_`."""
        rows = self._rows_of(X, is_first=True)
        with self.splitting():
            self._adopt(self.split(rows, rows.shape[1], self.random_state))
        self.labels_ = self.predict(X)
        return self

    def fit_predict(self, X: ArrayLike, y: None = None) -> Ids:
        """The cluster of each row of `X`."""
        return self.fit(X).labels_

    def predict(self, X: ArrayLike) -> Ids:
        """The nearest of the fitted clusters for each row of `X`."""
        if not hasattr(self, "n_clusters_"):
            raise RuntimeError(f"this {type(self).__name__} has no clusters yet; call fit first")
        rows, split = self._rows_of(X), self._split
        words = np.zeros(len(rows), np.int32)
        if split is None:
            return words
        decider = cluster.Decider(
            offsets_of([len(split.sizes)]),
            offsets_of(split.sizes),
            split.representatives,
            split.biases,
            np.log(split.counts / split.counts.sum(), dtype=np.float32),
            **self.DECISION._replace(half_evidence=0)._asdict(),
        )
        return decider.decide(rows, np.ones(len(rows), np.float32), words)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, by name."""
        return {option.name: getattr(self, option.name) for option in fields(self)}

    def set_params(self: Self, **options: Any) -> Self:
        """Change options, if all are good."""
        for name in options:
            one_of("an option", name, self.get_params())
        vars(self).update(replace(self, **options).get_params())
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type="clusterer", target_tags=TargetTags(required=False))

    def _adopt(self, split: Split | None) -> None:
        self._split, self.n_clusters_ = split, 1 if split is None else len(split.sizes)

    def _rows_of(self, X: ArrayLike, is_first: bool = False) -> Floats:
        from sklearn.utils import check_array

        self.check()
        rows = check_array(X, dtype=np.float32)
        if is_first:
            self.n_features_in_: int = rows.shape[1]
        if rows.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {rows.shape[1]} columns, but {self.n_features_in_} were fitted")
        return padded(rows)
