"""The settings that only `SenseWord2Vec` has, and the text that it was given."""

from collections.abc import Sequence
from typing import Any

from sawe.arrays import Key
from sawe.checks import real_number, whole_number
from sawe.clusterers import Clusterer, clusterer_to_json, find_clusterer
from sawe.clusterers.batch import ESTIMATE, BatchClusterer
from sawe.corpus.numbered import Corpus
from sawe.corpus.sources import CorpusSource
from sawe.corpus.tokenizers import WHITESPACE, WORDS, Tokenizer
from sawe.models.base import BaseModel
from sawe.senses.inventory import Inventory
from sawe.senses.seeds import Seeds, check_seeds

SENSE_SETTINGS = ("sense_epochs", "sense_alpha", "sense_min_alpha", "encoding")


class SenseSettings(BaseModel):
    """Like the other settings, these are plain attributes that are checked again before each use."""

    clusterer: Clusterer
    seeds: Seeds
    sense_epochs: int
    sense_alpha: float
    sense_min_alpha: float
    encoding: str
    tokenizer: Tokenizer | None  # None until the first corpus has shown whether it is text

    def _reset(self) -> None:
        super()._reset()
        self._inventory: Inventory | None = None
        self._source: CorpusSource | None = None
        self._corpus_file: Any = None

    @property
    def _senses(self) -> Inventory:
        if self._inventory is None:
            raise RuntimeError("this model has no senses yet; call .train() first")
        return self._inventory

    def _check_sense_settings(self) -> None:
        self.clusterer = clusterer = find_clusterer(self.clusterer)
        self.sense_epochs = whole_number("sense_epochs", self.sense_epochs, 0, 1_000_000)
        for name in ("sense_alpha", "sense_min_alpha"):
            setattr(self, name, real_number(name, getattr(self, name), 0, 10))
        "".encode(self.encoding)
        check_seeds(self.seeds)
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
        return {**super()._describe_job(corpus), **own, **clusterer, "seeds": repr(self.seeds)}

    def _number(self, source: Any, corpus_file: Any, progress_per: int) -> Corpus:
        is_file = source is None  # gensim's corpus_file is split on white space
        corpus = Corpus(
            corpus_file if is_file else source,
            WHITESPACE if is_file else self.tokenizer or WORDS,
            self.encoding,
            keep_wording=True,
            lines_per_log=progress_per,
        )
        self.tokenizer = self.tokenizer or corpus.tokenizer
        return corpus

    def _tokenize(self, text: str) -> Sequence[Key]:
        return (self.tokenizer or WHITESPACE)(text)
