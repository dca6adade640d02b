"""How the senses of words are shared out in groups of documents, such as years or sources."""

import os
import re
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import csr_array

from sawe.analysis.share_plot import Plot, plot_shares
from sawe.corpus.documents import refuse_file_names
from sawe.corpus.readers import Texts
from sawe.corpus.tables import Table
from sawe.senses.inventory import Inventory
from sawe.senses.sense import Sense
from sawe.senses.tagging import Batch, Sentence
from sawe.support.arrays import Counts, Key
from sawe.support.checks import check_topn
from sawe.support.printing import printable
from sawe.support.progress import Progress

type Documents = Iterable[Sentence | os.PathLike[str]] | Table | Texts

_STANDARD_ERRORS = 2.0
_N_KEYWORDS = 3
_MISSING = ("None", "nan", "<NA>", "NaT")  # how Python, numpy and pandas print a missing value
_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")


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

    @property
    def shares(self) -> NDArray[np.float64]:
        """Each row of `counts` as parts of its sum; NaN where a group never uses the word."""
        uses = self.counts.sum(axis=1, keepdims=True)
        shares: NDArray[np.float64] = self.counts / np.where(uses, uses, np.nan)
        return shares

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
            }
            for group, row in zip(self.groups, self.counts.tolist(), strict=True)
            for s, n in zip(self.senses, row, strict=True)
        ]

    def cells(self) -> list[list[str]]:
        """The table as text, with its header first."""
        rows = [["group", "uses", *(sense.key for sense in self.senses)]]
        for group, row in zip(self.groups, self.counts.tolist(), strict=True):
            shares = (f"{count / sum(row):.0%}" if any(row) else "-" for count in row)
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
        self,
        inventory: Inventory,
        batches: Callable[[Iterable[Sentence]], Iterator[Batch]],
        senses_of: Callable[[Key], list[Sense]],
        read: Callable[[os.PathLike[str]], Iterable[Sentence]],
        documents: Documents,
        labels: Iterable[Any] | None,
    ) -> None:
        self._inventory, self._senses_of = inventory, senses_of
        numbers: dict[Any, int] = {}
        spellings: dict[Any, Any] = {}  # a group goes by the first spelling of its label
        waiting: deque[int] = deque()  # the groups of the documents that are being tagged

        def numbered() -> Iterator[Sentence]:
            for document, label in _labelled(documents, labels):
                plain = _plain(label)
                group = numbers.setdefault(spellings.setdefault(_value_of(plain), plain), len(numbers))
                for sentence in read(document) if isinstance(document, os.PathLike) else [document]:
                    waiting.append(group)
                    yield sentence

        n_rows, found = len(inventory.table), [np.zeros((2, 0), np.int64)]
        with Progress("counting senses", None) as progress:
            for batch in batches(numbered()):
                rows, groups = batch.decide()[0], np.array([waiting.popleft() for _ in batch.sentences])
                cells = (groups[batch.sentence_of_token()] * n_rows + rows)[rows >= 0]
                found.append(np.array(np.unique(cells, return_counts=True)))
                if sum(part.size for part in found[1:]) > found[0].size:  # memory follows the cells
                    found = [_summed(found)]
                progress.advance(len(rows))
        cells, counts = _summed(found)
        if not len(cells):
            raise ValueError("the documents hold no word of the model's vocabulary; check that they are text")
        self.groups = _in_order(list(numbers))
        places = np.argsort([numbers[group] for group in self.groups])
        self._counts = csr_array((counts, (cells % n_rows, places[cells // n_rows])), (n_rows, len(numbers)))

    def table(self, word: Key) -> ShareTable:
        """Each sense's count and share in each group."""
        senses = self._senses_of(word)
        if senses[0].inventory.table.numbers is not self._inventory.table.numbers:  # naming keeps them
            raise ValueError("the model's senses have changed since these were counted; count them again")
        counts = self._counts[[sense.row for sense in senses]].toarray().T
        return ShareTable(senses[0].word, senses, self.groups, counts)

    def plot(self, word: Key) -> Plot:
        """`table(word).plot()`."""
        return self.table(word).plot()

    def most_shifted(self, topn: int | None = 20, min_count: int = 0) -> list[tuple[Key, float]]:
        """The words whose senses differ most between groups, with their shift.

        For two senses, the shift is the typical gap between a sense's share in a group and its share
        overall, with groups weighted by their uses. What chance would give is taken off, and then two
        standard errors, so rare words and small groups need more than luck. Words left at 0 are not listed.
        """
        n_best = check_topn(topn)
        shifts, uses = _shifts(self._counts.astype(np.float64), self._inventory.table.words)
        words = np.flatnonzero((shifts > 0) & (uses >= min_count) & self._inventory.is_split[:-2])
        words = words[np.argsort(-shifts[words], kind="stable")][:n_best]
        return [(self._inventory.words[word], float(shifts[word])) for word in words]

    def __repr__(self) -> str:
        return f"GroupShares<groups={len(self.groups)}, uses={self._counts.sum()}>"


def _shifts(counts: Any, words: Any) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """Each word's shift and uses, by analysis of variance on sparse `counts` of senses by groups."""
    owners = csr_array((np.ones(len(words)), (words, np.arange(len(words)))))
    in_groups = owners @ counts
    uses = in_groups.sum(axis=1)
    overall = counts.sum(axis=1) / np.maximum(uses, 1)[words]
    squares, cubes = owners @ overall**2, owners @ overall**3
    # Sum over groups of uses * |shares in the group - shares overall|^2
    between = ((owners @ counts.power(2)) * in_groups.power(-1)).sum(axis=1) - uses * squares
    freedom = np.maximum(np.diff(in_groups.indptr) - 1, 0)
    signal = np.maximum(between - freedom * (1 - squares) * uses / np.maximum(uses - 1, 1), 0)
    spread = np.maximum(squares - 2 * cubes + squares**2, 0)  # tr(C^2) for the covariance C of one use
    error = np.sqrt(2 * freedom * spread + 4 * signal * np.sqrt(spread))
    sure = np.where(squares < 1, np.maximum(signal - _STANDARD_ERRORS * error, 0), 0) * (freedom > 0)
    return np.sqrt(sure / (2 * np.maximum(uses, 1))), uses


def _summed(parts: list[Counts]) -> Counts:
    """Cells and their counts, as two rows in which each cell stands once."""
    cells, counts = np.hstack(parts)
    different, places = np.unique(cells, return_inverse=True)
    return np.array([different, np.bincount(places, counts).astype(np.int64)])


def _labelled(documents: Documents, labels: Iterable[Any] | None) -> Iterator[tuple[Any, Any]]:
    if isinstance(documents, Table):
        if labels is None and documents.group is not None:
            yield from documents.records()
            return
        documents = (text for text, _ in documents.records())
    if isinstance(documents, Texts):
        labels, documents = documents.names if labels is None else labels, documents.texts
    for name, given in (("documents", documents), ("labels", labels)):
        if isinstance(given, str | Mapping) or not isinstance(given, Iterable) or hasattr(given, "columns"):
            raise TypeError(
                f"{name} must be a list or a column, with a label for each document (or pass a Table with "
                f"a group), not {type(given).__name__}"
            )
    refuse_file_names(documents)
    assert labels is not None
    end: Any = object()
    for n_pairs, (document, label) in enumerate(zip_longest(documents, labels, fillvalue=end)):
        if document is end or label is end:
            fewer, more = ("documents", "labels") if document is end else ("labels", "documents")
            raise ValueError(f"there are {n_pairs:,} {fewer} and more {more}; give each document one label")
        yield document, label


def _plain(label: Any) -> Any:
    if not isinstance(label, Hashable):
        raise TypeError(f"a label is a single value, such as a year or a name, not {label!r:.80}")
    if isinstance(label, str):
        return str(label) if label.strip() else None
    if str(label) in _MISSING:
        return None
    return label.item() if isinstance(label, np.number | np.bool_) else label


def _value_of(label: Any) -> Any:
    """The same for 1990, 1990.0, "1990" and "1990.0", as tables with a missing value write them."""
    whole = re.fullmatch(r"(-?[1-9]\d{0,17}|0)(\.0+)?", label.strip()) if isinstance(label, str) else None
    return int(whole[1]) if whole else label.strip() if isinstance(label, str) else label


def _in_order(labels: list[Any]) -> list[Any]:
    """Numbers in text sort as numbers. Labels that cannot be compared stay in order of appearance."""
    given = [label for label in labels if label is not None]
    last = [None] * (len(labels) - len(given))
    if all(isinstance(label, str) for label in given):
        return sorted(given, key=_natural) + last
    try:
        return sorted(given) + last
    except TypeError:
        return given + last


def _natural(label: str) -> list[Any]:
    if _NUMBER.fullmatch(label):
        return ["", float(label), ""]
    return [int(part) if i % 2 else part.lower() for i, part in enumerate(re.split(r"(\d{1,18})", label))]
