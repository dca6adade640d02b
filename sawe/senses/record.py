"""A model's senses, with the corrections that led to them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import batched
from typing import BinaryIO

import numpy as np

from sawe.files.archive import Archive, State, pack_keys, unpack_keys
from sawe.files.atomic import StrPath
from sawe.senses.examples import Examples
from sawe.senses.examples_file import read_examples
from sawe.senses.history import (
    Correction,
    all_examples,
    history_state,
    place_to_undo,
    read_history,
    with_examples,
)
from sawe.senses.inventory import Inventory, Status
from sawe.senses.keeping import Unmatched, kept
from sawe.support.arrays import Floats, Key
from sawe.support.checks import whole_number
from sawe.support.progress import logger
from sawe.training.run import Run, Schedule


@dataclass(frozen=True, eq=False)
class Record:
    """Frozen, as its parts are. The `vectors` of its methods are the model's word vectors."""

    inventory: Inventory
    history: tuple[Correction, ...] = ()
    unmatched: tuple[Unmatched, ...] = ()
    unrecorded: tuple[int, ...] = ()  # words that were corrected in format 1, which has no history

    def corrected_words(self, with_seeded: bool) -> set[Key]:
        """Those whose senses training again would not bring back."""
        inventory = self.inventory
        is_corrected = inventory.statuses == Status.COLLAPSED
        is_corrected[inventory.table.words[inventory.table.names.astype(bool)]] = True
        is_corrected[inventory.statuses == Status.SEEDED] = with_seeded
        words = (inventory.words[word] for word in (*np.flatnonzero(is_corrected), *self.unrecorded))
        return {*words, *(word for step in self.history for word in step.words)}

    def corrected(self, after: Inventory, action: str, words: Iterable[int], vectors: Floats) -> Record:
        """With one more step, which changed these `words`."""
        step = Correction.between(self.inventory, after, action, words, vectors)
        return replace(self, inventory=after, history=(*self.history, step))

    def undone(self, number: int | None, vectors: Floats) -> tuple[Record, Correction]:
        """Without the step that has this number, by default the last; and that step."""
        history = list(self.history)
        step = history.pop(place_to_undo(history, number))
        return replace(self, inventory=step.undone(self.inventory, vectors), history=tuple(history)), step

    def following(self, before: Floats, vectors: Floats) -> Record:
        """Each sense keeps its offset from its word's vector, which training has moved from `before`."""
        if np.array_equal(before, vectors):
            return self
        table = self.inventory.table
        moved = (vectors[table.words] + (table.vectors - before[table.words])).astype(np.float32, copy=False)
        return replace(self, inventory=replace(self.inventory, table=replace(table, vectors=moved)))

    def kept_in(self, new: Inventory, run: Run, passes: Schedule) -> Record:
        """`new` with these keys and corrections. Each word's are one step, whose undoing gives `new`'s."""
        corrected = self.corrected_words(with_seeded=True)
        found, inventory, words, unmatched = kept(run, self.inventory, corrected, new, passes)
        for key, name, reason, _ in (each for each in unmatched if each.was_corrected):
            logger.warning("%s was not kept: %s", key if name is None else f"{key} ({name})", reason)
        steps = (Correction.between(found, inventory, "keep", [word], run.inputs) for word in words)
        return Record(inventory, tuple(steps), tuple(unmatched))

    def state(self) -> tuple[State, Examples]:
        """What a model file holds of senses; and the examples, with those that undoing would bring back."""
        (own, arrays), examples = self.inventory.state(), all_examples(self.inventory, self.history)
        meta = {"inventory": own, "examples": examples.fingerprint(), "unrecorded": self.unrecorded}
        if self.history:
            meta["history"], more = history_state(self.history)
            arrays |= more
        if self.unmatched:
            rows = ((key, name or "", why, int(flag)) for key, name, why, flag in self.unmatched)
            arrays["unmatched"] = pack_keys([part for row in rows for part in row])
        return (meta, arrays), examples

    @classmethod
    def from_archive(
        cls, archive: Archive, source: StrPath | BinaryIO, vector_size: int, mmap: str | None
    ) -> Record:
        """The inverse of `state`. The examples are beside `source`."""
        meta, unmatched = archive.meta, list[Unmatched]()
        with archive.reading():
            inventory = Inventory.from_archive(archive, meta["inventory"], vector_size)
            history = read_history(archive, meta["history"], inventory) if "history" in meta else ()
            if "unmatched" in archive.arrays:
                parts = map(str, unpack_keys(archive.array("unmatched", np.uint8, (None,))))
                for key, name, reason, flag in batched(parts, 4, strict=True):
                    unmatched.append(Unmatched(key, name or None, reason, flag == "1"))
            last = len(inventory.words) - 1
            unrecorded = tuple(whole_number("a word", each, 0, last) for each in meta.get("unrecorded", ()))
        n_rows = len(inventory.table) + sum(len(step.table) for step in history)
        examples = read_examples(source, meta.get("examples"), n_rows, mmap)
        return cls(*with_examples(inventory, history, examples), tuple(unmatched), unrecorded)
