"""What a transformer is given to read."""

import numpy as np
import pytest

from sawe import Texts
from sawe.corpus.numbered import Corpus
from sawe.corpus.quoting import excerpts_at
from sawe.corpus.reading import Reading
from sawe.corpus.tokenizers import WORDS


def excerpts_of(source, lines="separate"):
    corpus = Corpus(source, Reading(WORDS, lines), keep_wording=True)
    return excerpts_at(corpus, np.flatnonzero(corpus.numbers(0, len(corpus))))


@pytest.mark.parametrize("n_tokens", [1, 40, 41, 48, 49, 333])
def test_each_token_has_a_window_with_context_that_others_share(n_tokens):
    tokens = [f"W{n}" for n in range(n_tokens)]
    found = excerpts_of(Texts(["Before.", ", ".join(tokens) + "!", "After."]))[1:-1]
    for place, (text, start, end) in enumerate(found):
        assert text[start:end] == tokens[place] and "Before" not in text and "After" not in text
        assert text[:start].count("W") >= min(place, 8)
        assert text[end:].count("W") >= min(n_tokens - 1 - place, 8)
    assert len({each.text for each in found}) <= (1 if n_tokens <= 40 else n_tokens // 16 + 1)


def test_wrapped_text_reads_as_it_would_on_one_line():
    wrapped = excerpts_of(Texts(["The Bank, they\r\nsaid, was  closed."]), "joined")
    assert wrapped == excerpts_of(Texts(["The Bank, they said, was closed."]))
    assert wrapped[3] == ("The Bank, they said, was closed.", 15, 19)
