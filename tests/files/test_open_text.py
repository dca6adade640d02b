import gzip
import pickle

import pytest

from sawe.files.streams import write_binary
from sawe.files.text import open_text

COMPRESSIONS = [".gz", ".bz2", ".xz"]
LINES = b"".join(b"line %d\n" % number for number in range(5000))


def write(path, data, append=False):
    with write_binary(path, append) as file:
        file.write(data)
    return path


def read(path, **options):
    with open_text(path, **options) as text:
        return list(text)


@pytest.mark.parametrize("extension", [".txt", *COMPRESSIONS])
def test_marks_and_line_endings_are_cleaned(tmp_path, extension):
    path = write(tmp_path / f"a{extension}", "\ufeffone\r\ntwo\r".encode())
    write(path, "trés\n".encode(), append=True)
    assert read(path) == ["one\n", "two\n", "trés\n"]


@pytest.mark.parametrize("extension", [".txt", ".gz"])
def test_a_bad_byte_is_located(tmp_path, extension):
    path = write(tmp_path / f"a{extension}", LINES + b"caf\xe9\n" + LINES)
    with pytest.raises(ValueError, match=rf"a{extension}, line 5001: b'\\xe9' .* encoding=") as caught:
        read(path)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert read(path, encoding="cp1252")[5000] == "café\n"
    assert read(path, errors="ignore")[5000] == "caf\n"


def test_a_missing_utf16_mark_is_reported(tmp_path):
    path = write(tmp_path / "a.txt", "one\n".encode("utf-16-le"))
    with pytest.raises(ValueError, match="a.txt, line 1: .* encoding="):
        read(path, encoding="utf-16")


@pytest.mark.parametrize("extension", COMPRESSIONS)
@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-20], lambda data: data[:50] + bytes(20) + data[70:], lambda data: LINES],
    ids=["cut", "altered", "plain"],
)
def test_damaged_compression_is_located(tmp_path, extension, damage):
    path = write(tmp_path / f"a{extension}", LINES)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=rf"a{extension}, line \d+: "):
        read(path)


def test_other_errors_pass_unchanged(tmp_path):
    good = write(tmp_path / "good.gz", LINES)
    (tmp_path / "bad.gz").write_bytes(gzip.compress(LINES)[:-20])
    with pytest.raises(ValueError, match=r"^\S*bad.gz, line"), open_text(good):
        read(tmp_path / "bad.gz")
    with pytest.raises(FileNotFoundError), open_text(good):
        read(tmp_path / "missing.gz")
