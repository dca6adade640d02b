"""What counts as a correction, and what survives an interrupted or refused call."""

import numpy as np
import pytest
from planted import SETTINGS, fit

from sawe import ICE, CallbackAny2Vec, SenseWord2Vec


def update(model, lines, **options):
    model.train(lines, total_examples=len(lines), epochs=2, **options)


def test_senses_that_an_update_found_are_no_corrections(lines):
    model = fit(lines[:40])
    model.build_vocab(lines, update=True)
    update(model, lines)
    assert min(sense.key for sense in model.senses("bank")) != "bank#0"
    assert not model.has_corrections
    assert not fit(lines, keep=model).history


def test_an_undone_correction_is_none(model, lines):
    model.examine("bank", lines, n_senses=4)
    assert model.has_corrections
    model.undo()
    assert not model.has_corrections


def test_an_interrupted_update_leaves_senses_with_their_words(model, lines):
    class Interrupt(CallbackAny2Vec):
        def on_epoch_end(self, model):
            raise KeyboardInterrupt

    def offsets():
        return np.array([model.sv[sense.key] - model.wv["bank"] for sense in model.senses("bank")])

    before, word = offsets(), model.wv["bank"].copy()
    with pytest.raises(KeyboardInterrupt):
        update(model, lines, callbacks=[Interrupt()])
    assert np.abs(model.wv["bank"] - word).max() > 1e-3
    np.testing.assert_allclose(offsets(), before, atol=1e-6)
    np.testing.assert_array_equal(model.sv["the#0"], model.wv["the"])


def test_saving_does_not_drop_what_training_has_yet_to_do(trained, lines, path):
    for pending in ({"keep": trained}, {"phrases": True}):
        with pytest.raises(ValueError, match="call train"):
            SenseWord2Vec(lines, **pending).save(path)
    assert not path.exists()

    class Saver(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.save(path)

    fit(lines, keep=trained, callbacks=[Saver()])
    assert "bank" in SenseWord2Vec.load(path).wv


def test_a_corpus_file_takes_its_encoding_by_pattern(tmp_path):
    (path := tmp_path / "old.txt").write_text("un café noir\n" * 20, "cp1252")
    assert "café" in SenseWord2Vec(corpus_file=path, encoding={"*.txt": "cp1252"}, **SETTINGS).train().wv
    with pytest.raises(ValueError, match="one file"):
        SenseWord2Vec(corpus_file=path, include="*.xml")


def test_examine_refuses_options_that_it_cannot_use(model, lines):
    with pytest.raises(ValueError, match="name some"):
        model.examine(corpus=lines, granularity=0.9)
    with pytest.raises(TypeError, match="give a recipe to a new model"):
        model.examine("bank", lines, encoder=ICE(window=3))
