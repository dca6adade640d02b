"""The two built-in tokenizers, and the wrapper that gives a user's function the same calls."""

import unicodedata
from collections.abc import Callable, Iterable
from itertools import pairwise

from sawe.corpus._text import CLASSES, Scanner
from sawe.support.checks import one_of

type TokenizerChoice = str | Callable[[str], Iterable[str]]

_LONGEST_GAP = 100  # characters that a function may leave out between two tokens


def _classify_for_words(character: str) -> int:
    category = unicodedata.category(character)[0]
    if category in "LN" or character == "_":
        return CLASSES["letter"]
    return CLASSES["mark" if category == "M" else "newline" if character in "\n\0" else "space"]


def _classify_for_whitespace(character: str) -> int:
    if character in "\n\0":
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


class CustomTokenizer:
    """A user's function from a line to its tokens."""

    name, normalise = "custom", str

    def __init__(self, function: Callable[[str], Iterable[str]]) -> None:
        self.function = function

    def __call__(self, text: str) -> list[str]:
        tokens = self.function(text)
        if isinstance(tokens, str):
            raise TypeError("the tokenizer returned a string; it must return a list of tokens")
        return list(tokens)


type Tokenizer = BuiltInTokenizer | CustomTokenizer

WORDS = BuiltInTokenizer("words", _classify_for_words, _fold)
WHITESPACE = BuiltInTokenizer("whitespace", _classify_for_whitespace, str)


def find_tokenizer(choice: TokenizerChoice) -> Tokenizer:
    """The tokenizer for a name or a function."""
    if isinstance(choice, BuiltInTokenizer | CustomTokenizer):
        return choice
    if callable(choice):
        return CustomTokenizer(choice)
    one_of("tokenizer", choice, (WORDS.name, WHITESPACE.name))
    return WORDS if choice == WORDS.name else WHITESPACE


def aligned(text: str, tokens: list[str], start: int) -> list[tuple[int, int]]:
    """Where a function's tokens stand in `text`, counted from `start`. One that is not there is empty."""
    haystack, spans, at = lower if len(lower := text.lower()) == len(text) else text, [], 0
    needles = [str(token).lower() if haystack is lower else str(token) for token in tokens]

    def find(needle: str, after: int) -> int:
        return haystack.find(needle, after, after + len(needle) + _LONGEST_GAP)

    for needle, following in pairwise([*needles, ""]):
        found = find(needle, at)
        # A token that was rewritten may happen to stand further on, past the next.
        overtakes = found > at + 1 and following and 0 <= find(following, at) < found
        if found < 0 or (overtakes and find(following, found + len(needle)) < 0):
            spans.append((start + at, start + at))
        else:
            spans.append((start + found, start + (at := found + len(needle))))
    return spans
