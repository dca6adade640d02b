"""Scoring vectors on word analogies and on people's ratings of word pairs."""

import math
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import batched
from typing import Any, TypedDict

import numpy as np
lazy from scipy import stats

from sawe.files.atomic import StrPath
from sawe.files.text import open_text
from sawe.support.arrays import Counts, Floats, Key
from sawe.support.progress import logger
from sawe.vectors._ranking import keep_best_answers
from sawe.vectors.cosine import cosine, cosine_blocks, lengths, unit

type Question = tuple[str, ...]

_MULTIPLIES = {"most_similar": False, "3cosadd": False, "most_similar_cosmul": True, "3cosmul": True}
_BATCH_QUESTIONS = 20_000
_NUMERIC = re.compile(r"[-+]?(\d|nan$|inf(inity)?$)", re.IGNORECASE)
_QUOTED = re.compile(r'"(?! )[^"]*(?:""[^"]*)*"')


class Section(TypedDict):
    """The questions under one heading of an analogy file, by outcome."""

    section: str
    correct: list[Question]
    incorrect: list[Question]


def answer_analogies(
    keys: Sequence[Key],
    vectors: Floats,
    path: StrPath,
    encoding: str,
    case_insensitive: bool,
    dummy4unknown: bool,
    similarity_function: str,
) -> tuple[float, list[Section]]:
    """See `KeyedVectors.evaluate_word_analogies`."""
    multiply = _MULTIPLIES.get(str(similarity_function).lower())
    if multiply is None:
        raise ValueError(
            f"similarity_function is 'most_similar' or 'most_similar_cosmul', not {similarity_function!r}"
        )
    fold = _folding(case_insensitive)
    headed_questions = read_analogies(path, encoding, fold)
    row_of, row_words = _rows_by_spelling(keys, fold)
    known = {
        question: [row_of[word] for word in question]
        for _, questions in headed_questions
        for question in questions
        if all(map(row_of.__contains__, question))
    }
    outcomes: dict[Question, bool] = {}
    for batch in batched(known, _BATCH_QUESTIONS, strict=False):
        rows = np.array([known[question] for question in batch], np.int64)
        is_right = _answer(vectors, rows[:, :3], row_words, multiply) == rows[:, 3]
        outcomes.update(zip(batch, is_right.tolist(), strict=True))

    sections = []
    total = Section(section="Total accuracy", correct=[], incorrect=[])
    for heading, questions in headed_questions:
        asked = [question for question in questions if dummy4unknown or question in outcomes]
        correct = [question for question in asked if outcomes.get(question)]
        incorrect = [question for question in asked if not outcomes.get(question)]
        sections.append(Section(section=heading, correct=correct, incorrect=incorrect))
        total["correct"] += correct
        total["incorrect"] += incorrect
        _log_accuracy(sections[-1])
    return _log_accuracy(total), [*sections, total]


def correlate_pairs(
    keys: Sequence[Key],
    vectors: Floats,
    path: StrPath,
    rated: list[tuple[str, str, float]],
    case_insensitive: bool,
    dummy4unknown: bool,
) -> tuple[Any, Any, float]:
    """See `KeyedVectors.evaluate_word_pairs`."""
    fold = _folding(case_insensitive)
    row_of, _ = _rows_by_spelling(keys, fold)
    ratings, cosines, n_unknown = [], [], 0
    for first, second, rating in ((fold(a), fold(b), rating) for a, b, rating in rated):
        is_known = first in row_of and second in row_of
        n_unknown += not is_known
        if is_known or dummy4unknown:
            ratings.append(rating)
            cosines.append(
                float(cosine(vectors[row_of[first]], vectors[row_of[second]])) if is_known else 0.0
            )
    require_correlation(path, ratings, cosines, len(rated) - n_unknown, len(rated))
    pearson, spearman = stats.pearsonr(ratings, cosines), stats.spearmanr(ratings, cosines)
    logger.info("%s: Pearson %.4f, Spearman %.4f, %d pairs unknown", path, pearson[0], spearman[0], n_unknown)
    return pearson, spearman, 100 * n_unknown / len(rated)


def unknown_among(words: set[str], keys: Sequence[Key], case_insensitive: bool) -> set[str]:
    """The words that these benchmarks do not find among `keys`."""
    row_of, _ = _rows_by_spelling(keys, fold := _folding(case_insensitive))
    return {word for word in words if fold(word) not in row_of}


def _rows_by_spelling(keys: Sequence[Key], fold: Callable[[str], str]) -> tuple[dict[str, int], Counts]:
    """The first row of each folded spelling, and that row for every key."""
    row_of: dict[str, int] = {}
    first_rows = [row_of.setdefault(fold(str(key)), row) for row, key in enumerate(keys)]
    return row_of, np.array(first_rows, np.int64)


def _answer(vectors: Floats, questions: Counts, row_words: Counts, multiply: bool) -> Counts:
    # Questions share few words, so each word's cosines are computed once and then combined.
    cue_words, cues = np.unique(questions.ravel(), return_inverse=True)
    cues = cues.astype(np.int64).reshape(questions.shape)
    scores, answers = np.full(len(cues), -np.inf, np.float32), np.full(len(cues), -1, np.int64)
    for start, cosines in cosine_blocks(vectors, lengths(vectors), unit(vectors[cue_words])):
        keep_best_answers(cosines, row_words[start:], cue_words, cues, multiply, scores, answers)
    return answers


def require_correlation(
    path: StrPath, ratings: Sequence[float], similarities: Sequence[float], n_known: int, n_pairs: int
) -> None:
    """Refuse values whose correlation is not defined."""
    if len(ratings) < 2:
        raise ValueError(
            f"{os.fspath(path)}: a correlation needs two pairs, and these vectors know both words of "
            f"{n_known} of its {n_pairs}"
        )
    for name, values in (("rating", ratings), ("similarity", similarities)):
        if min(values) == max(values):
            raise ValueError(
                f"{os.fspath(path)}: all {len(values)} pairs that were scored have the {name} {values[0]:g}, "
                "so there is no correlation; add known pairs that differ"
            )


def _log_accuracy(section: Section) -> float:
    n_correct = len(section["correct"])
    n_asked = n_correct + len(section["incorrect"])
    accuracy = n_correct / n_asked if n_asked else 0.0
    logger.info("%s: %.1f%% (%d/%d)", section["section"], 100 * accuracy, n_correct, n_asked)
    return accuracy


def read_analogies(
    path: StrPath, encoding: str, fold: Callable[[str], str]
) -> list[tuple[str, list[Question]]]:
    """Each heading with its questions."""
    sections: list[tuple[str, list[Question]]] = []
    with open_text(path, encoding) as text:
        for number, line in enumerate(text, 1):
            words = tuple(fold(line).split())
            if not words:
                continue
            if words[0] == ":":
                sections.append((line.strip().removeprefix(":").strip(), []))
            elif len(words) == 4 and sections:
                sections[-1][1].append(words)
            else:
                expected = "four words" if sections else "a heading such as ': capitals'"
                raise unexpected_line(path, number, line, expected)
    if not sections:
        raise ValueError(f"{os.fspath(path)} is empty; expected a heading such as ': capitals' and questions")
    return sections


def read_pairs(path: StrPath, delimiter: str, encoding: str) -> list[tuple[str, str, float]]:
    """Two words and their rating, for each line."""
    rated: list[tuple[str, str, float]] = []
    headings, has_header = [], False
    expected = f"two words and a number such as 7.5, separated by delimiter={delimiter!r}"
    with open_text(path, encoding) as text:
        for number, line in enumerate(text, 1):
            fields = [unquoted(field.strip()) for field in line.strip().rstrip(delimiter).split(delimiter)]
            if not any(fields) or fields[0].startswith("#"):
                continue
            if len(fields) == 3 and all(fields) and math.isfinite(rating := number_or_nan(fields[2])):
                rated.append((fields[0], fields[1], rating))
            elif not (rated or has_header) and not any(_NUMERIC.match(field) for field in fields[2:]):
                headings.append((number, line.strip()[:80]))
                has_header = len(fields) == 3 and all(fields)
            else:
                raise unexpected_line(path, number, line, expected)
    if headings and not rated:
        raise unexpected_line(path, *headings[0], expected)
    if not rated:
        raise ValueError(f"{os.fspath(path)} has no line of {expected}")
    if headings:  # a first pair without its rating looks the same, so the user is told
        logger.warning("%s: skipped as headings: %s", path, [line for _, line in headings])
    return rated


def unexpected_line(path: StrPath, number: int, line: str, expected: str) -> ValueError:
    """The error for a line that is not as expected."""
    return ValueError(f"{os.fspath(path)}, line {number}: expected {expected}, not {line.strip()[:80]!r}")


def _folding(case_insensitive: bool) -> Callable[[str], str]:
    """The spelling by which words are matched. A decomposed accent equals a composed one."""
    return lambda text: unicodedata.normalize("NFC", text.upper() if case_insensitive else text)


def unquoted(field: str) -> str:
    """Without a spreadsheet's quotes. In tokenised text a space follows a quote, and that one stays."""
    return field[1:-1].replace('""', '"') if _QUOTED.fullmatch(field) else field


def number_or_nan(field: str) -> float:
    """The number in a field."""
    try:
        return float(field)
    except ValueError:
        return math.nan
