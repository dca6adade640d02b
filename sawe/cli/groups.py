"""`sawe groups`."""

import os
from collections.abc import Iterator
from itertools import tee
from typing import Annotated, Any

import typer

from sawe.analysis.groups import ShareTable, gloss
from sawe.cli.errors import complain
from sawe.cli.inputs import Reader
from sawe.cli.models import open_model
from sawe.cli.options import Corpus, Force, Json, Model, refuse
from sawe.cli.output import as_json, show_shares, show_table
from sawe.cli.outputs import check_output
from sawe.corpus.documents import passages_of
from sawe.corpus.files import Files
from sawe.corpus.reading import Reading
from sawe.corpus.tables import Table
from sawe.files.signatures import PLOT
from sawe.files.streams import extension_of, name_of
from sawe.support.messages import UsageError

_TOP = 20


def groups(
    model: Model,
    corpus: Corpus = None,
    words: Annotated[
        list[str] | None,
        typer.Option("--word", "-w", metavar="WORD", help="Show its shares; may be repeated."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column or field with labels.")
    ] = None,
    width: Annotated[
        int | None, typer.Option("--bin", min=1, metavar="N", help="Join whole numbers, such as years, by N.")
    ] = None,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE.svg", help="Draw the shares of one --word.")
    ] = None,
    top: Annotated[
        int | None, typer.Option("--top", "-n", min=1, metavar="N", help=f"Words to list. [default: {_TOP}]")
    ] = None,
    *,
    reader: Reader,
    force: Force = False,
    as_data: Json = False,
) -> None:
    """Compare senses between groups of documents.

    Lists the words whose senses shift most, or with --word each sense's share in each group. The groups are
    the values of a table's --group column; or else each CORPUS; or, for a single folder, the folders and
    files directly in it.

    \b
    Examples:
      sawe groups letters.sawe letters/
      sawe groups letters.sawe early/ late/ --word bank --plot bank.svg
      sawe groups news.sawe news.csv --column text --group year --bin 10 -w cell
    """
    if words:
        refuse("limits the list of words, which --word replaces", top=top)
    if plot is not None and (len(words or ()) != 1 or extension_of(plot) != ".svg"):
        raise UsageError("--plot draws one --word, into a file whose name ends in .svg")
    for path in (corpus or ())[1:]:
        if path.isalpha() and not os.path.exists(path):
            raise FileNotFoundError(f"there is no file or folder {path!r}; for a word, write --word {path}")
    text = reader.corpus(corpus, group)
    if group is None and len(text.files) < 2:
        raise UsageError("one file is one group; name several, or a table's column of labels with --group")
    if plot is not None:
        check_output(plot, PLOT, [model, text], force)
    source = reader.adapt(open_model(model))
    known = [source.senses(word)[0].word for word in words or ()]  # before the long part
    documents, labels = tee(_labelled(text, source.reading, width))
    shares = source.shares_by_group((each for each, _ in documents), (label for _, label in labels))

    if known:
        tables = [shares.table(word) for word in known]
        if plot is not None:
            tables[0].plot().save(plot)
        if as_data:
            print(as_json([{"word": table.word, **record} for table in tables for record in table.records()]))
        for table in () if as_data else tables:
            show_shares(table)
        return
    ranked = [(shares.table(word), shift) for word, shift in shares.most_shifted(top or _TOP)]
    if as_data:
        print(
            as_json([{"word": t.word, "shift": round(s, 6), "uses": int(t.counts.sum())} for t, s in ranked])
        )
    elif ranked:
        rows = [(t.word, f"{shift:.2f}", f"{t.counts.sum():,}", _most_moved(t)) for t, shift in ranked]
        show_table(("word", "shift", "uses", "the sense that stands out most"), rows, right=[1, 2])
    else:
        complain(f"no word's senses differ between the {len(shares.groups):,} groups by more than chance")


def _labelled(text: Files, reading: Reading, width: int | None) -> Iterator[tuple[str, Any]]:
    for file in text.files:
        label = name_of(file.given)
        if len(text.paths) == 1 and len(text.files) > 1:
            first, is_folder, _ = file.name.partition("/")
            label = first if is_folder else first.partition(extension_of(first) or "/")[0]
        if isinstance(text, Table):
            for document, own in text.records_of(file):
                yield document, _binned(label if text.group is None else own, width, file.path)
        else:
            binned = _binned(label, width, file.path)
            yield from ((passage, binned) for passage in passages_of(text.chunks_of(file, reading.unwrap)))


def _binned(label: str | None, width: int | None, file: str) -> str | None:
    if width is None or not label:
        return label
    try:
        first = int(label.removesuffix(".0")) // width * width  # pandas writes 1990.0 if a year is missing
    except ValueError:
        raise ValueError(f"{file}: --bin needs labels that are whole numbers, not {label!r:.80}") from None
    return f"{first}-{first + width - 1}" if width > 1 else str(first)


def _most_moved(table: ShareTable) -> str:
    """The sense and group with the most uses beyond what the overall shares would give."""
    counts = table.counts
    uses, overall = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    group, sense = divmod(int(((counts - uses * overall) / uses.clip(1) ** 0.5).argmax()), counts.shape[1])
    share, own = table.shares[group, sense], table.senses[sense]
    label = table.cells()[group + 1][0]
    return f"{own.key} ({gloss(own)}): {share:.0%} in {label}, {overall[sense]:.0%} overall"
