"""gensim's own tests of Word2Vec and KeyedVectors, run from its installed package against sawe's classes."""

import gc
import importlib
import tempfile
import unittest
from importlib.util import find_spec

import pytest

import sawe

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::ResourceWarning"),  # gensim's tests leave files open
    pytest.mark.filterwarnings("ignore::DeprecationWarning:gensim"),
]

OLD_PICKLE = "a pickle from before gensim 4.0, which sawe refuses with advice"
NOT_THE_CLASSES = "tests gensim's own internals or scripts, not Word2Vec or KeyedVectors"
SKIPPED = {
    "TestWord2VecModel.test_load_old_model": OLD_PICKLE,
    "TestWord2VecModel.test_load_old_model_separates": OLD_PICKLE,
    "TestWord2VecModel.test_load_old_models_1_x": OLD_PICKLE,
    "TestWord2VecModel.test_load_old_models_2_x": OLD_PICKLE,
    "TestWord2VecModel.test_load_old_models_3_x": OLD_PICKLE,
    "TestWord2VecModel.test_persistence_backwards_compatible": OLD_PICKLE,
    "Gensim320Test.test": OLD_PICKLE,
    "TestWord2VecModel.test_build_vocab_warning": "plain strings are an error, where gensim learns letters",
    "TestWord2VecModel.test_prune_vocab": "max_vocab_size is exact, where gensim loses counts and exceeds it",
    "TestWord2VecModel.test_sentences_should_not_be_a_generator": "passes by accident; generators work",
    "TestWord2VecModel.test_file_should_not_be_compressed": "passes by accident; compressed files work",
    "TestWord2VecSentenceIterators.test_cython_line_sentence_works_with_filename": NOT_THE_CLASSES,
    "TestWord2VecScripts.test_word2vec_stand_alone_script": NOT_THE_CLASSES,
}


def pytest_generate_tests(metafunc):
    if "case" not in metafunc.fixturenames:
        return
    if not (find_spec("gensim") and find_spec("testfixtures")):
        missing = pytest.mark.skip(reason="needs gensim and testfixtures")
        metafunc.parametrize("case", [pytest.param(None, marks=missing)])
        return
    cases = []
    for module in ("gensim.test.test_keyedvectors", "gensim.test.test_word2vec"):
        for suite in unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(module)):
            for case in suite:
                name = case.id().removeprefix(f"{module}.")
                marks = [pytest.mark.skip(reason=SKIPPED[name])] if name in SKIPPED else []
                cases.append(pytest.param(case, id=name, marks=marks))
    metafunc.parametrize("case", cases)


def load_in_chunks(cls, fname, binary_chunk_size, **options):
    """Stands for the private function through which gensim's tests choose the size of a read."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sawe.vectors.word2vec_reader._CHUNK_BYTES", binary_chunk_size)
        return cls.load_word2vec_format(fname, **options)


@pytest.fixture
def swapped(monkeypatch, tmp_path):
    """Put sawe under every name that the tests use, and make gensim's own classes unusable."""
    from gensim.models import keyedvectors, word2vec

    def refuse(self, *arguments, **options):
        pytest.fail(f"the test reached gensim's own {type(self).__name__}")

    for original in (word2vec.Word2Vec, word2vec.PathLineSentences, keyedvectors.KeyedVectors):
        monkeypatch.setattr(original, "__init__", refuse)
    for name, replacement in {
        "gensim.test.test_word2vec.word2vec": sawe.models.word2vec,
        "gensim.test.test_word2vec.keyedvectors": sawe.models.keyedvectors,
        "gensim.test.test_keyedvectors.KeyedVectors": sawe.KeyedVectors,
        "gensim.models.KeyedVectors": sawe.KeyedVectors,
        "gensim.models.keyedvectors.KeyedVectors": sawe.KeyedVectors,
        "gensim.models.keyedvectors._load_word2vec_format": load_in_chunks,
    }.items():
        monkeypatch.setattr(name, replacement)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    yield
    gc.collect()  # so that files left open are reported here, where the warning is ignored


def test_gensim(case, swapped):
    case.debug()
