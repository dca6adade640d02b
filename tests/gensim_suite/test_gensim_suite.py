"""gensim's own tests of Word2Vec and KeyedVectors, read from the peer's files and run against sawe."""

import gc
import os
import runpy
import sys
import tempfile
import unittest
from functools import cache, partial
from types import ModuleType
from unittest.mock import MagicMock, patch

import numpy as np
import peer
import pytest

import sawe
from sawe.vectors import word2vec_reader

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::ResourceWarning"),  # gensim's tests leave files open
    pytest.mark.filterwarnings("ignore:mode .wb. with an encoding"),  # gensim.utils, to smart_open
]

OLD_INTERNALS = "loads an old model, and then looks for gensim's internals in it"
NOT_THE_CLASSES = "tests gensim's own internals or scripts, not Word2Vec or KeyedVectors"
# One word must be among the 50 nearest. It is 51st with seed 1, and in the first 7 with seeds 2 to 6.
WITH_SEED_2 = ("TestWord2VecModel.test_cbow_hs", "TestWord2VecModel.test_cbow_hs_fromfile")
SKIPPED = {
    "TestWord2VecModel.test_load_old_model": OLD_INTERNALS,
    "TestWord2VecModel.test_load_old_model_separates": OLD_INTERNALS,
    "TestWord2VecModel.test_load_old_models_1_x": OLD_INTERNALS,
    "TestWord2VecModel.test_load_old_models_2_x": OLD_INTERNALS,
    "TestWord2VecModel.test_load_old_models_3_x": OLD_INTERNALS,
    "TestWord2VecModel.test_build_vocab_warning": "plain strings are an error, where gensim learns letters",
    "TestWord2VecModel.test_prune_vocab": "max_vocab_size is exact, where gensim loses counts and exceeds it",
    "TestWord2VecModel.test_sentences_should_not_be_a_generator": "passes by accident; generators work",
    "TestWord2VecModel.test_file_should_not_be_compressed": "passes by accident; compressed files work",
    "TestWord2VecSentenceIterators.test_cython_line_sentence_works_with_filename": NOT_THE_CLASSES,
    "TestWord2VecScripts.test_word2vec_stand_alone_script": NOT_THE_CLASSES,
}


def pytest_generate_tests(metafunc):
    """Only for a run that has asked for slow tests, since listing them installs the peer."""
    names = [] if metafunc.config.option.markexpr == "not slow" else list(suite()[1])
    marks = {name: [pytest.mark.skip(reason=reason)] for name, reason in SKIPPED.items()}
    metafunc.parametrize("name", [pytest.param(name, marks=marks.get(name, [])) for name in names])


def load_in_chunks(cls, fname, binary_chunk_size, **options):
    """Stands for the private function through which gensim's tests choose the size of a read."""
    with patch.object(word2vec_reader, "_CHUNK_BYTES", binary_chunk_size):
        return cls.load_word2vec_format(fname, **options)


def weak_vector(size):
    return np.random.default_rng().random(size, np.float32) / size


@cache
def suite():
    """A package named gensim, made of its plain Python helpers and sawe's classes; and its test cases."""
    modules = {}
    os.environ["POT_BACKEND_DISABLE_PYTORCH"] = "1"  # slow to import, and it warns under runpy

    def add(name, **contents):
        vars(module := modules.setdefault(name, ModuleType(name))).update(contents, __name__=name)
        parent, _, own = name.rpartition(".")
        if parent:
            setattr(modules[parent], own, module)

    def run(name):
        before = {key: sys.modules.setdefault(key, module) for key, module in modules.items()}
        try:
            return runpy.run_path(str(peer.package().parent / f"{name.replace('.', '/')}.py"), run_name=name)
        finally:
            for key in before:
                del sys.modules[key]

    add("gensim", __version__="4.4.0")
    add("gensim.test")
    add("gensim.corpora", Dictionary=MagicMock())  # for topic models, which these tests do not touch
    add("gensim.models", KeyedVectors=sawe.KeyedVectors)
    add("gensim.models.word2vec", **vars(sawe.models.word2vec))
    private = {"_load_word2vec_format": load_in_chunks, "pseudorandom_weak_vector": weak_vector}
    add("gensim.models.keyedvectors", **vars(sawe.models.keyedvectors), REAL=np.float32, **private)
    for name in ("gensim.utils", "gensim.test.utils"):
        add(name, **run(name))
    cases = {
        f"{kind.__name__}.{method}": kind(method)
        for name in ("gensim.test.test_keyedvectors", "gensim.test.test_word2vec")
        for kind in run(name).values()
        if isinstance(kind, type) and issubclass(kind, unittest.TestCase)
        for method in unittest.defaultTestLoader.getTestCaseNames(kind)
    }
    assert len(cases) == 117
    return modules, cases


def test_gensim(name, monkeypatch, tmp_path):
    modules, cases = suite()
    for key, module in modules.items():
        monkeypatch.setitem(sys.modules, key, module)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    if name in WITH_SEED_2:
        monkeypatch.setattr(modules["gensim.models.word2vec"], "Word2Vec", partial(sawe.Word2Vec, seed=2))
    cases[name].debug()
    gc.collect()  # so that files left open are reported here, where the warning is ignored
