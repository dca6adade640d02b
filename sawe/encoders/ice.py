"""The encoder of instance context embeddings (ICEs): weighted sums of the word vectors around a use."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from sawe._kernels import core, padded, padded_width
from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import BREAK, UNKNOWN, WordIds
from sawe.encoders.base import Encoding, StaticEncoder
from sawe.encoders.recipe import ICE, reads_outputs
from sawe.files.archive import Archive, State
from sawe.support.arrays import Counts, Floats, Ids, Mask
from sawe.support.threads import run_all
from sawe.training.run import Run
from sawe.vectors.cosine import lengths, unit

SMOOTHING = 3e-4
_NEGLIGIBLE = 0.1  # of an average token; skipping such words saves a third of the work
_FEWEST_AXES_FOR_GATE = 4  # among fewer, a word between two topics is like neither of them
_N_SLOTS, _SLOT_WIDTH = core.SLOTS_SHAPE
_SLOT_WEIGHTS = (0.7, 1.0, 1.0, 0.7)
_SLOT_SHRINKAGE = 5  # in content words: a slot seen less often than this says little
_FREQUENT, _FEWEST_FREQUENT = 2e-4, 100
_LEAST_OF_CONTEXT = 0.15  # in a sense's vector, as a part of the word's length
_BY_WORD = ("table", "frequencies", "weights", "idf", "slots")
_LONGEST_DOCUMENT = 1000  # tokens, so that a corpus on one line still has an IDF


@dataclass(frozen=True, eq=False)
class IceEncoder(StaticEncoder):
    """Every array but the last two has a row for each word."""

    KIND: ClassVar[str] = "ice"

    ice: ICE
    table: Floats  # padded
    frequencies: Floats
    weights: Floats  # scaled so that an average token adds a vector of length 1
    idf: Floats
    slots: Floats
    centre: Floats  # whitened = (vector - centre) @ axes
    axes: Floats

    @classmethod
    def build(cls, ice: ICE, run: Run) -> Self:
        """The tables for this recipe."""
        ice = replace(ice, window=ice.window or min(run.objective.window, core.WIDEST_WINDOW))
        vectors, text = _vectors_for(ice, run), run.text.distinct
        frequencies = (np.maximum(text.counts, 0.5) / max(text.counts.sum(), 1)).astype(np.float32)
        needs_idf = ice.weighting == "idf" or ice.min_tfidf > 0
        idf = _inverse_document_frequencies(text) if needs_idf else np.zeros_like(frequencies)
        weights = {
            "smooth": content_weights(frequencies) * _reliabilities(text.counts),
            "inverse-frequency": 1 / frequencies,
            "idf": idf,
            "uniform": np.ones_like(frequencies),
        }[ice.weighting]
        centre, axes = np.zeros(0, np.float32), np.zeros((0, 0), np.float32)
        if ice.vectors == "whitened" or ice.slots:
            centre, axes = _principal_axes(vectors, frequencies, ice.dimensions)
            whitened = vectors @ axes
            whitened -= centre @ axes
            if ice.gate and _effective_rank(axes) < _FEWEST_AXES_FOR_GATE:
                ice = replace(ice, gate=False)
        table = padded(whitened if ice.vectors == "whitened" else vectors)
        if ice.vectors == "whitened":
            whitened = table  # which frees the unpadded copy
        weights = weights / (float((frequencies * weights * lengths(table)).sum(dtype=float)) or 1)
        if ice.weighting == "smooth":
            weights[weights * lengths(table) < _NEGLIGIBLE] = 0
        slots = np.zeros((len(table), 0), np.float32)
        if ice.slots:
            slots = _expected_fillers(whitened, content_weights(frequencies), text, run.workers)
        return cls(ice, table, frequencies, weights.astype(np.float32), idf, slots, centre, axes)

    @cached_property
    def _kernel(self) -> core.Embedder:
        ice = self.ice
        return core.Embedder(
            self.table,
            weights=self.weights,
            idf=self.idf,
            slots=self.slots,
            window=ice.window or 0,
            distance_power=ice.distance_power,
            gate=ice.gate,
            skip_self=ice.skip_self,
            slot_weight=ice.slots,
            min_similarity=ice.min_similarity,
            min_tfidf=ice.min_tfidf,
        )

    @property
    def width(self) -> int:
        return self._kernel.width

    @cached_property
    def reach(self) -> int:
        return max(self.ice.window or 0, _N_SLOTS // 2)

    @property
    def reads_outputs(self) -> bool:
        return reads_outputs(self.ice)

    def encode(self, contexts: Contexts, with_cores: bool = False) -> Encoding:
        return Encoding(*self._kernel.embed(contexts.ids, contexts.positions, with_cores and self.ice.gate))

    def encode_definition(self, words: Ids) -> Floats:
        """Their mean, with function words counting little."""
        ice = np.zeros(self.width, np.float32)
        ice[: self.table.shape[1]] = content_weights(self.frequencies[words]) @ unit(self.table[words])
        return unit(ice)

    def encode_merged(self, contexts: Contexts, major: int, minor: int) -> Encoding:
        """Training would give the merged word each part's direction by the root of its share."""
        windows = contexts.windows(self.reach)
        merged = np.where(windows == minor, major, windows)
        words, ids = np.unique(np.append(merged, [BREAK, UNKNOWN]), return_inverse=True)
        small = replace(self, **{name: getattr(self, name)[words[2:]] for name in _BY_WORD})
        small.table[words[2:] == major] = 2**0.5 * unit(self.table[major]) + unit(self.table[minor])
        return small.encode_windows((ids[:-2] + BREAK).astype(np.int32).reshape(windows.shape), True)

    def sense_vectors(self, vectors: Floats, of_senses: Floats, of_words: Floats) -> Floats:
        """A sense keeps as much of its word as their contexts are alike, and takes the rest from its own."""
        if self.reads_outputs:
            return vectors
        is_whitened = self.ice.vectors == "whitened"
        back = unit(self.axes.T) if is_whitened else np.eye(vectors.shape[1], dtype=np.float32)
        senses, words = (unit(sums[:, : len(back)] @ back) for sums in (of_senses, of_words))
        kept, own = np.maximum(np.vecdot(senses, words), 0), vectors - (self.centre if is_whitened else 0)
        taken = (1 - kept) * lengths(own) + _LEAST_OF_CONTEXT * lengths(vectors)
        return np.asarray(vectors - (1 - kept[:, None]) * own + taken[:, None] * senses, np.float32)

    def following(self, outputs: Floats) -> Self:
        return replace(self, table=outputs) if self.reads_outputs else self

    def function_words(self, run: Run) -> Mask:
        """They lie near the mean of all words. The more frequent one is, the farther off it may be."""
        frequencies = self.frequencies
        is_frequent = frequencies > _FREQUENT
        # Without the long tail of real language, such as in a list of codes, there are none.
        if not _FEWEST_FREQUENT <= np.count_nonzero(is_frequent) <= 0.6 * len(frequencies):
            return super().function_words(run)
        distances = lengths(self.table)
        if self.ice.vectors != "whitened":
            centre, axes = _principal_axes(run.inputs, frequencies, self.ice.dimensions)
            distances = lengths((run.inputs - centre) @ axes)
        farthest = 0.45 * np.median(distances[is_frequent]) * (frequencies / 1e-3) ** 0.25
        return np.asarray(is_frequent & (distances < farthest))

    def extended(self, run: Run) -> Self:
        """New words count as the rarest word does."""
        new = _vectors_for(self.ice, run)[len(self.table) :]
        rows = padded((new - self.centre) @ self.axes if self.ice.vectors == "whitened" else new)
        like = np.full(len(new), self.frequencies.argmin())
        return replace(
            self,
            table=padded(np.concatenate([self.table, rows])),
            frequencies=np.append(self.frequencies, self.frequencies[like]),
            weights=np.append(self.weights, self.weights[like]),
            idf=np.append(self.idf, self.idf[like]),
            slots=np.pad(self.slots, ((0, len(new)), (0, 0))),
        )

    def state(self) -> State:
        arrays = {f"contexts.{field.name}": getattr(self, field.name) for field in fields(self)[1:]}
        return {"ice": asdict(self.ice)}, arrays

    @classmethod
    def from_archive(cls, archive: Archive, meta: dict[str, Any], n_words: int, vector_size: int) -> Self:
        ice, size = ICE(**meta["ice"]), vector_size
        if ice.window is None:
            raise archive.invalid("the ICE has no window")
        n_axes = min(ice.dimensions, size)
        has_axes = ice.vectors == "whitened" or ice.slots > 0
        shapes = {
            "table": (n_words, padded_width(n_axes if ice.vectors == "whitened" else size)),
            **dict.fromkeys(("frequencies", "weights", "idf"), (n_words,)),
            "slots": (n_words, _N_SLOTS * _SLOT_WIDTH * (ice.slots > 0)),
            "centre": (size * has_axes,),
            "axes": (size * has_axes, n_axes * has_axes),
        }
        arrays = {name: archive.array(f"contexts.{name}", np.float32, each) for name, each in shapes.items()}
        if not isinstance(arrays["table"], np.memmap):  # rows that start on cache lines are read faster
            arrays |= {name: padded(arrays[name]) for name in ("table", "slots")}
        return cls(ice, **arrays)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _vectors_for(ice: ICE, run: Run) -> Floats:
    if ice.vectors != "output":
        return run.inputs
    if run.outputs is None:
        raise ValueError("this ICE needs output vectors; set negative above 0")
    return run.outputs


def content_weights(frequencies: Floats) -> Floats:
    """Near 1 for rare words and near 0 for function words (Arora, Liang and Ma 2017)."""
    return (SMOOTHING / (SMOOTHING + frequencies)).astype(np.float32)


def _reliabilities(counts: Counts) -> Floats:
    """Vectors learnt from few uses are noisy. A word without any has been given its vector."""
    return np.where(counts > 0, counts / (counts + 5), 1).astype(np.float32)


def _principal_axes(vectors: Floats, frequencies: Floats, most: int) -> tuple[Floats, Floats]:
    """The mean of words as they weigh in contexts, and their main axes scaled by variance ** -0.25."""
    shares = frequencies * content_weights(frequencies)
    shares /= shares.sum()
    centre = shares @ vectors
    covariance = np.zeros((len(centre), len(centre)))
    for start in range(0, len(vectors), 8192):
        rows = (vectors[start : start + 8192] - centre) * np.sqrt(shares[start : start + 8192, None])
        covariance += rows.T @ rows
    variances, axes = np.linalg.eigh(covariance)
    scales = np.maximum(variances, max(variances[-1] * 1e-6, 1e-20)) ** -0.25
    return centre.astype(np.float32), np.ascontiguousarray((axes * scales)[:, ::-1][:, :most], np.float32)


def _effective_rank(axes: Floats) -> float:
    """(sum of variances)^2 / sum of their squares. An axis has the length variance ** -0.25."""
    variances = lengths(axes.T).astype(float) ** -4
    return float(variances.sum() ** 2 / np.square(variances).sum())


def _expected_fillers(whitened: Floats, weights: Floats, text: WordIds, workers: int) -> Floats:
    """For each word and slot: how the words that it stands beside, in that slot, differ from all words."""
    fillers = core.aligned_zeros(len(whitened), _SLOT_WIDTH)
    main = whitened[:, : _SLOT_WIDTH - 1]
    fillers[:, : main.shape[1]] = unit(main) * weights[:, None]
    fillers[:, -1] = weights  # so that the last column sums to the weight seen
    mean = (text.counts @ fillers / max(float(text.counts @ weights), 1e-9)).astype(np.float32)
    slots = core.aligned_zeros(len(fillers), _N_SLOTS * _SLOT_WIDTH)

    def fill(slot: int) -> None:
        sums = core.aligned_zeros(len(fillers), _SLOT_WIDTH)
        for _, words in text.blocks():
            core.add_to_slot(words, slot, fillers, sums)
        mass = sums[:, -1:].copy()
        sums -= mass * mean
        sums /= mass + _SLOT_SHRINKAGE
        sums *= _SLOT_WEIGHTS[slot] / np.sqrt(np.maximum(lengths(sums), 1e-12))[:, None]
        slots[:, slot * _SLOT_WIDTH : (slot + 1) * _SLOT_WIDTH] = sums

    run_all(fill, range(_N_SLOTS), workers)
    return slots


def _inverse_document_frequencies(text: WordIds) -> Floats:
    n_words, n_documents = len(text.counts), 0
    documents_with = np.zeros(n_words, np.int64)
    for _, words in text.blocks():
        documents = np.cumsum((words == BREAK) | (np.arange(len(words)) % _LONGEST_DOCUMENT == 0))
        pairs = np.sort((documents * n_words + words)[words >= 0])
        documents_with += np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % n_words, minlength=n_words)
        n_documents += int(documents[-1])
    return np.log1p(n_documents / np.maximum(documents_with, 1)).astype(np.float32)
