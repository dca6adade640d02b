"""What a `SenseWord2Vec` starts from: the constructor's corpus, and any vectors that it was given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sawe.arrays import Counts, Key
from sawe.corpus.numbered import Corpus
from sawe.corpus.sources import CorpusSource, is_one_shot
from sawe.corpus.tokenizers import WHITESPACE, WORDS
from sawe.corpus.vocabulary import TrimRule
from sawe.files.atomic import StrPath
from sawe.models.pretrained import Pretrained, VectorSource, check_vector_sources, read_pretrained
from sawe.models.sense_settings import SenseSettings
from sawe.vectors import KeyedVectors

DEFAULT_EPOCHS, _MOST_EPOCHS = 5, 200
_ENOUGH_TOKENS = 1_500_000  # in one pass, after subsampling


@dataclass
class Start:
    """What the constructor was given for the first training."""

    vectors: VectorSource | None = None
    output_vectors: VectorSource | None = None
    vector_size: int | None = None
    trim_rule: TrimRule | None = None
    callbacks: Sequence[Any] = ()
    checkpoint: StrPath | None = None
    chooses_epochs: bool = False
    is_unfinished: bool = False

    def __post_init__(self) -> None:
        check_vector_sources(self.vectors, self.output_vectors)
        if not (self.trim_rule is None or callable(self.trim_rule)):
            raise TypeError(f"trim_rule must be a function, not {self.trim_rule!r}")


class SenseVocabulary(SenseSettings):
    """Building a vocabulary afresh drops the senses of the one before."""

    def _reset(self) -> None:
        super()._reset()
        self._start = Start()
        self._source: CorpusSource | None = None
        self._corpus_file: StrPath | None = None
        self._is_source_used = False
        self._has_word_vectors = False  # trained or given, as opposed to random

    @property
    def wv(self) -> KeyedVectors:
        """The word vectors, one row for each word."""
        if not len(self._wv) and self._has_corpus():
            raise RuntimeError("this model has not read its corpus; call .train(), or use sawe.Word2Vec")
        return self._wv

    @wv.setter
    def wv(self, vectors: KeyedVectors) -> None:
        self._wv = vectors

    def _has_corpus(self) -> bool:
        return self._source is not None or self._corpus_file is not None

    def _stored_corpus(self, call: str) -> Corpus:
        if not self._has_corpus():
            raise ValueError(f"this model has no corpus of its own (one is never saved); pass one to {call}")
        if not is_one_shot(self._source):
            return self._read(self._source, self._corpus_file)
        if self._spent is None or self._spent[0] is not self._source:
            if self._is_source_used:  # perhaps only in part, and the rest must not pass for the whole
                raise ValueError(
                    f"the constructor's corpus was an iterator and is used up; pass a corpus to {call}, "
                    "or make the model again"
                )
            self._is_source_used = True
            self._spent = self._source, self._read(self._source, None)
        return self._spent[1]

    def _number(self, source: CorpusSource, is_corpus_file: bool, progress_per: int) -> Corpus:
        tokenizer = WHITESPACE if is_corpus_file else self.tokenizer or WORDS
        corpus = Corpus(source, tokenizer, self.encoding, keep_wording=True, lines_per_log=progress_per)
        self.tokenizer = self.tokenizer or corpus.tokenizer
        return corpus

    def _build_vocab_of(
        self, corpus: Corpus, update: bool, trim_rule: TrimRule | None, min_count: int | None = None
    ) -> None:
        given = None if update else self._given_vectors(corpus)
        if given is not None:
            self.vector_size = given.inputs.vector_size
            self._check_sense_settings()
        super()._build_vocab_of(corpus, update, trim_rule or self._start.trim_rule, min_count)
        if given is not None:
            self._start_from(given, corpus)

    def _enough_epochs(self) -> int:
        """Five passes leave the vectors of a small corpus near their random start, so it gets more."""
        n_kept = float(self._counts() @ self._objective().keep_chances())
        return min(int(DEFAULT_EPOCHS * max(_ENOUGH_TOKENS / max(n_kept, 1), 1) ** 0.5), _MOST_EPOCHS)

    def _given_vectors(self, corpus: Corpus) -> Pretrained | None:
        """The constructor's `vectors`, if they can serve."""
        start = self._start
        if start.vectors is None:
            return None
        inputs, outputs = given = read_pretrained(start.vectors, start.output_vectors)
        if start.vector_size not in (None, inputs.vector_size):
            raise ValueError(
                f"vector_size is {start.vector_size}, but vectors has {inputs.vector_size}; omit it"
            )
        if inputs.key_to_index.keys().isdisjoint(corpus.words):
            raise ValueError("no word of the corpus is among the given vectors; check the tokenizer and case")
        if outputs is None and not self.epochs:
            raise ValueError("without output_vectors, a word pass has to fit them; set epochs to 1 or more")
        return given

    def _start_from(self, given: Pretrained, corpus: Corpus) -> None:
        """The given words come first, locked. The corpus's other words follow, if a pass will train them."""
        (inputs, outputs), wv = given, self._wv
        counts = corpus.in_vocabulary(inputs.key_to_index).counts
        new = [word for word in wv.index_to_key if word not in inputs.key_to_index] if self.epochs else []
        new_counts = self._counts()[[wv.key_to_index[word] for word in new]]
        self._set_words([*inputs.index_to_key, *new], np.append(counts, new_counts), n_kept=0)
        wv.vectors[: len(inputs)] = inputs.vectors
        wv.vectors_lockf = (np.arange(len(wv)) >= len(inputs)).astype(np.float32)
        if outputs is not None and self.negative:
            self.syn1neg[: len(inputs)] = outputs
        self._has_word_vectors = True

    def _set_words(self, words: Sequence[Key], counts: Counts, n_kept: int) -> None:
        if len(set(map(str, words))) < len(words):
            raise ValueError("a token is both a number and a string, so keys would clash; use str() on all")
        super()._set_words(words, counts, n_kept)
        if not n_kept:
            self._inventory, self._has_word_vectors = None, False

    def _memory_to_train(self, n_words: int) -> int:
        # Sense vectors are copied as they are sorted; tables and examples take about 400 floats a word.
        return super()._memory_to_train(n_words) + 4 * n_words * (4 * self.vector_size + 400)
