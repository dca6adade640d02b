"""Cuts a stream of text into batches to tag: as it arrives, in constant memory, with its offsets."""

import codecs
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sawe.corpus.files import TextFile
from sawe.corpus.tokenizers import BuiltInTokenizer
from sawe.files.text import TextDecodeError
from sawe.support.arrays import Counts

CHUNK = 1 << 18  # bytes read at once, and the characters from which a line is tagged in parts


class Passage(NamedTuple):
    """Whole lines, or a part of a long one. Tokens outside `own` are context, answered in another passage."""

    text: str  # each line ends in "\n" unless it goes on; CRLF has become " \n", so offsets hold
    start: int  # the offset of `text` in the input
    line: int  # the number of its first line
    own: slice


def read_text(source: TextFile) -> Iterator[str]:
    """Whatever text has arrived, without waiting for more. Its length and byte-order mark are kept."""
    name, encoding = source.path, source.encoding
    decoder = codecs.getincrementaldecoder(encoding)()
    line, held, has_ended = 1, "", False
    file: Any
    with source.open_binary() as file:
        while not has_ended:
            data = file.read1(CHUNK)
            has_ended = not data
            try:
                text = held + decoder.decode(data, has_ended)
            except UnicodeDecodeError as error:
                before = _with_newlines(held + error.object[: error.start].decode(error.encoding, "replace"))
                raise TextDecodeError.at(
                    f"{name}, line {line + before.count(chr(10))}", error, encoding
                ) from None
            held = "\r" if text.endswith("\r") and not has_ended else ""  # it may be half of a CRLF
            text = _with_newlines(text.removesuffix(held))
            if (null := text.find("\0")) >= 0:
                line += text.count("\n", 0, null)
                raise TextDecodeError.zero_byte(f"{name}, line {line}")
            line += text.count("\n")
            yield text


def passages(chunks: Iterator[str], tokenizer: BuiltInTokenizer, reach: int) -> Iterator[Passage]:
    """Parts of a long line overlap by `reach` tokens, so that each token keeps its whole context."""
    held, start, line, n_answered, enough = "", 0, 1, 0, CHUNK
    for chunk in chunks:
        held += chunk
        if "\n" in chunk:
            cut = held.rfind("\n") + 1
            yield Passage(held[:cut], start, line, slice(n_answered, None))
            held, start, line, n_answered = held[cut:], start + cut, line + chunk.count("\n"), 0
            enough = CHUNK
        if len(held) >= enough:
            spans = token_spans(held, tokenizer)
            stop = len(spans) - reach - 1  # the last token may be incomplete
            if stop > max(n_answered, reach):
                yield Passage(held, start, line, slice(n_answered, stop))
                cut = int(spans[stop - reach, 0])
                held, start, n_answered = held[cut:], start + cut, reach
            enough = max(CHUNK, 2 * len(held))
    if held:
        yield Passage(held + "\n", start, line, slice(n_answered, None))


def token_spans(text: str, tokenizer: BuiltInTokenizer) -> Counts:
    """The start and end of each token."""
    spans = tokenizer.scanner.spans(text)
    return spans[np.flatnonzero(spans[:, 1] > spans[:, 0])]


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
