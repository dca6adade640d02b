"""Senses as rows of a table, sorted by word."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe._kernels import WIDEST_LANES, cluster
from sawe.clusterers.base import Decision
from sawe.files.archive import Archive, State, pack_keys, unpack_keys
from sawe.senses.seeds import check_name
from sawe.support.arrays import Bytes, Counts, Floats, Ids, Take, objects, offsets_of, ranges, take_copy
from sawe.support.checks import whole_number

N_KEYWORDS = 10


class Kind(IntEnum):
    """What a split word is: the senses of all but the first are seldom meanings. The values are saved."""

    WORD = 0
    NAME = 1
    NUMBER = 2
    ONE_DOCUMENT = 3


@dataclass(frozen=True, eq=False)
class SenseTable:
    """The kernels trust these invariants, which `from_archive` checks:

    `words` never falls, and has each word from 1 to 64 times; `sizes` sums to the representatives.
    """

    words: Ids
    numbers: Ids  # the part of a key after "#"
    counts: Counts
    log_priors: Floats
    keywords: Ids  # padded with -1
    names: NDArray[np.object_]  # None where the user has given none
    forms: NDArray[np.object_]  # its commonest spellings, a line each; empty if that is only the word
    confidences: Floats  # that its word has several senses; negative where nothing has said
    kinds: Bytes  # of its word; see `Kind`
    encoders: Bytes  # of its word, as a place in `Inventory.encoders`
    widths: Ids  # of that encoder's vectors
    vectors: Floats
    sizes: Counts  # how many representatives each sense has; the only sense of a word needs none
    representatives: Floats  # cut into rows of WIDEST_LANES, as encoders differ in width
    biases: Floats

    @classmethod
    def blank(cls, words: Ids | Counts, vectors: Floats, width: int, encoder: int = 0) -> SenseTable:
        """A row for each of `words`, with nothing known but its vector. Uses have `width` columns."""
        n = len(words)
        return cls(
            words=words.astype(np.int32),
            numbers=np.zeros(n, np.int32),
            counts=np.zeros(n, np.int64),
            log_priors=np.zeros(n, np.float32),
            keywords=np.full((n, N_KEYWORDS), -1, np.int32),
            names=np.full(n, None, object),
            forms=np.full(n, "", object),
            confidences=np.full(n, -1, np.float32),
            kinds=np.zeros(n, np.uint8),
            encoders=np.full(n, encoder, np.uint8),
            widths=np.full(n, width, np.int32),
            vectors=vectors.astype(np.float32, copy=False),
            sizes=np.zeros(n, np.int64),
            representatives=np.zeros((0, WIDEST_LANES), np.float32),
            biases=np.zeros(0, np.float32),
        )

    @classmethod
    def joined(cls, tables: Sequence[SenseTable]) -> SenseTable:
        """The rows of `tables`, one after another."""
        return cls(*(np.concatenate([getattr(table, f.name) for table in tables]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.words)

    def take(self, rows: Counts, take: Take = take_copy) -> SenseTable:
        """These rows, by default as a copy."""
        places = {
            name: ranges(offsets_of(sizes)[rows], sizes[rows])
            for name, sizes in (("biases", self.sizes), ("representatives", self._lanes()))
        }
        return SenseTable(**{name: take(own, places.get(name, rows)) for name, own in vars(self).items()})

    def offsets(self) -> Counts:
        """The senses of the table's i-th word are the rows from offsets[i] to offsets[i + 1]."""
        return np.append(np.flatnonzero(np.diff(self.words, prepend=-1)), len(self))

    def decider(self, decision: Decision, encoder: int) -> cluster.Decider:
        """The kernel that chooses among the senses of one encoder. It knows the table's i-th word as i."""
        is_own, representatives, biases = self.encoders == encoder, self.representatives, self.biases
        if self.sizes[~is_own].any():
            representatives = representatives[np.repeat(is_own, self._lanes())]
            biases = biases[np.repeat(is_own, self.sizes)]
        representatives = representatives.reshape(-1, self.widths[is_own.argmax()])
        offsets = self.offsets(), offsets_of(self.sizes * is_own)
        return cluster.Decider(*offsets, representatives, biases, self.log_priors, **decision._asdict())

    def _lanes(self) -> Counts:
        return self.sizes * (self.widths // WIDEST_LANES)

    def state(self) -> State:
        """The names by row, and the other columns under the names that `from_archive` reads."""
        names = {str(row): name for row, name in enumerate(self.names.tolist()) if name is not None}
        columns = vars(self) | {"forms": pack_keys(self.forms.tolist())}
        return names, {f"senses.{n}": column for n, column in columns.items() if n not in ("names", "widths")}

    @classmethod
    def from_archive(
        cls, archive: Archive, names: dict[str, str], n_words: int, vector_size: int, widths: list[int]
    ) -> SenseTable:
        """The table in `archive`, checked."""

        def column(name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
            return archive.array(f"senses.{name}", dtype, shape)

        words = column("words", np.int32, None)
        n, biases = len(words), column("biases", np.float32, None)
        encoders = column("encoders", np.uint8, n)
        table = cls(
            words=words,
            numbers=column("numbers", np.int32, n),
            counts=column("counts", np.int64, n),
            log_priors=column("log_priors", np.float32, n),
            keywords=column("keywords", np.int32, n, N_KEYWORDS),
            names=np.full(n, None, object),
            forms=objects(list(map(str, unpack_keys(column("forms", np.uint8, None))))),
            confidences=column("confidences", np.float32, n),
            kinds=column("kinds", np.uint8, n),
            encoders=encoders,
            widths=np.array(widths, np.int32)[encoders],
            vectors=column("vectors", np.float32, n, vector_size),
            sizes=column("sizes", np.int64, n),
            representatives=column("representatives", np.float32, None, WIDEST_LANES),
            biases=biases,
        )
        for row, name in names.items():
            table.names[whole_number("a named row", int(row), 0, n - 1)] = check_name(name)
        offsets, steps = table.offsets(), np.diff(words)
        checks = {
            "the senses do not cover the words in order": n > 0
            and offsets[0] == 0
            and np.array_equal(words[offsets[:-1]], np.arange(n_words)),
            "a word has too many senses": np.diff(offsets).max(initial=0) <= cluster.MOST_SENSES,
            "the sense numbers of a word do not rise": (np.diff(table.numbers)[steps == 0] > 0).all(),
            "a count or number is negative": (table.counts >= 0).all() and (table.numbers >= 0).all(),
            "the kind of a word is unknown": (table.kinds <= max(Kind)).all(),
            "the forms do not match the senses": len(table.forms) == n,
            "a keyword is not a word": ((table.keywords >= -1) & (table.keywords < n_words)).all(),
            "the representatives do not add up": ((table.sizes >= 0) & (table.sizes <= len(biases))).all()
            and table.sizes.sum() == len(biases)
            and table.sizes @ table.widths == table.representatives.size,
            "the senses of a word have different encoders": (np.diff(encoders)[steps == 0] == 0).all(),
        }
        archive.require(checks)
        return table
