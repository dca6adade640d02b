"""The one training loop: read a block, subsample it, label it, and train on it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sawe._kernels import core
from sawe.corpus.numbered import WordIds
from sawe.support.arrays import Counts, Doubles, Floats, Ids
from sawe.support.messages import Message, Option
from sawe.support.progress import Progress
from sawe.support.threads import in_threads
from sawe.training.huffman import Paths
from sawe.training.weights import Weights

SMALLEST_BLOCK, LARGE_BLOCK = 32_768, 131_072
# Threads work blind to each other for a block, so only a small part of an epoch may be under way at once.
BLOCKS_PER_THREAD = 8
# The pairs of one step push on the same rows at once; rate * pairs must stay under this.
LARGEST_STEP = 0.4
# Of an input and an output that have nothing in common. It is under 10 unless training has diverged.
LARGEST_SANE_SCORE = 100


class Block(NamedTuple):
    """A stretch of the corpus that one thread trains on."""

    start: int
    words: Ids
    kept: Ids  # the positions in `words` that subsampling left, line breaks among them
    seed: int


# Gives the input row for each kept position of a block, and BREAK for a break.
type Labeller = Callable[[Block], Ids]


@dataclass(frozen=True)
class Objective:
    """What is predicted from what."""

    counts: Counts
    skip_gram: bool
    cbow_mean: bool
    window: int
    shrink_windows: bool
    negative: int
    ns_exponent: float
    sample: float
    paths: Paths | None

    def keep_probabilities(self) -> Doubles:
        """(sqrt(count / t) + 1) * t / count, where t is `sample` as a share of all tokens, or a count."""
        if not self.sample:
            return np.ones(len(self.counts))
        threshold = self.sample * self.counts.sum() if self.sample < 1 else self.sample * (3 + 5**0.5) / 2
        ratio = threshold / np.maximum(self.counts, 1)
        return np.minimum(np.sqrt(ratio) + ratio, 1)

    def noise_probabilities(self) -> Doubles:
        """The chance of each word as a noise word."""
        weights = np.maximum(self.counts, 1).astype(np.float64) ** self.ns_exponent
        return weights / float(weights.sum())


@dataclass(frozen=True)
class Matrices:
    """What is trained. Input rows are words, unless a labeller names others."""

    inputs: Floats
    outputs: Floats | None
    nodes: Floats | None
    input_counts: Counts
    gains: Floats | None = None  # scales the updates of each input row; 0 locks it
    learn_outputs: bool = True


class Totals(NamedTuple):
    """What a run of blocks came to."""

    n_trained: int
    loss: float


class Trainer:
    """Trains `matrices` on `text`, block by block on up to `workers` threads."""

    def __init__(
        self,
        text: WordIds,
        objective: Objective,
        matrices: Matrices,
        workers: int,
        block_size: int,
        *,
        label: Labeller | None = None,
        count_loss: bool = False,
    ) -> None:
        self.text, self.objective, self.matrices, self.count_loss = text, objective, matrices, count_loss
        self.label = label
        # Each block costs a merge and some Python. A corpus that is long enough to be saved within a pass
        # always has large blocks, so any number of workers can resume it.
        even_size = len(text.corpus) // min(4 * BLOCKS_PER_THREAD * workers, 1024)
        self.block_size = max(block_size, SMALLEST_BLOCK, min(even_size, LARGE_BLOCK))
        self.n_blocks = -(-len(text.corpus) // self.block_size)
        self.n_threads = max(1, min(workers, self.n_blocks // BLOCKS_PER_THREAD))
        self._n_merges = self.n_threads // 2 or 1
        if objective.skip_gram or objective.paths is not None:  # a token moves the hot rows much further
            self._n_merges *= round(self.block_size / SMALLEST_BLOCK)

        counts, paths = objective.counts, objective.paths
        self._keep = (objective.keep_probabilities() * (2**32 - 1)).astype(np.uint32)
        self._alias = core.alias_table(objective.noise_probabilities())
        unused = np.zeros((0, matrices.inputs.shape[1]), np.float32), counts[:0]
        self.inputs, self.outputs, self.nodes = self._weights = [
            Weights(matrix, uses, self.n_threads)
            for matrix, uses in [
                (matrices.inputs, matrices.input_counts),
                unused if matrices.outputs is None else (matrices.outputs, counts * matrices.learn_outputs),
                unused
                if matrices.nodes is None or paths is None
                else (matrices.nodes, paths.node_counts(counts) * matrices.learn_outputs),
            ]
        ]
        self._gains = np.ascontiguousarray([1] if matrices.gains is None else matrices.gains, np.float32)
        self._stop = np.zeros(1, np.uint8)

    def n_positions(self, blocks: range) -> int:
        """The tokens and line breaks in `blocks`."""
        return min(blocks.stop * self.block_size, len(self.text.corpus)) - blocks.start * self.block_size

    def run(self, blocks: range, rates: tuple[float, float], seed: list[int], progress: Progress) -> Totals:
        """Train on some `blocks` of an epoch whose rate goes from `rates[0]` to `rates[1]`."""
        random = np.random.default_rng(seed)
        seeds = random.integers(2**63, size=(self.n_blocks, 3))
        # In file order, the vectors would end up leaning towards the topics that come last.
        order = random.permutation(self.n_blocks)
        rate_at = np.linspace(*rates, self.n_blocks + 1)
        local = threading.local()

        def train_block(turn: int) -> Totals:
            if not hasattr(local, "learner"):
                local.learner = self._new_learner()
            block_rates = rate_at[turn], rate_at[turn + 1]
            return self._train_block(local.learner, int(order[turn]), block_rates, seeds[turn].tolist())

        n_trained, loss, self._stop[0] = 0, 0.0, 0
        for weights in self._weights:
            weights.fetch()
        try:
            with in_threads(train_block, blocks, self.n_threads, self._stop) as results:
                for index, totals in zip(blocks, results, strict=True):
                    n_trained, loss = n_trained + totals.n_trained, loss + totals.loss
                    progress.advance(self.n_positions(range(index, index + 1)))
        finally:
            inputs, outputs, nodes = (weights.publish() for weights in self._weights)
        if not inputs * (outputs + nodes) < LARGEST_SANE_SCORE * self.matrices.inputs.shape[1] ** 0.5:
            raise FloatingPointError(
                Message("training diverged", t"train a new model with a lower {Option('alpha')}")
            )
        return Totals(n_trained, loss)

    def _train_block(
        self, learner: core.Learner, index: int, rates: tuple[float, float], seeds: list[int]
    ) -> Totals:
        start = index * self.block_size
        words = self.text.read(start, min(start + self.block_size, len(self.text.corpus)))
        kept = core.subsample(words, self._keep, seeds[0])
        centres = words.take(kept)
        rows = centres if self.label is None else self.label(Block(start, words, kept, seeds[1]))
        first_rate, last_rate = rates
        most_pairs = int(LARGEST_STEP / max(first_rate, last_rate, 1e-3))
        loss = learner.train(centres, rows, first_rate, last_rate, most_pairs, self._n_merges, seeds[2])
        return Totals(int(np.count_nonzero(centres >= 0)), loss)

    def _new_learner(self) -> core.Learner:
        objective = self.objective
        return core.Learner(
            self.inputs.for_thread(),
            outputs=self.outputs.for_thread(),
            alias=self._alias,
            negative=objective.negative,
            nodes=self.nodes.for_thread(),
            paths=objective.paths,
            gains=self._gains,
            window=min(objective.window, 2**31 - 1),
            shrink_windows=objective.shrink_windows,
            skip_gram=objective.skip_gram,
            cbow_mean=objective.cbow_mean,
            learn_outputs=self.matrices.learn_outputs,
            count_loss=self.count_loss,
            stop=self._stop,
        )
