"""Model files, read and written as the attributes of a model."""

from typing import TYPE_CHECKING, Any, BinaryIO, NoReturn

import numpy as np

from sawe._kernels import WIDEST_LANES
from sawe.clusterers import clusterer_from_json
from sawe.corpus.reading import Reading
from sawe.corpus.tokenizers import WHITESPACE
from sawe.encoders import ICE, Transformer
from sawe.files.archive import (
    Archive,
    ModelFileError,
    State,
    all_finite,
    pack_keys,
    read_archive,
    write_archive,
)
from sawe.files.atomic import StrPath
from sawe.models.settings import COUNTERS, LAYERS, SENSE_SETTINGS, SETTINGS, checked, checked_counters
from sawe.senses.examples import Examples
from sawe.senses.examples_file import replacing_examples
from sawe.support.checks import whole_number
from sawe.support.messages import Message, Option
from sawe.vectors import KeyedVectors
from sawe.vectors.gensim_files import read_gensim
from sawe.vectors.rows import Rows

if TYPE_CHECKING:
    from builtins import classmethod as class_only
else:

    class class_only(classmethod):
        """A classmethod that is an error on an instance, where it would seem to load in place."""

        def __get__(self, instance, owner):
            if instance is not None:
                raise AttributeError(f"load returns a new model; call it on the class: {owner.__name__}.load")
            return super().__get__(None, owner)


__all__ = [
    "WrongKindError",
    "class_only",
    "gensim_attributes",
    "read_model",
    "sense_attributes",
    "trained_state",
    "write_model",
]


class WrongKindError(ModelFileError, AttributeError):
    """The file holds another kind of object. gensim raises AttributeError for this."""


def write_model(
    target: StrPath | BinaryIO, kind: str, state: State, examples: Examples | None = None
) -> None:
    """Refuses what could not be read back. The examples of a model that it replaces go too."""
    for name, array in state[1].items():
        if not name.startswith("wv.") and not all_finite(array):  # wv has checked its own
            raise ValueError(f"cannot save this model: {name} holds NaN or infinity")
    with replacing_examples(target, examples):
        write_archive(target, kind, *state)


def read_model(source: StrPath | BinaryIO, kind: str, mmap: str | None) -> Archive:
    """A file of this `kind`, in the present format whatever format it was saved in."""
    archive = read_archive(source, mmap)
    _require_kind(archive.name, archive.kind, kind)
    with archive.reading():
        for version, upgrade in ((1, _upgrade_from_format_1), (2, _upgrade_from_format_2)):
            if archive.version <= version and "senses" in archive.meta:
                upgrade(archive)
    return archive


def trained_state(archive: Archive) -> dict[str, Any]:
    """The word vectors, output layers and counters of a model or checkpoint."""
    layers = {
        name: archive.array(name, np.floating, (None, None)) for name in LAYERS if name in archive.arrays
    }
    wv = KeyedVectors.from_rows(Rows.from_archive(archive))
    return {"_wv": wv, **layers, **checked_counters(archive.meta["counters"])}


def sense_attributes(archive: Archive) -> dict[str, Any]:
    """The settings and word vectors of a saved `SenseWord2Vec`."""
    own = archive.meta["senses"]
    encoder = own["encoder"]
    return {
        **checked(archive.meta["settings"]),
        **trained_state(archive),
        **{name: own[name] for name in SENSE_SETTINGS},
        "clusterer": clusterer_from_json(own["clusterer"]),
        "encoder": encoder and (Transformer if "name" in encoder else ICE)(**encoder),
        "reading": Reading(WHITESPACE, own["lines"], own["lemmas"], tuple(own["terms"])),
        "tokenizer": _unsaved_tokenizer if own["tokenizer"] == "custom" else own["tokenizer"],
        "joined_lines": whole_number("joined_lines", own["joined_lines"], 0, 2**62),
        "_has_word_vectors": bool(own["has_word_vectors"]),
    }


def _unsaved_tokenizer(text: str) -> NoReturn:
    problem = "this model's tokenizer was a function, which is not saved"
    raise ValueError(Message(problem, t"pass it again as {Option('tokenizer')} when you load the model"))


def gensim_attributes(
    source: StrPath | BinaryIO, mmap: str | None, defaults: dict[str, Any]
) -> dict[str, Any]:
    """The settings and trained state of a `Word2Vec` that gensim saved."""
    kind, rows, given = read_gensim(source, mmap)
    _require_kind(str(source), kind, "Word2Vec")
    settings = {name: given.get(name, defaults[name]) for name in SETTINGS}
    try:
        settings = checked(settings | {"vector_size": rows.vectors.shape[1]})
        counters = checked_counters({name: given.get(name) or 0 for name in COUNTERS})
    except (TypeError, ValueError, OverflowError) as error:
        raise ModelFileError(f"{source} has a setting that cannot be used: {error}") from error
    layers = {name: given[name] for name in LAYERS if given.get(name) is not None}
    return {"_wv": KeyedVectors.from_rows(rows), **settings, **counters, **layers}


def _upgrade_from_format_1(archive: Archive) -> None:
    archive.meta["senses"] |= {
        "encoder": None,
        "lines": "separate",
        "lemmas": None,
        "terms": [],
        "joined_lines": 0,
    }
    if inventory := archive.meta.get("inventory"):
        inventory["encoder"] = "ice"
        n_senses = len(archive.arrays["senses.words"])
        archive.arrays["senses.forms"] = pack_keys([""] * n_senses)
        archive.arrays["senses.confidences"] = np.full(n_senses, -1, np.float32)
        archive.arrays["senses.kinds"] = np.zeros(n_senses, np.uint8)
        del inventory["decision"]["least_prior"]
        # Without a history, merges show only by the numbers that they retired.
        n_left = np.unique_counts(archive.arrays["senses.words"]).counts
        archive.meta["unrecorded"] = np.flatnonzero(
            archive.arrays["inventory.next_numbers"] > n_left
        ).tolist()


def _upgrade_from_format_2(archive: Archive) -> None:
    if inventory := archive.meta.get("inventory"):
        inventory["transformers"], arrays = [], archive.arrays
        for table in ("senses", "history.senses") if "history" in archive.meta else ("senses",):
            arrays[f"{table}.encoders"] = np.zeros(len(arrays[f"{table}.words"]), np.uint8)
            arrays[f"{table}.representatives"] = arrays[f"{table}.representatives"].reshape(-1, WIDEST_LANES)


def _require_kind(name: str, found: str, wanted: str) -> None:
    remedy = {
        "checkpoint": t"resume its run by training with {Option('checkpoint', name)}",
        "examples": t"give the model, {name.removesuffix('.examples')}",
    }.get(found, t"open it with {Option(f'sawe.{found}.load')}")
    senses = [t"find senses by training with {Option('vectors', name)}"] * (
        found in ("Word2Vec", "KeyedVectors")
    )
    if found != wanted:
        raise WrongKindError(Message(f"{name} holds a {found}, not a {wanted}", remedy, *senses))
