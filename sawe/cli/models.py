"""Opens the model that a command names."""

import os
from contextlib import suppress

from sawe import KeyedVectors, SenseWord2Vec
from sawe.files.archive import is_archive
from sawe.files.streams import is_plain_file, is_url
from sawe.models.saving import WrongKindError
from sawe.vectors import load_vectors


def open_model(path: str, mapped: bool = True) -> SenseWord2Vec:
    """The model at `path`, mapped if it can be."""
    _require_file(path)
    return SenseWord2Vec.load(path, "r" if mapped and is_plain_file(path) else None)


def open_model_or_vectors(path: str) -> SenseWord2Vec | KeyedVectors:
    """The model at `path` if it has senses, and otherwise its word vectors."""
    _require_file(path)
    if path.endswith(".examples"):
        return open_model(path)
    with suppress(WrongKindError):
        if is_archive(path):
            return open_model(path)
    return load_vectors(path)


def _require_file(path: str) -> None:
    if not (os.path.isfile(os.path.expanduser(path)) or is_url(path)):
        remedy = "the model comes first, and `sawe train` makes one"
        if os.path.isfile(f"{path}.sawe"):
            remedy = f"did you mean {path}.sawe?"
        raise FileNotFoundError(f"there is no model file {path!r}; {remedy}")
