"""What the benchmark scripts share: their arguments, corpora, trainers, and a process for each run."""

import argparse
import multiprocessing
import platform
import resource
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from peer import REQUIREMENT, Peer, datapath

import sawe
from sawe._kernels import LEVEL
from sawe.files.text import open_text

REFERENCE = {"sg": 1, "vector_size": 200, "window": 8, "negative": 10, "sample": 1e-4, "epochs": 5}


class Result(NamedTuple):
    """One run, from corpus to trained model."""

    seconds: float
    megabytes: float
    scores: tuple[float, ...]


def parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that every script has."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("corpus", help="tokenised text, compressed or not")
    arguments.add_argument("--workers", type=int, default=2, help="threads for each trainer (default: 2)")
    return arguments


def print_setup(workers: int, packages: Iterable[str]) -> None:
    """Say what the figures were measured on."""
    from cpuinfo import get_cpu_info

    named = ("numpy", *packages)
    versions = ", ".join(REQUIREMENT if name == "gensim" else f"{name} {version(name)}" for name in named)
    print(f"{get_cpu_info().get('brand_raw', platform.machine())}, level {LEVEL}, {workers} threads")
    print(f"Python {platform.python_version()}, sawe {sawe.__version__}, {versions}\n")


def print_row(*cells: object, is_header: bool = False) -> None:
    """One line of a Markdown table, shown as soon as it is known."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if is_header:
        print_row(*["---"] * len(cells))


@contextmanager
def plain_copy(corpus: str, megabytes: float | None = None) -> Iterator[Path]:
    """The corpus, or its first lines, as a plain file: the only kind that every trainer reads."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "corpus.txt")
        with open_text(corpus) as source, path.open("w", encoding="utf-8") as copy:
            if megabytes is None:
                shutil.copyfileobj(source, copy)
            else:
                copy.writelines(source.readlines(int(megabytes * 1e6)))
        yield path


def in_own_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """A fork server keeps this process's memory out of the child's peak."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(work, *arguments).result()


def measure(
    trainer: str, path: Path, *, as_lists: bool = False, score: bool = False, **settings: Any
) -> Result:
    """Train with "gensim", "sawe", "senses" or "fasttext", on `settings` under gensim's names."""
    if trainer == "gensim":
        with Peer() as peer:
            seconds, peak, keys, rows = peer.run(_time_gensim, str(path), as_lists, settings)
        return Result(seconds, peak / 1e6, _scores(_vectors(keys, rows)) if score else ())
    result: Result = in_own_process(_measure, trainer, str(path), as_lists, score, settings)
    return result


def _time_gensim(path, as_lists, settings):
    import resource
    import sys
    import time

    from gensim.models.word2vec import LineSentence, Word2Vec

    corpus = {"sentences": list(LineSentence(path))} if as_lists else {"corpus_file": path}
    started = time.perf_counter()
    wv = Word2Vec(**corpus, **settings).wv
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, peak, wv.index_to_key, wv.vectors


def _measure(trainer: str, path: str, as_lists: bool, score: bool, settings: dict[str, Any]) -> Result:
    train = _trainer(trainer)
    corpus = {"sentences": list(sawe.LineSentence(path))} if as_lists else {"corpus_file": path}
    started = time.perf_counter()
    model = train(**corpus, **settings)
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if score and trainer == "fasttext":
        return Result(seconds, peak / 1e6, _scores(_vectors(model.words, [model[w] for w in model.words])))
    return Result(seconds, peak / 1e6, _scores(model.wv) if score else ())


def _trainer(name: str) -> Callable[..., Any]:
    """Imports what is needed now, so that importing is not timed."""
    if name == "fasttext":
        import fasttext

        def train(corpus_file, sg, vector_size, window, negative, sample, epochs, workers):
            sizes = {"dim": vector_size, "ws": window, "neg": negative, "t": sample, "epoch": epochs}
            as_word2vec = {"model": "skipgram" if sg else "cbow", "maxn": 0, "bucket": 0, "lr": 0.025}
            return fasttext.train_unsupervised(corpus_file, thread=workers, verbose=0, **sizes, **as_word2vec)

        return train
    if name == "senses":
        return lambda corpus_file, **settings: sawe.SenseWord2Vec(corpus_file, **settings).train()
    return sawe.Word2Vec


def _vectors(keys: list[str], rows: Any) -> sawe.KeyedVectors:
    vectors = sawe.KeyedVectors(len(rows[0]))
    vectors.add_vectors(keys, rows)
    return vectors


def _scores(vectors: sawe.KeyedVectors) -> tuple[float, float]:
    """Accuracy on Google's analogies among the first 30,000 words, and Spearman's rho on WordSim-353."""
    accuracy, _ = vectors.evaluate_word_analogies(datapath("questions-words.txt"), restrict_vocab=30_000)
    _, spearman, _ = vectors.evaluate_word_pairs(datapath("wordsim353.tsv"))
    return accuracy, spearman[0]
