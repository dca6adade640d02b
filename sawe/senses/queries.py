"""Questions about one use of a word."""

import operator
from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.senses.inventory import Inventory
from sawe.support.arrays import Counts, Floats, Ids, Key


class Use(NamedTuple):
    """The word ids around a use, as far as the encoder reads, and its place among them."""

    ids: Ids
    centre: int

    @property
    def word(self) -> int:
        """Its id."""
        return int(self.ids[self.centre])


def use_at(inventory: Inventory, line: Sequence[Key], place: int, word: int) -> Use:
    """The use of `word` that stands at `place`."""
    reach = inventory.encoder.reach
    first = max(place - reach, 0)
    ids = np.fromiter(map(inventory.index.get, line[first : place + reach + 1], repeat(UNKNOWN)), np.int32)
    ids[place - first] = word
    return Use(ids, place - first)


def locate(
    lines: Sequence[Sequence[Key]], position: int | str, spelled: Callable[[Key], Key]
) -> tuple[Sequence[Key], int]:
    """The line of a token, and its place there. `position` is its index in all lines, or the word."""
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
    place %= n_tokens
    for line in lines:
        if place < len(line):
            break
        place -= len(line)
    return line, place


def sense_probabilities(inventory: Inventory, use: Use) -> Floats:
    """Of each sense of the word."""
    return _probabilities(inventory, use.ids, np.array([use.centre])).ravel()


def context_effects(inventory: Inventory, use: Use) -> list[tuple[Key, float]]:
    """The log odds that the likeliest sense loses when each context word is hidden, largest first."""
    ids, centre = use
    if not inventory.is_split[use.word]:
        return []
    words = np.setdiff1d(np.delete(ids, centre), [UNKNOWN, BREAK])
    variants = np.vstack([ids, np.where(ids == words[:, None], np.int32(UNKNOWN), ids)])
    variants[:, centre] = use.word
    variants = np.pad(variants, ((0, 0), (0, 1)), constant_values=BREAK)
    found = _probabilities(inventory, variants.ravel(), centre + variants.shape[1] * np.arange(len(variants)))
    best = int(found[0].argmax())
    odds = np.log(found[:, best] + 1e-37) - np.log(np.delete(found, best, 1).sum(axis=1) + 1e-37)
    effects = odds[0] - odds[1:]
    return [(inventory.words[words[i]], float(effects[i])) for i in np.argsort(-effects, kind="stable")]


def encode_uses(inventory: Inventory, uses: Sequence[Use]) -> Floats:
    """A row for each."""
    reach = inventory.encoder.reach
    windows = np.full((len(uses), 2 * reach + 1), BREAK, np.int32)
    for window, (ids, centre) in zip(windows, uses, strict=True):
        window[reach - centre :][: len(ids)] = ids
    return inventory.encoder.encode_windows(windows).vectors


def _probabilities(inventory: Inventory, ids: Ids, positions: Counts) -> Floats:
    found = np.empty((len(positions), len(inventory.rows_of(ids[positions[0]]))), np.float32)
    inventory.label(ids, positions, found)
    return found
