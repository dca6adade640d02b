"""Score sawe's vectors beside gensim's on text, baskets and graphs, in every mode."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from harness import parser, plain_copy, print_row, print_setup
from peer import Peer, datapath
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score

import sawe

MODES = {
    "skip-gram": {"sg": 1},
    "skip-gram, hs": {"sg": 1, "hs": 1, "negative": 0},
    "CBOW": {},
    "CBOW, hs": {"hs": 1, "negative": 0},
}
N_LABELLED_NODES, HELD_OUT_EDGES = 200, 0.1
N_ITEMS, N_AISLES = 2000, 40


class Task(NamedTuple):
    """A corpus, the settings that are usual for its kind, and how to judge its vectors."""

    sentences: list[list[str]]
    settings: dict[str, Any]
    score: Callable[[sawe.KeyedVectors], dict[str, float]]


def planted_graph() -> Task:
    """8 equal communities of 125 nodes."""
    community = np.arange(1000) // 125
    return _graph_task(community, np.where(community[:, None] == community, 0.04, 0.003))


def uneven_graph() -> Task:
    """1,500 nodes with degrees and communities of very different sizes, as in the LFR benchmark."""
    random = np.random.default_rng(0)
    sizes = 1 / np.arange(3, 15)
    community = random.choice(len(sizes), 1500, p=sizes / sizes.sum())
    degree = np.minimum(5 * (1 + random.pareto(2, 1500)), 60)
    inside = (community[:, None] == community) / np.bincount(community, degree)[community]
    return _graph_task(community, np.outer(degree, degree) * (0.6 * inside + 0.4 / degree.sum()))


def _graph_task(community: np.ndarray, edge_chances: np.ndarray) -> Task:
    """10 walks of 80 steps from each node. Scored on communities, and on edges that no walk saw."""
    random = np.random.default_rng(0)
    linked = np.triu(random.random(edge_chances.shape) < edge_chances, 1)
    hidden = linked & (random.random(linked.shape) < HELD_OUT_EDGES)
    neighbours = (linked & ~hidden) | (linked & ~hidden).T
    degrees, nodes = neighbours.sum(axis=1), np.flatnonzero(neighbours.any(axis=1))
    firsts, targets = np.cumsum(degrees) - degrees, np.nonzero(neighbours)[1]
    steps = [np.concatenate([random.permutation(nodes) for _ in range(10)])]
    while len(steps) < 80:
        steps.append(targets[firsts[steps[-1]] + random.integers(degrees[steps[-1]])])
    pairs = np.triu(~neighbours, 1)[np.ix_(nodes, nodes)]
    is_edge = hidden[np.ix_(nodes, nodes)][pairs]
    labelled = [random.permutation(len(nodes)) < N_LABELLED_NODES for _ in range(5)]

    def score(wv: sawe.KeyedVectors) -> dict[str, float]:
        rows, labels = wv[nodes.astype(str).tolist()], community[nodes]
        unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        f1 = []
        for known in labelled:
            guesses = LogisticRegression(max_iter=500).fit(rows[known], labels[known]).predict(rows[~known])
            f1.append(f1_score(labels[~known], guesses, average="micro"))
        return {"node F1": np.mean(f1), "link AUC": roc_auc_score(is_edge, (unit @ unit.T)[pairs])}

    settings = {"vector_size": 64, "window": 10, "epochs": 1, "min_count": 0}
    return Task(np.transpose(steps).astype(str).tolist(), settings, score)


def baskets() -> Task:
    """Each basket draws on one aisle, and half on the whole shop. Scored on an item's ten neighbours."""
    random = np.random.default_rng(0)
    popularity = np.arange(1, N_ITEMS // N_AISLES + 1) ** -1.0
    sentences = []
    for size in 2 + random.geometric(1 / 7, 12_000):
        aisles = np.where(
            random.random(size) < 0.5, random.integers(N_AISLES), random.integers(N_AISLES, size=size)
        )
        items = aisles + N_AISLES * random.choice(len(popularity), size, p=popularity / popularity.sum())
        sentences.append(list(dict.fromkeys(items.astype(str).tolist())))

    def score(wv: sawe.KeyedVectors) -> dict[str, float]:
        aisle, unit = np.array(wv.index_to_key, int) % N_AISLES, wv.get_normed_vectors()
        nearest = np.argsort(-unit @ unit.T, axis=1)[:, 1:11]
        return {"same aisle": np.mean(aisle[nearest] == aisle[:, None])}

    return Task(sentences, {"vector_size": 32, "window": 1000, "epochs": 10}, score)


def text(corpus: str, megabytes: float) -> Task:
    """gensim's defaults, on the start of the corpus."""

    def score(wv: sawe.KeyedVectors) -> dict[str, float]:
        return {
            "analogies": wv.evaluate_word_analogies(datapath("questions-words.txt"), restrict_vocab=30_000)[
                0
            ],
            "WordSim-353": wv.evaluate_word_pairs(datapath("wordsim353.tsv"))[1][0],
            "SimLex-999": wv.evaluate_word_pairs(datapath("simlex999.txt"))[1][0],
        }

    with plain_copy(corpus, megabytes) as path:
        return Task(list(sawe.LineSentence(path)), {}, score)


def train_sawe(sentences: list[list[str]], settings: dict[str, Any]) -> tuple[list[str], np.ndarray, float]:
    """Keys, vectors and processor seconds."""
    started = time.process_time()
    wv = sawe.Word2Vec(sentences, **settings).wv
    return wv.index_to_key, wv.vectors, time.process_time() - started


def train_gensim(sentences, settings):
    """The same, in the peer's process."""
    import time

    from gensim.models import Word2Vec

    started = time.process_time()
    wv = Word2Vec(sentences, **settings).wv
    return wv.index_to_key, wv.vectors, time.process_time() - started


def scores_by_seed(
    train: Callable[..., Any], task: Task, n_seeds: int, **settings: Any
) -> dict[str, list[float]]:
    """Each measure of the task, and the processor seconds, for each seed."""
    scores: dict[str, list[float]] = {}
    for seed in range(n_seeds):
        keys, rows, seconds = train(task.sentences, {**task.settings, **settings, "seed": seed})
        wv = sawe.KeyedVectors(rows.shape[1])
        wv.add_vectors(keys, rows)
        for name, value in {**task.score(wv), "seconds": seconds}.items():
            scores.setdefault(name, []).append(float(value))
    return scores


def main() -> None:
    tasks = {"planted": planted_graph, "uneven": uneven_graph, "baskets": baskets}
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=[*tasks, "text"], default=[*tasks, "text"])
    arguments.add_argument("--seeds", type=int, default=3, help="runs of each trainer (default: 3)")
    arguments.add_argument("--megabytes", type=float, default=20, help="of the corpus (default: 20)")
    options = arguments.parse_args()
    tasks["text"] = partial(text, options.corpus, options.megabytes)

    print_setup(options.workers, ["gensim"])
    print_row("Data", "Mode", "Measure", "sawe", "gensim", "Speed", is_header=True)
    with Peer() as peer:
        for name in options.only:
            task = tasks[name]()
            for mode, settings in MODES.items():
                ours, theirs = (
                    scores_by_seed(train, task, options.seeds, workers=options.workers, **settings)
                    for train in (train_sawe, partial(peer.run, train_gensim))
                )
                speed = f"{sum(theirs.pop('seconds')) / sum(ours.pop('seconds')):.1f}x"
                for measure in ours:
                    cells = (
                        f"{np.mean(each[measure]):.3f} ± {np.std(each[measure]):.3f}"
                        for each in (ours, theirs)
                    )
                    print_row(name, mode, measure, *cells, speed)


if __name__ == "__main__":
    main()
