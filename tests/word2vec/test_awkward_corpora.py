"""Input on which gensim fails, hangs or silently trains on less."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sawe import LineSentence, Texts, Word2Vec
from sawe.support.threads import usable_cores


def reusing_one_list(lines):
    shared = []
    for line in lines:
        shared[:] = line
        yield shared


ONE_SHOT = pytest.mark.parametrize("once", [iter, lambda lines: map(tuple, lines), reusing_one_list])


@ONE_SHOT
def test_one_shot_corpus_trains_every_epoch(fit, topics, model, once):
    assert_array_equal(fit(once(topics)).wv.vectors, model.wv.vectors)
    stepwise, lines = fit(None), once(topics)
    stepwise.build_vocab(lines)
    stepwise.train(lines, total_examples=600, epochs=5)
    assert_array_equal(stepwise.wv.vectors, model.wv.vectors)


def test_used_up_iterator_is_refused(fit, topics):
    model = fit(lines := iter(topics))
    with pytest.raises(ValueError, match="used up"):
        model.train(lines, total_examples=600, epochs=1)


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (["the cat sat", "a dog"], r"\.split\(\)"),
        ([["the", "cat"], "a dog"], r"\.split\(\)"),
        ([["a"], None], "None where a list of tokens"),
        ([["a", 1.5]], "not 1.5; convert"),
        ([[["a"]]], r"not \['a'\]"),
        ([[b"a"]], "not b'a'"),
        (Texts(["a", float("nan")]), "drop missing values"),
        (7, "a corpus is a path"),
    ],
)
def test_what_is_no_corpus_is_refused(fit, corpus, message):
    with pytest.raises(TypeError, match=message):
        fit(corpus)


@pytest.mark.parametrize(
    ("start", "space", "end"), [("", " ", "\n"), ("\ufeff", " ", "\n"), ("", " ", "\r\n"), ("", "\xa0", "\n")]
)
def test_every_way_to_pass_a_file_trains_as_its_token_lists_do(
    fit, topics, model, tmp_path, start, space, end
):
    path = tmp_path / "text"
    path.write_bytes((start + "".join(space.join(line) + end for line in topics)).encode())
    sources = [path, str(path), [str(path)], tmp_path, LineSentence(path)]
    for other in [*map(fit, sources), fit(None, corpus_file=path)]:
        assert other.wv.index_to_key == model.wv.index_to_key
        assert_array_equal(other.wv.vectors, model.wv.vectors)


@pytest.mark.parametrize("length", [20_000, 140_000])
@pytest.mark.parametrize("batch_words", [10_000, 20_000, 100_000])
def test_long_sentence_is_trained_to_its_end(fit, length, batch_words):
    sentence = [position // 100 for position in range(length)]
    model = fit(None, batch_words=batch_words)
    model.build_vocab([sentence])
    before = model.wv.vectors.copy()
    assert model.train([sentence], total_examples=1, epochs=1) == (length, length)
    assert (model.wv.vectors != before).any(axis=1).all()


@pytest.mark.parametrize(
    ("corpus", "settings", "cause"),
    [
        ([], {}, "has no words"),
        ([[]], {}, "has no words"),
        ([["a", "a"]], {}, r"no word occurs 5 times \(the commonest has 2\); lower min_count"),
        ([["a"] * 5], {"trim_rule": lambda *_: 1}, "trim_rule dropped every word"),
        ([["a", "b"] * 5], {"max_final_vocab": 1}, "raise max_final_vocab"),
    ],
)
def test_empty_vocabulary_gives_its_cause(corpus, settings, cause):
    with pytest.raises(RuntimeError, match=cause):
        Word2Vec(corpus, **settings)


def test_empty_file(tmp_path):
    (tmp_path / "text").touch()
    with pytest.raises(RuntimeError, match="has no words"):
        Word2Vec(corpus_file=tmp_path / "text")


def test_key_with_a_space_is_refused_before_writing_binary(fit, tmp_path):
    with pytest.raises(ValueError, match="'new york'"):
        fit([["new york", "city"]]).wv.save_word2vec_format(tmp_path / "vectors", binary=True)
    assert not list(tmp_path.iterdir())


def test_minus_one_worker_is_all_cores(fit):
    assert fit(workers=-1).workers == usable_cores()


def test_error_in_the_corpus_reaches_the_caller(model, topics):
    def failing():
        yield from topics
        raise TypeError("the database went away")

    with pytest.raises(TypeError, match="^the database went away$"):
        model.train(failing(), total_examples=600, epochs=2)


def test_integer_tokens(fit, topics, model, tmp_path):
    numbers = {word: 39 - row for row, word in enumerate(model.wv)}
    walks = [[numbers[word] for word in line] for line in topics]
    for corpus in (walks, np.array(walks)):
        fit(corpus).save(tmp_path / "model")
        wv = Word2Vec.load(tmp_path / "model").wv
        assert wv.index_to_key == list(numbers.values())
        assert_array_equal(wv[numbers["a0"]], model.wv["a0"])
