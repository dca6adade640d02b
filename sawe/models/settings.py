"""The settings of both models, and their limits. Those that they share have gensim's names."""

import secrets
from collections.abc import Collection, Mapping
from typing import Any

from sawe.clusterers import Biscuit, find_clusterer
from sawe.corpus.files import check_encodings
from sawe.encoders import Transformer
from sawe.encoders.recipe import reads_outputs
from sawe.senses.seeds import check_seeds
from sawe.support.checks import one_of, real_number, whole_number
from sawe.support.messages import Message, Option
from sawe.support.threads import usable_cores
from sawe.vectors.keyed_vectors import is_key

WHOLE_NUMBERS = {
    "vector_size": (1, 10_000),
    "window": (1, 2**63 - 1),  # item2vec asks for "the whole line" with a huge window
    "negative": (0, 1_000),
    "epochs": (0, 1_000_000),
    "workers": (1, 1_024),
    "seed": (0, 2**64 - 1),
    "batch_words": (1, 10_000_000),
    "max_vocab_size": (1, 2**62),
    "max_final_vocab": (1, 2**62),
}
REAL_NUMBERS = {
    "alpha": (0.0, 10.0),
    "min_alpha": (0.0, 10.0),
    "sample": (0.0, 1e18),
    "min_count": (0.0, 1e18),
    "ns_exponent": (-10.0, 10.0),
}
SWITCHES = ("sg", "hs", "cbow_mean", "null_word", "sorted_vocab", "compute_loss", "shrink_windows")
OPTIONAL = ("max_vocab_size", "max_final_vocab")
SETTINGS = (*WHOLE_NUMBERS, *REAL_NUMBERS, *SWITCHES, "comment")
SENSE_SETTINGS = ("sense_epochs", "sense_alpha", "sense_min_alpha", "encoding")  # those that are plain values
MOST_SENSE_DIMENSIONS = 2048  # finding principal axes takes their cube, and cannot be interrupted
COUNTERS = {
    "corpus_count": int,
    "corpus_total_words": int,
    "effective_min_count": int,
    "train_count": int,
    "running_training_loss": float,
    "min_alpha_yet_reached": float,
}
LAYERS = ("syn1neg", "syn1")
RENAMED_IN_GENSIM_4 = {"size": "vector_size", "iter": "epochs", "sentences": "corpus_iterable"}


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings among `given`, as plain values, if all are good."""
    settings = {name: given[name] for name in SETTINGS}
    if settings["workers"] == -1:
        settings["workers"] = usable_cores()
    if settings["seed"] is None:
        settings["seed"] = secrets.randbits(32)
    settings["sample"] = settings["sample"] or 0
    for name, (low, high) in WHOLE_NUMBERS.items():
        if not (settings[name] is None and name in OPTIONAL):
            settings[name] = whole_number(name, settings[name], low, high)
    for name, (least, most) in REAL_NUMBERS.items():
        settings[name] = real_number(name, settings[name], least, most)
    settings["min_count"] = -int(-settings["min_count"] // 1)
    for name in SWITCHES:
        one_of(name, settings[name], (0, 1))
        settings[name] = settings[name] if isinstance(settings[name], bool) else int(settings[name])
    if not (settings["hs"] or settings["negative"]):
        raise ValueError(
            Message("there is nothing to learn from", t"raise {Option('negative')}", t"set {Option('hs', 1)}")
        )
    return settings


def checked_for_senses(given: Mapping[str, Any]) -> dict[str, Any]:
    """The same for the further settings of a `SenseWord2Vec`."""
    clusterer, encoder = (
        find_clusterer(given["clusterer"]),
        None if given["encoder"] == "ice" else given["encoder"],
    )
    whole_number("vector_size", given["vector_size"], 1, MOST_SENSE_DIMENSIONS)
    check_encodings(given["encoding"])
    check_seeds(given["seeds"])
    words = () if clusterer.words is None else clusterer.words
    if not (isinstance(words, Collection) and all(map(is_key, words))):
        raise TypeError(f"the clusterer's words must be a list of words, not {words!r:.80}")
    if not (encoder is None or callable(encoder)):
        encoder = Transformer.of(encoder)
        if not isinstance(clusterer, Biscuit):
            raise ValueError(f"a transformer works with the clusterer 'biscuit', not {clusterer.NAME!r}")
    recipe = encoder if callable(encoder) else clusterer.ice
    if not given["negative"] and (reads_outputs(recipe) or clusterer.reads_outputs):
        raise ValueError(f"{clusterer.NAME} with these options needs output vectors; set negative above 0")
    return {
        "clusterer": clusterer,
        "encoder": encoder,
        "sense_epochs": whole_number("sense_epochs", given["sense_epochs"], 0, 1_000_000),
        **{name: real_number(name, given[name], 0, 10) for name in ("sense_alpha", "sense_min_alpha")},
    }


def checked_counters(given: Mapping[str, Any]) -> dict[str, Any]:
    """The counters among `given`, as plain values."""
    return {
        name: whole_number(name, given[name], 0, 2**63 - 1) if kind is int else float(given[name])
        for name, kind in COUNTERS.items()
    }


def refuse_unknown(function: str, arguments: Mapping[str, object]) -> None:
    """Refuse keyword arguments that `function` does not have, naming the new spelling of old ones."""
    for name in arguments:
        advice = f"; it is now {RENAMED_IN_GENSIM_4[name]!r}" if name in RENAMED_IN_GENSIM_4 else ""
        raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{advice}")
