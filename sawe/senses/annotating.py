"""Tagged tokens in full, as `annotate` gives them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sawe.senses._tokens import TokenMaker
from sawe.senses.tagging import Batch
from sawe.support.arrays import Key


class Token(NamedTuple):
    """A token and its sense. An unknown token has no `key`, and one from a token list has no offsets."""

    text: Key  # as it was written
    start: int | None
    end: int | None
    key: str | None
    name: str | None
    probability: float | None


def annotations(batch: Batch) -> Iterator[list[Token]]:
    """For each sentence, its `Token`s."""
    (rows, sureness), inventory, offsets = batch.likeliest(), batch.inventory, batch.offsets.tolist()
    spans = np.zeros((len(rows), 2), np.int64) if batch.spans is None else batch.spans
    spelled = batch.spell(np.flatnonzero(spans[:, 0] >= spans[:, 1]))
    make = TokenMaker(Token, rows, sureness, spans, inventory.keys, inventory.table.names, spelled)
    return map(make, batch.sentences, offsets[:-1], offsets[1:])
