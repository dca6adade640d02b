"""Keeping the best rows while blocks of scores go by."""

from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

import gc

import numpy as np


cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* anything)

cdef enum:
    # Few scores beat the best so far, so a vectorised test dismisses this many at a time.
    STRIDE = 64

cdef float COSMUL_EPSILON = 1e-6


cdef inline bint any_above(const float* scores, Py_ssize_t n, float threshold) noexcept nogil:
    cdef int found = 0
    cdef Py_ssize_t i
    for i in range(n):
        found |= -<int>(scores[i] > threshold)
    return found != 0


cdef inline bint is_worse(float score, int64_t row, float other_score, int64_t other_row) noexcept nogil:
    return score < other_score or (score == other_score and row > other_row)


cdef inline void replace_worst(
    float* scores, int64_t* rows, Py_ssize_t size, float score, int64_t row
) noexcept nogil:
    """Put an entry in place of the root of a heap whose root is its worst entry."""
    cdef Py_ssize_t parent = 0, child = 1
    while child < size:
        if child + 1 < size and is_worse(scores[child + 1], rows[child + 1], scores[child], rows[child]):
            child += 1
        if not is_worse(scores[child], rows[child], score, row):
            break
        scores[parent], rows[parent] = scores[child], rows[child]
        parent, child = child, 2 * child + 1
    scores[parent], rows[parent] = score, row


def keep_best(
    const float[:, ::1] scores,  # IN
    int64_t first_row,
    float[:, ::1] best_scores,  # INOUT
    int64_t[:, ::1] best_rows,  # INOUT
):
    """Merge a block of scores into each query's heap of best rows.

    Parameters
    ----------
    scores : float32 of shape (n_queries, n_rows)
        The scores of the rows from `first_row` on.
    best_scores, best_rows : float32 and int64 of shape (n_queries, n_best)
        The heaps, with n_best >= 1. They start as minus infinity and -1.
    """
    cdef Py_ssize_t n_rows = scores.shape[1], n_best = best_scores.shape[1]
    cdef Py_ssize_t query, start, stop, i
    cdef const float* candidates
    cdef float* heap
    with nogil:
        for query in range(scores.shape[0] if n_rows else 0):
            candidates, heap = &scores[query, 0], &best_scores[query, 0]
            stop = 0
            while stop < n_rows:
                start, stop = stop, min(stop + STRIDE, n_rows)
                if not any_above(candidates + start, stop - start, heap[0]):
                    continue
                for i in range(start, stop):
                    if candidates[i] > heap[0]:
                        replace_worst(heap, &best_rows[query, 0], n_best, candidates[i], first_row + i)


def keep_best_answers(
    const float[:, ::1] cosines,  # IN
    const int64_t[::1] row_words,  # IN
    const int64_t[::1] cue_words,  # IN
    const int64_t[:, ::1] questions,  # IN
    bint multiply,
    float[::1] best_scores,  # INOUT
    int64_t[::1] best_words,  # INOUT
):
    """Look in a block of rows for better answers to "a is to b as c is to what?".

    Parameters
    ----------
    cosines : float32 of shape (n_cues, n_rows)
        Between each word that the questions mention and each row of the block.
    row_words, cue_words : int64 of shape (n_rows,) and (n_cues,)
        The word that each stands for. No question is answered with one of its own words.
    questions : int64 of shape (n_questions, 3)
        a, b and c, as indices of cues.
    multiply : bool
        Score by 3CosMul instead of 3CosAdd.
    best_scores, best_words : float32 and int64 of shape (n_questions,)
    """
    cdef Py_ssize_t n_rows = cosines.shape[1], question, start, stop, size, i
    cdef int64_t a, b, c, word
    cdef const float* to_a
    cdef const float* to_b
    cdef const float* to_c
    cdef float scores[STRIDE]
    cdef float one = 1, floor = 4 * COSMUL_EPSILON
    with nogil:
        for question in range(questions.shape[0]):
            a, b, c = questions[question, 0], questions[question, 1], questions[question, 2]
            stop = 0
            while stop < n_rows:
                start, stop = stop, min(stop + STRIDE, n_rows)
                size = stop - start
                to_a, to_b, to_c = &cosines[a, start], &cosines[b, start], &cosines[c, start]
                if multiply:  # cosines shifted to (1 + x) / 2, with the halves multiplied out
                    for i in range(size):
                        scores[i] = (one + to_b[i]) * (one + to_c[i]) / (2 * (one + to_a[i]) + floor)
                else:
                    for i in range(size):
                        scores[i] = to_b[i] + to_c[i] - to_a[i]
                if not any_above(scores, size, best_scores[question]):
                    continue
                for i in range(size):
                    word = row_words[start + i]
                    if word == cue_words[a] or word == cue_words[b] or word == cue_words[c]:
                        continue
                    if scores[i] > best_scores[question]:
                        best_scores[question], best_words[question] = scores[i], word


def is_sole_holder(list holder):
    """Whether the one array in `holder` is the only way to its memory. A view refers to what it views.

    It is compiled since the references that Python code holds itself differ between versions.
    """
    link = holder[0]
    while Py_REFCNT(<PyObject*>link) == 2:  # `link`, and the one before it
        if type(link).__name__ in ("memoryview", "managedbuffer"):  # views of a view share the latter
            link = gc.get_referents(link)[0]
        elif type(link) is np.ndarray and link.base is not None:
            link = link.base
        else:
            return type(link) in (bytes, bytearray) or (type(link) is np.ndarray and link.flags.owndata)
    return False
