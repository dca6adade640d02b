"""Tells names, numbers and the words of one document from the words that a dictionary would list."""

from collections.abc import Iterator

import numpy as np

from sawe.corpus.numbered import WordIds
from sawe.corpus.sampling import sample_uses
from sawe.senses.inventory import Inventory
from sawe.senses.table import Kind
from sawe.support.arrays import Bytes, Counts, Mask

_N_USES, _N_STRETCHES = 60, 50
_NEARLY_ALL = 0.9
_FEWEST_DOCUMENTS = 4
_MOST_NAMES = 0.35  # of all words; a language with more capitals than that gives them to its nouns
_UNEVEN = 0.55  # of a word's uses in its busiest tenth of the corpus


def find_kinds(inventory: Inventory, text: WordIds, words: Mask, workers: int) -> Bytes:
    """The kind of each word, for those among `words` that are split."""
    kinds = np.zeros(len(words), np.uint8)
    if not (words := words & inventory.is_split[:-2]).any():
        return kinds
    is_name = _mostly_capitalised(inventory, words)
    is_doubtful = is_name & (is_name.any() and _capitalises_nouns(inventory))
    starts, documents = np.array([(piece.start, hash(piece.document)) for piece in text.corpus.pieces]).T
    documents = np.unique(documents, return_inverse=True)[1]
    sizes = np.bincount(documents, np.diff(starts, append=len(text.corpus)))
    has_documents = len(sizes) >= _FEWEST_DOCUMENTS and sizes.max() < sizes.sum() / 2
    for word, own in _positions(text, is_doubtful | (words & ~is_name & has_documents), workers):
        if is_doubtful[word]:
            stretches = np.sort(np.bincount(own * _N_STRETCHES // len(text.corpus)))
            is_name[word] = stretches[-_N_STRETCHES // 10 :].sum() > _UNEVEN * len(own)
        if has_documents:
            counts = np.unique_counts(documents[np.searchsorted(starts, own, "right") - 1]).counts
            kinds[word] = Kind.ONE_DOCUMENT * (counts.max() >= _NEARLY_ALL * len(own))
    kinds[is_name] = Kind.NAME
    for word in np.flatnonzero(words).tolist():
        if not any(map(str.isalpha, str(inventory.words[word]))):
            kinds[word] = Kind.NUMBER
    return kinds


def _positions(text: WordIds, words: Mask, workers: int) -> Iterator[tuple[int, Counts]]:
    for uses in sample_uses(text, words * _N_USES, 0, workers) if words.any() else ():
        yield from zip(uses.words.tolist(), np.split(uses.positions, uses.offsets[1:-1]), strict=True)


def _capitalises_nouns(inventory: Inventory) -> bool:
    is_common = inventory.word_counts >= _N_USES
    weights = np.sqrt(inventory.word_counts) * is_common + 1e-12
    return bool(np.average(_mostly_capitalised(inventory, is_common), weights=weights) > _MOST_NAMES)


def _mostly_capitalised(inventory: Inventory, words: Mask) -> Mask:
    """Among the quotations of each of `words` that occurs often enough to matter."""
    examples, table, n_words = inventory.examples, inventory.table, len(words)
    quoted = np.flatnonzero(examples.marks[:, 1] > 0)
    quoted = quoted[(words & (inventory.word_counts >= _N_USES // 2))[table.words[examples.rows[quoted]]]]
    owners = table.words[examples.rows[quoted]]
    totals = np.maximum(np.bincount(owners, minlength=n_words), 1)
    return np.bincount(owners, examples.are_capitalised(quoted), n_words) / totals >= _NEARLY_ALL
