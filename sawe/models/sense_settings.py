"""The settings that only `SenseWord2Vec` has."""

from collections.abc import Collection, Sequence
from typing import Any

import xxhash

from sawe.arrays import Key
from sawe.checks import real_number, whole_number
from sawe.clusterers import Clusterer, clusterer_to_json, find_clusterer
from sawe.clusterers.batch import ESTIMATE, BatchClusterer
from sawe.corpus.numbered import Corpus
from sawe.corpus.tokenizers import WHITESPACE, Tokenizer, TokenizerChoice, find_tokenizer
from sawe.files.archive import fingerprint
from sawe.models.base import BaseModel
from sawe.senses.inventory import Inventory
from sawe.senses.seeds import Seeds, check_seeds
from sawe.vectors.store import is_key

SENSE_SETTINGS = ("sense_epochs", "sense_alpha", "sense_min_alpha", "encoding")
MOST_DIMENSIONS = 2048  # finding the vectors' principal axes takes their cube, and cannot be interrupted


class SenseSettings(BaseModel):
    """Like the other settings, these are plain attributes that are checked again before each use."""

    clusterer: Clusterer
    seeds: Seeds
    sense_epochs: int
    sense_alpha: float
    sense_min_alpha: float
    encoding: str

    def _reset(self) -> None:
        super()._reset()
        self._inventory: Inventory | None = None
        self._tokenizer: Tokenizer | None = None

    @property
    def tokenizer(self) -> Tokenizer | None:
        """What cuts strings into tokens; None until the first corpus has shown whether it is text."""
        return self._tokenizer

    @tokenizer.setter
    def tokenizer(self, choice: TokenizerChoice | None) -> None:
        self._tokenizer = None if choice is None else find_tokenizer(choice)

    @property
    def _senses(self) -> Inventory:
        if self._inventory is None:
            raise RuntimeError("this model has no senses yet; call .train() first")
        return self._inventory

    def _check_sense_settings(self) -> None:
        self.clusterer = clusterer = find_clusterer(self.clusterer)
        whole_number("the vector_size of a sense model", self.vector_size, 1, MOST_DIMENSIONS)
        if self._inventory and (size := self._inventory.table.vectors.shape[1]) != self.vector_size:
            raise ValueError(f"the senses have vector_size={size}; set it back, or make a new model")
        self.sense_epochs = whole_number("sense_epochs", self.sense_epochs, 0, 1_000_000)
        for name in ("sense_alpha", "sense_min_alpha"):
            setattr(self, name, real_number(name, getattr(self, name), 0, 10))
        "".encode(self.encoding)  # raises for an unknown encoding
        check_seeds(self.seeds)
        words = () if clusterer.words is None else clusterer.words
        if not (isinstance(words, Collection) and all(map(is_key, words))):
            raise TypeError(f"the clusterer's words must be a list of words, not {words!r:.80}")
        estimates = isinstance(clusterer, BatchClusterer) and clusterer.n_senses == ESTIMATE
        if not self.negative and (clusterer.ice.vectors == "output" or estimates):
            raise ValueError(
                f"{clusterer.NAME} with these options needs output vectors; set negative above 0"
            )

    def _sense_settings(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in SENSE_SETTINGS}
        tokenizer = None if self.tokenizer is None else self.tokenizer.name
        return {**own, "tokenizer": tokenizer, "clusterer": clusterer_to_json(self.clusterer)}

    def _describe_job(self, corpus: Corpus) -> dict[str, Any]:
        own = self._sense_settings()
        clusterer = {f"the clusterer's {name}": value for name, value in own.pop("clusterer").items()}
        senses = self._inventory and fingerprint(self._inventory.state()[1].values())
        seeds = xxhash.xxh3_64_hexdigest(ascii(self.seeds).encode())  # they may quote the corpus
        own.update({"seeds": seeds, "the starting senses": senses})
        return {**super()._describe_job(corpus), **own, **clusterer}

    def _tokenize(self, text: str) -> Sequence[Key]:
        return (self.tokenizer or WHITESPACE)(text)
