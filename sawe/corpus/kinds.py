"""Tells what is not prose, so that it is never taken for a corpus unnoticed. It decides no way of reading."""

import csv
import io
import json
import os
import re
from contextlib import suppress
from itertools import islice

from sawe.files.archive import is_archive
from sawe.files.streams import CompressionError, extension_of, open_binary
from sawe.progress import logger

JSON_LINES = (".jsonl", ".ndjson", ".json")
TAB_SEPARATED = (".tsv", ".tab")
TABLES = (".csv", *TAB_SEPARATED, *JSON_LINES)
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
DOCUMENTS = (".docx", ".doc", ".odt", ".rtf", ".pdf", ".epub", ".pages")
MARKUP = (".html", ".htm", ".xhtml", ".xml")

_START = 1 << 12  # bytes in which sawe's output shows what it is
_OUTPUTS = {
    "a report": r'\s*<!doctype html>.*<meta name="generator" content="sawe ',
    "a plot": r'<svg xmlns="[^"]*" [^>]*class="tex2jax_ignore mathjax_ignore">',
    # A spreadsheet that saves one again drops the quotes, and may change the delimiter.
    "a list of senses": r'"?key\W+word\W+number\W+name\W+count\W+share\W|\[\s*\{"key": "[^\n]*#\d+", "',
    "tagged text": r'(file\W)?line\Wstart\Wend\Wtext\Wkey\W|\{[^\n]*"end": \d+, "text": "[^\n]*", "key": ',
    # word2vec's header, and a key before decimals or before bytes that no text has.
    "a file of vectors": r"\d+ \d+\r?\n\S+ (-?\d+\.\d\S*\s-?\d+\.\d|.{0,400}[\x00-\x08\x0e-\x19])",
}
_SENSE_KEY = re.compile(r"\S#\d+(?!\S)")

_SAMPLE, _N_ROWS = 1 << 16, 50  # the characters and rows in which a table is looked for
_MOST_TITLES = 2
_COLUMN_NAME = re.compile(r"(\S{1,30} ){0,3}\S{0,30}(?<![.!?])")


def is_sawe_file(path: str) -> bool:
    """Whether `path` is a model, its examples or a checkpoint. A pipe is not looked into."""
    return os.path.isfile(path) and is_archive(path)


def belongs_to_corpus(path: str) -> bool:
    """For a file found in a folder. sawe's own output does not; what is not prose is refused."""
    if kind := kind_of_output(path):
        logger.warning("leaving out %s, which is %s", path, kind)
        return False
    refuse_document(path)
    if extension_of(path) in TABLES:
        raise ValueError(f"{path} is a table; read its text with sawe.Table, or move it out of the folder")
    return True


def kind_of_output(path: str) -> str | None:
    """What the file is, such as "a report", if sawe writes its like. Its name plays no part."""
    if not os.path.isfile(path):  # a pipe can be read only once
        return None
    with suppress(CompressionError):  # left to the reader, which names the line
        if is_sawe_file(path):
            return "a model, its examples or a checkpoint"
        with open_binary(path) as file:
            data = file.read(_START)
        # PowerShell's > writes UTF-16.
        start = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig", "replace")
        for kind, pattern in _OUTPUTS.items():
            if re.match(pattern, start, re.DOTALL):
                return kind
        if 2 * len(_SENSE_KEY.findall(start)) > len(start.split()):
            return "tagged text"
    return None


def refuse_document(path: str) -> None:
    """Refuse a file from a word processor or a spreadsheet, for which no encoding would help."""
    if (extension := extension_of(path)) in SPREADSHEETS:
        raise ValueError(f"{path} is a spreadsheet; save it as CSV (UTF-8), and give that in its place")
    if extension in DOCUMENTS:
        raise ValueError(f"{path} is not plain text; save it as .txt (UTF-8), and give that in its place")


def is_structured(start: str) -> bool:
    """Whether a text begins as JSON or a table does."""
    return bool(fields_of(start) or is_json_array(start) or columns_of(start))


def is_json_array(start: str) -> bool:
    """Whether a text begins as a JSON array of objects."""
    return re.match(r'\s*\[\s*\{\s*"', start) is not None


def fields_of(start: str) -> list[str]:
    """The fields of a JSON object that is one of the first lines of a text."""
    for line in start.lstrip().split("\n", _MOST_TITLES + 1)[: _MOST_TITLES + 1]:
        with suppress(ValueError, RecursionError):
            if line.lstrip().startswith("{"):
                return list(json.loads(line))
    return []


def columns_of(start: str) -> tuple[str, list[str]] | None:
    """The delimiter and the header, if a text begins with short names above rows of as many fields."""
    sample = start[:_SAMPLE].replace("\0", "")  # before Python 3.11, csv refuses a zero byte
    for delimiter in filter(sample.__contains__, "\t;,|"):
        reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
        rows = list(islice((row for row in reader if any(row)), _N_ROWS))
        for place, header in enumerate(rows[: _MOST_TITLES + 1]):
            if _is_header(header, rows[place + 1 :]):
                return delimiter, header
    return None


def _is_header(cells: list[str], rows: list[list[str]]) -> bool:
    names = [cell.strip() for cell in cells if cell.strip()]
    if len(set(names)) < max(len(names), 2) or not all(map(_COLUMN_NAME.fullmatch, names)):
        return False
    widths = [len(row) for row in rows]
    if widths and widths[-1] < len(cells):  # the sample may end inside a row
        widths.pop()
    # Verse may have a comma in each of a few lines, so names of several words need more evidence.
    enough = 8 if any(" " in name for name in names) else 2
    return widths.count(len(cells)) >= max(enough, 0.9 * len(widths))
