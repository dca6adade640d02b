"""Counts and joins phrases. Strings are told apart by a 64-bit hash."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, disjoint_base, final

from sawe.support.arrays import Bytes, Counts, Ids

def original_scorer(
    worda_count: float,
    wordb_count: float,
    bigram_count: float,
    len_vocab: float,
    min_count: float,
    corpus_word_count: float,
) -> float: ...
def npmi_scorer(
    worda_count: float,
    wordb_count: float,
    bigram_count: float,
    len_vocab: float,
    min_count: float,
    corpus_word_count: float,
) -> float: ...

@disjoint_base
class Tally:
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[str]: ...
    def __getitem__(self, text: str, /) -> int: ...
    def __setitem__(self, text: str, count: int, /) -> None: ...
    def __delitem__(self, text: str, /) -> None: ...
    def clear(self) -> None: ...
    def arrays(self, least: int = 1) -> tuple[Bytes, Counts]:
        """UTF-8 with 0xFF after each string, and the counts. `least` is 1 or more."""

    def restore(self, spellings: Bytes, counts: Counts) -> None: ...

@final
class Counter:
    """After a sentence that takes `tally` past `most` strings, those under `least_kept` go, and it rises."""

    def __init__(
        self,
        tally: Tally,
        words: list[Any],
        connectors: Collection[str],
        delimiter: str,
        most: int,
        least_kept: int,
    ) -> None: ...
    @property
    def least_kept(self) -> int: ...
    def count(self, ids: Ids) -> None:
        """Ids are not checked: each is negative or a place in `words`."""

    def settle(self) -> None:
        """To be called after the last `count`."""

@final
class Judge:
    """A candidate is a phrase if it is in `tally` and its score is above `threshold`.

    `scoring` is a function of the counts. With `phrases`, it is a dict of their scores, and `tally` has
    the place of each in that list, from 1 up.
    """

    def __init__(
        self,
        tally: Tally,
        connectors: Collection[str],
        delimiter: str,
        threshold: float,
        scoring: Callable[..., float] | dict[str, float],
        min_count: float = 0,
        n_tokens: int = 0,
        phrases: list[str] | None = None,
    ) -> None: ...
    def join(self, tokens: list[str], scores: list[float | None] | None = None) -> list[str]: ...
    def export(self) -> dict[str, float]: ...
