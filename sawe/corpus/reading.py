"""How a model reads text: passages, tokens, lemmas and terms. Training and every query share it."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
lazy from simplemma import lemmatize
lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from sawe.corpus import layout
from sawe.corpus._text import Numbering
from sawe.corpus.tokenizers import WHITESPACE, BuiltInTokenizer, Tokenizer, aligned
from sawe.support.arrays import Counts, Ids, Key, ranges
from sawe.support.checks import one_of
from sawe.support.messages import Message, Option

_PASSAGE = re.compile(f"[^\n{layout.STOP}]*[\n{layout.STOP}]?")
_PLAIN_MARKS = str.maketrans("‐‑’ʼ", "--''")
_AS_SPACES = str.maketrans(
    layout.WRAP + layout.BLANK, "  ", f"\n{layout.STOP}{layout.GLUE}{layout.GLUED_WRAP}"
)
_LONGEST_LEMMATISED = 60  # characters
_MOST_WORDINGS = 1 << 17

type Draft = tuple[Ids, Counts] | None
type Signature = tuple[Key, ...]  # the words of a term, and then what stands between them


class Openings(NamedTuple):
    """How terms begin, so that most places in a text are ruled out at once."""

    ids: dict[Key, int]  # from 1 up, of the first two words of each term
    pairs: Counts  # sorted: the first id in the high half, and the second in the low
    lengths: list[int]  # of terms in tokens, longest first
    wordings: set[Signature]  # the words alone

    def starts(self, ids: Counts) -> Counts:
        """The places among `ids` at which a term may start."""
        pairs = ids[:-1] << 32 | ids[1:]
        places = np.flatnonzero((ids[:-1] > 0) & (ids[1:] > 0))
        nearest = self.pairs.take(np.searchsorted(self.pairs, pairs[places]), mode="clip")
        return np.compress(nearest == pairs[places], places)


@dataclass(frozen=True)
class Reading:
    """The parameters are those of `SenseWord2Vec`."""

    tokenizer: Tokenizer = WHITESPACE
    lines: str = "separate"
    lemmas: str | None = None
    terms: tuple[str, ...] = ()
    is_text: bool = True  # as opposed to tokens that are taken as given

    def __post_init__(self) -> None:
        one_of("lines", self.lines, layout.CHOICES)
        if not all(isinstance(term, str) and term.strip() for term in self.terms):
            raise TypeError("terms must be a list of strings, such as ['yellow fever'], and none blank")
        if self.lemmas is not None:
            one_of("lemmas", self.lemmas, sorted(SUPPORTED_LANGUAGES))

    def word_of(self, form: Key) -> Key:
        """The word that a token is a form of."""
        if not isinstance(form, str):
            return form
        form = layout.unglued(form) if self.is_text else form
        if self.lemmas and 0 < len(form) <= _LONGEST_LEMMATISED:
            form = lemmatize(form, self.lemmas)
        return self.tokenizer.normalise(form)

    def words_of(self, forms: list[Any]) -> list[Key]:
        """`word_of` for each. Where it can be, that is done for all as one string."""
        if not self.lemmas and forms and set(map(type, forms)) == {str}:
            joined = "\n".join(forms)
            plain = layout.unglued(joined) if self.is_text else joined
            if self.tokenizer.normalise is str and plain == joined:
                return forms
            if len(words := self.tokenizer.normalise(plain).split("\n")) == len(forms):
                return [*words]
        return list(map(self.word_of, forms))

    def prepare(self, text: str, vocabulary: Container[Key]) -> str:
        """Text for `Lexer.cut`. The `vocabulary` tells which hyphens at the ends of lines are true ones."""
        return self.mend(self.unwrap(text), vocabulary)

    def unwrap(self, text: str) -> str:
        """The first half of `prepare`."""
        return layout.unwrapped(text, self.lines)

    def mend(self, marked: str, vocabulary: Container[Key]) -> str:
        """The second half of `prepare`."""
        return layout.with_true_hyphens(marked, lambda form: self.word_of(form) in vocabulary)

    def passages(self, text: str, vocabulary: Container[Key] = ()) -> list[list[Any]]:
        """The words of a short text, passage by passage."""
        if not (self.lemmas or self.terms) and text.isprintable():
            return [self.tokenizer(text)]
        lexer, found = Lexer(self), [list[Any]()]
        for number in lexer.cut(self.prepare(text, vocabulary))[0].tolist():
            found[-1].append(lexer.words[number]) if number else found.append([])
        return found

    def tokens(self, text: str, vocabulary: Container[Key] = ()) -> list[Key]:
        """All its `passages`, end to end."""
        return [word for passage in self.passages(text, vocabulary) for word in passage]

    @cached_property
    def keys_of_terms(self) -> dict[Signature, str]:
        """A term's key is the term as typed, in the tokenizer's case."""
        keys, lexer = {}, Lexer(Reading(self.tokenizer, self.lines, self.lemmas))
        for term in self.terms:
            numbers, spans = lexer.cut(typed := " ".join(term.split()), with_spans=True)
            key = self.tokenizer.normalise(typed).translate(_PLAIN_MARKS)
            if len(spans) > 1:
                keys[_signature(typed, [lexer.words[number] for number in numbers[numbers > 0]], spans)] = key
            elif spans.tolist() != [[0, len(typed)]]:
                remedy = t"keep its marks with {Option('tokenizer', 'whitespace')}"
                raise ValueError(
                    Message(f"the term {term!r} is not made of whole tokens", "leave it out", remedy)
                )
        return keys

    @cached_property
    def openings(self) -> Openings:
        """Of `keys_of_terms`."""
        signatures = self.keys_of_terms
        ids = {word: n for n, word in enumerate((word for each in signatures for word in each[:2]), 1)}
        pairs = np.array(sorted(ids[each[0]] << 32 | ids[each[1]] for each in signatures), np.int64)
        wordings = {each[: (len(each) + 1) // 2] for each in signatures}
        return Openings(ids, pairs, sorted(set(map(len, wordings)), reverse=True), wordings)


class Lexer:
    """Cuts prepared text into numbered forms. `forms` and `words` have an entry each; 0 ends a passage."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.numbering = reading, Numbering()
        self.forms, self.words = self.numbering.forms, list[Any]([None])
        self._terms = reading.keys_of_terms if reading.terms else {}
        self._opening_ids = np.zeros(1, np.int64)  # of each form
        self._met: dict[tuple[str, Signature], tuple[str, str]] = {}  # a wording's key, if any, and form

    def draft(self, text: str) -> Draft:
        """Work for `cut` that any thread may do ahead of it, unless forms are being forgotten."""
        tokenizer = self.reading.tokenizer
        return (
            self.numbering.draft(text, tokenizer.scanner, True)
            if isinstance(tokenizer, BuiltInTokenizer)
            else None
        )

    def cut(self, text: str, with_spans: bool = False, draft: Draft = None) -> tuple[Ids, Counts]:
        """The numbers; and the spans of the tokens, if they are asked for or cannot be found again."""
        tokenizer = self.reading.tokenizer
        if isinstance(tokenizer, BuiltInTokenizer):
            numbers = self.numbering.number_text(text, tokenizer.scanner, draft)
            spans = tokenizer.scanner.spans(text if with_spans or self._terms else "")
        else:
            numbers, spans = self._cut_by_function(text)
        self.note_new_forms()
        return self._with_terms(text, numbers, spans) if self._terms else (numbers, spans)

    def number(self, tokens: Iterable[Key]) -> Ids:
        """The numbers of tokens that are already cut."""
        return self.numbering.number_lines(iter([tokens]), list, 1)[:-1]

    def note_new_forms(self) -> None:
        """Bring `words` up to date. Each form is looked at once."""
        added, words = self.numbering.added, self.words
        words += [None] * (len(self.forms) - len(words))
        for number, word in zip(added, self.reading.words_of([self.forms[n] for n in added]), strict=True):
            words[number] = word
        if self._terms and added:
            if len(words) > len(self._opening_ids):
                self._opening_ids = np.pad(self._opening_ids, (0, len(words)))
            self._opening_ids[added] = [self.reading.openings.ids.get(words[number], 0) for number in added]
        added.clear()

    def _cut_by_function(self, text: str) -> tuple[Ids, Counts]:
        lines, spans = [], []
        for passage in _PASSAGE.finditer(text):
            if (line := passage[0].translate(_AS_SPACES)).strip() and (
                tokens := self.reading.tokenizer(line)
            ):
                lines.append(tokens)
                spans += aligned(passage[0], tokens, passage.start())
        numbers = self.numbering.number_lines(iter(lines), list, len(spans) + len(lines) + 1)
        return numbers, np.array(spans, np.int64).reshape(-1, 2)

    def _with_terms(self, text: str, numbers: Ids, spans: Counts) -> tuple[Ids, Counts]:
        """The longest term that starts at a token takes it."""
        if not len(starts := self.reading.openings.starts(self._opening_ids[numbers])):
            return numbers, spans
        firsts = starts - np.searchsorted(np.flatnonzero(numbers == 0), starts)  # counted among the tokens
        if not (found := list(self._terms_at(text, numbers, spans, starts, firsts))):
            return numbers, spans
        places, keys, forms = zip(*found, strict=True)
        starts, firsts, lengths = np.array(places).T
        numbers[starts], spans[firsts, 1] = self.number(forms), spans[firsts + lengths - 1, 1]
        self.note_new_forms()
        for number, key in zip(numbers[starts].tolist(), keys, strict=True):
            self.words[number] = key
        inner_numbers, inner_spans = ranges(starts + 1, lengths - 1), ranges(firsts + 1, lengths - 1)
        return np.delete(numbers, inner_numbers), np.delete(spans, inner_spans, axis=0)

    def _terms_at(
        self, text: str, numbers: Ids, spans: Counts, starts: Counts, firsts: Counts
    ) -> Iterator[tuple[tuple[int, int, int], str, str]]:
        """Each term's start, first token and length; its key; and its form."""
        openings, word_of, met, done = self.reading.openings, self.words.__getitem__, self._met, 0
        listed, edges = numbers.data, spans.ravel().data
        if len(met) > _MOST_WORDINGS:
            met.clear()
        for start, first in zip(starts.tolist(), firsts.tolist(), strict=True):
            for length in openings.lengths if start >= done else ():
                if (words := tuple(map(word_of, listed[start : start + length]))) not in openings.wordings:
                    continue
                written = text[edges[2 * first] : edges[2 * (first + len(words)) - 1]]
                if (term := met.get((written, words))) is None:
                    key = self._terms.get(_signature(text, words, spans[first : first + len(words)]), "")
                    term = met[written, words] = key, layout.readable(written)
                if term[0]:
                    yield (start, first, len(words)), *term
                    done = start + len(words)
                    break


def _signature(text: str, words: Iterable[Key], spans: Counts) -> Signature:
    edges = spans.ravel().tolist()
    gaps = (
        layout.readable(text[end - 1 : start])[1:]
        for end, start in zip(edges[1::2], edges[2::2], strict=False)
    )
    return (*words, *(" " if gap.isspace() else gap.translate(_PLAIN_MARKS) for gap in gaps))
