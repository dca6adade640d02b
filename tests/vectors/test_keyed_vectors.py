import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sawe.files.archive import ModelFileError, write_archive
from sawe.vectors import KeyedVectors, load_vectors


@pytest.fixture
def compass():
    vectors = KeyedVectors(2)
    keys = ["east", "northeast", "north", "west", "nowhere"]
    vectors.add_vectors(keys, [[2, 0], [3, 3], [0, 1], [-1, 0], [0, 0]], extras={"count": [5, 9, 5, 2, 1]})
    return vectors


@pytest.fixture
def cloud():
    vectors = KeyedVectors(7)
    vectors.add_vectors([f"w{row}" for row in range(1300)], np.random.default_rng(0).normal(size=(1300, 7)))
    return vectors


def keys_of(neighbors):
    return [key for key, _ in neighbors]


def test_look_ups(compass):
    assert list(compass) == compass.index_to_key
    assert_array_equal(compass[["north", 0]], [[0, 1], [2, 0]])
    assert not compass["east"].flags.writeable
    assert compass.vectors.flags.writeable
    assert (4 in compass, 5 in compass, -1 in compass) == (True, False, False)
    assert compass.get_index("south", -1) == -1
    with pytest.raises(KeyError, match="south"):
        compass["south"]
    with pytest.raises(AttributeError, match="key_to_index"):
        _ = compass.vocab


def test_an_integer_key_comes_before_a_row_number():
    vectors = KeyedVectors(1)
    vectors.add_vectors([1, 7], [[10], [70]])
    assert vectors[[1, 7, 0]].ravel().tolist() == [10, 70, 10]
    assert vectors.add_vector(0, [5]) == 2


def test_most_similar_by_hand(compass):
    found = compass.most_similar("east")
    assert keys_of(found) == ["northeast", "north", "nowhere", "west"]
    assert_allclose([score for _, score in found], [0.5**0.5, 0, 0, -1], atol=1e-6)
    assert keys_of(compass.most_similar(("east", "north"), topn=1)) == ["northeast"]
    assert keys_of(compass.most_similar(("east", -1.0), topn=1)) == ["west"]
    assert keys_of(compass.most_similar(np.array([1.0, 0]), topn=1)) == ["east"]
    assert keys_of(compass.most_similar("east", clip_start=2, restrict_vocab=4)) == ["north", "west"]
    assert keys_of(compass.most_similar_cosmul("west", restrict_vocab=2)) == ["northeast", "east"]
    assert compass.most_similar("east", clip_start=9) == []


@pytest.mark.parametrize(
    ("query", "message"),
    [(None, "without a key"), (np.ones(3), "2 numbers"), (np.array([1, np.nan]), "NaN")],
)
def test_bad_queries(compass, query, message):
    with pytest.raises(ValueError, match=message):
        compass.most_similar(query)


def test_zero_vectors_score_zero(compass):
    assert compass.similarity("nowhere", "east") == compass.n_similarity(["unknown"], ["east"]) == 0
    assert_array_equal(compass.most_similar("nowhere", topn=None), 0)
    assert_array_equal(compass.distances("nowhere"), 1)
    assert_array_equal(compass.get_normed_vectors()[4], 0)
    assert compass.doesnt_match(["east", "northeast", "nowhere"]) == "nowhere"
    compass.unit_normalize_all()
    assert_allclose(np.linalg.norm(compass.vectors, axis=1), [1, 1, 1, 1, 0], atol=1e-6)


@pytest.mark.parametrize(("topn", "restrict_vocab"), [(1, None), (10, 600), (5000, None), (0, None)])
def test_searches_agree_with_a_full_sort(cloud, topn, restrict_vocab):
    queries = ["w3", ["w700", ("w5", -0.5)], np.arange(7.0)]
    own_keys = [{"w3"}, {"w700", "w5"}, set()]
    answers = cloud.most_similar_batch(queries, topn, restrict_vocab)
    for query, own, answer in zip(queries, own_keys, answers, strict=True):
        scores = cloud.most_similar(query, topn=None, restrict_vocab=restrict_vocab)
        rows = [row for row in np.argsort(-scores, kind="stable") if f"w{row}" not in own][:topn]
        single = cloud.most_similar(query, topn=topn, restrict_vocab=restrict_vocab)
        assert single == [(f"w{row}", pytest.approx(scores[row], abs=1e-6)) for row in rows]
        assert_allclose([score for _, score in answer], scores[rows], atol=1e-6)
        assert_allclose(scores[[cloud.get_index(key) for key in keys_of(answer)]], scores[rows], atol=1e-6)


def test_threads_query_read_only_unaligned_rows(cloud):
    expected = [keys_of(found) for found in cloud.most_similar_batch(cloud, topn=3)]
    cloud.vectors = np.frombuffer(b"\0" + cloud.vectors.tobytes(), np.float32, offset=1).reshape(-1, 7)
    cloud.norms = None
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda key: keys_of(cloud.most_similar(key, topn=3)), cloud)) == expected
    assert keys_of(cloud.most_similar_batch(["w0"], topn=3)[0]) == expected[0]
    with pytest.raises(ValueError, match="read-only"):
        cloud["w0"] = np.ones(7)


def ask_often(vectors, *arguments, **options):
    """Often enough for a sketch to be made, which must not change the answer."""
    first, *later = (vectors.most_similar(*arguments, **options) for _ in range(15))
    assert later == [first] * 14
    return keys_of(first)


@pytest.mark.parametrize("options", [{}, {"clip_start": 150, "clip_end": 1200}, {"topn": 2000}])
def test_a_sketch_gives_the_same_answers(cloud, options):
    cloud.vectors[200:204] = [[np.nan], [0], [1e-30], [1e15]]
    found = ask_often(cloud, np.ones(7), **options)
    assert cloud._matrix._untouched.sketch is not None
    order = np.argsort(-cloud.most_similar(np.ones(7), **options | {"topn": None}), kind="stable")[:-1]
    assert found == [f"w{row + options.get('clip_start', 0)}" for row in order[: options.get("topn", 10)]]


@pytest.mark.parametrize("is_held", [False, True])
@pytest.mark.parametrize(
    "reach",
    [
        lambda wv: wv.vectors[9],
        lambda wv: wv["w9"].base[9],
        lambda wv: np.asarray(memoryview(wv.vectors))[9],
        lambda wv: copy.copy(wv).vectors[9],
        lambda wv: wv.to_rows().vectors[9],
    ],
)
def test_edits_in_place_are_seen_despite_a_sketch(cloud, reach, is_held):
    cloud.unit_normalize_all()
    held = [reach(cloud)] * is_held
    assert "w9" not in ask_often(cloud, "w0")
    (held[0] if is_held else reach(cloud))[:] = cloud.get_vector("w0", norm=True)
    assert ask_often(cloud, "w0")[0] == "w9"


@pytest.mark.parametrize("is_held", [False, True])
def test_memory_that_another_view_reaches_gets_no_sketch(cloud, is_held):
    views = [memoryview(bytearray(cloud.vectors))]
    cloud.vectors = np.frombuffer(views[0][:], np.float32).reshape(-1, 7)
    del views[is_held:]
    ask_often(cloud, "w0")
    assert (cloud._matrix._untouched.sketch is None) == is_held


def test_edits_are_seen_by_the_next_query(compass):
    compass.most_similar("east")
    compass["sunrise"] = [9, 0]
    assert compass.most_similar("east", topn=1) == [("sunrise", 1)]
    compass["sunrise"] = [-3, 0]
    assert compass.most_similar("west", topn=1) == [("sunrise", 1)]
    compass.add_vectors(["east", "twice", "twice"], [[0, 7], [1, 1], [2, 2]])
    assert compass[["east", "twice"]].tolist() == [[2, 0], [1, 1]]
    assert compass.expandos["count"].tolist() == [5, 9, 5, 2, 1, 0, 0]
    with pytest.raises(ValueError, match="size 2"):
        compass["flat"] = [1]
    assert len(compass) == 7


def test_reserved_rows_are_filled_in_place(tmp_path):
    vectors = KeyedVectors(2, count=2)
    matrix = vectors.vectors
    assert vectors.add_vector("a", [1, 0]) == 0
    assert vectors.most_similar("a") == []
    for save in (vectors.save, vectors.save_word2vec_format):
        save(tmp_path / "vectors")
        assert load_vectors(tmp_path / "vectors").index_to_key == ["a"]
    assert vectors.add_vector("b", [1, 1]) == 1
    assert vectors.vectors is matrix
    assert vectors.add_vector("c", [0, 1]) == 2


def test_vectors_cut_by_hand_are_saved_with_their_own_counts(tmp_path, caplog):
    vectors, path = KeyedVectors(1), tmp_path / "vectors"
    vectors.add_vectors(["a", "b", "c"], [[1], [2], [3]], {"count": [30, 20, 10], "rank": [1, 2, 3]})
    vectors.vectors, vectors.index_to_key = vectors[["c", "a"]], ["c", "a"]
    vectors.key_to_index, vectors.vectors_lockf = {"c": 0, "a": 1}, np.float32([1, 1, 0])
    vectors.save(path)
    found = KeyedVectors.load(path).wv
    assert (found.index_to_key, found.expandos["count"].tolist()) == (["c", "a"], [10, 30])
    assert found.vectors_lockf.tolist() == [0, 1]
    vectors.save_word2vec_format(path)
    assert path.read_text() == "2 1\na 1.0\nc 3.0\n"

    del found.index_to_key[1:], found.key_to_index["a"]  # in place, so the old order is lost
    found.vectors = found.vectors[:1]
    found.save(path)
    assert KeyedVectors.load(path).expandos == {}
    assert "'count' has 2 values for 1 keys" in caplog.text


def test_sorting_moves_everything_together(compass):
    compass.vectors_lockf = np.array([0, 1, 1, 1, 1], np.float32)
    compass.fill_norms()
    compass.sort_by_descending_frequency()
    assert list(compass) == ["northeast", "north", "east", "west", "nowhere"]
    assert (compass.get_vecattr("east", "count"), compass.vectors_lockf[2]) == (5, 0)
    assert compass.most_similar(np.array([1.0, 0]), topn=1) == [("east", 1)]


def test_a_subclass_can_fix_its_rows(compass):
    class Fixed(KeyedVectors):
        def _check_rows_may_change(self):
            raise TypeError("fixed")

    compass.__class__ = Fixed
    compass["east"] = [4, 0]
    for edit in (
        lambda: compass.add_vector("south", [0, -1]),
        lambda: compass.__setitem__(["east", "south"], [[0, 0], [0, -1]]),
        compass.sort_by_descending_frequency,
    ):
        with pytest.raises(TypeError, match="fixed"):
            edit()
    assert (len(compass), compass["east"].tolist()) == (5, [4, 0])
    assert type(compass.vectors_for_all(["east"])) is KeyedVectors


@pytest.mark.parametrize("how", ["file", "mapped", "pickle", "deepcopy"])
def test_copies_keep_everything(compass, tmp_path, how):
    compass[7] = [1, 2]
    compass.set_vecattr("east", "label", "sunrise")
    compass.set_vecattr("east", "weight", 1)
    compass.set_vecattr("west", "weight", 0.5)
    compass.expandos["code"] = np.fromiter((np.arange(n, dtype=np.uint8) for n in range(6)), object)
    compass.vectors_lockf = np.arange(6, dtype=np.float32)
    compass.save(tmp_path / "vectors")
    found = {
        "file": lambda: KeyedVectors.load(tmp_path / "vectors"),
        "mapped": lambda: KeyedVectors.load(tmp_path / "vectors", mmap="r"),
        "pickle": lambda: pickle.loads(pickle.dumps(compass)),
        "deepcopy": lambda: copy.deepcopy(compass),
    }[how]()
    assert isinstance(found.vectors, np.memmap) == (how == "mapped")
    assert found.key_to_index == compass.key_to_index
    assert found.most_similar(7) == compass.most_similar(7)
    assert_array_equal(found.vectors_lockf, compass.vectors_lockf)
    assert [found.get_vecattr("west", name) for name in ("count", "weight")] == [2, 0.5]
    assert found.get_vecattr("east", "label") == "sunrise"
    assert found.get_vecattr("west", "code").tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("wv.vectors", np.zeros((4, 2), np.float32), "shape"),
        ("wv.vectors", np.full((5, 2), np.nan, np.float32), "NaN"),
        ("wv.keys", np.frombuffer(b"[1,2,3,4,4]", np.uint8), "distinct keys"),
        ("wv.numbers.count", np.zeros(2, np.int64), "'count'"),
        ("wv.json.label", np.frombuffer(b"{", np.uint8), "JSONDecodeError"),
    ],
)
def test_embedded_vectors_are_checked(compass, tmp_path, name, array, message):
    arrays = {**compass.to_rows().arrays(), name: array}
    write_archive(tmp_path / "model", "Model", {}, arrays)
    with pytest.raises(ModelFileError, match=message):
        KeyedVectors.load(tmp_path / "model")


def test_importing_is_light():
    code = "import sys, sawe.vectors; print(*{'scipy', 'sklearn', 'gensim', 'smart_open'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == []


def test_to_gensim_says_what_to_do_without_gensim():
    with pytest.raises(ImportError, match="save_word2vec_format"):
        KeyedVectors(2).to_gensim()
