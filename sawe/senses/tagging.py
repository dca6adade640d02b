"""Gives the tokens of new sentences their senses, a batch at a time and in constant memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sawe.corpus._text import Numbering
from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.corpus.tokenizers import BuiltInTokenizer
from sawe.senses.inventory import Inventory
from sawe.senses.vectors import sense_key
from sawe.support.arrays import Counts, Floats, Ids, Key, offsets_of
from sawe.support.threads import run_all

type Sentence = str | Iterable[Key]
type Tokenize = Callable[[str], Sequence[Key]]

_TOKENS_IN_BATCH = 1 << 15
_CHARACTERS_IN_TOKEN = 6
_USES_IN_TASK = 2048
MOST_THREADS = 8  # a batch has about that many tasks
_MOST_FORMS = 1 << 18  # remembered from batch to batch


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


def keys_of(inventory: Inventory, names: bool) -> NDArray[np.object_]:
    """The key of each sense; with `names`, "word#name" for those that have one."""
    if not names:
        return inventory.keys
    keys, table = inventory.keys.copy(), inventory.table
    for row in np.flatnonzero(table.names).tolist():
        keys[row] = sense_key(inventory.words[table.words[row]], table.names[row])
    return keys


class Batch:
    """Some sentences as word `ids`, with a BREAK between lines.

    The tokens are at `positions` among them, and those of sentence i start at `offsets[i]`.
    `spell` gives the tokens that have some indexes.
    """

    def __init__(
        self,
        inventory: Inventory,
        sentences: Sequence[Sentence],
        ids: Ids,
        offsets: Counts,
        spell: Callable[[Counts], Iterable[Key]],
        workers: int,
    ) -> None:
        self.inventory, self.sentences, self.ids = inventory, sentences, ids
        self.offsets, self.spell, self.workers = offsets, spell, workers
        self.positions = np.flatnonzero(ids != BREAK)
        self.words = ids[self.positions]

    def sentence_of_token(self) -> Counts:
        """For each token, the index of its sentence."""
        return np.repeat(np.arange(len(self.sentences)), np.diff(self.offsets))

    def decide(self, with_probabilities: bool = False) -> tuple[Counts, Counts, Floats]:
        """Each token's sense row or -1; which tokens had a choice; and, if asked, their probabilities."""
        inventory, words = self.inventory, self.words
        split = np.flatnonzero(inventory.is_split[words])
        probabilities = np.zeros((len(split), inventory.most_senses * with_probabilities), np.float32)
        rows = np.where(words >= 0, inventory.offsets[words], -1)

        def label(part: slice) -> None:
            out = probabilities[part] if with_probabilities else None
            rows[split[part]] += inventory.label(self.ids, self.positions[split[part]], out)

        parts = [slice(start, start + _USES_IN_TASK) for start in range(0, len(split), _USES_IN_TASK)]
        if len(parts) > 1 and self.workers > 1:
            run_all(label, parts, min(self.workers, MOST_THREADS, os.cpu_count() or 1))
        else:
            label(slice(None))
        return rows, split, probabilities

    def likeliest(self) -> tuple[Counts, Floats]:
        """Each token's sense row or -1, and the probability of that sense."""
        rows, split, probabilities = self.decide(with_probabilities=True)
        sureness = np.ones(len(rows), np.float32)
        sureness[split] = probabilities.max(axis=1)
        return rows, sureness

    def mixture(self, soft: bool) -> tuple[Counts, Counts, Floats]:
        """`(token, sense row, weight)` for the likeliest sense of known tokens or, if `soft`, for all."""
        rows, split, probabilities = self.decide(with_probabilities=soft)
        if soft:
            rows[split] = -1
        whole, (uses, senses) = np.flatnonzero(rows >= 0), np.nonzero(probabilities)
        return (
            np.append(whole, split[uses]),
            np.append(rows[whole], self.inventory.offsets[self.words[split[uses]]] + senses),
            np.append(np.ones(len(whole), np.float32), probabilities[uses, senses]),
        )

    def keys(self, key_of_row: NDArray[np.object_]) -> list[list[Key]]:
        """For each sentence, the key of each token, or the token if it is unknown."""
        rows = self.decide()[0]
        keys, unknown = key_of_row.take(rows), np.flatnonzero(rows < 0)
        keys[unknown] = np.fromiter(self.spell(unknown), object, len(unknown))
        return [keys[start:stop].tolist() for start, stop in pairwise(self.offsets.tolist())]

    def annotations(self, spans_of: Callable[[str], list[tuple[int, int]]] | None) -> Iterator[list[Token]]:
        """For each sentence, its `Token`s. Without `spans_of`, none has offsets."""
        rows, sureness = self.likeliest()
        keys, names = self.inventory.keys[rows].tolist(), self.inventory.table.names[rows].tolist()
        senses: list[tuple[Any, ...]] = list(zip(keys, names, sureness.tolist(), strict=True))
        for unknown in np.flatnonzero(rows < 0).tolist():
            senses[unknown] = None, None, None
        for sentence, (start, stop) in zip(self.sentences, pairwise(self.offsets.tolist()), strict=True):
            places: list[tuple[Any, ...]]
            if isinstance(sentence, str) and spans_of is not None:
                places = [(sentence[first:last], first, last) for first, last in spans_of(sentence)]
            else:
                places = [(token, None, None) for token in self.spell(np.arange(start, stop))]
            yield list(map(Token._make, map(tuple.__add__, places, senses[start:stop])))

    def vectors(self, soft: bool) -> Floats:
        """A row for each token: its likeliest sense's vector or, if `soft`, its senses' by probability."""
        (tokens, rows, weights), all_vectors = self.mixture(soft), np.asarray(self.inventory.table.vectors)
        vectors = np.zeros((len(self.words), all_vectors.shape[1]), np.float32)
        senses = rows - self.inventory.offsets[self.words[tokens]]
        for sense in range(senses.max(initial=-1) + 1):  # so that no token stands twice in one addition
            own = senses == sense
            vectors[tokens[own]] += weights[own, None] * all_vectors[rows[own]]
        return vectors


class Batcher:
    """Turns sentences into a `Batch`. Strings are cut and looked up in compiled code where that can be."""

    def __init__(self, inventory: Inventory, tokenize: Tokenize, workers: int) -> None:
        self.inventory, self.tokenize, self.workers = inventory, tokenize, workers
        self._forget_forms()

    def __call__(self, sentences: Sequence[Any]) -> Batch:
        if isinstance(self.tokenize, BuiltInTokenizer) and all(map(isinstance, sentences, repeat(str))):
            return self._of_strings(sentences, self.tokenize)
        cut = [lines_of(sentence, self.tokenize) for sentence in sentences]
        lines = list(chain.from_iterable(cut))
        tokens, line_ends = list(chain.from_iterable(lines)), offsets_of(list(map(len, lines)))
        words = np.fromiter(map(self.inventory.index.get, tokens, repeat(UNKNOWN)), np.int32, len(tokens))
        ids, offsets = np.insert(words, line_ends, BREAK), line_ends[offsets_of(list(map(len, cut)))]
        return Batch(
            self.inventory,
            sentences,
            ids,
            offsets,
            lambda at: map(tokens.__getitem__, at.tolist()),
            self.workers,
        )

    def _forget_forms(self) -> None:
        self._numbering, self._words, self._ids = Numbering(), [""], np.full(1, BREAK, np.int32)

    def _of_strings(self, sentences: Sequence[str], tokenizer: BuiltInTokenizer) -> Batch:
        if len(self._words) > _MOST_FORMS:
            self._forget_forms()
        text = "\n".join([*sentences, ""]).replace("\r", "\n")
        numbers, words = self._numbering.number_text(text, tokenizer.scanner), self._words
        if new := list(map(tokenizer.normalise, self._numbering.forms[len(words) :])):
            new_ids = np.fromiter(map(self.inventory.index.get, new, repeat(UNKNOWN)), np.int32)
            self._ids = np.append(self._ids, new_ids)
            words += new
        starts, ends = tokenizer.scanner.spans(text).T
        offsets = np.searchsorted(starts[ends > starts], offsets_of([len(each) + 1 for each in sentences]))
        tokens = numbers[numbers > 0]
        ids = self._ids.take(numbers)
        return Batch(
            self.inventory,
            sentences,
            ids,
            offsets,
            lambda at: map(words.__getitem__, tokens[at].tolist()),
            self.workers,
        )


def batches(
    inventory: Inventory, sentences: Iterable[Sentence], tokenize: Tokenize, workers: int
) -> Iterator[Batch]:
    """Batches start at one sentence and double, so that the first answer does not wait for more input."""
    make_batch, size, enough = Batcher(inventory, tokenize, workers), 0, 1
    waiting: list[Sentence] = []
    for sentence in [sentences] if isinstance(sentences, str) else sentences:
        if isinstance(sentence, str):
            size += len(sentence) // _CHARACTERS_IN_TOKEN + 1
        else:  # copied now, as the caller may reuse it
            sentence = list(lines_of(sentence, tokenize)[0])
            size += len(sentence) + 1
        waiting.append(sentence)
        if size >= enough:
            yield make_batch(waiting)
            waiting, size, enough = [], 0, min(2 * size, _TOKENS_IN_BATCH)
    if waiting:
        yield make_batch(waiting)
