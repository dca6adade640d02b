"""The file of examples beside a saved model. Sharing the model without it shares none of the corpus."""

import os

from sawe.files.archive import ModelFileError, read_archive, write_archive
from sawe.files.atomic import StrPath, is_stream
from sawe.progress import logger
from sawe.senses.examples import Examples

KIND = "examples"


def companion_path(model_path: StrPath) -> str:
    """Where the examples of the model at `model_path` are."""
    return f"{os.fspath(model_path)}.examples"


def write_companion(model_path: StrPath, examples: Examples) -> None:
    """Write `examples` beside a model, if there are any and it is a file on this machine."""
    if len(examples.rows) and os.path.isfile(os.path.expanduser(model_path)) and not is_stream(model_path):
        meta = {"fingerprint": examples.fingerprint()}
        write_archive(companion_path(model_path), KIND, meta, examples.arrays())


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
