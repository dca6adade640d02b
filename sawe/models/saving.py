"""The part of a model that goes into a file and comes back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, TypeVar

import numpy as np

from sawe.arrays import Floats
from sawe.checks import whole_number
from sawe.files.archive import Archive, ModelFileError, all_finite, write_archive
from sawe.files.atomic import StrPath
from sawe.models.vocabulary import LAYERS, Vocabulary
from sawe.training.checkpoint import State
from sawe.vectors import KeyedVectors

Model = TypeVar("Model", bound="Saving")

COUNTERS = {
    "corpus_count": int,
    "corpus_total_words": int,
    "effective_min_count": int,
    "train_count": int,
    "running_training_loss": float,
    "min_alpha_yet_reached": float,
}
_LOADERS = {
    "checkpoint": "pass it as checkpoint= to resume its run",
    "examples": "load the model beside it, whose name lacks the ending .examples",
}

if TYPE_CHECKING:
    from builtins import classmethod as class_only
else:

    class class_only(classmethod):
        """A classmethod that is an error on an instance, where it would seem to load in place."""

        def __get__(self, instance, owner):
            if instance is not None:
                raise AttributeError(
                    f"load returns a new model; call it on the class: {owner.__name__}.load(...)"
                )
            return super().__get__(None, owner)


__all__ = ["COUNTERS", "Saving", "WrongKindError", "class_only"]


class Saving(Vocabulary):
    """A model's state as metadata and arrays."""

    KIND: ClassVar[str]

    def _reset(self) -> None:
        super()._reset()
        self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.min_alpha_yet_reached = self.alpha

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_spent": None}

    def _state(self) -> State:
        meta = {"settings": self._settings(), "counters": self._counters()}
        return meta, {**self._wv.to_arrays("wv"), **self._layers()}

    def _layers(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in LAYERS if hasattr(self, name)}

    def _counters(self) -> dict[str, float]:
        return {name: kind(getattr(self, name)) for name, kind in COUNTERS.items()}

    def _set_counters(self, given: Mapping[str, Any]) -> None:
        for name, kind in COUNTERS.items():
            value = whole_number(name, given[name], 0, 2**63 - 1) if kind is int else float(given[name])
            setattr(self, name, value)

    def _restore(self, archive: Archive) -> None:
        """Take the trained state, though not the settings, from `archive`."""
        self._wv = KeyedVectors.from_archive(archive, "wv")
        self._set_counters(archive.meta["counters"])
        for name in LAYERS:
            if name in archive.arrays:
                setattr(self, name, archive.array(name, np.floating, (None, None)))

    def _write(self, target: StrPath | BinaryIO, state: State) -> None:
        for name, array in state[1].items():
            if not name.startswith("wv.") and not all_finite(array):  # wv has checked its own
                raise ValueError(f"cannot save this model: {name} holds NaN or infinity")
        write_archive(target, self.KIND, *state)

    @classmethod
    def _from_archive(cls: type[Model], archive: Archive) -> Model:
        if archive.kind != cls.KIND:
            advice = _LOADERS.get(archive.kind, f"open it with sawe.{archive.kind}.load")
            raise WrongKindError(f"{archive.name} holds a {archive.kind}, not a {cls.KIND}; {advice}")
        model = cls.__new__(cls)
        with archive.reading():
            model._configure(archive.meta["settings"])
            model._reset()
            model._restore(archive)
        return model


class WrongKindError(ModelFileError, AttributeError):
    """The file holds another kind of object. gensim raises AttributeError for this."""
