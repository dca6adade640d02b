"""Which files of a folder are read, and how: patterns, encodings, archives and URLs."""

import ast
import csv
import functools
import http.server
import re
import shutil
import threading
from compression import zstd

import pytest

from sawe import SenseWord2Vec, Table
from sawe.report import write_report

SMALL = {"min_count": 1, "vector_size": 4, "epochs": 1, "workers": 1}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "d" / "old").mkdir(parents=True)
    (tmp_path / "d" / "a.txt").write_text("the café", "utf-8")
    (tmp_path / "d" / "old" / "b.TXT").write_text("a crème", "utf-8")
    return tmp_path / "d"


def words(corpus, **options):
    wv = SenseWord2Vec(corpus, **SMALL, **options).train().wv
    return {word: wv.get_vecattr(word, "count") for word in wv}


ALL = {"the": 1, "café": 1, "a": 1, "crème": 1}


def advised(error, name):
    return {name: ast.literal_eval(re.search(rf"{name}=(\{{.*?}}|\[.*?]$|'.*?')", str(error.value))[1])}


def test_a_file_counts_once_however_it_is_reached(folder):
    (folder / "link.txt").symlink_to(folder / "a.txt")
    assert words([folder, folder / "a.txt", folder / "old", folder]) == ALL


def test_patterns_choose_and_what_they_skip_is_said(folder, caplog):
    (folder / "info.csv").write_text("file,year\na.txt,1990\n")
    with pytest.raises(ValueError, match="info.csv is a table") as error:
        words(folder)
    assert words(folder, **advised(error, "exclude")) == words(folder, include="*.txt") == ALL
    assert caplog.text.count("info.csv") == 2
    assert words(folder, exclude=["old", "*.csv"]) == {"the": 1, "café": 1}
    with pytest.raises(ValueError, match="no text file"):
        words(folder, include="*.xml")


def test_odd_files_are_named_and_get_their_own_encoding(folder):
    (folder / "old" / "b.TXT").write_text("a crème", "cp1252")
    (folder / "z [1].txt").write_text("naïve", "cp1252")
    with pytest.raises(ValueError, match=r"do not decode: old/b.TXT, z \[1].txt") as error:
        words(folder)
    assert "encoding='cp1252'" not in str(error.value)
    assert words(folder, **advised(error, "encoding")) == ALL | {"naïve": 1}
    assert words(folder, **advised(error, "exclude")) == {"the": 1, "café": 1}


@pytest.mark.parametrize("form", ["zip", "tar", "gztar", "bztar", "xztar", "zstdtar"])
def test_an_archive_is_read_as_its_folder(folder, tmp_path, form):
    bundle = shutil.make_archive(tmp_path / "bundle", form, folder)
    assert words(bundle) == ALL
    assert words(bundle, exclude="old") == {"the": 1, "café": 1}
    with open(bundle, "r+b") as file:
        file.truncate(60)
    with pytest.raises(ValueError, match="bundle"):
        words(bundle)


def test_zstandard(tmp_path):
    (tmp_path / "a.txt.zst").write_bytes(zstd.compress("the café a crème".encode()))
    assert words(tmp_path) == ALL


def test_the_secrets_of_a_url_go_nowhere(folder, tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    shutil.make_archive(folder / "all", "gztar", folder / "old")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://me:SECRET@127.0.0.1:{server.server_port}/{{}}?sig=SECRET/x"
        try:
            model = SenseWord2Vec([url.format("a.txt"), url.format("all.tar.gz")], **SMALL).train()
            with pytest.raises(OSError, match="missing.txt") as error:
                words(url.format("missing.txt"))
        finally:
            server.shutdown()
    assert [model.senses(word)[0].examples[0].source for word in ("café", "crème")] == ["a.txt", "b.TXT"]
    model.save(tmp_path / "m", examples=True)
    write_report(model, tmp_path / "m.html")
    assert not any(b"SECRET" in path.read_bytes() for path in tmp_path.glob("m*"))
    assert "SECRET" not in caplog.text + str(error.value)


def test_stray_quotes_do_not_merge_rows(tmp_path):
    (path := tmp_path / "a.tsv").write_text('id\ttext\n1\t"Big screen\n2\tsmall\n3\tit is 27"\n')
    with pytest.raises(ValueError, match="line 2.*quotes=False.*quotes=True"):
        list(Table(path, "text").records())
    assert [text for text, _ in Table(path, "text", quotes=False).records()] == [
        '"Big screen',
        "small",
        'it is 27"',
    ]
    assert len(list(Table(path, "text", quotes=True).records())) == 1


def test_joined_tables_bring_no_row_of_their_headers(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        'year,text\n1,a\n\ufeff"year",text\n2,b\ntext,year\nc,3\n', "utf-8"
    )
    assert list(Table(path, "text", group="year").records()) == [("a", "1"), ("b", "2"), ("c", "3")]


def test_a_long_field_leaves_the_limit_of_the_process_alone(tmp_path):
    before = csv.field_size_limit()
    (path := tmp_path / "a.csv").write_text("text\n" + "a" * (before + 1))
    assert len(next(Table(path, "text").records())[0]) == before + 1
    assert csv.field_size_limit() == before == 131_072
