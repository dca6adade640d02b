"""Chooses which of a corpus's words get vectors."""

from collections.abc import Callable, Sequence

import numpy as np

from sawe.arrays import Counts, Key, Mask

RULE_DISCARD, RULE_KEEP = 1, 2  # gensim's; with any other verdict the count decides
TrimRule = Callable[[Key, int, int], int | None]


def lowest_count_for(counts: Counts, min_count: int, most_words: int | None) -> int:
    """The lowest count, at least `min_count`, that leaves no more than `most_words`."""
    if most_words is None or most_words >= len(counts):
        return min_count
    return max(min_count, int(-np.partition(-counts, most_words)[most_words]) + 1)


def retained(words: Sequence[Key], counts: Counts, min_count: int, trim_rule: TrimRule | None) -> Mask:
    """Which words are frequent enough, unless `trim_rule` decides otherwise."""
    keep = counts >= min_count
    if trim_rule is not None:
        for i, (word, count) in enumerate(zip(words, counts.tolist(), strict=True)):
            if (verdict := trim_rule(word, count, min_count)) in (RULE_KEEP, RULE_DISCARD):
                keep[i] = verdict == RULE_KEEP
    return keep


def by_falling_count(counts: Counts) -> Counts:
    """gensim's order of words: by falling count, with ties in reverse order of first appearance."""
    return np.argsort(counts, kind="stable")[::-1]
