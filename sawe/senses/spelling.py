"""What a user may have meant by a word that is unknown or rare."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from sawe.support.arrays import Key


class UnknownWordError(KeyError):
    """A word is not in the vocabulary. The message gives the reason and near spellings."""

    def __init__(self, word: object, reason: str = "", vocabulary: Sequence[Key] = ()) -> None:
        super().__init__(word)
        self.word, self.reason, self._vocabulary = word, reason, vocabulary

    @property
    def near_spellings(self) -> list[str]:
        """Words of the vocabulary that may have been meant."""
        return near_spellings(self.word, self._vocabulary)

    def __str__(self) -> str:
        near = ", ".join(self.near_spellings)
        return f"{self.word!r} is not in the vocabulary: {self.reason}" + (
            near and f". Near spellings: {near}"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.word, self.reason, self.near_spellings)


def near_spellings(word: object, vocabulary: Sequence[Key]) -> list[str]:
    """Up to five other words, nearest first. Case and accents make no difference."""
    given, alike = _skeleton(str(word)[:50]), dict[str, list[str]]()
    for each in vocabulary:
        if isinstance(each, str) and abs(len(each) - len(given)) <= 3 and each != word:
            alike.setdefault(_skeleton(each), []).append(each)
    return [each for near in get_close_matches(given, alike, 5, 0.75) for each in alike[near]][:5]


def _skeleton(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
