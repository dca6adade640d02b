"""One call of `train` or `examine` as plain data, and the passes that it makes over the corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sawe.corpus.numbered import WordIds
from sawe.support.arrays import Counts, Floats
from sawe.support.progress import Progress
from sawe.training.checkpoint import Checkpoint
from sawe.training.trainer import Labeller, Matrices, Objective, Totals, Trainer

BLOCKS_PER_CHECKPOINT = 4096  # about 130M tokens
RARE, LONG_TAIL_GAIN = 10, 0.6


class Schedule(NamedTuple):
    """Passes whose rate falls evenly."""

    n_passes: int
    first_rate: float
    last_rate: float


@dataclass(frozen=True)
class Run:
    """All that a phase may draw on. The matrices are the model's own, with a row for each word."""

    text: WordIds
    objective: Objective
    inputs: Floats
    outputs: Floats | None  # of negative sampling
    nodes: Floats | None  # of hierarchical softmax
    seed: int
    cycle: int  # how many runs the model has finished
    workers: int
    block_size: int
    checkpoint: Checkpoint
    report_delay: float
    is_random: bool = False  # no word pass has trained the matrices


def rate_gain(counts: Counts) -> float:
    """A factor on the rate, from 1 up, by the share of words that are far rarer than the typical token.

    At gensim's rate, negative sampling leaves the long tail of a text undertrained. Graphs have no such
    tail, and a higher rate only adds noise to their vectors.
    """
    counts = np.maximum(counts, 1)
    typical = np.exp(np.average(np.log(counts), weights=counts))
    return 1 + LONG_TAIL_GAIN * float(np.mean(RARE * counts < typical))


def train_words(
    run: Run,
    schedule: Schedule,
    gains: Floats,
    count_loss: bool,
    before_pass: Callable[[], None],
    after_step: Callable[[Totals, float, bool], None],
) -> None:
    """word2vec. `after_step` gets its totals, the last rate of its pass, and whether that has ended."""
    matrices = Matrices(run.inputs, run.outputs, run.nodes, run.text.counts, gains)
    trainer = Trainer(run.text, run.objective, matrices, run.workers, run.block_size, count_loss=count_loss)
    gain = rate_gain(run.objective.counts) if run.nodes is None else 1
    _make_passes(run, "training words", trainer, schedule, gain, before_pass, after_step)


def train_senses(run: Run, schedule: Schedule, matrices: Matrices, label: Labeller) -> None:
    """The same, with the input row of each token chosen by `label`."""
    trainer = Trainer(run.text, run.objective, matrices, run.workers, run.block_size, label=label)
    _make_passes(run, "training senses", trainer, schedule, 1, lambda: None, lambda *_: None)


def _make_passes(
    run: Run,
    phase: str,
    trainer: Trainer,
    schedule: Schedule,
    gain: float,
    before_pass: Callable[[], None],
    after_step: Callable[[Totals, float, bool], None],
) -> None:
    rates = np.linspace(schedule.first_rate, schedule.last_rate, schedule.n_passes + 1).tolist()
    starts = range(0, max(trainer.n_blocks, 1), BLOCKS_PER_CHECKPOINT)
    with Progress(phase, schedule.n_passes * len(run.text.corpus), log_every=run.report_delay) as progress:
        for epoch, start in ((epoch, start) for epoch in range(schedule.n_passes) for start in starts):
            blocks = range(trainer.n_blocks)[start : start + BLOCKS_PER_CHECKPOINT]
            if not run.checkpoint.is_due():
                progress.advance(trainer.n_positions(blocks))
                continue
            if start == starts[0]:
                before_pass()
            seed = [run.seed, run.cycle, trainer.label is None, epoch]
            totals = trainer.run(blocks, (gain * rates[epoch], gain * rates[epoch + 1]), seed, progress)
            after_step(totals, rates[epoch + 1], start == starts[-1])
            run.checkpoint.save()
