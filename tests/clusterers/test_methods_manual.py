import re
from pathlib import Path

import pytest
from planted import SETTINGS, planted_lines

from sawe import KeyedVectors, Word2Vec
from sawe.clusterers import CLUSTERERS

MANUAL = (Path(__file__).parents[2] / "docs" / "methods.md").read_text("utf-8")


def test_the_manual_has_every_clusterer():
    assert [name for name in CLUSTERERS if not re.search(f'`"?{name}"?`', MANUAL)] == []


@pytest.mark.slow
def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = planted_lines(600)
    text = "\n".join(map(" ".join, lines)).replace("river1 ", "river ").replace("money1 ", "loan ")
    Path("corpus.txt").write_text(text)
    start, outputs = Word2Vec(lines, sg=1, **SETTINGS), KeyedVectors(SETTINGS["vector_size"])
    outputs.add_vectors(start.wv.index_to_key, start.syn1neg)
    start.wv.save_word2vec_format("vectors.bin", binary=True)
    outputs.save_word2vec_format("outputs.bin", binary=True)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), names)
    assert {sense.name for sense in names["seeded"].senses("bank")} == {"river", "money"}
    assert set(names["labels"]) == {0, 1, 2}
