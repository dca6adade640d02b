"""Uses of words as an encoder is given them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sawe.corpus.quoting import Excerpt
from sawe.support.arrays import Counts, Ids, Mask

type Excerpts = Callable[[Counts], list[Excerpt]]


def _no_wording(_: Counts) -> list[Excerpt]:
    raise TypeError("this clusterer gives its encoder no text; use 'biscuit' with a transformer")


@dataclass(frozen=True, eq=False, slots=True)
class Contexts:
    """The uses at `positions` among word `ids`, which hold BREAK between passages.

    Their text is fetched only for an encoder that asks.
    """

    ids: Ids
    positions: Counts
    excerpts_at: Excerpts = _no_wording

    @classmethod
    def of_windows(cls, windows: Ids, excerpts_of_rows: Excerpts = _no_wording) -> Contexts:
        """The use in the middle of each row."""
        n_uses, length = windows.shape
        positions = np.arange(n_uses) * length + length // 2
        return cls(windows.ravel(), positions, lambda at: excerpts_of_rows(at // length))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, uses: slice | Counts | Mask) -> Contexts:
        return Contexts(self.ids, self.positions[uses], self.excerpts_at)

    @property
    def words(self) -> Ids:
        """The word of each use."""
        return self.ids.take(self.positions)

    def excerpts(self) -> list[Excerpt]:
        """The text of each use."""
        return self.excerpts_at(self.positions)

    def windows(self, reach: int) -> Ids:
        """A row for each use, of contexts that were made of windows."""
        return self.ids[self.positions[:, None] + np.arange(-reach, reach + 1)]

    def renumbered(self, ids: Ids) -> Contexts:
        """In another vocabulary, where word w is `ids[w]`."""
        return Contexts(ids[self.ids], self.positions, self.excerpts_at)
