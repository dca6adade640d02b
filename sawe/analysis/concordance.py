"""Every use of a word or a sense, as keyword in context."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from html import escape
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from sawe.analysis.labels import FileLabeller, FileLabels, in_order, plain, top_of, value_of
from sawe.analysis.sheets import csv_row
from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import Corpus, WordIds
from sawe.corpus.quoting import quote
from sawe.files.atomic import StrPath
from sawe.files.streams import extension_of, name_of, write_binary
from sawe.senses.inventory import Inventory
from sawe.senses.uses import decide, uses_of
from sawe.support.arrays import Counts, Floats, Ids
from sawe.support.printing import printable
from sawe.vectors.cosine import unit

ORDERS = ("position", "typical", "doubt", "left", "right")
LABEL = "label"  # the column of a saved concordance that is left for the user
_N_SHOWN = 40
_USES_AT_ONCE = 1 << 15


class Line(NamedTuple):
    """One use. `left + word + right` is part of its passage, and `line` is None if `file` is no file."""

    left: str
    word: str
    right: str
    key: str
    name: str | None
    probability: float
    file: str
    line: int | None
    group: Any

    def __str__(self) -> str:
        return self.left + self.word + self.right


class Concordance(list[Line]):
    """A list of `Line`, which prints with the word in one column. `pandas.DataFrame` takes it."""

    def save(self, path: StrPath) -> None:
        """Write a .csv or .tsv file, atomically, with an empty column "label" for `sawe teach` to read."""
        check_sheet_name(path)
        delimiter = ",\t"[extension_of(name_of(path)) == ".tsv"]
        with write_binary(path) as file:
            # Excel reads a file as UTF-8 only if it has the mark.
            file.write(csv_row([LABEL, *Line._fields], delimiter).encode("utf-8-sig"))
            file.writelines(csv_row(["", *line], delimiter).encode() for line in self)

    def aligned(self, width: int = 120) -> Iterator[str]:
        """Each line as text of about `width` columns."""
        notes = [printable(f"{_sense_of(line)} {line.probability:4.0%}  {_cited(line)}") for line in self]
        taken = max(map(len, notes), default=0) + max((len(line.word) for line in self), default=0)
        side = max((width - taken - 2) // 2, 20)
        for line, note in zip(self, notes, strict=True):
            left, right = _fitted(line.left[::-1], side)[::-1], _fitted(line.word + line.right, side + 8)
            yield f"{left}{right}  {note}"

    def __repr__(self) -> str:
        return "\n".join([*Concordance(self[:_N_SHOWN]).aligned(), self._size()])

    def _repr_html_(self) -> str:
        rows = (
            f'<tr><td style="text-align:right">{escape(line.left)}</td><th>{escape(line.word)}</th>'
            f'<td style="text-align:left">{escape(line.right)}</td><td>{escape(_sense_of(line))}</td>'
            f"<td>{line.probability:.0%}</td><td>{escape(_cited(line))}</td></tr>"
            for line in self[:_N_SHOWN]
        )
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table><p>{self._size()}</p>'

    def _size(self) -> str:
        first = f", of which these are the first {_N_SHOWN}" * (len(self) > _N_SHOWN)
        return f"{len(self):,} use{'s' * (len(self) != 1)}{first}"


def check_sheet_name(path: StrPath) -> None:
    """Refuse a name under which a spreadsheet would not open the file."""
    if extension_of(name_of(path)) not in (".csv", ".tsv"):
        raise ValueError(f"{name_of(path)} would not open as a spreadsheet; end its name in .csv or .tsv")


def concordance_of(
    inventory: Inventory, text: WordIds, word: int, row: int | None, sort: str, groups: Mapping[str, Any]
) -> Concordance:
    """The uses of `word`; only those of the sense in `row`, if one is given."""
    if not text.counts[word]:
        return Concordance()
    uses = uses_of(inventory, text, word)
    labels, probabilities = decide(inventory, uses.contexts)
    rows = inventory.offsets[word] + labels
    chosen = np.argsort(uses.positions)
    chosen = chosen if row is None else chosen[rows[chosen] == row]
    lines = lines_at(inventory, text, uses.positions[chosen], rows[chosen], probabilities[chosen], groups)
    if sort in ("left", "right"):
        step = -1 if sort == "left" else 1
        lines.sort(key=lambda line: re.findall(r"\w+", _folded(getattr(line, sort)))[::step])
    elif sort != "position" and lines:
        typical = _typicality(inventory, uses.contexts[chosen], labels[chosen]) * probabilities[chosen]
        order = np.lexsort((typical, probabilities[chosen]) if sort == "doubt" else (-typical,))
        lines[:] = [lines[place] for place in order.tolist()]
    return lines


def lines_at(
    inventory: Inventory,
    text: WordIds,
    positions: Counts,
    rows: Counts,
    probabilities: Floats,
    groups: Mapping[str, Any],
) -> Concordance:
    """The uses at these rising `positions`, which have the senses in `rows`."""
    key_of, names = cache(inventory.key_of), inventory.table.names
    senses, lines = zip(rows.tolist(), probabilities.tolist(), strict=True), Concordance()
    for file, texts, marks, numbers in quote(text.corpus, positions):
        for quoted, (start, end), number in zip(texts, marks.tolist(), numbers.tolist(), strict=True):
            (row, probability), parts = next(senses), (quoted[:start], quoted[start:end], quoted[end:])
            sense = key_of(row), names[row], round(probability, 4)
            lines.append(Line(*parts, *sense, file, number or None, groups[file]))
    return lines


def groups_of_sources(corpus: Corpus, labels: FileLabels | None, width: int | None) -> dict[str, Any]:
    """The group of all that lines may cite. A table's rows and `Texts` cite their groups."""
    are_files = {piece.document: piece.line > 0 for piece in corpus.pieces}
    label_of = None if labels is None else FileLabeller(labels)
    return {
        source: plain(label_of(source) if label_of else top_of(source) if is_file else source, width)
        for source, is_file in are_files.items()
    }


def in_groups(lines: Concordance, wanted: Any, known: Iterable[Any]) -> Concordance:
    """The lines of one group, or of a list of them."""
    values = {value_of(each): each for each in known}
    asked = wanted if isinstance(wanted, list | tuple | set | range) else [wanted]
    chosen = {value_of(plain(each)) for each in asked}
    if not chosen & values.keys() or (chosen - values.keys() and not isinstance(wanted, range)):
        shown = ", ".join(map(str, in_order(values.values())[:20]))
        raise ValueError(f"there is no group {wanted!r:.80}; choose among {shown}")
    return Concordance(line for line in lines if value_of(line.group) in chosen)


def _typicality(inventory: Inventory, contexts: Contexts, labels: Ids) -> Floats:
    """Each use's cosine with the mean of its sense, less if it has little context."""
    parts = [slice(start, start + _USES_AT_ONCE) for start in range(0, len(labels), _USES_AT_ONCE)]
    members = np.eye(labels.max() + 1, dtype=np.float32)
    sums: Any = sum(members[labels[part]].T @ inventory.encode(contexts[part]).vectors for part in parts)
    means, found = unit(sums), np.zeros(len(labels), np.float32)
    for part in parts:  # encoded again, so that a common word needs no more memory than its windows
        vectors, evidence, _ = inventory.encode(contexts[part])
        found[part] = (vectors * means[labels[part]]).sum(axis=1) * evidence / (0.1 + evidence)
    return found


def _fitted(text: str, width: int) -> str:
    """Cut or filled to `width` columns of a terminal."""
    text = printable(text)
    if text.isascii():
        return text[:width].ljust(width)
    sizes = (
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )
    ends = [end for end in accumulate(sizes, initial=0) if end <= width]
    return text[: len(ends) - 1] + " " * (width - ends[-1])


def _folded(text: str) -> str:
    """Without case and accents, as a dictionary sorts."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))


def _sense_of(line: Line) -> str:
    return line.key if line.name is None else f"{line.key} ({line.name})"


def _cited(line: Line) -> str:
    return line.file if line.line is None else f"{line.file}:{line.line}"
