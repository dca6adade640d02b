"""Naming, merging, examining and further training, and the keys that they must keep."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import HOMONYMS, SETTINGS, about, answers, fit, key_in, planted_lines

from sawe import Biscuit, SenseWord2Vec


def keys_of(model, word):
    return [sense.key for sense in model.senses(word)]


def assert_invariants(model):
    """Those that the kernels trust."""
    inventory = model.inventory
    table, offsets = inventory.table, inventory.offsets
    assert (offsets[0], offsets[-1], len(offsets)) == (0, len(table), len(inventory.words) + 1)
    assert_array_equal(np.repeat(np.arange(len(inventory.words)), np.diff(offsets)), table.words)
    assert 1 <= np.diff(offsets).min() <= np.diff(offsets).max() <= 64
    assert table.sizes.sum() == len(table.biases)
    assert table.sizes @ table.widths == table.representatives.size
    assert (table.sizes[inventory.is_split[table.words]] > 0).all()
    assert (table.numbers < inventory.next_numbers[table.words]).all()
    assert len(model.sv.key_to_index) == len(table) == len(table.vectors)
    assert np.isfinite(table.vectors).all()


def test_a_name_follows_its_sense(model, path):
    key = key_in(model, "river", "bank")
    model.name_sense(key, "shore")
    model.save(path, examples=True)
    for each in (model, SenseWord2Vec.load(path)):
        assert {sense.key: sense.name for sense in each.senses("bank")}[key] == "shore"
        assert key_in(each, "river", "bank") == key
        assert next(each.tag([about("river", "bank")], names=True))[4] == "bank#shore"
        assert next(each.annotate([about("river", "bank")]))[4].name == "shore"
        assert_array_equal(each.sv["bank#shore"], each.sv[key])
        assert key not in dict(each.sv.most_similar("bank#shore"))
    model.name_sense("bank#shore", None)
    assert "bank#shore" not in model.sv


def test_merged_senses_are_one_everywhere(model, lines, path):
    kept, retired, other = (key_in(model, topic, "bass") for topic in ("stone", "music", "fish"))
    counts = {sense.key: sense.count for sense in model.senses("bass")}
    mean = np.average(model.sv[[kept, retired]], 0, [counts[kept], counts[retired]])
    before = [key for line in model.tag(lines) for key in line]
    assert model.merge_senses(kept, retired) == kept
    model.save(path, examples=True)
    for each in (model, SenseWord2Vec.load(path)):
        assert [key_in(each, topic, "bass") for topic in ("stone", "music", "fish")] == [kept, kept, other]
        assert retired not in each.sv
        merged = next(sense for sense in each.senses("bass") if sense.key == kept)
        assert merged.count == each.sv.get_vecattr(kept, "count") == counts[kept] + counts[retired]
        assert_allclose(merged.vector, mean, atol=1e-6)
        assert {"stone" in example for example in merged.examples[:2]} == {True, False}
        after = [key for line in each.tag(lines) for key in line]
        assert after == [kept if key == retired else key for key in before]


def test_a_collapsed_word_splits_again_under_new_keys(model, lines, path):
    old = keys_of(model, "bank")
    assert model.collapse("bank") == model.collapse("bank") == "bank#0"
    assert model.disambiguate(about("money", "bank"), 4).tolist() == [1]
    model.save(path, examples=True)
    model = SenseWord2Vec.load(path)
    assert [(sense.status, sense.share) for sense in model.senses("bank")] == [("collapsed", 1)]
    model.examine("bank", lines)
    assert key_in(model, "river", "bank") != key_in(model, "money", "bank")
    assert set(old).isdisjoint(keys_of(model, "bank"))


def test_examining_a_word_leaves_the_others_alone(lines):
    model = fit(iter(lines), clusterer=Biscuit(words=["bass"]))
    assert [sense.status for sense in model.senses("bank")] == ["not chosen"]
    bass, words = model.senses("bass"), model.wv.vectors.copy()
    examples = [sense.examples for sense in bass]
    model.examine(["bank", "bass", "seldom"])
    assert key_in(model, "river", "bank") != key_in(model, "money", "bank")
    assert "bank#0" not in model.sv
    assert sum(sense.count for sense in model.senses("bank")) == model.wv.get_vecattr("bank", "count")
    assert [(sense.key, sense.status) for sense in model.senses("seldom")] == [("seldom#0", "examined")]
    assert model.senses("bass") == bass
    assert [sense.examples for sense in model.senses("bass")] == examples
    assert_array_equal(model.wv.vectors, words)


def test_seeds_replace_the_senses_of_a_word(model, lines):
    old = keys_of(model, "bank")
    model.examine(corpus=lines, seeds={"bank": {"shore": "river1 river2", "firm": ["money1", "money2"]}})
    assert next(model.tag([about("money", "bank")], names=True))[4] == "bank#firm"
    assert set(old).isdisjoint(keys_of(model, "bank"))


@pytest.mark.parametrize(
    ("edit", "error", "message"),
    [
        (lambda m: m.name_sense("bank#9", "x"), KeyError, "'bank' has .*bank#0"),
        (lambda m: m.name_sense("bank", "x"), KeyError, "no sense 'bank'"),
        (lambda m: m.name_sense(0, "x"), KeyError, "0"),
        (lambda m: m.name_sense("bank#0", "1"), ValueError, "not a number"),
        (lambda m: m.name_sense("bank#0", "a#b"), ValueError, "no '#'"),
        (lambda m: m.name_sense("bank#0", "taken"), ValueError, "bank#1 is already named"),
        (lambda m: m.merge_senses(), ValueError, "two or more"),
        (lambda m: m.merge_senses("bank#1", "bank#taken"), ValueError, "two or more"),
        (lambda m: m.merge_senses("bank#0", "bass#0"), ValueError, "of one word"),
        (lambda m: m.collapse("unseen"), KeyError, "not in the vocabulary"),
        (lambda m: m.examine("seldom"), ValueError, "no corpus of its own"),
        (lambda m: m.examine("seldom", [["bank"]]), ValueError, "'seldom' is not in this corpus"),
    ],
)
def test_a_bad_edit_changes_nothing(model, edit, error, message):
    model.name_sense("bank#1", "taken")
    before = answers(model)
    with pytest.raises(error, match=message):
        edit(model)
    assert answers(model) == before


@pytest.mark.parametrize("settings", [{}, {"clusterer": "kmeans"}, {"clusterer": "biscuit-classic"}], ids=str)
def test_further_training_keeps_keys_and_their_meaning(lines, path, settings):
    model = fit(lines, **settings)
    model.name_sense("bank#1", "second")
    model.save(path, examples=True)
    model = SenseWord2Vec.load(path, mmap="c")
    before, keys, vector = answers(model), list(model.sv.index_to_key), model.sv["bank#1"].copy()
    more = planted_lines(
        1500, 1, ("money", "star", "cloth", "crop"), {"bank": ["money"], "twill": ["cloth", "star"]}
    )
    model.build_vocab(more, update=True)
    model.train(more, total_examples=model.corpus_count, epochs=2)

    after = answers(model)
    assert all(after[part] == before[part] for part in ("tags", "chances", "examples"))
    assert model.sv.index_to_key[: len(keys)] == keys
    assert not np.array_equal(model.sv["bank#second"], vector)
    assert key_in(model, "cloth", "twill") != key_in(model, "star", "twill")
    for word in ("bank", "twill", "crop1", "seldom"):
        assert sum(sense.count for sense in model.senses(word)) == model.wv.get_vecattr(word, "count")
    assert_invariants(model)


def test_training_again_on_the_same_text_counts_it_once(lines):
    model = fit(iter(lines))
    counts, vectors = model.sv.expandos["count"], model.wv.vectors.copy()
    assert model.train() is model
    assert_array_equal(model.sv.expandos["count"], counts)
    assert not np.array_equal(model.wv.vectors, vectors)


def test_training_in_parts_counts_each_part_once(lines):
    model = SenseWord2Vec(**SETTINGS)
    model.build_vocab(lines)
    for part in (lines[:1500], lines[:1500], lines[1500:]):
        model.train(part, total_examples=len(part), epochs=1)
    assert sum(sense.count for sense in model.senses("bank")) == model.wv.get_vecattr("bank", "count")


def test_senses_are_not_trained_or_saved_beside_words_of_another_size(model, lines, path):
    model.vector_size = model.wv.vector_size = 8
    model.wv.vectors, model.syn1neg = model.wv.vectors[:, :8].copy(), model.syn1neg[:, :8].copy()
    for call in (lambda: model.examine("seldom", lines), lambda: model.save(path)):
        with pytest.raises(ValueError, match="the senses have vector_size=24"):
            call()


def test_senses_decided_by_output_vectors_keep_needing_them(lines):
    model = fit(lines[:300], clusterer="biscuit-classic")
    model.clusterer, model.negative, model.hs = "biscuit", 0, 1
    with pytest.raises(ValueError, match="keep negative above 0"):
        model.train()


def test_training_refuses_rearranged_words(model, lines):
    model.wv.index_to_key.reverse()
    with pytest.raises(ValueError, match="rearranged"):
        model.train(lines, total_examples=len(lines), epochs=1)


@pytest.mark.parametrize("seed", range(6))
def test_any_series_of_edits_keeps_the_invariants_and_reuses_no_key(lines, path, seed):
    rng, text, retired = np.random.default_rng(seed), lines[:800], set()
    model = fit(
        text, clusterer=["biscuit", "ddcrp", "kmeans"][seed % 3], vector_size=int(rng.integers(1, 40))
    )
    for step in range(12):
        before, word = set(model.sv.index_to_key), str(rng.choice([*HOMONYMS, "the"]))
        keys, action = rng.permutation(keys_of(model, word)).tolist(), rng.integers(6)
        if action == 0:
            model.name_sense(keys[0], f"step {step}")
        elif action == 1 and len(keys) > 1:
            model.merge_senses(keys[:2])
        elif action == 2:
            model.collapse(word)
            model.examine(word, text)
        elif action == 3:
            model.examine(corpus=text, seeds={word: {"a": "river1", "b": "music1", "c": "star1"}})
        elif action == 4:
            more = planted_lines(300, step, ("river", f"new{step}x"))
            model.build_vocab(more, update=True)
            model.train(more, total_examples=len(more), epochs=1)
        else:
            model.save(path, examples=True)
            model = SenseWord2Vec.load(path)
        assert_invariants(model)
        assert retired.isdisjoint(model.sv.index_to_key)
        retired |= before - set(model.sv.index_to_key)
        assert all(e[e.start : e.end] == word for sense in model.senses(word) for e in sense.examples)
