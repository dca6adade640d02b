"""What both models share: the training of word vectors, with gensim's conventions."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from sawe.arrays import Floats
from sawe.checks import real_number
from sawe.corpus.numbered import Corpus, WordIds
from sawe.corpus.sources import CorpusSource, is_one_shot
from sawe.files.archive import Archive, fingerprint
from sawe.files.atomic import StrPath
from sawe.models.settings import refuse_unknown
from sawe.models.word_queries import WordQueries
from sawe.progress import Progress, logger
from sawe.training.checkpoint import Checkpoint
from sawe.training.trainer import Matrices, Objective, Trainer

BLOCKS_PER_CHECKPOINT = 4096  # about 130M tokens
# Windows that share their noise words learn a little less in a pass; a higher rate makes up for it.
SKIP_GRAM_GAIN = 1.5
WORD_PHASE = "training words"


@dataclass
class Run:
    """One call of `train`."""

    text: WordIds
    callbacks: Sequence[Any]
    checkpoint: Checkpoint
    report_delay: float


class BaseModel(WordQueries):
    """A vocabulary and the means to train it."""

    _n_trained = 0  # tokens that subsampling left, in the latest run

    def get_latest_training_loss(self) -> float:
        """With `compute_loss`, the loss summed over the word passes of the latest `train` so far."""
        return self.running_training_loss

    def __repr__(self) -> str:
        size = f"vocab={len(self._wv)}, vector_size={self.vector_size}"
        return f"{type(self).__name__}<{size}, alpha={self.alpha}>"

    def _train_as_gensim(
        self,
        corpus_iterable: CorpusSource | None = None,
        corpus_file: StrPath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        *,
        checkpoint: StrPath | None = None,
        **unknown: object,
    ) -> tuple[int, int]:
        """Train on a corpus, with the vocabulary that the model has.

        Parameters
        ----------
        corpus_iterable, corpus_file
            The corpus, or a file to split on white space; one of the two.
        total_examples, total_words
            The size that the corpus should have, in lines or words; one is required. A mismatch is logged.
        epochs, start_alpha, end_alpha, compute_loss
            Replace the model's settings. `epochs` is required.
        word_count, queue_factor
            Only gensim's defaults are accepted: it has no use for the first, and there is no queue here.
        report_delay
            Seconds between progress messages in the log.
        callbacks
            Objects with the methods of `CallbackAny2Vec`.
        checkpoint
            A file in which progress is kept. If it is there, training goes on from it.

        Returns
        -------
        The tokens trained on after subsampling, and the tokens read, over all epochs.
        """
        refuse_unknown("train", unknown)
        self._require_vocabulary()
        if total_examples is None and total_words is None:
            raise ValueError("train needs total_examples or total_words, such as model.corpus_count")
        if epochs is None or epochs <= 0:
            raise ValueError(f"train needs a positive number of epochs, such as model.epochs, not {epochs}")
        if (word_count, queue_factor) != (0, 2):
            raise ValueError("word_count and queue_factor have nothing to act on; leave them out")
        real_number("report_delay", report_delay, 0, 1e18)
        changes = {"epochs": epochs, "alpha": start_alpha, "min_alpha": end_alpha}
        changes = {name: value for name, value in changes.items() if value is not None}
        self._configure({**self._settings(), **changes, "compute_loss": compute_loss})

        corpus = self._read(corpus_iterable, corpus_file)
        if not corpus.n_lines and is_one_shot(corpus_iterable):
            raise ValueError("the corpus is an iterator that is already used up; make it again")
        if total_examples not in (None, corpus.n_lines) or total_words not in (None, corpus.n_tokens):
            logger.warning(
                "the corpus has %d lines and %d words, not the total given; the rate follows the true size",
                *(corpus.n_lines, corpus.n_tokens),
            )
        self._train_on(corpus, callbacks, checkpoint, report_delay)
        return self._n_trained, corpus.n_tokens * self.epochs

    def _train_on(
        self, corpus: Corpus, callbacks: Sequence[Any], checkpoint: StrPath | None, report_delay: float = 1.0
    ) -> None:
        with self._running(corpus, callbacks, checkpoint, report_delay) as run:
            self._train_words(run)

    @contextmanager
    def _running(
        self, corpus: Corpus, callbacks: Sequence[Any], path: StrPath | None, report_delay: float
    ) -> Iterator[Run]:
        self._configure(self._settings())
        self._require_vocabulary()
        self._check_weights()
        if self.hs and self.negative:
            logger.warning("Both hierarchical softmax and negative sampling are activated. Both will train.")
        if self.alpha > self.min_alpha_yet_reached and self.train_count:
            logger.warning("Effective 'alpha' higher than previous training cycles")
        started = time.monotonic()
        checkpoint = Checkpoint(path, lambda: self._describe_job(corpus), self._state)
        self.running_training_loss, self._n_trained = 0.0, 0
        if checkpoint.saved is not None:
            self._resume(checkpoint.saved)
        run = Run(corpus.in_vocabulary(self._wv.key_to_index), list(callbacks), checkpoint, report_delay)
        if not run.text.counts.any():
            logger.warning("no word of the corpus is in the vocabulary, so nothing is trained")
        self._call_back(run, "on_train_begin")
        yield run
        self.train_count += 1
        self.total_train_time += time.monotonic() - started
        self._call_back(run, "on_train_end")

    def _resume(self, saved: Archive) -> None:
        words = self._wv.index_to_key
        with saved.reading():
            self._restore(saved)
            if self._wv.index_to_key != words:
                raise saved.invalid("its words are not those of its run")
            self._check_weights()

    def _train_words(self, run: Run) -> None:
        gains = np.broadcast_to(self._wv.vectors_lockf, len(self._wv)).astype(np.float32)
        matrices = Matrices(
            self._wv.vectors,
            self.syn1neg if self.negative else None,
            self.syn1 if self.hs else None,
            run.text.counts,
            gains if (gains != 1).any() else None,
        )
        trainer = self._trainer(run, matrices, self.compute_loss)
        self._run_passes(run, WORD_PHASE, trainer, self.epochs, (self.alpha, self.min_alpha))

    def _objective(self) -> Objective:
        return Objective(
            counts=self._counts(),
            skip_gram=bool(self.sg),
            cbow_mean=bool(self.cbow_mean),
            window=self.window,
            shrink_windows=self.shrink_windows,
            negative=self.negative,
            ns_exponent=self.ns_exponent,
            sample=self.sample,
            paths=self._paths() if self.hs else None,
        )

    def _trainer(self, run: Run, matrices: Matrices, count_loss: bool = False) -> Trainer:
        return Trainer(
            run.text,
            self._objective(),
            matrices,
            workers=self.workers,
            block_size=self.batch_words,
            count_loss=count_loss,
        )

    def _run_passes(
        self, run: Run, phase: str, trainer: Trainer, n_passes: int, rates: tuple[float, float]
    ) -> None:
        """Run `trainer` over the corpus `n_passes` times, at a rate that goes evenly between `rates`."""
        of_words = phase == WORD_PHASE
        schedule = np.linspace(*rates, n_passes + 1).tolist()
        gain = SKIP_GRAM_GAIN if of_words and self.sg and not self.hs else 1
        starts = range(0, max(trainer.n_blocks, 1), BLOCKS_PER_CHECKPOINT)
        with Progress(phase, n_passes * len(run.text.corpus), log_every=run.report_delay) as progress:
            for epoch in range(n_passes):
                for start in starts:
                    blocks = range(trainer.n_blocks)[start : start + BLOCKS_PER_CHECKPOINT]
                    if not run.checkpoint.is_due():
                        progress.advance(trainer.n_positions(blocks))
                        continue
                    if of_words and start == starts[0]:
                        self._call_back(run, "on_epoch_begin")
                    self._wv.norms = None
                    seed = [self.seed, self.train_count, of_words, epoch]
                    first_rate, last_rate = gain * schedule[epoch], gain * schedule[epoch + 1]
                    totals = trainer.run(blocks, (first_rate, last_rate), seed, progress)
                    if of_words:
                        self._n_trained += totals.n_trained
                        self.running_training_loss += totals.loss
                        self.min_alpha_yet_reached = schedule[epoch + 1]
                        if start == starts[-1]:
                            self._call_back(run, "on_epoch_end")
                    run.checkpoint.save()

    def _call_back(self, run: Run, event: str) -> None:
        for callback in run.callbacks:
            if hasattr(callback, event):
                getattr(callback, event)(self)

    def _describe_job(self, corpus: Corpus) -> dict[str, Any]:
        """All that decides the result of a run, for a checkpoint to compare."""
        start = fingerprint(self._state()[1].values())
        job = {**self._settings(), "the corpus": corpus.fingerprint(), "the model": self.KIND}
        del job["workers"], job["comment"]
        return {**job, "the starting vectors": start}

    def _require_vocabulary(self) -> None:
        if not len(self._wv):
            raise RuntimeError(f"there is no vocabulary to train: {self._why_empty}")

    def _check_weights(self) -> None:
        """Users assign and edit these arrays, and the kernel trusts them."""
        wv, shape = self._wv, (len(self._wv), self.vector_size)
        if self.hs and "point" not in wv.expandos:
            self._plant_tree()
        for name in self._output_names():
            if not hasattr(self, name):
                setattr(self, name, np.zeros(shape, np.float32))
        weights: dict[str, Floats] = {"wv.vectors": wv.vectors}
        weights.update({name: getattr(self, name) for name in self._output_names()})
        for name, matrix in weights.items():
            if matrix.shape != shape:
                raise ValueError(
                    f"{name} has shape {matrix.shape}, but {shape[0]} words at vector_size={shape[1]} need "
                    f"{shape}; add words with build_vocab(update=True)"
                )
            if not matrix.flags.writeable:
                raise ValueError(
                    f"{name} is read-only; to train, load the model with mmap='c' or without mmap"
                )
        if len(wv.vectors_lockf) not in (1, len(wv)):
            raise ValueError(f"wv.vectors_lockf must hold 1 or {len(wv)} values, not {len(wv.vectors_lockf)}")
        if not all(0 <= row < len(wv) for row in wv.key_to_index.values()):
            raise ValueError("wv.key_to_index names rows that wv.vectors does not have")
