"""Opens models, and makes sure before any work that an output can be written and replaces no input."""

import os
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from sawe import KeyedVectors, SenseWord2Vec
from sawe.cli.errors import UsageError
from sawe.corpus.kinds import is_sawe_file
from sawe.files.archive import is_archive
from sawe.files.atomic import check_writable
from sawe.files.streams import extension_of, is_plain_file, is_url, write_binary
from sawe.models.saving import WrongKindError
from sawe.senses.companion import companion_path
from sawe.vectors.any_format import load_vectors

STREAM = "-"  # standard input or output
_TEXT = (".txt", ".md", ".csv", ".tsv", ".json", ".jsonl")  # as in `sawe train -o letters/*.txt`


def open_model(path: str, mapped: bool = True) -> SenseWord2Vec:
    """The model at `path`, mapped if it can be."""
    try:
        return _load(path, mapped)
    except WrongKindError as error:
        if "checkpoint" in str(error).removeprefix(path):
            raise
        raise ValueError(
            f"{path} has no senses; find them with `sawe train CORPUS --vectors {path}`"
        ) from None


def open_model_or_vectors(path: str) -> SenseWord2Vec | KeyedVectors:
    """The model at `path` if it has senses, and otherwise its word vectors."""
    _require_file(path)
    if is_archive(path):
        with suppress(WrongKindError):
            return _load(path, True)
    return load_vectors(path)


def model_files(path: str) -> list[str]:
    """A model and its examples."""
    return [path, companion_path(path)]


def check_model_output(path: str, inputs: Iterable[str], others: Sequence[str] = ()) -> None:
    """`check_outputs` for a model, its examples, and `others`."""
    if STREAM in (path, *others):
        raise UsageError("a model cannot go to standard output; give a file name")
    check_outputs([*(model_files(path) if _is_regular(path) else [path]), *others], inputs)
    if (
        extension_of(path) in _TEXT
        and os.path.isfile(path)
        and os.path.getsize(path)
        and not is_sawe_file(path)
    ):
        raise UsageError(
            f"the model would overwrite {path}, which is no model; give -o a name such as my.sawe"
        )


def check_outputs(outputs: Iterable[str], inputs: Iterable[str]) -> None:
    """Refuse an output that is an input or another output under any name, or that cannot be written."""
    read = {identity_of(path): path for path in inputs}
    written: dict[object, str] = {}
    for output in map(os.path.expanduser, outputs):
        if output == STREAM:
            continue
        check_writable(output)
        if not _is_regular(output):
            continue
        if (identity := identity_of(output)) in read:
            source = "standard input" if read[identity] == STREAM else f"the input {read[identity]}"
            raise UsageError(f"writing {output} would overwrite {source}; choose another name")
        if identity in written:
            raise UsageError(f"{output} would be written twice, also as {written[identity]}; rename one")
        written[identity] = output
        with suppress(_Rehearsed), write_binary(output):  # permissions do not tell of every refusal
            raise _Rehearsed


def refuse_own_output(path: str) -> None:
    """Refuse to read a file to which the shell appends standard output, as that would never end."""
    with suppress(OSError):
        status = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(status.st_mode) and identity_of(path) == (status.st_dev, status.st_ino):
            raise UsageError("the output goes into the file that is being read; send it to another")


class _Rehearsed(Exception):
    """Ends an atomic write before it replaces anything."""


def _load(path: str, mapped: bool) -> SenseWord2Vec:
    _require_file(path)
    return SenseWord2Vec.load(path, "r" if mapped and is_plain_file(path) else None)


def _require_file(path: str) -> None:
    if not (os.path.isfile(os.path.expanduser(path)) or is_url(path)):
        remedy = "the model comes first, and `sawe train` makes one"
        if os.path.isfile(f"{path}.sawe"):
            remedy = f"did you mean {path}.sawe?"
        raise FileNotFoundError(f"there is no model file {path!r}; {remedy}")
    if path == companion_path(model := os.path.splitext(path)[0]) and is_sawe_file(model):
        raise ValueError(f"{path} holds only examples; give the model, {model}")


def _is_regular(path: str) -> bool:
    """Whether `path` is, or would become, an ordinary file."""
    return os.path.isfile(path) or not os.path.exists(path)


def identity_of(path: str) -> object:
    """Equal for all the names and links of one file."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STREAM else os.stat(os.path.expanduser(path))
    except OSError:
        return os.path.normcase(os.path.realpath(os.path.expanduser(path)))
    return status.st_dev, status.st_ino
