import csv
import io
import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from planted import about, fit

from sawe import Texts
from sawe.cli import passages
from sawe.corpus.tokenizers import WORDS

RIVER, MONEY = (" ".join(about(topic, "Bank")) for topic in ("river", "money"))
TEXT = f"\ufeff{RIVER}, Zoe\u0308!\r\n\r\n😀 {MONEY}\r{RIVER}\n ... \n{' '.join([RIVER, MONEY] * 30)}"
COMMAND = (sys.executable, "-m", "sawe", "tag", "m.sawe")


@pytest.mark.parametrize("chunk", [1, 7, 300, passages.CHUNK])
def test_any_cutting_of_the_input_gives_the_answers_of_python(sawe, model, monkeypatch, chunk):
    monkeypatch.setattr(passages, "CHUNK", chunk)
    monkeypatch.setattr(passages, "OVERLAP", 300)
    lines = TEXT.splitlines()
    assert sawe("tag m.sawe --lines separate", stdin=TEXT).out == "".join(
        " ".join(keys) + "\n" for keys in model.tag(lines)
    )

    rows = list(map(json.loads, sawe("tag m.sawe --lines separate --json", stdin=TEXT).out.splitlines()))
    tokens = next(model.annotate([TEXT]))
    assert [[row[name] for name in ("text", "start", "end", "key")] for row in rows] == [
        list(t[:4]) for t in tokens
    ]
    assert [row["probability"] for row in rows] == pytest.approx([t.probability for t in tokens], abs=1e-4)
    assert all(TEXT[row["start"] : row["end"]] == row["text"] for row in rows)
    assert [row["line"] for row in rows] == [n for n, line in enumerate(lines, 1) for _ in WORDS(line)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_offsets_map_onto_the_file(sawe, here, encoding):
    (here / "t.txt").write_bytes(TEXT.encode(encoding))
    output = sawe(f"tag m.sawe t.txt --offsets --encoding {encoding}").out
    rows = list(csv.DictReader(io.StringIO(output), delimiter="\t"))
    with open("t.txt", encoding=encoding, newline="") as file:
        text = file.read()
    assert [text[int(row["start"]) : int(row["end"])] for row in rows] == [row["text"] for row in rows]
    assert len({row["key"] for row in rows if row["text"] == "Bank"}) > 1


def test_rows_keep_text_as_text(sawe, sentences):
    fit(Texts(sentences), tokenizer="whitespace").save("w.sawe")
    output = sawe("tag w.sawe --offsets", stdin='=1+1 "a bank é漢 𝑎').out
    assert [row[3] for row in csv.reader(io.StringIO(output), delimiter="\t")] == [
        "text",
        "'=1+1",
        '"a',
        "bank",
        "é漢",
        "𝑎",
    ]
    output = sawe("tag w.sawe --json", stdin="\x1b[2J\x9b").out
    assert (output.isascii(), json.loads(output)["text"]) == (True, "\x1b[2J\x9b")


def test_a_terminal_gets_no_escapes(sawe, sentences, monkeypatch):
    fit(Texts(sentences), tokenizer="whitespace").save("w.sawe")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert sawe("tag w.sawe", stdin="\x1b[2J").out == " [2J\n"


def test_bad_and_empty_input(sawe):
    sawe("tag m.sawe", stdin=b"a\r\nb\ncaf\xe9 x\n").fails(1, "standard input, line 3", "--encoding cp1252")
    sawe("tag m.sawe", stdin=b"a\nb\0").fails(1, "line 2", "--encoding utf-16")
    sawe("tag m.sawe absent.txt").fails(1, "absent.txt")
    sawe("tag c.txt m.sawe").fails(1, "not a sawe model")
    assert sawe("tag m.sawe") == (0, "", "")
    assert sawe("tag m.sawe --offsets").out.count("\n") == 1


def test_a_long_line_takes_constant_memory(monkeypatch):
    monkeypatch.setattr(passages, "CHUNK", 1000)
    tracemalloc.start()
    n_passages = sum(1 for _ in passages.passages("word " * 200 for _ in range(2000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert n_passages > 500
    assert peak < 200_000


def test_each_line_is_answered_before_the_next_and_a_closed_pipe_is_quiet(model, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, text=True, **pipes) as process:
        for line in (RIVER, "", MONEY, "bank"):
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline().split() == next(model.tag([line]))
        process.stdout.close()
        print(RIVER, file=process.stdin, flush=True)
        assert (process.stderr.read(), process.wait()) == ("", 141)


def test_output_appended_to_the_input_is_refused(here):
    with open("c.txt", "ab") as file:
        done = subprocess.run(
            [*COMMAND, "c.txt"], stdout=file, stderr=subprocess.PIPE, timeout=20, check=False
        )
    assert done.returncode == 2


def test_rows_of_a_folder_cite_their_files(sawe, here):
    (here / "texts").mkdir()
    texts = {str(Path("texts", name)): text for name, text in (("a.txt", TEXT), ("b c.txt", MONEY))}
    for name, text in texts.items():
        (here / name).write_bytes(text.encode())
    assert sawe("tag m.sawe texts --offsets -o t.tsv") == (0, "", "")
    with open("t.tsv", encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    objects = list(map(json.loads, sawe("tag m.sawe --json", *texts).out.splitlines()))
    for rows in (table, objects):
        assert len(rows) == sum(len(WORDS(text)) for text in texts.values())
        assert all(texts[row["file"]][int(row["start"]) : int(row["end"])] == row["text"] for row in rows)
        assert int(rows[-1]["line"]) == 1


def test_markup_and_wrapped_lines_keep_their_offsets_and_lines(sawe, here, model):
    text = f"<html><body>\r\n<p>{RIVER.replace(' Bank', '\r\n<b>Bank</b>')}</p>\r\n<p>{MONEY}</p>"
    (here / "t.html").write_bytes(text.encode())
    rows = list(map(json.loads, sawe("tag m.sawe t.html --json").out.splitlines()))
    assert [row["key"] for row in rows] == [key for line in model.tag([RIVER, MONEY]) for key in line]
    assert all(text[row["start"] : row["end"]] == row["text"] for row in rows)
    assert [row["line"] for row in rows] == [2] * 4 + [3] * 5 + [4] * 9
    assert [len(line.split()) for line in sawe("tag m.sawe t.html").out.splitlines()] == [0, 4, 5, 9]


def test_only_the_named_column_of_a_table_is_tagged(sawe, here, model):
    (here / "t.csv").write_text(f'id,text\nbass,"{RIVER}"\n2,\n')
    sawe("tag m.sawe t.csv").fails(2, "--column")
    assert sawe("tag m.sawe t.csv --column text").out == " ".join(next(model.tag([RIVER]))) + "\n\n"
