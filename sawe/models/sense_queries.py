"""What a trained `SenseWord2Vec` answers. None of it changes the model, so any thread may ask."""

import difflib
import operator
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from sawe.arrays import Counts, Floats, Ids, Key
from sawe.checks import check_topn, one_of
from sawe.contexts.sampling import embed_windows
from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.corpus.tokenizers import WHITESPACE, WORDS, BuiltInTokenizer
from sawe.groups import Documents, GroupShares
from sawe.models.sense_settings import SenseSettings
from sawe.senses.inventory import Inventory
from sawe.senses.measures import METRICS, ambiguities, sense_similarity
from sawe.senses.sense import Sense, Senses
from sawe.senses.tagging import Batch, Sentence, Token, batches, keys_of, lines_of
from sawe.senses.vectors import SenseVectors


class UnknownWordError(KeyError):
    """A word is not in the vocabulary. The message gives the reason and near spellings."""

    def __init__(self, word: object, reason: str = "", vocabulary: Sequence[Key] = ()) -> None:
        super().__init__(word)
        self.word, self.reason, self._vocabulary = word, reason, vocabulary

    @property
    def near_spellings(self) -> list[str]:
        """Words of the vocabulary that may have been meant."""
        given = str(self.word)[:50].lower()
        words = (w for w in self._vocabulary if isinstance(w, str) and abs(len(w) - len(given)) <= 2)
        return difflib.get_close_matches(given, list(words), 5, 0.75)

    def __str__(self) -> str:
        near = ", ".join(self.near_spellings)
        return f"{self.word!r} is not in the vocabulary: {self.reason}" + (
            near and f". Near spellings: {near}"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.word, self.reason, self.near_spellings)


class SenseQueries(SenseSettings):
    """A context is a list of tokens or a string. A use in it is named by its position or by the word."""

    @property
    def sv(self) -> SenseVectors:
        """The sense vectors, under keys such as "bank#0"."""
        return self._senses.sv

    def senses(self, word: Key) -> Senses:
        """The senses of `word`, in the order of their keys. There is always at least one.

        Raises
        ------
        UnknownWordError
            A `KeyError` that gives the reason and near spellings.
        """
        inventory = self._senses
        return Senses(Sense(inventory, row) for row in inventory.rows_of(self._id_of(word)))

    def disambiguate(self, tokens: Sentence, position: int | str) -> Floats:
        """The probability of each sense of one word in its context, in the order of `senses`.

        Parameters
        ----------
        tokens
            A list of tokens, or a string for the model's tokenizer.
        position
            The index of the token or, if it stands there once, the word.
        """
        inventory = self._senses
        ids, centre, _ = self._window(inventory, tokens, position)
        return _chances(inventory, ids, np.array([centre])).ravel()

    def explain(
        self, tokens: Sentence, position: int | str, topn: int | None = 10
    ) -> list[tuple[Key, float]]:
        """The context words that decided `disambiguate`, strongest first.

        Each comes with the log odds that the likeliest sense loses when the word is hidden; a word that
        speaks for another sense has a negative one. A word with one sense has nothing to explain.
        """
        inventory = self._senses
        ids, centre, _ = self._window(inventory, tokens, position)
        words = np.unique(np.delete(ids, centre))
        if not inventory.is_split[ids[centre]]:
            return []
        words = words[words >= 0]
        variants = np.vstack([ids, np.where(ids == words[:, None], np.int32(UNKNOWN), ids)])
        variants[:, centre] = ids[centre]
        variants = np.pad(variants, ((0, 0), (0, 1)), constant_values=BREAK)
        chances = _chances(inventory, variants.ravel(), centre + variants.shape[1] * np.arange(len(variants)))
        best = int(chances[0].argmax())
        odds = np.log(chances[:, best] + 1e-37) - np.log(np.delete(chances, best, 1).sum(axis=1) + 1e-37)
        effects = odds[0] - odds[1:]
        order = np.argsort(-effects, kind="stable")[: check_topn(topn)]
        return [(inventory.words[words[i]], float(effects[i])) for i in order]

    def tag(self, sentences: Iterable[Sentence], names: bool = False) -> Iterator[list[Key]]:
        """For each sentence, lazily, the `sv` key of each token. Unknown tokens are left as they are.

        With `names`, a sense that has a name is written "word#name".
        """
        keys = keys_of(self._senses, names)
        return chain.from_iterable(batch.keys(keys) for batch in self._batches(sentences))

    def annotate(self, sentences: Iterable[Sentence]) -> Iterator[list[Token]]:
        """`tag` in full: each token's text, character offsets, key, name and probability.

        Offsets are into the string as given. Token lists and a tokenizer of the user's own have none.
        """
        spans_of = self.tokenizer.spans if isinstance(self.tokenizer, BuiltInTokenizer) else None
        return chain.from_iterable(batch.annotations(spans_of) for batch in self._batches(sentences))

    def token_vectors(self, sentence: Sentence, soft: bool = True) -> Floats:
        """A vector for each token, of shape (n_tokens, vector_size); zero for an unknown one.

        It is the mean of the word's senses by their probability here or, unless `soft`, the likeliest.
        """
        return next(self._batches([sentence])).vectors(soft)

    def context_vectors(self, uses: Iterable[tuple[Sentence, int | str]]) -> Floats:
        """The ICE of each `(tokens, position)`, one a row, for a clusterer to work on directly."""
        inventory = self._senses
        reach = inventory.contexts.reach
        found = [self._window(inventory, *use)[:2] for use in uses]
        windows = np.full((len(found), 2 * reach + 1), BREAK, np.int32)
        for window, (ids, centre) in zip(windows, found, strict=True):
            window[reach - centre :][: len(ids)] = ids
        return embed_windows(inventory.contexts, windows)[0]

    def similarity_in_context(
        self, tokens_a: Sentence, i: int | str, tokens_b: Sentence, j: int | str, metric: str = "avgSimC"
    ) -> float:
        """How alike two words are, each in its context.

        `metric` is "avgSimC" (the cosines of their senses, weighted by probability), "localSim" (of the
        likeliest two), "avgSim" or "maxSim" (over all pairs), or "globalSim" (of the word vectors).
        """
        one_of("metric", metric, METRICS)
        inventory = self._senses
        uses = self._window(inventory, tokens_a, i), self._window(inventory, tokens_b, j)
        if metric == "globalSim":
            return float(self._wv.similarity(*(inventory.words[word] for *_, word in uses)))
        first, second = (inventory.table.vectors[inventory.rows_of(word)] for *_, word in uses)
        in_a, in_b = (_chances(inventory, ids, np.array([centre]))[0] for ids, centre, _ in uses)
        return sense_similarity(metric, first, second, (in_a, in_b))

    def most_ambiguous(self, topn: int | None = 20, min_count: int = 0) -> list[tuple[Key, float]]:
        """The words with several senses, most distinct first.

        The score is the mean cosine distance between the senses of two of the word's uses, so it is high
        when senses lie far apart and none of them takes nearly all uses.
        """
        inventory = self._senses
        scores, counts = ambiguities(inventory), np.bincount(inventory.table.words, inventory.table.counts)
        words = np.flatnonzero(inventory.is_split[:-2] & (counts >= min_count))
        words = words[np.argsort(-scores[words], kind="stable")]
        return [(inventory.words[word], float(scores[word])) for word in words[: check_topn(topn)]]

    def shares_by_group(self, documents: Documents, labels: Iterable[Any] | None = None) -> GroupShares:
        """Count the senses in `documents` by their `labels`, such as years; or in a `Table` by its `group`.

        The result gives a `table` and a `plot` for any word, and the words that are `most_shifted`.
        """
        return GroupShares(self._senses, self._batches, self.senses, documents, labels)

    def _batches(self, sentences: Iterable[Sentence]) -> Iterator[Batch]:
        return batches(self._senses, sentences, self.tokenizer or WHITESPACE, self.workers)

    def _spelled(self, word: Key) -> Key:
        """As the tokenizer would have written it."""
        return WORDS.normalise(word) if self.tokenizer is WORDS and isinstance(word, str) else word

    def _id_of(self, word: Key) -> int:
        inventory = self._senses
        found = inventory.index.get(word)
        if found is None and (found := inventory.index.get(self._spelled(word))) is None:
            raise UnknownWordError(word, self._why_unknown(word), inventory.words)
        return found

    def _why_unknown(self, word: Key) -> str:
        if word in self._wv.key_to_index:
            return "it was added after training, so train again"
        if word in self.sv.key_to_index:
            return "it is the key of a sense; give the word alone"
        parts = self.tokenizer(str(word)) if isinstance(self.tokenizer, BuiltInTokenizer) else []
        if parts and parts != [str(self._spelled(word))]:
            return f"the tokenizer cuts it into {parts}"
        if self.effective_min_count > 1:
            return f"it occurs fewer than {self.effective_min_count} times in the corpus, if at all"
        return "it does not occur in the corpus"

    def _window(self, inventory: Inventory, sentence: Sentence, position: int | str) -> tuple[Ids, int, int]:
        """The word ids around a use, where it is among them, and its word."""
        line, place = self._locate(lines_of(sentence, self._tokenize), position)
        reach = inventory.contexts.reach
        first = max(place - reach, 0)
        ids = np.fromiter(
            map(inventory.index.get, line[first : place + reach + 1], repeat(UNKNOWN)), np.int32
        )
        ids[place - first] = word = self._id_of(line[place])
        return ids, place - first, word

    def _locate(self, lines: list[Sequence[Key]], position: int | str) -> tuple[Sequence[Key], int]:
        if isinstance(position, str):
            spellings = position, self._spelled(position)
            places = [i for i, token in enumerate(chain.from_iterable(lines)) if token in spellings]
            if not places:
                raise ValueError(f"{position!r} is not a token of this context")
            if len(places) > 1:
                raise ValueError(f"{position!r} stands at the positions {places}; give the one that you mean")
            position = places[0]
        place, n_tokens = operator.index(position), sum(map(len, lines))
        if not -n_tokens <= place < n_tokens:
            raise IndexError(f"position {place} is outside a context of {n_tokens} tokens")
        place %= n_tokens
        for line in lines:
            if place < len(line):
                break
            place -= len(line)
        return line, place


def _chances(inventory: Inventory, ids: Ids, positions: Counts) -> Floats:
    """The probabilities for several uses of one word."""
    chances = np.empty((len(positions), len(inventory.rows_of(ids[positions[0]]))), np.float32)
    inventory.label(ids, positions, chances)
    return chances
