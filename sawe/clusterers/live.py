"""Runs a published stream rule inside the training pass: it labels each block from the live vectors."""

import threading
from itertools import pairwise
from math import prod

import numpy as np

from sawe._kernels import cluster, core, padded, padded_width
from sawe.clusterers.base import Plan, Sample, Split
from sawe.clusterers.streams import StreamClusterer
from sawe.corpus.contexts import Contexts
from sawe.corpus.sampling import sample_uses
from sawe.encoders import Encoder
from sawe.support.arrays import Floats, Ids, Mask
from sawe.support.checks import require_memory
from sawe.support.messages import Option
from sawe.support.progress import logger
from sawe.training.run import Run, Schedule, train_senses
from sawe.training.trainer import Block, Matrices
from sawe.vectors.cosine import random_units

_N_LOCKS = 32


class LiveStream:
    """`inputs` has a row for each word, and then `max_senses` rows for each examined word.

    Its matrices are padded copies of the run's, on which the trainer works in place.
    """

    def __init__(self, rule: StreamClusterer, run: Run, encoder: Encoder, examined: Mask) -> None:
        self.rule, self.run, self.text = rule, run, run.text
        self.n_words, self.size = run.inputs.shape
        words = np.flatnonzero(examined)
        # Ranked so that the words under one lock are neighbours, and each lock has some frequent ones.
        self.words = words[np.argsort(np.arange(len(words)) % _N_LOCKS, kind="stable")]
        self.slots = np.full(self.n_words + 2, -1, np.int32)  # UNKNOWN and BREAK index the end
        self.slots[self.words] = np.arange(len(words))
        self._locks = [threading.Lock() for _ in range(_N_LOCKS)]
        self._lock_bounds = np.linspace(0, len(words), _N_LOCKS + 1).round()

        width, n_rows = encoder.width, self.n_words + len(words) * rule.max_senses
        n_floats = rule.N_COPIES * sum(
            prod(shape) for shape, _ in rule.state_shapes(len(words), width).values()
        )
        require_memory(
            4 * (n_floats + n_rows * padded_width(self.size)),
            f"{rule.NAME} on {len(words):,} words",
            t"lower the clusterer's {Option('max_words')} or {Option('max_senses')}",
            t"lower {Option('vector_size')}",
        )
        self.state = rule.new_state(len(words), width)
        self.inputs = core.aligned_zeros(n_rows, padded_width(self.size))
        self.inputs[: self.n_words, : self.size] = run.inputs
        self.inputs[self.n_words :, : self.size] = random_units(
            n_rows - self.n_words, self.size, [run.seed, 1]
        )
        self.outputs, self.nodes = (
            None if each is None else padded(each) for each in (run.outputs, run.nodes)
        )
        self.encoder = encoder if self.outputs is None else encoder.following(self.outputs)

        self._senses = self.inputs[self.n_words :].reshape(len(words), rule.max_senses, self.inputs.shape[1])
        shares_space = self.encoder is not encoder and width == self.inputs.shape[1]
        self._by_vector = rule.reads_sense_vectors and shares_space
        self._stream = cluster.Stream(
            rule.NAME, **self.state, sense_vectors=self._senses if self._by_vector else None
        )

    def train(self, passes: Schedule) -> Plan:
        """Make the passes. If no word pass came before them, what they learn becomes the model's."""
        rule, run = self.rule, self.run
        self._peek()
        layers = {"inputs": self.inputs, "outputs": self.outputs, "nodes": self.nodes}
        run.checkpoint.keep(self.state | {name: rows for name, rows in layers.items() if rows is not None})
        n_kept, room = self.state["n_kept"], self.state["squares"].shape[-1]
        if run.checkpoint.saved is not None and not ((n_kept >= 0) & (n_kept < room)).all():
            raise run.checkpoint.saved.invalid("a sense has more representatives than it has room for")
        by_sense = self.text.counts[self.words, None] // (2 + np.arange(rule.max_senses))  # a guess
        counts = np.append(np.where(self.slots[:-2] < 0, self.text.counts, 0), by_sense)
        train_senses(run, passes, Matrices(self.inputs, self.outputs, self.nodes, counts), self)

        if len(self.words) and rule.max_senses > 1 and not self.state["counts"][:, 1].any():
            logger.warning("%s split none of the %d words examined", rule.NAME, len(self.words))
        vectors = self._word_vectors()
        for own, trained in ((run.inputs, vectors), (run.outputs, self.outputs), (run.nodes, self.nodes)):
            if run.is_random and own is not None and trained is not None:
                own[:] = trained[:, : self.size]
        return Plan(self._outcome, self.encoder, vectors, gives_vectors=True)

    def _peek(self) -> None:
        """Set each word's threshold, from its first uses if the rule goes by them."""
        self.state["thresholds"][:] = self.rule.threshold(np.zeros((0, self.encoder.width), np.float32))
        first = np.where(self.slots[:-2] >= 0, self.rule.N_PEEKED, 0)
        for batch in sample_uses(
            self.text, first, self.encoder.reach, self.run.workers, first, self.run.seed
        ):
            for uses in batch.chunks():
                own = np.split(self.encoder.encode_windows(uses.windows).vectors, uses.offsets[1:-1])
                self.state["thresholds"][self.slots[uses.words]] = list(map(self.rule.threshold, own))

    def __call__(self, block: Block) -> Ids:
        """The input row of each token that `block` kept. A word's uses reach the rule in their order."""
        rows = block.words.take(block.kept)
        places = np.flatnonzero(self.slots.take(rows) >= 0)
        places = places[np.argsort(self.slots.take(rows[places]), kind="stable")]
        slots, reach = self.slots.take(rows[places]), self.encoder.reach
        ids = self.text.read(block.start - reach, block.start + len(block.words) + reach)
        positions = block.kept[places].astype(np.int64) + reach
        draws = np.random.default_rng(block.seed).random(len(places))
        for lock, (start, stop) in enumerate(pairwise(np.searchsorted(slots, self._lock_bounds).tolist())):
            ices = self.encoder.encode(Contexts(ids, positions[start:stop])).vectors
            with self._locks[lock]:
                senses = self._stream.assign(ices, slots[start:stop], draws[start:stop])
            rows[places[start:stop]] = self.n_words + slots[start:stop] * self.rule.max_senses + senses
        return rows

    def _word_vectors(self) -> Floats:
        """For an examined word, the mean of its senses by count."""
        vectors = self.inputs[: self.n_words, : self.size].copy()
        counts = self.state["counts"] + (np.arange(self.rule.max_senses) == 0) * 1e-9
        shares = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
        vectors[self.words] = np.einsum("ws,wsd->wd", shares, self._senses)[:, : self.size]
        return vectors

    def _outcome(self, sample: Sample) -> Split | None:
        """The senses that the passes have left the word with."""
        vectors = self._senses[self.slots[sample.word]]
        split = self.rule.outcome(self.state, self.slots[sample.word], vectors if self._by_vector else None)
        return split and split._replace(vectors=vectors[: len(split.sizes), : self.size])
