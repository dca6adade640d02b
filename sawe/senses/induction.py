"""From a clusterer's verdicts on some words to an inventory in which their senses have counts and keys."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sawe.arrays import Bytes, Ids, Key, Mask
from sawe.clusterers import Biscuit, Clusterer
from sawe.contexts.function_words import find_function_words
from sawe.contexts.tables import Contexts
from sawe.corpus.numbered import WordIds
from sawe.progress import logger
from sawe.senses.census import Labels, take_census
from sawe.senses.examples import Examples
from sawe.senses.inventory import Inventory, Status
from sawe.senses.survey import Survey
from sawe.senses.table import SenseTable

USES_IF_NOT_EXAMINED = 100  # enough for keywords and examples

SeedWords = dict[int, dict[str, Ids]]


class Scope(NamedTuple):
    """What one round of finding senses does to each word."""

    surveyed: Mask  # gets new senses; the other words keep theirs
    seeds: SeedWords
    trained: Mask  # has its sense vectors trained
    grown: Mask  # if it keeps its senses, their counts rise by this text's

    @classmethod
    def of(cls, words: Mask, seeds: SeedWords) -> Scope:
        """These words get new senses, and the others are left alone."""
        return cls(words, seeds, trained=words, grown=np.zeros_like(words))

    @property
    def is_seeded(self) -> Mask:
        """Whether each word has seeds."""
        return np.isin(np.arange(len(self.surveyed)), list(self.seeds))


def choose_words(
    clusterer: Clusterer, index: dict[Key, int], text: WordIds, contexts: Contexts, workers: int
) -> Bytes:
    """For each word, EXAMINED or the reason why not."""
    counts = text.counts
    statuses = np.full(len(counts), Status.NOT_CHOSEN, np.uint8)
    if clusterer.words is not None:
        if missing := [word for word in clusterer.words if word not in index]:
            logger.warning("%d words to examine are not in the vocabulary: %s", len(missing), missing[:10])
        statuses[[index[word] for word in clusterer.words if word in index]] = Status.EXAMINED
        statuses[counts == 0] = Status.TOO_RARE
        return statuses
    statuses[np.argsort(-counts, kind="stable")[: clusterer.max_words]] = Status.EXAMINED
    statuses[counts < clusterer.min_uses] = Status.TOO_RARE
    if isinstance(clusterer, Biscuit):
        is_common = find_function_words(contexts, text, workers)
        statuses[is_common & (statuses == Status.EXAMINED)] = Status.TOO_COMMON
    return statuses


def induce(
    survey: Survey, text: WordIds, scope: Scope, max_uses: int, seed: int, workers: int
) -> tuple[Inventory, Labels]:
    """The survey's inventory with new senses for the surveyed words, and the labels of `text` under it."""
    before, surveyed = survey.inventory, scope.surveyed & (text.counts > 0)
    wanted = np.where(survey.examined, max_uses, USES_IF_NOT_EXAMINED) * surveyed
    found, picks = survey.run(text, wanted, seed, workers)
    for word, senses in scope.seeds.items():
        found.names[found.words == word] = list(senses)
    draft = _with_found(before, surveyed, found, Examples.quoted(picks, text.corpus))
    del found, picks

    labels, counts = take_census(draft, text, workers)
    table, is_new = draft.table, surveyed[draft.table.words]
    table.counts[:] = np.where(is_new, counts, table.counts + counts * scope.grown[table.words])
    order = np.lexsort((np.where(is_new, -counts, table.numbers), table.words))
    order = order[(~is_new | (counts > 0) | table.names.astype(bool))[order]]
    labels.rows[order] = np.arange(len(order))
    return _numbered(draft.rearranged(table, draft.examples, order), before, surveyed), labels


def _with_found(before: Inventory, surveyed: Mask, found: SenseTable, examples: Examples) -> Inventory:
    """With the senses that were `found` in place of those that the `surveyed` words had."""
    if surveyed.all():
        return replace(before, table=found, examples=examples)
    both = SenseTable.joined([before.table, found])
    rows = np.flatnonzero(np.append(~surveyed[before.table.words], np.ones(len(found), bool)))
    examples = before.examples.followed_by(examples, len(before.table))
    return before.rearranged(both, examples, rows[np.argsort(both.words[rows], kind="stable")])


def _numbered(after: Inventory, before: Inventory, surveyed: Mask) -> Inventory:
    """New senses take numbers never used before, unless a word had one sense and still has."""
    table = after.table
    is_same = surveyed & ~after.is_split[:-2] & ~before.is_split[:-2]
    fresh = before.next_numbers[table.words] + np.arange(len(table)) - after.offsets[table.words]
    table.numbers[:] = np.where(surveyed[table.words], fresh, table.numbers)
    now, then = after.offsets[:-1][is_same], before.offsets[:-1][is_same]
    table.numbers[now], table.names[now] = before.table.numbers[then], before.table.names[then]
    return replace(
        after, next_numbers=np.maximum(before.next_numbers, table.numbers[after.offsets[1:] - 1] + 1)
    )
