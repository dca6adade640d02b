"""The one rule for outputs: a file is replaced only by its own kind, and never if it holds corrections."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from sawe import SenseWord2Vec
from sawe.cli.models import open_model
from sawe.cli.options import STREAM
from sawe.corpus.files import STDIN, Files
from sawe.files.archive import read_archive
from sawe.files.atomic import check_writable, identity_of, is_stream
from sawe.files.signatures import MODEL, signed_kind, start_of
from sawe.files.streams import is_url, write_binary
from sawe.files.text import open_text
from sawe.senses.examples_file import examples_path
from sawe.support.messages import UsageError

SENSE_MODEL, CHECKPOINT = f"a {SenseWord2Vec.KIND}", "a checkpoint"
SENSES, TAGS, VECTORS = "a list of senses", "tagged text", "a file of vectors"
CONCORDANCE = "a concordance without labels"
# These formats have no room for a mark. One that a spreadsheet has saved again is the user's own.
_STARTS = {
    SENSES: r'"key","word","number",[^\n]*"(neighbors|source_\d+)"\r?\n|\[\n\{"key": "[^\n]*#\d+", "word"',
    CONCORDANCE: r'"label"([,\t])"left"\1"word"\1"right"',
    TAGS: r'(file\t)?line\tstart\tend\ttext\tkey\tname\tprobability\n|\{"(file|line)": [^\n]*, "key": ',
    VECTORS: r"\d+ \d+\n\S+ (-?\d+\.\d\S*\s-?\d+\.\d|.{0,400}[\x00-\x08\x0e-\x19])",
}


def check_output(path: str, kind: str, inputs: Iterable[str | Files | None], force: bool) -> None:
    """Before any work, refuse a `path` that cannot be written or that would replace something else."""
    if path == STREAM and kind in (SENSE_MODEL, CHECKPOINT):
        raise UsageError("a model cannot go to standard output; give a file name")
    read = dict(pair for each in inputs if each is not None for pair in _identities(each))
    if path == STREAM:
        with suppress(OSError):
            if os.path.isfile(number := sys.stdout.fileno()) and identity_of(number) in read:
                raise UsageError("the output goes into a file that is being read; send it to another")
        return
    if is_url(path) or is_stream(path):
        return
    check_writable(path)
    for written in filter(None, [path, kind == SENSE_MODEL and examples_path(path)]):
        if source := read.get(identity_of(written)):
            raise UsageError(f"writing {written} would overwrite {source}; choose another name")
    if not force and (reason := _why_kept(os.path.expanduser(path), kind)):
        option = "--checkpoint another name" if kind == CHECKPOINT else "another name, or pass --force"
        raise UsageError(f"this would overwrite {path}, which {reason}; give {option}")
    with suppress(_Rehearsed), write_binary(path):  # permissions do not tell of every refusal
        raise _Rehearsed


class _Rehearsed(Exception):
    """Ends an atomic write before it replaces anything."""


def _identities(source: str | Files) -> list[tuple[object, str]]:
    paths = [file.location for file in source.files] + source.paths if isinstance(source, Files) else [source]
    found = [(identity_of(path), f"the input {path}") for path in paths if path != STDIN]
    if isinstance(source, str) and (examples := examples_path(source)):
        found.append((identity_of(examples), f"the examples of {source}"))
    with suppress(OSError):
        found += [(identity_of(sys.stdin.fileno()), "standard input") for path in paths if path == STDIN]
    return found


def _why_kept(path: str, kind: str) -> str | None:
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return None
    if _kind_of(path) != kind:
        return f"is not {kind}"
    if kind == SENSE_MODEL and open_model(path).has_corrections:
        return "holds corrections"
    if kind == CONCORDANCE:
        with open_text(path, errors="replace") as file:
            if not all(row.startswith('""') for row in islice(file, 1, None)):
                return "holds labels"
    return None


def _kind_of(path: str) -> str | None:
    if (kind := signed_kind(path)) == MODEL:
        with suppress(ValueError):
            return f"a {read_archive(path).kind}"
    start = start_of(path).decode("utf-8-sig", "replace")
    if kind is None and 2 * len(re.findall(r"\S#\d+(?!\S)", start)) > len(start.split()):
        return TAGS
    return kind or next(
        (kind for kind, pattern in _STARTS.items() if re.match(pattern, start, re.DOTALL)), None
    )
