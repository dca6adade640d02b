import io
import json
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from sawe.files.archive import ModelFileError, is_archive, pack_keys, read_archive, unpack_keys, write_archive

META = {"size": 3, "name": "é", "nested": [None, 0.5]}
ARRAYS = {
    "bytes": np.arange(5, dtype=np.uint8),
    "strided": np.arange(24, dtype=np.float32).reshape(4, 6)[:, :3],
    "fortran": np.asfortranarray(np.arange(6.0).reshape(2, 3)),
    "swapped": np.arange(3, dtype=">i8"),
    "empty": np.zeros((0, 3), np.float16),
    "scalar": np.array(True),
}


@pytest.fixture
def path(tmp_path):
    write_archive(tmp_path / "model", "Kind", META, ARRAYS)
    return tmp_path / "model"


def assert_whole(found):
    assert (found.kind, found.meta) == ("Kind", META)
    np.testing.assert_equal(found.arrays, ARRAYS)
    assert all(array.flags.aligned and array.flags.c_contiguous for array in found.arrays.values())


@pytest.mark.parametrize("extension", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_round_trip_with_equal_bytes(tmp_path, extension):
    first, second = tmp_path / f"first{extension}", tmp_path / f"second{extension}"
    write_archive(first, "Kind", META, ARRAYS)
    write_archive(second, "Kind", dict(reversed(META.items())), dict(reversed(ARRAYS.items())))
    assert first.read_bytes() == second.read_bytes()
    assert is_archive(first)
    assert_whole(read_archive(first))


def test_an_open_file_is_read_from_its_position():
    file = io.BytesIO()
    file.write(b"before")
    write_archive(file, "Kind", META, ARRAYS)
    file.seek(6)
    assert is_archive(file)
    assert_whole(read_archive(file))


def test_safetensors_reads_it(path):
    np.testing.assert_equal(load_file(path), ARRAYS)


def test_mapping(path):
    mapped = read_archive(path, "r")
    assert_whole(mapped)
    assert isinstance(mapped.arrays["strided"], np.memmap)
    assert not mapped.arrays["strided"].flags.writeable
    read_archive(path, "c").arrays["strided"][:] = 7
    assert_whole(read_archive(path))
    with pytest.raises(ValueError, match="mmap must be"):
        read_archive(path, "r+")
    with pytest.raises(ValueError, match="uncompressed"):
        read_archive(path.with_suffix(".gz"), "r")


def test_writing_makes_no_second_copy(tmp_path):
    vectors = np.ones((20_000, 200), np.float32)
    tracemalloc.start()
    write_archive(tmp_path / "model", "Kind", {}, {"vectors": vectors})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < vectors.nbytes / 4


def test_every_cut_and_every_altered_byte_is_noticed(path):
    data = path.read_bytes()
    for position in range(len(data)):
        altered = data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]
        for damaged in (data[:position], altered):
            with pytest.raises(ModelFileError):
                read_archive(io.BytesIO(damaged))


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + b"\n", "altered"),
        (lambda data: data[:-1] + b"\7", "checksum"),
        (lambda data: data.replace(b"Kind", b"Mind"), "checksum"),
        (lambda data: data.replace(b'version\\": 3', b'version\\": 9'), "version 9.*newer sawe"),
        (lambda data: b"3 2\n", "not a sawe model"),
    ],
)
def test_damage_is_named(path, mmap, damage, message):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelFileError, match=f"model .*{message}"):
        read_archive(path, mmap)


def test_a_false_shape_claims_no_memory():
    huge = {"dtype": "U8", "shape": [2**60], "data_offsets": [0, 2**60]}
    encoded = json.dumps({"__metadata__": {}, "huge": huge}, separators=(",", ":")).encode()
    with pytest.raises(ModelFileError, match="damaged"):
        read_archive(io.BytesIO(len(encoded).to_bytes(8, "little") + encoded))


@pytest.mark.parametrize("mmap", [None, "r"])
def test_the_library_can_save_it_again(path, mmap):
    for source in (path, Path(__file__).parents[1] / "fixtures" / "format-1.sawe"):
        with safe_open(source, "numpy") as file:
            save_file(file.get_tensors(), again := path.with_name("again"), file.metadata())
        np.testing.assert_equal(read_archive(again, mmap).arrays, read_archive(source).arrays)


def test_array_checks(path):
    found = read_archive(path)
    found.arrays["fortran"][1, 2] = np.nan
    assert found.array("strided", np.float32, (None, 3)) is found.arrays["strided"]
    for arguments, message in [
        (("absent", np.float32, ()), "missing"),
        (("strided", np.float64, (4, 3)), "not float64"),
        (("strided", np.float32, (4, 2)), r"shape \(4, 2\)"),
        (("strided", np.float32, (None,)), "shape"),
        (("fortran", np.float64, (2, 3)), "NaN"),
    ]:
        with pytest.raises(ModelFileError, match=message):
            found.array(*arguments)


def test_objects_are_refused_before_writing(path):
    with pytest.raises(TypeError, match="'things'"):
        write_archive(path, "Kind", {}, {"things": np.array([None])})
    with pytest.raises(TypeError, match="cannot hold"):
        write_archive(path, "Kind", {"function": len}, {})
    assert_whole(read_archive(path))


def test_keys_round_trip():
    rng = random.Random(0)
    alphabet = 'a1 \n\0"\\é\ud83d\ude00😀\ufeff'
    keys = ["".join(rng.choices(alphabet, k=rng.randrange(5))) for _ in range(2000)] + [1, "1", -(2**70)]
    assert unpack_keys(pack_keys(keys)) == keys
    assert unpack_keys(pack_keys([np.int32(4), np.str_("a")])) == [4, "a"]
    for key in (None, 1.5, ("a",), True):
        with pytest.raises(TypeError, match="strings or integers"):
            pack_keys(["a", key])
    with pytest.raises(ModelFileError, match="keys"):
        unpack_keys(np.frombuffer(b"[[]]", np.uint8))
