"""The arguments that several commands share."""

import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from sawe.cli.errors import FAILED, complain, explain
from sawe.support.messages import UsageError

STREAM = "-"  # standard input or output


def known_encoding(name: str) -> str:
    """`name`, if Python has that codec."""
    try:
        "".encode(name)
    except LookupError, ValueError:
        raise UsageError(f"{name!r} is no text encoding; try utf-8, cp1252 or utf-16") from None
    return name


Model = Annotated[str, typer.Argument(metavar="MODEL", help="A file that `sawe train` wrote.")]
ModelOrVectors = Annotated[str, typer.Argument(metavar="MODEL", help="A model, or a file of word vectors.")]
Words = Annotated[list[str], typer.Argument(metavar="WORD")]
Corpus = Annotated[
    list[str] | None,
    typer.Argument(metavar="CORPUS", help="Files and folders; - or none for standard input."),
]
SeedsFile = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help='Senses to use as given, in JSON: {"bank": {"river": "shore water", ...}}.'
    ),
]
CorpusOption = Annotated[
    list[str], typer.Option(metavar="PATH", help="A file, folder or -; may be repeated.")
]
GroupColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column or field with labels.")]
Metadata = Annotated[str | None, typer.Option(metavar="FILE", help="A table with a row for each file.")]
FileColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of --metadata with file names. [default: file]")
]
Bin = Annotated[int | None, typer.Option(min=1, metavar="N", help="Join whole numbers, such as years, by N.")]
OutputOrStream = Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Top = Annotated[int, typer.Option("--top", "-n", min=1, metavar="N", help="How many to list.")]
MinCount = Annotated[int, typer.Option(min=0, metavar="N", help="Leave out words with fewer uses.")]
TokenizerName = Annotated[
    str | None, typer.Option(metavar="NAME", help="words, whitespace, or module:function.")
]
EncoderName = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A transformer's Hub name or folder: better senses, slowly."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace the output, whatever it holds.")]
Examples = Annotated[
    bool | None,
    typer.Option(help="Whether to write example lines, which quote the corpus, to MODEL.examples."),
]


def find_function(name: str | None) -> Any:
    """The function that `module:function` names, also in the working folder; any other name as it is."""
    if name is None or ":" not in name:
        return name
    sys.path.append(os.getcwd())
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(
            f"cannot find the tokenizer {name} ({error}); install it, or correct the name"
        ) from None


def refuse(reason: str, **options: object) -> None:
    """Refuse any of `options` that was given, since it would have no effect."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise UsageError(f"--{name.replace('_', '-')} {reason}")


@contextmanager
def each_known[Answer](words: Iterable[str], ask: Callable[[str], Answer]) -> Iterator[dict[str, Answer]]:
    """The answers for the words that are known. The others are reported after the block, and fail."""
    answers, problems = {}, []
    for word in words:
        try:
            answers[word] = ask(word)
        except KeyError as error:
            problems.append(explain(error))
    yield answers
    if problems:
        print(end="", flush=True)
        for problem in problems:
            complain(problem)
        raise typer.Exit(FAILED)
