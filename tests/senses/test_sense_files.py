"""Saving, loading, copying and exporting a sense model, and its file of examples."""

import copy
import io
import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from planted import SETTINGS, answers, fit, saved_bytes

from sawe import KeyedVectors, ModelFileError, SenseVectorizer, SenseWord2Vec, Texts, Word2Vec
from sawe.clusterers import CLUSTERERS


def examples_of(path):
    return path.with_name(f"{path.name}.examples")


@pytest.mark.parametrize("clusterer", CLUSTERERS)
def test_every_copy_answers_exactly_the_same(lines, path, clusterer):
    model = fit(
        lines[:600], clusterer=CLUSTERERS[clusterer](words=["bank", "bass"]), min_count=2, vector_size=21
    )
    model.name_sense("bank#0", "first")
    expected = answers(model)
    model.save(path, examples=True)
    model.save(packed := path.with_suffix(".gz"), examples=True)
    copies = [SenseWord2Vec.load(path, mmap) for mmap in (None, "r", "c")] + [SenseWord2Vec.load(packed)]
    for each in (model, copies[1]):
        assert answers(pickle.loads(pickle.dumps(each)), examples=False) == answers(model, examples=False)
    for each in [*copies, copy.deepcopy(model)]:
        assert answers(each) == expected
        assert saved_bytes(each) == path.read_bytes()
        assert each.clusterer == model.clusterer


def test_a_copy_shares_nothing(trained, model):
    before = answers(trained)
    model.sv.vectors[:] = model.wv.vectors[:] = 0
    assert answers(trained) == before


def test_a_mapped_model_can_be_edited_and_saved_over_its_file(trained, path):
    trained.save(path, examples=True)
    model = SenseWord2Vec.load(path, mmap="r")
    assert isinstance(model.sv.vectors, np.memmap)
    model.collapse("bass")
    if os.name != "nt":  # Windows cannot replace a mapped file
        model.save(path, examples=True)
        assert answers(SenseWord2Vec.load(path)) == answers(model)


def test_an_untrained_model_survives_too(lines, trained, path):
    untrained = SenseWord2Vec(lines, **SETTINGS)
    assert saved_bytes(pickle.loads(pickle.dumps(untrained)).train()) == saved_bytes(trained)
    untrained.save(path)
    model = SenseWord2Vec.load(path)
    model.build_vocab(lines)
    model.train(lines, total_examples=len(lines), epochs=3)
    assert saved_bytes(model) == saved_bytes(trained)


def test_only_the_examples_file_holds_corpus_text(lines, tmp_path, path):
    (file := tmp_path / "diary.txt").write_text("\n".join(map(" ".join, lines)))
    model = fit(file, checkpoint=tmp_path / "checkpoint")
    model.save(path, examples=True)
    model.save(tmp_path / "alone.sawe")
    (tmp_path / "model.pickle").write_bytes(pickle.dumps([model, SenseVectorizer(model).fit([])]))
    (tmp_path / "groups.pickle").write_bytes(pickle.dumps(model.shares_by_group([["bank"]], [1])))
    for name, vectors in (("wv", model.wv), ("sv", model.sv)):
        vectors.save(tmp_path / f"{name}.sawe")
        vectors.save_word2vec_format(tmp_path / f"{name}.txt", tmp_path / f"{name}.counts")
    (tmp_path / "sv.pickle").write_bytes(pickle.dumps(model.sv))
    # The words seen once are not in the vocabulary, so they could only come from the text.
    secrets = [b"once", b"diary", *(" ".join(line[:3]).encode() for line in lines[::4])]
    leaks = {each.name for each in tmp_path.iterdir() if any(map(each.read_bytes().__contains__, secrets))}
    assert leaks == {"diary.txt", "model.sawe.examples"}


def test_without_its_examples_file_a_model_only_lacks_examples(trained, path):
    trained.save(path, examples=True)
    examples_of(path).unlink()
    for model in (SenseWord2Vec.load(path), SenseWord2Vec.load(io.BytesIO(saved_bytes(trained)))):
        assert answers(model, examples=False) == answers(trained, examples=False)
        assert [(s.examples, s.points.shape) for s in model.senses("seldom")] == [([], (0, 2))]
        model.collapse("bank")
        assert "bank#0" in repr(model.senses("bank"))


def test_a_stale_examples_file_is_not_used(model, path, caplog):
    model.save(path, examples=True)
    model.collapse("bank")
    path.write_bytes(saved_bytes(model))
    assert SenseWord2Vec.load(path).senses("bass")[0].examples == []
    assert "belongs to another model" in caplog.text


def test_a_examples_file_that_differs_only_in_wording_is_stale(path):
    fit(Texts(["a b."] * 9)).save(path, examples=True)
    path.write_bytes(saved_bytes(fit(Texts(["a c."] * 9))))
    assert SenseWord2Vec.load(path).senses("a")[0].examples == []


def test_a_damaged_examples_file_is_named_with_the_way_round_it(trained, path):
    trained.save(path, examples=True)
    examples_of(path).write_bytes(examples_of(path).read_bytes()[:-9])
    with pytest.raises(ModelFileError, match="examples is damaged.*the model loads but has no examples"):
        SenseWord2Vec.load(path)


def test_each_file_names_its_loader(trained, path):
    trained.save(path, examples=True)
    assert_array_equal(KeyedVectors.load(path).vectors, trained.wv.vectors)
    with pytest.raises(ModelFileError, match="sawe.SenseWord2Vec.load"):
        Word2Vec.load(path)
    with pytest.raises(ModelFileError, match="give the model, "):
        SenseWord2Vec.load(examples_of(path))
    with pytest.raises(AttributeError, match="call it on the class"):
        trained.load(path)


def test_a_model_that_could_not_be_loaded_is_not_saved(model, path):
    model.save(path, examples=True)
    before = path.read_bytes()
    model.sv.vectors[3] = np.nan
    with pytest.raises(ValueError, match="senses.vectors holds NaN"):
        model.save(path, examples=True)
    assert path.read_bytes() == before


def test_saved_sense_vectors_are_ordinary_vectors(trained, path):
    trained.sv.save(path)
    vectors = KeyedVectors.load(path)
    assert vectors.most_similar("c##1") == trained.sv.most_similar("c##1")
    assert vectors.add_vector("new#0", np.ones(24)) == len(trained.sv)


@pytest.mark.slow
@pytest.mark.parametrize("binary", [False, True])
def test_gensim_loads_the_sense_vectors(gensim, importable_gensim, trained, path, binary):
    trained.sv.save_word2vec_format(path, binary=binary)
    for theirs in (
        gensim.models.KeyedVectors.load_word2vec_format(path, binary=binary),
        trained.sv.to_gensim(),
    ):
        assert len(theirs) == len(trained.sv)
        assert_array_equal(theirs[trained.sv.index_to_key], trained.sv.vectors)


def test_a_checkpoint_does_not_quote_its_seeds(lines, path):
    fit(lines[:600], checkpoint=path, seeds={"bank": {"shore": "river1 river2", "firm": "money1 money2"}})
    assert b"river1 river2" not in path.read_bytes()


def test_a_trained_pickle_does_not_name_its_corpus_file(lines, tmp_path):
    (file := tmp_path / "text").write_text("\n".join(map(" ".join, lines[:300])))
    assert tmp_path.name.encode() not in pickle.dumps(fit(None, corpus_file=file))


def test_a_pickled_sense_holds_only_itself(trained):
    sense = trained.senses("bank")[0]
    twin = pickle.loads(data := pickle.dumps(sense))
    assert (twin, repr(twin), twin.examples[0].start) == (sense, repr(sense), sense.examples[0].start)
    assert_array_equal(twin.points, sense.points)
    assert trained.senses("fish1")[0].examples[0].encode() not in data


@pytest.mark.parametrize("writer", ["sawe.senses.examples_file", "sawe.models.saving"])
def test_a_save_stopped_in_either_file_leaves_the_old_model_with_its_examples(
    model, path, monkeypatch, writer
):
    def stop(*arguments):
        raise KeyboardInterrupt

    model.save(path, examples=True)
    before = answers(model)
    model.collapse("bank")
    monkeypatch.setattr(f"{writer}.write_archive", stop)
    with pytest.raises(KeyboardInterrupt):
        model.save(path, examples=True)
    assert answers(SenseWord2Vec.load(path)) == before
    assert set(path.parent.iterdir()) == {path, examples_of(path)}
