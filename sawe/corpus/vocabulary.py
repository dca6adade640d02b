"""Chooses which of a corpus's words get vectors."""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sawe.support.arrays import Counts, Key
from sawe.support.messages import Message, Option

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2  # gensim's; with any other verdict the count decides

type TrimRule = Callable[[Key, int, int], int | None]


class Selection(NamedTuple):
    """The words that are kept, in their given order."""

    words: list[Key]
    counts: Counts
    min_count: int  # raised, if there was a limit to the number of words
    why_empty: str

    def in_order(self, by_count: bool, with_null: bool) -> tuple[list[Key], Counts]:
        """Words and counts. gensim's order is by falling count, with ties in reverse; "\\0" comes last."""
        order = np.argsort(self.counts, kind="stable")[::-1] if by_count else np.arange(len(self.words))
        null = ["\0"] * bool(with_null and self.words and "\0" not in self.words)
        ordered = map(self.words.__getitem__, order.tolist())
        return [*ordered, *null], np.append(self.counts[order], [1] * len(null))

    def added_to(self, rows: Mapping[Key, int], counts: Counts) -> tuple[list[Key], Counts]:
        """The words and counts of a vocabulary that has grown by these. Its own words keep their `rows`."""
        index = dict(rows)
        own = [index.setdefault(word, len(index)) for word in self.words]
        totals = np.pad(counts, (0, len(index) - len(counts)))
        totals[own] += self.counts
        return list(index), totals


def select_words(
    words: Sequence[Key], counts: Counts, min_count: int, most_words: int | None, trim_rule: TrimRule | None
) -> Selection:
    """Up to `most_words` that are frequent enough, unless `trim_rule` decides otherwise."""
    lowest = min_count
    if most_words is not None and most_words < len(counts):
        lowest = max(min_count, int(-np.partition(-counts, most_words)[most_words]) + 1)
    keep = counts >= lowest
    for i, (word, count) in enumerate(zip(words, counts.tolist(), strict=True) if trim_rule else ()):
        if trim_rule and (verdict := trim_rule(word, count, lowest)) in (RULE_KEEP, RULE_DISCARD):
            keep[i] = verdict == RULE_KEEP
    why = _why_none_is_kept(counts, lowest, is_capped=lowest > min_count)
    return Selection(list(compress(words, keep.tolist())), counts[keep], lowest, why)


def checked_counts(given: ArrayLike) -> Counts:
    """Counts that a user may have set."""
    counts = np.asarray(given)
    is_numbers = counts.ndim == 1 and counts.dtype.kind in "iuf"
    if not (is_numbers and (counts >= 0).all() and counts.sum(dtype=float) < 2**62):
        raise ValueError("the counts of words must be numbers from 0 up, with a sum under 2**62")
    return counts.astype(np.int64)


def _why_none_is_kept(counts: Counts, lowest: int, is_capped: bool) -> str:
    if not len(counts):
        return "the corpus has no words"
    if counts.max() >= lowest:
        return "trim_rule dropped every word"
    if is_capped:
        return Message("too many words tie for the highest count", t"raise {Option('max_final_vocab')}")
    problem = f"no word occurs {lowest} times (the commonest has {counts.max()})"
    return Message(problem, t"lower {Option('min_count')}", "add text")
