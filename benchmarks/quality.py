"""How good the default senses are on labelled corpora, beside TF-IDF, with the spread over seeds."""

import argparse
import csv
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from harness import print_row, print_setup
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

import sawe
from sawe import evaluate
from sawe.evaluate.files import read_induction, read_words
from sawe.files.text import open_text

MAJOR_PER_MINOR = 5


class Labelled:
    """Uses by item, each as (sense, text, offset of the word)."""

    def __init__(self, uses):
        self.items = {item: own for item, own in uses.items() if len({sense for sense, *_ in own}) > 1}

    @classmethod
    def in_contexts(cls, path):
        return cls(
            {
                item: [(sense, f"{use.left} {use.word} {use.right}", len(use.left) + 1) for use, sense in own]
                for item, own in read_induction(path, "utf-8").items()
            }
        )

    @classmethod
    def in_place(cls, folder):
        lines, uses = lines_of(folder / "corpus.txt.xz"), defaultdict(list)
        with (folder / "uses.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                uses[row["word"]].append((row["sense"], lines[int(row["line"])], int(row["start"])))
        return cls(uses)

    def keys(self, model):
        """The key that the model gives each use."""
        return {
            item: [
                next((str(token.key) for token in tokens if token.end > start), "")
                for tokens, (*_, start) in zip(model.annotate([text for _, text, _ in own]), own, strict=True)
            ]
            for item, own in self.items.items()
        }

    def tfidf(self):
        """k-means, told the true number of senses."""
        return {
            item: KMeans(len({sense for sense, *_ in own}), n_init=3, random_state=0).fit_predict(
                TfidfVectorizer(sublinear_tf=True, min_df=2, max_df=0.5).fit_transform(
                    [text for _, text, _ in own]
                )
            )
            for item, own in self.items.items()
        }

    def ari(self, given):
        return np.mean(
            [adjusted_rand_score([use[0] for use in own], given[i]) for i, own in self.items.items()]
        )


def lines_of(path):
    with open_text(path) as file:
        return file.read().split("\n")


def merged_nouns(lines, nouns):
    """The lines with pairs of nouns written as one, at 5 uses to 1, and those uses. The rest are dropped."""
    random, lines, places = np.random.default_rng(0), [line.split() for line in lines], defaultdict(list)
    for i, line in enumerate(lines):
        for j in (j for j, token in enumerate(line) if token in nouns):
            places[line[j]].append((i, j))
            line[j] = ""
    kept = defaultdict(list)
    for pair in random.permutation(sorted(places))[: len(places) // 2 * 2].reshape(-1, 2).tolist():
        major, minor = sorted(pair, key=lambda noun: -len(places[noun]))
        n_minor = min(len(places[major]) // MAJOR_PER_MINOR, len(places[minor]))
        for noun, n_uses in ((major, n_minor * MAJOR_PER_MINOR), (minor, n_minor)):
            for i, j in random.permutation(places[noun])[:n_uses].tolist():
                lines[i][j] = major
                kept[major].append((noun, i, j))
    uses = {
        word: [(noun, " ".join(lines[i]), len(" ".join(lines[i][:j])) + 1) for noun, i, j in own]
        for word, own in kept.items()
    }
    return [[token for token in line if token] for line in lines], Labelled(uses)


def agreement(runs):
    """The mean ARI between the keys that two seeds give, over items that either splits."""
    return np.mean(
        [
            adjusted_rand_score(first[item], second[item])
            for first, second in combinations(runs, 2)
            for item in first
            if is_split(first[item]) or is_split(second[item])
        ]
    )


def is_split(keys):
    return max(Counter(key.partition("#")[0] for key in set(keys)).values()) > 1


def models(name, corpus, arguments, **settings):
    """The default model with each seed. With --keep, word vectors are trained only once."""
    for seed in range(1, arguments.seeds + 1):
        own = {**settings, "seed": seed, "workers": arguments.workers}
        path = arguments.keep and arguments.keep / f"{name}-{seed}.sawe"
        if path and path.exists():
            own |= {"vectors": path, "epochs": 0}
        model = sawe.SenseWord2Vec(corpus, **own).train()
        if path and not path.exists():
            model.save(path)
        yield model


def print_scores(title, scores, baseline="", between=""):
    print_row(title, f"{np.mean(scores):.3f}", f"{min(scores):.3f} to {max(scores):.3f}", baseline, between)


def print_labelled(title, labelled, runs):
    between = f"{agreement(runs):.2f}" if len(runs) > 1 else ""
    print_scores(title, [labelled.ari(run) for run in runs], f"{labelled.ari(labelled.tfidf()):.3f}", between)


def wikipedia(arguments, name="wiki-1"):
    data = arguments.data
    sets = {
        each: Labelled.in_contexts(data / "wsi" / f"{each}.tsv") for each in ("coarsewsd20", "semeval2010")
    }
    runs, figures = defaultdict(list), defaultdict(list)
    for model in models(name, data / "wiki" / f"{name}.txt.xz", arguments):
        for title, labelled in sets.items():
            runs[title].append(labelled.keys(model))
        scws = evaluate.scws(model, data / "scws" / "ratings.txt")
        whole = evaluate.one_sense(model, data / "wsi" / "one-sense-nouns.txt")
        figures["one-sense nouns left whole"].append(whole["one_sense"])
        figures["SCWS, one vector"].append(scws["globalSim"])
        figures["SCWS, gain from senses"].append(scws["avgSimC"] - scws["globalSim"])
        figures["WiC"].append(evaluate.wic(model, data / "wic")["accuracy"])
    for title, labelled in sets.items():
        print_labelled(f"{name}: {title}", labelled, runs[title])
    for title, scores in figures.items():
        print_scores(f"{name}: {title}", scores)


def merged(arguments):
    nouns = set(read_words(arguments.data / "wsi" / "one-sense-nouns.txt", "utf-8"))
    lines, labelled = merged_nouns(lines_of(arguments.data / "wiki" / "wiki-1.txt.xz"), nouns)
    runs, exactly_two = [], []
    for model in models("merged", lines, arguments):
        runs.append(labelled.keys(model))
        exactly_two.append(np.mean([len(model.senses(word)) == 2 for word in labelled.items]))
    print_labelled("merged nouns at 5:1", labelled, runs)
    print_scores("of those, with exactly two senses", exactly_two)


def in_place(name, arguments, **settings):
    folder = arguments.data / name
    labelled = Labelled.in_place(folder)
    settings = settings or {"terms": [item for item in labelled.items if not item.isalnum()]}
    runs = [labelled.keys(model) for model in models(name, folder / "corpus.txt.xz", arguments, **settings)]
    print_labelled(name, labelled, runs)


PARTS = {
    "msh": lambda arguments: in_place("msh", arguments),
    "russian": lambda arguments: in_place("russian", arguments, lemmas="ru"),
    "wiki-1": wikipedia,
    "merged": merged,
    "wiki-2": lambda arguments: wikipedia(arguments, "wiki-2"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds wiki, wsi, scws, wic, msh and russian")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the word vectors between runs")
    arguments = parser.parse_args()
    print_setup(arguments.workers, ["scikit-learn"])
    print_row("set", "mean", "over seeds", "TF-IDF, true k", "ARI between seeds", is_header=True)
    for part in arguments.only:
        PARTS[part](arguments)


if __name__ == "__main__":
    main()
