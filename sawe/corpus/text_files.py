"""Finds the text files that paths name, and reads them in large pieces."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from sawe.corpus._text import count
from sawe.files.atomic import StrPath
from sawe.files.streams import is_url
from sawe.files.text import TextDecodeError

PIECE_SIZE = 1 << 17  # characters; a piece and its numbers then stay in the processor's cache
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


def find_files(paths: Iterable[StrPath], recursive: bool = True) -> list[str]:
    """The files that `paths` name. A folder gives its files in order of name, less the hidden ones."""
    found: list[str] = []
    for path in map(os.path.expanduser, paths):
        if os.path.isdir(path):
            entries = sorted(entry for entry in Path(path).iterdir() if not _is_hidden(entry))
            found += find_files(entry for entry in entries if recursive or not entry.is_dir())
        elif os.path.exists(path) or is_url(path):
            found.append(path)
        else:
            raise FileNotFoundError(f"there is no file or folder {path!r}")
    return found


def _is_hidden(path: Path) -> bool:
    # The names are what Windows and macOS leave in folders, and hide only on their own systems.
    return path.name.startswith(".") or path.name in ("Thumbs.db", "desktop.ini", "__MACOSX")


def read_pieces(file: IO[str], name: str, n_lines: int | None = None) -> Iterator[str]:
    """The text of `file`, or of its first `n_lines`, cut only at white space and ending in a newline."""
    held: list[str] = []
    lines_before = 0
    while lines_before != n_lines and (text := file.read(PIECE_SIZE)):
        n_breaks = count(text, "\n")
        if n_lines is not None and lines_before + n_breaks >= n_lines:
            n_breaks = n_lines - lines_before
            text = text.removesuffix(text.split("\n", n_breaks)[-1])
        if count(text, "\0"):
            line = lines_before + text.count("\n", 0, text.find("\0")) + 1
            raise TextDecodeError.zero_byte(f"{name}, line {line}")
        lines_before += n_breaks
        if len(text) < PIECE_SIZE:  # the last one, whose lines stay together
            held.append(text)
            continue
        cut = paragraph_end(text) or (found.end() if (found := _UP_TO_LAST_SPACE.match(text)) else 0)
        if cut:
            yield "".join([*held, text[:cut]])
            held.clear()
        held.append(text[cut:])
    yield "".join([*held, "\n"])


def paragraph_end(text: str) -> int:
    """Where to cut after whole lines: at a late blank line or else, if it can be, at no hyphen."""
    blank = text.rfind("\n\n", len(text) * 3 // 4)
    end = blank + 2 if blank >= 0 else text.rfind("\n") + 1
    return (text.endswith("-\n", 0, end) and text.rfind("\n", 0, end - 1) + 1) or end


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """The lines of text that comes in pieces, each without its newline."""
    held: list[str] = []
    for piece in pieces:
        *ended, rest = piece.split("\n")
        for end in ended:
            yield "".join([*held, end])
            held.clear()
        held.append(rest)
