"""The phases that follow the word passes: find senses, label the corpus, and train sense vectors."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sawe.arrays import Bytes, Floats, Ids, Mask
from sawe.clusterers import Biscuit
from sawe.clusterers.base import Split
from sawe.clusterers.batch import ESTIMATE, BatchClusterer
from sawe.clusterers.streams import StreamClusterer
from sawe.contexts.tables import Contexts
from sawe.corpus.numbered import Corpus
from sawe.files.archive import fingerprint
from sawe.files.atomic import StrPath
from sawe.models.base import Run
from sawe.models.sense_vocabulary import SenseVocabulary
from sawe.senses.census import Labels
from sawe.senses.centres import CentreFinder
from sawe.senses.induction import Scope, SeedWords, choose_words, induce
from sawe.senses.inventory import Inventory, Status
from sawe.senses.seeds import seed_words, seeded_split
from sawe.senses.streaming import Streaming, random_units
from sawe.senses.survey import Finder, Survey
from sawe.simd import core, padded
from sawe.training.trainer import Labeller, Matrices

SENSE_PHASE = "training senses"


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """The work is already spread over threads, and BLAS's own would change how sums round."""
    with threadpool_limits(1, "blas"):
        yield


class SenseTraining(SenseVocabulary):
    """Only passes are steps of a checkpoint. What lies between them comes out the same when run again."""

    def _train_on(
        self, corpus: Corpus, callbacks: Sequence[Any], checkpoint: StrPath | None, report_delay: float = 1.0
    ) -> None:
        self._check_sense_settings()
        self._require_vocabulary()
        known, is_random = self._inventory, not (self.epochs or self._has_word_vectors)
        self._require_passes(is_random)
        seeds = seed_words(self.seeds, self._wv.key_to_index, self._tokenize)
        if known is not None:
            self._require_same_words(known)
            # A sense keeps its offset from its word's vector while the word passes move that.
            offsets = known.table.vectors - self._wv.vectors[known.table.words]

        with self._running(corpus, callbacks, checkpoint, report_delay) as run:
            self._require_uses(run, seeds if known is None else ())
            if self.epochs:
                self._train_words(run)
            if known is not None:
                self._inventory = self._extend_senses(run, known, offsets, seeds)
            elif isinstance(self.clusterer, StreamClusterer):
                self._inventory = self._stream_senses(run, self.clusterer, seeds, is_random)
            else:
                self._inventory = self._first_senses(run, seeds)
            self._has_word_vectors = True

    def _require_passes(self, is_random: bool) -> None:
        is_stream = isinstance(self.clusterer, StreamClusterer) and self._inventory is None
        if is_random and not (is_stream and self.clusterer.ice.vectors == "output"):
            raise ValueError(
                "with epochs=0 there are no vectors to find senses by; raise epochs or pass vectors"
            )
        if is_stream and not self.sense_epochs:
            raise ValueError(f"{self.clusterer.NAME} finds senses as it trains them; raise sense_epochs")
        if self._inventory and self._inventory.contexts.ice.vectors == "output" and not self.negative:
            raise ValueError("this model's senses are decided by output vectors; keep negative above 0")

    def _require_same_words(self, inventory: Inventory) -> None:
        if self._wv.index_to_key[: len(inventory.words)] != inventory.words:
            raise ValueError("the rows of wv have been rearranged since training; train a new model")

    def _require_uses(self, run: Run, words: Iterable[int]) -> None:
        for word in words:
            if not run.text.counts[word]:
                raise ValueError(
                    f"{self._wv.index_to_key[word]!r} is not in this corpus; pass text that has it"
                )

    def _new_contexts(self, run: Run, outputs: Floats | None) -> Contexts:
        ice = self.clusterer.ice
        ice = replace(ice, window=ice.window or min(self.window, core.WIDEST_WINDOW))
        vectors = outputs if ice.vectors == "output" and outputs is not None else self._wv.vectors
        return Contexts.build(ice, vectors, run.text, self.workers)

    def _statuses(self, run: Run, contexts: Contexts, seeds: SeedWords) -> Bytes:
        statuses = choose_words(self.clusterer, self._wv.key_to_index, run.text, contexts, self.workers)
        statuses[list(seeds)] = Status.SEEDED
        return statuses

    @_one_blas_thread()
    def _first_senses(self, run: Run, seeds: SeedWords) -> Inventory:
        wv, contexts = self._wv, self._new_contexts(run, getattr(self, "syn1neg", None))
        blank = Inventory.blank(wv.index_to_key, wv.vectors, contexts, self.clusterer.DECISION)
        blank.statuses[:] = self._statuses(run, contexts, seeds)
        return self._split_words(run, blank, Scope.of(np.ones(len(wv), bool), seeds))

    @_one_blas_thread()
    def _extend_senses(self, run: Run, known: Inventory, offsets: Floats, seeds: SeedWords) -> Inventory:
        """Known words keep their senses, and the tables that decide among them. New words are examined."""
        wv, n_known = self._wv, len(known.words)
        contexts = known.contexts.extended(
            self.syn1neg if known.contexts.ice.vectors == "output" else wv.vectors
        )
        vectors = (wv.vectors[known.table.words] + offsets).astype(np.float32, copy=False)
        moved = replace(known, table=replace(known.table, vectors=vectors))
        inventory = moved.extended(wv.index_to_key, wv.vectors, contexts)
        seeds = {word: senses for word, senses in seeds.items() if word >= n_known and run.text.counts[word]}
        inventory.statuses[n_known:] = self._statuses(run, contexts, seeds)[n_known:]
        # Text is counted once: when `build_vocab` has counted it and the senses have not.
        grown = self._counts() >= run.text.counts + np.bincount(
            known.table.words, known.table.counts, len(wv)
        )
        scope = Scope(np.arange(len(wv)) >= n_known, seeds, trained=run.text.counts > 0, grown=grown)
        return self._split_words(run, inventory, scope)

    @_one_blas_thread()
    def _split_words(self, run: Run, inventory: Inventory, scope: Scope) -> Inventory:
        """Find senses from frozen tables, and train their vectors."""
        clusterer, contexts, seed = self.clusterer, inventory.contexts, self.seed % 2**62
        retrains = not isinstance(clusterer, BatchClusterer) or clusterer.retrain
        find_centres = None
        if isinstance(clusterer, BatchClusterer) and (clusterer.n_senses == ESTIMATE or not retrains):
            outputs = getattr(self, "syn1neg", None)
            find_centres = CentreFinder(
                clusterer, contexts, run.text, self._wv.vectors, outputs, self.negative, seed
            )

        def find(word: int, ices: Floats, windows: Ids) -> Split | None:
            if word in scope.seeds:
                return seeded_split(scope.seeds[word], contexts)
            if find_centres is not None:
                return find_centres(word, ices, windows)
            return clusterer.split(ices, contexts.embedder.width, seed + word)

        with clusterer.splitting():
            inventory, labels = self._induce(run, inventory, find, scope)
        # Without retraining the centres are the vectors, but seeded senses have no centres.
        self._train_sense_vectors(run, inventory, labels, scope.trained if retrains else scope.is_seeded)
        if not retrains:
            for word in np.flatnonzero(scope.surveyed & inventory.is_split[:-2]).tolist():
                self._wv.vectors[word] = inventory.table.vectors[inventory.rows_of(word)].mean(axis=0)
            self._wv.norms = None
        return inventory

    def _induce(self, run: Run, inventory: Inventory, find: Finder, scope: Scope) -> tuple[Inventory, Labels]:
        examined = (inventory.statuses == Status.EXAMINED) | scope.is_seeded
        survey = Survey(inventory, examined, find, for_biscuit=isinstance(self.clusterer, Biscuit))
        return induce(survey, run.text, scope, self.clusterer.max_uses, self.seed, self.workers)

    def _train_sense_vectors(self, run: Run, inventory: Inventory, labels: Labels, words: Mask) -> None:
        """Against frozen output vectors, so that senses stay in the space of `wv`."""
        table = inventory.table
        gains = (inventory.is_split[:-2] & words)[table.words].astype(np.float32)
        if self.sense_epochs and gains.any():
            outputs, nodes = self.syn1neg if self.negative else None, self.syn1 if self.hs else None
            matrices = Matrices(table.vectors, outputs, nodes, table.counts * (gains > 0), gains, False)
            # Another processor may find other senses, and then their passes have to start again.
            run.checkpoint.keep({f"sense vectors {fingerprint([table.words, table.counts])}": table.vectors})
            self._run_sense_passes(run, matrices, labels)

    def _run_sense_passes(self, run: Run, matrices: Matrices, label: Labeller) -> None:
        trainer = self._trainer(run, matrices)
        trainer.label = label
        self._run_passes(
            run, SENSE_PHASE, trainer, self.sense_epochs, (self.sense_alpha, self.sense_min_alpha)
        )

    @_one_blas_thread()
    def _stream_senses(self, run: Run, rule: StreamClusterer, seeds: SeedWords, is_random: bool) -> Inventory:
        wv, size = self._wv, self.vector_size
        outputs = random_units(len(wv), size, [self.seed, 2]) if is_random else getattr(self, "syn1neg", None)
        contexts = self._new_contexts(run, outputs)
        statuses = self._statuses(run, contexts, seeds)
        stream = Streaming(
            rule, run.text, contexts, statuses == Status.EXAMINED, wv.vectors, outputs, self.seed
        )
        stream.peek(self.seed, self.workers)
        nodes = padded(self.syn1) if self.hs else None
        layers = {"inputs": stream.inputs, "outputs": stream.outputs, "nodes": nodes}
        run.checkpoint.keep(
            {**stream.state, **{name: rows for name, rows in layers.items() if rows is not None}}
        )
        n_kept, room = stream.state["n_kept"], stream.state["squares"].shape[-1]
        if run.checkpoint.saved is not None and not ((n_kept >= 0) & (n_kept < room)).all():
            raise run.checkpoint.saved.invalid("a sense has more representatives than it has room for")
        self._run_sense_passes(
            run, Matrices(stream.inputs, stream.outputs, nodes, stream.input_counts()), stream
        )

        stream.warn_if_all_whole()
        vectors = stream.word_vectors()
        blank = replace(
            Inventory.blank(wv.index_to_key, vectors, stream.contexts, rule.DECISION), statuses=statuses
        )
        is_seeded = statuses == Status.SEEDED
        inventory, _ = self._induce(run, blank, stream.find, Scope.of(~is_seeded, {}))
        if is_random:  # the stream's are the only trained vectors that there are
            wv.vectors[:], wv.norms = vectors, None
            for name, rows in (("syn1neg", stream.outputs), ("syn1", nodes)):
                if rows is not None:
                    getattr(self, name)[:] = rows[:, :size]
        if seeds:
            inventory = replace(
                inventory, next_numbers=np.where(is_seeded, np.int32(0), inventory.next_numbers)
            )
            inventory = self._split_words(run, inventory, Scope.of(is_seeded, seeds))
        return inventory
