"""`SenseWord2Vec`: its constructor, the calls that change its senses, and its files."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO, NoReturn, overload

import numpy as np

from sawe.arrays import Key
from sawe.clusterers import Biscuit, Clusterer, clusterer_from_json, find_clusterer
from sawe.corpus.numbered import Corpus
from sawe.corpus.readers import MAX_WORDS_IN_BATCH
from sawe.corpus.sources import CorpusSource, check_source
from sawe.corpus.text_files import PathLike
from sawe.corpus.tokenizers import CustomTokenizer, TokenizerChoice, find_tokenizer
from sawe.corpus.vocabulary import TrimRule
from sawe.files.archive import Archive, write_archive
from sawe.models.base import Run
from sawe.models.pretrained import VectorSource, check_vector_source, read_pretrained
from sawe.models.saving import class_only
from sawe.models.sense_queries import SenseQueries
from sawe.models.sense_settings import SENSE_SETTINGS
from sawe.models.sense_training import SenseTraining
from sawe.models.settings import refuse_unknown
from sawe.senses import editing
from sawe.senses.companion import read_companion, write_companion
from sawe.senses.inventory import Inventory, Status
from sawe.senses.seeds import Seeds, check_seeds, seed_words
from sawe.training.checkpoint import Checkpoint
from sawe.vectors import KeyedVectors


class SenseWord2Vec(SenseTraining, SenseQueries):
    """Finds the meanings of each word, and learns a vector for each. The constructor reads nothing.

    Parameters
    ----------
    corpus
        Token lists (a one-shot generator is fine), or paths of files and folders of ordinary text, or
        `Texts` or a `Table`. `sentences` is gensim's name for it; `corpus_file` is split on white space.
    clusterer
        A name in `sawe.clusterers.CLUSTERERS`, one of those objects, or a scikit-learn clustering estimator.
    granularity
        For the default clusterer: from 0, for homonyms only, to 1, for fine shades. Its default is 0.5.
    seeds
        Senses to use as given: {"bank": {"river": "the land beside a river", "money": ["loan", "cash"]}}.
    tokenizer, encoding
        "words" (the default for text), "whitespace", or a function from a line to its tokens.
    vectors, output_vectors
        Existing vectors to start from: `KeyedVectors`, a file or a model. They stay as they are; the word
        passes only fit what is missing.
    epochs
        Passes that train word vectors: 5, or 1 with `vectors`. With 0, a published stream rule starts at random.
    sense_epochs, sense_alpha, sense_min_alpha
        The passes that train sense vectors, and their first and last rate. They default to the clusterer's:
        2 from 0.01, or 5 from 0.02 for the published stream rules, and down to `min_alpha`.
    checkpoint
        A file in which `train()` keeps its progress, and from which it resumes.

    The other parameters are those of `Word2Vec`, with defaults that suit senses. `vector_size` is 200, or that
    of `vectors`, and `workers` is all usable cores.
    """

    KIND = "SenseWord2Vec"

    def __init__(
        self,
        corpus: CorpusSource | None = None,
        corpus_file: PathLike | None = None,
        *,
        clusterer: str | Clusterer | Any = "biscuit",
        granularity: float | None = None,
        seeds: Seeds | None = None,
        tokenizer: TokenizerChoice | None = None,
        encoding: str = "utf-8",
        vectors: VectorSource | None = None,
        output_vectors: VectorSource | None = None,
        epochs: int | None = None,
        sense_epochs: int | None = None,
        sense_alpha: float | None = None,
        sense_min_alpha: float | None = None,
        checkpoint: PathLike | None = None,
        sentences: CorpusSource | None = None,
        vector_size: int | None = None,
        alpha: float = 0.025,
        window: int = 8,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-4,
        seed: int = 1,
        workers: int = -1,
        min_alpha: float = 0.0001,
        sg: int = 1,
        hs: int = 0,
        negative: int = 10,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        **unknown: object,
    ) -> None:
        refuse_unknown("SenseWord2Vec", unknown)
        self._start = _Start(vectors, output_vectors, vector_size, trim_rule, callbacks, checkpoint)
        vector_size = 200 if vector_size is None else vector_size
        epochs = (5 if vectors is None else 1) if epochs is None else epochs
        self._configure(locals())
        self._reset()

        self.clusterer = rule = find_clusterer(clusterer)
        if granularity is not None:
            if not isinstance(rule, Biscuit):
                raise ValueError(f"granularity is an option of 'biscuit'; {rule.NAME!r} has its own options")
            self.clusterer = replace(rule, granularity=granularity)
        self.sense_epochs = rule.SENSE_EPOCHS if sense_epochs is None else sense_epochs
        self.sense_alpha = rule.SENSE_ALPHA if sense_alpha is None else sense_alpha
        self.sense_min_alpha = self.min_alpha if sense_min_alpha is None else sense_min_alpha
        self.seeds, self.encoding = {} if seeds is None else seeds, encoding
        self.tokenizer = None if tokenizer is None else find_tokenizer(tokenizer)
        self._check_sense_settings()

        if sum(each is not None for each in (corpus, sentences, corpus_file)) > 1:
            raise TypeError("give one of corpus, sentences and corpus_file")
        if corpus_file is not None and tokenizer not in (None, "whitespace"):
            raise ValueError(
                "corpus_file is split on white space; to use a tokenizer, pass the path as corpus"
            )
        self._source, self._corpus_file = sentences if corpus is None else corpus, corpus_file
        if self._source is not None:
            check_source(self._source)

    @property
    def wv(self) -> KeyedVectors:
        """The word vectors, one row for each word."""
        if not len(self._wv) and self._has_corpus():
            raise RuntimeError("this model has not read its corpus; call .train(), or use sawe.Word2Vec")
        return self._wv

    @wv.setter
    def wv(self, vectors: KeyedVectors) -> None:
        self._wv = vectors

    @overload
    def train(
        self, *, checkpoint: PathLike | None = None, callbacks: Sequence[Any] = ()
    ) -> "SenseWord2Vec": ...
    @overload
    def train(self, corpus_iterable: CorpusSource, *args: Any, **options: Any) -> tuple[int, int]: ...
    @overload
    def train(self, *, corpus_file: PathLike, **options: Any) -> tuple[int, int]: ...

    def train(self, corpus_iterable: CorpusSource | None = None, *args: Any, **options: Any) -> Any:
        """With no corpus: read the constructor's, do everything, and return the model.

        With a corpus it is `Word2Vec.train`, followed by the sense phases. Words that already have senses
        keep them, with their keys, and new words are examined.
        """
        start = self._start
        options.setdefault("checkpoint", start.checkpoint)
        options["callbacks"] = options.get("callbacks") or start.callbacks
        if corpus_iterable is not None or args or options.get("corpus_file") is not None:
            totals = self._train_as_gensim(corpus_iterable, *args, **options)
            start.checkpoint = None
            return totals
        for name in options.keys() - {"checkpoint", "callbacks"}:
            raise TypeError(f"train() without a corpus takes no {name!r}; give settings to the constructor")
        corpus = self._stored_corpus("train")
        if not len(self._wv) or start.is_unfinished:
            start.is_unfinished = True  # after an interruption, the next call starts over or resumes
            self._build_vocab_of(corpus, False, start.trim_rule)
        self._train_on(corpus, options["callbacks"], options["checkpoint"])
        self._start = _Start(callbacks=start.callbacks)
        return self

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
        self._check_weights()
        self._require_same_words(inventory)
        check_seeds(seeds or {})
        seeded = seed_words(seeds or {}, inventory.index, self._tokenize)
        asked = map(self._id_of, [words] if isinstance(words, str | int | np.integer) else words)
        chosen = [word for word in asked if not inventory.is_split[word]] + list(seeded)
        if not chosen:
            return
        text = self._stored_corpus("examine") if corpus is None else self._read(corpus, None)
        if len(self._wv) > len(inventory.words):
            raise ValueError("the vocabulary has grown since training; train before examining words")
        run = Run(text.in_vocabulary(inventory.index), (), Checkpoint(None, dict, self._state), 1.0)
        self._require_uses(run, chosen)
        statuses, is_chosen = np.array(inventory.statuses), np.isin(np.arange(len(inventory.words)), chosen)
        statuses[chosen], statuses[list(seeded)] = Status.EXAMINED, Status.SEEDED
        self._inventory = self._split_words(
            run, replace(inventory, statuses=statuses), is_chosen, seeded, is_chosen
        )

    def name_sense(self, key: str, name: str | None) -> None:
        """Name a sense, or remove its name. Its key stays, and "word#name" finds it too."""
        self._inventory = editing.renamed(self._senses, self._row_of(key), name)

    def merge_senses(self, *keys: str | Iterable[str]) -> str:
        """Make senses of one word into one, which keeps the first key and returns it. The rest are retired."""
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

    def save(self, fname_or_handle: PathLike | BinaryIO, *, examples: bool = True) -> None:
        """Write the model to one file, atomically. It holds no line of the corpus.

        With `examples`, and a path, example lines go into a second file whose name adds ".examples".
        """
        self._check_sense_settings()
        meta, arrays = self._state()
        meta["senses"] = {**self._sense_settings(), "has_word_vectors": self._has_word_vectors}
        if (inventory := self._inventory) is not None:
            meta["inventory"], own = inventory.state()
            meta["examples"], arrays = inventory.examples.state()[0], {**arrays, **own}
        write_archive(fname_or_handle, self.KIND, meta, arrays)
        if examples and inventory is not None and isinstance(fname_or_handle, str | os.PathLike):
            write_companion(fname_or_handle, inventory.examples)

    @class_only
    @classmethod
    def load(
        cls, fname: PathLike | BinaryIO, mmap: str | None = None, *, tokenizer: TokenizerChoice | None = None
    ) -> "SenseWord2Vec":
        """Read a saved model, and its examples if their file is there, without running code from either.

        `mmap="r"` maps the arrays read-only; "c" maps them so that they can be trained. A function that
        was the `tokenizer` is not saved, so pass it again.
        """
        model = cls._read_file(fname, mmap)
        if tokenizer is not None:
            model.tokenizer = find_tokenizer(tokenizer)
        if model._inventory is not None and isinstance(fname, str | os.PathLike):
            examples = read_companion(fname, model._examples_fingerprint, mmap)
            model._inventory = replace(model._inventory, examples=examples)
        return model

    def __repr__(self) -> str:
        n_senses = 0 if self._inventory is None else len(self._inventory.table)
        return f"{super().__repr__()[:-1]}, senses={n_senses}>"

    def __getstate__(self) -> dict[str, Any]:
        keeps_source = self._inventory is None and not isinstance(self._source, Iterator)
        return {**super().__getstate__(), "_source": self._source if keeps_source else None}

    def _restore(self, archive: Archive) -> None:
        super()._restore(archive)
        if archive.kind != self.KIND:  # a checkpoint, which holds no senses
            return
        saved = archive.meta["senses"]
        vars(self).update({name: saved[name] for name in SENSE_SETTINGS})
        self.clusterer, self.seeds, self._start = clusterer_from_json(saved["clusterer"]), {}, _Start()
        self._has_word_vectors = bool(saved["has_word_vectors"])
        name = saved["tokenizer"]
        self.tokenizer = name and find_tokenizer(_unsaved_tokenizer if name == CustomTokenizer.name else name)
        self._check_sense_settings()
        if "inventory" in archive.meta:
            self._inventory = Inventory.from_archive(archive, archive.meta["inventory"], self.vector_size)
            self._examples_fingerprint = str(archive.meta["examples"])

    def _has_corpus(self) -> bool:
        return self._source is not None or self._corpus_file is not None

    def _stored_corpus(self, call: str) -> Corpus:
        if not self._has_corpus():
            raise ValueError(f"this model has no corpus of its own (one is never saved); pass one to {call}")
        corpus = self._read(self._source, self._corpus_file)
        if isinstance(self._source, Iterator):  # it cannot be read again
            if not corpus.n_lines and len(self._wv):
                raise ValueError(
                    f"the constructor's corpus was an iterator and is used up; pass one to {call}"
                )
            self._spent = self._source, corpus
        return corpus

    def _row_of(self, key: str) -> int:
        if not isinstance(key, str) or key not in self.sv:
            word = str(key).rpartition("#")[0] or key
            raise KeyError(f"there is no sense {key!r}; {word!r} has {[s.key for s in self.senses(word)]}")
        return self.sv.get_index(key)

    def _build_vocab_of(
        self, corpus: Corpus, update: bool, trim_rule: TrimRule | None, min_count: int | None = None
    ) -> None:
        start = self._start
        if start.vectors is None or update:
            return super()._build_vocab_of(corpus, update, trim_rule or start.trim_rule, min_count)
        given, outputs = read_pretrained(start.vectors, start.output_vectors)
        if start.vector_size not in (None, given.vector_size):
            raise ValueError(
                f"vector_size is {start.vector_size}, but vectors has {given.vector_size}; omit it"
            )
        counts = corpus.in_vocabulary(given.key_to_index).counts
        if not counts.any():
            raise ValueError("no word of the corpus is among the given vectors; check the tokenizer and case")
        if outputs is None and not self.epochs:
            raise ValueError("without output_vectors, a word pass has to fit them; set epochs to 1 or more")
        self.vector_size = given.vector_size
        super()._build_vocab_of(corpus, False, trim_rule or start.trim_rule, min_count)
        own = self._wv
        new = [word for word in own.index_to_key if word not in given.key_to_index] if self.epochs else []
        new_counts = self._counts()[[own.key_to_index[word] for word in new]]
        self._set_words([*given.index_to_key, *new], np.append(counts, new_counts), n_kept=0)
        own.vectors[: len(counts)] = given.vectors
        own.vectors_lockf = (np.arange(len(own)) >= len(counts)).astype(np.float32)
        if outputs is not None and self.negative:
            self.syn1neg[: len(counts)] = outputs
        self._has_word_vectors = True
        return None


class _Start:
    """What the constructor was given for the first training."""

    def __init__(
        self,
        vectors: VectorSource | None = None,
        output_vectors: VectorSource | None = None,
        vector_size: int | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Sequence[Any] = (),
        checkpoint: PathLike | None = None,
    ) -> None:
        if vectors is not None:
            check_vector_source("vectors", vectors)
        elif output_vectors is not None:
            raise ValueError("output_vectors goes with vectors; pass both")
        if output_vectors is not None and not isinstance(output_vectors, np.ndarray):
            check_vector_source("output_vectors", output_vectors)
        self.vectors, self.output_vectors, self.vector_size = vectors, output_vectors, vector_size
        self.trim_rule, self.callbacks, self.checkpoint = trim_rule, callbacks, checkpoint
        self.is_unfinished = False


def _unsaved_tokenizer(text: str) -> NoReturn:
    raise ValueError("this model's tokenizer was a function; pass it again: load(path, tokenizer=function)")
