"""The corpus after its one reading: a number for each token, with 0 for the end of a line."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import xxhash

from sawe.corpus._text import Numbering, tally
from sawe.corpus.files import Encodings
from sawe.corpus.readers import RawText, SplitText
from sawe.corpus.sources import STRINGS_ADVICE, CorpusSource, classify
from sawe.corpus.spill import Spill
from sawe.corpus.text_files import whole_lines
from sawe.corpus.tokenizers import WHITESPACE, WORDS, BuiltInTokenizer, Tokenizer
from sawe.support.arrays import Counts, Ids, Key
from sawe.support.progress import Progress

UNKNOWN, BREAK = -1, -2  # beside word ids, as in sawe/_kernels/tiles.pxd
_TOKENS_IN_BATCH = 1 << 17


class Piece(NamedTuple):
    """A stretch of the corpus, and where its original wording is kept, if it is."""

    document: str
    start: int
    stop: int
    wording: tuple[int, int] | None


class Corpus:
    """Reads `source` once, and keeps it as numbers in memory or in a temporary file.

    Attributes
    ----------
    tokenizer : what cut the text; white space for token lists and gensim's readers.
    words, counts : each different word, in order of first appearance, and how often it occurs.
    n_tokens, n_lines : the size of the corpus. Its `len` counts tokens and line breaks.
    """

    def __init__(
        self,
        source: CorpusSource,
        tokenizer: Tokenizer,
        encoding: Encodings = "utf-8",
        *,
        keep_wording: bool = False,
        lines_per_log: int = 1,
    ) -> None:
        self.pieces: list[Piece] = []
        self._numbers, self._numbering, self._hash = Spill(), Numbering(), xxhash.xxh3_64()
        self._wording = Spill() if keep_wording else None
        self._form_counts = np.zeros(1, np.int64)
        self.n_lines = 0

        text = classify(source, encoding)
        is_uncut = isinstance(text, RawText) and not isinstance(text, SplitText)
        self.tokenizer = tokenizer if is_uncut else WHITESPACE
        with Progress("reading", None, "lines", least_step=lines_per_log) as self._progress:
            if not isinstance(text, RawText):
                self._read_token_lists(text)
            elif isinstance(text, SplitText):
                self._read_sentences(text)
            elif isinstance(tokenizer, BuiltInTokenizer):
                for document, piece in text.pieces():
                    self._append(self._numbering.number_text(piece, tokenizer.scanner), document, piece)
            else:
                for document, pieces in groupby(text.pieces(), itemgetter(0)):
                    lines = whole_lines(piece for _, piece in pieces)
                    self._read_token_lists((tokenizer(line) for line in lines if line), document)

        self.forms: list[Any] = self._numbering.forms
        self.words, self._word_of_form = _words_of(self.forms[1:], self.tokenizer)
        self.counts: Counts = np.zeros(len(self.words), np.int64)
        np.add.at(self.counts, self._word_of_form, self._form_counts[1 : len(self.forms)])
        self.n_tokens = int(self.counts.sum())
        del self._numbering, self._progress

    def __len__(self) -> int:
        return self._numbers.size // 4

    def fingerprint(self) -> str:
        """Differs between corpora that would train differently."""
        return xxhash.xxh3_64_hexdigest(self._hash.digest() + ascii(self.words).encode())

    def numbers(self, start: int, stop: int) -> Ids:
        """The numbers from position `start` to `stop`; `forms` has the token for each."""
        return np.frombuffer(self._numbers.read(4 * start, 4 * stop), np.int32)

    def wording(self, piece: Piece) -> str | None:
        """The text that `piece` was read from; None if it came as tokens or was not kept."""
        if piece.wording is None or self._wording is None:
            return None
        return self._wording.read(*piece.wording).decode("utf-8", "surrogatepass")

    def in_vocabulary(self, key_to_index: Mapping[Key, int]) -> WordIds:
        """The corpus as rows of a vocabulary."""
        rows = np.array([key_to_index.get(word, UNKNOWN) for word in self.words], np.int32)
        counts = np.zeros(len(key_to_index), np.int64)
        counts[rows[rows >= 0]] = self.counts[rows >= 0]
        return WordIds(self, np.append(np.int32(BREAK), rows[self._word_of_form]), counts)

    def _read_sentences(self, text: SplitText) -> None:
        n_open = 0  # tokens of the sentence that has not ended yet
        for document, piece in text.pieces():
            numbers = self._numbering.number_text(piece, WHITESPACE.scanner)
            breaks = np.flatnonzero(numbers == 0)
            tokens = np.delete(numbers, breaks)
            line_ends = (breaks - np.arange(len(breaks))) if text.keeps_lines else breaks[:0]
            ends, n_open = _sentence_ends(line_ends, len(tokens), n_open, text.max_sentence_length)
            self._append(np.insert(tokens, ends, 0), document, piece)
        if n_open:
            self._append(np.zeros(1, np.int32), "", None)

    def _read_token_lists(self, lines: Iterator[Iterable[Key]], document: str = "") -> None:
        while len(numbers := self._numbering.number_lines(lines, _as_list, _TOKENS_IN_BATCH)):
            self._append(numbers, document, None)

    def _append(self, numbers: Ids, document: str, wording: str | None) -> None:
        if not len(numbers):
            return
        if len(self._form_counts) < (n_forms := len(self._numbering.forms)):
            self._form_counts = np.pad(self._form_counts, (0, n_forms))
        tally(numbers, self._form_counts)
        self._progress.advance(int(self._form_counts[0]) - self.n_lines)
        self.n_lines = int(self._form_counts[0])
        place = None
        if self._wording is not None and wording is not None:
            first = self._wording.size
            self._wording.append(wording.encode("utf-8", "surrogatepass"))
            place = first, self._wording.size
        self.pieces.append(Piece(document, len(self), len(self) + len(numbers), place))
        self._numbers.append(data := numbers.tobytes())
        self._hash.update(data)


class WordIds(NamedTuple):
    """A corpus seen through a vocabulary: each token is a word's row, UNKNOWN or BREAK."""

    corpus: Corpus
    row_of_number: Ids
    counts: Counts  # of each row, in this corpus

    def read(self, start: int, stop: int) -> Ids:
        """The ids from position `start` to `stop`. Before the start and past the end, all is BREAK."""
        ids = self.row_of_number.take(self.corpus.numbers(max(start, 0), stop))
        before, after = max(-start, 0), max(stop - len(self.corpus), 0)
        return np.pad(ids, (before, after), constant_values=BREAK) if before or after else ids

    def blocks(self) -> Iterator[tuple[int, Ids]]:
        """All the ids in order, in blocks with the position of their start."""
        for start in range(0, len(self.corpus), _TOKENS_IN_BATCH):
            yield start, self.read(start, min(start + _TOKENS_IN_BATCH, len(self.corpus)))


def _sentence_ends(line_ends: Counts, n_tokens: int, n_open: int, longest: int) -> tuple[Counts, int]:
    """Where sentences end among `n_tokens`, and how many tokens the last one has if it goes on."""
    bounds = np.concatenate([[-n_open], line_ends, [n_tokens]])
    lengths = np.diff(bounds)
    ends = [line_ends[lengths[:-1] % longest > 0]]
    ends += [
        np.arange(bounds[i] + longest, bounds[i + 1] + 1, longest) for i in np.flatnonzero(lengths >= longest)
    ]
    return np.sort(np.concatenate(ends)), int(lengths[-1] % longest)


def _as_list(line: Any) -> list[Key]:
    if isinstance(line, str | bytes):
        raise TypeError(f"the corpus holds the string {line[:80]!r}: {STRINGS_ADVICE}")
    try:
        tokens = iter(line)
    except TypeError:
        raise TypeError(f"the corpus holds {line!r} where a list of tokens should be") from None
    return list(tokens)


def _words_of(forms: list[Any], tokenizer: Tokenizer) -> tuple[list[Key], Ids]:
    """The different words, and which of them each form is. Only the tokenizer "words" merges forms."""
    if tokenizer is not WORDS:
        return forms, np.arange(len(forms), dtype=np.int32)
    index: dict[Key, int] = {}
    word_of_form = [index.setdefault(word, len(index)) for word in map(WORDS.normalise, forms)]
    return list(index), np.array(word_of_form, np.int32)
