"""Every query and every format, with gensim as the oracle."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sawe.vectors import KeyedVectors, load_vectors
from sawe.vectors.gensim_files import read_gensim

pytestmark = pytest.mark.slow

VECTOR = np.linspace(-1, 2, 10, dtype=np.float32)
WORDS = ["war", "conflict", "holiday", "israel"]
QUERIES = {
    "item": lambda kv: [kv["war"], kv[3], kv[WORDS], kv.get_vector("war", norm=True)],
    "index": lambda kv: [kv.get_index("war"), kv.get_index("?", 4), kv.has_index_for(5), "??" in kv, len(kv)],
    "attribute": lambda kv: kv.get_vecattr("war", "count"),
    "normed": lambda kv: kv.get_normed_vectors(),
    "similar": lambda kv: [kv.most_similar(query) for query in ("war", 7, VECTOR, kv.vectors[:3], WORDS)],
    "signed": lambda kv: kv.most_similar(["war", VECTOR, ("call", 0.3)], ["peace", ("israel", -2.0)], 25),
    "negative": lambda kv: kv.most_similar(negative="war"),
    "clipped": lambda kv: kv.most_similar("war", clip_start=50, clip_end=400),
    "restricted": lambda kv: [kv.most_similar("war", topn=n, restrict_vocab=30) for n in (None, 0, 5, 99)],
    "by": lambda kv: [kv.similar_by_word("war"), kv.similar_by_key("war", 3), kv.similar_by_vector(VECTOR)],
    "cosmul": lambda kv: [kv.most_similar_cosmul(WORDS[:2], ["peace"], topn) for topn in (10, None)],
    "pair": lambda kv: [kv.similarity("war", "call"), kv.distance("war", "call")],
    "sets": lambda kv: kv.n_similarity([*WORDS, "??"], ["peace", "call"]),
    "distances": lambda kv: [kv.distances("war"), kv.distances(VECTOR, WORDS)],
    "cosines": lambda kv: kv.cosine_similarities(VECTOR, kv.vectors),
    "odd": lambda kv: kv.doesnt_match([*WORDS, "??"]),
    "centrality": lambda kv: [kv.rank_by_centrality(WORDS, use_norm) for use_norm in (True, False)],
    "mean": lambda kv: [
        kv.get_mean_vector([*WORDS, "??", VECTOR], [1, -2, 3, 4, 5, 6], before, after)
        for before in (True, False)
        for after in (True, False)
    ],
    "ranks": lambda kv: [kv.closer_than("war", "call"), kv.rank("war", "peace")],
    "given": lambda kv: kv.most_similar_to_given("war", WORDS[1:]),
    "relative": lambda kv: kv.relative_cosine_similarity("war", "call", 7),
    "mover": lambda kv: [
        kv.wmdistance([*WORDS, "war"], other, norm)
        for other in (["peace", "call", "??"], ["??"], WORDS)
        for norm in (True, False)
    ],
    "subset": lambda kv: [
        [subset.index_to_key, subset.vectors, subset.expandos["count"]]
        for subset in (
            kv.vectors_for_all([*WORDS, "??", "war"], copy_vecattrs=copy) for copy in (True, False)
        )
    ],
}


@pytest.fixture(scope="module")
def sample(gensim):
    return gensim.test.utils.datapath


@pytest.fixture(scope="module")
def pair(gensim, sample):
    path = sample("euclidean_vectors.bin")
    return [cls.load_word2vec_format(path, binary=True) for cls in (KeyedVectors, gensim.models.KeyedVectors)]


def assert_alike(found, expected):
    if isinstance(expected, list | tuple):
        assert type(found) is type(expected)
        for each in zip(found, expected, strict=True):
            assert_alike(*each)
    elif isinstance(expected, str | int):
        assert found == expected
    else:
        assert isinstance(found, np.ndarray) == isinstance(expected, np.ndarray)
        assert np.asarray(found).dtype == np.asarray(expected).dtype
        assert_allclose(found, expected, rtol=2e-5, atol=1e-6)


def assert_same_vectors(found, expected):
    assert found.key_to_index == expected.key_to_index
    assert_array_equal(found.vectors, expected.vectors, strict=True)
    assert_array_equal(found.expandos["count"], expected.expandos["count"])


@pytest.mark.parametrize("name", QUERIES)
def test_queries(pair, name):
    assert_alike(*map(QUERIES[name], pair))


def test_batches_and_conversion(pair, peer, importable_gensim):
    ours, theirs = pair
    assert_alike(ours.most_similar_batch(WORDS), [theirs.most_similar(word) for word in WORDS])
    assert peer.evaluate("type(a) is type(b)", a=ours.to_gensim(), b=theirs)
    assert ours.to_gensim().most_similar("war") == theirs.most_similar("war")


@pytest.mark.parametrize(
    "options", [{}, {"case_insensitive": False}, {"dummy4unknown": True}, {"restrict_vocab": 1500}]
)
def test_evaluation(pair, sample, options):
    ours, theirs = (kv.evaluate_word_analogies(sample("questions-words.txt"), **options) for kv in pair)
    assert ours == theirs
    for name in ("wordsim353.tsv", "simlex999.txt"):
        ours, theirs = (kv.evaluate_word_pairs(sample(name), **options) for kv in pair)
        assert_allclose(np.hstack(ours), np.hstack(theirs), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True, "limit": 100, "datatype": np.float16}),
        ("poincare_vectors.bin", {"binary": True}),
        ("high_precision.kv.bin", {"binary": True, "datatype": np.float64}),
        ("high_precision.kv.txt", {"datatype": np.float64}),
        ("word2vec_pre_kv_c", {}),
        ("lee_fasttext.vec", {}),
        ("crime-and-punishment.vec", {}),
        ("EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", {}),
        ("test_glove.txt", {"no_header": True}),
        ("pang_lee_polarity_fasttext.vec", {"encoding": "latin-1"}),
    ],
)
def test_sample_files(gensim, sample, name, options):
    expected = gensim.models.KeyedVectors.load_word2vec_format(sample(name), **options)
    assert_same_vectors(KeyedVectors.load_word2vec_format(sample(name), **options), expected)
    guessed = load_vectors(sample(name), options.get("encoding", "utf8"))
    assert guessed.index_to_key[: len(expected)] == expected.index_to_key


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
def test_each_reads_what_the_other_writes(pair, tmp_path, binary, name):
    paths = str(tmp_path / name), str(tmp_path / "vocab")
    for writer, reader in (pair, pair[::-1]):
        writer.save_word2vec_format(*paths, binary=binary)
        assert_same_vectors(reader.load_word2vec_format(*paths, binary=binary), writer)


@pytest.mark.parametrize(
    ("name", "options", "mmap"),
    [
        ("model", {}, None),
        ("model", {"pickle_protocol": 2}, None),
        ("model", {"sep_limit": 1}, "r"),
        ("model.gz", {"sep_limit": 1}, None),
        ("model.bz2", {"sep_limit": 1}, None),
        ("model.xz", {"sep_limit": 1}, None),
    ],
)
def test_saved_models(gensim, tmp_path, name, options, mmap):
    model = gensim.models.Word2Vec(gensim.test.utils.common_texts, min_count=1, hs=1, workers=1)
    path = str(tmp_path / name)
    model.save(path, **options)
    found = read_gensim(path, mmap)
    assert_same_vectors(KeyedVectors.from_rows(found.wv), model.wv)
    assert isinstance(found.attributes["syn1"], np.memmap) == bool(mmap)
    np.testing.assert_equal(found.attributes, {key: getattr(model, key) for key in found.attributes})
    assert {"syn1neg", "window", "corpus_count"} <= set(found.attributes)
    np.testing.assert_equal(list(found.wv.expandos["point"]), list(model.wv.expandos["point"]))
    model.wv.save(path, **options)
    assert read_gensim(path).kind == "KeyedVectors"
    assert_same_vectors(KeyedVectors.load(path, mmap), model.wv)


@pytest.mark.parametrize(
    "name", ["model-from-gensim-3.8.0.w2v", "old_keyedvectors_320.dat", "word2vec_pre_kv_py2", "word2vec_3.3"]
)
def test_old_files(sample, name):
    found = KeyedVectors.load(sample(name))
    assert found.vectors.shape == (len(found.key_to_index), found.vector_size)
    assert found.get_vecattr(0, "count") == found.expandos["count"].max() > 0
