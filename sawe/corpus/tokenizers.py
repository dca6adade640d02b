"""The two built-in tokenizers, and the wrapper that gives a user's function the same calls."""

import unicodedata
from collections.abc import Callable, Iterable

from sawe.corpus._text import CLASSES, Scanner
from sawe.support.checks import one_of

TokenizerChoice = str | Callable[[str], Iterable[str]]


def _classify_for_words(character: str) -> int:
    category = unicodedata.category(character)[0]
    if category in "LN" or character == "_":
        return CLASSES["letter"]
    return CLASSES["mark" if category == "M" else "newline" if character == "\n" else "space"]


def _classify_for_whitespace(character: str) -> int:
    if character == "\n":
        return CLASSES["newline"]
    # Joining files leaves byte-order marks inside the text.
    return CLASSES["space" if character.isspace() or character == "\ufeff" else "letter"]


def _fold(form: str) -> str:
    return form.lower() if form.isascii() else unicodedata.normalize("NFC", form.lower())


class BuiltInTokenizer:
    """A compiled scanner finds tokens as they are written, and `normalise` makes a word of each."""

    def __init__(self, name: str, classify: Callable[[str], int], normalise: Callable[[str], str]) -> None:
        self.name, self.scanner, self.normalise = name, Scanner(classify), normalise

    def __call__(self, text: str) -> list[str]:
        return list(map(self.normalise, self.scanner.split(text)))

    def __reduce__(self) -> tuple[Callable[[str], Tokenizer], tuple[str]]:
        return find_tokenizer, (self.name,)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token starts and ends in `text`."""
        return [(start, end) for start, end in self.scanner.spans(text).tolist() if end > start]


class CustomTokenizer:
    """A user's function from a line to its tokens."""

    name = "custom"

    def __init__(self, function: Callable[[str], Iterable[str]]) -> None:
        self.function = function

    def __call__(self, text: str) -> list[str]:
        tokens = self.function(text)
        if isinstance(tokens, str):
            raise TypeError("the tokenizer returned a string; it must return a list of tokens")
        return list(tokens)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Not available: the function does not say where its tokens came from."""
        raise ValueError("character offsets need a built-in tokenizer, 'words' or 'whitespace'")


Tokenizer = BuiltInTokenizer | CustomTokenizer

WORDS = BuiltInTokenizer("words", _classify_for_words, _fold)
WHITESPACE = BuiltInTokenizer("whitespace", _classify_for_whitespace, str)


def find_tokenizer(choice: TokenizerChoice) -> Tokenizer:
    """The tokenizer for a name or a function."""
    if isinstance(choice, Tokenizer):
        return choice
    if callable(choice):
        return CustomTokenizer(choice)
    one_of("tokenizer", choice, (WORDS.name, WHITESPACE.name))
    return WORDS if choice == WORDS.name else WHITESPACE
