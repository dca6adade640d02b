"""What `model.senses` gives."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import Any

import numpy as np

from sawe.senses.examples import Example
from sawe.senses.inventory import Inventory, Status
from sawe.senses.spelling import near_spellings
from sawe.senses.table import Kind
from sawe.support.arrays import Floats, Key
from sawe.support.printing import printable
from sawe.vectors.cosine import best_rows, cosine_blocks, lengths, unit

N_NEIGHBORS = 10
_LEAST_NEIGHBOR_COUNT = 20  # rarer words have vectors that have hardly moved from their start
_LEAST_NEIGHBOR_SHARE = 4e-6  # rarer words tell a reader little
_N_SHOWN = 6
_SURE = 0.8
NOTES = {
    Status.EXAMINED: "",
    Status.TOO_RARE: "too rare to examine, so it may have more meanings",
    Status.TOO_COMMON: "too common to examine, so it may have more meanings",
    Status.NOT_CHOSEN: "not among the words chosen to examine, so it may have more meanings",
    Status.SEEDED: "given by seeds",
    Status.COLLAPSED: "collapsed to one sense on request",
}


class Sense:
    """One meaning of a word, as it stood when it was asked for.

    Attributes
    ----------
    key, word, number, name
        "bank#1", its two parts, and the name that the user gave it or None.
    count, share
        Its uses in the corpus, and their part of all the word's uses.
    vector
        Its row of `sv`.
    neighbors, keywords, examples
        The other words with the nearest senses, the context words that mark it, and typical lines.
    forms
        How it is written in the corpus, commonest first.
    confidence
        From 0 to 1, that its word has several senses: over 0.5 for a split word, and for any other, how
        near it came. None if the word was not examined, or its clusterer cannot say.
    encoder
        What decides among its word's senses: "ice", or the name of a transformer.
    kind
        What a split word is: "word", "name", "number" or "one document".
    examined, status, note
        Whether the word was examined for senses; "examined", "too rare", "too common", "not chosen",
        "seeded" or "collapsed"; and the same in a phrase, which is empty for "examined".
    """

    def __init__(self, inventory: Inventory, row: int) -> None:
        table, word = inventory.table, inventory.table.words[row]
        self.inventory, self.row = inventory, row
        self.key, self.word, self.number = (
            inventory.key_of(row),
            inventory.words[word],
            int(table.numbers[row]),
        )
        self.name: str | None = table.names[row]
        self.count, self.share = int(table.counts[row]), float(inventory.shares[row])
        self.vector: Floats = np.array(table.vectors[row])
        self.keywords = [inventory.words[keyword] for keyword in table.keywords[row].tolist() if keyword >= 0]
        status = Status(inventory.statuses[word])
        self.examined = status not in (Status.TOO_RARE, Status.TOO_COMMON, Status.NOT_CHOSEN)
        self.status = status.name.lower().replace("_", " ")
        self.confidence = None if table.confidences[row] < 0 else float(table.confidences[row])
        self.kind = Kind(table.kinds[row]).name.lower().replace("_", " ")
        place = table.encoders[row]
        self.encoder = inventory.transformers[place - 1].source.name if place else inventory.encoder.KIND
        self.forms = table.forms[row].split("\n") if table.forms[row] else [str(self.word)]

    @cached_property
    def note(self) -> str:
        """The status as a phrase. That of a rare word points to commoner spellings."""
        inventory = self.inventory
        status = Status(inventory.statuses[inventory.table.words[self.row]])
        near = near_spellings(self.word, inventory.examined_words) if status == Status.TOO_RARE else []
        return NOTES[status] + f" (near spellings: {', '.join(near)})" * bool(near)

    @cached_property
    def neighbors(self) -> list[Key]:
        """The other words that have a sense near this one, nearest first."""
        find_neighbors([self])
        return self.neighbors

    @cached_property
    def examples(self) -> list[Example]:
        """Typical uses; none if the model was loaded without its examples file."""
        return self.inventory.examples.of(self.row)

    @cached_property
    def points(self) -> Floats:
        """A sample of its uses on a 2-D map that all senses of the word share; shape (n, 2)."""
        return self.inventory.examples.points_of(self.row)

    def __getstate__(self) -> dict[str, Any]:
        """Without the inventory, which has every word's vectors and examples."""
        own = {name: getattr(self, name) for name in ("neighbors", "examples", "points", "note")}
        return {**vars(self), **own, "inventory": None}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sense):
            return NotImplemented
        mine, theirs = ((sense.key, sense.name, sense.count) for sense in (self, other))
        return mine == theirs and np.array_equal(self.vector, other.vector)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        lines = [f"{self._title()}  {self._size()}"]
        lines += [f"  {label:<9} {text}" for label, text in self.facts().items() if text]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        facts = (f"<br><i>{label}:</i> {escape(text)}" for label, text in self.facts().items() if text)
        # The class keeps notebooks from typesetting what stands between two dollar signs.
        start = '<p class="tex2jax_ignore mathjax_ignore">'
        return f"{start}<b>{escape(self._title())}</b> {self._size()}{''.join(facts)}</p>"

    def _title(self) -> str:
        return self.key if self.name is None else f"{self.key} ({self.name})"

    def _size(self) -> str:
        return f"{self.share:.0%}, {self.count:,} use{'s' * (self.count != 1)}"

    def _doubt(self) -> str:
        if self.confidence is None or not _SURE > self.confidence > 1 - _SURE or self.number:
            return ""
        verdict = "only just split" if self.confidence > 0.5 else "nearly split"
        return f"{verdict} (confidence {self.confidence:.2f})"

    def facts(self) -> dict[str, str]:
        """What a reader is shown of it, by label; some are empty."""
        return {
            "note": self.note or self._doubt(),
            "forms": ", ".join(self.forms[:_N_SHOWN]) * (self.forms != [str(self.word)]),
            "neighbors": ", ".join(map(str, self.neighbors[:_N_SHOWN])),
            "keywords": ", ".join(map(str, self.keywords[:_N_SHOWN])),
            "example": "".join(self.examples[:1]),
        }


class Senses(list[Sense]):
    """A list that prints one sense under another."""

    def __repr__(self) -> str:
        return "\n".join(map(repr, self))

    def _repr_html_(self) -> str:
        return "".join(sense._repr_html_() for sense in self)


def find_neighbors(senses: Sequence[Sense]) -> None:
    """Fill in the `neighbors` of many senses of one model, far faster than asking each."""
    if not senses:
        return
    inventory = senses[0].inventory
    table = inventory.table
    least_count = max(_LEAST_NEIGHBOR_COUNT, _LEAST_NEIGHBOR_SHARE * table.counts.sum())
    familiar = np.flatnonzero(table.counts >= least_count)
    if len(familiar) < 20 * N_NEIGHBORS:
        familiar = np.arange(len(table))
    vectors, owners = np.asarray(table.vectors)[familiar], table.words[familiar]
    for start in range(0, len(senses), 1024):
        batch = senses[start : start + 1024]
        blocks = cosine_blocks(vectors, lengths(vectors), unit(np.array([sense.vector for sense in batch])))
        rows, _ = best_rows(blocks, len(batch), 3 * N_NEIGHBORS + inventory.most_senses)
        for sense, own in zip(batch, rows, strict=True):
            words = dict.fromkeys(map(inventory.words.__getitem__, owners[own[own >= 0]].tolist()))
            sense.neighbors = [word for word in words if word != sense.word][:N_NEIGHBORS]
