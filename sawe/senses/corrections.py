"""Corrections to an inventory. Each gives a new one."""

from dataclasses import replace

import numpy as np

from sawe.files.archive import fingerprint
from sawe.senses.inventory import Inventory, Status
from sawe.senses.seeds import check_name
from sawe.senses.table import N_KEYWORDS, SenseTable


def mark_of(inventory: Inventory, row: int) -> str:
    """Tells a sense from one that has its key in another model, or after it has been redrawn."""
    return fingerprint([inventory.table.vectors[row], inventory.table.counts[row : row + 1]])[:8]


def renamed(inventory: Inventory, row: int, name: str | None) -> Inventory:
    """With this name, or none, for the sense in `row`."""
    names = inventory.table.names.copy()
    for other in inventory.rows_of(inventory.table.words[row]) if name is not None else ():
        if names[other] == check_name(name) and other != row:
            raise ValueError(f"{inventory.key_of(other)} is already named {name!r}; choose another name")
    names[row] = name
    return replace(inventory, table=replace(inventory.table, names=names))


def merged(inventory: Inventory, rows: list[int]) -> Inventory:
    """With these senses of one word as one, under the key of the first. The other keys are retired."""
    table, word = inventory.table, inventory.table.words[rows[0]]
    is_whole_word = len(rows) == len(inventory.rows_of(word))
    theirs = table.take(np.array(rows * (not is_whole_word), np.int64))
    keywords = [each for each in dict.fromkeys(table.keywords[rows].T.ravel().tolist()) if each >= 0]
    spellings = [each or str(inventory.words[word]) for each in table.forms[rows]]
    union = replace(
        table.take(np.array(rows[:1])),
        counts=table.counts[rows].sum(keepdims=True),
        log_priors=np.logaddexp.reduce(table.log_priors[rows], keepdims=True),
        keywords=np.array([(keywords + [-1] * N_KEYWORDS)[:N_KEYWORDS]], np.int32),
        names=np.array([next(filter(None, table.names[rows]), None)], object),
        forms=np.array(
            ["\n".join(dict.fromkeys(form for own in spellings for form in own.split("\n")))], object
        ),
        vectors=np.average(table.vectors[rows], 0, table.counts[rows] + 1e-9)[None].astype(np.float32),
        sizes=np.array([len(theirs.biases)]),
        representatives=theirs.representatives,
        biases=theirs.biases,
    )
    targets = np.arange(len(table))
    targets[rows] = len(table)
    statuses = np.array(inventory.statuses)
    if is_whole_word:
        statuses[word] = Status.COLLAPSED
    return replace(inventory, statuses=statuses).rearranged(
        SenseTable.joined([table, union]), inventory.examples.moved(targets), np.delete(targets, rows[1:])
    )
