"""`sawe tag`."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

from sawe.cli.inputs import Reader
from sawe.cli.models import open_model
from sawe.cli.options import STREAM, Force, Model, OutputOrStream, refuse
from sawe.cli.output import as_json, inert
from sawe.cli.outputs import TAGS, check_output
from sawe.cli.passages import Passage, passages, read_text, token_spans
from sawe.corpus.files import SPREADSHEETS, Files, TextFile
from sawe.corpus.tables import Table
from sawe.corpus.tokenizers import WHITESPACE, BuiltInTokenizer
from sawe.files.streams import extension_of, write_binary
from sawe.senses.inventory import Inventory
from sawe.senses.tagging import MOST_THREADS, Batch, Batcher, keys_of
from sawe.support.messages import UsageError
from sawe.support.printing import printable

COLUMNS = ("line", "start", "end", "text", "key", "name", "probability")
_NEEDS_QUOTES = re.compile('["\t\r\n]')
_BETWEEN_BREAKS = re.compile("[^\t\n]+")
_STEPS = 10_000  # probabilities have four decimals
_MOST_REMEMBERED = 1 << 16


def tag(
    model: Model,
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="Text files and folders; - or none for standard input."),
    ] = None,
    output: OutputOrStream = STREAM,
    names: Annotated[bool, typer.Option("--names", help="Write word#name for a named sense.")] = False,
    offsets: Annotated[bool, typer.Option("--offsets", help="A tab-separated row for each token.")] = False,
    as_data: Annotated[bool, typer.Option("--json", help="Those rows as JSON Lines.")] = False,
    *,
    reader: Reader,
    force: Force = False,
    workers: Annotated[
        int, typer.Option(min=1, max=MOST_THREADS, metavar="N", help="The most threads.")
    ] = MOST_THREADS,
) -> None:
    """Give each word of a text its sense.

    Writes a line of keys for each line that it reads; an unknown word has no "#". With --offsets or --json
    it writes each token's line, start, end, text, key, name and probability, after its file if you name a
    folder or several files. Offsets count characters from the start of the file, with its byte-order mark
    and both characters of a CRLF.

    \b
    Examples:
      echo "a walk on the river bank" | sawe tag letters.sawe
      sawe tag letters.sawe letters/ --offsets -o tokens.tsv
      sawe tag letters.sawe diary.txt.gz --json | head
    """
    if offsets or as_data:
        refuse("is for lines of keys; rows always have the name", names=names)
    if extension_of(output) in (".csv", *SPREADSHEETS):
        raise UsageError(f"{output} would not open; for a spreadsheet, give --offsets and end it in .tsv")
    source, paths = open_model(model), paths or [STREAM]
    inventory, tokenizer = source.inventory, source.tokenizer or WHITESPACE
    if not isinstance(tokenizer, BuiltInTokenizer):
        raise UsageError("this model's tokenizer was a function, so it can read text only from Python")
    for path in paths:
        if " " in path and not (os.path.splitext(path)[1][1:] or os.path.exists(os.path.expanduser(path))):
            raise FileNotFoundError(f"there is no file {path!r:.80}; to tag a sentence, pipe it in with echo")
    text = reader.corpus(paths)
    check_output(output, TAGS, [model, text], force)
    cites_files = len(paths) > 1 or len(text.files) > 1 or os.path.isdir(os.path.expanduser(paths[0]))
    write = _Rows(inventory, tokenizer, as_data) if offsets or as_data else _Keys(keys_of(inventory, names))
    make_batch = Batcher(inventory, tokenizer, workers)
    header = "file\t" * cites_files + "\t".join(COLUMNS) + "\n" if offsets and not as_data else ""
    if header and output != STREAM:  # Excel reads a file as UTF-8 only if it has the mark
        header = "\ufeff" + header
    with _writer(output) as emit:
        for file in text.files:
            for passage in _passages(text, file, tokenizer, inventory.encoder.reach):
                batch = make_batch(passage.text.removesuffix("\n").split("\n"))
                emit(header + write(passage, batch, file.path if cites_files else None))
                header = ""
        emit(header)


def _passages(text: Files, file: TextFile, tokenizer: BuiltInTokenizer, reach: int) -> Iterator[Passage]:
    """Each row of a table counts as a line, with offsets of its own."""
    if isinstance(text, Table):
        for number, (cell, _) in enumerate(text.records_of(file), 1):
            yield Passage(cell.replace("\n", " ") + "\n", 0, number, slice(0, None))
        return
    with text.naming_odd_files():
        yield from passages(read_text(file), tokenizer, reach)


@contextmanager
def _writer(output: str) -> Iterator[Callable[[str], object]]:
    if output != STREAM:
        with write_binary(output) as file:
            yield lambda text: file.write(text.encode("utf-8", "backslashreplace"))
    elif sys.stdout.isatty():
        yield lambda text: print(
            _BETWEEN_BREAKS.sub(lambda cell: printable(cell[0]), text), end="", flush=True
        )
    else:
        yield lambda text: print(text, end="", flush=True)


class _Keys:
    """A line of keys for each line."""

    def __init__(self, keys: NDArray[np.object_]) -> None:
        self.keys = keys

    def __call__(self, passage: Passage, batch: Batch, _: str | None) -> str:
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
        self.steps = np.array([*(str(n / _STEPS) for n in range(_STEPS + 1)), self.cell(None)], object)

    def __call__(self, passage: Passage, batch: Batch, file: str | None) -> str:
        rows, sureness = batch.likeliest()
        rows, sureness = rows[passage.own], sureness[passage.own]
        spans, inventory = token_spans(passage.text, self.tokenizer)[passage.own], batch.inventory
        for row in np.unique(rows[~self.senses[rows].astype(bool)]).tolist():
            key, name = (None, None) if row < 0 else (inventory.keys[row], inventory.table.names[row])
            between = ', "name": ' if self.is_json else "\t"
            self.senses[row] = self.cell(key) + between + self.cell(name)
        if self.is_json:
            opening = '"line": ' if file is None else f'"file": {self.cell(file)}, "line": '
        else:
            opening = "" if file is None else f"{self.cell(file)}\t"
        lines = np.array([f"{opening}{passage.line + n}" for n in range(len(batch.sentences))], object)
        columns = zip(
            lines[batch.sentence_of_token()[passage.own]].tolist(),
            *(spans + passage.start).T.tolist(),
            map(self.cell, self.tokenizer.scanner.split(passage.text)[passage.own]),
            self.senses[rows].tolist(),
            self.steps[np.where(rows < 0, -1, np.rint(sureness * _STEPS).astype(int))].tolist(),
            strict=True,
        )
        if not self.is_json:
            return "".join([f"{n}\t{a}\t{b}\t{text}\t{sense}\t{p}\n" for n, a, b, text, sense, p in columns])
        objects = (
            f'{{{n}, "start": {a}, "end": {b}, "text": {text}, "key": {sense}, "probability": {p}}}\n'
            for n, a, b, text, sense, p in columns
        )
        return "".join(objects)


def _tsv_cell(text: str | None) -> str:
    cell = "" if text is None else inert(text)
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
