"""How the senses of words are shared out in groups of documents, such as years or sources."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from sawe.analysis.change import USES_COMPARED, Change, Likeness, gained_and_lost, resampled_shares
from sawe.analysis.share_plot import Plot, plot_shares
from sawe.analysis.tagged import Tagged
from sawe.corpus.sampling import Uses
from sawe.senses.inventory import Inventory
from sawe.senses.sense import Sense
from sawe.senses.uses import uses_by_word
from sawe.support.arrays import Counts, Doubles, Key
from sawe.support.checks import check_topn
from sawe.support.printing import printable
from sawe.support.progress import Progress, logger
from sawe.support.threads import in_threads

_N_KEYWORDS = 3
_FEWEST_USES = 20  # of a word that is ranked


def gloss(sense: Sense) -> str:
    """Its name, or else a few keywords."""
    return sense.name or ", ".join(map(str, sense.keywords[:_N_KEYWORDS]))


@dataclass(frozen=True, eq=False)
class ShareTable:
    """The uses of one word. `counts` has a row for each of `groups`, and a column for each of `senses`."""

    word: Key
    senses: list[Sense]
    groups: list[Any]
    counts: Counts
    _uses: tuple[Counts, Counts, Counts] = field(repr=False)  # the sense, group and document of each

    @property
    def shares(self) -> NDArray[np.float64]:
        """Each row of `counts` as parts of its sum; NaN where a group never uses the word."""
        uses = self.counts.sum(axis=1, keepdims=True)
        shares: NDArray[np.float64] = self.counts / np.where(uses, uses, np.nan)
        return shares

    @cached_property
    def intervals(self) -> Doubles:
        """The low and high end of each share's 95% interval, from resampling documents; on a last axis.

        It is from 0 to 1 where a group has the word in fewer than two documents.
        """
        low, high = np.quantile(self._draws, [0.025, 0.975], axis=0)
        return np.stack([np.nan_to_num(low, nan=0), np.nan_to_num(high, nan=1)], axis=-1)

    @property
    def gained(self) -> list[str]:
        """The keys whose share at least trebled from the first group to the last, and not by chance."""
        return self._gained_and_lost[0]

    @property
    def lost(self) -> list[str]:
        """The keys whose share fell as far."""
        return self._gained_and_lost[1]

    @cached_property
    def _draws(self) -> Doubles:
        return resampled_shares(*self._uses, (len(self.groups), len(self.senses)))

    @cached_property
    def _gained_and_lost(self) -> list[list[str]]:
        labelled = slice(-1 if self.groups[-1] is None else None)
        found = gained_and_lost(self.shares[labelled], self._draws[:, labelled])
        return [[self.senses[place].key for place in places] for places in found]

    @property
    def legend(self) -> list[tuple[str, str]]:
        """Each sense's key, with its `gloss`."""
        return [(sense.key, gloss(sense)) for sense in self.senses]

    def records(self) -> list[dict[str, Any]]:
        """A dict for each group and sense, as `pandas.DataFrame` takes them. No use gives the share None."""
        return [
            {
                "group": group,
                "key": s.key,
                "name": s.name,
                "count": n,
                "share": n / sum(row) if any(row) else None,
                "low": low,
                "high": high,
            }
            for group, row, ends in zip(
                self.groups, self.counts.tolist(), self.intervals.tolist(), strict=True
            )
            for s, n, (low, high) in zip(self.senses, row, ends, strict=True)
        ]

    def cells(self, intervals: bool = False) -> list[list[str]]:
        """The table as text, with its header first."""
        rows = [["group", "uses", *(sense.key for sense in self.senses)]]
        for place, (group, row) in enumerate(zip(self.groups, self.counts.tolist(), strict=True)):
            shares = [f"{count / sum(row):.0%}" if any(row) else "-" for count in row]
            if intervals and any(row):
                ends = 100 * self.intervals[place]
                shares = [f"{each} ({a:.0f}-{b:.0f})" for each, (a, b) in zip(shares, ends, strict=True)]
            rows.append(["(none)" if group is None else str(group), f"{sum(row):,}", *shares])
        return [list(map(printable, row)) for row in rows]

    def plot(self) -> Plot:
        """A stacked bar for each group, as SVG text that shows in a notebook and has `save(path)`."""
        groups = [row[0] for row in self.cells()[1:]]
        return plot_shares(f"Senses of “{self.word}” by group", groups, self.legend, self.counts)

    def __repr__(self) -> str:
        rows = self.cells()
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
        return "\n".join([*lines, *(printable(f"{key}: {words}") for key, words in self.legend if words)])

    def _repr_html_(self) -> str:
        header, *rows = ([escape(cell) for cell in row] for row in self.cells())
        glosses = ["", "", *(f"<br><small>{escape(words)}</small>" for _, words in self.legend)]
        head = "".join(f"<th>{cell}{small}</th>" for cell, small in zip(header, glosses, strict=True))
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{head}</tr>{body}</table>'


class GroupShares:
    """What `model.shares_by_group` gives: how often each sense occurs in each group.

    `groups` lists the labels in order. Documents whose label is missing or blank form the last group, None.
    """

    def __init__(
        self, inventory: Inventory, senses_of: Callable[[Key], list[Sense]], tagged: Tagged, workers: int
    ) -> None:
        self._inventory, self._senses_of, self._tagged, self._workers = inventory, senses_of, tagged, workers
        self.groups = tagged.groups

    def table(self, word: Key) -> ShareTable:
        """Each sense's count and share in each group."""
        senses = self._senses_of(word)
        if senses[0].inventory.table.numbers is not self._inventory.table.numbers:  # naming keeps them
            raise ValueError("the model's senses have changed since these were counted; count them again")
        positions, labels = self._tagged.uses_of(range(senses[0].row, senses[-1].row + 1))
        (groups, documents), counts = (
            self._tagged.places(positions),
            np.zeros((len(self.groups), len(senses)), np.int64),
        )
        np.add.at(counts, (groups, labels), 1)
        return ShareTable(senses[0].word, senses, self.groups, counts, (labels, groups, documents))

    def plot(self, word: Key) -> Plot:
        """`table(word).plot()`."""
        return self.table(word).plot()

    def most_shifted(self, topn: int | None = 20, min_count: int = 0) -> list[tuple[Key, float]]:
        """The words whose uses differ most between groups, with their shift. They need not have split.

        The shift is 0 if uses from different groups are as alike as uses from different documents of one
        group, and nears 1 if they have nothing in common. Two standard errors are taken off, so rare words
        and small groups need more than luck. Words left at 0 are not listed.
        """
        n_best, shifts = check_topn(topn), self._shifts
        words = np.flatnonzero((shifts > 0) & (self._tagged.text.counts >= min_count))
        words = words[np.argsort(-shifts[words], kind="stable")][:n_best]
        return [(self._inventory.words[word], float(shifts[word])) for word in words]

    def change(self, word: Key) -> Change:
        """A word's shift with an interval that resamples documents, and the senses gained and lost."""
        table, figures = self.table(word), (0.0, 0.0, 0.0)
        for _, uses in self._uses([self._inventory.index[table.word]]):
            likeness = self._likeness(uses)
            figures = likeness.shift(), *likeness.interval()
        return Change(table.word, *figures, table.gained, table.lost)

    @cached_property
    def _shifts(self) -> Doubles:
        if n_lone := np.count_nonzero(self._tagged.n_documents == 1):
            logger.warning(
                "%d of the groups are one document each, whose own topics will pass for change", n_lone
            )
        shifts = np.zeros(len(self._inventory.words))
        words = np.flatnonzero(self._tagged.text.counts >= _FEWEST_USES).tolist()

        def compare(task: tuple[int, Uses]) -> tuple[int, float]:
            return task[0], self._likeness(task[1]).shift()

        with (
            Progress("comparing groups", len(words), "words") as progress,
            threadpool_limits(1, "blas"),
            in_threads(compare, self._uses(words), self._workers) as results,
        ):
            for word, shift in progress.counting(results):
                shifts[word] = shift
        return shifts

    def _uses(self, words: Iterable[int]) -> Iterator[tuple[int, Uses]]:
        reach = self._inventory.encoder.reach
        for word, uses in uses_by_word(self._tagged.text, words, reach, USES_COMPARED, self._workers):
            yield word, uses._replace(windows=uses.windows.copy())  # the next batch overwrites them

    def _likeness(self, uses: Uses) -> Likeness:
        vectors = self._inventory.encoder.encode(uses.contexts).vectors  # one encoder, so that scores compare
        return Likeness(vectors, *self._tagged.places(uses.positions))

    def __repr__(self) -> str:
        return f"GroupShares<groups={len(self.groups)}, uses={self._tagged.text.counts.sum()}>"
