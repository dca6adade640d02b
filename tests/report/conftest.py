import numpy as np
import pytest

from sawe import SenseWord2Vec

AWKWARD = [
    "</script><script>document.title='run'</script>",
    "<img src=x onerror=\"document.title='run'\">",
    "<!--",
    "&amp;",
    "{{ 7 * 7 }}",
    "__proto__",
    "constructor",
    "back\\slash\\udc80",
    "50%",
    "a/1",
    "b;2",
    "c#",
    "😀𝒳",
    "שלום",
    "\u202eflipped",
    "lone\udc80",
    "lone\udc81",
    "Café",
    2**60 + 1,
]


def topic(number):
    return [f"{'abcdefghijklmnopqr'[number]}topic{n}" for n in range(8)]


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def model():
    """Seeds give "bank" two senses and "set" eighteen, whatever the clusterer makes of the rest."""
    rng = np.random.default_rng(0)

    def line(number, *middle):
        words = rng.choice(topic(number), 8).tolist()
        return [*words[:4], *middle, *words[4:]]

    lines = [line(n % 18, "set") for n in range(1800)] + [line(n % 3 // 2, "bank") for n in range(300)]
    lines += [line(2, "😀𝒳", word, AWKWARD[0]) for word in AWKWARD for _ in range(6)]
    lines += [line(3, word) for word in ("rare", "banker", "embank") for _ in range(6)]
    rng.shuffle(lines)
    seeds = {
        "bank": {"river": topic(0), "<b>money&amp;": topic(1)},
        "set": {f"kind{n}": topic(n) for n in range(18)},
    }
    return SenseWord2Vec(lines, seeds=seeds, vector_size=24, sample=0, workers=1).train()


@pytest.fixture(scope="session")
def bare_model(model, tmp_path_factory):
    """With no examples and no split word."""
    path = tmp_path_factory.mktemp("bare") / "model.sawe"
    model.save(path, examples=False)
    bare = SenseWord2Vec.load(path)
    for word, _ in bare.most_ambiguous(None):
        bare.collapse(word)
    return bare
