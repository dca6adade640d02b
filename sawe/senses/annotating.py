"""Tagged tokens in full, as `annotate` gives them."""

from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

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
    rows, sureness = batch.likeliest()
    columns = np.full((6, len(rows)), None, object)
    known, placed = rows >= 0, np.zeros(len(rows), bool)
    senses = rows[known]
    columns[3:, known] = (
        batch.inventory.keys[senses],
        batch.inventory.table.names[senses],
        sureness[known].astype(object),
    )
    if batch.spans is not None:
        placed = batch.spans[:, 1] > batch.spans[:, 0]
        owners, (starts, ends) = batch.sentence_of_token()[placed].tolist(), batch.spans[placed].T.tolist()
        columns[0, placed] = [batch.sentences[n][a:b] for n, a, b in zip(owners, starts, ends, strict=True)]
        columns[1:3, placed] = batch.spans[placed].T
    columns[0, ~placed] = np.fromiter(batch.spell(np.flatnonzero(~placed)), object)
    tokens = list(map(tuple.__new__, repeat(Token), zip(*columns.tolist(), strict=True)))
    return (tokens[start:stop] for start, stop in pairwise(batch.offsets.tolist()))
