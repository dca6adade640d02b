"""The file of examples beside a saved model: the only one that quotes the corpus."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sawe.files.archive import ModelFileError, read_archive, write_archive
from sawe.files.atomic import StrPath, is_stream, locked, replacing, resolved
from sawe.files.signatures import MODEL, signed_kind
from sawe.files.streams import is_path, is_url
from sawe.senses.examples import Examples
from sawe.support.progress import logger

KIND = "examples"


def examples_path(model: StrPath | BinaryIO) -> Path | None:
    """Beside the file itself, through any link. An open file, a pipe or a URL has no such place."""
    if not is_path(model) or is_url(model) or is_stream(model):
        return None
    return Path(f"{resolved(model)}.examples")


@contextmanager
def replacing_examples(model: StrPath | BinaryIO, examples: Examples | None) -> Iterator[None]:
    """Around the writing of a model: afterwards, `examples` are beside it, or else none are.

    Other writers wait, and nothing is replaced until both files are written.
    """
    if (path := examples_path(model)) is None:
        if examples is not None:
            raise ValueError("examples go into a second file, so they need the path of a local file")
        yield
        return
    with locked(model):  # type: ignore[arg-type]
        is_ours = signed_kind(str(path)) == MODEL
        if examples is None or not len(examples.rows):
            yield
            if is_ours:
                path.unlink()
            return
        if path.exists() and path.stat().st_size and not is_ours:
            raise FileExistsError(f"the examples would overwrite {path}; move it away")
        with replacing(path) as draft:
            write_archive(draft, KIND, {"fingerprint": examples.fingerprint()}, examples.arrays())
            yield


def read_examples(
    model: StrPath | BinaryIO, fingerprint: object, n_senses: int, mmap: str | None
) -> Examples:
    """The examples beside a model; none if the file is missing or was left by another model."""
    if (own := examples_path(model)) is None:
        return Examples.none()
    places = [path for path in dict.fromkeys([own, resolved(f"{model}.examples")]) if os.path.isfile(path)]
    for path in places:
        try:
            archive = read_archive(path, mmap)
            if (archive.kind, archive.meta.get("fingerprint")) == (KIND, fingerprint):
                return Examples.from_archive(archive, n_senses)
        except ModelFileError as error:
            raise ModelFileError(f"{error}. Without {path}, the model loads but has no examples") from error
    if places:
        logger.warning("%s belongs to another model, so this one has no examples", places[0])
    return Examples.none()
