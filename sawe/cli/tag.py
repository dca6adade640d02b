"""`sawe tag`."""

import re
import sys
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

from sawe.cli.errors import UsageError
from sawe.cli.files import STREAM, open_model, refuse_own_output
from sawe.cli.options import Encoding, Model, refuse
from sawe.cli.output import as_json, inert
from sawe.cli.passages import Passage, passages, read_text, token_spans
from sawe.corpus.tokenizers import WHITESPACE, BuiltInTokenizer
from sawe.senses.inventory import Inventory
from sawe.senses.tagging import MOST_THREADS, Batch, Batcher, keys_of
from sawe.share_plot import printable

COLUMNS = ("line", "start", "end", "text", "key", "name", "probability")
_NEEDS_QUOTES = re.compile('["\t\r\n]')
_STEPS = 10_000  # probabilities have four decimals
_MOST_REMEMBERED = 1 << 16


def tag(
    model: Model,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Text; - for standard input.")] = STREAM,
    names: Annotated[bool, typer.Option("--names", help="Write word#name for a named sense.")] = False,
    offsets: Annotated[bool, typer.Option("--offsets", help="A tab-separated row for each token.")] = False,
    as_data: Annotated[bool, typer.Option("--json", help="Those rows as JSON Lines.")] = False,
    encoding: Encoding = "utf-8",
    workers: Annotated[
        int, typer.Option(min=1, max=MOST_THREADS, metavar="N", help="The most threads.")
    ] = MOST_THREADS,
) -> None:
    """Give each word of a text its sense.

    Writes a line of keys for each line that it reads; an unknown word has no "#". With --offsets or --json
    it writes each token's line, start, end, text, key, name and probability. Offsets count characters from
    the start of the input, with its byte-order mark and both characters of a CRLF.

    \b
    Examples:
      echo "a walk on the river bank" | sawe tag letters.sawe
      sawe tag letters.sawe diary.txt --offsets > diary.tsv
      sawe tag letters.sawe diary.txt.gz --json | head
    """
    if offsets or as_data:
        refuse("is for lines of keys; rows always have the name", names=names)
    refuse_own_output(file)
    source = open_model(model)
    inventory, tokenizer = source._senses, source.tokenizer or WHITESPACE
    if not isinstance(tokenizer, BuiltInTokenizer):
        raise UsageError("this model's tokenizer was a function, so it can read text only from Python")
    write = _Rows(inventory, tokenizer, as_data) if offsets or as_data else _Keys(keys_of(inventory, names))
    make_batch, is_terminal = Batcher(inventory, tokenizer, workers), sys.stdout.isatty()
    header = "\t".join(COLUMNS) + "\n" if offsets and not as_data else ""
    for passage in passages(read_text(file, encoding), tokenizer, inventory.contexts.reach):
        text = write(passage, make_batch(passage.text.removesuffix("\n").split("\n")))
        if is_terminal:
            text = "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
        print(header, text, sep="", end="", flush=True)
        header = ""
    print(header, end="")


class _Keys:
    """A line of keys for each line."""

    def __init__(self, keys: NDArray[np.object_]) -> None:
        self.keys = keys

    def __call__(self, passage: Passage, batch: Batch) -> str:
        lines: list[list[Any]] = batch.keys(self.keys)
        lines[0] = lines[0][passage.own]
        before, after = " " * bool(passage.own.start), "\n" * passage.text.endswith("\n")
        return before + "\n".join(map(" ".join, lines)) + after


class _Rows:
    """A row for each token. What depends only on the sense is written once for each."""

    def __init__(self, inventory: Inventory, tokenizer: BuiltInTokenizer, is_json: bool) -> None:
        self.tokenizer, self.is_json = tokenizer, is_json
        self.cell = lru_cache(_MOST_REMEMBERED)(as_json if is_json else _tsv_cell)
        self.senses = np.full(len(inventory.table) + 1, None, object)  # the last is for unknown tokens
        self.chances = np.array([*(str(n / _STEPS) for n in range(_STEPS + 1)), self.cell(None)], object)

    def __call__(self, passage: Passage, batch: Batch) -> str:
        rows, sureness = batch.likeliest()
        rows, sureness = rows[passage.own], sureness[passage.own]
        spans, inventory = token_spans(passage.text, self.tokenizer)[passage.own], batch.inventory
        for row in np.unique(rows[~self.senses[rows].astype(bool)]).tolist():
            key, name = (None, None) if row < 0 else (inventory.keys[row], inventory.table.names[row])
            between = ', "name": ' if self.is_json else "\t"
            self.senses[row] = self.cell(key) + between + self.cell(name)
        lines = np.array([str(passage.line + n) for n in range(len(batch.sentences))], object)
        columns = zip(
            lines[batch.sentence_of_token()[passage.own]].tolist(),
            *(spans + passage.start).T.tolist(),
            map(self.cell, self.tokenizer.scanner.split(passage.text)[passage.own]),
            self.senses[rows].tolist(),
            self.chances[np.where(rows < 0, -1, np.rint(sureness * _STEPS).astype(int))].tolist(),
            strict=True,
        )
        if not self.is_json:
            return "".join([f"{n}\t{a}\t{b}\t{text}\t{sense}\t{p}\n" for n, a, b, text, sense, p in columns])
        objects = (
            f'{{"line": {n}, "start": {a}, "end": {b}, "text": {text}, "key": {sense}, "probability": {p}}}\n'
            for n, a, b, text, sense, p in columns
        )
        return "".join(objects)


def _tsv_cell(text: str | None) -> str:
    cell = "" if text is None else inert(text)
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
