"""`Word2Vec`, with gensim's signature and defaults, and the readers that gensim keeps beside it."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO, ClassVar, Self

import numpy as np

from sawe._kernels import core
from sawe.corpus.files import Files
from sawe.corpus.numbered import Corpus
from sawe.corpus.readers import MAX_WORDS_IN_BATCH, LineSentence, PathLineSentences, Text8Corpus
from sawe.corpus.reading import Reading
from sawe.corpus.sanity import require_contexts
from sawe.corpus.sources import CorpusSource, is_one_shot
from sawe.corpus.vocabulary import TrimRule, checked_counts, select_words
from sawe.files.archive import State, fingerprint, is_archive
from sawe.files.atomic import StrPath
from sawe.models import weights
from sawe.models.likelihood import centre_probabilities, log_probability
from sawe.models.saving import class_only, gensim_attributes, read_model, trained_state, write_model
from sawe.models.settings import LAYERS, SETTINGS, checked, checked_counters, refuse_unknown
from sawe.support.arrays import Counts, Floats, Key
from sawe.support.checks import real_number, require_memory, whole_number
from sawe.support.messages import Option
from sawe.support.progress import logger
from sawe.training.checkpoint import Checkpoint
from sawe.training.run import Run, Schedule, train_words
from sawe.training.trainer import Objective, Totals
from sawe.vectors import KeyedVectors
from sawe.vectors.gensim_copy import gensim_model

__all__ = [
    "FAST_VERSION",
    "MAX_WORDS_IN_BATCH",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]

FAST_VERSION = 0  # scripts test it for -1, by which gensim says that it is not compiled
_BYTES_PER_WORD = 200  # its string, and its places in a list, a dict and the training tables


class Word2Vec:
    """One vector for each word. Given a corpus, the constructor trains, as gensim's does.

    Parameters
    ----------
    sentences
        Token lists (a one-shot generator is fine), or paths of files and folders to split on white space.
    corpus_file
        A file to split on white space, in place of `sentences`.
    vector_size, window, epochs
        The length of a vector, the farthest context word, and the number of passes.
    alpha, min_alpha
        The learning rate falls evenly from one to the other.
    min_count, max_vocab_size, max_final_vocab, trim_rule
        Which words are kept. Either maximum raises `min_count` until the vocabulary fits, and
        `max_vocab_size` also bounds the words that are counted at once.
    sample
        Words more frequent than this share (or count, from 1 up) are randomly thinned.
    seed, workers
        With one worker, a seed always gives the same model. -1 is all usable cores.
    sg, cbow_mean
        Skip-gram if `sg`; otherwise CBOW, on the mean or the sum of the window.
    hs, negative, ns_exponent
        Hierarchical softmax, and the number of noise words, drawn by count ** ns_exponent.
    hashfxn
        As in gensim 4, no hash decides anything: `seed` does.
    null_word, sorted_vocab
        Add the word "\\0"; order rows by falling count rather than by first appearance.
    batch_words
        The tokens that a thread takes at a time, if more than 32,768.
    compute_loss, callbacks, comment, shrink_windows
        Sum the loss; objects with the methods of `CallbackAny2Vec`; a note; draw each window's reach.
    checkpoint
        A file in which the constructor's training keeps its progress, and from which it resumes.
    """

    KIND: ClassVar[str] = "Word2Vec"
    syn1neg: Floats
    syn1: Floats

    def __init__(
        self,
        sentences: CorpusSource | None = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        checkpoint: StrPath | None = None,
        **unknown: object,
    ) -> None:
        refuse_unknown(type(self).__name__, unknown)
        self.vector_size, self.window, self.shrink_windows = vector_size, window, shrink_windows
        self.sg, self.cbow_mean, self.hs, self.negative = sg, cbow_mean, hs, negative
        self.ns_exponent, self.sample, self.min_count = ns_exponent, sample, min_count
        self.max_vocab_size, self.max_final_vocab = max_vocab_size, max_final_vocab
        self.null_word, self.sorted_vocab, self.comment = null_word, sorted_vocab, comment
        self.epochs, self.alpha, self.min_alpha, self.compute_loss = epochs, alpha, min_alpha, compute_loss
        self.seed, self.workers, self.batch_words = seed, workers, batch_words
        vars(self).update(checked(vars(self)))

        self._wv = KeyedVectors(self.vector_size)
        self.raw_vocab: dict[Key, int] = {}
        self.corpus_count = self.corpus_total_words = self.train_count = self._n_trained = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.effective_min_count, self.min_alpha_yet_reached = self.min_count, self.alpha
        self._why_empty = "there is no vocabulary to train; call build_vocab first"
        self._spent: tuple[object, Corpus] | None = None  # an iterator, and what was read from it

        if sentences is None and corpus_file is None:
            if checkpoint is not None:
                raise ValueError("without a corpus the constructor does not train; pass checkpoint= to train")
            if trim_rule is not None or callbacks:
                logger.warning("without a corpus, pass trim_rule to build_vocab and callbacks to train")
            return
        if not self.epochs:
            raise ValueError("epochs must be at least 1; to build the vocabulary alone, call build_vocab")
        corpus = self._read(sentences, corpus_file)
        self._build_vocab_of(corpus, False, trim_rule)
        self._train_on(corpus, callbacks, checkpoint)

    @property
    def wv(self) -> KeyedVectors:
        """The word vectors, one row for each word."""
        return self._wv

    @wv.setter
    def wv(self, vectors: KeyedVectors) -> None:
        self._wv = vectors

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the settings, as plain values. Each is an attribute, checked again before each use."""
        return {name: getattr(self, name) for name in SETTINGS}

    @property
    def layer1_size(self) -> int:
        """gensim's other name for `vector_size`."""
        return self.vector_size

    def build_vocab(
        self,
        corpus_iterable: CorpusSource | None = None,
        corpus_file: StrPath | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        min_count: int | None = None,
        **unknown: object,
    ) -> None:
        """Count the words of a corpus, and give untrained vectors to those that are kept.

        `update` adds to the vocabulary, and keeps all that was learnt. `keep_raw_vocab` leaves the counts
        of all words in `raw_vocab`. `trim_rule(word, count, min_count)` gives 1 to drop a word, 2 to keep
        it, and 0 to go by its count. `progress_per` is the fewest lines between two messages in the log.
        """
        refuse_unknown("build_vocab", unknown)
        if min_count is not None:
            min_count = whole_number("min_count", min_count, 0, 2**62)
        corpus = self._read(corpus_iterable, corpus_file, progress_per)
        if is_one_shot(corpus_iterable):  # it cannot be read again, so `train` gets this reading
            self._spent = corpus_iterable, corpus
        self._build_vocab_of(corpus, update, trim_rule, min_count)
        if keep_raw_vocab:
            self.raw_vocab = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """`build_vocab` from the count of each word."""
        self.raw_vocab, self.corpus_count = dict(word_freq), corpus_count or 0
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)

    def scan_vocab(
        self, corpus_iterable: CorpusSource | None = None, corpus_file: StrPath | None = None
    ) -> tuple[int, int]:
        """The first half of `build_vocab`: fill `raw_vocab`. Returns the numbers of words and lines."""
        corpus = self._read(corpus_iterable, corpus_file)
        self.raw_vocab = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        return corpus.n_tokens, corpus.n_lines

    def prepare_vocab(
        self, update: bool = False, keep_raw_vocab: bool = False, trim_rule: TrimRule | None = None
    ) -> dict[str, int]:
        """The second half of `build_vocab`: choose among `raw_vocab`. Returns how much was kept."""
        counts = checked_counts(list(self.raw_vocab.values()))
        report = self._choose_words(list(self.raw_vocab), counts, update, trim_rule)
        if not keep_raw_vocab:
            self.raw_vocab = {}
        return report

    def reset_from(self, other_model: Word2Vec) -> None:
        """Take the vocabulary of another model, with untrained vectors."""
        self._set_words(other_model.wv.index_to_key, other_model._counts(), n_kept=0)
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """The bytes that each part of a model with `vocab_size` words takes, and their "total"."""
        n_words = vocab_size or len(self._wv)
        report = report or {}
        report["vocab"] = n_words * _BYTES_PER_WORD * (3 if self.hs else 1)
        for name in ("vectors", *self._output_names()):
            report[name] = n_words * self.vector_size * 4
        report["total"] = sum(size for name, size in report.items() if name != "total")
        return report

    def train(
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
        compute_loss: int = 0,
        callbacks: Sequence[Any] = (),
        *,
        checkpoint: StrPath | None = None,
        **unknown: object,
    ) -> tuple[int, int]:
        """Train on a corpus with the vocabulary that the model has. Returns the tokens trained and read.

        `epochs` and one of the two totals are required, as in gensim; a wrong total is only logged.
        `epochs`, the two rates and `compute_loss`, if it is True or False, replace the model's settings.
        `report_delay` is the seconds between messages in the log. `checkpoint` is a file in which progress
        is kept; if it is there, training goes on from it.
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
        changes["compute_loss"] = compute_loss if compute_loss or compute_loss is False else None
        vars(self).update(
            checked(vars(self) | {name: new for name, new in changes.items() if new is not None})
        )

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

    def get_latest_training_loss(self) -> float:
        """With `compute_loss`, the loss summed over the word passes of the latest `train` so far."""
        return self.running_training_loss

    def predict_output_word(
        self, context_words_list: Iterable[Key], topn: int = 10
    ) -> list[tuple[Key, np.float32]] | None:
        """The likeliest words amid these, with their probabilities; None if none of these is known."""
        if not self.negative or not hasattr(self, "syn1neg"):
            raise RuntimeError("predicting words needs a model that was trained with negative > 0")
        known = [word for word in context_words_list if word in self.wv]
        if not known:
            logger.warning("none of the context words is in the vocabulary")
            return None
        probabilities = centre_probabilities(self.wv[known], self.syn1neg, bool(self.cbow_mean))
        best = np.argsort(-probabilities, kind="stable")[: max(topn, 0)]
        return [(self.wv.index_to_key[row], probabilities[row]) for row in best]

    def score(self, sentences: Iterable[Iterable[Key]], total_sentences: int = 1_000_000) -> Floats:
        """The log probability of each of the first `total_sentences`, by the tree of `hs=1`."""
        if not self.hs:
            raise RuntimeError("scoring needs a model that was trained with hs=1")
        index, scores = self.wv.key_to_index, []
        for sentence in islice(sentences, total_sentences):
            rows = np.array([index[word] for word in sentence if word in index], np.int64)
            scores.append(
                log_probability(rows, self.wv, self.syn1, self.window, bool(self.sg), bool(self.cbow_mean))
            )
        return np.array(scores, np.float32)

    def init_sims(self, replace: bool = False) -> None:
        """The same as `wv.init_sims`."""
        self.wv.init_sims(replace)

    def to_gensim(self) -> Any:
        """A copy as a `gensim.models.Word2Vec`, which can go on training there. Needs gensim."""
        wv = self.wv.to_gensim()  # first, because it says what to do if gensim is missing
        return gensim_model(
            wv, self._counts(), checked(vars(self)), checked_counters(vars(self)), self._layers()
        )

    def save(
        self, fname_or_handle: StrPath | BinaryIO, separately: object = None, sep_limit: int | None = None
    ) -> None:
        """Write the model to one file, atomically. The parameters are those of `KeyedVectors.save`."""
        write_model(fname_or_handle, self.KIND, self._word_state())

    @class_only
    def load(cls, fname: StrPath | BinaryIO, mmap: str | None = None) -> Self:
        """Read a model that sawe or gensim saved, without running code from the file.

        `mmap="r"` maps the arrays read-only; "c" maps them so that they can be trained.
        """
        model = cls()
        if not is_archive(fname):
            vars(model).update(gensim_attributes(fname, mmap, model.settings))
            return model
        archive = read_model(fname, cls.KIND, mmap)
        with archive.reading():
            vars(model).update(checked(archive.meta["settings"]), **trained_state(archive))
        return model

    def __repr__(self) -> str:
        size = f"vocab={len(self._wv)}, vector_size={self.vector_size}"
        return f"{type(self).__name__}<{size}, alpha={self.alpha}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_spent": None}

    def _read(
        self, source: CorpusSource | None, corpus_file: StrPath | None, progress_per: int = 1
    ) -> Corpus:
        given = corpus_file if source is None else source
        if given is None or (source is not None and corpus_file is not None):
            raise TypeError("give either a corpus or corpus_file, and not both")
        if self._spent is not None and self._spent[0] is source:
            return self._spent[1]
        whole_number("progress_per", progress_per, 1, 2**62)
        return self._number(given, source is None, progress_per)

    def _number(self, source: CorpusSource, is_corpus_file: bool, progress_per: int) -> Corpus:
        text = Files(source, plain=True) if is_corpus_file else source  # type: ignore[arg-type]
        return Corpus(text, Reading(), **self._reading_limits(progress_per))

    def _reading_limits(self, progress_per: int) -> dict[str, Any]:
        return {
            "lines_per_log": progress_per,
            "most_words": self.max_vocab_size,
            "keep": self._wv.key_to_index,
            "workers": checked(vars(self))["workers"],
        }

    def _build_vocab_of(
        self, corpus: Corpus, update: bool, trim_rule: TrimRule | None, min_count: int | None = None
    ) -> None:
        self._choose_words(corpus.words, corpus.counts, update, trim_rule, min_count)
        self.corpus_count, self.corpus_total_words = corpus.n_lines, corpus.n_tokens

    def _choose_words(
        self,
        words: Sequence[Key],
        counts: Counts,
        update: bool,
        trim_rule: TrimRule | None,
        min_count: int | None = None,
    ) -> dict[str, int]:
        self._check_settings()
        if update and not len(self._wv):
            raise RuntimeError("there is no vocabulary to update; call build_vocab without update=True first")
        most = min(filter(None, (self.max_vocab_size, self.max_final_vocab)), default=None)
        kept = select_words(
            words, counts, self.min_count if min_count is None else min_count, most, trim_rule
        )
        if update:
            self._set_words(*kept.added_to(self._wv.key_to_index, self._counts()), n_kept=len(self._wv))
        else:
            self._set_words(*kept.in_order(bool(self.sorted_vocab), bool(self.null_word)), n_kept=0)
        self.effective_min_count, self._why_empty = kept.min_count, kept.why_empty
        logger.info("kept %d of %d different words", n_kept := len(kept.words), len(words))
        return {
            "drop_unique": len(words) - n_kept,
            "num_retained_words": n_kept,
            "retain_total": int(kept.counts.sum()),
        }

    def _set_words(self, words: Sequence[Key], counts: Counts, n_kept: int) -> None:
        """Give `words` their rows. The first `n_kept` are those that the model has, and keep theirs."""
        require_memory(
            self._memory_to_train(len(words)),
            f"training {len(words):,} words of {self.vector_size} dimensions",
            t"raise {Option('min_count')}",
            t"lower {Option('vector_size')}",
        )
        tree, old = weights.tree_of(self._wv) if n_kept else None, self._layers()
        weights.set_words(self._wv, words, counts, n_kept, self.vector_size, self.seed)
        if self.hs and words:
            weights.plant_tree(self._wv, self._counts(), tree)
        for name in LAYERS:  # one that is not in use was left by earlier settings, for other words
            vars(self).pop(name, None)
        for name in self._output_names():
            setattr(self, name, weights.grown(old.get(name), n_kept, len(words), self.vector_size))

    def _train_on(
        self, corpus: Corpus, callbacks: Sequence[Any], path: StrPath | None, report_delay: float = 1.0
    ) -> None:
        self._require_trainable(corpus)
        if self.hs and self.negative:
            logger.warning("Both hierarchical softmax and negative sampling are activated. Both will train.")
        if self.alpha > self.min_alpha_yet_reached and self.train_count:
            logger.warning("Effective 'alpha' higher than previous training cycles")
        started, callbacks = time.monotonic(), list(callbacks)
        checkpoint = Checkpoint(path, lambda: self._describe_job(corpus), self._word_state)
        self.running_training_loss, self._n_trained = 0.0, 0
        if (saved := checkpoint.saved) is not None:
            with saved.reading():
                state = trained_state(saved)
                if state["_wv"].index_to_key != self._wv.index_to_key:
                    raise saved.invalid("its words are not those of its run")
                vars(self).update(state)
                self._check_weights()

        def notify(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event, lambda _: None)(self)

        def after_step(totals: Totals, rate: float, ends_pass: bool) -> None:
            self._n_trained += totals.n_trained
            self.running_training_loss += totals.loss
            self.min_alpha_yet_reached, self._wv.norms = rate, None
            if ends_pass:
                notify("on_epoch_end")

        notify("on_train_begin")
        run = self._new_run(corpus, checkpoint, report_delay)
        if not run.text.counts.any():
            logger.warning("no word of the corpus is in the vocabulary, so nothing is trained")
        if self.epochs:
            gains = np.broadcast_to(self._wv.vectors_lockf, len(self._wv)).astype(np.float32)
            schedule = Schedule(self.epochs, self.alpha, self.min_alpha)
            train_words(run, schedule, gains, self.compute_loss, lambda: notify("on_epoch_begin"), after_step)
        self._after_word_passes(run)
        self.train_count += 1
        self.total_train_time += time.monotonic() - started
        notify("on_train_end")

    def _after_word_passes(self, run: Run) -> None:
        """Where a `SenseWord2Vec` finds its senses."""

    def _new_run(self, corpus: Corpus, checkpoint: Checkpoint, report_delay: float = 1.0) -> Run:
        self._check_weights()
        return Run(
            corpus.in_vocabulary(self._wv.key_to_index),
            self._objective(),
            inputs=self._wv.vectors,
            outputs=self.syn1neg if self.negative else None,
            nodes=self.syn1 if self.hs else None,
            seed=self.seed,
            cycle=self.train_count,
            workers=self.workers,
            block_size=self.batch_words,
            checkpoint=checkpoint,
            report_delay=report_delay,
        )

    def _objective(self) -> Objective:
        if (paths := weights.tree_of(self._wv) if self.hs else None) is None and self.hs:
            raise ValueError("the tree of hs=1 does not fit wv; add words with build_vocab(update=True)")
        return Objective(
            counts=self._counts(),
            skip_gram=bool(self.sg),
            cbow_mean=bool(self.cbow_mean),
            window=self.window,
            shrink_windows=self.shrink_windows,
            negative=self.negative,
            ns_exponent=self.ns_exponent,
            sample=self.sample,
            paths=paths,
        )

    def _describe_job(self, corpus: Corpus) -> dict[str, Any]:
        """All that decides the result of a run, for a checkpoint to compare."""
        job = {"the model": self.KIND, **self.settings, "the corpus": corpus.fingerprint()}
        del job["workers"], job["comment"]
        return {**job, "the starting vectors": fingerprint(self._word_state()[1].values())}

    def _word_state(self) -> State:
        meta = {"settings": checked(vars(self)), "counters": checked_counters(vars(self))}
        return meta, self._wv.to_rows().arrays() | self._layers()

    def _require_trainable(self, corpus: Corpus) -> None:
        require_contexts(corpus)
        self._require_vocabulary()
        self._check_weights()

    def _require_vocabulary(self) -> None:
        if not len(self._wv):
            raise RuntimeError(self._why_empty)

    def _check_settings(self) -> None:
        vars(self).update(checked(vars(self)))

    def _check_weights(self) -> None:
        self._check_settings()
        if self.hs and "point" not in self._wv.expandos:
            weights.plant_tree(self._wv, self._counts())
        for name in set(self._output_names()) - vars(self).keys():
            setattr(self, name, np.zeros((len(self._wv), self.vector_size), np.float32))
        layers = {name: getattr(self, name) for name in self._output_names()}
        weights.check_trainable(self._wv, layers, self.vector_size)

    def _counts(self) -> Counts:
        return checked_counts(self._wv.expandos.get("count", np.ones(len(self._wv))))

    def _layers(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in LAYERS if hasattr(self, name)}

    def _output_names(self) -> list[str]:
        return ["syn1neg"] * bool(self.negative) + ["syn1"] * bool(self.hs)

    def _memory_to_train(self, n_words: int) -> int:
        copies = 2 if self.vector_size % core.N_LANES else 1  # the trainer pads such rows in a copy
        return copies * self.estimate_memory(max(n_words, 1))["total"]
