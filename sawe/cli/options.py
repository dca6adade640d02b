"""The arguments that several commands share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, TypeVar

import typer

from sawe.cli.errors import FAILED, UsageError, complain, explain

Answer = TypeVar("Answer")


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError, ValueError:
        raise typer.BadParameter(f"{name!r} is no text encoding; try utf-8, cp1252 or utf-16") from None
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
OutputOrStream = Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Top = Annotated[int, typer.Option("--top", "-n", min=1, metavar="N", help="How many to list.")]
MinCount = Annotated[int, typer.Option(min=0, metavar="N", help="Leave out words with fewer uses.")]
Encoding = Annotated[str, typer.Option(metavar="NAME", callback=_known_encoding, help="Of the text.")]
Column = Annotated[str | None, typer.Option(metavar="NAME", help="Read this column of CSV or TSV.")]
Field = Annotated[str | None, typer.Option(metavar="NAME", help="Read this field of JSON Lines.")]
Delimiter = Annotated[
    str | None,
    typer.Option(metavar="CHAR", help="Between columns, such as ';' or tab. [default: , or tab in .tsv]"),
]
NoQuotes = Annotated[bool, typer.Option("--no-quotes", help="Quotes in a table are ordinary characters.")]
Plain = Annotated[bool, typer.Option("--plain", help="Read as ordinary text what looks like something else.")]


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
