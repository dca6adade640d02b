"""What stands for each tagged token. `rows` are senses, or -1 for an unknown token; none is checked."""

from collections.abc import Callable, Iterable
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from sawe.support.arrays import Counts, Floats, Key

@final
class TokenMaker:
    """Makes tuples of `kind`: text, start, end, key, name and probability.

    `keys` and `names` are by row. `spelled` has, in order, the text of each token whose span is empty.
    """

    def __init__(
        self,
        kind: type[tuple[Any, ...]],
        rows: Counts,
        sureness: Floats,
        spans: Counts,
        keys: NDArray[np.object_],
        names: NDArray[np.object_],
        spelled: Iterable[Key],
    ) -> None: ...
    def __call__(self, sentence: object, first: int, last: int) -> list[Any]:
        """The tokens from `first` to `last`, whose spans are within `sentence`."""

@final
class RowWriter:
    """Writes a token's line, start, end, text, sense and probability.

    Parameters
    ----------
    joints
        What follows each of the six.
    cell
        Writes any text. It is not asked about letters and digits, which only need `quote` around them.
    sense_cell
        Writes a row below `n_senses`, or -1. It is asked once for each.
    probabilities
        Written out, from 0 to 1 in equal steps; and last, that of an unknown token.
    """

    def __init__(
        self,
        joints: list[bytes],
        quote: bytes,
        cell: Callable[[str], bytes],
        sense_cell: Callable[[int], bytes],
        n_senses: int,
        probabilities: list[bytes],
    ) -> None: ...
    def __call__(
        self,
        opening: bytes,
        text: str,
        start: int,
        spans: Counts,
        lines: Counts,
        rows: Counts,
        sureness: Floats,
    ) -> bytearray:
        """UTF-8 for the tokens at `spans` of `text`, which stands at `start`. Each row has the `opening`."""
