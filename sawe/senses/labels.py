"""Counts senses by labelling a corpus, and keeps the labels for the passes that train sense vectors."""

from dataclasses import dataclass

import numpy as np

from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import BREAK, WordIds
from sawe.corpus.quoting import excerpts_at
from sawe.corpus.spill import Spill
from sawe.senses.inventory import Inventory
from sawe.senses.scope import Scope
from sawe.senses.uses import decide, sample_of
from sawe.support.arrays import Bytes, Counts, Ids, Mask
from sawe.support.progress import Progress
from sawe.support.threads import in_threads
from sawe.training.run import Run
from sawe.training.trainer import Block

_TOKENS_IN_BLOCK = 1 << 16


@dataclass(frozen=True, eq=False)
class Labels:
    """A token of word w with label s has the sense `rows[offsets[w] + s]`."""

    spill: Spill  # a byte for each position of the corpus
    offsets: Counts
    rows: Ids

    def __call__(self, block: Block) -> Ids:
        """The sense of each token that `block` kept."""
        labels = np.frombuffer(self.spill.read(block.start, block.start + len(block.words)), np.uint8)
        words = block.words.take(block.kept)
        rows = self.rows.take(self.offsets.take(words) + labels.take(block.kept))
        return np.where(words >= 0, rows, np.int32(BREAK))


def count_senses(inventory: Inventory, run: Run, scope: Scope, has_passes: bool) -> tuple[Labels, Counts]:
    """The uses in `run` of each sense of the words that `scope` renews or counts.

    Unless passes are to train them, a transformer reads only a sample, whose shares stand for all uses.
    """
    renewed = scope.renewed & (run.text.distinct.counts > 0)
    words = np.append((renewed | scope.counted) & (run.text.counts > 0), [False, False])
    is_cut_short = inventory.is_slow & ~np.append(scope.trained & has_passes, [False, False])
    sampled, labelled = words & is_cut_short, inventory.is_split & (words | has_passes) & ~is_cut_short
    labels, counts = _label_corpus(inventory, run.text, labelled, run.workers)
    for word in np.flatnonzero(sampled).tolist():
        sample = inventory.table.counts[rows := inventory.rows_of(word)]
        if not renewed[word]:
            found = decide(inventory, sample_of(inventory, run.text, word, 2**62).contexts)[0]
            sample = np.bincount(found, minlength=len(rows))
        counts[rows] = np.diff(np.rint(np.cumsum(sample) / sample.sum() * run.text.counts[word]), prepend=0)
    return labels, counts


def _label_corpus(inventory: Inventory, text: WordIds, words: Mask, workers: int) -> tuple[Labels, Counts]:
    reach, n_positions = inventory.encoder.reach, len(text.corpus)
    # With many representatives a sense, going word by word keeps them in cache.
    by_word = inventory.table.sizes.max() > 1

    def label(start: int) -> tuple[Bytes, Counts]:
        ids = text.read(start - reach, min(start + _TOKENS_IN_BLOCK, n_positions) + reach)
        labels = np.zeros(len(ids) - 2 * reach, np.uint8)
        places = np.flatnonzero(words.take(ids[reach:-reach]))
        if by_word:
            places = places[np.argsort(ids[places + reach], kind="stable")]
        contexts = Contexts(ids, places + reach, lambda at: excerpts_at(text.corpus, start - reach + at))
        labels[places] = chosen = inventory.label(contexts)
        return labels, inventory.offsets.take(contexts.words) + chosen

    counts = np.where(inventory.is_split[:-2], 0, text.counts)[inventory.table.words]
    spill, starts = Spill(), range(0, n_positions, _TOKENS_IN_BLOCK)
    workers *= not (words & inventory.is_slow).any()
    with Progress("labelling", n_positions) as progress, in_threads(label, starts, workers) as results:
        for labels, rows in results:
            np.add.at(counts, rows, 1)
            spill.append(labels.tobytes())
            progress.advance(len(labels))
    return Labels(spill, inventory.offsets, np.arange(len(counts), dtype=np.int32)), counts
