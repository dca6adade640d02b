"""The senses that a transformer gives some words, beside the default's; its speed beside a plain script."""

import argparse
import copy
import time
from pathlib import Path

import numpy as np
import torch
from harness import print_row, print_setup
from quality import Labelled, lines_of
from transformers import AutoModel, AutoTokenizer

import sawe
from sawe.evaluate.files import read_induction, read_wic, read_words
from sawe.evaluate.measures import cluster_scores, mean_scores

MOST_SCORED = 150  # uses of a word
PLAIN_REACH, PLAIN_BATCH = 16, 32


class Subject:
    """A default model of one corpus, whose words a transformer can be given."""

    def __init__(self, arguments, name, corpus, **settings):
        path = arguments.keep and arguments.keep / f"default-{name}.sawe"
        if path and path.exists():
            self.model = sawe.SenseWord2Vec.load(path)
        else:
            self.model = sawe.SenseWord2Vec(corpus, **settings).train()
            if path:
                self.model.save(path)
        self.text, self.arguments = self.model.read(corpus), arguments

    def models(self, words):
        """The default, and then a copy for each transformer."""
        yield "default", self.model
        known = [word for word in words if word in self.model.wv]
        for name in self.arguments.encoders:
            model = copy.deepcopy(self.model)
            model.examine(known, self.text, encoder=sawe.Transformer(name, max_uses=self.arguments.max_uses))
            yield name, model

    def score(self, title, labelled, word_of):
        """On a sample of the items, and of each one's uses."""
        random, items = np.random.default_rng(0), self.arguments.sample(sorted(labelled.items))
        labelled = Labelled(
            {
                item: [
                    labelled.items[item][n]
                    for n in random.permutation(len(labelled.items[item]))[:MOST_SCORED]
                ]
                for item in items
            }
        )
        for name, model in self.models({word_of(item) for item in labelled.items}):
            keys = labelled.keys(model)
            scores = {
                i: cluster_scores([use[0] for use in own], keys[i]) for i, own in labelled.items.items()
            }
            shown = ", ".join(f"{measure} {value:.3f}" for measure, value in mean_scores(scores).items())
            print_row(title, len(labelled.items), name, shown)


def wikipedia(arguments):
    return Subject(arguments, "wiki-1", arguments.data / "wiki" / "wiki-1.txt.xz")


def in_contexts(name, arguments):
    items = read_induction(path := arguments.data / "wsi" / f"{name}.tsv", "utf-8")
    wikipedia(arguments).score(name, Labelled.in_contexts(path), lambda item: items[item][0][0].word)


def in_place(name, arguments, **settings):
    labelled = Labelled.in_place(folder := arguments.data / name)
    settings = settings or {"terms": [item for item in labelled.items if not item.isalnum()]}
    Subject(arguments, name, folder / "corpus.txt.xz", **settings).score(name, labelled, str)


def one_sense(arguments):
    nouns = arguments.sample(read_words(arguments.data / "wsi" / "one-sense-nouns.txt", "utf-8"))
    for name, model in wikipedia(arguments).models(nouns):
        print_row(
            "one-sense nouns",
            len(nouns),
            name,
            f"whole {np.mean([len(model.senses(n)) == 1 for n in nouns]):.0%}",
        )


def wic(arguments):
    """By sense identity. An unknown word counts as the same sense."""
    folder = arguments.data / "wic"
    pairs = arguments.sample(list(read_wic(folder / "dev.data.txt", folder / "dev.gold.txt", "utf-8")))
    for name, model in wikipedia(arguments).models({first.word for first, *_ in pairs}):

        def sense(use, model=model):
            left = use.left.split()
            return (
                use.word in model.wv
                and model.disambiguate([*left, use.word, *use.right.split()], len(left)).argmax()
            )

        right = [(sense(first) == sense(second)) == truth for first, second, _, truth in pairs]
        print_row("WiC dev", len(pairs), name, f"accuracy {np.mean(right):.3f}")


def plain_script(name, uses):
    """Uses a second of what one would write first: float32, in the order given, 16 tokens to each side."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    started, states = time.perf_counter(), []
    for start in range(0, len(uses), PLAIN_BATCH):
        batch = uses[start : start + PLAIN_BATCH]
        windows = [tokens[max(i - PLAIN_REACH, 0) : i + PLAIN_REACH + 1] for tokens, i in batch]
        inputs = tokenizer(windows, is_split_into_words=True, padding=True, return_tensors="pt")
        with torch.no_grad():
            hidden = model(**inputs).last_hidden_state
        for row, (_, i) in enumerate(batch):
            states.append(hidden[row, slice(*inputs.word_to_tokens(row, min(i, PLAIN_REACH)))].mean(0))
    return len(uses) / (time.perf_counter() - started)


def speed(arguments, word="bank"):
    lines = [line.split() for line in lines_of(arguments.data / "wiki" / "homonyms-raw.txt.xz")]
    uses = [(tokens, tokens.index(word)) for tokens in lines if word in tokens][: arguments.max_uses]
    corpus = [tokens for tokens, _ in uses]
    for name in arguments.encoders:
        model = sawe.SenseWord2Vec(corpus, epochs=1).train()
        model.examine(word, n_senses=2, encoder=sawe.Transformer(name, max_uses=2))
        started = time.perf_counter()
        model.context_vectors(uses)
        own, plain = len(uses) / (time.perf_counter() - started), plain_script(name, uses)
        print_row("uses a second", len(uses), name, f"{own:.1f} against {plain:.1f}: {own / plain:.1f}x")


PARTS = {
    "coarsewsd20": lambda arguments: in_contexts("coarsewsd20", arguments),
    "semeval2010": lambda arguments: in_contexts("semeval2010", arguments),
    "one-sense": one_sense,
    "wic": wic,
    "msh": lambda arguments: in_place("msh", arguments),
    "russian": lambda arguments: in_place("russian", arguments, lemmas="ru"),
    "speed": speed,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="as for quality.py")
    parser.add_argument("--encoders", nargs="+", default=["google-bert/bert-base-uncased"])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--every", type=int, default=1, help="take one item in this many, from the second")
    parser.add_argument("--max-uses", type=int, default=sawe.Transformer.max_uses)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the default models between runs")
    arguments = parser.parse_args()
    arguments.sample = lambda items: items[arguments.every > 1 :: arguments.every]
    print_setup(torch.get_num_threads(), ["torch", "transformers"])
    print_row("set", "items", "encoder", "result", is_header=True)
    for part in arguments.only:
        PARTS[part](arguments)


if __name__ == "__main__":
    main()
