"""Compare every method of finding senses, all from the same word vectors.

The data folder holds scws/ratings.txt, wsi/semeval2010.tsv, wsi/coarsewsd20.tsv and wic/.
"""

import json
import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from harness import REFERENCE, in_own_process, parser, plain_copy, print_row, print_setup

import sawe
from sawe import evaluate
from sawe.clusterers import CLUSTERERS, CRP, MEAN_ICE, Clusterer, KMeans
from sawe.clusterers.base import Split

ONE_SENSE, RANDOM_SENSES = "one sense", "random senses"
SAME_ENCODER = ("biscuit-classic", "mssg", "kmeans", "agglomerative", "spherical-kmeans")
THESIS = {"shrink_windows": False, "sense_alpha": 0.02, "sense_min_alpha": 0.02}


class ThreeSenses(Clusterer):
    """Makes room for three senses, of which `RandomSenses` takes no notice."""

    NAME = "three"

    def split(self, sample):
        return Split.by_product(sample.vectors[:3], np.ones(3, np.int64))


def random_labels(labels, block):
    words = block.words.take(block.kept)
    sizes = np.diff(labels.offsets)[words]
    senses = labels.offsets[np.maximum(words, 0)] + np.random.default_rng(block.seed).integers(sizes)
    return np.where(words >= 0, labels.rows[senses], words)


class RandomSenses(sawe.SenseWord2Vec):
    """Draws the sense of each use, both in training and when asked."""

    random = np.random.default_rng(1)

    def train(self):
        with patch("sawe.senses.labels.Labels.__call__", random_labels):
            return super().train()

    def disambiguate(self, tokens, position):
        return self.random.dirichlet(np.ones(len(self.senses(tokens[position]))))


METHODS: dict[str, dict[str, Any]] = {
    ONE_SENSE: {},
    RANDOM_SENSES: {"clusterer": ThreeSenses(ice=MEAN_ICE)},
    **{name: {"clusterer": name} for name in CLUSTERERS},
    "crp, by centre": {"clusterer": CRP(by_centre=True)},
    **{f"{name}, default ICE": {"clusterer": name, "encoder": sawe.ICE()} for name in SAME_ENCODER},
    "kmeans, estimated": {"clusterer": KMeans(n_senses="estimate")},
    "kmeans, centres": {"clusterer": KMeans(retrain=False)},
    "biscuit-classic, thesis": {"clusterer": "biscuit-classic", "vectors": None, **THESIS},
}


def run(name: str, corpus: Path, vectors: Path, data: Path, workers: int) -> dict[str, float]:
    """Train and score one method. One sense is the word vectors, which it saves for the others."""
    started = time.perf_counter()
    if name == ONE_SENSE:
        model = sawe.Word2Vec(corpus_file=corpus, workers=workers, **REFERENCE)
    else:
        kind = RandomSenses if name == RANDOM_SENSES else sawe.SenseWord2Vec
        settings = {"vectors": sawe.Word2Vec.load(vectors, mmap="r"), **METHODS[name]}
        model = kind(corpus, epochs=0, workers=workers, **settings).train()
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    row = {"seconds": seconds, "gigabytes": peak / 1e9, "senses": 1.0}
    semeval = data / "wsi" / "semeval2010.tsv"
    if name == ONE_SENSE:
        model.save(vectors)
    else:
        row["senses"] = np.mean([len(model.senses(word)) for word in model.wv.index_to_key[:6000]])
    if name in CLUSTERERS:
        direct = evaluate.induction(model, semeval, direct=True)
        row |= {f"direct {score}": value for score, value in direct.scores.items()}
    row |= evaluate.scws(model, data / "scws" / "ratings.txt").scores
    row |= evaluate.induction(model, semeval).scores
    row["coarse"] = evaluate.induction(model, data / "wsi" / "coarsewsd20.tsv")["ari"]
    row["wic"] = evaluate.wic(model, data / "wic")["accuracy"]
    return row


def print_tables(rows: dict[str, dict[str, float]]) -> None:
    """Cost, then quality."""

    def cell(row: dict[str, float], *scores: str, scale: int = 100, places: int = 1) -> str:
        values = (round(scale * row[score], places) + 0.0 for score in scores if score in row)  # never -0.0
        return " / ".join(f"{value:.{places}f}" for value in values) or "-"

    done = {name: rows[name] for name in METHODS if name in rows}
    print_row("Method", "Time, s", "Peak, GB", "Senses", is_header=True)
    for name, row in done.items():
        figures = (cell(row, score, scale=1) for score in ("gigabytes", "senses"))
        print_row(name, f"{row['seconds']:.0f}", *figures)
    print("\nTimes after the first leave out the word vectors. Senses is the mean of the top 6,000 words.")
    print()
    columns = "SCWS avgSimC", "SCWS localSim", "CoarseWSD ARI", "SemEval ARI", "P / R", "Direct P / R", "WiC"
    print_row("Method", *columns, is_header=True)
    for name, row in done.items():
        print_row(
            name,
            *(cell(row, score) for score in ("avgSimC", "localSim")),
            *(cell(row, score, scale=1, places=3) for score in ("coarse", "ari")),
            cell(row, "precision", "recall"),
            cell(row, "direct precision", "direct recall"),
            cell(row, "wic"),
        )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--data", type=Path, help="default: the folder above the corpus's")
    arguments.add_argument("--only", nargs="*", choices=list(METHODS), help="run just these")
    arguments.add_argument("--keep", type=Path, help="a folder for the vectors and results, to add to later")
    options = arguments.parse_args()
    data = options.data or Path(options.corpus).resolve().parent.parent
    if not (data / "scws" / "ratings.txt").exists():
        arguments.error(f"{data} has no scws/ratings.txt; name the data folder with --data")

    print_setup(options.workers, ["scikit-learn"])
    with plain_copy(options.corpus) as corpus, TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        vectors, results = folder / "vectors.sawe", folder / "results.jsonl"
        names = list(METHODS) if options.only is None else options.only
        for name in dict.fromkeys(names if vectors.exists() else [ONE_SENSE, *names]):
            print(f"running {name}", file=sys.stderr)
            row = in_own_process(run, name, corpus, vectors, data, options.workers)
            with results.open("a") as file:
                print(json.dumps([name, row]), file=file)
        print_tables(dict(map(json.loads, results.read_text().splitlines())))


if __name__ == "__main__":
    main()
