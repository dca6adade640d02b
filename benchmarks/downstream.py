"""Sense vectors against plain word vectors, at labelling the senses of homonyms from a few examples.

    python benchmarks/downstream.py wiki.sawe coarsewsd20.tsv

For each word, a few labelled uses of each of its senses are drawn, and every other use gets the sense whose
examples have the nearest mean by cosine. The score is macro F1 over a word's senses, averaged over words and
draws. Every kind of feature gets the same draws, and nothing is tuned.
"""

import argparse

import numpy as np
from harness import print_row
from sklearn.metrics import f1_score

from sawe import SenseVectorizer, SenseWord2Vec
from sawe.evaluate.files import read_induction
from sawe.evaluate.subject import Subject
from sawe.vectors.cosine import unit

SHOTS = (1, 3, 10)
BASELINE = "document, word vectors"


def features(model, contexts):
    """A matrix for each way to describe the uses."""
    documents = [tokens for tokens, _ in contexts]
    words, senses = (
        SenseVectorizer(model, vectors=kind).fit_transform(documents) for kind in ("words", "soft")
    )
    plain = unit(model.wv[[tokens[position] for tokens, position in contexts]])
    token = unit(np.array([model.token_vectors(tokens)[position] for tokens, position in contexts]))
    return {
        "token, word vector": plain,
        "token, `token_vectors`": token,
        BASELINE: words,
        "document, `SenseVectorizer`": senses,
        "token and document, word vectors": np.hstack([plain, words]),
        "token and document, senses": np.hstack([token, senses]),
        "`context_vectors`": model.context_vectors(contexts),
    }


def score(matrix, labels, examples):
    """Macro F1 on the uses that are not among `examples`, which has a row of uses for each sense."""
    rest = np.setdiff1d(np.arange(len(labels)), examples)
    cosines = matrix[rest] @ unit(matrix[examples].mean(axis=1)).T
    return f1_score(labels[rest], cosines.round(5).argmax(axis=1), average="macro")


def measure(model, path, n_draws):
    """For each kind of feature, the scores by word and number of examples."""
    subject, rng, scores = Subject(model), np.random.default_rng(0), {}
    for uses in read_induction(path, "utf-8").values():
        known = [(context, sense) for use, sense in uses if (context := subject.context(use))]
        senses, counts = np.unique([sense for _, sense in known], return_counts=True)
        usable = senses[counts > max(SHOTS)].tolist()
        if len(usable) < 2:
            continue
        contexts = [context for context, sense in known if sense in usable]
        labels = np.array([usable.index(sense) for _, sense in known if sense in usable])
        members = [np.flatnonzero(labels == sense) for sense in range(len(usable))]
        draws = [
            [np.array([rng.choice(own, shots, replace=False) for own in members]) for _ in range(n_draws)]
            for shots in SHOTS
        ]
        for name, matrix in features(model, contexts).items():
            means = [np.mean([score(matrix, labels, examples) for examples in row]) for row in draws]
            scores.setdefault(name, []).append(means)
    return {name: np.array(rows) for name, rows in scores.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("uses", help="tab-separated: item, word, sense, left, right")
    parser.add_argument("--draws", type=int, default=10, help="for each word and number (default: 10)")
    given = parser.parse_args()
    scores = measure(SenseWord2Vec.load(given.model, mmap="r"), given.uses, given.draws)
    print(f"{len(scores[BASELINE])} words; ± is the standard error, over words, of the gap to '{BASELINE}'\n")
    print_row("features", *(f"{shots} a sense" for shots in SHOTS), is_header=True)
    for name, rows in scores.items():
        errors = (rows - scores[BASELINE]).std(axis=0, ddof=1) / len(rows) ** 0.5
        cells = zip(rows.mean(axis=0), errors, strict=True)
        print_row(name, *(f"{mean:.3f}" + f" ± {error:.3f}" * (name != BASELINE) for mean, error in cells))


if __name__ == "__main__":
    main()
