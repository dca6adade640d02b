import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sawe.vectors import KeyedVectors, load_vectors, word2vec_reader

TEXT = b"2 3\nbank 0.5 -1.0 2.0\ncaf\xc3\xa9 0.25 0.0 3.0\n"
KEYS, ROWS = ["bank", "café"], [[0.5, -1, 2], [0.25, 0, 3]]

both_formats = pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])


def make(keys=KEYS, rows=ROWS, dtype=np.float32):
    vectors = KeyedVectors(np.shape(rows)[1], dtype=dtype)
    vectors.add_vectors(keys, rows)
    return vectors


def records(keys=KEYS, rows=ROWS, end=b""):
    pairs = zip(keys, np.array(rows, np.float32), strict=True)
    return b"%d %d\n" % np.shape(rows) + b"".join(
        key.encode() + b" " + row.tobytes() + end for key, row in pairs
    )


def assert_same(found, keys=KEYS, rows=ROWS):
    assert found.index_to_key == keys
    assert_array_equal(found.vectors, rows)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "vectors"


@pytest.fixture
def load(path):
    def load(data, **options):
        path.write_bytes(data)
        return KeyedVectors.load_word2vec_format(path, **options)

    return load


@both_formats
def test_the_bytes_written(path, binary):
    make().save_word2vec_format(path, binary=binary)
    assert path.read_bytes() == (records() if binary else TEXT)


@both_formats
@pytest.mark.parametrize("seed", range(8))
def test_random_round_trips(path, monkeypatch, binary, seed):
    monkeypatch.setattr(word2vec_reader, "_CHUNK_BYTES", 7 if seed % 2 else 4096)
    monkeypatch.setattr(word2vec_reader, "_FIRST_ALLOCATION_BYTES", 64)
    rng = random.Random(seed)
    keys = list(
        dict.fromkeys("".join(rng.choices("a1#é\xa0\x85\u2028😀", k=rng.randrange(5))) for _ in range(200))
    )
    bits = np.random.default_rng(seed).integers(2**32, size=(len(keys), 1 + 5 * seed), dtype=np.uint32)
    limit = 0x5F800000 if binary else 0x7F800000  # 2**64 and infinity
    bits[bits & 0x7FFFFFFF >= limit] = 0x80000000
    path = path.with_suffix(["", ".gz", ".bz2", ".xz"][seed % 4])
    make(keys, bits.view(np.float32)).save_word2vec_format(path, binary=binary)
    found = load_vectors(path)
    assert found.index_to_key == keys
    assert_array_equal(found.vectors.view(np.uint32), bits)


def test_decimals_are_as_short_as_numpys(path):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=20_000) * 10.0 ** rng.integers(-9, 7, 20_000)).astype(np.float32)
    make(["a"], [numbers]).save_word2vec_format(path, write_header=False)
    written = path.read_text().split()[1:]
    assert_array_equal(np.array(written, np.float32), numbers)

    def n_digits(text):
        return len(text.partition("e")[0].replace(".", "").strip("-0"))

    assert [n_digits(text) for text in written] == [n_digits(str(number)) for number in numbers]


def test_numbers_are_read_as_python_reads_them(load):
    fields = [
        "1",
        "+.5",
        "-5.",
        "1E3",
        "1e-400",
        "0." + "1" * 40,
        "9007199254740993",
        "1e-00000000000000000001",
    ]
    found = load(f"a {' '.join(fields)}".encode(), no_header=True, datatype=np.float64)
    assert found["a"].tolist() == [float(field) for field in fields]


def test_doubles_survive_text(path):
    make(["a"], [[1 / 3, 1e300]], np.float64).save_word2vec_format(path)
    assert_same(KeyedVectors.load_word2vec_format(path, datatype=np.float64), ["a"], [[1 / 3, 1e300]])


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + TEXT,
        TEXT.replace(b"\n", b" \r\n"),
        TEXT.replace(b"\n", b"\r"),
        TEXT.replace(b" ", b"\t"),
        TEXT.replace(b" ", b"  "),
        TEXT.replace(b"\n", b"\n\n") + b" \n",
        TEXT.rstrip(),
        TEXT[4:] + b"\n",
        b"\xef\xbb\xbf" + TEXT[4:],
        records(),
        records(end=b"\n"),
    ],
)
def test_harmless_variants(path, data):
    path.write_bytes(data)
    assert_same(load_vectors(path))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (b"", {"binary": True}, "line 1: expected the number of rows"),
        (b"word\n", {"no_header": True}, "line 1"),
        (b"40 1\n" + b"a 0,125\n" * 40, {"binary": True}, "row 1: this is a text file"),
        (TEXT[4:], {}, "line 1: .*no_header=True"),
        (TEXT, {"no_header": True}, "row 2 .*looks like a header"),
        (TEXT.replace(b" 0.0 3.0", b""), {}, r"row 2 \(line 3\): expected 3 numbers .* found 1"),
        (TEXT.replace(b"3.0", b"3.0 4.0"), {}, "row 2 .*found 4"),
        (TEXT.replace(b"3.0", b"nan"), {}, "row 2 .*'nan'"),
        (TEXT.replace(b"3.0", b"1e39"), {}, "row 2 .*'1e39'"),
        (TEXT.replace(b"3.0", b"3,0"), {}, "row 2 .*'3,0'"),
        (TEXT.replace(b"3.0", b"1e9"), {"datatype": np.float16}, "row 2: too large"),
        (TEXT.replace(b"bank", b"new york 0.5"), {}, "row 1 .*'york'"),
        (TEXT.replace(b"2 3", b"1 3"), {}, "row 2: the file goes on.*limit=1"),
        (TEXT.replace(b"2 3", b"999999999999 3"), {}, "row 3: the file ends"),
        (TEXT.replace(b"2 3", b"2 999999999999"), {}, "line 1"),
        (TEXT.replace(b"\xc3", b""), {}, "line 3: .*encoding="),
        (TEXT, {"binary": True}, "row 1: this is a text file"),
        (records(), {}, "line 2.*binary=True"),
        (records()[:-1], {"binary": True}, "row 2: the file ends"),
        (records() + b"more", {"binary": True}, "row 3: the file goes on"),
        (records(["new york", "b"]), {"binary": True}, "row 1: .*key with a space"),
        (records(rows=[[1], [np.nan]]), {"binary": True}, "row 2: .*NaN"),
        (records().replace(b"\xc3", b""), {"binary": True}, "row 2: .*encoding="),
    ],
)
def test_damage_is_located(load, data, options, message):
    with pytest.raises(ValueError, match=f"vectors, {message}"):
        load(data, **options)


@both_formats
def test_a_repeated_key_keeps_its_first_row(load, caplog, binary):
    data = records(["a", "b", "a"], [[1, 2], [3, 4], [5, 6]]) if binary else b"3 2\na 1 2\nb 3 4\na 5 6\n"
    assert_same(load(data, binary=binary), ["a", "b"], [[1, 2], [3, 4]])
    assert "dropped 1 rows that repeat a key, such as 'a'" in caplog.text


def test_keys_cut_inside_a_character_may_collide(load):
    found = load(b"2 1\nab\xe0\xb8 1\nab\xe0\xb9 2\n", unicode_errors="replace")
    assert_same(found, ["ab\ufffd"], [[1]])


@pytest.mark.parametrize("header", [True, False])
def test_keys_with_spaces_in_text(path, header):
    keys, fvocab = ["('1', '2')", ". . .", "route 66", " a", "a  b", "1 2"], path.with_name("vocab")
    vectors = make(keys, np.arange(12).reshape(6, 2) - 3)
    vectors.expandos["count"] = np.arange(6, 0, -1) * 10
    vectors.save_word2vec_format(path, fvocab, write_header=header)
    assert_same(load_vectors(path), keys, vectors.vectors)
    assert (
        KeyedVectors.load_word2vec_format(path, fvocab, no_header=not header).get_vecattr(" a", "count") == 30
    )
    with pytest.raises(ValueError, match="with a space in it.*write text"):
        vectors.save_word2vec_format(path, binary=True)


def test_an_empty_file_is_not_an_empty_table(load):
    assert load(b"0 3\n").vectors.shape == (0, 3)
    with pytest.raises(ValueError, match="vectors is empty"):
        load(b"\n", no_header=True)


@both_formats
def test_limit(load, binary):
    data = (records() if binary else TEXT).replace(b"2 3", b"5 3")
    assert load(data, binary=binary, limit=0).vectors.shape == (0, 3)
    assert_same(load(data, binary=binary, limit=2))
    with pytest.raises(EOFError, match="limit=2"):
        load(data, binary=binary, limit=3)


@both_formats
@pytest.mark.parametrize(
    ("keys", "rows", "message"),
    [
        (["a", "web 2.0"], ROWS, "'web 2.0'"),
        (["a", "b "], ROWS, "'b '"),
        (["a", "b\n"], ROWS, "line break"),
        (["a", "\ud800"], ROWS, "surrogate"),
        ([1, "1"], ROWS, "both be written as '1'"),
        (KEYS, [[1], [np.inf]], "'café'"),
    ],
)
def test_what_the_format_cannot_hold_is_refused(path, binary, keys, rows, message):
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match=message):
        make(keys, rows).save_word2vec_format(path, binary=binary)
    assert path.read_bytes() == b"old"


def test_counts_order_the_rows_and_fill_fvocab(path):
    vectors, fvocab = make([5, 0, "c"], [[1], [2], [3]]), path.with_name("vocab")
    with pytest.raises(AttributeError, match="'count'"):
        vectors.save_word2vec_format(path, fvocab)
    vectors.expandos["count"] = np.array([0, 7, 7], np.uint32)
    vectors.save_word2vec_format(path, fvocab)
    found = KeyedVectors.load_word2vec_format(path, fvocab)
    assert_same(found, ["0", "c", "5"], [[2], [3], [1]])
    assert found.expandos["count"].tolist() == [7, 7, 0]
    for text, message in [("0 7\nc 7\n", "no count for '5'"), ("0 7\nc x\n", "line 2")]:
        fvocab.write_text(text)
        with pytest.raises(ValueError, match=message):
            KeyedVectors.load_word2vec_format(path, fvocab)


def test_a_failed_fvocab_leaves_the_vectors(load, path):
    with pytest.raises(FileNotFoundError):
        load(TEXT).save_word2vec_format(path, path.parent / "missing" / "vocab", binary=True)
    assert path.read_bytes() == TEXT


@both_formats
def test_appending(path, binary):
    path = path.with_suffix(".gz")
    make().save_word2vec_format(path, binary=binary, total_vec=4)
    make().save_word2vec_format(path, binary=binary, write_header=False, prefix="*", append=True)
    assert_same(load_vectors(path), [*KEYS, "*bank", "*café"], ROWS + ROWS)


@both_formats
def test_intersect(path, binary):
    make().save_word2vec_format(path, binary=binary)
    vectors = make(["other", "café"], np.ones((2, 3)))
    vectors.intersect_word2vec_format(path, binary=binary)
    assert_same(vectors, ["other", "café"], [[1, 1, 1], ROWS[1]])
    assert vectors.vectors_lockf.tolist() == [1, 0]
    with pytest.raises(ValueError, match="size 3, not 1"):
        make(["a"], [[1]]).intersect_word2vec_format(path, binary=binary)
