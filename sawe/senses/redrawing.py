"""Gives words senses whose boundaries are already drawn, and lets senses inherit keys and names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.clusterers import Clusterer
from sawe.senses.induce import induce_senses
from sawe.senses.inventory import Inventory, Status
from sawe.senses.scope import requested_scope
from sawe.senses.seeds import NEW, Draft
from sawe.support.arrays import Counts, Floats, Ids, Mask, offsets_of
from sawe.training.run import Run, Schedule

USES_TO_FIT = 1500
MOST_USES_READ = 50_000  # of a word, so that a rare sense of a common one has enough
SAME_USE = 0.999  # as a cosine
_LEAST_OVERLAP = 0.6
_PIN_MARGIN = 0.25


def drafts_of(inventory: Inventory, word: int) -> list[Draft]:
    """The senses that a word has."""
    own = inventory.table.take(np.array(inventory.rows_of(word)))
    cuts = offsets_of(own.sizes)[1:-1]
    representatives = np.split(own.representatives.reshape(-1, own.widths[0]), cuts)
    return list(map(Draft, representatives, np.split(own.biases, cuts), own.numbers.tolist(), own.names))


def scores_of(drafts: Sequence[Draft], vectors: Floats) -> Floats:
    """A row for each use and a column for each sense."""
    return np.column_stack([(vectors @ each.representatives.T + each.biases).max(axis=1) for each in drafts])


def pinned(drafts: Sequence[Draft], vectors: Floats, labels: Counts, others: Floats) -> list[Draft]:
    """So that each use has the sense that it is labelled with, and `others` keep theirs.

    A use that needs it becomes a representative, whose score falls off before the nearest other use.
    """
    scores, drafts, others = scores_of(drafts, vectors), list(drafts), np.vstack([vectors, others])
    for vector, label, own in zip(vectors, labels.tolist(), scores, strict=True):
        if vector.any() and own[label] < (rival := np.delete(own, label).max()) + _PIN_MARGIN / 2:
            cosines = others @ vector
            steepness = 2 * _PIN_MARGIN / (1 - cosines[cosines < SAME_USE].max(initial=0.75))
            drafts[label] = drafts[label]._replace(
                representatives=np.vstack([drafts[label].representatives, steepness * vector]),
                biases=np.append(drafts[label].biases, np.float32(rival + _PIN_MARGIN - steepness)),
            )
    return drafts


def redrawn(
    run: Run,
    known: Inventory,
    drafts: Mapping[int, Sequence[Draft]],
    passes: Schedule,
    encoders: Mapping[int, int] | None = None,
) -> Inventory:
    """With these senses, counted and described from the text of `run`. Some words may get new `encoders`."""
    # Each goes by its place, since induction puts the senses in order of count.
    given: dict[int, Any] = {
        word: {str(n): each for n, each in enumerate(own)} for word, own in drafts.items()
    }
    scope = requested_scope(known, [], given, encoders or {})
    after = induce_senses(run, scope, Clusterer(max_uses=USES_TO_FIT), passes)
    numbers, names, statuses = after.table.numbers.copy(), after.table.names.copy(), after.statuses.copy()
    for word, own in given.items():
        statuses[word] = Status.EXAMINED
        for row in after.rows_of(word):
            numbers[row], names[row] = own[names[row]].number, own[names[row]].name
    return rekeyed(replace(after, statuses=statuses), numbers, names, known.next_numbers)


def rekeyed(inventory: Inventory, numbers: Ids, names: NDArray[np.object_], next_numbers: Ids) -> Inventory:
    """With these numbers and names. A `NEW` sense takes the next number of its word."""
    words, is_new = inventory.table.words, numbers == NEW
    n_before = np.cumsum(is_new) - is_new
    fresh = next_numbers[words] + n_before - n_before[inventory.offsets[words]]
    numbers, next_numbers = np.where(is_new, fresh, numbers).astype(np.int32), next_numbers.copy()
    np.maximum.at(next_numbers, words, numbers + 1)
    table = replace(inventory.table, numbers=numbers, names=names)
    inventory = replace(inventory, next_numbers=next_numbers)
    return inventory.rearranged(table, inventory.examples, np.lexsort((numbers, words)))


def survivors(before: Ids, after: Ids | Counts) -> list[tuple[int, int]]:
    """The pairs of senses, one from each labelling of the same uses, that share most of the uses of both."""
    shared = np.zeros((before.max() + 1, after.max() + 1))
    np.add.at(shared, (before, after), 1)
    is_same: Mask = shared > _LEAST_OVERLAP * np.maximum(shared.sum(axis=1)[:, None], shared.sum(axis=0))
    return [(old, new) for old, new in np.argwhere(is_same).tolist()]
