import importlib
from pathlib import Path

import psutil
import pytest
from planted import planted_lines

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.slow
def test_workers_map_the_model_once_and_tag_as_one_process_does(model, model_path, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.syspath_prepend(EXAMPLES)
    example = importlib.import_module("tag_with_dask")
    texts = {f"{n % 2}/{n}.txt": [" ".join(line) for line in planted_lines(50, seed=n)] for n in range(8)}
    for name, lines in texts.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text("\n".join(lines), "utf-8")

    def count_loads():
        import sawe

        load, sawe.loads = sawe.SenseWord2Vec.load, []
        sawe.SenseWord2Vec.load = lambda path, mmap: sawe.loads.append(mmap) or load(path, mmap)

    with example.local_cluster(2) as cluster, distributed.Client(cluster) as client:
        client.run(count_loads)
        n_tokens = example.tag_folder(client, model_path, tmp_path / "in", tmp_path / "out")
        assert list(client.run(lambda: __import__("sawe").loads).values()) == [["r"], ["r"]]
        assert example.tag_folder(client, model_path, tmp_path / "in", tmp_path / "out") == 0
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [each for process in processes for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}

    expected = {name: list(model.tag(lines)) for name, lines in texts.items()}
    assert n_tokens == sum(len(keys) for lines in expected.values() for keys in lines)
    for name, lines in expected.items():
        assert [line.split() for line in (tmp_path / "out" / name).read_text("utf-8").splitlines()] == lines
