"""Cuts a stream of text into batches to tag: as it arrives, in constant memory, with its offsets."""

import codecs
from collections.abc import Iterator
from typing import Any, NamedTuple

from sawe.corpus._text import count
from sawe.corpus.files import TextFile
from sawe.corpus.layout import with_newlines
from sawe.corpus.text_files import paragraph_end
from sawe.files.text import TextDecodeError

CHUNK = 1 << 18  # bytes read at once, and the characters from which a line is tagged in parts
OVERLAP = 4096  # characters


class Passage(NamedTuple):
    """Whole lines, or a part of a long one. Tokens that start outside `own` are answered in another."""

    text: str  # each line ends in "\n" unless it goes on; CRLF has become " \n", so offsets hold
    start: int  # the offset of `text` in the input
    line: int  # the number of its first line
    own: range
    marked: str | None = None  # the same without its markup, if it has any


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
                before = with_newlines(held + error.object[: error.start].decode(error.encoding, "replace"))
                raise TextDecodeError.at(
                    f"{name}, line {line + before.count(chr(10))}", error, encoding
                ) from None
            held = "\r" if text.endswith("\r") and not has_ended else ""  # it may be half of a CRLF
            text = with_newlines(text.removesuffix(held))
            if count(text, "\0"):
                line += text.count("\n", 0, text.find("\0"))
                raise TextDecodeError.zero_byte(f"{name}, line {line}")
            line += count(text, "\n")
            yield text


def passages(chunks: Iterator[str]) -> Iterator[Passage]:
    """Parts of a long line overlap, so that each token keeps its whole context."""
    held, start, line, answered = "", 0, 1, 0
    for chunk in chunks:
        held += chunk
        # Whole lines are answered at once. After part of a line, more is sure to follow.
        if "\n" in held and (held.endswith("\n") or len(held) > CHUNK // 2):
            cut = len(held) if held.endswith("\n") and len(chunk) < CHUNK else paragraph_end(held)
            yield Passage(held[:cut], start, line, range(answered, cut))
            held, start, line = held[cut:], start + cut, line + count(held[:cut], "\n")
            answered = 0
        if len(held) >= CHUNK + 2 * OVERLAP and "\n" not in held:
            stop = len(held) - OVERLAP
            yield Passage(held, start, line, range(answered, stop))
            held, start, answered = held[stop - OVERLAP :], start + stop - OVERLAP, OVERLAP
    if held:
        yield Passage(held.removesuffix("\n") + "\n", start, line, range(answered, len(held)))
