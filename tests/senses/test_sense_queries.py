"""What a trained model answers."""

import itertools
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import HOMONYMS, about, answers, fit, key_in

from sawe import UnknownWordError


@pytest.mark.parametrize("word", HOMONYMS)
def test_planted_senses_are_found_and_described(trained, word):
    senses = {sense.key: sense for sense in trained.senses(word)}
    found = {topic: senses[key_in(trained, topic, word)] for topic in HOMONYMS[word]}
    assert len(set(found.values())) == len(found)
    for topic, sense in found.items():
        assert sense.keywords[0].startswith(topic)
        assert sense.neighbors[0].startswith(topic)
        assert word not in sense.neighbors
        assert topic in sense.examples[0]
        assert trained.disambiguate(about(topic, word), 4)[list(senses).index(sense.key)] > 0.6


def test_senses_are_numbered_by_falling_count(trained):
    senses = trained.senses("c#")
    assert [sense.key for sense in senses] == [f"c##{number}" for number in range(len(senses))]
    assert [sense.count for sense in senses] == sorted((sense.count for sense in senses), reverse=True)
    assert sum(sense.share for sense in senses) == pytest.approx(1)
    assert (senses[1].word, senses[1].number) == ("c#", 1)
    assert_array_equal(senses[1].vector, trained.sv["c##1"])


def test_each_word_has_one_row_of_wv_and_its_senses_in_sv(trained):
    words = trained.wv.index_to_key
    assert [sense.key for word in words for sense in trained.senses(word)] == trained.sv.index_to_key
    for vectors in (trained.wv.vectors, trained.sv.vectors):
        assert vectors.flags.c_contiguous
        assert (vectors.dtype, vectors.shape[1]) == (np.float32, 24)
    nearest = [key for key, _ in trained.sv.most_similar(key_in(trained, "river", "bank"), topn=5)]
    assert sum(key.startswith("river") for key in nearest) >= 4


@pytest.mark.parametrize("clusterer", ["biscuit", "biscuit-classic", "kmeans"])
def test_tagging_the_training_text_gives_the_counts(lines, clusterer):
    model = fit(lines, clusterer=clusterer, sense_epochs=1)
    tagged = Counter(key for line in model.tag(lines) for key in line if not key.startswith("once"))
    counted = Counter({key: int(model.sv.get_vecattr(key, "count")) for key in model.sv.index_to_key})
    assert tagged == counted


def test_tagging_gives_the_labels_that_were_trained_on(lines, monkeypatch):
    from sawe.senses.labels import Labels

    rows, label = {}, Labels.__call__

    def record(self, block):
        given = label(self, block)
        rows.update(zip((block.start + block.kept).tolist(), given.tolist(), strict=True))
        return given

    monkeypatch.setattr(Labels, "__call__", record)
    model = fit(lines, sense_epochs=1)
    tags = [key for line in model.tag(lines) for key in [*line, None]]
    trained_on = {place: model.sv.index_to_key[row] for place, row in rows.items() if row >= 0}
    assert trained_on == {place: key for place, key in enumerate(tags) if key in model.sv.key_to_index}


def test_all_calls_agree_on_a_use(trained, lines):
    for line in lines[:60]:
        tags, tokens = next(trained.tag([line])), next(trained.annotate([line]))
        soft, hard = trained.token_vectors(line), trained.token_vectors(line, soft=False)
        for place, word in enumerate(line):
            if word not in trained.wv:
                assert (tags[place], tokens[place].key, soft[place].any()) == (word, None, False)
                continue
            senses, probabilities = trained.senses(word), trained.disambiguate(line, place)
            assert probabilities.sum() == pytest.approx(1)
            assert tags[place] == tokens[place].key == senses[probabilities.argmax()].key
            assert tokens[place].probability == pytest.approx(probabilities.max())
            assert_array_equal(hard[place], trained.sv[tags[place]])
            assert_allclose(soft[place], probabilities @ [sense.vector for sense in senses], atol=1e-5)


def test_a_use_can_be_named_in_any_way(trained):
    line = about("money", "bank")
    expected = trained.disambiguate(line, 4)
    for tokens in (line, tuple(line), np.array(line), " ".join(line), f"river1 river2\r\n{' '.join(line)}"):
        for position in ("bank", -5, np.int64(-5)):
            assert_array_equal(trained.disambiguate(tokens, position), expected)
    assert_array_equal(trained.disambiguate(iter(line), 4), expected)


def test_without_context_the_commonest_sense_is_likeliest(trained):
    assert trained.disambiguate(["bass"], 0).argmax() == 0
    assert_array_equal(trained.disambiguate(["xx", "bass", "yy"], 1), trained.disambiguate(["bass"], 0))


def test_tag_is_lazy_and_takes_empty_sentences(trained):
    endless = itertools.repeat(["seldom", "unseen"])
    assert next(trained.tag(endless)) == ["seldom#0", "unseen"]
    assert list(trained.tag([[], "", ["seldom"], "seldom"])) == [[], [], ["seldom#0"], ["seldom#0"]]
    assert list(trained.tag([])) == []
    assert trained.token_vectors("").shape == (0, 24)


def test_similarity_in_context(trained):
    river, money = about("river", "bank"), about("money", "bank")
    for metric in ("avgSimC", "localSim"):
        near = trained.similarity_in_context(river, 4, river, 0, metric=metric)
        assert near > trained.similarity_in_context(money, 4, river, 0, metric=metric)
    cosines = [
        trained.sv.similarity(a.key, b.key) for a in trained.senses("bank") for b in trained.senses("c#")
    ]
    expected = {
        "avgSim": np.mean(cosines),
        "maxSim": max(cosines),
        "globalSim": trained.wv.similarity("bank", "c#"),
    }
    for metric, value in expected.items():
        assert trained.similarity_in_context(river, 4, "c#", 0, metric) == pytest.approx(value, abs=1e-6)


def test_explain_gives_the_log_odds_lost_without_each_word(trained):
    line = ["river1", "unseen", "river2", "bank", "money3", "river4"]
    reasons = trained.explain(line, "bank")
    assert [word[:5] for word, _ in reasons] == ["river", "river", "river", "money"]
    assert reasons[-1][1] < 0 < reasons[0][1]
    word, effect = reasons[0]
    shown, hidden = (trained.disambiguate([t.replace(word, w) for t in line], 3) for w in (word, "unseen"))
    best = shown.argmax()
    odds = [probabilities[best] / np.delete(probabilities, best).sum() for probabilities in (shown, hidden)]
    assert effect == pytest.approx(np.log(odds[0] / odds[1]), abs=1e-3)
    assert trained.explain(line, 3, topn=1) == reasons[:1]
    assert trained.explain(["bank"], 0) == trained.explain(["river1", "seldom"], 1) == []


def test_the_planted_homonyms_rank_among_the_most_ambiguous(trained):
    ranked = trained.most_ambiguous(None)
    assert set(HOMONYMS) <= {word for word, _ in ranked[: len(HOMONYMS) + 4]}
    assert trained.most_ambiguous(2) == ranked[:2]
    assert trained.most_ambiguous(min_count=10**6) == []


def test_a_word_that_was_not_examined_says_so(trained):
    (sense,) = trained.senses("seldom")
    assert (sense.examined, sense.status, sense.share) == (False, "too rare", 1)
    assert "too rare to examine" in repr(sense)


def test_edits_to_wv_move_no_decision(model):
    before = answers(model)
    model.wv.vectors[:], model.syn1neg[:] = 1, 0
    model.wv.add_vector("newcomer", np.ones(24))
    model.wv.sort_by_descending_frequency()
    after = answers(model)
    del before["vectors"], after["vectors"]
    assert after == before
    with pytest.raises(UnknownWordError, match="added after training"):
        model.senses("newcomer")


def test_sv_tells_a_word_from_a_key(trained):
    with pytest.raises(KeyError, match="like .'bank#0', 'bank#1'"):
        trained.sv.most_similar("bank")


def test_sv_refuses_edits_to_its_rows(model):
    sv = model.sv
    for edit in (
        lambda: sv.add_vector("new#0", np.ones(24)),
        sv.sort_by_descending_frequency,
        lambda: setattr(sv, "vectors", sv.vectors[:3]),
    ):
        with pytest.raises(ValueError, match="follow the model's senses"):
            edit()
    sv["bank#0"] = np.ones(24)
    assert (model.senses("bank")[0].vector == 1).all()


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("bannk", "fewer than 5 times.*Near spellings: bank"),
        ("bank#0", "the key of a sense"),
        ("a b", "cuts it"),
    ],
)
def test_an_unknown_word_gets_its_reason(trained, word, message):
    with pytest.raises(KeyError, match=message) as caught:
        trained.senses(word)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("tokens", "position", "error", "message"),
    [
        (["bank"], 1, IndexError, "position 1 is outside a context of 1 tokens"),
        (["bank"], -2, IndexError, "outside"),
        (["bank"], 10**30, IndexError, "outside"),
        ([], 0, IndexError, "outside"),
        (["bank"], 0.0, TypeError, "integer"),
        ("bank the bank", "bank", ValueError, r"positions \[0, 2\]"),
        ("the bank", "bass", ValueError, "not a token"),
        (["unseen"], 0, KeyError, "not in the vocabulary"),
        (b"the bank", 1, TypeError, "a string or a list of tokens"),
        (None, 0, TypeError, "a string or a list of tokens"),
    ],
)
def test_a_use_that_is_not_there_is_refused(trained, tokens, position, error, message):
    for call in (trained.disambiguate, trained.explain):
        with pytest.raises(error, match=message):
            call(tokens, position)


def test_threads_may_ask_at_once(trained, model):
    with ThreadPoolExecutor(8) as pool:  # the copy has yet to fill its caches
        assert list(pool.map(answers, [model] * 16)) == [answers(trained)] * 16


def test_corpus_text_stays_text_when_a_sense_is_shown(lines):
    model = fit([["<script>\x1b[2J", *line] for line in lines[:400]])
    senses = model.senses("<script>\x1b[2J")
    assert "<script>" not in senses._repr_html_()
    assert "&lt;script&gt;" in senses._repr_html_()
    assert "\x1b" not in repr(senses)


def test_a_missing_key_lists_those_of_its_word(trained):
    with pytest.raises(KeyError, match=r"keys are like \['bank#0', 'bank#1'\]"):
        trained.sv.most_similar("bank#7")
