"""Sense keys, and the `KeyedVectors` that has a row for each."""

from typing import Any

from sawe.support.arrays import Key
from sawe.vectors import KeyedVectors


def sense_key(word: Key, number_or_name: int | str) -> str:
    """Keys split at their last "#", so the word "c#" has "c##0"."""
    return f"{word}#{number_or_name}"


class SenseVectors(KeyedVectors):
    """A model's `sv`. A named sense is found as "word#name" too. Values may be edited, but not rows."""

    aliases: dict[Key, int] | None = None  # set once the vectors belong to a model

    def __contains__(self, key: Key) -> bool:
        return super().__contains__(key) or key in (self.aliases or ())

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("vectors", "index_to_key", "key_to_index"):
            self._check_rows_may_change()
        super().__setattr__(name, value)

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of a key, or of a word and the name of its sense."""
        try:
            return super().get_index(key, self.aliases.get(key, default) if self.aliases else default)
        except KeyError:
            if not isinstance(key, str):
                raise
        words = key, key.rpartition("#")[0]
        own = [each for each in self.index_to_key if str(each).rpartition("#")[0] in words]
        raise KeyError(f"Key {key!r} not present; keys are like {own or sense_key('word', 0)!r}")

    def _check_rows_may_change(self) -> None:
        if self.aliases is not None:
            raise ValueError(
                "the rows of sv follow the model's senses; change those with merge_senses, "
                "or edit a copy: sv.vectors_for_all(sv.index_to_key)"
            )
