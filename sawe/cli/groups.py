"""`sawe groups`."""

import os
from typing import Annotated

import typer

from sawe.analysis.change import Change
from sawe.analysis.groups import ShareTable, gloss
from sawe.cli.display import as_json, show_shares, show_table
from sawe.cli.errors import complain
from sawe.cli.inputs import Reader
from sawe.cli.models import open_model
from sawe.cli.options import Bin, Corpus, FileColumn, Force, GroupColumn, Json, Metadata, Model, refuse
from sawe.cli.overwriting import check_output
from sawe.files.signatures import PLOT
from sawe.files.streams import extension_of
from sawe.support.messages import UsageError

_TOP = 20


def groups(
    model: Model,
    corpus: Corpus = None,
    words: Annotated[
        list[str] | None,
        typer.Option("--word", "-w", metavar="WORD", help="Show its shares; may be repeated."),
    ] = None,
    group: GroupColumn = None,
    metadata: Metadata = None,
    file_column: FileColumn = None,
    bin: Bin = None,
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

    Lists the words whose uses shift most, or with --word each sense's share in each group. The groups are
    the values of the --group column of a table or of --metadata; or else each CORPUS; or, for a single
    folder, the folders and files directly in it.

    \b
    Examples:
      sawe groups letters.sawe letters/
      sawe groups letters.sawe early/ late/ --word bank --plot bank.svg
      sawe groups news.sawe news.csv --column text --group year --bin 10 -w cell
      sawe groups novels.sawe novels/ --metadata novels.csv --group year --bin 25
    """
    if words:
        refuse("limits the list of words, which --word replaces", top=top)
    if plot is not None and (len(words or ()) != 1 or extension_of(plot) != ".svg"):
        raise UsageError("--plot draws one --word, into a file whose name ends in .svg")
    for path in (corpus or ())[1:]:
        if path.isalpha() and not os.path.exists(path):
            raise FileNotFoundError(f"there is no file or folder {path!r}; for a word, write --word {path}")
    text, labels = reader.labelled(corpus, group, metadata, file_column)
    if group is None and len(text.files) < 2:
        raise UsageError("one file is one group; name several, or a table's column of labels with --group")
    if plot is not None:
        check_output(plot, PLOT, [model, text, metadata], force)
    source = reader.adapt(open_model(model))
    known = [source.senses(word)[0].word for word in words or ()]  # before the long part
    shares = source.shares_by_group(text, labels, bin=bin)

    if known:
        tables = [shares.table(word) for word in known]
        if plot is not None:
            tables[0].plot().save(plot)
        if as_data:
            print(as_json([{"word": table.word, **record} for table in tables for record in table.records()]))
        for table in () if as_data else tables:
            show_shares(table, shares.change(table.word))
        return
    ranked = [(shares.table(word), shares.change(word)) for word, _ in shares.most_shifted(top or _TOP)]
    if as_data:
        print(as_json([change._asdict() | {"uses": int(table.counts.sum())} for table, change in ranked]))
    elif ranked:
        rows = [
            (t.word, f"{c.shift:.2f}", f"{c.low:.2f}-{c.high:.2f}", f"{t.counts.sum():,}", _what_moved(t, c))
            for t, c in ranked
        ]
        show_table(("word", "shift", "95% interval", "uses", "senses"), rows, right=[1, 2, 3])
    else:
        complain(f"no word's uses differ between the {len(shares.groups):,} groups by more than chance")


def _what_moved(table: ShareTable, change: Change) -> str:
    """The senses gained and lost; or else the one with most uses in a group beyond its overall share."""
    glosses = dict(table.legend)
    if change.gained or change.lost:
        keys = [("gained", key) for key in change.gained] + [("lost", key) for key in change.lost]
        return "; ".join(f"{verb} {key} ({glosses[key]})" for verb, key in keys)
    if len(table.senses) == 1:
        return "one sense, in other contexts"
    counts = table.counts
    uses, overall = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    group, sense = divmod(int(((counts - uses * overall) / uses.clip(1) ** 0.5).argmax()), counts.shape[1])
    share, own = table.shares[group, sense], table.senses[sense]
    label = table.cells()[group + 1][0]
    return f"{own.key} ({gloss(own)}): {share:.0%} in {label}, {overall[sense]:.0%} overall"
