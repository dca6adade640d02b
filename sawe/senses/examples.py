"""A few uses of each sense: where they lie on its word's map and, for some, their wording.

This is the only corpus text that a model holds, so it is saved apart from the model.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sawe.corpus._text import characters_at
from sawe.corpus.numbered import Corpus
from sawe.corpus.quoting import quote
from sawe.files.archive import Archive, fingerprint, pack_keys, unpack_keys
from sawe.support.arrays import Bytes, Counts, Floats, Mask, Take, offsets_of, ranges, take_copy

_COLUMNS = ("rows", "points", "spans", "marks", "sources", "lines")


class Example(str):
    """Part of a passage of the corpus. The word is `self[start:end]`, and `source` names the document."""

    start: int
    end: int
    source: str
    line: int | None  # in that file, from 1
    point: tuple[float, float]  # on the word's map

    @property
    def citation(self) -> str:
        """The source, with the line if there is one."""
        return self.source if self.line is None else f"{self.source}:{self.line}"


class Picks(NamedTuple):
    """Uses chosen from a corpus, in order of sense and then most typical first."""

    rows: Counts  # of the sense table
    points: Floats
    positions: Counts  # in the corpus; -1 for a use that is not to be quoted


@dataclass(frozen=True, eq=False)
class Examples:
    """Uses sorted by the row of their sense."""

    rows: Counts
    points: Floats
    spans: Counts  # within `text`; empty for a use that is only on the map
    marks: Counts
    sources: Counts  # within `documents`
    lines: Counts  # 0 if the document is no file
    text: Bytes
    documents: list[str]

    @classmethod
    def none(cls) -> Examples:
        """No examples."""
        single, pairs = np.zeros(0, np.int64), np.zeros((0, 2), np.int64)
        return cls(single, pairs.astype(np.float32), pairs, pairs, single, single, np.zeros(0, np.uint8), [])

    @classmethod
    def quoted(cls, picks: Picks, corpus: Corpus) -> Examples:
        """`picks`, with their wording from `corpus`."""
        order = np.flatnonzero(picks.positions >= 0)
        order = order[np.argsort(picks.positions[order], kind="stable")]
        spans, marks = np.zeros((2, len(picks.rows), 2), np.int64)
        sources, lines = np.zeros((2, len(picks.rows)), np.int64)
        documents: dict[str, int] = {}
        text, n_done = bytearray(), 0
        for quotes in quote(corpus, picks.positions[order]):
            own = order[n_done : (n_done := n_done + len(quotes.texts))]
            encoded = [each.encode("utf-8", "replace") for each in quotes.texts]  # lone surrogates become "?"
            bounds = len(text) + offsets_of(list(map(len, encoded)))
            spans[own, 0], spans[own, 1], marks[own] = bounds[:-1], bounds[1:], quotes.marks
            sources[own] = documents.setdefault(quotes.document, len(documents))
            lines[own] = quotes.lines
            text += b"".join(encoded)
        return cls(
            picks.rows,
            picks.points,
            spans,
            marks,
            sources,
            lines,
            np.frombuffer(text, np.uint8),
            [*documents],
        )

    def followed_by(self, other: Examples, first_row: int) -> Examples:
        """With `other`, whose senses have been appended to the table from `first_row` on."""
        moved = replace(
            other,
            rows=other.rows + first_row,
            spans=other.spans + len(self.text),
            sources=other.sources + len(self.documents),
        )
        columns = {n: np.concatenate([getattr(self, n), getattr(moved, n)]) for n in (*_COLUMNS, "text")}
        return Examples(**columns, documents=self.documents + other.documents)

    def moved(self, new_rows: Counts, take: Take = take_copy) -> Examples:
        """After the sense in each row has gone to `new_rows[row]`, or been dropped if that is -1."""
        rows = new_rows[self.rows]
        rank = np.arange(len(rows)) - np.searchsorted(self.rows, self.rows)  # merged senses take turns
        order = np.argsort(rows * len(rows) + rank, kind="stable")[np.count_nonzero(rows < 0) :]
        columns: dict[str, Any] = {name: take(getattr(self, name), order) for name in _COLUMNS[1:]}
        return replace(self, rows=take(rows, order), **columns)

    def of_rows(self, rows: Counts) -> Examples:
        """Those of these rising `rows`, which are numbered afresh."""
        starts, stops = np.searchsorted(self.rows, [rows, rows + 1])
        uses = ranges(starts, stops - starts)
        columns: dict[str, Any] = {
            name: a[uses] for name, a in vars(self).items() if name not in ("text", "documents")
        }
        columns["rows"] = np.repeat(np.arange(len(rows)), stops - starts)
        return replace(self, **columns).compact()

    def compact(self) -> Examples:
        """Without the text and the sources of uses that have gone."""
        sizes, text = np.diff(self.spans).ravel(), self.text.data
        kept = b"".join([text[start:stop] for start, stop in self.spans[sizes > 0].tolist()])
        bounds, sources = offsets_of(sizes), np.zeros_like(self.sources)
        cited, sources[sizes > 0] = np.unique(self.sources[sizes > 0], return_inverse=True)
        return replace(
            self,
            spans=np.column_stack([bounds[:-1], bounds[1:]]),
            text=np.frombuffer(kept, np.uint8),
            sources=sources,
            documents=[self.documents[each] for each in cited.tolist()],
        )

    def are_capitalised(self, uses: Counts) -> Mask:
        """Whether the word starts with a capital, in each of these quoted uses."""
        starts = characters_at(self.text, self.spans[uses], self.marks[uses, 0])
        fours = self.text.take(starts[:, None] + np.arange(4), mode="clip").view(np.uint32).ravel()
        distinct, places = np.unique(fours, return_inverse=True)
        initials = (each.decode("utf-8", "replace")[:1] for each in distinct.view("S4").tolist())
        return np.fromiter(map(str.isupper, initials), bool)[places]

    def points_of(self, row: int) -> Floats:
        """The uses of a sense on its word's map."""
        return self.points[slice(*np.searchsorted(self.rows, [row, row + 1]))]

    def of(self, row: int) -> list[Example]:
        """The different quotations of a sense."""
        first, last = np.searchsorted(self.rows, [row, row + 1]).tolist()
        uses = first + np.flatnonzero(np.diff(np.asarray(self.spans)[first:last]))
        columns = self.spans, self.marks, self.sources, self.lines, self.points
        found, text = [], self.text.data
        for (start, stop), marks, source, line, point in zip(
            *(np.asarray(column)[uses].tolist() for column in columns), strict=True
        ):
            found.append(example := Example(text[start:stop], "utf-8", "replace"))
            (example.start, example.end), example.point = marks, tuple(point)
            example.source, example.line = self.documents[source], line or None
        return list(dict.fromkeys(found))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The arrays that `from_archive` reads."""
        columns = {name: getattr(self, name) for name in (*_COLUMNS, "text")}
        return {**columns, "documents": pack_keys(self.documents)}

    def fingerprint(self) -> str:
        """By this a model knows its own examples."""
        return fingerprint(self.arrays().values())

    @classmethod
    def from_archive(cls, archive: Archive, n_senses: int) -> Examples:
        """The examples in `archive`, checked."""
        rows = archive.array("rows", np.int64, (None,))
        documents = unpack_keys(archive.array("documents", np.uint8, (None,)))
        examples = cls(
            rows,
            archive.array("points", np.float32, (len(rows), 2)),
            archive.array("spans", np.int64, (len(rows), 2)),
            archive.array("marks", np.int64, (len(rows), 2)),
            archive.array("sources", np.int64, (len(rows),)),
            archive.array("lines", np.int64, (len(rows),)) if archive.version > 1 else np.zeros_like(rows),
            archive.array("text", np.uint8, (None,)),
            list(map(str, documents)),
        )
        (starts, stops), sources = examples.spans.T, examples.sources
        archive.require(
            {
                "the examples are not in the order of the model's senses": (rows >= 0)
                & (rows < n_senses)
                & (np.diff(rows, prepend=0) >= 0),
                "an example lies outside the text": (starts >= 0)
                & (starts <= stops)
                & (stops <= len(examples.text)),
                "an example names a document that is not there": (starts == stops)
                | ((sources >= 0) & (sources < len(documents))),
            }
        )
        return examples
