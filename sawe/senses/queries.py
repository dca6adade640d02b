"""Questions about one use of a word."""

import operator
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.corpus.quoting import Excerpt, Wording
from sawe.senses.inventory import Inventory
from sawe.support.arrays import Counts, Floats, Ids, Key


class Use(NamedTuple):
    """The word ids around a use, as far as the encoder reads, and its place among them."""

    ids: Ids
    centre: int
    wording: Callable[[], Wording]  # of its whole sentence
    token: int  # its place there

    @property
    def word(self) -> int:
        """Its id."""
        return int(self.ids[self.centre])

    def excerpt(self, without: int | None = None) -> Excerpt:
        """Its text, perhaps `without` one of the other words."""
        token, hidden = np.array([self.token]), np.flatnonzero(self.ids == without) - self.centre
        return self.wording().placing(token).without(self.token + hidden[hidden != 0]).excerpts(token)[0]


def ids_around(inventory: Inventory, line: Sequence[Key], place: int, word: int) -> tuple[Ids, int]:
    """The `ids` and `centre` of the use of `word` that stands at `place`."""
    reach = inventory.encoder.reach
    first = max(place - reach, 0)
    ids = inventory.ids_of(line[first : place + reach + 1])
    ids[place - first] = word
    return ids, place - first


def locate(
    lines: Sequence[Sequence[Key]], position: int | str, spelled: Callable[[Key], Key]
) -> tuple[Sequence[Key], int, int]:
    """The line of a token, its place there and its index in all lines. `position` is that, or the word."""
    if isinstance(position, str):
        spellings = position, spelled(position)
        places = [i for i, token in enumerate(chain.from_iterable(lines)) if token in spellings]
        if not places:
            raise ValueError(f"{position!r} is not a token of this context")
        if len(places) > 1:
            raise ValueError(f"{position!r} stands at the positions {places}; give the one that you mean")
        position = places[0]
    place, n_tokens = operator.index(position), sum(map(len, lines))
    if not -n_tokens <= place < n_tokens:
        raise IndexError(f"position {place} is outside a context of {n_tokens} tokens")
    index = place = place % n_tokens
    for line in lines:
        if place < len(line):
            break
        place -= len(line)
    return line, place, index


def sense_probabilities(inventory: Inventory, use: Use) -> Floats:
    """Of each sense of the word."""
    contexts = Contexts(use.ids, np.array([use.centre]), lambda _: [use.excerpt()])
    return _probabilities(inventory, use, contexts).ravel()


def context_effects(inventory: Inventory, use: Use) -> list[tuple[Key, float]]:
    """The log odds that the likeliest sense loses when each context word is hidden, largest first."""
    ids, centre, *_ = use
    if not inventory.is_split[use.word]:
        return []
    words = np.setdiff1d(np.delete(ids, centre), [UNKNOWN, BREAK])
    variants = np.vstack([ids, np.where(ids == words[:, None], np.int32(UNKNOWN), ids)])
    variants[:, centre] = use.word
    variants = np.pad(variants, ((0, 0), (0, 1)), constant_values=BREAK)
    length, hidden = variants.shape[1], [None, *words.tolist()]

    def excerpts(positions: Counts) -> list[Excerpt]:
        return [use.excerpt(without=hidden[row]) for row in positions // length]

    contexts = Contexts(variants.ravel(), centre + length * np.arange(len(variants)), excerpts)
    found = _probabilities(inventory, use, contexts)
    best = int(found[0].argmax())
    odds = np.log(found[:, best] + 1e-37) - np.log(np.delete(found, best, 1).sum(axis=1) + 1e-37)
    effects = odds[0] - odds[1:]
    return [(inventory.words[words[i]], float(effects[i])) for i in np.argsort(-effects, kind="stable")]


def encode_uses(inventory: Inventory, uses: Sequence[Use]) -> Floats:
    """A row for each."""
    windows = windows_of(uses, inventory.encoder.reach)
    contexts = Contexts.of_windows(windows, lambda rows: [uses[n].excerpt() for n in rows])
    return inventory.encode(contexts).vectors


def windows_of(uses: Sequence[Use], reach: int) -> Ids:
    """A row of ids for each, with its word in the middle."""
    windows = np.full((len(uses), 2 * reach + 1), BREAK, np.int32)
    for window, (ids, centre, *_) in zip(windows, uses, strict=True):
        window[reach - centre :][: len(ids)] = ids
    return windows


def _probabilities(inventory: Inventory, use: Use, contexts: Contexts) -> Floats:
    found = np.empty((len(contexts), len(inventory.rows_of(use.word))), np.float32)
    inventory.label(contexts, found)
    return found
