"""Uses of one word as windows: rows of word ids with the word in the middle."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from sawe.corpus.numbered import BREAK, WordIds
from sawe.corpus.sampling import Uses, sample_uses
from sawe.encoders import Encoding
from sawe.senses.inventory import Inventory
from sawe.senses.queries import Use
from sawe.support.arrays import Floats, Ids

_FEWEST_TO_IDENTIFY = 6  # tokens; a shorter phrase may stand in lines of any sense


def uses_by_word(
    text: WordIds, words: Iterable[int], reach: int, most: int = 2**62, workers: int = 1
) -> Iterator[tuple[int, Uses]]:
    """Up to `most` uses of each of `words` that `text` has, in a random order that is always the same."""
    wanted = np.zeros(len(text.counts), np.int64)
    wanted[list(words)] = most
    for batch in sample_uses(text, wanted, reach, workers) if (wanted * (text.counts > 0)).any() else ():
        for place, word in enumerate(batch.words.tolist()):
            yield word, batch.part(place, place + 1)


def uses_of(inventory: Inventory, text: WordIds, word: int, most: int = 2**62) -> Uses:
    """`uses_by_word` for one word, which has to be there."""
    for _, uses in uses_by_word(text, [word], inventory.encoder.reach, most):
        return uses
    raise ValueError(f"{inventory.words[word]!r} is not in this corpus; pass text that has it")


def encode(inventory: Inventory, windows: Ids, with_cores: bool = False) -> Encoding:
    """As the inventory sees these uses when it decides."""
    return inventory.encoder.encode_windows(windows, with_cores)


def decide(inventory: Inventory, windows: Ids) -> tuple[Ids, Floats]:
    """The likeliest sense of each use, counted within the word, and its probability."""
    (n_uses, length), middle = windows.shape, windows.shape[1] // 2
    probabilities = np.zeros((n_uses, len(inventory.rows_of(windows[0, middle]))), np.float32)
    labels = inventory.label(windows.ravel(), np.arange(n_uses) * length + middle, probabilities)
    return labels, probabilities.max(axis=1)


def in_full(excerpts: Sequence[Use], windows: Ids) -> tuple[Ids, list[bool]]:
    """A window for each excerpt, and whether it is one of `windows`, which have their whole context."""
    middle = windows.shape[1] // 2
    full, are_found = np.full((len(excerpts), windows.shape[1]), BREAK, np.int32), []
    for window, (ids, centre) in zip(full, excerpts, strict=True):
        columns = middle - centre + np.arange(len(ids))
        window[columns], alike = ids, np.arange(len(windows))
        for column in columns.tolist():
            alike = alike[windows[alike, column] == window[column]]
        if len(ids) < _FEWEST_TO_IDENTIFY:  # it has to be the whole passage
            edges = [each for each in (columns[0] - 1, columns[-1] + 1) if 0 <= each < len(window)]
            alike = alike[(windows[alike][:, edges] == BREAK).all(axis=1)]
        if len(alike):
            window[:] = windows[alike[0]]
        are_found.append(bool(len(alike)))
    return full, are_found
