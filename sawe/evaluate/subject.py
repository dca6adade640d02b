"""The model under test, and how a benchmark's text is put into its words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sawe.corpus.tokenizers import WHITESPACE, WORDS
from sawe.evaluate.files import Use
from sawe.models import KeyedVectors, SenseWord2Vec
from sawe.support.arrays import Floats, Key


class Context(NamedTuple):
    """A use in the model's own tokens, or as text that is cut into those."""

    tokens: list[Key] | str
    position: int


def vectors_of(model: Any) -> KeyedVectors:
    """The word vectors of a model; vectors are returned as they are."""
    vectors = getattr(model, "wv", model)
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(
            f"expected one of sawe's models or its KeyedVectors, not {model!r:.80}; load it first"
        )
    return vectors


class Subject:
    """A `SenseWord2Vec`; or a `Word2Vec` or `KeyedVectors`, in which every word has one sense."""

    def __init__(self, model: Any) -> None:
        self.vectors = vectors_of(model)
        self.model = model if isinstance(model, SenseWord2Vec) else None
        self._tokenizer = (self.model and self.model.tokenizer) or WHITESPACE

    def spelling(self, word: str) -> str | None:
        """`word` as the model knows it, if it does."""
        forms: tuple[str, ...] = (word, WORDS.normalise(word))[:: -1 if self._tokenizer is WORDS else 1]
        if (
            self.model
            and (self.model.lemmas or self.model.terms)
            and len(own := self.model.tokenize(word)) == 1
        ):
            forms = (*forms, str(own[0]))
        return next((form for form in forms if form in self.vectors.key_to_index), None)

    def context(self, use: Use) -> Context | None:
        """None if the word is unknown."""
        if (word := self.spelling(use.word)) is None:
            return None
        left, text = self._tokens(use.left), " ".join(use)
        tokens = [*left, word, *self._tokens(use.right)]
        is_read = self.model and self.model.inventory.transformers and self.model.tokenize(text) == tokens
        return Context(text if is_read else tokens, len(left))

    def sense_vectors(self, word: Key) -> Floats:
        """A row for each sense of a known word."""
        if self.model is None:
            return np.array([self.vectors[word]])
        return np.array([sense.vector for sense in self.model.senses(word)])

    def probabilities(self, context: Context) -> Floats:
        """The probability of each sense."""
        return np.ones(1, np.float32) if self.model is None else self.model.disambiguate(*context)

    def sense(self, context: Context | None) -> int:
        """The likeliest sense. An unknown word has one."""
        return 0 if context is None else int(self.probabilities(context).argmax())

    def _tokens(self, text: str) -> Sequence[Key]:
        if self.model and self._tokenizer is not WHITESPACE:
            return self.model.tokenize(text)
        # Nothing tells how token lists were made, so the vocabulary decides on case and punctuation.
        tokens: list[Key] = []
        for chunk in text.split():
            known = self.spelling(chunk)
            tokens += WORDS(chunk) if known is None else [known]
        return tokens
