"""The text helpers of `gensim.utils`, with its results."""

import re
import unicodedata
from collections.abc import Iterator

from sawe.corpus.vocabulary import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

__all__ = [
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "any2unicode",
    "any2utf8",
    "deaccent",
    "simple_preprocess",
    "simple_tokenize",
    "to_unicode",
    "to_utf8",
    "tokenize",
]

_LETTERS = re.compile(r"[^\W\d]+")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """A string as it is, or bytes decoded."""
    if isinstance(text, str):
        return text
    if not isinstance(text, bytes | bytearray | memoryview):
        raise TypeError(f"expected text, not {text!r:.80}; drop missing values, and join token lists")
    return str(text, encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    """A string, or bytes in `encoding`, as UTF-8."""
    return to_unicode(text, encoding, errors).encode()


any2unicode, any2utf8 = to_unicode, to_utf8


def deaccent(text: str | bytes) -> str:
    """Without accents: "Šéf" becomes "Sef"."""
    if (text := to_unicode(text)).isascii():
        return text
    apart = unicodedata.normalize("NFD", text)
    accents = {ord(each): None for each in set(apart) if unicodedata.category(each) == "Mn"}
    return unicodedata.normalize("NFC", apart.translate(accents))


def simple_tokenize(text: str) -> Iterator[str]:
    """The runs of letters and underscores."""
    yield from _LETTERS.findall(text)


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """`simple_tokenize`, in lower case if any of three switches says so; `deacc` removes accents."""
    text = to_unicode(text, encoding, errors)
    text = text.lower() if lowercase or to_lower or lower else text
    return simple_tokenize(deaccent(text) if deacc else text)


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """The tokens in lower case that have such a length and do not start with an underscore."""
    tokens = tokenize(doc, True, deacc, errors="ignore")
    return [token for token in tokens if min_len <= len(token) <= max_len and token[0] != "_"]
