"""Runs a published stream rule inside the training pass: it labels each block from the live vectors."""

import threading
from dataclasses import replace
from itertools import pairwise
from math import prod

import numpy as np

from sawe.arrays import Counts, Floats, Ids, Mask
from sawe.checks import require_memory
from sawe.clusterers.base import Split
from sawe.clusterers.streams import CRP, ClassicBiscuit, StreamClusterer
from sawe.contexts.sampling import embed_windows, sample_uses
from sawe.contexts.tables import Contexts
from sawe.corpus.numbered import WordIds
from sawe.progress import logger
from sawe.simd import cluster, core, padded, padded_width
from sawe.training.trainer import Block
from sawe.vectors.cosine import unit

_N_LOCKS = 32


class Streaming:
    """`inputs` has a row for each word, and then `max_senses` rows for each examined word.

    `inputs` and `outputs` are padded, so that the trainer works on them in place.
    """

    def __init__(
        self,
        rule: StreamClusterer,
        text: WordIds,
        contexts: Contexts,
        examined: Mask,
        vectors: Floats,
        outputs: Floats | None,
        seed: int,
    ) -> None:
        self.rule, self.text = rule, text
        self.n_words, self.size = vectors.shape
        words = np.flatnonzero(examined)
        # Ranked so that the words under one lock are neighbours, and each lock has some frequent ones.
        self.words = words[np.argsort(np.arange(len(words)) % _N_LOCKS, kind="stable")]
        self.slots = np.full(self.n_words + 2, -1, np.int32)  # UNKNOWN and BREAK index the end
        self.slots[self.words] = np.arange(len(words))
        self._locks = [threading.Lock() for _ in range(_N_LOCKS)]
        self._lock_bounds = np.linspace(0, len(words), _N_LOCKS + 1).round()

        width, n_rows = contexts.embedder.width, self.n_words + len(words) * rule.max_senses
        n_floats = sum(prod(shape) for shape, _ in rule.state_shapes(len(words), width).values())
        if isinstance(rule, ClassicBiscuit):  # it fills its room, which is copied on the way into the model
            n_floats *= 5
        require_memory(
            4 * (n_floats + n_rows * padded_width(self.size)),
            f"{rule.NAME} on {len(words):,} words",
            "lower the clusterer's max_words or max_senses, or raise its min_uses",
        )
        self.state = rule.new_state(len(words), width)
        self.inputs = core.aligned_zeros(n_rows, padded_width(self.size))
        self.inputs[: self.n_words, : self.size] = vectors
        self.inputs[self.n_words :, : self.size] = random_units(n_rows - self.n_words, self.size, [seed, 1])
        self.outputs = None if outputs is None else padded(outputs)
        is_live = contexts.ice.vectors == "output" and self.outputs is not None
        self.contexts = contexts
        if is_live and self.outputs is not None:
            self.contexts = replace(contexts, table=self.outputs)

        self._sense_rows = self.inputs[self.n_words :].reshape(
            len(words), rule.max_senses, self.inputs.shape[1]
        )
        self._by_vector = isinstance(rule, CRP) and not rule.by_centre and is_live and not contexts.ice.slots
        self._stream = cluster.Stream(
            rule.NAME, **self.state, sense_vectors=self._sense_rows if self._by_vector else None
        )

    def peek(self, seed: int, workers: int) -> None:
        """Set each word's threshold, from its first uses if the rule goes by them."""
        self.state["thresholds"][:] = self.rule.threshold(np.zeros((0, self.contexts.embedder.width), "f4"))
        first = np.where(self.slots[:-2] >= 0, self.rule.N_PEEKED, 0)
        for batch in sample_uses(self.text, first, self.contexts.reach, seed, workers, among=first):
            for uses in batch.chunks():
                ices, _ = embed_windows(self.contexts, uses.windows)
                own = (ices[start:stop] for start, stop in pairwise(uses.offsets))
                self.state["thresholds"][self.slots[uses.words]] = list(map(self.rule.threshold, own))

    def input_counts(self) -> Counts:
        """A guess at how often each input row will be used."""
        by_sense = self.text.counts[self.words, None] // (2 + np.arange(self.rule.max_senses))
        return np.append(np.where(self.slots[:-2] < 0, self.text.counts, 0), by_sense)

    def __call__(self, block: Block) -> Ids:
        """The input row of each token that `block` kept. A word's uses reach the rule in their order."""
        rows = block.words.take(block.kept)
        places = np.flatnonzero(self.slots.take(rows) >= 0)
        places = places[np.argsort(self.slots.take(rows[places]), kind="stable")]
        slots, reach = self.slots.take(rows[places]), self.contexts.reach
        ids = self.text.read(block.start - reach, block.start + len(block.words) + reach)
        positions = block.kept[places].astype(np.int64) + reach
        draws = np.random.default_rng(block.seed).random(len(places))
        for lock, (start, stop) in enumerate(pairwise(np.searchsorted(slots, self._lock_bounds).tolist())):
            ices, _ = self.contexts.embedder.embed(ids, positions[start:stop])
            with self._locks[lock]:
                senses = self._stream.assign(ices, slots[start:stop], draws[start:stop])
            rows[places[start:stop]] = self.n_words + slots[start:stop] * self.rule.max_senses + senses
        return rows

    def warn_if_all_whole(self) -> None:
        """Some published options never open a second sense, which would look like a finding."""
        if len(self.words) and self.rule.max_senses > 1 and not self.state["counts"][:, 1].any():
            message = "%s split none of the %d words examined; see its options in docs/methods.md"
            logger.warning(message, self.rule.NAME, len(self.words))

    def word_vectors(self) -> Floats:
        """For an examined word, the mean of its senses by count."""
        vectors = self.inputs[: self.n_words, : self.size].copy()
        counts = self.state["counts"] + (np.arange(self.rule.max_senses) == 0) * 1e-9
        shares = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
        vectors[self.words] = np.einsum("ws,wsd->wd", shares, self._sense_rows)[:, : self.size]
        return vectors

    def find(self, word: int, ices: Floats, windows: Ids) -> Split | None:
        """The senses that the passes have left `word` with."""
        vectors = self._sense_rows[self.slots[word]]
        split = self.rule.outcome(self.state, self.slots[word], vectors if self._by_vector else None)
        return split and split._replace(vectors=vectors[: len(split.sizes), : self.size])


def random_units(n_rows: int, size: int, seed: list[int]) -> Floats:
    """Rows of length 1 that point anywhere."""
    return unit(np.random.default_rng(seed).standard_normal((n_rows, size), np.float32))
