"""The calls that change the senses of a trained model. None of them gives a key to another sense."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sawe.arrays import Key
from sawe.corpus.sources import CorpusSource
from sawe.models.base import Run
from sawe.models.sense_queries import SenseQueries
from sawe.models.sense_training import SenseTraining
from sawe.senses import editing
from sawe.senses.induction import Scope
from sawe.senses.inventory import Status
from sawe.senses.seeds import Seeds, check_seeds, seed_words
from sawe.training.checkpoint import Checkpoint


class SenseEdits(SenseTraining, SenseQueries):
    """Each call swaps in a whole new inventory, so one that fails changes nothing."""

    def examine(
        self,
        words: Key | Iterable[Key] = (),
        corpus: CorpusSource | None = None,
        *,
        seeds: Seeds | None = None,
    ) -> None:
        """Look for the senses of words that have one, however rare or common; or give words `seeds`.

        A word that splits gets sense numbers never used before. `corpus` defaults to the constructor's.
        """
        inventory = self._senses
        self._check_sense_settings()
        self._configure(self._settings())
        self._require_same_words(inventory)
        if len(self._wv) > len(inventory.words):
            raise ValueError("the vocabulary has grown since training; train before examining words")
        self._check_weights()
        check_seeds(seeds or {})
        seeded = seed_words(seeds or {}, inventory.index, self._tokenize)
        asked = map(self._id_of, [words] if isinstance(words, str | int | np.integer) else words)
        chosen = [word for word in asked if not inventory.is_split[word]] + list(seeded)
        if not chosen:
            return
        text = self._stored_corpus("examine") if corpus is None else self._read(corpus, None)
        run = Run(text.in_vocabulary(inventory.index), (), Checkpoint(None, dict, self._state), 1.0)
        self._require_uses(run, chosen)
        statuses, is_chosen = np.array(inventory.statuses), np.isin(np.arange(len(inventory.words)), chosen)
        statuses[chosen], statuses[list(seeded)] = Status.EXAMINED, Status.SEEDED
        scope = Scope.of(is_chosen, seeded)
        self._inventory = self._split_words(run, replace(inventory, statuses=statuses), scope)

    def name_sense(self, key: str, name: str | None) -> None:
        """Name a sense, or remove its name. Its key stays, and "word#name" finds it too."""
        self._inventory = editing.renamed(self._senses, self._row_of(key), name)

    def merge_senses(self, *keys: str | Iterable[str]) -> str:
        """Make senses of one word into one, which keeps the first key and returns it.

        The other keys are retired. The merged sense takes all their uses and, as it is commoner than any
        of them was, may win a few doubtful uses from the word's remaining senses.
        """
        if not all(isinstance(each, Iterable) for each in keys):
            raise TypeError(f"merging takes keys, as in merge_senses('bank#1', 'bank#2'), not {keys}")
        listed = [key for each in keys for key in ([each] if isinstance(each, str) else each)]
        inventory, rows = self._senses, list(dict.fromkeys(map(self._row_of, listed)))
        if len(rows) < 2 or len(set(inventory.table.words[rows].tolist())) > 1:
            raise ValueError(f"merging takes two or more different senses of one word, not {listed}")
        self._inventory = editing.merged(inventory, rows)
        return inventory.key_of(rows[0])

    def collapse(self, word: Key) -> str:
        """Merge all senses of `word` under the key of the commonest, and return that."""
        keys = [sense.key for sense in sorted(self.senses(word), key=lambda sense: -sense.count)]
        return self.merge_senses(keys) if len(keys) > 1 else keys[0]

    def _row_of(self, key: str) -> int:
        if not isinstance(key, str) or key not in self.sv:
            word = str(key).rpartition("#")[0] or key
            raise KeyError(f"there is no sense {key!r}; {word!r} has {[s.key for s in self.senses(word)]}")
        return self.sv.get_index(key)
