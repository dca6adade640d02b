"""The file of examples beside a saved model. Sharing the model without it shares none of the corpus."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from sawe.files.archive import ModelFileError, read_archive, write_archive
from sawe.files.atomic import StrPath, atomic_write, check_writable, is_stream
from sawe.files.streams import is_path, is_url
from sawe.progress import logger
from sawe.senses.examples import Examples

KIND = "examples"


def companion_path(model_path: StrPath) -> str:
    """Where the examples of the model at `model_path` are."""
    return f"{os.fspath(model_path)}.examples"


@contextmanager
def writing_companion(target: StrPath | BinaryIO, examples: Examples) -> Iterator[None]:
    """Write `examples`, if there are any, beside the model that the block writes, if that is a local file.

    They are on the disk before the block starts, and replace the old ones as soon as it has ended.
    """
    if not (len(examples.rows) and is_path(target)) or is_url(target) or is_stream(target):
        yield
        return
    check_writable(target)
    with atomic_write(companion_path(target)) as file:
        write_archive(file, KIND, {"fingerprint": examples.fingerprint()}, examples.arrays())
        file.flush()
        os.fsync(file.fileno())
        yield


def read_companion(model_path: StrPath, fingerprint: object, n_senses: int, mmap: str | None) -> Examples:
    """The examples beside a model; none if the file is missing or was left by another model."""
    path = companion_path(model_path)
    if not os.path.isfile(os.path.expanduser(path)):
        return Examples.none()
    try:
        archive = read_archive(path, mmap)
        if (archive.kind, archive.meta.get("fingerprint")) == (KIND, fingerprint):
            return Examples.from_archive(archive, n_senses)
    except ModelFileError as error:
        raise ModelFileError(f"{error}. Without {path}, the model loads but has no examples") from error
    logger.warning("%s belongs to another model, so this one has no examples", path)
    return Examples.none()
