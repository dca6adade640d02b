"""Gives the tokens of new sentences their senses, a batch at a time and in constant memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sawe.arrays import Counts, Floats, Ids, Key
from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.senses.inventory import Inventory

Sentence = str | Iterable[Key]
Tokenize = Callable[[str], Sequence[Key]]

_TOKENS_IN_BATCH = 1 << 15


class Token(NamedTuple):
    """A token and its sense. An unknown token has no `key`, and one from a token list has no offsets."""

    text: Key  # as it was written
    start: int | None
    end: int | None
    key: str | None
    name: str | None
    probability: float | None


def lines_of(sentence: Sentence, tokenize: Tokenize) -> list[Sequence[Key]]:
    """The tokens of a sentence, line by line: as in training, no context crosses a line break."""
    if isinstance(sentence, str):
        if "\n" not in sentence and "\r" not in sentence:
            return [tokenize(sentence)]
        return [tokenize(line) for line in sentence.replace("\r", "\n").split("\n") if line]
    if isinstance(sentence, bytes) or not isinstance(sentence, Iterable):
        raise TypeError(f"a sentence is a string or a list of tokens, not {sentence!r:.80}")
    return [sentence if isinstance(sentence, list) else list(sentence)]


class Batch:
    """Some sentences, with their `tokens` end to end. Those of sentence i start at `offsets[i]`."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.sentences: list[Sentence] = []
        self.tokens: list[Any] = []
        self._sentence_ends, self._line_ends = [0], [0]

    @property
    def offsets(self) -> Counts:
        """Where each sentence starts among `tokens`, and where the last ends."""
        return np.array(self._sentence_ends)

    def add(self, sentence: Sentence, tokenize: Tokenize) -> int:
        """Append a sentence. Returns the size of the batch."""
        for line in lines_of(sentence, tokenize):
            self.tokens += line
            self._line_ends.append(len(self.tokens))
        self.sentences.append(sentence)
        self._sentence_ends.append(len(self.tokens))
        return len(self.tokens) + len(self.sentences)

    def ids(self) -> tuple[Ids, Counts]:
        """Word ids with a BREAK around each line, and where each token is among them."""
        words = np.fromiter(map(self.inventory.index.get, self.tokens, repeat(UNKNOWN)), np.int32)
        ids = np.insert(words, self._line_ends, BREAK)
        return ids, np.flatnonzero(ids != BREAK)

    def decide(self, with_chances: bool = False) -> tuple[Counts, Counts, Floats]:
        """Each token's sense row or -1; which tokens had a choice; and, if asked, their probabilities."""
        inventory, (ids, positions) = self.inventory, self.ids()
        words = ids[positions]
        split = np.flatnonzero(inventory.is_split[words])
        chances = np.zeros((len(split), inventory.most_senses * with_chances), np.float32)
        rows = np.where(words >= 0, inventory.offsets[words], -1)
        rows[split] += inventory.label(ids, positions[split], chances if with_chances else None)
        return rows, split, chances

    def keys(self, key_of_row: NDArray[np.object_]) -> list[list[Key]]:
        """For each sentence, the key of each token, or the token if it is unknown."""
        rows = self.decide()[0]
        keys = key_of_row[rows].tolist()
        for unknown in np.flatnonzero(rows < 0).tolist():
            keys[unknown] = self.tokens[unknown]
        return [keys[start:stop] for start, stop in pairwise(self._sentence_ends)]

    def annotations(self, spans_of: Callable[[str], list[tuple[int, int]]] | None) -> Iterator[list[Token]]:
        """For each sentence, its `Token`s. Without `spans_of`, none has offsets."""
        rows, split, chances = self.decide(with_chances=True)
        sureness = np.ones(len(rows))
        sureness[split] = chances.max(axis=1)
        sv_keys, names = self.inventory.sv.index_to_key, self.inventory.table.names
        senses: list[tuple[Any, ...]] = [
            (sv_keys[row], name, sure) if row >= 0 else (None, None, None)
            for row, name, sure in zip(rows.tolist(), names[rows].tolist(), sureness.tolist(), strict=True)
        ]
        for sentence, (start, stop) in zip(self.sentences, pairwise(self._sentence_ends), strict=True):
            places: list[tuple[Any, ...]]
            if isinstance(sentence, str) and spans_of is not None:
                places = [(sentence[first:last], first, last) for first, last in spans_of(sentence)]
            else:
                places = [(token, None, None) for token in self.tokens[start:stop]]
            yield [Token(*place, *sense) for place, sense in zip(places, senses[start:stop], strict=True)]

    def vectors(self, soft: bool) -> Floats:
        """A row for each token: its likeliest sense's vector or, if `soft`, its senses' by probability."""
        inventory, all_vectors = self.inventory, np.asarray(self.inventory.table.vectors)
        rows, split, chances = self.decide(with_chances=soft)
        vectors = all_vectors[rows]
        vectors[rows < 0] = 0
        if soft:
            vectors[split] = 0
            first = inventory.offsets[inventory.table.words[rows[split]]]
            for sense, column in enumerate(chances.T):
                own = np.flatnonzero(column)
                vectors[split[own]] += column[own, None] * all_vectors[first[own] + sense]
        return vectors


def batches(inventory: Inventory, sentences: Iterable[Sentence], tokenize: Tokenize) -> Iterator[Batch]:
    """Batches start at one sentence and double, so that the first answer does not wait for more input."""
    batch, enough = Batch(inventory), 1
    for sentence in [sentences] if isinstance(sentences, str) else sentences:
        if (size := batch.add(sentence, tokenize)) >= enough:
            yield batch
            batch, enough = Batch(inventory), min(2 * size, _TOKENS_IN_BATCH)
    if batch.sentences:
        yield batch
