"""`install_as_gensim` changes a whole process, so each test has its own."""

import sys
from importlib.util import find_spec
from types import ModuleType

import pytest

import sawe


@pytest.fixture
def script(python):
    def run(code):
        start = "import sawe, pytest, warnings; sawe.install_as_gensim(); sawe.install_as_gensim()\nif True:"
        result = python(start + code)
        assert result.returncode == 0, result.stderr

    return run


def test_an_unchanged_script(script):
    script("""
        import gensim
        from importlib.metadata import version
        from gensim import corpora, utils
        from gensim.models import *
        from gensim.models.callbacks import CallbackAny2Vec
        from gensim.models.doc2vec import Doc2Vec
        from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phraser
        from gensim.models.word2vec import FAST_VERSION, LineSentence

        assert gensim.__version__ == version("gensim") == "4.4.0" and FAST_VERSION > -1
        assert gensim.models.word2vec.Word2Vec is Word2Vec is sawe.Word2Vec
        text = [utils.simple_preprocess("New York is big.")] * 9
        model = gensim.models.Word2Vec(Phraser(Phrases(text, threshold=0.1))[text])
        assert "new_york" in model.wv and not isinstance(model, Doc2Vec)

        for name, use in {
            "models.doc2vec.Doc2Vec": Doc2Vec,
            "models.LdaModel.load": lambda: gensim.models.LdaModel.load("x"),
            "models.FastText": lambda: gensim.models.FastText(text),
            "corpora.Dictionary": lambda: corpora.Dictionary(text),
        }.items():
            with pytest.raises(NotImplementedError, match=f"sawe stands in .* no gensim.{name}:"):
                use()
        with pytest.raises(ImportError, match="save_word2vec_format"):
            model.to_gensim()
    """)


def test_it_does_not_mix_with_another_gensim(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", ModuleType("gensim"))
    with pytest.raises(RuntimeError, match="before that import"):
        sawe.install_as_gensim()


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("node2vec"), reason="pip install --no-deps node2vec")
def test_node2vec_with_worker_processes(script):
    script("""
        import networkx
        from node2vec import Node2Vec
        from node2vec.edges import HadamardEmbedder

        graph = networkx.barbell_graph(8, 0)
        walks = Node2Vec(graph, dimensions=16, num_walks=40, workers=2, quiet=True)
        model = walks.fit(window=3, batch_words=4)
        assert all(int(node) < 8 for node, _ in model.wv.most_similar("2", topn=5))
        edges = HadamardEmbedder(keyed_vectors=model.wv, quiet=True).as_keyed_vectors()
        edges.save_word2vec_format("edges")
        found = sawe.KeyedVectors.load_word2vec_format("edges")
        assert found.most_similar("('1', '2')") == edges.most_similar("('1', '2')")
    """)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("karateclub"), reason="pip install --no-deps karateclub")
def test_karateclub(script):
    script("""
        warnings.simplefilter("ignore")  # its own, on this Python
        import networkx
        from karateclub import DeepWalk, Graph2Vec, Walklets

        for model in (DeepWalk(dimensions=8, epochs=3), Walklets(dimensions=8, epochs=3)):
            model.fit(networkx.barbell_graph(8, 0))
            first, second, other = model.get_embedding()[[0, 1, 15]]
            assert first @ second > first @ other
        with pytest.raises(NotImplementedError, match="doc2vec"):
            Graph2Vec().fit([networkx.path_graph(4)])
    """)
