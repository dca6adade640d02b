"""A corpus whose homonyms are known, and the means to compare models trained on it."""

import io

import numpy as np

from sawe import SenseWord2Vec

TOPICS = ("river", "money", "music", "fish", "stone", "code", "cloth", "star")
HOMONYMS = {"bank": ("river", "money"), "bass": ("music", "fish", "stone"), "c#": ("code", "music")}
COMMON = ("the", "of", "and", "in")
SETTINGS = {"vector_size": 24, "window": 5, "negative": 5, "sample": 0, "epochs": 3, "workers": 1}


def planted_lines(n_lines=2400, seed=0, topics=TOPICS, homonyms=HOMONYMS):
    """Lines about one topic each, in words such as river7. A homonym stands in lines of its topics."""
    rng, lines = np.random.default_rng(seed), []
    for number in range(n_lines):
        topic = topics[rng.integers(len(topics))]
        line = [f"{topic}{n}" for n in rng.integers(20, size=11)] + rng.choice(COMMON, 3).tolist()
        line += [word for word, own in homonyms.items() if topic in own and rng.random() < 0.6]
        line += ["seldom"] * (number % 400 == 0) + [f"once{number}"] * (number % 10 == 0)
        lines.append([line[place] for place in rng.permutation(len(line))])
    return lines


def about(topic, word):
    """A new line in which `word` is at position 4."""
    line = [f"{topic}{n}" for n in range(8)]
    return [*line[:4], word, *line[4:]]


def key_in(model, topic, word):
    return next(model.tag([about(topic, word)]))[4]


def fit(corpus, **settings):
    return SenseWord2Vec(corpus, **SETTINGS | settings).train()


def saved_bytes(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


def answers(model, examples=True):
    """What a user can ask, in a form that `==` compares exactly."""
    uses = [about(topic, word) for word, topics in HOMONYMS.items() for topic in topics]
    uses += [["river1", "money1", "the", "star2", "bank", "money2", "river2"]]
    senses = [sense for word in (*HOMONYMS, "seldom", "the") for sense in model.senses(word)]
    found = {
        "senses": [[s.key, s.name, s.count, s.status, s.keywords, s.neighbors] for s in senses],
        "tags": list(model.tag(uses, names=True)),
        "chances": [model.disambiguate(use, 4).tolist() for use in uses],
        "similarities": [model.similarity_in_context(uses[0], 4, use, 4) for use in uses],
        "vectors": [model.wv["bank"].tolist(), *(sense.vector.tolist() for sense in model.senses("bank"))],
    }
    if examples:
        found["examples"] = [[[str(e), e.start, e.end, e.source] for e in s.examples] for s in senses]
    return found


def word_answers(wv):
    return {"vector": wv["bank"].tolist(), "nearest": wv.most_similar("river1")[0][0], "size": len(wv)}
