"""The labels that put documents into groups: as given, from folders, or from a table of metadata."""

import os
import re
from collections.abc import Hashable, Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from sawe.analysis.sheets import delimiter_of
from sawe.corpus.tables import Table
from sawe.files.atomic import StrPath
from sawe.files.streams import extension_of, name_of
from sawe.support.checks import whole_number
from sawe.support.messages import Message, Option

type FileLabels = Mapping[Any, Any]  # by a file's path or name, with or without its extension

_MISSING = ("None", "nan", "<NA>", "NaT")  # how Python, numpy and pandas print a missing value
_WHOLE = re.compile(r"(-?\d{1,18})(\.0+)?")
_NUMBER_OR_BIN = re.compile(r"(-?\d{1,18}(?:\.\d+)?)|(-\d{1,18})--?\d+")


def read_metadata(path: StrPath, column: str, file_column: str = "file", **options: Any) -> dict[str, Any]:
    """The value in `column` for each file that a table names. The `options` are those of `Table`."""
    labels: dict[str, Any] = {}
    options.setdefault("delimiter", delimiter_of(path, options.get("encoding", "utf-8")))
    for file, label in Table(path, file_column, group=column, **options).records():
        if labels.setdefault(file.strip(), label) != label:
            raise ValueError(f"{name_of(path)} gives {file!r} two values of {column!r}; keep one of the rows")
    return labels


class FileLabeller:
    """Finds a file's label by the longest end of its path that `labels` has."""

    def __init__(self, labels: FileLabels) -> None:
        self._labels = {PurePosixPath(_slashed(name)).parts: label for name, label in labels.items()}
        ends: dict[tuple[str, ...], list[Any]] = {}
        for parts, label in self._labels.items():
            for start in range(1, len(parts)):
                ends.setdefault(parts[start:], []).append(label)
        self._labels = {end: own[0] for end, own in ends.items() if len(own) == 1} | self._labels

    def __call__(self, file: str) -> Any:
        *folders, name = parts = PurePosixPath(_slashed(file) or "?").parts
        for start in range(len(parts)):
            for last in (name, without_extension(name)):
                if (end := (*folders[start:], last)) in self._labels:
                    return self._labels[end]
        leave = t"leave the file out with {Option('exclude', name)}"
        raise ValueError(
            Message(f"no label is given for {file}", "add its name, if need be with none", leave)
        )


def check_bin(width: int | None) -> int | None:
    """How many whole numbers make one group."""
    return None if width is None else whole_number("bin", width, 1, 2**62)


def top_of(name: str) -> str:
    """The folder directly within the corpus that holds a file, or else the file's own name."""
    first, is_folder, _ = name.partition("/")
    return first if is_folder else without_extension(first)


def without_extension(name: str) -> str:
    """Also without that of its compression."""
    return name.partition(extension_of(name) or "/")[0]


def plain(label: Any, width: int | None = None) -> Any:
    """As a Python value, None if it is missing; with a `width`, as a range such as "1990-1999"."""
    if not isinstance(label, Hashable):
        raise TypeError(f"a label is a single value, such as a year or a name, not {label!r:.80}")
    if not label.strip() if isinstance(label, str) else str(label) in _MISSING:
        return None
    if width is not None:
        if not (whole := _WHOLE.fullmatch(str(label).strip())):
            problem = t"{Option('bin')} needs labels that are whole numbers, not {label!r:.80}"
            raise ValueError(Message(problem))
        first = int(whole[1]) // width * width
        return f"{first}-{first + width - 1}" if width > 1 else str(first)
    if isinstance(label, str):
        return str(label)
    return label.item() if isinstance(label, np.number | np.bool_) else label


def value_of(label: Any) -> Any:
    """The same for 1990, 1990.0, "1990" and "1990.0", as tables with a missing value write them."""
    whole = _WHOLE.fullmatch(label.strip()) if isinstance(label, str) else None
    if whole and str(int(whole[1])) == whole[1]:
        return int(whole[1])
    return label.strip() if isinstance(label, str) else label


def in_order(labels: Iterable[Any]) -> list[Any]:
    """Numbers in text sort as numbers. Labels that cannot be compared stay in order of appearance."""
    labels = list(labels)
    given = [label for label in labels if label is not None]
    last = [None] * (len(labels) - len(given))
    if all(isinstance(label, str) for label in given):
        return sorted(given, key=_natural) + last
    try:
        return sorted(given) + last
    except TypeError:
        return given + last


def _natural(label: str) -> list[Any]:
    if number := _NUMBER_OR_BIN.fullmatch(label):
        return ["", float(number[1] or number[2]), ""]
    return [int(part) if i % 2 else part.lower() for i, part in enumerate(re.split(r"(\d{1,18})", label))]


def _slashed(path: object) -> str:
    return (os.fspath(path) if isinstance(path, os.PathLike) else str(path)).replace("\\", "/")
