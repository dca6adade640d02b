"""A `SenseWord2Vec` into a file and back."""

from dataclasses import replace
from typing import Any, BinaryIO, NoReturn, TypeVar

from sawe.clusterers import clusterer_from_json
from sawe.corpus.sources import is_one_shot
from sawe.corpus.tokenizers import CustomTokenizer, TokenizerChoice
from sawe.files.archive import Archive, read_archive
from sawe.files.atomic import StrPath
from sawe.files.streams import is_path
from sawe.models.saving import class_only
from sawe.models.sense_settings import SENSE_SETTINGS
from sawe.models.sense_vocabulary import SenseVocabulary
from sawe.senses.companion import read_companion, writing_companion
from sawe.senses.examples import Examples
from sawe.senses.inventory import Inventory

Model = TypeVar("Model", bound="SenseSaving")


class SenseSaving(SenseVocabulary):
    """A model file holds no corpus text. A pickle holds the examples, and an unread corpus."""

    def save(
        self,
        fname_or_handle: StrPath | BinaryIO,
        separately: object = None,
        sep_limit: int | None = None,
        *,
        examples: bool = True,
    ) -> None:
        """Write the model to one file, atomically. It holds no line of the corpus.

        With `examples`, and a local path, example lines go into a second file whose name adds ".examples".
        The other parameters are those of `KeyedVectors.save`.
        """
        self._check_sense_settings()
        meta, arrays = self._state()
        meta["senses"] = {**self._sense_settings(), "has_word_vectors": self._has_word_vectors}
        if (inventory := self._inventory) is not None:
            meta["inventory"], own = inventory.state()
            meta["examples"], arrays = inventory.examples.fingerprint(), {**arrays, **own}
        quoted = inventory.examples if examples and inventory is not None else Examples.none()
        with writing_companion(fname_or_handle, quoted):
            self._write(fname_or_handle, (meta, arrays))

    @class_only
    def load(
        cls: type[Model],
        fname: StrPath | BinaryIO,
        mmap: str | None = None,
        *,
        tokenizer: TokenizerChoice | None = None,
    ) -> Model:
        """Read a saved model, and its examples if their file is there, without running code from either.

        `mmap="r"` maps the arrays read-only; "c" maps them so that they can be trained. A function that
        was the `tokenizer` is not saved, so pass it again.
        """
        archive = read_archive(fname, mmap)
        model = cls._from_archive(archive)
        with archive.reading():
            model._restore_senses(archive)
        model.tokenizer = tokenizer or model.tokenizer
        if (inventory := model._inventory) is not None and is_path(fname):
            examples = read_companion(fname, archive.meta.get("examples"), len(inventory.table), mmap)
            model._inventory = replace(inventory, examples=examples)
        return model

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if self._inventory is not None or is_one_shot(self._source):
            state["_source"] = state["_corpus_file"] = None
        return state

    def _restore_senses(self, archive: Archive) -> None:
        saved = archive.meta["senses"]
        vars(self).update({name: saved[name] for name in SENSE_SETTINGS})
        self.clusterer, self.seeds = clusterer_from_json(saved["clusterer"]), {}
        self._has_word_vectors = bool(saved["has_word_vectors"])
        name = saved["tokenizer"]
        self.tokenizer = _unsaved_tokenizer if name == CustomTokenizer.name else name
        self._check_sense_settings()
        if "inventory" in archive.meta:
            self._inventory = Inventory.from_archive(archive, archive.meta["inventory"], self.vector_size)


def _unsaved_tokenizer(text: str) -> NoReturn:
    raise ValueError("this model's tokenizer was a function; pass it again: load(path, tokenizer=function)")
