"""Turns whatever goes wrong into one line, in the terms of the command line, and an exit code."""

import functools
import os
import re
import sys
from collections.abc import Callable
from typing import Any

import typer

from sawe.printing import printable

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141  # the last two are 128 + the signal, as in a shell

# What the library raises for bad input. Anything else is a defect, and keeps its traceback.
_INPUT_ERRORS = (OSError, ValueError, TypeError, LookupError, RuntimeError, MemoryError, ImportError)

_PHRASES = {
    " (Word2Vec takes it through LineSentence)": "",
    "; read word2vec files with KeyedVectors.load_word2vec_format": "; `sawe train` makes one",
    "pass it again: load(path, tokenizer=function)": "it can read text only from Python",
    "pass it as checkpoint= to": "give it to `sawe train --checkpoint` to",
    "call .train() first": "`sawe train` makes one that has",
    "clusterer, unless an object,": "--clusterer",
    "quotes=False": "--no-quotes",
    "pass vectors": "pass --vectors",
}
_ANY = (
    "alpha|clusterer|delimiter|encoding|epochs|granularity|max_final_vocab|min_count|negative|sample|seed|"
    "sense_epochs|tokenizer|vector_size|window|workers|max_words"
)
_SETTING = re.compile(
    rf"""(?<![\w/.-])(?:
        '[^']*'|"[^"]*"  # quoted text is the user's
        |(?P<assigned>{_ANY})=(?:'(?P<word>\w[\w-]*)')?
        |(?P<named>{_ANY})(?=\ (?:must\ be|was|is\ an\ option|is\ \d)\b)
        |(?:(?<=lower\ )|(?<=raise\ )|(?<=set\ )|(?<=,\ )|(?<=or\ ))(?P<advised>{_ANY})(?![\w/]|\.\w)
    )""",
    re.VERBOSE,
)


class UsageError(Exception):
    """The arguments do not go together."""


def complain(message: object) -> None:
    """Write one line to standard error."""
    print(f"sawe: {printable(message)}", file=sys.stderr)


def explain(error: BaseException) -> str:
    """The message of `error`, with options in place of Python's arguments."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    message = str(error.args[0] if type(error) is KeyError else error) or type(error).__name__
    for phrase, replacement in _PHRASES.items():
        message = message.replace(phrase, replacement)
    return _SETTING.sub(_as_option, message)


def _as_option(match: re.Match[str]) -> str:
    name = match["assigned"] or match["named"] or match["advised"]
    if not name:
        return match[0]
    return f"--{name.replace('_', '-')}" + (f" {match['word'] or ''}" if match["assigned"] else "")


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """`command`, ending in a message and an exit code where it would have raised."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            try:
                command(**arguments)
            finally:
                sys.stdout.flush()
        except typer.Exit:
            raise
        except BrokenPipeError:
            _drop_output()
            raise typer.Exit(PIPE_CLOSED) from None
        except KeyboardInterrupt:
            raise typer.Exit(INTERRUPTED) from None
        except UsageError as error:
            complain(error)
            raise typer.Exit(MISUSED) from None
        except _INPUT_ERRORS as error:
            complain(explain(error))
            try:
                sys.stdout.flush()
            except OSError:
                _drop_output()
            raise typer.Exit(FAILED) from None

    return run


def _drop_output() -> None:
    """Python flushes once more as it exits, and would report the same failure."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
