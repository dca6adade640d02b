"""Decides which line breaks are boundaries, and marks the others without moving any character.

Text that is ready to be cut keeps its length, so offsets and line numbers hold. It uses these marks.
"""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sawe.corpus._text import Numbering, count, line_shapes
from sawe.corpus.tokenizers import WORDS
from sawe.support.arrays import Counts, Mask, ranges

WRAP = "\x0b"  # a line ends, but not the passage
STOP = "\0"  # the passage ends, but not the line
BLANK = "\x1f"  # where markup was
GLUE, GLUED_WRAP = "\ufe00", "\u034f"  # no character, and a line's end, within a word
CHOICES = ("auto", "joined", "separate")

_WIDTHS = range(30, 200)  # at which text is wrapped
_LONGEST_SENTENCES = 250  # characters a line, on average; a paragraph is context enough
_ENOUGH_LINES = 40
_SENTENCE_ENDS = np.array(list(map(ord, ".!?…。")))
_HYPHENATED = re.compile(f"({GLUE}+){GLUED_WRAP}({GLUE}*)(\\w+)")
_LAST_WORD = re.compile(r"\w*$")
_UNSEEN = re.compile(f"[{BLANK}{GLUE}{GLUED_WRAP}]+|(?<=\\w-) *{WRAP}\\s*")
_SPACES = re.compile(rf"\s{{2,}}|{WRAP}")


def with_newlines(text: str) -> str:
    """Of the same length, with each kind of line ending as a newline."""
    return text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text


def unwrapped(text: str, lines: str) -> str:
    """`text` with the breaks marked that lie inside a passage. A word hyphenated at one is glued together."""
    text = with_newlines(text).replace(WRAP, " ").replace(GLUED_WRAP, GLUE)
    if lines == "separate":
        return text
    text = text.replace("\xad", GLUE)  # a soft hyphen
    if not 0 <= text.find("\n") < len(text) - 1 or (lines == "auto" and _has_paragraphs_for_lines(text)):
        return text
    codes = np.array([f"{text}\n"]).view(np.uint32)
    breaks, starts, ends, *_ = shapes = line_shapes(codes)
    goes_on = (shapes[4, :-1] > 0) & (shapes[4, 1:] > 0)
    if lines == "auto":
        goes_on &= _continued(text, shapes, goes_on, codes)
    if not goes_on.any():
        return text
    codes[breaks[:-1][goes_on]] = ord(WRAP)
    hyphens = np.flatnonzero(goes_on & np.isin(codes[ends[:-1] - 1], list(map(ord, f"-‐¬{GLUE}"))))
    hyphens = hyphens[
        [text[ends[i] - 2].isalpha() and text[starts[i + 1]].isalpha() for i in hyphens.tolist()]
    ]
    codes[ranges(ends[hyphens] - 1, starts[hyphens + 1] - ends[hyphens] + 1)] = ord(GLUE)
    codes[breaks[hyphens]] = ord(GLUED_WRAP)
    return str(codes[:-1].data, "utf-32-le", "surrogatepass")


def with_true_hyphens(text: str, is_word: Callable[[str], bool]) -> str:
    """Undoes the glue where it has joined two words into none, as in "well-" and "known"."""
    if GLUED_WRAP not in text:
        return text
    halves = {
        found.start(): (_LAST_WORD.findall(text, max(found.start() - 40, 0), found.start())[0], found[3])
        for found in _HYPHENATED.finditer(text)
    }
    is_whole = {start: is_word(left + right) for start, (left, right) in halves.items()}
    # Where few halves add up to words, lines were broken only at hyphens, and one known half is enough.
    enough = all if 3 * sum(is_whole.values()) >= len(is_whole) else any

    def decide(found: re.Match[str]) -> str:
        left, right = halves[found.start()]
        is_name = left[-1:].islower() and right[0].isupper()
        if not is_name and (is_whole[found.start()] or not enough(map(is_word, (left, right)))):
            return found[0]
        return "-".ljust(len(found[1])) + WRAP + " " * len(found[2]) + found[3]

    return _HYPHENATED.sub(decide, text)


def is_marked(text: str) -> bool:
    """Whether `readable` has anything to do."""
    return WRAP in text or BLANK in text or GLUED_WRAP in text or count(text, GLUE) > 0


def readable(text: str) -> str:
    """Without the marks, as it would have been written on one line."""
    return _SPACES.sub(" ", _UNSEEN.sub("", text))


def unglued(form: str) -> str:
    """`readable`, for one token."""
    return form if form.isascii() else form.replace(GLUE, "").replace(GLUED_WRAP, "")


def count_lines(text: str) -> int:
    """The line breaks of the source in marked text."""
    return count(text, "\n") + count_joined(text)


def count_joined(text: str) -> int:
    """Those of them that lie within passages."""
    return count(text, WRAP) + count(text, GLUED_WRAP)


def line_ends(text: str) -> Counts:
    """Where all its line breaks are."""
    codes = np.array([text]).view(np.uint32)
    return np.flatnonzero((codes == 10) | (codes == ord(WRAP)) | (codes == ord(GLUED_WRAP)))


def _has_paragraphs_for_lines(text: str) -> bool:
    return len(text) > _LONGEST_SENTENCES * (count(text, "\n") + 1)


def _continued(text: str, shapes: Counts, has_next: Mask, codes: NDArray[np.uint32]) -> Mask | bool:
    """Wrapped lines go on where the next word had no room. Other lines do if their words show an order."""
    breaks, starts, ends, first_lengths, n_words = shapes
    if not has_next.any():
        return False
    lengths = np.where(n_words > 0, ends - np.append(0, breaks[:-1] + 1), 0)
    width = int(np.quantile(lengths[n_words > 0], 0.9, method="higher"))
    needed, fits = lengths[:-1] + 1 + first_lengths[1:], has_next & (lengths[:-1] < 1.25 * width)
    is_full, ends_sentence = fits & (needed > width), np.isin(codes[ends[:-1] - 1], _SENTENCE_ENDS)
    is_wrapped = (
        width in _WIDTHS and is_full.sum() >= 0.4 * has_next.sum() and ends_sentence[is_full].mean() < 0.5
    )
    if is_wrapped and is_full.sum() >= 8:  # wrapping holds the length steady; a record has steady fields
        is_wrapped = _variation(n_words[:-1][is_full]) > 1.3 * _variation(lengths[:-1][is_full])
    near, middling, far, error = (
        _cohesion(text[: 1 << (15 if is_wrapped else 16)])
        if has_next.sum() >= _ENOUGH_LINES
        else (0, 0, 0, 0)
    )
    if is_wrapped and (
        near > 1.5 * far + error or far <= 3 * error
    ):  # or else they are unrelated, and cut short
        return np.asarray(is_full | (fits & (needed > 0.85 * width) & ~ends_sentence))
    return near > 1.3 * middling + 3 * error and not _is_sorted(codes[starts[n_words > 0]])


def _variation(values: Counts) -> float:
    return float(values.std() / values.mean())


def _cohesion(text: str) -> tuple[float, float, float, float]:
    """How often a word comes again in the next line, a dozen lines on, and by chance; and the error of that.

    Lines that are only sorted by topic share as much at the second distance as at the first.
    """
    numbers = Numbering().number_text(text, WORDS.scanner).astype(np.int64)
    lines, is_token = np.cumsum(numbers == 0), numbers > 0
    n_lines = int(lines.max(initial=0)) + 1
    keys = np.sort(numbers[is_token] << 32 | lines[is_token])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    counts = np.bincount(keys >> 32)[keys >> 32]
    is_telling = (counts > 1) & (counts <= max(n_lines // 8, 3))
    keys, weights = keys[is_telling], 1 / counts[is_telling]
    if not len(keys):
        return 0, 0, 0, 0

    def shared(lag: int) -> float:
        is_shared = keys.take(np.searchsorted(keys, keys + lag), mode="clip") == keys + lag
        by_line = np.bincount(keys[is_shared] & 0xFFFFFFFF, weights[is_shared])
        return float(np.minimum(by_line, 0.5).sum())  # a copy of a line says no more than one rare word

    far = float((1 - weights).sum()) / n_lines
    error = float((weights * (1 - weights)).sum() / n_lines) ** 0.5
    # Documents in order of date also share a little with their neighbours.
    return shared(1), max((shared(10) + shared(15)) / 2, far) + 0.02 * n_lines, far, error


def _is_sorted(initials: NDArray[np.uint32]) -> bool:
    """Sorted lines share words with their neighbours too."""
    steps = np.diff(initials.astype(np.int64) | 32)  # without case
    return bool((steps < 0).mean() < 0.05)
