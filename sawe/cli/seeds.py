"""Reads the files that --seeds and --terms name."""

import json
from collections import Counter
from typing import Any

from sawe.files.text import TextDecodeError, open_text
from sawe.senses.seeds import Seeds, check_seeds
from sawe.support.messages import Message

_EXAMPLE = '{"bank": {"river": "shore water", "money": "loan cash"}}'


def read_seeds(path: str | None) -> Seeds | None:
    """The seeds in a JSON file."""
    if path is None:
        return None
    text = read_utf8(path, "seeds")
    try:
        seeds: Seeds = json.loads(text, object_pairs_hook=_without_repeats)
        check_seeds(seeds)
    except json.JSONDecodeError as error:
        remedy = f"seeds must be JSON, with straight double quotes and no last comma, as in {_EXAMPLE}"
        raise ValueError(f"{path}, line {error.lineno}: {error.msg}; {remedy}") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {str(error).replace(chr(39), chr(34))}") from None
    if not seeds:
        raise ValueError(f"{path} has no seeds; write them as in {_EXAMPLE}")
    return seeds


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep only the last."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"{name!r} is given {count} times; join them into one")
    return dict(pairs)


def read_terms(path: str | None) -> list[str]:
    """The terms in a file that has one on each line."""
    if path is None:
        return []
    terms = [line.strip() for line in read_utf8(path, "terms").splitlines() if line.strip()]
    if odd := next((term for term in terms if "\t" in term or term.startswith('"')), None):
        raise ValueError(f"{path} has the line {odd!r:.80}; write one term on each line, with nothing else")
    if not terms:
        raise ValueError(f"{path} has no terms; write one on each line")
    return terms


def read_utf8(path: str, what: str) -> str:
    """A small file of the user's, without byte-order marks."""
    try:
        with open_text(path) as file:
            text = file.read()
    except TextDecodeError as error:  # --encoding is the corpus's
        raise ValueError(Message(error.args[-1].problem, f"save the {what} as UTF-8")) from None
    if "\0" in text:
        raise ValueError(f"{path} holds zero bytes; save the {what} as UTF-8")
    return text.replace("\ufeff", "")
