"""`Phrases` and `FrozenPhrases`, with gensim's signatures and results."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np

from sawe.corpus._phrases import Counter, Judge, Tally, npmi_scorer, original_scorer
from sawe.corpus.numbered import Corpus, KeptText
from sawe.corpus.reading import Reading
from sawe.corpus.sources import CorpusSource
from sawe.files.archive import write_archive
from sawe.files.atomic import StrPath
from sawe.models.phrase_files import count_arrays, read_phrases, score_arrays, tally_of
from sawe.support.checks import one_of, real_number, whole_number
from sawe.support.messages import Message, Option
from sawe.support.progress import logger

__all__ = ["ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases", "npmi_scorer", "original_scorer"]

type Scorer = Callable[..., float]

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)
_SCORERS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}
_LEAST_TERM_COUNT, _LEAST_TERM_NPMI = 5, 0.5


class Vocab(Tally, MutableMapping[str, int]):
    """The count of each word and candidate phrase. It acts as a dict, in a fraction of the memory."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocab, (), self.arrays()

    def __setstate__(self, arrays: tuple[Any, Any]) -> None:
        self.restore(*arrays)

    def __repr__(self) -> str:
        return repr(dict(self))


def _changing_keys(method: Callable[..., Any]) -> Any:
    def change(self: Scores, *arguments: Any, **keywords: Any) -> Any:
        self._sieve = None
        return method(self, *arguments, **keywords)

    return change


class Scores(dict[str, float]):
    """The score of each phrase. Users add their own, so it knows when its sieve must be made again."""

    _sieve: tuple[Tally, list[str]] | None = None
    __setitem__, __ior__ = _changing_keys(dict.__setitem__), _changing_keys(dict.__ior__)
    update, setdefault = _changing_keys(dict.update), _changing_keys(dict.setdefault)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scores, (dict(self),)

    def sieve(self) -> tuple[Tally, list[str]]:
        """Finds a phrase's place in a list of them all, from 1 up, without spelling the candidate."""
        if self._sieve is None:
            self._sieve = tally_of({phrase: place for place, phrase in enumerate(self, 1)}), list(self)
        return self._sieve


class JoinedCorpus:
    """Sentences whose phrases are joined each time that they are read."""

    def __init__(self, model: PhraseModel, corpus: Any) -> None:
        self.obj, self.corpus = model, corpus

    def __iter__(self) -> Iterator[list[str]]:
        join = self.obj._judge().join
        return (join(tokens if type(tokens) is list else _tokens(tokens)) for tokens in self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: Any) -> Any:
        return self.obj[self.corpus[index]]


class PhraseModel:
    """What `Phrases` and `FrozenPhrases` share. Their attributes may be changed at any time."""

    min_count: float
    threshold: float
    delimiter: str
    connector_words: frozenset[str]
    scoring: Scorer | None

    def __getitem__(self, sentence: Iterable[Any]) -> Any:
        """The tokens of a sentence with its phrases joined; or, lazily, those of each in a corpus."""
        items = iter(sentence)
        first = list(islice(items, 1))
        whole = sentence if items is not sentence else chain(first, items)
        if not first or isinstance(first[0], str):
            return self._judge().join(_tokens(whole))
        return JoinedCorpus(self, whole)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token of `self[sentence]` with its score, which is None unless it is a phrase."""
        scores: list[float | None] = []
        return zip(self._judge().join(_tokens(sentence), scores), scores, strict=True)

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """The phrases in these sentences, with their scores."""
        analysed = chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in analysed if score is not None}

    @classmethod
    def load(cls, fname: StrPath | BinaryIO) -> Any:
        """The `Phrases` or `FrozenPhrases` that sawe or gensim saved, without running code from the file."""
        archive = read_phrases(fname)
        with archive.reading():
            settings = dict(archive.meta)
            progress = {name: settings.pop(name, 0) for name in ("corpus_word_count", "min_reduce")}
            scoring, threshold = settings.pop("scoring"), settings.pop("threshold")
            model = Phrases(None, threshold=1, scoring=scoring or "default", **settings)
            model.threshold = threshold + 0  # any number, since users may set it after the checks
            vars(model).update({name: whole_number(name, n, 0, 2**62) for name, n in progress.items()})
            spellings = archive.array("spellings", np.uint8, (None,))
            model.vocab.restore(spellings, archive.array("counts", np.int64, (None,)))
            if archive.kind == "Phrases":
                return model
            frozen = FrozenPhrases.__new__(FrozenPhrases)
            frozen._adopt(model, dict(zip(model.vocab, map(float, archive.arrays["scores"]), strict=True)))
            frozen.scoring = scoring and frozen.scoring
            return frozen

    def _settings(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("min_count", "threshold", "delimiter")},
            "connector_words": sorted(self.connector_words),
            "scoring": next((name for name, each in _SCORERS.items() if each is self.scoring), None),
        }

    def _judge(self) -> Judge:
        raise NotImplementedError


class Phrases(PhraseModel):
    """Finds pairs of words that stand together more often than chance, and joins them.

    Parameters
    ----------
    sentences
        Token lists (a one-shot generator is fine), or paths of files to split on white space.
    min_count, threshold
        A pair is a phrase if its score, which discounts rare pairs, is above the threshold.
    max_vocab_size
        Past this many words and pairs, the rarest are forgotten.
    delimiter
        What joins the words of a phrase.
    progress_per
        The fewest sentences between two messages in the log.
    scoring
        "default", "npmi", or a function with the parameters of `original_scorer`.
    connector_words
        Words that may stand within a phrase and not at its ends, such as `ENGLISH_CONNECTOR_WORDS`.
    """

    scoring: Scorer

    def __init__(
        self,
        sentences: CorpusSource | None = None,
        min_count: float = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        if min_count <= 0:
            raise ValueError(f"min_count must be at least 1, not {min_count}")
        if scoring == "default" and threshold <= 0:
            raise ValueError(f"with the default scoring, threshold must be above 0, not {threshold}")
        if scoring == "npmi":
            real_number("threshold", threshold, -1, 1)
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a string such as '_', not {delimiter!r}")
        self.min_count, self.threshold, self.max_vocab_size = min_count, threshold, max_vocab_size
        self.delimiter, self.progress_per, self.scoring = delimiter, progress_per, _scorer(scoring)
        self.connector_words = frozenset(connector_words)
        self._vocab, self.min_reduce, self.corpus_word_count = Vocab(), 1, 0
        if sentences is not None:
            self.add_vocab(sentences)

    @property
    def vocab(self) -> Vocab:
        """The count of each word and of each candidate phrase."""
        return self._vocab

    @vocab.setter
    def vocab(self, counts: Mapping[str, int]) -> None:
        self._vocab = Vocab()
        self._vocab.update(counts)

    def add_vocab(self, sentences: CorpusSource) -> None:
        """Count more sentences."""
        self._count(Corpus(sentences, Reading(), lines_per_log=self.progress_per))

    def export_phrases(self) -> dict[str, float]:
        """Every phrase that the counts support, with its score."""
        return self._judge().export()

    def freeze(self) -> FrozenPhrases:
        """A small model that only joins."""
        return FrozenPhrases(self)

    def save(self, fname_or_handle: StrPath | BinaryIO) -> None:
        """Write the model to one file, atomically."""
        settings = self._settings()
        if settings["scoring"] is None:
            raise ValueError("a file holds no scoring function of yours; save freeze(), or use pickle")
        own = ("max_vocab_size", "progress_per", "min_reduce", "corpus_word_count")
        settings |= {name: getattr(self, name) for name in own}
        write_archive(fname_or_handle, "Phrases", settings, count_arrays(self.vocab))

    def __repr__(self) -> str:
        limits = f"threshold={self.threshold}, max_vocab_size={self.max_vocab_size}"
        return f"{type(self).__name__}<{len(self.vocab)} vocab, min_count={self.min_count}, {limits}>"

    def _count(self, corpus: Corpus) -> None:
        most = int(min(self.max_vocab_size, 2**62))
        counter = Counter(
            self.vocab, corpus.words, self.connector_words, self.delimiter, most, self.min_reduce
        )
        unfinished = np.zeros(0, np.int32)
        for _, block in corpus.in_own_words().blocks():
            ids = np.concatenate([unfinished, block])
            end = len(unfinished) + int(breaks[-1]) + 1 if len(breaks := np.flatnonzero(block < 0)) else 0
            counter.count(ids[:end])
            unfinished = ids[end:]
        counter.count(unfinished)
        counter.settle()
        self.min_reduce = counter.least_kept
        self.corpus_word_count += corpus.n_tokens
        logger.info("counted %d words and pairs in %d tokens", len(self.vocab), corpus.n_tokens)

    def _judge(self) -> Judge:
        rule = self.threshold, self.scoring, self.min_count, self.corpus_word_count
        return Judge(self.vocab, self.connector_words, self.delimiter, *rule)


class FrozenPhrases(PhraseModel):
    """The phrases of a `Phrases` without its counts."""

    def __init__(self, phrases_model: Phrases) -> None:
        self._adopt(phrases_model, phrases_model.export_phrases())

    @property
    def phrasegrams(self) -> dict[str, float]:
        """The score of each phrase. Delete one to stop joining it, or add one above the threshold."""
        return self._scores

    @phrasegrams.setter
    def phrasegrams(self, scores: Mapping[str, float]) -> None:
        self._scores = Scores(scores)

    def save(self, fname_or_handle: StrPath | BinaryIO) -> None:
        """Write the model to one file, atomically."""
        write_archive(fname_or_handle, "FrozenPhrases", self._settings(), score_arrays(self._scores))

    def __repr__(self) -> str:
        limits = f"min_count={self.min_count}, threshold={self.threshold}"
        return f"{type(self).__name__}<{len(self._scores)} phrases, {limits}>"

    def _adopt(self, model: Phrases, scores: Mapping[str, float]) -> None:
        self.min_count, self.threshold, self.delimiter = model.min_count, model.threshold, model.delimiter
        self.scoring, self.connector_words, self.phrasegrams = model.scoring, model.connector_words, scores

    def _judge(self) -> Judge:
        places, phrases = self._scores.sieve()
        return Judge(
            places, self.connector_words, self.delimiter, self.threshold, self._scores, phrases=phrases
        )


Phraser = FrozenPhrases


def with_phrases(corpus: Corpus, min_count: int, **limits: Any) -> Corpus:
    """`corpus`, which has kept its wording, cut again with its phrases among the terms of its `reading`."""
    if not corpus.reading.is_text:
        problem = t"{Option('phrases')} is for text; token lists and gensim's readers stay as they are"
        raise ValueError(Message(problem, t"join their phrases with {Option('sawe.Phrases')}"))
    phrases = Phrases(
        min_count=max(min_count, _LEAST_TERM_COUNT),
        threshold=_LEAST_TERM_NPMI,
        delimiter=" ",
        scoring="npmi",  # unlike the default score, it means the same in a corpus of any size
        connector_words=ENGLISH_CONNECTOR_WORDS,
    )
    phrases._count(corpus)
    given = corpus.reading.terms
    found = [
        each for each in phrases.export_phrases() if each not in given and not any(map(str.isdigit, each))
    ]
    reading = replace(corpus.reading, terms=(*given, *found))
    joined = Corpus(KeptText(corpus), reading, keep_wording=True, **limits)
    # Counting is blind to punctuation, so some of them never stand with only a space between their words.
    used = set(joined.words)
    joined.reading = replace(reading, terms=(*given, *(each for each in found if each in used)))
    logger.info("found %d phrases", len(joined.reading.terms) - len(given))
    return joined


def _scorer(scoring: str | Scorer) -> Scorer:
    if not callable(scoring):
        one_of("scoring", scoring, _SCORERS)
        return _SCORERS[scoring]
    parameters = list(inspect.signature(original_scorer).parameters)
    try:
        inspect.signature(scoring).bind(**dict.fromkeys(parameters))
    except TypeError:
        raise ValueError(f"a scoring function must take the parameters {', '.join(parameters)}") from None
    return scoring


def _tokens(sentence: Iterable[str]) -> list[str]:
    if isinstance(sentence, str):
        raise TypeError(f"expected a list of tokens, not the string {sentence[:80]!r}; split it first")
    return list(sentence)
