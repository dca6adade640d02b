import numpy as np
import pytest
from planted import about, planted_lines

from sawe.senses import tagging


@pytest.mark.parametrize("most_forms", [5, 1 << 18])
def test_strings_get_the_keys_of_their_tokens(model, monkeypatch, most_forms):
    monkeypatch.setattr(tagging, "_MOST_FORMS", most_forms)
    texts = ["", "...", "Zoe\u0308", *(", ".join(line).title() for line in planted_lines(300, seed=1)), ""]
    expected = list(model.tag(map(model.tokenizer, texts)))
    assert list(model.tag(texts)) == expected
    assert (
        list(model.tag(model.tokenizer(text) if n % 3 else text for n, text in enumerate(texts))) == expected
    )


def test_a_list_that_the_caller_reuses_is_read_at_once(model):
    def reused(lines):
        line = []
        for line[:] in lines:
            yield line

    lines = planted_lines(30)
    assert list(model.tag(reused(lines))) == list(model.tag(lines))


def test_token_vectors_mix_the_senses_by_probability(model):
    line = ["unknown", *about("river", "bank")[3:5], "money1"]
    senses = np.array([sense.vector for sense in model.senses("bank")])
    vectors = model.token_vectors(" ".join(line))
    assert not vectors[0].any()
    np.testing.assert_allclose(vectors[2], model.disambiguate(line, 2) @ senses, atol=1e-5)


def test_threads_change_no_answer(model, monkeypatch):
    texts = [" ".join(line) for line in planted_lines(500, seed=1)]
    expected = list(model.annotate(texts))
    monkeypatch.setattr(tagging, "_USES_IN_TASK", 16)
    monkeypatch.setattr(model, "workers", 4)
    assert list(model.annotate(texts)) == expected
