"""The file of examples beside a saved model. Sharing the model without it shares none of the corpus."""

import os

from sawe.files.archive import read_archive, write_archive
from sawe.files.atomic import StrPath
from sawe.progress import logger
from sawe.senses.examples import Examples

KIND = "examples"


def companion_path(model_path: StrPath) -> str:
    """Where the examples of the model at `model_path` are."""
    return f"{os.fspath(model_path)}.examples"


def write_companion(model_path: StrPath, examples: Examples) -> None:
    """Write `examples` beside a model, if there are any and it is a file on this machine."""
    if len(examples.rows) and os.path.isfile(os.path.expanduser(model_path)):
        fingerprint, arrays = examples.state()
        write_archive(companion_path(model_path), KIND, {"fingerprint": fingerprint}, arrays)


def read_companion(model_path: StrPath, fingerprint: str, mmap: str | None) -> Examples:
    """The examples beside a model; none if the file is missing or was left by another model."""
    path = companion_path(model_path)
    if not os.path.exists(os.path.expanduser(path)):
        return Examples.none()
    archive = read_archive(path, mmap)
    if (archive.kind, archive.meta.get("fingerprint")) != (KIND, fingerprint):
        logger.warning("%s belongs to another model, so this one has no examples", path)
        return Examples.none()
    return Examples.from_archive(archive)
