"""A column of CSV, TSV or JSON Lines as a corpus."""

import gzip
import json

import pytest

from sawe import SenseWord2Vec
from sawe.corpus.numbered import Corpus
from sawe.corpus.reading import Reading
from sawe.corpus.tables import Table
from sawe.corpus.tokenizers import WORDS

RECORDS = [("Café, then\nthe bank", "1990"), ("", "1990"), ('a "b"', "1991")]
CSV = 'id,text,year\n1,"Café, then\nthe bank",1990\n2,,1990\n3,"a ""b""",1991\n'
JSON_LINES = "".join(json.dumps({"text": text or None, "year": int(year)}) + "\n" for text, year in RECORDS)


@pytest.fixture
def table(tmp_path):
    def write(name, content, **options):
        data = content.encode(options.get("encoding", "utf-8"))
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return Table(tmp_path / name, "text", **{"group": "year", **options})

    return write


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", CSV, {}),
        ("a.csv.gz", CSV, {}),
        ("a.csv", "\ufeff" + CSV.replace("\n", "\r\n"), {}),
        ("a.csv", CSV.replace("\n", "\r"), {}),
        ("a.csv", f"\n,,\n{CSV},,\n\n", {}),
        ("a.csv", CSV.replace("id,text,year", "id, text , year,").replace("1991", "1991,,"), {}),
        ("a.csv", CSV, {"encoding": "cp1252"}),
        ("a.csv", CSV.replace(",", ";").replace("; ", ", "), {"delimiter": ";"}),
        ("a.TSV", CSV.replace(",", "\t").replace("\t ", ", "), {}),
        ("a.tsv", CSV, {"delimiter": ","}),
        ("a.jsonl", JSON_LINES, {}),
        ("a.ndjson.gz", f"\ufeff{JSON_LINES}\n", {}),
    ],
)
def test_every_form_gives_the_same_records(table, name, content, options):
    assert list(table(name, content, **options).records()) == RECORDS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id;text;year\n1;a;2\n", r"a.csv, line 1: .*no column 'text'.*delimiter=';'"),
        ("a.csv", f"Speeches,,\n{CSV}", "a.csv, line 1: .*'Speeches'.*delete any title"),
        ("a.csv", "text,text,year\n", "line 1: 2 columns are named 'text'"),
        ("a.csv", f"{CSV}4,one, two,1992\n", "line 6: the row has 4 fields .*quote"),
        ("a.csv", f"{CSV}4,one\n", "line 6: the row has 2 fields"),
        ("a.csv", f'{CSV}4,"one,1992\n5,two,1993\n', "line 6: .*quotes are closed"),
        ("a.tsv", 'text\tyear\n"Go," he said\t1\n', "line 2: .*quotes=False"),
        ("a.json", '[\n{"text": "a"}\n]', "a.json, line 1: .*one whole object on each line"),
        ("a.jsonl", "[" * 100_000, "line 1: .*not a JSON object"),
        ("a.jsonl", JSON_LINES + '{"body": "a"}', r"line 4: .*no field 'text' among \['body'\]"),
        ("a.jsonl", '{"text": ["a"], "year": 1}', "line 1: .*holds strings"),
    ],
    ids=lambda value: value[:12],
)
def test_errors_name_file_line_and_remedy(table, name, content, message):
    with pytest.raises(ValueError, match=message):
        list(table(name, content).records())


def test_quotes_can_be_ordinary_characters(table):
    plain = table("a.tsv", 'text\tyear\n"Go," he said\t1\n', quotes=False)
    assert list(plain.records()) == [('"Go," he said', "1")]


def test_huge_field(table):
    text = "word " * 500_000
    assert list(table("a.csv", f'text\n"{text}"\n', group=None).records()) == [(text, None)]


def test_folder_of_tables_is_a_corpus_whose_documents_are_groups_or_files(table, tmp_path):
    table("a.csv", CSV), table("b.jsonl", JSON_LINES), table("empty.csv", "")
    for group, documents in [("year", ["1990", "1991"] * 2), (None, ["a.csv", "b.jsonl"])]:
        corpus = Corpus(Table(tmp_path, "text", group=group), Reading(WORDS))
        assert corpus.words == ["café", "then", "the", "bank", "a", "b"]
        assert (corpus.n_tokens, corpus.n_lines) == (12, 6)
        assert [piece.document for piece in corpus.pieces] == documents


def test_delimiter_is_one_character():
    with pytest.raises(ValueError, match="one character"):
        Table("a.csv", "text", delimiter="\\t")


def test_an_encoding_given_to_the_model_is_not_ignored(table):
    with pytest.raises(ValueError, match=r"Table\(..., encoding='cp1252'\)"):
        SenseWord2Vec(table("a.csv", CSV), encoding="cp1252")
    assert SenseWord2Vec(table("a.csv", CSV, encoding="windows-1252"), encoding="cp1252").encoding == "cp1252"
