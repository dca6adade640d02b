"""The command line. A command is a function in a module of this package, listed in `COMMANDS`."""

import functools
import inspect
import io
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

import sawe
from sawe.cli import (
    concordance,
    corrections,
    demo,
    evaluate,
    export,
    groups,
    info,
    queries,
    tag,
    teaching,
    train,
)
from sawe.cli.errors import INTERRUPTED, MISUSED, complain, running
from sawe.cli.inputs import Reader
from sawe.support.progress import logger

COMMANDS: list[Callable[..., None]] = [
    demo.demo,
    train.train,
    info.info,
    queries.ambiguous,
    queries.senses,
    queries.neighbors,
    queries.explain,
    concordance.concordance,
    tag.tag,
    groups.groups,
    corrections.name,
    corrections.merge,
    corrections.collapse,
    corrections.examine,
    teaching.teach,
    teaching.correct,
    corrections.history,
    corrections.undo,
    export.export,
    export.report,
    evaluate.evaluate,
]


def make_app() -> typer.Typer:
    """All the commands."""
    settings = {"help_option_names": ["--help", "-h"], "max_content_width": 100}
    app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings=settings)
    app.callback()(_sawe)
    for command in COMMANDS:
        app.command()(_runnable(command))
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # files and pipes get UTF-8 on every system
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    given = list(sys.argv[1:] if arguments is None else arguments)
    if given[:1] in ([], ["help"]):
        given = [*given[1:2], "--help"]
    handler, level = _Notices(), logger.level
    logger.addHandler(handler)
    try:
        return int(typer.main.get_command(make_app()).main(given, "sawe", standalone_mode=False) or 0)
    except typer.Abort:
        return INTERRUPTED
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer does not export the class of its usage errors
            raise
        command_path = getattr(getattr(error, "ctx", None), "command_path", "sawe")
        message = error.format_message().rstrip(".")
        complain(f"{message}{' See' if message.endswith('?') else '; see'} `{command_path} --help`")
        return MISUSED
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def _runnable(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with the options of a `Reader` in place of its parameter `reader`, and its errors handled."""
    parameters = dict(inspect.signature(command).parameters)
    shared = inspect.signature(Reader).parameters if parameters.pop("reader", None) else {}

    @functools.wraps(command)
    def run(**given: Any) -> None:
        with running(set(given)):
            reader = {"reader": Reader(**{name: given.pop(name) for name in shared})} if shared else {}
            command(**given, **reader)

    run.__signature__ = inspect.Signature([*parameters.values(), *shared.values()])  # type: ignore[attr-defined]
    run.__annotations__ = {name: each.annotation for name, each in {**parameters, **shared}.items()}
    return run


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage() if record.args else record.msg)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"sawe {sawe.__version__}")
        raise typer.Exit


def _sawe(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the senses of the words in your text, and a vector for each.

    \b
    Examples:
      sawe train letters/ -o letters.sawe
      sawe senses letters.sawe bank
      echo "a walk on the river bank" | sawe tag letters.sawe
    """
