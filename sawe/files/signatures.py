"""The marks that sawe puts at the start of its own files."""

import os
from contextlib import suppress
from io import BytesIO

from sawe.files.archive import is_archive
from sawe.files.streams import CompressionError, open_binary

MODEL, REPORT, PLOT = "a model, its examples or a checkpoint", "a report", "a plot"
_MARKS = {
    REPORT: (b"<!doctype html>", b'<meta name="generator" content="sawe '),
    PLOT: (b"<svg ", b'class="tex2jax_ignore mathjax_ignore">'),
}


def start_of(path: str) -> bytes:
    """The first bytes of a local file; none of a pipe, which can be read only once, or of a damaged one."""
    with suppress(CompressionError):
        if os.path.isfile(path):
            with open_binary(path) as file:
                return file.read(4096)
    return b""


def signed_kind(path: str) -> str | None:
    """Which of the three kinds the file is, if any."""
    if not (start := start_of(path)):
        return None
    marked = (
        kind for kind, (first, mark) in _MARKS.items() if start.lstrip().startswith(first) and mark in start
    )
    return MODEL if is_archive(BytesIO(start)) else next(marked, None)
