"""The corpus after its one reading: a number for each token, with 0 for the end of a passage."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched, chain, compress, repeat
from typing import Any, NamedTuple

import numpy as np
import xxhash

from sawe.corpus import layout
from sawe.corpus._text import hide, look_up, tally
from sawe.corpus._uses import find_repeats
from sawe.corpus.readers import Chunk, RawText, SplitText, Unwrap
from sawe.corpus.reading import Draft, Lexer, Reading
from sawe.corpus.sources import STRINGS_ADVICE, CorpusSource, classify
from sawe.corpus.spill import Spill
from sawe.corpus.tokenizers import BuiltInTokenizer
from sawe.support.arrays import Bytes, Counts, Ids, Key
from sawe.support.progress import Progress, logger
from sawe.support.threads import in_threads

UNKNOWN, BREAK = -1, -2  # beside word ids, as in sawe/_kernels/tiles.pxd
_TOKENS_IN_BATCH = 1 << 17
_CHUNKS_IN_TASK, _MOST_HELPERS = 4, 4
_FEWEST_FORMS_HELD = 1 << 16
_ENOUGH_DISTINCT_TOKENS = 20_000


class Piece(NamedTuple):
    """A stretch of the corpus. The last two say where its text and the spans of its tokens are kept."""

    document: str
    line: int
    start: int
    stop: int
    wording: tuple[int, int] | None
    spans: tuple[int, int] | None


class Corpus:
    """Reads `source` once, and keeps it as numbers in memory or in a temporary file.

    With `most_words`, the rarest forms that are not of words to `keep` are forgotten as room runs out.

    Attributes
    ----------
    reading : how it was cut. Token lists and gensim's readers keep their own tokens and lines.
    words, counts : each different word, in order of first appearance, and how often it occurs.
    n_tokens, n_lines, n_joined : its tokens, its passages, and the line breaks within those.
    """

    def __init__(
        self,
        source: CorpusSource,
        reading: Reading,
        *,
        keep_wording: bool = False,
        lines_per_log: int = 1,
        most_words: int | None = None,
        keep: Container[Key] = (),
        workers: int = 1,
    ) -> None:
        text = classify(source)
        is_uncut = isinstance(text, RawText) and not isinstance(text, SplitText)
        self.reading = reading if is_uncut else Reading(lemmas=reading.lemmas, is_text=False)
        if not is_uncut and (reading.terms or reading.lines == "joined"):
            raise ValueError(
                "terms and lines are for text; token lists and gensim's readers stay as they are"
            )
        self._keeps_wording, self._keep = keep_wording, keep
        self._most_forms = most_words and max(2 * most_words, _FEWEST_FORMS_HELD)
        self._n_helpers = 0 if most_words else min(workers - 1, _MOST_HELPERS)
        with Progress("reading", None, "lines", least_step=lines_per_log) as self._progress:
            self._start()
            if not isinstance(text, RawText):
                self._read_token_lists(text)
            elif isinstance(text, SplitText):
                self._read_sentences(text)
            elif self._read_chunks(text.chunks(reading.unwrap)):
                self._read_chunks(self._with_true_hyphens())
        self._finish()

    def __len__(self) -> int:
        return self._numbers.size // 4

    def fingerprint(self) -> str:
        """Differs between corpora that would train differently."""
        return xxhash.xxh3_64_hexdigest(self._hash.digest() + ascii(self.words).encode())

    def numbers(self, start: int, stop: int) -> Ids:
        """The numbers from position `start` to `stop`; `forms` has the token for each."""
        numbers = np.frombuffer(self._numbers.read(4 * start, 4 * stop), np.int32)
        if self._since is None:
            return numbers
        is_current = self._since[numbers] <= np.arange(start, start + len(numbers))
        return np.where(is_current, numbers, np.int32(len(self.forms) - 1))

    def wording(self, piece: Piece) -> tuple[str, Counts] | None:
        """The marked text of `piece` and the spans of its tokens; None if it came as tokens."""
        if piece.wording is None:
            return None
        text = self._wording.read(*piece.wording).decode("utf-8", "surrogatepass")
        if piece.spans is None and isinstance(tokenizer := self.reading.tokenizer, BuiltInTokenizer):
            return text, tokenizer.scanner.spans(text)
        return text, np.frombuffer(self._wording.read(*piece.spans or (0, 0)), np.int64).reshape(-1, 2)

    def in_vocabulary(self, key_to_index: Mapping[Key, int]) -> WordIds:
        """The corpus as rows of a vocabulary."""
        rows = np.array([*map(key_to_index.get, self.words, repeat(UNKNOWN)), UNKNOWN], np.int32)
        counts = np.zeros(len(key_to_index), np.int64)
        counts[rows[rows >= 0]] = self.counts[rows[:-1] >= 0]
        return WordIds(self, np.append(np.int32(BREAK), rows[self._word_of_form]), counts)

    def in_own_words(self) -> WordIds:
        """The corpus as places in `words`."""
        return WordIds(self, np.append(np.int32(BREAK), self._word_of_form), self.counts)

    def _start(self) -> None:
        self.pieces: list[Piece] = []
        self._numbers, self._wording, self._hash = Spill(), Spill(), xxhash.xxh3_64()
        self._lexer, self._form_counts = Lexer(self.reading), np.zeros(1, np.int64)
        self._since: Counts | None = None  # from where each number has stood for its present form
        self.n_lines = self.n_joined = 0

    def _finish(self) -> None:
        self.forms: list[Any] = [*self._lexer.forms, "…"]  # the last stands for those that were forgotten
        counts, words = self._form_counts[1 : len(self.forms) - 1], self._lexer.words[1:]
        self.words = list(compress(words, counts.tolist()))
        self._word_of_form = np.full(len(counts) + 1, -1, np.int32)
        if words == self.forms[1:-1]:  # forms differ, so no two have one word
            self._word_of_form[:-1][counts > 0] = np.arange(len(self.words))
        else:
            index = dict[Key, int]()
            self._word_of_form[:-1][counts > 0] = [index.setdefault(word, len(index)) for word in self.words]
            self.words = list(index)
        totals = np.bincount(self._word_of_form[:-1] + 1, counts, len(self.words) + 1)
        self.counts: Counts = totals[1:].astype(np.int64)
        self.n_tokens = len(self) - self.n_lines
        if self._since is not None:
            self._since = np.pad(self._since, (0, len(self.forms)))
        if self.n_joined:
            logger.info("%d line breaks lie within passages", self.n_joined)
        del self._lexer, self._progress, self._keep

    def _cut(self, chunks: Iterable[Chunk]) -> Iterator[tuple[Ids, Counts, Chunk]]:
        """The numbers and spans of each. Helpers look up known forms, and this thread the rest."""
        lexer = self._lexer
        if not self._n_helpers:
            yield from ((*lexer.cut(chunk.text), chunk) for chunk in chunks)
            return

        def drafts(own: tuple[Chunk, ...]) -> list[tuple[Chunk, Draft]]:
            return [(chunk, lexer.draft(chunk.text)) for chunk in own]

        with in_threads(drafts, batched(chunks, _CHUNKS_IN_TASK, strict=False), self._n_helpers) as results:
            for chunk, draft in chain.from_iterable(results):
                yield *lexer.cut(chunk.text, draft=draft), chunk

    def _read_chunks(self, chunks: Iterable[Chunk]) -> bool:
        """Returns whether a word was glued across lines."""
        has_glue = False
        for numbers, spans, chunk in self._cut(chunks):
            has_glue |= layout.GLUED_WRAP in chunk.text
            self.n_joined += layout.count_joined(chunk.text)
            self._append(numbers, spans, chunk)
        return has_glue and self._keeps_wording

    def _with_true_hyphens(self) -> Iterator[Chunk]:
        """Start over, with the same text, now that its words are known."""
        pairs = zip(self._lexer.forms, self._lexer.words, strict=True)
        words = {word for form, word in pairs if layout.GLUED_WRAP not in str(form)}
        chunks = _kept_chunks(self.pieces, self._wording)
        self._start()
        return (chunk._replace(text=self.reading.mend(chunk.text, words)) for chunk in chunks)

    def _read_sentences(self, text: SplitText) -> None:
        n_open = 0  # tokens of the sentence that has not ended yet
        for numbers, no_spans, chunk in self._cut(Chunk(*each) for each in text.pieces()):
            breaks = np.flatnonzero(numbers == 0)
            tokens = np.delete(numbers, breaks)
            line_ends = (breaks - np.arange(len(breaks))) if text.keeps_lines else breaks[:0]
            ends, n_open = _sentence_ends(line_ends, len(tokens), n_open, text.max_sentence_length)
            self._append(np.insert(tokens, ends, 0), no_spans, chunk)
        if n_open:
            self._append(np.zeros(1, np.int32))

    def _read_token_lists(self, lines: Iterator[Iterable[Key]]) -> None:
        while len(numbers := self._lexer.numbering.number_lines(lines, _as_list, _TOKENS_IN_BATCH)):
            self._lexer.note_new_forms()
            self._append(numbers)

    def _append(self, numbers: Ids, spans: Counts | None = None, chunk: Chunk | None = None) -> None:
        if len(self._form_counts) < (n_forms := len(self._lexer.forms)):
            self._form_counts = np.pad(self._form_counts, (0, n_forms))
        if not len(numbers):
            return
        tally(numbers, self._form_counts)
        self._progress.advance(int(self._form_counts[0]) - self.n_lines)
        self.n_lines = int(self._form_counts[0])
        document, text, line = chunk or Chunk("", "")
        wording = self._kept(text.encode("utf-8", "surrogatepass") if self._keeps_wording else b"")
        places = self._kept(spans.tobytes() if wording and spans is not None else b"")
        self.pieces.append(Piece(document, line, len(self), len(self) + len(numbers), wording, places))
        self._numbers.append(data := numbers.tobytes())
        self._hash.update(data)
        if self._most_forms and np.count_nonzero(self._form_counts) > self._most_forms:
            self._forget_rarest(self._most_forms // 2)

    def _kept(self, data: bytes) -> tuple[int, int] | None:
        self._wording.append(data)
        return (self._wording.size - len(data), self._wording.size) if data else None

    def _forget_rarest(self, n_left: int) -> None:
        counts, words = self._form_counts, self._lexer.words
        rarest = np.argsort(-counts, kind="stable")[n_left : np.count_nonzero(counts)].tolist()
        rarest = [number for number in rarest if number and words[number] not in self._keep]
        self._lexer.numbering.forget(rarest)
        since = np.zeros(0, np.int64) if self._since is None else self._since
        self._since = np.pad(since, (0, len(counts) - len(since)))
        self._since[rarest], counts[rarest] = len(self), 0


@dataclass(frozen=True)
class KeptText(RawText):
    """The wording that a corpus has kept, to be cut in another way without reading its source again."""

    corpus: Corpus

    def chunks(self, unwrap: Unwrap) -> Iterator[Chunk]:
        """Its line breaks are already marked."""
        return _kept_chunks(self.corpus.pieces, self.corpus._wording)


@dataclass(frozen=True, eq=False)
class WordIds:
    """A corpus seen through a vocabulary: each token is a word's row, UNKNOWN or BREAK."""

    corpus: Corpus
    row_of_number: Ids
    counts: Counts  # of each row, in this corpus
    hidden: Bytes | None = None  # a bit for each position that is to read as BREAK

    def read(self, start: int, stop: int) -> Ids:
        """The ids from position `start` to `stop`. Before the start and past the end, all is BREAK."""
        numbers, before = self.corpus.numbers(first := max(start, 0), stop), max(-start, 0)
        ids = np.empty(before + len(numbers) + max(stop - len(self.corpus), 0), np.int32)
        ids[:before] = ids[before + len(numbers) :] = BREAK
        look_up(numbers, self.row_of_number, own := ids[before : before + len(numbers)])
        if self.hidden is not None:
            hide(own, self.hidden, first, BREAK)
        return ids

    def blocks(self) -> Iterator[tuple[int, Ids]]:
        """All the ids in order, in blocks with the position of their start."""
        for start in range(0, len(self.corpus), _TOKENS_IN_BATCH):
            yield start, self.read(start, min(start + _TOKENS_IN_BATCH, len(self.corpus)))

    @cached_property
    def distinct(self) -> WordIds:
        """With repeated text only where it first stands; unless that would leave next to nothing."""
        seen, bits, counts = np.zeros(len(self.corpus) // 6 + 1024, np.int64), [], self.counts.copy()
        for start in range(0, len(self.corpus), _TOKENS_IN_BATCH):
            numbers = self.corpus.numbers(start, start + _TOKENS_IN_BATCH)
            bits.append(np.packbits(is_repeated := find_repeats(numbers, seen)))
            rows = self.row_of_number[numbers[is_repeated.view(bool)]]
            np.subtract.at(counts, rows[rows >= 0], 1)
        if not bits or counts.sum() < min(_ENOUGH_DISTINCT_TOKENS, self.counts.sum() / 2):
            return self
        return replace(self, counts=counts, hidden=np.concatenate(bits))


def _kept_chunks(pieces: list[Piece], wording: Spill) -> Iterator[Chunk]:
    for piece in pieces:
        text = wording.read(*piece.wording or (0, 0)).decode("utf-8", "surrogatepass")
        yield Chunk(piece.document, text, piece.line)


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
