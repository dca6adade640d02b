import pickle

import numpy as np
import pytest
from sklearn import cluster
from sklearn.base import clone, is_clusterer
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.utils.estimator_checks import check_estimator

from sawe.clusterers import (
    CLUSTERERS,
    CRP,
    DDCRP,
    DPMM,
    MSSG,
    NPMSSG,
    Agglomerative,
    Biscuit,
    ClassicBiscuit,
    Estimator,
    KMeans,
    SequentialKMeans,
    SphericalKMeans,
    find_clusterer,
)
from sawe.clusterers.biscuit import contrast
from sawe.vectors.cosine import unit

TRUE = np.arange(300) % 3
X = np.eye(3, 40)[TRUE] + np.random.default_rng(0).normal(0, 0.03, (300, 40))

PUBLISHED_STREAMS = [
    ClassicBiscuit(quantile=0.3),
    CRP(gamma=0.05),
    DDCRP(gamma=5),
    SequentialKMeans(max_senses=3),
    MSSG(),
    NPMSSG(min_cosine=0.5),
]
BATCHES = [
    KMeans(n_senses=3),
    Agglomerative(n_senses=3),
    SphericalKMeans(n_senses=3),
    DPMM(dimensions=4),
    Estimator(estimator=cluster.DBSCAN(eps=0.4)),
    Estimator(estimator=GaussianMixture(3, covariance_type="diag")),
]


def each_of(clusterers):
    @pytest.fixture(params=clusterers, ids=lambda each: each.NAME)
    def fresh(request):
        return clone(request.param)

    return fresh


clusterer, stream = each_of([Biscuit(), *PUBLISHED_STREAMS, *BATCHES]), each_of(PUBLISHED_STREAMS)


def test_clear_clusters_are_found(clusterer):
    before = X.copy()
    labels = clusterer.fit_predict(X)
    assert labels is clusterer.labels_ and clusterer.n_features_in_ == 40
    assert set(labels) == set(range(clusterer.n_clusters_))
    assert np.array_equal(X, before)
    if not isinstance(clusterer, CRP | DDCRP):  # these draw, and need not come out right
        assert adjusted_rand_score(TRUE, labels) == 1
        assert np.array_equal(clusterer.predict(X), labels)


def test_clone_pickle_and_refit_agree(clusterer):
    labels = clusterer.fit_predict(X)
    fresh = clone(clusterer)
    assert is_clusterer(fresh) and not hasattr(fresh, "labels_") and repr(fresh) == repr(clusterer)
    assert np.array_equal(fresh.fit_predict(np.asfortranarray(X)), labels)
    assert np.array_equal(pickle.loads(pickle.dumps(clusterer)).predict(X), clusterer.predict(X))
    assert np.array_equal(clusterer.fit(X[:50, :7]).fit_predict(X.tolist()), labels)


def test_in_a_pipeline(clusterer):
    pipeline = make_pipeline(Normalizer(), clone(clusterer))
    pipeline.set_params(**{f"{pipeline.steps[1][0]}__random_state": 7})
    expected = clusterer.set_params(random_state=7).fit_predict(Normalizer().fit_transform(X))
    assert np.array_equal(pipeline.fit_predict(X), expected)
    assert np.array_equal(pipeline.predict(X), clusterer.predict(Normalizer().fit_transform(X)))


@pytest.mark.parametrize("cuts", [[20, 21, 150], [1, 7, 33, 299]])
def test_pieces_equal_the_whole_even_across_a_pickle(stream, cuts):
    whole, labels = clone(stream).fit(X), []
    for piece in np.split(X, cuts):
        stream = pickle.loads(pickle.dumps(stream)).partial_fit(piece)
        labels += stream.labels_.tolist()
    settled = cuts[1] if cuts[0] < stream.N_PEEKED else 0  # labels given during the peek are provisional
    assert labels[settled:] == whole.labels_[settled:].tolist()
    assert np.array_equal(stream.predict(X), whole.predict(X))


@pytest.mark.parametrize("name", CLUSTERERS)
@pytest.mark.parametrize("rows", [X[:1], X[:2], np.zeros((30, 5)), np.ones((30, 1))], ids=range(4))
def test_degenerate_arrays(name, rows):
    fitted = find_clusterer(name).fit(rows)
    assert len(fitted.labels_) == len(rows)
    assert 0 <= min(fitted.labels_) <= max(*fitted.labels_, *fitted.predict(rows)) < fitted.n_clusters_


def test_bad_arrays_are_refused(clusterer):
    with pytest.raises(NotFittedError):
        clusterer.predict(X)
    for bad, problem in ((X[:0], "0 sample"), (X[0], "2D"), (np.where(X > 1, np.nan, X), "NaN")):
        with pytest.raises(ValueError, match=problem):
            clusterer.fit(bad)
    with pytest.raises(ValueError, match="5 features, but .* 40"):
        clusterer.fit(X).predict(X[:, :5])


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (KMeans, {"n_senses": "many"}),
        (KMeans, {"n_senses": 65}),
        (KMeans, {"sense_cost": -1}),
        (KMeans, {"words": "bank"}),
        (DPMM, {"max_senses": 0}),
        (MSSG, {"max_senses": True}),
        (KMeans, {"n_senses": np.True_}),
        (MSSG, {"ice": "classic"}),
        (NPMSSG, {"min_cosine": 2}),
        (CRP, {"gamma": float("nan")}),
        (DDCRP, {"representatives": 65}),
        (ClassicBiscuit, {"quantile": 50}),
    ],
)
def test_bad_options_are_named_before_any_work(kind, options):
    for use in (find_clusterer, lambda each: each.fit(X)):
        with pytest.raises((TypeError, ValueError), match=next(iter(options))):
            use(kind(**options))


@pytest.mark.filterwarnings("ignore:.*does not inherit from", "ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_accepts_it(clusterer):
    assert sum(each["status"] == "passed" for each in check_estimator(clusterer)) > 30


@pytest.mark.parametrize("name", [name for name in CLUSTERERS if name != Biscuit.NAME])
def test_max_senses_is_a_limit(name):
    assert find_clusterer(name).set_params(max_senses=2).fit(X).n_clusters_ <= 2


def test_an_estimator_keeps_its_noise_and_is_left_unfitted():
    estimator = cluster.DBSCAN(eps=0.4)
    assert find_clusterer(estimator).fit_predict(np.vstack([X, np.full(40, 9)]))[-1] == -1
    assert not hasattr(estimator, "labels_")


def test_n_senses_overrides_an_estimator_that_has_a_number():
    assert Estimator(estimator=cluster.KMeans(7), n_senses=2).fit(X).n_clusters_ == 2
    with pytest.raises(ValueError, match="no number of clusters"):
        Estimator(estimator=cluster.DBSCAN(), n_senses=2).fit(X)


def test_an_estimate_needs_a_corpus():
    with pytest.raises(ValueError, match="on an array, give a number"):
        KMeans(n_senses="estimate").fit(X)


def test_spherical_kmeans_takes_no_notice_of_length():
    scaled = X * np.random.default_rng(1).lognormal(0, 2, (300, 1))
    assert adjusted_rand_score(TRUE, SphericalKMeans(n_senses=3).fit_predict(scaled)) == 1


def test_dpmm_leaves_one_blob_whole():
    assert DPMM().fit(np.random.default_rng(1).normal(size=(500, 16))).n_clusters_ == 1


def test_agglomerative_refuses_what_cannot_fit_in_memory():
    with pytest.raises(MemoryError, match="k-means"):
        Agglomerative().fit(np.zeros((2_000_000, 1), np.float32))


def test_contrast_is_the_gap_over_the_spread_whatever_all_uses_share():
    random, labels = np.random.default_rng(0), np.arange(400) % 2
    rows = random.normal(size=(400, 64)) / 8 + np.eye(64)[labels]  # means sqrt(2) apart, each of variance 1
    for shared in (0, 5):
        assert contrast(unit(rows + shared * np.eye(64)[9]), labels) == pytest.approx(1, abs=0.1)
    assert contrast(unit(rows), np.arange(400) // 200) == pytest.approx(0, abs=0.02)
