"""The corrections made to a model, each with the senses that it replaced."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from sawe.files.archive import Archive, State
from sawe.senses.examples import Examples
from sawe.senses.inventory import Inventory, Status
from sawe.senses.table import N_KEYWORDS, SenseTable
from sawe.support.arrays import Bytes, Counts, Floats, Ids, Key, offsets_of, ranges
from sawe.support.checks import whole_number
from sawe.support.printing import printable

_PREFIX = "history."


@dataclass(frozen=True, eq=False, repr=False)
class Correction:
    """One step of `model.history`.

    Attributes
    ----------
    action
        "name", "merge", "collapse", "examine", "teach", "move" or "keep".
    words
        Those that it changed.
    before, after
        The senses that differ, each as its key and any name.
    """

    action: str
    words: tuple[Key, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    table: SenseTable  # all that the words had
    examples: Examples
    statuses: Bytes
    # The words' vectors and uses just after it, by which to follow any later training.
    word_vectors: Floats
    word_counts: Counts

    @classmethod
    def between(
        cls, old: Inventory, new: Inventory, action: str, words: Iterable[int], vectors: Floats
    ) -> Correction:
        """The step from `old` to `new`, which differ in these `words`."""
        ids = np.unique(list(words))
        rows = _rows_of(old, ids)
        was, now = _titles(old, rows), _titles(new, _rows_of(new, ids))
        return cls(
            action,
            tuple(old.words[word] for word in ids.tolist()),
            tuple([each for each in was if each not in now or action == "merge"] or was),
            tuple([each for each in now if each not in was] or now),
            old.table.take(rows),
            old.examples.of_rows(rows),
            old.statuses[ids],
            np.array(vectors[ids], np.float32),
            new.word_counts[ids],
        )

    def undone(self, inventory: Inventory, vectors: Floats) -> Inventory:
        """`inventory` with the senses back. Keys that this step gave out stay retired."""
        ids, owners = np.unique(self.table.words, return_inverse=True)
        growth = inventory.word_counts[ids] / np.maximum(self.word_counts, 1)
        own = replace(
            self.table,
            vectors=(self.table.vectors + (vectors[ids] - self.word_vectors)[owners]).astype(np.float32),
            counts=np.rint(self.table.counts * growth[owners]).astype(np.int64),
        )
        both, statuses = SenseTable.joined([inventory.table, own]), np.array(inventory.statuses)
        statuses[ids] = self.statuses
        rows = np.delete(np.arange(len(both)), _rows_of(inventory, ids))
        examples = inventory.examples.followed_by(self.examples, len(inventory.table))
        order = rows[np.argsort(both.words[rows], kind="stable")]
        restored = replace(inventory, statuses=statuses).rearranged(both, examples, order)
        return replace(restored, examples=restored.examples.compact())

    def __repr__(self) -> str:
        change = f"{', '.join(self.before)} -> " * (self.before != self.after) + ", ".join(self.after)
        return printable(f"{self.action}: {change}")

    def __getstate__(self) -> dict[str, Any]:
        """A pickle travels, so it holds no corpus text."""
        return vars(self) | {"examples": Examples.none()}

    def __deepcopy__(self, memo: dict[int, Any]) -> Correction:
        return self


def place_to_undo(history: Sequence[Correction], number: int | None) -> int:
    """The index of the step with this `number`, counted from 1; by default the last."""
    if not history:
        raise ValueError("there is no correction to undo")
    place = len(history) - 1 if number is None else whole_number("number", number, 1, len(history)) - 1
    for later in range(len(history) - 1, place, -1):
        if shared := [word for word in history[later].words if word in history[place].words]:
            raise ValueError(f"correction {later + 1} changed {shared[0]!r} again; undo that one first")
    return place


def history_state(history: Sequence[Correction]) -> State:
    """What `read_history` reads. The steps' senses form one table, in which each word of each is a word."""
    table = SenseTable.joined([step.table for step in history])
    sizes = np.concatenate([np.diff(step.table.offsets()) for step in history])
    slots = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    names, arrays = replace(table, words=slots, keywords=np.full_like(table.keywords, -1)).state()
    arrays |= {"words": table.words[offsets_of(sizes)[:-1]], "keywords": table.keywords}
    for name in ("statuses", "word_vectors", "word_counts"):
        arrays[name] = np.concatenate([getattr(step, name) for step in history])
    steps = [[step.action, len(step.words), step.before, step.after] for step in history]
    return {"steps": steps, "names": names}, {_PREFIX + name: array for name, array in arrays.items()}


def read_history(archive: Archive, meta: dict[str, Any], inventory: Inventory) -> tuple[Correction, ...]:
    """The steps in `archive`, checked before any kernel sees them."""
    arrays = {name.removeprefix(_PREFIX): a for name, a in archive.arrays.items() if name.startswith(_PREFIX)}
    own, n_words, size = (
        replace(archive, arrays=arrays),
        len(inventory.words),
        inventory.table.vectors.shape[1],
    )
    bounds = offsets_of([whole_number("a step's words", step[1], 1, n_words) for step in meta["steps"]])
    words = own.array("words", np.int32, (int(bounds[-1]),))
    table = SenseTable.from_archive(
        own, meta["names"], len(words), size, [e.width for e in inventory.encoders]
    )
    offsets, keywords = table.offsets(), own.array("keywords", np.int32, (len(table), N_KEYWORDS))
    table = replace(table, words=words[table.words], keywords=keywords)
    statuses, counts = (
        own.array("statuses", np.uint8, words.shape),
        own.array("word_counts", np.int64, words.shape),
    )
    vectors = own.array("word_vectors", np.float32, (len(words), size))
    own.require(
        {
            "a corrected word is unknown": ((words >= 0) & (words < n_words)).all(),
            "a step's words are out of order": np.delete(np.diff(words), bounds[1:-1] - 1) > 0,
            "a keyword is not a word": (keywords >= -1) & (keywords < n_words),
            "the status of a word is unknown": statuses <= max(Status),
        }
    )
    own.require({"a sense number is not taken": table.numbers < inventory.next_numbers[table.words]})
    return tuple(
        Correction(
            str(action),
            tuple(inventory.words[word] for word in words[start:stop].tolist()),
            tuple(map(str, before)),
            tuple(map(str, after)),
            table.take(np.arange(offsets[start], offsets[stop])),
            Examples.none(),
            *(np.array(column[start:stop]) for column in (statuses, vectors, counts)),
        )
        for (action, _, before, after), (start, stop) in zip(meta["steps"], pairwise(bounds), strict=True)
    )


def all_examples(inventory: Inventory, history: Sequence[Correction]) -> Examples:
    """Those of the inventory and then of each step, as if their tables were joined."""
    if not history:
        return inventory.examples
    examples, n_rows = Examples.none(), 0
    for step in history:
        examples, n_rows = examples.followed_by(step.examples, n_rows), n_rows + len(step.table)
    # Compact, as they will be when loaded, so that saving again gives the same bytes.
    return inventory.examples.compact().followed_by(examples, len(inventory.table))


def with_examples(
    inventory: Inventory, history: Sequence[Correction], examples: Examples
) -> tuple[Inventory, tuple[Correction, ...]]:
    """The inverse of `all_examples`."""
    bounds = offsets_of([len(inventory.table), *(len(step.table) for step in history)])
    own, *theirs = (
        examples.of_rows(np.arange(start, stop)) if history else examples
        for start, stop in pairwise(bounds.tolist())
    )
    steps = (replace(step, examples=each) for step, each in zip(history, theirs, strict=True))
    return replace(inventory, examples=own), tuple(steps)


def _rows_of(inventory: Inventory, words: Counts | Ids) -> Counts:
    return ranges(inventory.offsets[words], np.diff(inventory.offsets)[words])


def _titles(inventory: Inventory, rows: Counts) -> list[str]:
    named = zip(map(inventory.key_of, rows.tolist()), inventory.table.names[rows], strict=True)
    return [key if name is None else f"{key} ({name})" for key, name in named]
