"""Readers of the benchmarks' files: lines of fields with tabs between them."""

import math
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sawe.files.atomic import StrPath
from sawe.files.text import open_text
from sawe.vectors.evaluation import number_or_nan, unexpected_line, unquoted

_INDUCTION_COLUMNS = ("item", "word", "sense", "left", "right")
_MARKED = re.compile(r"(.*?)<b>.*?</b>(.*)")
_POSITIONS = re.compile(r"(\d{1,9})-(\d{1,9})")


class Use(NamedTuple):
    """The form to look up, and the text to each side of where it stands."""

    left: str
    word: str
    right: str


class Line(NamedTuple):
    """A line that is not blank, without any empty fields at its end."""

    path: StrPath
    number: int
    fields: list[str]

    def refusal(self, expected: str, culprit: str | None = None) -> ValueError:
        """The error for this line, or for one field of it."""
        return unexpected_line(
            self.path, self.number, "\t".join(self.fields) if culprit is None else culprit, expected
        )


def read_scws(path: StrPath, encoding: str) -> list[tuple[Use, Use, float]]:
    """Each pair of uses with its mean rating."""
    pairs = []
    for line in _lines(path, encoding):
        if len(line.fields) < 8:
            raise line.refusal("an id, word, POS, word, POS, two contexts and a rating, with tabs between")
        uses = []
        for word, context in ((line.fields[1], line.fields[5]), (line.fields[3], line.fields[6])):
            if not word or (marked := _MARKED.fullmatch(context)) is None:
                raise line.refusal("a word, and a context that marks it as <b> word </b>", context)
            uses.append(Use(marked[1], word, marked[2]))
        if not math.isfinite(rating := number_or_nan(line.fields[7])):
            raise line.refusal("a rating such as 7.5", line.fields[7])
        pairs.append((uses[0], uses[1], rating))
    return pairs


def read_induction(path: StrPath, encoding: str) -> dict[str, list[tuple[Use, str]]]:
    """For each item, its uses with their true senses."""
    lines = _lines(path, encoding)
    header = next(lines)
    names = [name.lower() for name in header.fields]
    if any(names.count(name) != 1 for name in _INDUCTION_COLUMNS):
        raise header.refusal(f"a header with each of {', '.join(_INDUCTION_COLUMNS)} once, and tabs between")
    places = [names.index(name) for name in _INDUCTION_COLUMNS]
    items: dict[str, list[tuple[Use, str]]] = {}
    for line in lines:
        fields = line.fields + [""] * len(names)
        item, word, sense, left, right = (fields[place] for place in places)
        if line.fields == header.fields:  # of a file that was joined to this one
            continue
        if len(line.fields) > len(names) or not (item and word and sense):
            raise line.refusal(f"the header's {len(names)} fields, with item, word and sense filled in")
        items.setdefault(item, []).append((Use(left, word, right), sense))
    return items


def find_wic_files(path: StrPath) -> list[tuple[Path, Path]]:
    """Data and gold files: those in a folder, or this data file and the gold file beside it."""
    given = Path(path).expanduser()
    given.stat()  # names a path that is missing
    pairs = [
        (data, data.with_name("gold".join(data.name.rsplit("data", 1))))
        for data in (sorted(given.glob("[!.]*data*")) if given.is_dir() else [given])
        if "data" in data.name
    ]
    if not (scored := [pair for pair in pairs if pair[1].exists()]):  # the published test part has no gold
        raise FileNotFoundError(
            f"{given}: expected a file named like dev.data.txt with dev.gold.txt beside it, or their folder"
        )
    return scored


def read_wic(data: StrPath, gold: StrPath, encoding: str) -> list[tuple[Use, Use, str, bool]]:
    """Each pair of uses, with its part of speech and whether the sense is the same."""
    lines, answers = list(_lines(data, encoding)), list(_lines(gold, encoding))
    pairs = []
    for line, answer in zip(lines, answers, strict=False):
        if len(line.fields) != 5 or (positions := _POSITIONS.fullmatch(line.fields[2])) is None:
            raise line.refusal("a word, POS, positions such as 2-0 and two sentences, with tabs between")
        if (verdict := "\t".join(answer.fields).upper()) not in ("T", "F", "TRUE", "FALSE"):
            raise answer.refusal("T or F")
        uses = []
        for position, sentence in zip(map(int, positions.groups()), line.fields[3:], strict=True):
            if position >= len(tokens := sentence.split()):
                raise line.refusal(
                    f"a sentence with a token at position {position}, counted from 0", sentence
                )
            uses.append(Use(" ".join(tokens[:position]), line.fields[0], " ".join(tokens[position + 1 :])))
        pairs.append((uses[0], uses[1], line.fields[1], verdict[0] == "T"))
    if len(lines) != len(answers):
        raise ValueError(
            f"{os.fspath(data)} has {len(lines):,} pairs and {os.fspath(gold)} has {len(answers):,} answers; "
            "give one answer for each pair"
        )
    return pairs


def read_words(path: StrPath, encoding: str) -> list[str]:
    """The different words of a list that has one on each line."""
    words = []
    for line in _lines(path, encoding):
        if len(line.fields) > 1 or len(line.fields[0].split()) > 1:
            raise line.refusal("one word")
        words.append(line.fields[0])
    return list(dict.fromkeys(words))


def _lines(path: StrPath, encoding: str) -> Iterator[Line]:
    """At least one line. The published files have no quoting, but a spreadsheet adds it."""
    is_empty = True
    with open_text(path, encoding) as file:
        for number, text in enumerate(file, 1):
            text = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
            fields = [unquoted(field.strip()).strip() for field in text.split("\t")]
            while fields and not fields[-1]:
                fields.pop()
            if fields:
                is_empty = False
                yield Line(path, number, fields)
    if is_empty:
        raise ValueError(f"{os.fspath(path)} is empty")
