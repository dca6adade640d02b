"""The command line. Each command is a function in a module of this package."""

import io
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

import sawe
from sawe.cli import corrections, demo, evaluate, export, groups, info, queries, tag, train
from sawe.cli.errors import INTERRUPTED, MISUSED, complain, guarded
from sawe.progress import logger

COMMANDS: tuple[Callable[..., None], ...] = (
    *(
        demo.demo,
        train.train,
        info.info,
        queries.ambiguous,
        queries.senses,
        queries.neighbors,
        queries.explain,
    ),
    *(tag.tag, groups.groups, corrections.name, corrections.merge, corrections.collapse, corrections.examine),
    *(export.export, export.report, evaluate.evaluate),
)


def make_app() -> typer.Typer:
    """All the commands."""
    settings = {"help_option_names": ["--help", "-h"], "max_content_width": 100}
    app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings=settings)
    app.callback()(_sawe)
    for command in COMMANDS:
        app.command()(guarded(command))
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
        if not hasattr(
            error, "format_message"
        ):  # the class of usage errors differs between versions of typer
            raise
        command_path = getattr(getattr(error, "ctx", None), "command_path", "sawe")
        message = error.format_message().rstrip(".")
        complain(f"{message}{' See' if message.endswith('?') else '; see'} `{command_path} --help`")
        return MISUSED
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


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
