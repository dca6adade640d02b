"""All that a model knows about senses. Every clusterer ends in this one form."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe._kernels import cluster
from sawe.clusterers.base import Decision
from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import UNKNOWN
from sawe.encoders import ENCODERS, Encoder, Encoding, StaticEncoder
from sawe.encoders.transformer import FittedTransformer, TransformerEncoder
from sawe.files.archive import Archive, Arrays, State, pack_keys, unpack_keys
from sawe.senses.examples import Examples
from sawe.senses.table import SenseTable
from sawe.senses.vectors import SenseVectors, sense_key
from sawe.support.arrays import Bytes, Counts, Floats, Ids, Key, Mask, Take, take_copy
from sawe.support.checks import real_number
from sawe.vectors import KeyedVectors
from sawe.vectors.rows import Rows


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
    encoder: StaticEncoder  # of the words that have no transformer
    decision: Decision
    table: SenseTable
    examples: Examples
    transformers: tuple[FittedTransformer, ...] = ()

    @classmethod
    def blank(
        cls, words: list[Key], vectors: Floats, encoder: StaticEncoder, decision: Decision
    ) -> Inventory:
        """One sense for each word, with its vector."""
        table = SenseTable.blank(np.arange(len(words)), vectors, encoder.width)
        statuses, next_numbers = np.zeros(len(words), np.uint8), np.zeros(len(words), np.int32)
        return cls(list(words), statuses, next_numbers, encoder, decision, table, Examples.none())

    def extended(self, words: list[Key], vectors: Floats, encoder: StaticEncoder) -> Inventory:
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

    def rearranged(
        self, table: SenseTable, examples: Examples, rows: Counts, take: Take = take_copy
    ) -> Inventory:
        """With these `rows` of another table, and their examples."""
        new_rows = np.full(len(table), -1)
        new_rows[rows] = np.arange(len(rows))
        return replace(self, table=table.take(rows, take), examples=examples.moved(new_rows, take))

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
    def encoders(self) -> list[Encoder]:
        """In the order by which the table knows them."""
        return [self.encoder, *(TransformerEncoder(each, self.encoder) for each in self.transformers)]

    @cached_property
    def word_encoders(self) -> Bytes:
        """The place of each word's encoder."""
        return self.table.encoders[self.offsets[:-1]]

    @cached_property
    def is_slow(self) -> Mask:
        """Whether it takes a transformer to tag a word. It is indexed as `is_split` is."""
        return self.is_split & np.append(self.word_encoders > 0, [False, False])

    @cached_property
    def deciders(self) -> list[cluster.Decider]:
        """The kernels that choose among the senses of each encoder."""
        return [self.table.decider(self.decision, place) for place in range(len(self.encoders))]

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

    def ids_of(self, words: Iterable[Key]) -> Ids:
        """UNKNOWN for those that it lacks."""
        return np.fromiter(map(self.index.get, words, repeat(UNKNOWN)), np.int32)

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

    def encoder_of(self, word: int) -> Encoder:
        """The one that decides among a word's senses."""
        return self.encoders[int(self.word_encoders[word])]

    def require_transformers(self) -> None:
        """Open those that tagging needs, so that a missing one stops a long job at its start."""
        for place in np.unique(self.word_encoders[self.is_slow[:-2]]).tolist():
            _ = self.transformers[place - 1].network

    def encode(self, contexts: Contexts, with_cores: bool = False) -> Encoding:
        """As it sees these uses when it decides."""
        places = np.unique(self.word_encoders[contexts.words]) if self.transformers else ()
        if len(places) > 1:
            raise ValueError(
                "these words have different encoders, so their vectors differ; ask for each apart"
            )
        return self.encoders[max(places, default=0)].encode(contexts, with_cores)

    def label(self, contexts: Contexts, probabilities: Floats | None = None) -> Ids:
        """The likeliest sense of each use, counted within its word.

        `probabilities`, if given, takes the probabilities, and needs a column for each sense.
        """
        words = contexts.words
        if not (self.transformers and self.word_encoders[words].any()):
            return self._label_by(0, contexts, words, probabilities)
        labels, places = np.zeros(len(words), np.int32), self.word_encoders[words]
        found = np.zeros((len(words), self.most_senses), np.float32)
        found[:, 0] = 1
        for place in np.unique(places[self.is_split[words]]).tolist():
            own = np.flatnonzero((places == place) & self.is_split[words])
            labels[own] = self._label_by(place, contexts[own], words[own], theirs := found[own])
            found[own] = theirs
        if probabilities is not None:
            probabilities[:] = found[:, : probabilities.shape[1]]
        return labels

    def _label_by(self, place: int, contexts: Contexts, words: Ids, probabilities: Floats | None) -> Ids:
        labels, encoder = np.empty(len(words), np.int32), self.encoders[place]
        for start in range(0, len(words), encoder.USES_AT_ONCE):
            part = slice(start, start + encoder.USES_AT_ONCE)
            vectors, evidence, _ = encoder.encode(contexts[part])
            out = None if probabilities is None else probabilities[part]
            labels[part] = self.deciders[place].decide(vectors, evidence, words[part], None, out)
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
        meta["transformers"] = [each.identity() for each in self.transformers]
        own |= {f"transformers.{place}": each.moments for place, each in enumerate(self.transformers)}
        return meta, {**own, **encoder_arrays, **table_arrays}

    @classmethod
    def from_archive(cls, archive: Archive, meta: dict[str, Any], vector_size: int) -> Inventory:
        """The inventory in `archive`, checked before any kernel sees it."""
        words = unpack_keys(archive.array("inventory.words", np.uint8, (None,)))
        statuses = archive.array("inventory.statuses", np.uint8, (len(words),))
        next_numbers = archive.array("inventory.next_numbers", np.int32, (len(words),))
        encoder = ENCODERS[meta["encoder"]].from_archive(archive, meta, len(words), vector_size)
        transformers = tuple(
            FittedTransformer.saved(identity, archive.array(f"transformers.{place}", np.float32, (2, None)))
            for place, identity in enumerate(meta["transformers"])
        )
        widths = [encoder.width, *(TransformerEncoder(each, encoder).width for each in transformers)]
        table = SenseTable.from_archive(archive, meta["names"], len(words), vector_size, widths)
        decision = Decision(**{n: real_number(n, value, 0, 1e6) for n, value in meta["decision"].items()})
        inventory = cls(
            words, statuses, next_numbers, encoder, decision, table, Examples.none(), transformers
        )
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
