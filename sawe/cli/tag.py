"""`sawe tag`."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import TextIOWrapper
from itertools import pairwise, tee
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray

from sawe.analysis.sheets import inert
from sawe.cli.display import as_json
from sawe.cli.inputs import Reader
from sawe.cli.models import open_model
from sawe.cli.options import STREAM, Force, Model, OutputOrStream, refuse
from sawe.cli.overwriting import TAGS, check_output
from sawe.cli.passages import Passage, passages, read_text
from sawe.corpus.files import SPREADSHEETS, Files, TextFile
from sawe.corpus.layout import line_ends
from sawe.corpus.tables import Table
from sawe.files.streams import extension_of, write_binary
from sawe.senses._tokens import RowWriter
from sawe.senses.inventory import Inventory
from sawe.senses.tagging import MOST_THREADS, Batch, Batcher, keys_of
from sawe.support.arrays import Counts, objects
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
    source, paths = reader.adapt(open_model(model)), paths or [STREAM]
    for path in paths:
        if " " in path and not (os.path.splitext(path)[1][1:] or os.path.exists(os.path.expanduser(path))):
            raise FileNotFoundError(f"there is no file {path!r:.80}; to tag a sentence, pipe it in with echo")
    text = reader.corpus(paths)
    check_output(output, TAGS, [model, text], force)
    cites_files = len(paths) > 1 or len(text.files) > 1 or os.path.isdir(os.path.expanduser(paths[0]))
    inventory, batcher = source.inventory, Batcher(source.inventory, source.reading, workers)
    write = _Rows(inventory, as_data) if offsets or as_data else _Keys(keys_of(inventory, names))
    header = "file\t" * cites_files + "\t".join(COLUMNS) + "\n" if offsets and not as_data else ""
    if header and output != STREAM:  # Excel reads a file as UTF-8 only if it has the mark
        header = "\ufeff" + header
    with _writer(output) as emit:
        for file in text.files:
            for passage in _passages(text, file):
                tagged = _Tagged.of(passage, batcher)
                data = write(tagged, file.path if cites_files else None)
                emit(header.encode() + data if header else data)
                header = ""
        emit(header.encode())


def _passages(text: Files, file: TextFile) -> Iterator[Passage]:
    """Each row of a table counts as a line, with offsets of its own."""
    if isinstance(text, Table):
        for number, (cell, _) in enumerate(text.records_of(file), 1):
            yield Passage(cell.replace("\n", " ") + "\n", 0, number, range(len(cell)))
        return
    with text.naming_odd_files():
        source, again = tee(read_text(file))
        if (marked := text.without_markup(file, source)) is None:
            del again
            yield from passages(source)
            return
        whole, start, line = "".join(again).removesuffix("\n") + "\n", 0, 1
        for part in marked:
            own = whole[start : start + len(part)]
            yield Passage(own, start, line, range(len(own)), part[: len(own)])
            start, line = start + len(part), line + own.count("\n")


class _Tagged(NamedTuple):
    """The tokens that a passage answers for, and the line of each, counted within it."""

    passage: Passage
    batch: Batch
    own: slice
    spans: Counts
    lines: Counts

    @classmethod
    def of(cls, passage: Passage, batcher: Batcher) -> _Tagged:
        reading, index = batcher.reading, batcher.inventory.index
        marked = reading.mend(passage.marked or reading.unwrap(passage.text), index)
        batch = batcher.of_strings([passage.text], marked + "\n")
        assert batch.spans is not None
        own = slice(*np.searchsorted(batch.spans[:, 0], [passage.own.start, passage.own.stop]))
        return cls(
            passage, batch, own, batch.spans[own], np.searchsorted(line_ends(marked), batch.spans[own, 0])
        )


@contextmanager
def _writer(output: str) -> Iterator[Callable[[bytes | bytearray], object]]:
    if output != STREAM:
        with write_binary(output) as file:
            yield file.write
    else:
        yield _show


def _show(data: bytes | bytearray) -> None:
    if sys.stdout.isatty():
        sys.stdout.write(_BETWEEN_BREAKS.sub(lambda cell: printable(cell[0]), data.decode()))
    elif isinstance(sys.stdout, TextIOWrapper):
        view = memoryview(data)
        while view:  # an unbuffered stream may take only a part
            view = view[sys.stdout.buffer.write(view) :]
    else:
        sys.stdout.write(data.decode())
    sys.stdout.flush()


class _Keys:
    """A line of keys for each line. A term has "_" for its spaces."""

    def __init__(self, keys: NDArray[np.object_]) -> None:
        self.keys, self.is_in_line = objects([key.replace(" ", "_") for key in keys.tolist()]), False

    def __call__(self, tagged: _Tagged, _: str | None) -> bytes:
        keys: list[Any] = tagged.batch.keys(self.keys)[0][tagged.own]
        bounds = np.searchsorted(tagged.lines, np.arange(tagged.passage.text.count("\n") + 2)).tolist()
        lines = [" ".join(keys[start:stop]) for start, stop in pairwise(bounds)]
        before = " " * (self.is_in_line and bool(lines[0]))
        self.is_in_line = bool(lines[-1]) or (self.is_in_line and len(lines) == 1)
        return _utf8(before + "\n".join(lines))


class _Rows:
    """A row for each token."""

    def __init__(self, inventory: Inventory, is_json: bool) -> None:
        self.inventory, self.is_json = inventory, is_json
        self.cell = lru_cache(_MOST_REMEMBERED)(lambda text: _utf8((as_json if is_json else _tsv_cell)(text)))
        self.joints = {name: f', "{name}": '.encode() if is_json else b"\t" for name in COLUMNS}
        after = [self.joints[name] for name in COLUMNS[1:] if name != "name"] + [b"}" * is_json + b"\n"]
        steps = [*(str(n / _STEPS).encode() for n in range(_STEPS + 1)), self.cell(None)]
        self.write = RowWriter(after, b'"' * is_json, self.cell, self._sense, len(inventory.table), steps)

    def __call__(self, tagged: _Tagged, file: str | None) -> bytes | bytearray:
        passage, batch, own, spans, lines = tagged
        if file is None:
            opening = b'{"line": ' * self.is_json
        else:
            opening = b'{"file": ' * self.is_json + self.cell(file) + self.joints["line"]
        (rows, sureness), lines = batch.likeliest(), passage.line + lines
        return self.write(opening, passage.text, passage.start, spans, lines, rows[own], sureness[own])

    def _sense(self, row: int) -> bytes:
        key, name = (None, None) if row < 0 else (self.inventory.keys[row], self.inventory.table.names[row])
        return self.cell.__wrapped__(key) + self.joints["name"] + self.cell(name)


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _tsv_cell(text: str | None) -> str:
    cell = "" if text is None else inert(text)
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
