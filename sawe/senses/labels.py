"""Labels every token of a corpus once, and keeps the labels for the passes that train sense vectors."""

from dataclasses import dataclass

import numpy as np

from sawe.corpus.numbered import BREAK, WordIds
from sawe.corpus.spill import Spill
from sawe.senses.inventory import Inventory
from sawe.support.arrays import Bytes, Counts, Ids
from sawe.support.progress import Progress
from sawe.support.threads import in_threads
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


def label_corpus(inventory: Inventory, text: WordIds, workers: int) -> tuple[Labels, Counts]:
    """The label of each token, and the count of each sense."""
    reach, n_positions = inventory.encoder.reach, len(text.corpus)
    # With many representatives a sense, going word by word keeps them in cache.
    by_word = inventory.table.sizes.max() > 1

    def label(start: int) -> tuple[Bytes, Counts]:
        ids = text.read(start - reach, min(start + _TOKENS_IN_BLOCK, n_positions) + reach)
        labels = np.zeros(len(ids) - 2 * reach, np.uint8)
        places = np.flatnonzero(inventory.is_split.take(ids[reach:-reach]))
        if by_word:
            places = places[np.argsort(ids[places + reach], kind="stable")]
        labels[places] = chosen = inventory.label(ids, places + reach)
        return labels, inventory.offsets.take(ids.take(places + reach)) + chosen

    counts = np.where(inventory.is_split[:-2], 0, text.counts)[inventory.table.words]
    spill, starts = Spill(), range(0, n_positions, _TOKENS_IN_BLOCK)
    with Progress("labelling", n_positions) as progress, in_threads(label, starts, workers) as results:
        for labels, rows in results:
            np.add.at(counts, rows, 1)
            spill.append(labels.tobytes())
            progress.advance(len(labels))
    return Labels(spill, inventory.offsets, np.arange(len(counts), dtype=np.int32)), counts
