"""The uses of one word in a corpus, and what an inventory makes of them."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from sawe.corpus.contexts import Contexts
from sawe.corpus.numbered import BREAK, WordIds
from sawe.corpus.quoting import Excerpt
from sawe.corpus.sampling import Uses, sample_uses
from sawe.senses.inventory import Inventory
from sawe.senses.queries import Use, windows_of
from sawe.support.arrays import Counts, Floats, Ids, Key

_FEWEST_TO_IDENTIFY = 6  # tokens; a shorter phrase may stand in lines of any sense
_ALL = 2**62


def uses_by_word(
    text: WordIds, words: Iterable[int], reach: int, most: int = _ALL, workers: int = 1
) -> Iterator[tuple[int, Uses]]:
    """Up to `most` uses of each of `words` that `text` has, in a random order that is always the same."""
    wanted = np.zeros(len(text.counts), np.int64)
    wanted[list(words)] = most
    for batch in sample_uses(text, wanted, reach, workers) if (wanted * (text.counts > 0)).any() else ():
        yield from batch.by_word()


def uses_of(inventory: Inventory, text: WordIds, word: int, most: int = _ALL) -> Uses:
    """`uses_by_word` for one word, which has to be there."""
    require_uses(inventory.words, text.counts, [word])
    return next(uses_by_word(text, [word], inventory.encoder.reach, most))[1]


def require_uses(vocabulary: Sequence[Key], counts: Counts, words: Iterable[int]) -> None:
    """Refuse a corpus that lacks one of these `words`."""
    for word in words:
        if not counts[word]:
            raise ValueError(f"{vocabulary[word]!r} is not in this corpus; pass text that has it")


def sample_of(inventory: Inventory, text: WordIds, word: int, most: int) -> Uses:
    """`uses_of`, but no more than the word's encoder can afford."""
    return uses_of(inventory, text, word, min(most, inventory.encoder_of(word).most_uses))


def decide(inventory: Inventory, contexts: Contexts) -> tuple[Ids, Floats]:
    """The likeliest sense of each use, counted within the word, and its probability."""
    probabilities = np.zeros((len(contexts), len(inventory.rows_of(contexts.words[0]))), np.float32)
    return inventory.label(contexts, probabilities), probabilities.max(axis=1)


def in_full(given: Sequence[Use], uses: Uses) -> tuple[Contexts, list[bool]]:
    """The `given` uses, and whether each is one of `uses`, whose whole context it then has."""
    windows, middle = uses.windows, uses.windows.shape[1] // 2
    full, places = windows_of(given, middle), np.full(len(given), -1)
    for row, (window, (ids, centre, *_)) in enumerate(zip(full, given, strict=True)):
        columns, alike = middle - centre + np.arange(len(ids)), np.arange(len(windows))
        for column in columns.tolist():
            alike = alike[windows[alike, column] == window[column]]
        if len(ids) < _FEWEST_TO_IDENTIFY:  # it has to be the whole passage
            edges = [each for each in (columns[0] - 1, columns[-1] + 1) if 0 <= each < len(window)]
            alike = alike[(windows[alike][:, edges] == BREAK).all(axis=1)]
        if len(alike):
            window[:], places[row] = windows[alike[0]], alike[0]

    def excerpts(rows: Counts) -> list[Excerpt]:
        found = iter(uses.contexts[places[rows][places[rows] >= 0]].excerpts())
        return [given[row].excerpt() if places[row] < 0 else next(found) for row in rows.tolist()]

    return Contexts.of_windows(full, excerpts), (places >= 0).tolist()
