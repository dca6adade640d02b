"""Files as people save them give the clean result, or an error that names file, line and remedy."""

import bz2
import gzip
import io
import lzma
import os
import random
import tempfile
import tracemalloc
from dataclasses import replace

import numpy as np
import psutil
import pytest

from sawe import LineSentence, PathLineSentences, Text8Corpus, Texts, Word2Vec
from sawe.corpus import spill, text_files
from sawe.corpus.files import Files
from sawe.corpus.numbered import BREAK, UNKNOWN, Corpus
from sawe.corpus.reading import Reading
from sawe.corpus.tokenizers import WHITESPACE, WORDS

CLEAN = "the café\nthe bank\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "text.txt"


def spelled(corpus):
    """The corpus as text again."""
    forms = [corpus.forms[number] for number in corpus.numbers(0, len(corpus))]
    return "".join("\n" if form is None else f"{corpus.reading.word_of(form)} " for form in forms)


@pytest.mark.parametrize("tokenizer", [WORDS, WHITESPACE], ids=["words", "whitespace"])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        "\ufeffthe café\n\ufeffthe bank\n",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace(" ", " \t\u3000"),
        "\n \n" + CLEAN.replace("\n", "\n\n\t\n"),
        CLEAN.rstrip(),
    ],
)
def test_spacing_and_marks_change_nothing(path, text, tokenizer):
    path.write_bytes(text.encode())
    corpus = Corpus(path, Reading(tokenizer))
    assert spelled(corpus) == "the café \nthe bank \n"
    assert corpus.fingerprint() == Corpus(Texts([CLEAN]), Reading(tokenizer)).fingerprint()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Café, cafe\u0301; CAFE\u0301", ["café"]),
        ("Привет, мир! МИР", ["привет", "мир"]),
        ("हिन्दी भाषा। हिन्दी", ["हिन्दी", "भाषा"]),
        ("good🙂day ❤️ 👩‍👩‍👧", ["good", "day"]),
    ],
)
def test_words_in_any_script(path, text, words):
    path.write_bytes(text.encode())
    assert Corpus(path, Reading(WORDS)).words == words
    assert Corpus(path, Reading(WHITESPACE)).words == list(dict.fromkeys(text.split()))


@pytest.mark.parametrize(("extension", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compression(tmp_path, extension, module):
    path = tmp_path / f"text.{extension}"
    path.write_bytes(module.compress(CLEAN.encode()))
    assert Corpus(path, Reading(WORDS)).words == ["the", "café", "bank"]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"text.{extension}, line .*cut short"):
        Corpus(path, Reading(WORDS))


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 2)])
def test_other_encodings_are_named_not_guessed(path, encoding, line):
    path.write_bytes("the bank\nthe café\n".encode(encoding))
    with pytest.raises(ValueError, match=f"text.txt, line {line}: .*encoding="):
        Corpus(path, Reading(WORDS))
    assert Corpus(Files(path, encoding), Reading(WORDS)).words == ["the", "bank", "café"]
    assert list(LineSentence(path, encoding=encoding)) == [["the", "bank"], ["the", "café"]]


def test_open_file_in_another_encoding():
    with pytest.raises(ValueError, match="the open file: .*encoding="):
        list(LineSentence(io.BytesIO(CLEAN.encode("cp1252"))))


def test_folder_is_read_in_order_without_hidden_files(tmp_path):
    files = {
        "b.txt": b"b",
        "a/z.txt": b"a",
        "empty": b"",
        ".DS_Store": b"\0",
        ".git/x": b"x",
        "Thumbs.db": b"\0",
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    corpus = Corpus(tmp_path, Reading(WORDS))
    assert spelled(corpus) == "a \nb \n"
    assert {piece.document for piece in corpus.pieces} == {"a/z.txt", "b.txt"}
    assert list(PathLineSentences(tmp_path)) == [["b"]]


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", b"SQLite format 3\0\1\2"])
def test_binary_file_in_a_folder_is_named(tmp_path, data):
    (tmp_path / "stray").write_bytes(data)
    (tmp_path / "text").write_text("a")
    with pytest.raises(ValueError, match="stray, line 1: .*exclude=..stray"):
        Corpus(tmp_path, Reading(WORDS))


def test_missing_file_and_home_folder(path, monkeypatch):
    monkeypatch.setenv("HOME", str(path.parent))
    monkeypatch.setenv("USERPROFILE", str(path.parent))
    with pytest.raises(FileNotFoundError, match="no file or folder .*text.txt"):
        Corpus("~/text.txt", Reading(WORDS))
    path.write_text("a")
    assert Corpus(["~/text.txt", path], Reading(WORDS)).n_tokens == 1


def test_line_of_100_megabytes_takes_bounded_memory(path, monkeypatch):
    monkeypatch.setattr(spill, "MEMORY_LIMIT", 1 << 20)
    with path.open("w") as file:
        file.writelines(["riverbank " * 100_000] * 100)
    tracemalloc.start()
    try:
        corpus = Corpus(path, Reading(WORDS))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        path.unlink()
    assert (corpus.words, corpus.n_tokens, corpus.n_lines) == (["riverbank"], 10_000_000, 1)
    assert peak < 25e6


@pytest.mark.parametrize("seed", range(30))
def test_readers_agree_with_their_definition_wherever_pieces_end(path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(text_files, "PIECE_SIZE", rng.choice([1, 7, 50, 1000]))
    text = "".join(rng.choices(["a", "é", " ", "\n"], [5, 5, 5, 1], k=300))
    path.write_bytes(text.encode())
    longest, limit = rng.choice([1, 2, 5, 100]), rng.choice([None, 0, 3])

    def chunks(lines):
        runs = map(str.split, lines)
        return [run[i : i + longest] for run in runs for i in range(0, len(run), longest)]

    by_line = chunks(text.split("\n")[:limit])
    for reader, expected in [
        (LineSentence(path, longest, limit), by_line),
        (LineSentence(io.BytesIO(text.encode()), longest, limit), by_line),
        (LineSentence(io.StringIO(text), longest, limit), by_line),
        (PathLineSentences(path.parent, longest, limit), by_line),
        (Text8Corpus(path, longest), chunks([text])),
    ]:
        assert list(reader) == expected
        assert spelled(Corpus(reader, Reading(WORDS))) == spelled(Corpus(expected, Reading(WORDS)))
    assert spelled(Corpus(path, Reading(WHITESPACE))) == spelled(Corpus(LineSentence(path), Reading(WORDS)))


def test_a_subclass_that_rewrites_sentences_is_not_bypassed(path):
    class Shouting(LineSentence):
        def __iter__(self):
            return ([word.upper() for word in sentence] for sentence in super().__iter__())

    path.write_text("a b")
    assert Corpus(Shouting(path), Reading(WHITESPACE)).words == ["A", "B"]


def test_ids_mark_unknown_words_and_both_ends():
    text = Corpus([["a", "b"], ["a"]], Reading(WHITESPACE)).in_vocabulary({"z": 0, "a": 1})
    assert text.read(-1, 6).tolist() == [BREAK, 1, UNKNOWN, BREAK, 1, BREAK, BREAK]
    assert text.counts.tolist() == [0, 2]


@pytest.mark.parametrize("workers", [1, 3])
def test_any_alphabet_is_numbered_alike_on_any_threads_and_from_lists(workers):
    chance, letters = random.Random(0), "ab" * 99 + "".join(map(chr, [*range(0xE0, 0x200), 0x1D44E]))
    words = ["".join(chance.choices(letters, k=chance.randint(1, 13))) for _ in range(3000)]
    lines = [chance.choices(words, k=chance.choice([1, 70, 300])) for _ in range(120)]
    tokens = [token for line in lines for token in (*line, None)]
    for source in (Texts([f"\n{' '.join(line)}\n" for line in lines], range(120)), lines):
        corpus = Corpus(source, Reading(WHITESPACE), workers=workers)
        assert [corpus.forms[number] for number in corpus.numbers(0, len(corpus))] == tokens
        assert corpus.words == [word for word in dict.fromkeys(tokens) if word]


def test_hidden_positions_read_as_breaks():
    text = Corpus([["a"] * 40], Reading(WHITESPACE)).in_own_words()
    is_hidden = np.arange(41) % 19 < 3
    text, expected = replace(text, hidden=np.packbits(is_hidden)), np.where(is_hidden, BREAK, 0)
    for start, stop in [(0, 41), (1, 20), (21, 39), (9, 9)]:
        assert text.read(start, stop).tolist() == expected[start:stop].tolist()


@pytest.mark.parametrize("has_pread", [True, False])
def test_spilled_corpus_is_the_same_and_leaves_no_file(tmp_path, monkeypatch, has_pread):
    if not has_pread:
        monkeypatch.delattr(os, "pread", raising=False)
    texts = [f"Line {number} of many" for number in range(3000)]
    in_memory = Corpus(Texts(texts, texts), Reading(WORDS))
    monkeypatch.setattr(spill, "MEMORY_LIMIT", 1000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    n_open = psutil.Process().num_fds if os.name == "posix" else psutil.Process().num_handles
    before = n_open()
    spilled = Corpus(Texts(texts, texts), Reading(WORDS), keep_wording=True)
    assert n_open() == before + 2
    for start, stop in [(0, len(spilled)), (1025, 9000), (14_990, 20_000), (20_000, 20_001)]:
        assert spilled.numbers(start, stop).tolist() == in_memory.numbers(start, stop).tolist()
    assert [spilled.wording(piece)[0] for piece in spilled.pieces] == [f"{text}\n" for text in texts]
    del spilled
    assert n_open() == before
    assert not list(tmp_path.iterdir())


def test_no_room_to_spill_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr(spill, "MEMORY_LIMIT", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(OSError, match="set TMPDIR"):
        Corpus([["a"]], Reading(WHITESPACE))


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for year in ("1900", "2000"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "a.txt").write_text("some words")
    pieces = Corpus([tmp_path, tmp_path / "1900" / "a.txt"], Reading(WORDS)).pieces
    assert list(dict.fromkeys(piece.document for piece in pieces)) == ["1900/a.txt", "2000/a.txt"]


def test_a_folder_is_read_without_saved_models_and_its_tables_are_refused(tmp_path):
    (tmp_path / "a.txt").write_text("some words")
    Word2Vec(tmp_path, min_count=1).save(tmp_path / "model.sawe")
    assert Corpus(tmp_path, Reading(WORDS)).words == ["some", "words"]
    (tmp_path / "b.csv").write_text("id,text\n1,more words")
    with pytest.raises(ValueError, match="b.csv is a table.*; read its text with sawe.Table"):
        Corpus(tmp_path, Reading(WORDS))
    with pytest.raises(ValueError, match="sawe.Table"):
        Word2Vec(tmp_path / "b.csv")
    assert Word2Vec(corpus_file=tmp_path / "b.csv", min_count=1).corpus_total_words == 3
