"""Tells names, numbers and the words of one document from the words that a dictionary would list."""

import numpy as np

from sawe.corpus.numbered import WordIds
from sawe.corpus.sampling import sample_uses
from sawe.senses.inventory import Inventory
from sawe.senses.table import Kind
from sawe.support.arrays import Bytes, Doubles, Mask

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
    starts, documents = np.array([(piece.start, hash(piece.document)) for piece in text.corpus.pieces]).T
    documents = np.unique(documents, return_inverse=True)[1]
    sizes = np.bincount(documents, np.diff(starts, append=len(text.corpus)))
    has_documents = len(sizes) >= _FEWEST_DOCUMENTS and sizes.max() < sizes.sum() / 2
    capitals = _shares_with_capitals(inventory)
    is_name = words & (capitals >= _NEARLY_ALL)
    capitalises_nouns = (
        np.average(
            capitals >= _NEARLY_ALL,
            weights=np.sqrt(inventory.word_counts) * (inventory.word_counts >= _N_USES) + 1e-12,
        )
        > _MOST_NAMES
    )
    for uses in sample_uses(text, words * _N_USES, 0, workers):
        for word, own in zip(uses.words.tolist(), np.split(uses.positions, uses.offsets[1:-1]), strict=True):
            if is_name[word] and capitalises_nouns:
                stretches = np.sort(np.bincount(own * _N_STRETCHES // len(text.corpus)))
                is_name[word] = stretches[-_N_STRETCHES // 10 :].sum() > _UNEVEN * len(own)
            if not any(map(str.isalpha, str(inventory.words[word]))):
                kinds[word] = Kind.NUMBER
            elif is_name[word]:
                kinds[word] = Kind.NAME
            elif has_documents:
                _, counts = np.unique(
                    documents[np.searchsorted(starts, own, "right") - 1], return_counts=True
                )
                kinds[word] = Kind.ONE_DOCUMENT * (counts.max() >= _NEARLY_ALL * len(own))
    return kinds


def _shares_with_capitals(inventory: Inventory) -> Doubles:
    """Among the quotations of each word that occurs often enough to matter."""
    examples = inventory.examples
    words = inventory.table.words[examples.rows]
    quoted = np.flatnonzero((examples.marks[:, 1] > 0) & (inventory.word_counts[words] >= _N_USES // 2))
    text, places = examples.text.tobytes(), np.column_stack([examples.spans, examples.marks[:, 0]])[quoted]
    is_capital = [
        text[start:stop].decode()[mark : mark + 1].isupper() for start, stop, mark in places.tolist()
    ]
    n_words = len(inventory.words)
    totals = np.maximum(np.bincount(words[quoted], minlength=n_words), 1)
    return np.bincount(words[quoted], is_capital, n_words) / totals
