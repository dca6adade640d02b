"""One behavioural suite for every clusterer, on a corpus in which "bank" belongs to two of four topics."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from sawe import ICE, KeyedVectors, SenseWord2Vec, Word2Vec
from sawe.clusterers import (
    CLUSTERERS,
    CRP,
    DDCRP,
    MEAN_ICE,
    MSSG,
    NPMSSG,
    Agglomerative,
    ClassicBiscuit,
    KMeans,
    SequentialKMeans,
    find_clusterer,
)
from sawe.evaluate import precision_recall

TOPICS = ("river", "money", "music", "sport")
SETTINGS = {"window": 4, "sample": 0, "negative": 5, "workers": 1}
WORDS = ["bank", "river0"]
STREAMS = [ClassicBiscuit, CRP, DDCRP, SequentialKMeans, MSSG, NPMSSG]
SEEDS = {"bank": {"shore": "river1 river2 river3", "firm": ["money1", "money2"]}}


def make_lines(n, seed):
    random = np.random.default_rng(seed)
    lines = [[f"{TOPICS[i % 4]}{word}" for word in random.integers(20, size=9)] for i in range(n)]
    for line in lines[0::4] + lines[1::4]:
        line[4] = "bank"
    return lines


LINES = make_lines(1200, 0)
HELD_OUT = [line for line in make_lines(200, 1) if line[4] == "bank"]
TRUE = [0, 1] * 50


@pytest.fixture(scope="module")
def start():
    return Word2Vec(LINES, sg=1, vector_size=24, epochs=8, alpha=0.0375, **SETTINGS)


@pytest.fixture
def train(start):
    def trained(clusterer, **options):
        options = {"vectors": start, "epochs": 0, **SETTINGS, **options}
        return SenseWord2Vec(LINES, clusterer=clusterer, **options).train()

    return trained


def named(name, **options):
    """For two words, and with a cosine at which NP-MSSG can split."""
    lambda_ = {"min_cosine": 0.8} if name == NPMSSG.NAME else {}
    return CLUSTERERS[name](**{"words": WORDS, **lambda_, **options})


def labels(model):
    return [model.disambiguate(line, 4).argmax() for line in HELD_OUT]


def purity(model):
    return precision_recall(TRUE, labels(model))[0]


def topic_of(model, sense):
    """By its nearest word among `sv`, which is where a stream rule's passes leave the other words."""
    others = (key for key, _ in model.sv.most_similar(sense.key, topn=30) if not key.startswith("bank"))
    return next(others)[:5]


def split_words(model):
    return {word for word in model.wv.index_to_key if len(model.senses(word)) > 1}


@pytest.mark.parametrize("name", CLUSTERERS)
def test_from_word_vectors(name, train, start, tmp_path):
    before = start.wv.vectors.copy(), start.syn1neg.copy()
    model = train(named(name))
    senses = model.senses("bank")
    assert split_words(model) <= set(WORDS)
    assert sum(sense.count for sense in senses) == 600
    assert np.isfinite(model.sv.vectors).all()
    np.testing.assert_equal((start.wv.vectors, start.syn1neg), before)
    assert np.array_equal(model.wv.vectors, before[0])
    if name not in (CRP.NAME, DDCRP.NAME):  # these draw, and need not come out right
        assert purity(model) > 0.95
        assert [topic_of(model, senses[sense]) for sense in labels(model)[:2]] == ["river", "money"]

    assert np.array_equal(train(named(name)).sv.vectors, model.sv.vectors)
    model.save(tmp_path / "model.sawe")
    loaded = SenseWord2Vec.load(tmp_path / "model.sawe")
    assert list(loaded.tag(HELD_OUT)) == list(model.tag(HELD_OUT))
    assert loaded.clusterer == model.clusterer


@pytest.mark.parametrize("kind", STREAMS)
def test_streams_from_a_random_start_in_the_thesis_set_up(kind, train):
    thesis = {"shrink_windows": False, "sense_alpha": 0.02, "sense_min_alpha": 0.02}
    model = train(named(kind.NAME), vectors=None, vector_size=24, **thesis)
    assert all(word.startswith("music") for word, _ in model.wv.most_similar("music3", topn=5))
    assert sum(sense.count for sense in model.senses("bank")) == 600
    if kind not in (CRP, DDCRP):
        assert purity(model) > 0.95


@pytest.mark.parametrize("name", CLUSTERERS)
def test_with_another_ice(name, train):
    model = train(named(name, ice=ICE(dimensions=8, slots=0)))
    assert model.context_vectors([(HELD_OUT[0], 4)]).shape == (1, 16)
    if name not in (CRP.NAME, DDCRP.NAME):
        assert purity(model) > 0.95


@pytest.mark.parametrize("kind", [CRP, DDCRP])
def test_sampling_rules_open_more_senses_as_gamma_rises(kind, train):
    none, some = (train(kind(gamma=gamma, words=WORDS)) for gamma in (0, 50))
    assert not split_words(none)
    assert len(some.senses("bank")) > 1


def test_crp_by_centre_follows_the_topics(train):
    assert purity(train(CRP(by_centre=True, gamma=2, ice=MEAN_ICE, words=WORDS))) > 0.9


@pytest.mark.parametrize("name", CLUSTERERS)
def test_seeds_overrule_the_clusterer(name, train):
    model = train(named(name), seeds=SEEDS)
    senses = model.senses("bank")
    assert [senses[sense].name for sense in labels(model)] == ["shore", "firm"] * 50
    assert {sense.name: topic_of(model, sense) for sense in senses} == {"shore": "river", "firm": "money"}


def test_seeds_are_spelled_by_the_tokenizer(start, tmp_path, caplog):
    (path := tmp_path / "text.txt").write_text("\n".join(map(" ".join, LINES)))
    seeds = {"Bank": {"shore": ["River1", "river2 river3"], "firm": "Money1, and money2."}}
    model = SenseWord2Vec(path, vectors=start, epochs=0, seeds=seeds, clusterer=KMeans(words=[])).train()
    assert purity(model) == 1
    assert "['and']" in caplog.text
    with pytest.raises(ValueError, match="two spellings"):
        SenseWord2Vec(path, vectors=start, epochs=0, seeds={**seeds, **SEEDS}).train()


@pytest.mark.parametrize("kind", [KMeans, MSSG])
def test_which_words_are_split(kind, train, start):
    assert split_words(train(kind(max_words=3))) == set(start.wv.index_to_key[:3])
    assert split_words(train(kind(min_uses=500))) == {"bank"}
    assert split_words(train(kind(words=["music7"], min_uses=500))) == {"music7"}


def test_a_stream_rule_that_splits_nothing_says_so(train, caplog):
    with caplog.at_level(logging.WARNING):
        assert not split_words(train(NPMSSG(min_cosine=-1, words=WORDS)))
    assert "split none of the 2 words" in caplog.text


@pytest.mark.parametrize("name", ["kmeans", "agglomerative", "spherical-kmeans", "dpmm"])
def test_the_number_of_senses_is_estimated(name, train):
    model = train(named(name, n_senses="estimate", max_senses=4))
    assert [len(model.senses(word)) for word in WORDS] == [2, 1]
    assert adjusted_rand_score(TRUE, labels(model)) == 1


def test_an_estimate_with_a_window_of_one(train):
    assert len(train(KMeans(n_senses="estimate", words=WORDS), window=1).senses("bank")) == 2


@pytest.mark.parametrize(
    "rule",
    [*(kind() for kind in CLUSTERERS.values()), KMeans(n_senses="estimate", retrain=False)],
    ids=lambda rule: rule.NAME,
)
@pytest.mark.parametrize("options", [{}, {"sg": 0, "hs": 1}], ids=["skip-gram", "cbow-hs"])
def test_words_with_hardly_any_context(rule, options):
    lines = [*LINES[:60], ["once", "river1"], *[["alone"]] * 30, *[["twin", "twin"]] * 9, *[["a", "b"]] * 2]
    rule = replace(rule, words=["once", "alone", "twin", "a"])
    model = SenseWord2Vec(lines, clusterer=rule, min_count=1, vector_size=5, **options, **SETTINGS).train()
    assert [sum(sense.count for sense in model.senses(word)) for word in rule.words] == [1, 30, 18, 2]
    assert {len(model.senses(word)) for word in ("once", "alone", "a")} == {1}
    assert np.isfinite(model.sv.vectors).all()


def test_a_high_cost_keeps_one_sense(train):
    assert not split_words(train(KMeans(n_senses="estimate", sense_cost=50, words=WORDS)))


def test_centres_stay_in_the_original_space(train, start):
    model = train(KMeans(n_senses=2, retrain=False, words=["bank"]))
    vectors = np.array([sense.vector for sense in model.senses("bank")])
    assert {start.wv.similar_by_vector(vector)[0][0][:5] for vector in vectors} == {"river", "money"}
    np.testing.assert_allclose(model.wv["bank"], vectors.mean(axis=0), atol=1e-6)
    assert np.array_equal(model.wv["river1"], start.wv["river1"])


def test_the_filters_drop_context_words(train, start):
    def ice(line, **options):
        model = train(KMeans(words=[], ice=replace(MEAN_ICE, vectors="input", **options)))
        return model.context_vectors([(line, 0)])

    line = ["river1", "river2", "music1"]
    between = np.mean([start.wv.similarity("river1", word) for word in line[1:]])
    assert not np.allclose(ice(line), ice(line[:2]), atol=1e-3)
    np.testing.assert_allclose(ice(line, min_similarity=between), ice(line[:2]), atol=1e-6)
    # "bank" is in half of all lines, for an IDF of log 3; the others' is over 2.
    np.testing.assert_allclose(ice(["river1", "river2", "bank"], min_tfidf=1.5), ice(line[:2]), atol=1e-6)


@pytest.mark.parametrize(
    "estimator",
    [
        cluster.MiniBatchKMeans(2),
        cluster.AgglomerativeClustering(2),
        cluster.MeanShift(bandwidth=0.3, bin_seeding=True),
    ],
    ids=repr,
)
def test_scikit_learn_estimators(estimator, train, tmp_path):
    model = train(find_clusterer(estimator).set_params(words=["bank"], dimensions=3))
    assert purity(model) > 0.95
    model.save(tmp_path / "model.sawe")
    loaded = SenseWord2Vec.load(tmp_path / "model.sawe")
    assert labels(loaded) == labels(model)
    with pytest.raises(ValueError, match="estimators are not saved"):
        loaded.examine("river1", LINES)


def test_a_bare_estimator_is_a_clusterer(train):
    assert adjusted_rand_score(TRUE, labels(train(cluster.KMeans(2, n_init=1)))) == 1


@pytest.mark.parametrize("name", ["biscuit", "mssg", "kmeans"])
@pytest.mark.parametrize("from_files", [False, True])
@pytest.mark.parametrize("with_outputs", [False, True])
def test_from_existing_vectors(name, from_files, with_outputs, train, start, tmp_path):
    outputs = KeyedVectors(24)
    outputs.add_vectors(start.wv.index_to_key[::-1], start.syn1neg[::-1])
    sources = {"vectors": start.wv, **({"output_vectors": outputs} if with_outputs else {})}
    if from_files:
        for option, vectors in sources.items():
            sources[option] = tmp_path / f"{option}.bin"
            vectors.save_word2vec_format(sources[option], binary=True)
    model = train(named(name), **sources, epochs=0 if with_outputs else None)
    assert np.array_equal(model.wv[start.wv.index_to_key], start.wv.vectors)
    assert purity(model) > 0.95
    assert {topic_of(model, sense) for sense in model.senses("bank")} >= {"river", "money"}


@pytest.mark.parametrize(
    "rule", [ClassicBiscuit(), Agglomerative(n_senses=2, words=WORDS)], ids=["stream", "batch"]
)
def test_on_two_threads(rule, start):
    options = {**SETTINGS, "workers": 2, "sample": 1e-3, "sense_epochs": 1}
    lines = [LINES[line] for line in np.random.default_rng(1).integers(len(LINES), size=55_000)]
    model = SenseWord2Vec(lines, vectors=start, epochs=0, clusterer=rule, **options).train()
    assert purity(model) > 0.95


def test_a_batch_method_cannot_start_at_random(train):
    with pytest.raises(ValueError, match="raise epochs, or pass vectors"):
        train("kmeans", vectors=None)


def test_numpy_options_train_and_save_as_pythons_do(train, tmp_path):
    def saved(whole, real, switch, words):
        ice = ICE(window=whole(100), slots=real(0.5), gate=switch(False))
        rule = ClassicBiscuit(ice=ice, max_senses=whole(3), quantile=real(0.5), words=words(WORDS))
        train(rule, sense_epochs=1, checkpoint=tmp_path / whole.__name__).save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    assert saved(np.int8, np.float32, np.bool_, np.array) == saved(int, float, bool, list)
    with pytest.raises(TypeError, match="window is not a switch"):
        ICE(window=True)


def test_a_model_of_a_users_own_clusterer_loads(train, tmp_path):
    @dataclass(kw_only=True)
    class Mine(KMeans):
        restarts: int = 3

    model = train(Mine(n_senses=2, words=WORDS))
    model.save(tmp_path / "model")
    loaded = SenseWord2Vec.load(tmp_path / "model")
    assert labels(loaded) == labels(model)
    with pytest.raises(ValueError, match="set model.clusterer to yours again"):
        loaded.examine("money0", LINES)


def test_an_estimator_resumes_wherever_it_lies_in_memory(train, tmp_path):
    class BySign:
        def fit_predict(self, points):
            return (points[:, -1] > 0).astype(int)

    estimators = BySign(), BySign()
    first, second = (train(each, sense_epochs=1, checkpoint=tmp_path / "run") for each in estimators)
    assert labels(first) == labels(second)
