"""Carries keys and corrections from an earlier model to a new one.

The two share no space, so they are compared by how they label the same uses of the new corpus.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
lazy from scipy.special import softmax

from sawe._kernels import cluster
from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.encoders import Encoder
from sawe.encoders.transformer import including
from sawe.senses import corrections
from sawe.senses.inventory import Inventory, Status
from sawe.senses.redrawing import (
    MOST_USES_READ,
    SAME_USE,
    drafts_of,
    pinned,
    redrawn,
    rekeyed,
    scores_of,
    survivors,
)
from sawe.senses.seeds import NEW, Draft
from sawe.senses.uses import decide, uses_by_word
from sawe.support.arrays import Counts, Floats, Key
from sawe.training.run import Run, Schedule
from sawe.vectors.cosine import unit

_USES_TO_MATCH, _USES_TO_IMITATE = 300, 5000
_FEWEST_USES = 2
_LEAST_SHARE_LEFT = 0.1  # of a sense's expected uses; fewer are likelier the old model's mistakes
_LEAST_COSINE = 0.25  # with any old sense; a group of uses that is farther is a new meaning
_SHARPNESS, _STEPS, _RATE, _PULL = 20, 100, 0.5, 0.02


class Unmatched(NamedTuple):
    """A sense of the earlier model that this one does not have. Its key is retired."""

    key: str
    name: str | None
    reason: str
    was_corrected: bool


class Kept(NamedTuple):
    """`found` is the new model under the old keys, and `inventory` also has the corrections of `words`."""

    found: Inventory
    inventory: Inventory
    words: list[int]
    unmatched: list[Unmatched]


def kept(run: Run, old: Inventory, corrected: Collection[Key], new: Inventory, passes: Schedule) -> Kept:
    """A `corrected` word gets its old senses, fitted again. Any other keeps the keys of senses that recur."""
    ids = np.append(old.ids_of(new.words), np.array([BREAK, UNKNOWN], np.int32))  # these index themselves
    is_known, is_corrected = ids[:-2] >= 0, np.array([word in corrected for word in new.words])
    is_corrected &= new.statuses != Status.SEEDED
    reach = max(old.encoder.reach, new.encoder.reach)
    was_split, is_split = old.is_split[ids[:-2]], new.is_split[:-2]

    heirs = np.full(len(new.table), -1)  # for each new sense, the old one that it is
    is_whole = is_known & ~was_split & ~is_split
    heirs[new.offsets[:-1][is_whole]] = old.offsets[ids[:-2][is_whole]]
    compared = np.flatnonzero(was_split & is_split).tolist()
    for word, uses in uses_by_word(run.text.distinct, compared, reach, _USES_TO_MATCH, run.workers):
        for was, now in survivors(
            decide(old, uses.contexts.renumbered(ids))[0], decide(new, uses.contexts)[0]
        ):
            heirs[new.offsets[word] + now] = old.offsets[ids[word]] + was
    numbers = np.where(heirs < 0, NEW, old.table.numbers[heirs])
    next_numbers = np.where(is_known, old.next_numbers[ids[:-2].clip(0)], 0).astype(np.int32)
    new, places = _with_transformers_of(old, new)
    found = rekeyed(new, numbers, new.table.names, next_numbers)

    drafts, refitted = {}, np.flatnonzero(is_corrected & was_split).tolist()
    encoders = {
        word: places[old.word_encoders[ids[word]]] or int(new.word_encoders[word]) for word in refitted
    }
    for word, uses in uses_by_word(run.text.distinct, refitted, reach, MOST_USES_READ, run.workers):
        encoder = found.encoders[encoders[word]]
        contexts = uses.contexts[: _USES_TO_IMITATE if encoder.IS_CONTEXTUAL else None]
        if own := _refitted(old, found, encoder, contexts.renumbered(ids), contexts):
            drafts[word] = own
    several = {word: own for word, own in drafts.items() if len(own) > 1}
    inventory = redrawn(run, found, several, passes, encoders) if several else found
    single = {word: own[0] for word, own in drafts.items() if len(own) == 1}
    for word in np.flatnonzero(is_corrected & ~was_split).tolist():
        if old.statuses[ids[word]] in (Status.COLLAPSED, Status.EXAMINED) or not is_split[word]:
            single[word] = drafts_of(old, int(ids[word]))[0]
    inventory = _with_one_sense(inventory, single, old)
    return Kept(found, inventory, sorted([*several, *single]), _unmatched(old, corrected, inventory))


def _with_transformers_of(old: Inventory, new: Inventory) -> tuple[Inventory, list[int]]:
    """`new` with those that it lacks, and the place there of each of the old `encoders`."""
    both, places = new.transformers, [0]
    for each in old.transformers:
        both, place = including(both, each)
        places.append(place)
    return replace(new, transformers=both), places


def _refitted(
    old: Inventory, new: Inventory, encoder: Encoder, as_old: Contexts, uses: Contexts
) -> list[Draft]:
    """The old senses that these uses bear out, and any meaning that is new, in the space of `encoder`."""
    old_word, word = int(as_old.words[0]), uses.words[0]
    senses, labels = drafts_of(old, old_word), decide(old, as_old)[0]
    expected = np.minimum(
        old.shares[old.rows_of(old_word)] * len(labels), old.table.counts[old.rows_of(old_word)]
    )
    old_vectors, theirs = old.encode(as_old).vectors, decide(new, uses)[0]
    known = unit(np.vstack([each.representatives for each in senses]))
    for sense in np.unique(theirs).tolist() if new.is_split[word] else ():
        is_new = (known @ unit(old_vectors[theirs == sense].sum(axis=0))).max() < _LEAST_COSINE
        if is_new and len(senses) < cluster.MOST_SENSES:
            labels[theirs == sense] = len(senses)
            senses.append(senses[0]._replace(number=NEW, name=None))
    least = np.maximum(_LEAST_SHARE_LEFT * np.pad(expected, (0, len(senses) - len(expected))), _FEWEST_USES)
    present = np.flatnonzero(np.bincount(labels, minlength=len(senses)) >= least)
    if len(present) < 2:
        return [senses[label] for label in present]
    is_used = np.isin(labels, present)
    vectors = encoder.encode(uses[is_used]).vectors
    wanted = np.searchsorted(present, labels[is_used])
    centres, biases = _imitating(vectors[:_USES_TO_IMITATE], wanted[:_USES_TO_IMITATE], len(present))
    drafts = [
        senses[was]._replace(representatives=centres[[n]], biases=biases[[n]])
        for n, was in enumerate(present)
    ]
    were_pinned = (old_vectors[is_used] @ known.T).max(axis=1) > SAME_USE
    drafts = pinned(drafts, vectors[were_pinned], wanted[were_pinned], vectors)
    return [drafts[label] for label in np.unique(scores_of(drafts, vectors).argmax(axis=1))]


def _imitating(vectors: Floats, labels: Counts, n_labels: int) -> tuple[Floats, Floats]:
    """Softmax regression, held near the labels' means so that later corrections can treat them as such."""
    members = np.eye(n_labels, dtype=np.float32)[labels]
    points = np.pad(vectors, ((0, 0), (0, 1)), constant_values=0.5)
    start = np.pad(unit(members.T @ vectors), ((0, 0), (0, 1)))
    weights = start.copy()
    for _ in range(_STEPS):
        errors = members - softmax(_SHARPNESS * points @ weights.T, axis=1)
        weights += _RATE * (errors.T @ points / len(points) - _PULL * (weights - start))
    return np.ascontiguousarray(weights[:, :-1]), 0.5 * weights[:, -1]


def _with_one_sense(inventory: Inventory, senses: dict[int, Draft], old: Inventory) -> Inventory:
    for word in senses:
        if inventory.is_split[word]:
            inventory = corrections.merged(inventory, list(inventory.rows_of(word)))
    numbers, names = inventory.table.numbers.copy(), inventory.table.names.copy()
    statuses = np.array(inventory.statuses)
    for word, sense in senses.items():
        numbers[inventory.offsets[word]], names[inventory.offsets[word]] = sense.number, sense.name
        if old.statuses[old.index[inventory.words[word]]] == Status.COLLAPSED:
            statuses[word] = Status.COLLAPSED
    return rekeyed(replace(inventory, statuses=statuses), numbers, names, inventory.next_numbers)


def _unmatched(old: Inventory, corrected: Collection[Key], new: Inventory) -> list[Unmatched]:
    """Those of corrected words come first."""
    found = []
    for row, key in enumerate(old.keys.tolist()):
        word, name = old.words[old.table.words[row]], old.table.names[row]
        now = new.sv.key_to_index.get(key)
        if now is None or (name is not None and new.table.names[now] != name):
            if word not in new.index:
                reason = "the word is not in the new vocabulary"
            elif new.statuses[new.index[word]] == Status.SEEDED:
                reason = "the word has new seeds"
            elif word in corrected and old.is_split[old.table.words[row]]:
                reason = "the new corpus has too few uses of it"
            else:
                reason = "the word's uses are divided differently"
            found.append(Unmatched(key, name, reason, word in corrected))
    return sorted(found, key=lambda each: not each.was_corrected)
