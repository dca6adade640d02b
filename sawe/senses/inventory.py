"""All that a model knows about senses. Every clusterer ends in this one form."""

from copy import deepcopy
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe._kernels import cluster
from sawe.clusterers.base import Decision
from sawe.encoders import ENCODERS, Encoder
from sawe.files.archive import Archive, Arrays, State, pack_keys, unpack_keys
from sawe.senses.examples import Examples
from sawe.senses.table import SenseTable
from sawe.senses.vectors import SenseVectors, sense_key
from sawe.support.arrays import Bytes, Counts, Floats, Ids, Key, Mask
from sawe.support.checks import real_number
from sawe.vectors import KeyedVectors
from sawe.vectors.rows import Rows

_USES_AT_ONCE = 2048  # their ICEs stay in cache


class Status(IntEnum):
    """Why a word has the senses that it has. The values are saved."""

    EXAMINED = 0
    TOO_RARE = 1
    TOO_COMMON = 2
    NOT_CHOSEN = 3
    SEEDED = 4
    COLLAPSED = 5


@dataclass(frozen=True, eq=False)
class Inventory:
    """Never changed in place, apart from the values of sense vectors: an edit makes a new one."""

    words: list[Key]
    statuses: Bytes
    next_numbers: Ids  # for each word, the lowest sense number never used
    encoder: Encoder
    decision: Decision
    table: SenseTable
    examples: Examples

    @classmethod
    def blank(cls, words: list[Key], vectors: Floats, encoder: Encoder, decision: Decision) -> Inventory:
        """One sense for each word, with its vector."""
        table = SenseTable.blank(np.arange(len(words)), vectors, encoder.width)
        statuses, next_numbers = np.zeros(len(words), np.uint8), np.zeros(len(words), np.int32)
        return cls(list(words), statuses, next_numbers, encoder, decision, table, Examples.none())

    def extended(self, words: list[Key], vectors: Floats, encoder: Encoder) -> Inventory:
        """With a blank sense for each of `words` past those that are known."""
        new = np.arange(len(self.words), len(words))
        return replace(
            self,
            words=list(words),
            statuses=np.pad(self.statuses, (0, len(new))),
            next_numbers=np.pad(self.next_numbers, (0, len(new))),
            encoder=encoder,
            table=SenseTable.joined([self.table, SenseTable.blank(new, vectors[new], encoder.width)]),
        )

    def rearranged(self, table: SenseTable, examples: Examples, rows: Counts) -> Inventory:
        """With these `rows` of another table, and their examples."""
        new_rows = np.full(len(table), -1)
        new_rows[rows] = np.arange(len(rows))
        return replace(self, table=table.take(rows), examples=examples.moved(new_rows))

    @cached_property
    def index(self) -> dict[Key, int]:
        """The id of each word."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def offsets(self) -> Counts:
        """Word w owns the rows from offsets[w] to offsets[w + 1]."""
        return self.table.offsets()

    @cached_property
    def is_split(self) -> Mask:
        """Whether a word has several senses. UNKNOWN and BREAK index the two False at the end."""
        return np.append(np.diff(self.offsets) > 1, [False, False])

    @cached_property
    def word_counts(self) -> Counts:
        """The uses of each word."""
        return np.bincount(self.table.words, self.table.counts).astype(np.int64)

    @cached_property
    def examined_words(self) -> list[Key]:
        """Those that were common enough."""
        return [self.words[word] for word in np.flatnonzero(self.statuses != Status.TOO_RARE).tolist()]

    @cached_property
    def most_senses(self) -> int:
        """Of any word."""
        return int(np.diff(self.offsets).max())

    @cached_property
    def shares(self) -> Floats:
        """Each sense's part of its word's uses; equal parts if it had none."""
        counts = self.table.counts + 1e-12
        return (counts / np.bincount(self.table.words, counts)[self.table.words]).astype(np.float32)

    @cached_property
    def decider(self) -> cluster.Decider:
        """The kernel that chooses among these senses."""
        return self.table.decider(self.decision)

    @cached_property
    def sv(self) -> SenseVectors:
        """The sense vectors by key."""
        table, words = self.table, list(map(self.words.__getitem__, self.table.words.tolist()))
        keys: list[Key] = list(map(sense_key, words, table.numbers.tolist()))
        sv = SenseVectors.from_rows(Rows(keys, table.vectors, {"count": table.counts.copy()}))
        named = enumerate(table.names.tolist())
        sv.aliases = {sense_key(words[row], name): row for row, name in named if name is not None}
        return sv

    @cached_property
    def keys(self) -> NDArray[np.object_]:
        """The key of each sense."""
        return np.array(self.sv.index_to_key, object)

    @property
    def has_corrections(self) -> bool:
        """Whether it holds names, merges or requested splits, which training again would not bring back."""
        is_named = self.table.names.astype(bool) & (self.statuses[self.table.words] != Status.SEEDED)
        is_renumbered = self.next_numbers > np.diff(self.offsets)
        return bool(is_named.any() or is_renumbered.any())

    def rows_of(self, word: int) -> range:
        """The senses of a word."""
        return range(self.offsets[word], self.offsets[word + 1])

    def require_rows_of(self, wv: KeyedVectors) -> None:
        """Refuse word vectors whose first rows are not these words."""
        if wv.index_to_key[: len(self.words)] != self.words:
            raise ValueError("the rows of wv have been rearranged since training; train a new model")

    def key_of(self, row: int) -> str:
        """The key of a sense."""
        return sense_key(self.words[self.table.words[row]], int(self.table.numbers[row]))

    def label(self, ids: Ids, positions: Counts, probabilities: Floats | None = None) -> Ids:
        """The likeliest sense, counted within its word, at each of `positions` in the word `ids`.

        `probabilities`, if given, takes the probabilities, and needs a column for each sense.
        """
        labels = np.empty(len(positions), np.int32)
        for start in range(0, len(positions), _USES_AT_ONCE):
            part = slice(start, start + _USES_AT_ONCE)
            vectors, evidence, _ = self.encoder.encode(ids, positions[part])
            out = None if probabilities is None else probabilities[part]
            labels[part] = self.decider.decide(vectors, evidence, ids.take(positions[part]), None, out)
        return labels

    def state(self) -> State:
        """Metadata and arrays for a model file. They hold no examples."""
        if ENCODERS.get(self.encoder.KIND) is not (kind := type(self.encoder)):
            raise TypeError(
                f"a {kind.__name__} could not be loaded again; give it a KIND, and list it in ENCODERS"
            )
        (recipe, encoder_arrays), (names, table_arrays) = self.encoder.state(), self.table.state()
        own: Arrays = {
            "inventory.words": pack_keys(self.words),
            "inventory.statuses": self.statuses,
            "inventory.next_numbers": self.next_numbers,
        }
        meta = {**recipe, "encoder": self.encoder.KIND, "decision": self.decision._asdict(), "names": names}
        return meta, {**own, **encoder_arrays, **table_arrays}

    @classmethod
    def from_archive(cls, archive: Archive, meta: dict[str, Any], vector_size: int) -> Inventory:
        """The inventory in `archive`, checked before any kernel sees it."""
        words = unpack_keys(archive.array("inventory.words", np.uint8, (None,)))
        statuses = archive.array("inventory.statuses", np.uint8, (len(words),))
        next_numbers = archive.array("inventory.next_numbers", np.int32, (len(words),))
        encoder = ENCODERS[meta["encoder"]].from_archive(archive, meta, len(words), vector_size)
        table = SenseTable.from_archive(archive, meta["names"], len(words), vector_size, encoder.width)
        decision = Decision(**{n: real_number(n, value, 0, 1e6) for n, value in meta["decision"].items()})
        inventory = cls(words, statuses, next_numbers, encoder, decision, table, Examples.none())
        archive.require(
            {
                "the status of a word is unknown": statuses <= max(Status),
                "the next sense number of a word is taken": table.numbers < next_numbers[table.words],
                "a sense number is too large": next_numbers < 2**30,
                "a word is listed twice": len(set(map(str, words))) == len(words),
            }
        )
        return inventory

    def __getstate__(self) -> dict[str, Any]:
        """A pickle travels, so it holds no corpus text."""
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "examples": Examples.none()
        }

    def __deepcopy__(self, memo: dict[int, Any]) -> Inventory:
        return replace(self, table=deepcopy(self.table, memo), statuses=np.array(self.statuses))
