"""The settings that both models share, under gensim's names, and their limits."""

import secrets
from collections.abc import Mapping
from typing import Any

from sawe.checks import one_of, real_number, whole_number
from sawe.threads import usable_cores

WHOLE_NUMBERS = {
    "vector_size": (1, 10_000),
    "window": (1, 10_000_000),  # item2vec asks for "the whole line" with a huge window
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
RENAMED_IN_GENSIM_4 = {"size": "vector_size", "iter": "epochs", "sentences": "corpus_iterable"}


class Settings:
    """Settings are plain attributes. They are checked when given, and again before each use."""

    vector_size: int
    window: int
    negative: int
    epochs: int
    workers: int
    seed: int
    batch_words: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    alpha: float
    min_alpha: float
    sample: float
    min_count: int
    ns_exponent: float
    sg: int
    hs: int
    cbow_mean: int
    null_word: int
    sorted_vocab: int
    compute_loss: bool
    shrink_windows: bool
    comment: str | None

    @property
    def layer1_size(self) -> int:
        """gensim's other name for `vector_size`."""
        return self.vector_size

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    def _configure(self, given: Mapping[str, Any]) -> None:
        """Check the settings among `given` and, if all are good, take them."""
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
            raise ValueError("with hs=0 and negative=0 there is nothing to learn from; set one of them")
        vars(self).update(settings)


def refuse_unknown(function: str, arguments: Mapping[str, object]) -> None:
    """Refuse keyword arguments that `function` does not have, naming the new spelling of old ones."""
    for name in arguments:
        advice = f"; it is now {RENAMED_IN_GENSIM_4[name]!r}" if name in RENAMED_IN_GENSIM_4 else ""
        raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{advice}")
