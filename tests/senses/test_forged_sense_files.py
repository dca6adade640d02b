"""Files that pass their checksums but hold nonsense. CI runs these again with bounds checks."""

import numpy as np
import pytest
from forging import MISSING, changes, forge, resume, small_model, stopped_checkpoint, use

from sawe import Biscuit, ClassicBiscuit, ModelFileError, SenseWord2Vec
from sawe.files.archive import read_archive


@pytest.fixture
def archive(path):
    small_model(Biscuit(min_uses=5)).train().save(path, examples=True)
    return read_archive(path)


def changes_under(archive, start):
    found = changes(archive, np.random.default_rng(0))
    return [(trail, value) for trail, value in found if ".".join(trail).startswith(start)]


@pytest.mark.parametrize("part", ["arrays.senses", "arrays.contexts", "arrays.inventory", "meta.inventory"])
def test_each_altered_field_of_a_model_is_refused_or_harmless(archive, path, part):
    loaded = set()
    for number, change in enumerate(changes_under(archive, part)):
        forge(archive, path, change)
        loaded.add(use(path, train=number % 8 == 0))
    assert loaded == {True, False}


def test_each_altered_field_of_a_companion_is_refused_or_harmless(archive, path):
    archive, loaded = read_archive(companion := f"{path}.examples"), set()
    for number, change in enumerate(changes_under(archive, "")):
        forge(archive, companion, change)
        loaded.add(use(path, train=number % 8 == 0))
    assert loaded == {True, False}


def test_each_altered_count_in_a_checkpoint_is_refused_or_harmless(path):
    clusterer = ClassicBiscuit(min_uses=5, representatives=3)
    archive, resumed = stopped_checkpoint(path, clusterer), set()
    for change in changes_under(
        archive, ("arrays.working.n_kept", "arrays.working.counts", "arrays.wv.keys", "meta.n_steps")
    ):
        forge(archive, path, change)
        resumed.add(resume(path, clusterer))
    assert resumed == {True, False}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("senses.words", 1, "do not cover the words"),
        ("senses.sizes", 10**6, "do not add up"),
        ("senses.keywords", 99, "not a word"),
        ("senses.counts", -1, "negative"),
        ("senses.numbers", 50, "do not rise|is taken"),
        ("senses.vectors", np.nan, "NaN"),
        ("inventory.statuses", 99, "status"),
        ("inventory.next_numbers", 2**31 - 1, "too large"),
    ],
)
def test_a_broken_invariant_is_named(archive, path, name, value, message):
    array = archive.arrays[name].copy()
    array.flat[0] = value
    forge(archive, path, (("arrays", name), array))
    with pytest.raises(ModelFileError, match=f"model.sawe is damaged: .*({message})"):
        SenseWord2Vec.load(path)


@pytest.mark.parametrize(
    ("trail", "value"),
    [
        (("senses", "clusterer", "words"), True),
        (("senses", "clusterer", "words"), [[1]]),
        (("senses", "tokenizer"), ""),
        (("senses",), MISSING),
        (("inventory", "decision"), []),
        (("inventory", "names"), {"0": "a#b"}),
        (("inventory", "names"), {"-1": "last"}),
        (("inventory", "ice", "window"), 101),
        (("settings", "vector_size"), 6),
    ],
)
def test_settings_that_cannot_be_used_are_refused(archive, path, trail, value):
    forge(archive, path, (("meta", *trail), value))
    with pytest.raises(ModelFileError, match="model.sawe is damaged"):
        SenseWord2Vec.load(path)
