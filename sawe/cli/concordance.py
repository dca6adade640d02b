"""`sawe concordance`."""

import os
import shutil
import sys
from typing import Annotated

import typer

from sawe.analysis.concordance import ORDERS, Concordance, check_sheet_name
from sawe.analysis.tagged import labels_of_files
from sawe.cli.display import as_json, say
from sawe.cli.errors import complain
from sawe.cli.inputs import Reader
from sawe.cli.models import open_model
from sawe.cli.options import Bin, Corpus, FileColumn, Force, GroupColumn, Json, Metadata, Model, refuse
from sawe.cli.overwriting import CONCORDANCE, check_output
from sawe.corpus.tables import Table
from sawe.support.messages import UsageError

_WIDTH_IN_A_PIPE = 200


def concordance(
    model: Model,
    word: Annotated[str, typer.Argument(metavar="WORD", help="A word, or a sense such as bank#1.")],
    paths: Corpus = None,
    corpus: Annotated[list[str] | None, typer.Option(metavar="PATH", help="The same as CORPUS.")] = None,
    sort: Annotated[str, typer.Option(metavar="|".join(ORDERS), help="The order of the lines.")] = "position",
    top: Annotated[
        int | None, typer.Option("--top", "-n", min=1, metavar="N", help="Only the first N.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="Only this group; may be repeated.")
    ] = None,
    group: GroupColumn = None,
    metadata: Metadata = None,
    file_column: FileColumn = None,
    bin: Bin = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE.csv", help="Write a spreadsheet.")
    ] = None,
    *,
    reader: Reader,
    force: Force = False,
    as_data: Json = False,
) -> None:
    """List every use of a word or a sense.

    Each has its context, sense, probability, file and line. The spreadsheet has an empty column "label",
    which `sawe teach` reads. Groups are those of `sawe groups`.

    \b
    Examples:
      sawe concordance letters.sawe 'bank#1' letters/ --sort left
      sawe concordance letters.sawe bank letters/ --sort doubt -o bank.csv
      sawe concordance letters.sawe bank letters/ --metadata letters.csv --group year --only 1850
    """
    if sort not in ORDERS:
        raise UsageError(f"--sort is one of {', '.join(ORDERS)}, not {sort!r}")
    text, labels = reader.labelled([*(paths or ()), *(corpus or ())], group, metadata, file_column)
    if output is not None:
        refuse("prints to standard output; leave out it or -o", json=as_data)
        check_sheet_name(output)
        check_output(output, CONCORDANCE, [model, text, metadata], force)
    if not (isinstance(text, Table) and text.group):
        own = labels_of_files(text, labels)
        if len({file.name for file in text.files}) < len(own):  # then a name alone would not find the line
            text.files = [file._replace(name=file.path.replace(os.sep, "/")) for file in text.files]
        labels = dict(zip((file.name for file in text.files), own, strict=True))
    source = reader.adapt(open_model(model))
    found = source.concordance(word, text, sort=sort, group=only or None, labels=labels, bin=bin)
    lines = Concordance(found[:top])
    if output is not None:
        lines.save(output)
        complain(f"wrote {len(lines):,} of {len(found):,} uses to {output}")
    elif as_data:
        print(as_json([line._asdict() for line in lines]))
    elif lines:
        show_lines(lines)
    else:
        complain(f"there is no use of {word!r} here")


def show_lines(lines: Concordance) -> None:
    """Print them with the word in one column."""
    say(*lines.aligned(shutil.get_terminal_size().columns - 8 if sys.stdout.isatty() else _WIDTH_IN_A_PIPE))
