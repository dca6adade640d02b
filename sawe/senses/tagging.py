"""Gives the tokens of new sentences their senses, a batch at a time and in constant memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import BREAK
from sawe.corpus.quoting import Excerpt, Wording
from sawe.corpus.reading import Lexer, Reading
from sawe.senses.inventory import Inventory
from sawe.senses.vectors import sense_key
from sawe.support.arrays import Counts, Floats, Ids, Key, offsets_of
from sawe.support.threads import run_all

type Sentence = str | Iterable[Key]

_TOKENS_IN_BATCH = 1 << 15
_CHARACTERS_IN_TOKEN = 6
_USES_IN_TASK = 2048
MOST_THREADS = 8  # a batch has about that many tasks
_MOST_FORMS = 1 << 18  # remembered from batch to batch


def as_tokens(sentence: Iterable[Key]) -> list[Key]:
    """A copy of a token list."""
    if isinstance(sentence, bytes) or not isinstance(sentence, Iterable):
        raise TypeError(f"a sentence is a string or a list of tokens, not {sentence!r:.80}")
    return list(sentence)


def as_words(tokens: list[Key], reading: Reading, inventory: Inventory) -> list[Key]:
    """With lemmas, a token that is not a word of the model stands for its lemma."""
    if reading.lemmas:
        return [token if token in inventory.index else reading.word_of(token) for token in tokens]
    return tokens


def keys_of(inventory: Inventory, names: bool) -> NDArray[np.object_]:
    """The key of each sense; with `names`, "word#name" for those that have one."""
    if not names:
        return inventory.keys
    keys, table = inventory.keys.copy(), inventory.table
    for row in np.flatnonzero(table.names).tolist():
        keys[row] = sense_key(inventory.words[table.words[row]], table.names[row])
    return keys


class Batch:
    """Some sentences as word `ids`, with a BREAK between passages.

    The tokens are at `positions` among them, and those of sentence i start at `offsets[i]`. `spell` gives
    the tokens that have some indexes, and `wording` the text. `spans` are within each sentence, if those
    are strings.
    """

    def __init__(
        self,
        inventory: Inventory,
        sentences: Sequence[Any],
        ids: Ids,
        offsets: Counts,
        spell: Callable[[Counts], Iterable[Key]],
        wording: Callable[[], Wording],
        workers: int,
        spans: Counts | None = None,
    ) -> None:
        self.inventory, self.sentences, self.ids, self.spans = inventory, sentences, ids, spans
        self.offsets, self.spell, self.wording, self.workers = offsets, spell, wording, workers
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
        contexts = Contexts(self.ids, self.positions[split], self._excerpts_at)

        def label(part: slice) -> None:
            out = probabilities[part] if with_probabilities else None
            rows[split[part]] += inventory.label(contexts[part], out)

        parts = [slice(start, start + _USES_IN_TASK) for start in range(0, len(split), _USES_IN_TASK)]
        if len(parts) > 1 and self.workers > 1 and not inventory.is_slow[words].any():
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

    def vectors(self, soft: bool) -> Floats:
        """A row for each token: its likeliest sense's vector or, if `soft`, its senses' by probability."""
        (tokens, rows, weights), all_vectors = self.mixture(soft), np.asarray(self.inventory.table.vectors)
        vectors = np.zeros((len(self.words), all_vectors.shape[1]), np.float32)
        senses = rows - self.inventory.offsets[self.words[tokens]]
        for sense in range(senses.max(initial=-1) + 1):  # so that no token stands twice in one addition
            own = senses == sense
            vectors[tokens[own]] += weights[own, None] * all_vectors[rows[own]]
        return vectors

    def _excerpts_at(self, positions: Counts) -> list[Excerpt]:
        return self.wording().excerpts(np.searchsorted(self.positions, positions))


class Batcher:
    """Turns sentences into a `Batch`. It remembers the forms that it has met."""

    def __init__(self, inventory: Inventory, reading: Reading, workers: int) -> None:
        self.inventory, self.reading, self.workers = inventory, reading, workers
        self._lexer, self._ids = Lexer(reading), np.full(1, BREAK, np.int32)

    def of_tokens(self, lines: Sequence[list[Key]]) -> Batch:
        """For token lists."""
        tokens, offsets = list(chain.from_iterable(lines)), offsets_of(list(map(len, lines)))
        words = as_words(tokens, self.reading, self.inventory)
        ids = np.insert(self.inventory.ids_of(words), offsets, BREAK)

        def spell(at: Counts) -> Iterable[Key]:
            return map(words.__getitem__, at.tolist())

        def wording() -> Wording:
            return Wording.of(ids == BREAK, None, lambda: tokens)

        return Batch(self.inventory, lines, ids, offsets, spell, wording, self.workers)

    def of_strings(self, sentences: Sequence[str], marked: str | None = None) -> Batch:
        """For strings. `marked` is their text, with a newline after each, if it is already prepared."""
        if len(self._ids) > _MOST_FORMS:
            self._lexer, self._ids = Lexer(self.reading), self._ids[:1]
        if marked is None:
            prepare, index = self.reading.prepare, self.inventory.index
            marked = "\n".join(
                [*(each if each.isprintable() else prepare(each, index) for each in sentences), ""]
            )
        (numbers, spans), words = self._lexer.cut(marked, with_spans=True), self._lexer.words
        self._ids = np.append(self._ids, self.inventory.ids_of(words[len(self._ids) :]))
        starts, tokens = offsets_of([len(each) + 1 for each in sentences]), numbers[numbers > 0]
        offsets = np.searchsorted(spans[:, 0], starts)
        own_spans, forms = spans - np.repeat(starts[:-1], np.diff(offsets))[:, None], self._lexer.forms

        def spell(at: Counts) -> Iterable[Key]:
            return map(words.__getitem__, tokens[at].tolist())

        def wording() -> Wording:
            return Wording.of(numbers == 0, (marked, spans), lambda: map(forms.__getitem__, tokens))

        ids = self._ids.take(numbers)
        return Batch(self.inventory, sentences, ids, offsets, spell, wording, self.workers, own_spans)

    def __call__(self, sentences: Iterable[Sentence]) -> Iterator[Batch]:
        """Batches start at one sentence and double, so that the first answer does not wait for more input."""
        enough = 1
        for is_text, run in groupby(sentences, lambda sentence: isinstance(sentence, str)):
            make, waiting, size = self.of_strings if is_text else self.of_tokens, list[Any](), 0
            for sentence in run:
                waiting.append(sentence if is_text else as_tokens(sentence))
                size += len(waiting[-1]) // (_CHARACTERS_IN_TOKEN if is_text else 1) + 1
                if size >= enough:
                    yield make(waiting)
                    waiting, size, enough = [], 0, min(2 * size, _TOKENS_IN_BATCH)
            if waiting:
                yield make(waiting)
