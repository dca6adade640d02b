"""The part of a model that holds its words and their weights, with gensim's calls for building them."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawe.arrays import Counts, Floats, Key, offsets_of, ragged
from sawe.checks import require_memory, whole_number
from sawe.corpus.numbered import Corpus
from sawe.corpus.sources import CorpusSource, is_one_shot
from sawe.corpus.tokenizers import WHITESPACE
from sawe.corpus.vocabulary import TrimRule, by_falling_count, lowest_count_for, retained
from sawe.files.atomic import StrPath
from sawe.models.settings import Settings, refuse_unknown
from sawe.progress import logger
from sawe.simd import core
from sawe.training.huffman import Paths, huffman_paths
from sawe.vectors import KeyedVectors

LAYERS = ("syn1neg", "syn1")
_BYTES_PER_WORD = 200  # its string, and its places in a list, a dict and the training tables
_ROWS_AT_ONCE = 1024


class Vocabulary(Settings):
    """Words, their counts, and the matrices that have a row for each."""

    syn1neg: Floats
    syn1: Floats

    def _reset(self) -> None:
        self._wv = KeyedVectors(self.vector_size)
        self.corpus_count = self.corpus_total_words = 0
        self.effective_min_count = self.min_count
        self.raw_vocab: dict[Key, int] = {}
        self._why_empty = "call build_vocab first"
        self._spent: tuple[object, Corpus] | None = None

    @property
    def wv(self) -> KeyedVectors:
        """The word vectors, one row for each word."""
        return self._wv

    @wv.setter
    def wv(self, vectors: KeyedVectors) -> None:
        self._wv = vectors

    def build_vocab(
        self,
        corpus_iterable: CorpusSource | None = None,
        corpus_file: StrPath | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        min_count: int | None = None,
        **unknown: object,
    ) -> None:
        """Count the words of a corpus, and give untrained vectors to those that are kept.

        Parameters
        ----------
        corpus_iterable, corpus_file
            The corpus, or a file to split on white space; one of the two.
        update
            Add to the vocabulary, keeping the vectors that it has, rather than replace it.
        progress_per
            The fewest lines between two progress messages in the log.
        keep_raw_vocab
            Leave the counts of all words, kept or not, in `raw_vocab`.
        trim_rule
            `trim_rule(word, count, min_count)` gives 1 to drop a word, 2 to keep it, 0 to go by its count.
        min_count
            Used in place of the model's.
        """
        refuse_unknown("build_vocab", unknown)
        if min_count is not None:
            min_count = whole_number("min_count", min_count, 0, 2**62)
        corpus = self._read(corpus_iterable, corpus_file, progress_per)
        if is_one_shot(corpus_iterable):  # it cannot be read again, so `train` gets this reading
            self._spent = corpus_iterable, corpus
        self._build_vocab_of(corpus, update, trim_rule, min_count)
        if keep_raw_vocab:
            self.raw_vocab = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """`build_vocab` from the count of each word."""
        self.raw_vocab, self.corpus_count = dict(word_freq), corpus_count or 0
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)

    def scan_vocab(
        self, corpus_iterable: CorpusSource | None = None, corpus_file: StrPath | None = None
    ) -> tuple[int, int]:
        """The first half of `build_vocab`: fill `raw_vocab`. Returns the numbers of words and lines."""
        corpus = self._read(corpus_iterable, corpus_file)
        self.raw_vocab = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        return corpus.n_tokens, corpus.n_lines

    def prepare_vocab(
        self, update: bool = False, keep_raw_vocab: bool = False, trim_rule: TrimRule | None = None
    ) -> dict[str, int]:
        """The second half of `build_vocab`: choose among `raw_vocab`. Returns how much was kept."""
        counts = _checked_counts(np.array(list(self.raw_vocab.values())))
        report = self._choose_words(list(self.raw_vocab), counts, update, trim_rule)
        if not keep_raw_vocab:
            self.raw_vocab = {}
        return report

    def reset_from(self, other_model: Vocabulary) -> None:
        """Take the vocabulary of another model, with untrained vectors."""
        self._set_words(other_model.wv.index_to_key, other_model._counts(), n_kept=0)
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """The bytes that each part of a model with `vocab_size` words takes, and their "total"."""
        n_words = vocab_size or len(self._wv)
        report = report or {}
        report["vocab"] = n_words * _BYTES_PER_WORD * (3 if self.hs else 1)
        for name in ("vectors", *self._output_names()):
            report[name] = n_words * self.vector_size * 4
        report["total"] = sum(size for name, size in report.items() if name != "total")
        return report

    def _read(
        self, source: CorpusSource | None, corpus_file: StrPath | None, progress_per: int = 1
    ) -> Corpus:
        given = corpus_file if source is None else source
        if given is None or (source is not None and corpus_file is not None):
            raise TypeError("give either a corpus or corpus_file, and not both")
        if self._spent is not None and self._spent[0] is source:
            return self._spent[1]
        whole_number("progress_per", progress_per, 1, 2**62)
        return self._number(given, source is None, progress_per)

    def _number(self, source: CorpusSource, is_corpus_file: bool, progress_per: int) -> Corpus:
        return Corpus(source, WHITESPACE, lines_per_log=progress_per)

    def _build_vocab_of(
        self, corpus: Corpus, update: bool, trim_rule: TrimRule | None, min_count: int | None = None
    ) -> None:
        self._choose_words(corpus.words, corpus.counts, update, trim_rule, min_count)
        self.corpus_count, self.corpus_total_words = corpus.n_lines, corpus.n_tokens

    def _choose_words(
        self,
        words: Sequence[Key],
        counts: Counts,
        update: bool,
        trim_rule: TrimRule | None,
        min_count: int | None = None,
    ) -> dict[str, int]:
        self._configure(self._settings())
        if update and not len(self._wv):
            raise RuntimeError("there is no vocabulary to update; call build_vocab without update=True first")
        most = min(filter(None, (self.max_vocab_size, self.max_final_vocab)), default=None)
        least = self.min_count if min_count is None else min_count
        lowest = lowest_count_for(counts, least, most)
        keep = retained(words, counts, lowest, trim_rule)
        kept, kept_counts = list(compress(words, keep.tolist())), counts[keep]
        report = {
            "drop_unique": len(words) - len(kept),
            "num_retained_words": len(kept),
            "retain_total": int(kept_counts.sum()),
        }
        if update:
            index = dict(self._wv.key_to_index)
            rows = [index.setdefault(word, len(index)) for word in kept]
            all_counts = np.pad(self._counts(), (0, len(index) - len(self._wv)))
            all_counts[rows] += kept_counts
            self._set_words(list(index), all_counts, n_kept=len(self._wv))
        else:
            order = by_falling_count(kept_counts) if self.sorted_vocab else np.arange(len(kept))
            kept, kept_counts = [kept[row] for row in order.tolist()], kept_counts[order]
            if self.null_word and kept and "\0" not in kept:
                kept, kept_counts = [*kept, "\0"], np.append(kept_counts, 1)
            self._set_words(kept, kept_counts, n_kept=0)
        self.effective_min_count = lowest
        self._why_empty = _why_none_is_kept(counts, lowest, is_capped=lowest > least)
        logger.info("kept %d of %d different words", report["num_retained_words"], len(words))
        return report

    def _set_words(self, words: Sequence[Key], counts: Counts, n_kept: int) -> None:
        """Give `words` their rows. The first `n_kept` are those that the model has, and keep theirs."""
        require_memory(
            self._memory_to_train(len(words)),
            f"training {len(words):,} words at vector_size={self.vector_size}",
            "raise min_count, set max_final_vocab, or lower vector_size",
        )
        wv = self._wv
        vectors = self._grown(wv.vectors, n_kept, len(words))
        random = np.random.default_rng([self.seed, n_kept] if n_kept else self.seed)
        for start in range(n_kept, len(words), _ROWS_AT_ONCE):
            rows = vectors[start : start + _ROWS_AT_ONCE]
            rows[:] = (random.random(rows.shape, np.float32) * 2 - 1) / self.vector_size
        if self.negative:
            self.syn1neg = self._grown(getattr(self, "syn1neg", None), n_kept, len(words))
        for name in set(LAYERS) - set(self._output_names()):  # left from earlier settings, for other words
            vars(self).pop(name, None)

        wv.vectors, wv.vector_size, wv.norms = vectors, self.vector_size, None
        wv.index_to_key, wv.key_to_index = list(words), dict(zip(words, range(len(words)), strict=True))
        if not n_kept:
            wv.expandos, wv.vectors_lockf = {}, np.ones(1, np.float32)
        elif len(wv.vectors_lockf) > 1:
            wv.vectors_lockf = np.pad(wv.vectors_lockf, (0, len(words) - n_kept), constant_values=1)
        wv.expandos["count"] = counts.astype(np.int64)
        wv.allocate_vecattrs()
        if self.hs and words:
            self._plant_tree()

    def _grown(self, matrix: Floats | None, n_kept: int, n_rows: int) -> Floats:
        grown: Floats = core.aligned_zeros(n_rows, self.vector_size)
        if n_kept and matrix is not None:
            grown[:n_kept] = matrix
        return grown

    def _plant_tree(self) -> None:
        """The nodes of a new tree mean nothing of what the old ones did, so their weights start again."""
        paths = huffman_paths(self._counts())
        self._wv.expandos["code"] = ragged(paths.turns, paths.offsets)
        self._wv.expandos["point"] = ragged(paths.nodes.view(np.uint32), paths.offsets)
        self.syn1 = core.aligned_zeros(len(self._wv), self.vector_size)

    def _paths(self) -> Paths:
        try:
            turns, nodes = (self._wv.expandos[name].tolist() for name in ("code", "point"))
            offsets = offsets_of(list(map(len, nodes)))
            paths = Paths(offsets, np.concatenate(nodes).astype(np.int32), np.concatenate(turns).astype("u1"))
            if paths.is_valid(len(self._wv)):
                return paths
        except KeyError, TypeError, ValueError:
            pass
        raise ValueError("the tree of hs=1 does not fit wv; add words with build_vocab(update=True)")

    def _counts(self) -> Counts:
        return _checked_counts(self._wv.expandos.get("count", np.ones(len(self._wv))))

    def _output_names(self) -> list[str]:
        return ["syn1neg"] * bool(self.negative) + ["syn1"] * bool(self.hs)

    def _memory_to_train(self, n_words: int) -> int:
        copies = 2 if self.vector_size % core.N_LANES else 1  # the trainer pads such rows in a copy
        return copies * self.estimate_memory(max(n_words, 1))["total"]


def _checked_counts(counts: NDArray[Any]) -> Counts:
    is_numbers = counts.ndim == 1 and counts.dtype.kind in "iuf"
    if not (is_numbers and (counts >= 0).all() and counts.sum(dtype=float) < 2**62):
        raise ValueError("the counts of words must be numbers from 0 up, with a sum under 2**62")
    return counts.astype(np.int64)


def _why_none_is_kept(counts: Counts, lowest: int, is_capped: bool) -> str:
    if not len(counts):
        return "the corpus has no words"
    if counts.max() >= lowest:
        return "trim_rule dropped every word"
    if is_capped:
        return "too many words tie for the highest count; raise max_final_vocab or max_vocab_size"
    return f"no word occurs {lowest} times (the commonest has {counts.max()}); lower min_count or add text"
