"""Turns whatever goes wrong into one line, in the terms of the command that is running, and an exit code."""

import os
import shlex
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import typer

from sawe.support.messages import Message, Option, UsageError
from sawe.support.printing import printable

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141  # the last two are 128 + the signal, as in a shell

# What the library raises for bad input. Anything else is a defect, and keeps its traceback.
_INPUT_ERRORS = (
    OSError,
    ValueError,
    TypeError,
    LookupError,
    RuntimeError,
    MemoryError,
    ImportError,
    FloatingPointError,
)
_options: ContextVar[Collection[str]] = ContextVar("options", default=())


def complain(message: object) -> None:
    """Write one line to standard error."""
    print(f"sawe: {printable(explain(message))}", file=sys.stderr)


def explain(error: object) -> str:
    """The text of an error or message, with the remedies that the running command has options for."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    last = error.args[-1] if isinstance(error, Exception) and error.args else error
    if isinstance(last, Message):
        return last.worded(_as_flag)
    return str(last if type(error) is KeyError else error) or type(error).__name__


@contextmanager
def running(options: Collection[str]) -> Iterator[None]:
    """Ends a command that has these `options` in a message and an exit code, where it would have raised."""
    with _options.set(options):
        try:
            try:
                yield
            finally:
                sys.stdout.flush()
        except typer.Exit:
            raise
        except BrokenPipeError:
            _drop_output()
            raise typer.Exit(PIPE_CLOSED) from None
        except KeyboardInterrupt:
            raise typer.Exit(INTERRUPTED) from None
        except _INPUT_ERRORS as error:
            complain(error)
            try:
                sys.stdout.flush()
            except OSError:
                _drop_output()
            raise typer.Exit(MISUSED if isinstance(error, UsageError) else FAILED) from None


def _as_flag(option: Option) -> str | None:
    name, value = option.name.removeprefix("--").replace("_", "-"), option.value
    if name.replace("-", "_") not in _options.get():
        return None
    if value is None or isinstance(value, bool):
        return f"--no-{name}" if value is False else f"--{name}"
    if isinstance(value, Mapping):
        value = [f"{pattern}={each}" for pattern, each in value.items()]
    values = value if isinstance(value, list) else ["tab" if value == "\t" else value]
    return " ".join(f"--{name} {shlex.quote(str(each))}" for each in values)


def _drop_output() -> None:
    """Python flushes once more as it exits, and would report the same failure."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
