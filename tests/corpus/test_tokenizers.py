"""The compiled tokenizers and the numbering, against regular expressions and a dict."""

import pickle
import random
import sys
import unicodedata

import numpy as np
import pytest
import regex

from sawe import Texts
from sawe.corpus.layout import GLUE, GLUED_WRAP
from sawe.corpus.numbered import Corpus
from sawe.corpus.reading import Reading
from sawe.corpus.tokenizers import WHITESPACE, WORDS, find_tokenizer

PATTERNS = {
    WORDS: regex.compile(r"[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*"),
    WHITESPACE: regex.compile(r"[^\0\s\x1c-\x1f\ufeff]+"),
}
# `regex` may know a newer Unicode than Python does, so unassigned characters are left out.
ASSIGNED = [c for c in map(chr, range(sys.maxunicode // 8)) if unicodedata.category(c) != "Cn"]
ASSIGNED = [c for c in ASSIGNED if c not in (GLUE, GLUED_WRAP)]
BOTH = pytest.mark.parametrize("tokenizer", PATTERNS, ids=lambda tokenizer: tokenizer.name)


def random_text(seed):
    """Few characters, so that tokens repeat, from a range that takes one, two or four bytes to store."""
    rng = random.Random(seed)
    alphabet = rng.sample(ASSIGNED[: rng.choice([128, 256, 3000, None])], rng.randint(1, 8))
    alphabet += rng.choice([" ", " \n", "aA\u0301 \n", "a" * 20 + " ", "a\0\xff\u0100 "])
    return "".join(rng.choices(alphabet, k=rng.choice([5, 100, 3000])))


def lines_of(corpus):
    ids = corpus.in_vocabulary({word: row for row, word in enumerate(corpus.words)}).read(0, len(corpus))
    lines = np.split(ids, np.flatnonzero(ids < 0) + 1)[:-1]
    return [[corpus.words[row] for row in line[:-1]] for line in lines]


@BOTH
def test_random_text_is_cut_as_the_pattern_cuts_it(tokenizer):
    def expected(text):
        forms = PATTERNS[tokenizer].findall(text)
        return [unicodedata.normalize("NFC", form.lower()) for form in forms] if tokenizer is WORDS else forms

    for text in map(random_text, range(300)):
        assert tokenizer(text) == expected(text)
        assert tokenizer.scanner.spans(text).tolist() == [
            [*found.span()] for found in PATTERNS[tokenizer].finditer(text)
        ]
        lines = [tokens for line in regex.split("[\r\n\0]", text) if (tokens := expected(line))]
        assert lines_of(Corpus(Texts([text]), Reading(tokenizer))) == lines


@BOTH
def test_every_character_has_its_class(tokenizer):
    text = " ".join(f"{c} a{c}" for c in ASSIGNED)
    assert tokenizer.scanner.split(text) == PATTERNS[tokenizer].findall(text)


def test_token_lists_are_kept_as_given():
    for seed in range(100):
        lines = [line.split(" ") for line in random_text(seed).split("\n")] + [[], [7, "7", "", "a b"]]
        corpus = Corpus(lines, Reading(WORDS))
        assert lines_of(corpus) == lines
        assert corpus.words == list(dict.fromkeys(token for line in lines for token in line))


def test_a_word_has_one_number_whatever_the_width_of_the_text_around_it():
    words = ["é" * length for length in range(1, 20)] + ["ÿ", "aÿ"]
    texts = [" ".join([*words, widest]) for widest in ("a", "я", "🙂")]
    corpus = Corpus(Texts(texts, names=range(3)), Reading(WHITESPACE))
    assert corpus.words == [*words, "a", "я", "🙂"]
    assert corpus.counts.tolist() == [3] * len(words) + [1] * 3


def test_many_different_words():
    words = [f"{'long' * (number % 4)}{number}" for number in range(50_000)]
    for source in (Texts([" ".join(words)] * 2), [words] * 2):
        corpus = Corpus(source, Reading(WORDS))
        assert corpus.words == words
        assert set(corpus.counts) == {2}


def test_numpy_tokens_become_plain_ones():
    corpus = Corpus([np.array(["a", "b"]), ("a", 1), np.array([1, 2])], Reading(WHITESPACE))
    assert [(word, type(word)) for word in corpus.words] == [("a", str), ("b", str), (1, int), (2, int)]
    assert corpus.counts.tolist() == [2, 1, 2, 1]


def test_a_function_is_given_whole_lines():
    corpus = Corpus(Texts(["A b,c\nd"]), Reading(find_tokenizer(lambda line: line.split(","))))
    assert lines_of(corpus) == [["A b", "c"], ["d"]]
    with pytest.raises(TypeError, match="must return a list"):
        Corpus(Texts(["a"]), Reading(find_tokenizer(str.lower)))


def test_tokenizers_are_found_by_name():
    assert find_tokenizer("words") is pickle.loads(pickle.dumps(WORDS)) is WORDS
    with pytest.raises(ValueError, match="'words', 'whitespace', not 'word'"):
        find_tokenizer("word")
