"""What every clusterer is: a rule that splits one word's uses, with scikit-learn's calls for plain arrays."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils import Tags, TargetTags
lazy from sklearn.utils.validation import check_is_fitted, validate_data

from sawe._kernels import cluster, padded
from sawe.encoders import CLASSIC_ICE, ICE, Encoder
from sawe.support.arrays import Counts, Floats, Ids, Key, Mask, offsets_of
from sawe.support.checks import make_options_plain, one_of, whole_number
from sawe.training.run import Run, Schedule


class Sample(NamedTuple):
    """Some uses of one word, in random order. Of a plain array, `cores` and `windows` have no columns."""

    word: int
    vectors: Floats
    cores: Floats  # see `Encoding`
    windows: Ids  # the word ids around each use
    seed: int


class Split(NamedTuple):
    """The senses of one word. A use scores a sense by its best `vector . representative + bias`."""

    representatives: Floats  # sense after sense
    biases: Floats
    sizes: Counts  # the representatives of each sense
    counts: Counts  # the uses of each sense
    vectors: Floats | None = None  # of the senses, if the rule has trained them
    confidence: float = -1.0  # that the word has several senses; negative if the rule cannot say

    @classmethod
    def whole(cls, sample: Sample) -> Split:
        """One sense, which needs no representative."""
        nothing = sample.vectors[:0].copy()
        return cls(nothing, nothing[:, 0], np.zeros(1, np.int64), np.array([len(sample.vectors)]))

    @classmethod
    def by_product(cls, centres: Floats, counts: Counts) -> Split:
        """One centre a sense, nearest by dot product."""
        return cls(centres, np.zeros(len(centres), np.float32), np.ones(len(centres), np.int64), counts)

    @classmethod
    def by_distance(cls, representatives: Floats, sizes: Counts, counts: Counts) -> Split:
        """Nearest by Euclidean distance, as -|x - r|^2 / 2 = x . r - |r|^2 / 2 + a constant."""
        return cls(representatives, -0.5 * np.square(representatives).sum(axis=1), sizes, counts)

    def nearest(self, vectors: Floats) -> Counts:
        """The best representative for each."""
        return np.asarray((vectors @ self.representatives.T + self.biases).argmax(axis=1))


class Plan(NamedTuple):
    """How a clusterer will split the words of one corpus."""

    split: Callable[[Sample], Split | None]
    encoder: Encoder
    word_vectors: Floats | None = None  # for words left whole, if it has trained its own
    gives_vectors: bool = False  # its senses come with vectors, which no pass is to train
    averages_words: bool = False  # a split word's vector becomes the mean of its senses


class Decision(NamedTuple):
    """How scores become probabilities. With trust = 1 / (1 + (half_evidence / evidence) ** 2):

    logit = sharpness * trust * score + (1 - trust) * log(share of the sense)
    """

    sharpness: float = 10.0
    half_evidence: float = 0.0


@dataclass(kw_only=True)
class Clusterer:
    """A subclass implements `split`, and is listed in `CLUSTERERS`. Options are checked when it is used.

    Parameters
    ----------
    ice
        Its encoder, unless the model is given one.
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
    SKIPS_FUNCTION_WORDS: ClassVar[bool] = False

    ice: ICE = CLASSIC_ICE
    min_uses: int = 100
    max_words: int | None = 10_000
    words: Sequence[Key] | None = None
    max_uses: int = 1000
    random_state: int = field(default=1, repr=False)

    n_features_in_: ClassVar[int]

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

    @property
    def reads_outputs(self) -> bool:
        """Whether it needs the output vectors of negative sampling."""
        return False

    def require_usable(self) -> None:
        """Refuse to work, if a model file has left out a part of it."""

    def split(self, sample: Sample) -> Split | None:
        """The senses of a word; None stands for one. Many threads call it at once."""
        raise NotImplementedError

    def prepare(self, run: Run, encoder: Encoder, examined: Mask, passes: Schedule | None) -> Plan:
        """Look at the whole corpus before any word is split. A new model's sense `passes` may be used."""
        return Plan(self.split, encoder)

    def splitting(self) -> AbstractContextManager[object]:
        """Entered once around all calls of `split`."""
        return nullcontext()

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Cluster the rows of `X`, setting `labels_` and `n_clusters_`."""
        rows = self._rows_of(X, is_first=True)
        self._fit_rows(rows)
        self.labels_ = self._nearest(rows)
        return self

    def fit_predict(self, X: ArrayLike, y: None = None) -> Ids:
        """The cluster of each row of `X`."""
        return self.fit(X).labels_

    def predict(self, X: ArrayLike) -> Ids:
        """The nearest of the fitted clusters for each row of `X`."""
        check_is_fitted(self)
        return self._nearest(self._rows_of(X))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, by name."""
        return {option.name: getattr(self, option.name) for option in fields(self)}

    def set_params(self, **options: Any) -> Self:
        """Change options."""
        for name in options:
            one_of("an option", name, self.get_params())
        vars(self).update(options)
        return self

    def __sklearn_tags__(self) -> Any:
        return Tags(estimator_type="clusterer", target_tags=TargetTags(required=False))

    def _fit_rows(self, rows: Floats) -> None:
        nothing = np.zeros((len(rows), 0), np.int32)
        with self.splitting():
            self._adopt(self.split(Sample(0, rows, rows[:, :0], nothing, self.random_state)))

    def _adopt(self, split: Split | None) -> None:
        self._split, self.n_clusters_ = split, 1 if split is None else len(split.sizes)

    def _nearest(self, rows: Floats) -> Ids:
        split, words = self._split, np.zeros(len(rows), np.int32)
        if split is None:
            return words
        offsets = offsets_of([len(split.sizes)]), offsets_of(split.sizes)
        priors = np.log(split.counts / split.counts.sum(), dtype=np.float32)
        decider = cluster.Decider(
            *offsets, split.representatives, split.biases, priors, sharpness=1, half_evidence=0
        )
        return decider.decide(rows, np.ones(len(rows), np.float32), words)

    def _rows_of(self, X: ArrayLike, is_first: bool = False) -> Floats:
        self.check()
        return padded(validate_data(self, X, dtype=np.float32, reset=is_first))
