import io
import json
import random
import tracemalloc

import numpy as np
import pytest
import xxhash
from safetensors.numpy import load_file

from sawe.files import archive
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


@pytest.mark.parametrize("extension", ["", ".gz", ".bz2", ".xz"])
def test_round_trip_with_equal_bytes(tmp_path, extension):
    first, second = tmp_path / f"first{extension}", tmp_path / f"second{extension}"
    write_archive(first, "Kind", META, ARRAYS)
    write_archive(second, "Kind", dict(reversed(META.items())), dict(reversed(ARRAYS.items())))
    assert first.read_bytes() == second.read_bytes()
    assert is_archive(first)
    assert_whole(read_archive(first))


def test_an_open_file_is_read_from_its_position():
    file = io.BytesIO()
    write_archive(file, "Other", {}, {})
    write_archive(file, "Kind", META, ARRAYS)
    file.seek(0)
    assert read_archive(file).kind == "Other"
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
    padded = np.ones((20_000, 208), np.float32)[:, :200]
    tracemalloc.start()
    write_archive(tmp_path / "model", "Kind", {}, {"vectors": padded})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < padded.nbytes / 4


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
        (lambda data: data + b"\n", "too long"),
        (lambda data: data[:-1] + b"\7", "checksum"),
        (lambda data: data.replace(b"Kind", b"Mind"), "checksum"),
        (lambda data: data.replace(b'"version":"1"', b'"version":"2"'), "version 2.*newer sawe"),
        (lambda data: b"3 2\n", "not a sawe model"),
    ],
)
def test_damage_is_named(path, mmap, damage, message):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelFileError, match=f"model .*{message}"):
        read_archive(path, mmap)


def test_a_false_shape_with_a_true_checksum_claims_no_memory():
    file = io.BytesIO()
    write_archive(file, "Kind", {}, {})
    header = json.loads(file.getvalue()[8:])
    del header["__metadata__"]["header_checksum"]
    header["huge"] = {"dtype": "U8", "shape": [2**60], "data_offsets": [0, 2**60]}
    header["__metadata__"]["header_checksum"] = xxhash.xxh3_64_hexdigest(archive._compact_json(header))
    encoded = archive._compact_json(header)
    with pytest.raises(ModelFileError, match="huge"):
        read_archive(io.BytesIO(len(encoded).to_bytes(8, "little") + encoded))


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
