"""Labelled documents, read once and kept as the sense of each token."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any, cast

import numpy as np

from sawe.analysis.labels import FileLabeller, FileLabels, in_order, plain, top_of, value_of
from sawe.corpus.documents import FilesAt, passages_of, refuse_file_names
from sawe.corpus.files import Files
from sawe.corpus.numbered import BREAK, UNKNOWN, Corpus, WordIds
from sawe.corpus.readers import Texts, Unwrap
from sawe.corpus.spill import Spill
from sawe.corpus.tables import Table
from sawe.files.streams import name_of
from sawe.senses.inventory import Inventory
from sawe.senses.tagging import Batch, Sentence
from sawe.support.arrays import Counts, Ids
from sawe.support.progress import Progress

type Documents = Iterable[Sentence | os.PathLike[str]] | os.PathLike[str] | Files | Texts
type Labels = Iterable[Any] | FileLabels | None
type Labelled = Iterator[tuple[Iterable[Sentence], Any]]  # the passages of each document, and its label

_N_STRETCHES, _STRETCH_LENGTHS = 200, (50, 2000)  # tokens


class Tagged:
    """`text` has the word of each token, and `uses_of` finds senses. `groups` has the labels, in order."""

    def __init__(
        self,
        inventory: Inventory,
        batches: Callable[[Iterable[Sentence]], Iterator[Batch]],
        documents: Labelled,
        width: int | None,
    ) -> None:
        numbers: dict[Any, int] = {}
        spellings: dict[Any, Any] = {}  # a group goes by the first spelling of its label
        waiting: deque[int] = deque()  # the documents of the sentences that are being tagged
        groups: list[int] = []

        def sentences() -> Iterator[Sentence]:
            for document, (passages, given) in enumerate(documents):
                label = plain(given, width)
                groups.append(numbers.setdefault(spellings.setdefault(value_of(label), label), len(numbers)))
                for passage in passages:
                    waiting.append(document)
                    yield passage

        self._spill, counts = Spill(), np.zeros(len(inventory.words), np.int64)
        starts, owners = [np.arange(0)], [np.arange(0)]
        with Progress("counting senses", None) as progress:
            for batch in batches(sentences()):
                own, rows = np.array([waiting.popleft() for _ in batch.sentences]), batch.decide()[0]
                own = own[batch.sentence_of_token()]
                firsts = np.flatnonzero(np.diff(own, prepend=-1))
                starts.append(len(self) + batch.positions[firsts])
                owners.append(own[firsts])
                coded = np.zeros(len(batch.ids) + 1, np.int32)
                coded[batch.positions] = rows - BREAK
                self._spill.append(coded.tobytes())
                np.add.at(counts, batch.words[rows >= 0], 1)
                progress.advance(len(rows))
        if not counts.any():
            raise ValueError("the documents hold no word of the model's vocabulary; check that they are text")
        self.groups = in_order(numbers)
        self._starts, self._documents = np.concatenate(starts), np.concatenate(owners)
        self._groups = np.argsort([numbers[group] for group in self.groups])[groups]
        self.n_documents = np.bincount(self._groups[np.unique(self._documents)], minlength=len(numbers))
        words = np.concatenate([[BREAK, UNKNOWN], inventory.table.words]).astype(np.int32)
        self.text = WordIds(cast(Corpus, self), words, counts)  # sampling needs only `numbers` and a length

    def __len__(self) -> int:
        return self._spill.size // 4

    def numbers(self, start: int, stop: int) -> Ids:
        """As `Corpus.numbers`: 0 ends a passage, 1 is an unknown token, and the senses follow."""
        return np.frombuffer(self._spill.read(4 * start, 4 * stop), np.int32)

    def uses_of(self, rows: range) -> tuple[Counts, Counts]:
        """The position of each use of these senses, and which of them it has."""
        found = [np.zeros((2, 0), np.int64)]
        for start in range(0, len(self), 1 << 20):
            senses = self.numbers(start, start + (1 << 20)) - np.int32(rows.start - BREAK)
            places = np.flatnonzero(senses.view(np.uint32) < len(rows))
            found.append(np.array([start + places, senses[places]]))
        positions, labels = np.hstack(found)
        return positions, labels

    def places(self, positions: Counts) -> tuple[Counts, Counts]:
        """The group and document at each. In a group of one document, stretches of it count as documents."""
        documents = self._documents[np.searchsorted(self._starts, positions, "right") - 1]
        length = np.clip(len(self) // _N_STRETCHES, *_STRETCH_LENGTHS)
        groups, stretches = self._groups[documents], len(self._groups) + positions // length
        return groups, np.where(self.n_documents[groups] > 1, documents, stretches)


def labelled(documents: Documents, labels: Labels, files_at: FilesAt, unwrap: Unwrap) -> Labelled:
    """Each file, string or row of a table is a document."""
    given: Any = files_at(documents) if isinstance(documents, os.PathLike) else documents
    if isinstance(given, Files) and (labels is None or isinstance(labels, Mapping)):
        yield from _by_file(given, labels, unwrap)
        return
    if isinstance(given, Table):
        given = (text for text, _ in given.records())
    if isinstance(given, Texts):
        labels, given = given.names if labels is None else labels, given.texts
    if isinstance(labels, Mapping) and isinstance(given, Iterable) and not isinstance(given, str):
        paths = list(given)
        if all(isinstance(path, os.PathLike) for path in paths):
            yield from (pair for path in paths for pair in _by_file(files_at(path), labels, unwrap))
            return
    for name, each in (("documents", given), ("labels", labels)):
        if isinstance(each, str | Mapping) or not isinstance(each, Iterable) or hasattr(each, "columns"):
            raise TypeError(
                f"{name} must be a list or a column, with a label for each document (or pass a Table with "
                f"a group, or a Path with labels by file name), not {type(each).__name__}"
            )
    refuse_file_names(given)
    end: Any = object()
    for n_pairs, (document, label) in enumerate(
        zip_longest(given, cast(Iterable[Any], labels), fillvalue=end)
    ):
        if document is end or label is end:
            fewer, more = ("documents", "labels") if document is end else ("labels", "documents")
            raise ValueError(f"there are {n_pairs:,} {fewer} and more {more}; give each document one label")
        if isinstance(document, os.PathLike):
            yield from ((passages, label) for passages, _ in _by_file(files_at(document), None, unwrap))
        else:
            yield [document], label


def labels_of_files(text: Files, labels: FileLabels | None) -> list[Any]:
    """From `labels`; or else the folders and files directly in a single folder, or each path as given."""
    if labels is not None:
        return list(map(FileLabeller(labels), (file.path for file in text.files)))
    is_one_folder = len(text.paths) == 1 and len(text.files) > 1
    return [top_of(file.name) if is_one_folder else name_of(file.given) for file in text.files]


def _by_file(text: Files, labels: FileLabels | None, unwrap: Unwrap) -> Labelled:
    for file, label in zip(text.files, labels_of_files(text, labels), strict=True):
        if isinstance(text, Table):
            is_own = text.group is not None and labels is None
            yield from (([cell], own if is_own else label) for cell, own in text.records_of(file))
        else:
            yield passages_of(text.chunks_of(file, unwrap)), label
