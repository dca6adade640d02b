"""Tag a collection on a Dask cluster: one task for each file, and one mapping of the model for each worker.

    python examples/tag_with_dask.py wiki.sawe articles/ tagged/

Without --scheduler it starts a cluster on this machine. With one, the three paths must name the same files
on every worker. A file that is already tagged is skipped, so a stopped run can be started again.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path

from dask.distributed import Client, LocalCluster, WorkerPlugin, as_completed, get_worker

from sawe import SenseWord2Vec
from sawe.corpus.text_files import find_files
from sawe.files.streams import write_binary
from sawe.files.text import open_text


class MappedModel(WorkerPlugin):
    """Runs once on each worker, also on one that joins later. Workers of one machine share the pages."""

    name = "sawe-model"

    def __init__(self, path):
        self.path = path

    def setup(self, worker):
        self.model = SenseWord2Vec.load(self.path, mmap="r")
        self.model.workers = 1  # Dask already keeps every core busy


def tag_file(source, target):
    """Write a line of sense keys for each line of `source`, and return the number of tokens."""
    model, n_tokens = get_worker().plugins[MappedModel.name].model, 0
    target.parent.mkdir(parents=True, exist_ok=True)
    with open_text(source) as lines, write_binary(target) as output:  # it appears only when complete
        for keys in model.tag(lines):
            output.write(f"{' '.join(keys)}\n".encode())
            n_tokens += len(keys)
    return n_tokens


def tag_folder(client, model_path, folder, output):
    """Tag each file under `folder` into the same place under `output`. Returns the number of tokens."""
    folder, output = Path(folder).resolve(), Path(output).resolve()
    if not folder.is_dir() or output.is_relative_to(folder) or folder.is_relative_to(output):
        raise ValueError("give a folder of text, and an output folder that is apart from it")
    client.register_plugin(MappedModel(Path(model_path).resolve()))
    targets = {source: output / Path(source).relative_to(folder) for source in find_files([folder])}
    tasks = [client.submit(tag_file, *job, pure=False) for job in targets.items() if not job[1].exists()]
    return sum(task.result() for task in as_completed(tasks))


def local_cluster(n_workers=None):
    """Processes on this machine, which nothing outside it can reach."""
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    return LocalCluster(n_workers=n_workers, threads_per_worker=1, **options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("model", "folder", "output"):
        parser.add_argument(name)
    parser.add_argument("--scheduler", help="the address of a running cluster")
    given = parser.parse_args()
    with (
        nullcontext(given.scheduler) if given.scheduler else local_cluster() as cluster,
        Client(cluster) as client,
    ):
        print(f"tagged {tag_folder(client, given.model, given.folder, given.output):,} tokens")
