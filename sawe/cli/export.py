"""`sawe export` and `sawe report`."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import batched
from typing import Annotated, Any, BinaryIO

import typer

from sawe import KeyedVectors, SenseWord2Vec
from sawe.analysis.labels import without_extension
from sawe.analysis.sheets import csv_row
from sawe.cli.display import SENSE_FIELDS, as_json, sense_fields
from sawe.cli.errors import complain
from sawe.cli.models import open_model, open_model_or_vectors
from sawe.cli.options import STREAM, Force, Model, ModelOrVectors, OutputOrStream, refuse
from sawe.cli.overwriting import SENSES, VECTORS, check_output
from sawe.files.atomic import is_stream
from sawe.files.signatures import REPORT
from sawe.files.streams import extension_of, name_of, write_binary
from sawe.senses.sense import Sense, find_neighbors
from sawe.support.messages import UsageError
from sawe.support.progress import Progress
lazy from sawe.report import write_report

FORMATS = {"wv": ("text", "binary"), "sv": ("text", "binary"), "senses": ("csv", "json")}
_BY_EXTENSION = {".bin": "binary", ".txt": "text", ".vec": "text", ".csv": "csv", ".json": "json"}
_SENSES_AT_ONCE = 1024


def export(
    model: ModelOrVectors,
    what: Annotated[
        str, typer.Argument(metavar="wv|sv|senses", help="Word vectors, sense vectors, or the inventory.")
    ],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="Only these, in the inventory.")
    ] = None,
    output: OutputOrStream = STREAM,
    form: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="text or binary; csv or json. By default, as FILE is named."
        ),
    ] = None,
    ambiguous: Annotated[bool, typer.Option("--ambiguous", help="Only words with several senses.")] = False,
    examples: Annotated[
        int | None,
        typer.Option(min=0, max=100, metavar="N", help="Add up to N lines of the corpus to each sense."),
    ] = None,
    force: Force = False,
) -> None:
    """Write vectors, or the inventory of senses.

    Vectors are in word2vec's formats. No export holds a line of the corpus unless you ask for --examples.

    \b
    Examples:
      sawe export letters.sawe sv -o senses.bin
      sawe export letters.sawe wv -o words.txt.gz
      sawe export letters.sawe senses --ambiguous --examples 2 -o senses.csv
      sawe export letters.sawe senses bank spring --format json
    """
    if what not in FORMATS:
        raise UsageError(
            f"export wv (word vectors), sv (sense vectors) or senses (the inventory), not {what!r}"
        )
    if form is None:
        form = _BY_EXTENSION.get(extension_of(output), FORMATS[what][0])
        if extension_of(output) not in ("", *_BY_EXTENSION):  # senses.xlsx would not open
            endings = " or ".join(ending for ending, each in _BY_EXTENSION.items() if each in FORMATS[what])
            raise UsageError(f"cannot tell a format from {output}; end it in {endings}, or give --format")
    if form not in FORMATS[what]:
        raise UsageError(
            f"{what} is written as {' or '.join(FORMATS[what])}, not {form}; choose with --format"
        )
    if what != "senses":
        refuse("is for the inventory, `sawe export MODEL senses`", ambiguous=ambiguous, examples=examples)
        if words:
            raise UsageError(f"vectors are exported whole, so {words[0]!r} is left over; name a file with -o")
    if form == "binary" and output == STREAM and sys.stdout.isatty():
        raise UsageError("binary vectors would garble the terminal; name a file with -o")
    check_output(output, SENSES if what == "senses" else VECTORS, [model], force)
    target: Any = sys.stdout.buffer if output == STREAM else output
    source = open_model_or_vectors(model) if what == "wv" else open_model(model)
    if isinstance(source, KeyedVectors) or what != "senses":
        vectors = source if isinstance(source, KeyedVectors) else getattr(source, what)
        if getattr(source, "terms", None):  # these formats end a key at a space
            keys: list[Any] = [str(key).replace(" ", "_") for key in vectors.index_to_key]
            vectors = KeyedVectors.from_rows(replace(vectors.to_rows(), keys=keys))
        vectors.save_word2vec_format(target, binary=form == "binary")
        return
    if examples and not len(source.inventory.examples.rows):
        raise ValueError(f"there is no file {model}.examples; leave out --examples, or train with it")
    records = (sense_fields(sense, examples or 0) for sense in _senses(source, words, ambiguous))
    with write_binary(target) as file:
        if form == "json":
            _write_json(file, records)
        else:  # Excel reads a file as UTF-8 only if it has the mark
            _write_csv(file, records, examples or 0, "utf-8" if output == STREAM else "utf-8-sig")


def report(
    model: Model,
    words: Annotated[list[str] | None, typer.Argument(metavar="WORD", help="Only these words.")] = None,
    *,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    max_words: Annotated[int, typer.Option(min=1, metavar="N", help="The most words on the page.")] = 5000,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The heading.")] = None,
    force: Force = False,
) -> None:
    """Write a page for browsing senses offline.

    The page quotes the corpus, if MODEL.examples is there. Corrections made in it are saved as a file for
    `sawe correct`.

    \b
    Examples:
      sawe report letters.sawe -o letters.html
      sawe report letters.sawe bank spring -o two.html --title "Two words"
    """
    if output == STREAM:
        raise UsageError("the report is a page to open; give -o a file name")
    if not (output.lower().endswith((".html", ".htm")) or is_stream(output)):
        raise UsageError(f"the report is a web page, which would not open as {output}; end its name in .html")
    check_output(output, REPORT, [model], force)
    title = title or f"Word senses: {without_extension(os.path.basename(name_of(model)))}"
    write_report(open_model(model), output, words or None, max_words=max_words, title=title)
    complain(f"wrote {output}; open it in a browser")


def _senses(model: SenseWord2Vec, words: list[str] | None, only_ambiguous: bool) -> Iterator[Sense]:
    """With their neighbours. An unknown word fails here, before anything is written."""
    inventory = model.inventory
    chosen = (
        dict.fromkeys(inventory.index[model.senses(word)[0].word] for word in words)
        if words
        else range(len(inventory.words))
    )
    rows = [
        r
        for word in chosen
        if inventory.is_split[word] or not only_ambiguous
        for r in inventory.rows_of(word)
    ]

    def in_batches() -> Iterator[Sense]:
        with Progress("exporting", len(rows), "senses") as progress:
            for batch in batched((Sense(inventory, row) for row in rows), _SENSES_AT_ONCE, strict=False):
                find_neighbors(batch)
                yield from batch
                progress.advance(len(batch))

    return in_batches()


def _write_json(file: BinaryIO, records: Iterable[dict[str, Any]]) -> None:
    file.write(b"[")
    file.writelines(
        f"{',' * bool(number)}\n{as_json(record)}".encode() for number, record in enumerate(records)
    )
    file.write(b"\n]\n")


def _write_csv(file: BinaryIO, records: Iterable[dict[str, Any]], n_examples: int, encoding: str) -> None:
    quoted = [f"{part}_{number + 1}" for number in range(n_examples) for part in ("example", "source")]
    file.write(csv_row([*SENSE_FIELDS, *quoted]).encode(encoding))
    for record in records:
        cells = [record[name] for name in SENSE_FIELDS]
        cells += [example[part] for example in record.get("examples", ()) for part in ("text", "source")]
        file.write(csv_row(cells + [None] * (len(SENSE_FIELDS) + len(quoted) - len(cells))).encode())
