"""How good the default senses are: the main scores, their reliability, and what each part contributes."""

import argparse
import random
from contextlib import ExitStack
from itertools import combinations, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from harness import REFERENCE, print_row, print_setup
from sklearn.metrics import adjusted_rand_score

import sawe
from sawe import ICE, Biscuit, evaluate
from sawe.clusterers import biscuit
from sawe.evaluate.files import read_induction, read_words
from sawe.files.text import open_text
from sawe.senses import survey

SETS = ("coarsewsd20", "semeval2010")
CONFIDENCES = (0, 0.5, 0.7, 0.9, 0.97, 1.01)
_grouped = Biscuit._grouped


def without_cores(self, sums, counts, width):
    """Group by the ICEs themselves, and carry the cores along."""
    swapped = np.hstack([sums[:, width:], sums[:, :width]])
    swapped, counts = _grouped(self, swapped, counts, sums.shape[1] - width)
    return np.hstack([swapped[:, -width:], swapped[:, :-width]]), counts


# The clusterer's options, and what to replace inside it.
VARIANTS = {
    "the default": ({}, {}),
    "no gate": ({"ice": ICE(gate=False)}, {}),
    "no whitening": ({"ice": ICE(vectors="input")}, {}),
    "no weights by frequency": ({"ice": ICE(weighting="uniform")}, {}),
    "no slots": ({"ice": ICE(slots=0)}, {}),
    "window 8": ({"ice": ICE(window=8)}, {}),
    "all uses, not the independent ones": ({}, {(survey, "independent"): lambda rows: np.arange(len(rows))}),
    **{f"{n} representatives": ({"representatives": n}, {}) for n in (6, 40)},
    "no eviction": ({}, {(biscuit, "_peeked_cosine"): lambda ices, width: -2.0}),
    "no cores": ({}, {(Biscuit, "_grouped"): without_cores}),
    "one round": ({}, {(biscuit, "N_ROUNDS"): 1}),
    "no test of spread": ({}, {(biscuit, "LEAST_SPREAD"): (0, 0, 0)}),
    **{f"granularity {value}": ({"granularity": value}, {}) for value in (0, 0.25, 0.75, 1)},
}


def induction_scores(model, data):
    """ARI on each labelled set, and the share of one-sense nouns that stay whole."""
    scores = [evaluate.induction(model, data / "wsi" / f"{name}.tsv").scores["ari"] for name in SETS]
    return [*scores, evaluate.one_sense(model, data / "wsi" / "one-sense-nouns.txt").scores["one_sense"]]


def all_scores(model, data):
    """`induction_scores`, then WiC, SCWS, and the senses of a word that has at least 100 uses."""
    scws = evaluate.scws(model, data / "scws" / "ratings.txt").scores
    sizes = [len(model.senses(word)) for word in model.wv if model.wv.get_vecattr(word, "count") >= 100]
    wic = evaluate.wic(model, data / "wic").scores["accuracy"]
    similarities = [scws[metric] for metric in ("globalSim", "avgSimC", "localSim")]
    return [*induction_scores(model, data), wic, *similarities, np.mean(sizes)]


def decisions(model, data, name):
    """For each item of a labelled set: the true senses, the senses given, and their probabilities."""
    found = {}
    for item, uses in read_induction(data / "wsi" / f"{name}.tsv", "utf-8").items():
        if all(use.word in model.wv for use, _ in uses):
            probabilities = [
                model.disambiguate([*use.left.split(), use.word, *use.right.split()], len(use.left.split()))
                for use, _ in uses
            ]
            true = np.unique([sense for _, sense in uses], return_inverse=True)[1]
            found[item] = (
                true,
                np.array([c.argmax() for c in probabilities]),
                np.array([c.max() for c in probabilities]),
            )
    return found


def print_reliability(runs):
    """A use is right if it has the commonest true label of its sense. Each split word weighs the same."""
    print_row("set", "confidence", "share of uses", "mean confidence", "right", is_header=True)
    for name in SETS:
        rows = []
        for true, given, sure in (item for run in runs for item in run[name].values()):
            if sure.min() < 1:
                meanings = {sense: np.bincount(true[given == sense]).argmax() for sense in set(given)}
                is_right = true == [meanings[sense] for sense in given]
                rows.append(np.column_stack([sure, is_right, np.full(len(true), 1 / len(true))]))
        sure, is_right, weights = np.concatenate(rows).T
        for low, high in pairwise(CONFIDENCES):
            own = weights * ((low <= sure) & (sure < high))
            figures = (
                own.sum() / weights.sum(),
                np.average(sure, weights=own),
                np.average(is_right, weights=own),
            )
            print_row(name, f"{low} to {min(high, 1)}", *(f"{figure:.0%}" for figure in figures))


def print_agreement(runs):
    """The mean ARI between the senses that two seeds give the same uses, of words that either splits."""
    for name in SETS:
        scores = [
            adjusted_rand_score(first[name][item][1], second[name][item][1])
            for first, second in combinations(runs, 2)
            for item in first[name]
            if min(first[name][item][2].min(), second[name][item][2].min()) < 1
        ]
        print(f"ARI between seeds on {name}: {np.mean(scores):.3f}")


def print_variants(corpus, starts, data):
    """Only the words that are scored are examined, which changes nothing for them."""
    words = set(read_words(data / "wsi" / "one-sense-nouns.txt", "utf-8"))
    for name in SETS:
        words |= {uses[0][0].word for uses in read_induction(data / "wsi" / f"{name}.tsv", "utf-8").values()}
    wv = starts[0].wv
    words = sorted(
        word for word in words if word in wv and wv.get_vecattr(word, "count") >= Biscuit().min_uses
    )
    print_row("variant", *SETS, "one-sense nouns whole", "senses of these words", is_header=True)
    for variant, (options, patches) in VARIANTS.items():
        scores = []
        for start in starts:
            with ExitStack() as stack:
                for (owner, attribute), value in patches.items():
                    stack.enter_context(patch.object(owner, attribute, value))
                model = find_senses(corpus, start, Biscuit(words=words, **options))
            scores.append([*induction_scores(model, data), np.mean([len(model.senses(w)) for w in words])])
        coarse, semeval, whole, size = np.mean(scores, axis=0)
        print_row(variant, f"{coarse:.3f}", f"{semeval:.3f}", f"{whole:.0%}", f"{size:.1f}")


def find_senses(corpus, start, clusterer="biscuit"):
    """What the default run would make of these word vectors."""
    settings = {"vectors": start, "epochs": 0, "seed": start.seed, "workers": start.workers}
    return sawe.SenseWord2Vec(corpus, clusterer=clusterer, tokenizer="whitespace", **settings).train()


def rewritten(paths, arguments, folder):
    """The corpus as one file: cut to a size, cut into short lines, or shuffled."""
    lines, n_tokens = [], 0
    for path in paths:
        with open_text(path) as file:
            for tokens in map(str.split, file):
                if (n_tokens := n_tokens + len(tokens)) > (arguments.tokens or n_tokens):
                    break
                step = arguments.line_length or len(tokens) or 1
                lines += [" ".join(tokens[i : i + step]) + "\n" for i in range(0, len(tokens), step)]
    if arguments.shuffle:
        random.Random(0).shuffle(lines)
    (path := Path(folder, "corpus.txt")).write_text("".join(lines), encoding="utf-8")
    return path


def word_vectors(corpus, seed, arguments):
    """Trained, or kept from an earlier run."""
    path = arguments.keep and arguments.keep / f"words-{seed}.sawe"
    if path and path.exists():
        return sawe.Word2Vec.load(path)
    model = sawe.Word2Vec(corpus_file=corpus, seed=seed, workers=arguments.workers, **REFERENCE)
    if path:
        model.save(path)
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+", help="tokenised text, compressed or not")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds wsi, scws and wic")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--variants", action="store_true", help="take out one part at a time instead")
    parser.add_argument("--tokens", type=int, help="use only so many")
    parser.add_argument("--line-length", type=int, help="cut lines to so many tokens")
    parser.add_argument("--shuffle", action="store_true", help="shuffle the lines")
    parser.add_argument("--keep", type=Path, help="a folder that keeps this corpus's word vectors")
    arguments = parser.parse_args()
    print_setup(arguments.workers, ["scikit-learn"])

    with TemporaryDirectory() as folder:
        corpus = rewritten(arguments.corpus, arguments, folder)
        starts = [word_vectors(corpus, seed, arguments) for seed in range(1, arguments.seeds + 1)]
        if arguments.variants:
            return print_variants(corpus, starts, arguments.data)
        measures = "one-sense nouns whole", "WiC", "globalSim", "avgSimC", "localSim", "senses a word"
        print_row("seed", *SETS, *measures, is_header=True)
        scores, runs = [], []
        for start in starts:
            model = find_senses(corpus, start)
            scores.append(all_scores(model, arguments.data))
            runs.append({name: decisions(model, arguments.data, name) for name in SETS})
            print_row(start.seed, *(f"{score:.3f}" for score in scores[-1]))
    print_row("mean", *(f"{score:.3f}" for score in np.mean(scores, axis=0)))
    print()
    print_reliability(runs)
    if len(runs) > 1:
        print()
        print_agreement(runs)
    return None


if __name__ == "__main__":
    main()
