"""Finds the word, sense or use that a user means, or says why there is none."""

from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

from sawe.analysis.concordance import Line
from sawe.corpus.quoting import Wording
from sawe.corpus.reading import Reading
from sawe.corpus.tokenizers import WORDS, BuiltInTokenizer
from sawe.senses import queries
from sawe.senses.inventory import Inventory
from sawe.senses.queries import Use
from sawe.senses.spelling import UnknownWordError
from sawe.senses.tagging import Batcher, Sentence, as_tokens, as_words
from sawe.support.arrays import Key

type GivenUse = Sentence | tuple[Sentence, int | str] | Line


class Lookup(NamedTuple):
    """`vocabulary` is that of the word vectors, which may have grown since training."""

    inventory: Inventory
    reading: Reading
    vocabulary: Container[Key]
    min_count: int

    def use(self, sentence: Sentence, position: int | str) -> Use:
        """At a token's index, or at the one place where a word stands."""
        inventory, reading = self.inventory, self.reading
        if isinstance(sentence, str):
            passages = reading.passages(sentence, inventory.index)
        else:
            passages = [as_words(sentence := as_tokens(sentence), reading, inventory)]
        line, place, token = queries.locate(passages, position, self.spelled)

        def wording() -> Wording:
            return next(Batcher(inventory, reading, 1)([sentence])).wording()

        return Use(*queries.ids_around(inventory, line, place, self.id_of(line[place])), wording, token)

    def uses_of(self, word: int, given: Iterable[GivenUse]) -> list[Use]:
        """The uses that are `given` to teach `word`."""
        uses, spelling = [], self.inventory.words[word]
        each: Any
        for each in [given] if isinstance(given, str | Line) else given:
            if isinstance(each, Line):
                left = self._tokenize(each.left)
                each = [*left, self.spelled(each.word), *self._tokenize(each.right)], len(left)
            is_pair = (
                isinstance(each, tuple | list)
                and len(each) == 2
                and (isinstance(each, tuple) or not isinstance(each[1], str))
            )
            context, position = each if is_pair else (each, str(spelling))
            try:
                uses.append(use := self.use(context, position))
            except ValueError as error:
                raise ValueError(f"in {context!r:.100}: {error}") from None
            if use.word != word:
                raise ValueError(f"{spelling!r} does not stand at {position!r} in {context!r:.100}; check it")
        return uses

    def word_or_sense(self, text: Key) -> tuple[int, int | None]:
        """The id of a word, with the row of its sense if `text` is a key."""
        word, _, part = text.rpartition("#") if isinstance(text, str) else ("", "", "")
        if not (word and part) or text in self.inventory.index:
            return self.id_of(text), None
        row = self.row_of(
            str(text) if text in self.inventory.sv else f"{self.inventory.words[self.id_of(word)]}#{part}"
        )
        return int(self.inventory.table.words[row]), row

    def spelled(self, word: Key) -> Key:
        """The word of which this is a form. A term may have "_" for its spaces."""
        if not isinstance(word, str) or not (
            self.reading.tokenizer is WORDS or self.reading.lemmas or self.reading.terms
        ):
            return word
        for text in (word, word.replace("_", " ")) if self.reading.terms else ():
            if len(words := self._tokenize(text)) == 1 and words[0] in self.reading.keys_of_terms.values():
                return words[0]
        return self.reading.word_of(word)

    def id_of(self, word: Key) -> int:
        """Of a word in any of its forms."""
        inventory = self.inventory
        found = inventory.index.get(word)
        if found is None and (found := inventory.index.get(self.spelled(word))) is None:
            raise UnknownWordError(word, self._why_unknown(word), inventory.words)
        return found

    def _why_unknown(self, word: Key) -> str:
        if word in self.vocabulary:
            return "it was added after training, so train again"
        if word in self.inventory.sv.key_to_index:
            return "it is the key of a sense; give the word alone"
        parts = self._tokenize(str(word)) if isinstance(self.reading.tokenizer, BuiltInTokenizer) else []
        if parts and parts != [str(self.spelled(word))]:
            return f"the tokenizer cuts it into {parts}, and it is not among the terms"
        if self.min_count > 1:
            return f"it occurs fewer than {self.min_count} times in the corpus, if at all"
        return "it does not occur in the corpus"

    def row_of(self, key: str) -> int:
        """Of a sense, by its key or name."""
        if not isinstance(key, str) or key not in self.inventory.sv:
            word = str(key).rpartition("#")[0] or key
            keys = list(map(self.inventory.key_of, self.inventory.rows_of(self.id_of(word))))
            raise KeyError(f"there is no sense {key!r}; {word!r} has {keys}")
        return self.inventory.sv.get_index(key)

    def rows_to_merge(self, keys: Sequence[str | Iterable[str]]) -> list[int]:
        """Of two or more senses of one word, whose keys are given one by one or in lists."""
        if not all(isinstance(each, Iterable) for each in keys):
            raise TypeError(f"merging takes keys, as in merge_senses('bank#1', 'bank#2'), not {keys}")
        listed = [key for each in keys for key in ([each] if isinstance(each, str) else each)]
        rows = list(dict.fromkeys(map(self.row_of, listed)))
        if len(rows) < 2 or len(set(self.inventory.table.words[rows].tolist())) > 1:
            raise ValueError(f"merging takes two or more different senses of one word, not {listed}")
        return rows

    def _tokenize(self, text: str) -> list[Key]:
        return self.reading.tokens(text, self.inventory.index)
