"""Which words a round of induction looks at: in a first training, after an update, or on request."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sawe.clusterers import Clusterer
from sawe.encoders import StaticEncoder, Transformer
from sawe.encoders.transformer import with_transformer
from sawe.senses.inventory import Inventory, Status
from sawe.support.arrays import Bytes, Ids, Key, Mask
from sawe.support.progress import logger
from sawe.training.run import Run

type SeedWords = dict[int, dict[str, Ids]]


class Scope(NamedTuple):
    """Each mask has a value for each word."""

    known: Inventory  # with the statuses that words are to have
    renewed: Mask  # gets new senses; the other words keep theirs
    trained: Mask  # has its sense vectors trained
    counted: Mask  # this text's uses add to those that it had
    seeds: SeedWords
    encoders: Bytes  # the place of the one that it is to have
    is_first: bool = False

    def read_by(self, transformer: Transformer, run: Run) -> Scope:
        """With this encoder for the words that are examined now."""
        transformers, place = with_transformer(self.known.transformers, transformer, run)
        is_read = self.renewed & (self.known.statuses == Status.EXAMINED)
        return self._replace(
            known=replace(self.known, transformers=transformers),
            encoders=np.where(is_read, np.uint8(place), self.encoders),
        )


def first_scope(
    run: Run, encoder: StaticEncoder, clusterer: Clusterer, words: list[Key], seeds: SeedWords
) -> Scope:
    """Every word gets its senses."""
    known = Inventory.blank(words, run.inputs, encoder, clusterer.DECISION)
    known.statuses[:] = _statuses(run, known, clusterer, seeds)
    everything = np.ones(len(words), bool)
    return Scope(known, everything, everything, everything, seeds, known.word_encoders, is_first=True)


def update_scope(run: Run, old: Inventory, clusterer: Clusterer, words: list[Key], seeds: SeedWords) -> Scope:
    """Words keep their senses. Those not examined yet get a turn."""
    known, is_here = old.extended(words, run.inputs, old.encoder.extended(run)), run.text.counts > 0
    is_new = np.arange(len(words)) >= len(old.words)
    seeds = {word: senses for word, senses in seeds.items() if is_new[word] and is_here[word]}
    statuses = _statuses(run, known, clusterer, seeds)
    was_passed_over = np.isin(known.statuses, (Status.TOO_RARE, Status.NOT_CHOSEN))
    renewed = is_new | (was_passed_over & (statuses != Status.TOO_RARE) & (statuses != known.statuses))
    known.statuses[renewed] = statuses[renewed]
    # Text is counted once: when `build_vocab` has counted it and the senses have not.
    counted = is_new | (run.objective.counts >= run.text.counts + known.word_counts)
    return Scope(known, renewed, is_here, counted, seeds, known.word_encoders)


def requested_scope(
    known: Inventory, words: list[int], seeds: SeedWords, encoders: Mapping[int, int]
) -> Scope:
    """These words get new senses and counts, and some of them new `encoders`. The others are left alone."""
    statuses = np.array(known.statuses)
    statuses[words], statuses[list(seeds)] = Status.EXAMINED, Status.SEEDED
    renewed = np.isin(np.arange(len(statuses)), [*words, *seeds])
    places = known.word_encoders.copy()
    places[list(encoders)] = list(encoders.values())
    return Scope(replace(known, statuses=statuses), renewed, renewed, np.zeros_like(renewed), seeds, places)


def _statuses(run: Run, known: Inventory, clusterer: Clusterer, seeds: SeedWords) -> Bytes:
    """For each word, EXAMINED or the reason why not."""
    counts, index = run.text.distinct.counts, known.index
    statuses = np.full(len(counts), Status.NOT_CHOSEN, np.uint8)
    if clusterer.words is not None:
        if missing := [word for word in clusterer.words if word not in index]:
            logger.warning("%d words to examine are not in the vocabulary: %s", len(missing), missing[:10])
        statuses[[index[word] for word in clusterer.words if word in index]] = Status.EXAMINED
        statuses[counts == 0] = Status.TOO_RARE
    else:
        statuses[np.argsort(-counts, kind="stable")[: clusterer.max_words]] = Status.EXAMINED
        statuses[counts < clusterer.min_uses] = Status.TOO_RARE
        if clusterer.SKIPS_FUNCTION_WORDS:
            statuses[known.encoder.function_words(run) & (statuses == Status.EXAMINED)] = Status.TOO_COMMON
    statuses[list(seeds)] = Status.SEEDED
    return statuses
