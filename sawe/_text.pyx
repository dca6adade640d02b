"""Cuts text into tokens and numbers them, without making a Python object for each token."""

cimport cython
from cpython.dict cimport PyDict_GetItemWithError
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

import numpy as np


cdef extern from "_vec.h" nogil:
    void prefetch(const void* address)

cdef enum:
    # What a character is to a tokenizer. A mark continues a token but cannot start one.
    UNSEEN = 0
    SPACE = 1
    NEWLINE = 2
    MARK = 3
    LETTER = 4
    BATCH = 256

CLASSES = {"space": SPACE, "newline": NEWLINE, "mark": MARK, "letter": LETTER}

cdef uint64_t HASHED = 1ULL << 63
cdef uint64_t MIXER = 0x9E3779B97F4A7C15ULL

ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t

# The key of a short Latin-1 token is its characters, so matching keys settle it. Others have a hash.
cdef struct Token:
    uint64_t key
    Py_ssize_t start
    Py_ssize_t end  # equal to start for a line break


@cython.final
cdef class Scanner:
    """Finds tokens. `classify(character)` gives one of `CLASSES`, and is asked once for each."""

    cdef uint8_t[::1] classes
    cdef object classify

    def __init__(self, classify):
        self.classes = np.zeros(0x110000, dtype=np.uint8)
        self.classify = classify

    cdef int learn(self, uint32_t code) except -1:
        self.classes[code] = self.classify(chr(code))
        return self.classes[code]

    cdef int scan(self, str text, Py_ssize_t* position, Token* tokens) except -1:
        """Fill `tokens` from `position` on, and return how many there are: at most BATCH."""
        cdef void* data = PyUnicode_DATA(text)
        cdef Py_ssize_t length = PyUnicode_GET_LENGTH(text)
        if PyUnicode_KIND(text) == 1:
            return scan_chars(self, <const uint8_t*>data, length, position, tokens)
        if PyUnicode_KIND(text) == 2:
            return scan_chars(self, <const uint16_t*>data, length, position, tokens)
        return scan_chars(self, <const uint32_t*>data, length, position, tokens)

    def spans(self, str text not None):
        """The (start, end) of each token and, with start == end, of each line break."""
        spans = np.empty((len(text), 2), dtype=np.int64)
        cdef int64_t[:, ::1] out = spans
        cdef Token tokens[BATCH]
        cdef Py_ssize_t position = 0, n = 0, i
        while position < len(text):
            for i in range(self.scan(text, &position, tokens)):
                out[n, 0], out[n, 1] = tokens[i].start, tokens[i].end
                n += 1
        return spans[:n]

    def split(self, str text not None):
        """The tokens, as they are written."""
        cdef Token tokens[BATCH]
        cdef Py_ssize_t position = 0, i
        cdef list found = []
        while position < len(text):
            for i in range(self.scan(text, &position, tokens)):
                if tokens[i].end > tokens[i].start:
                    found.append(text[tokens[i].start:tokens[i].end])
        return found


cdef inline int scan_chars(
    Scanner scanner, const Char* text, Py_ssize_t length, Py_ssize_t* position, Token* tokens
) except -1:
    cdef const uint8_t* classes = &scanner.classes[0]
    cdef Py_ssize_t i = position[0], start, j
    cdef int n = 0, kind
    cdef uint64_t key
    cdef uint32_t widest
    while i < length and n < BATCH:
        kind = classes[text[i]] or scanner.learn(text[i])
        if kind == LETTER:
            start, key, widest = i, 1, 0
            while True:
                key = (key << 8) | text[i]
                widest |= text[i]
                i += 1
                if i == length or (classes[text[i]] or scanner.learn(text[i])) < MARK:
                    break
            if i - start > 7 or widest > 255:
                key = 0
                for j in range(start, i):
                    key = (key ^ text[j]) * MIXER
                    key ^= key >> 29
                key |= HASHED
            tokens[n] = Token(key, start, i)
            n += 1
        else:
            if kind == NEWLINE:
                tokens[n] = Token(0, i, i)
                n += 1
            i += 1
    position[0] = i
    return n


cdef extern from "Python.h":
    uint32_t PyUnicode_READ(int kind, void* data, Py_ssize_t index)


cdef inline bint spells(str form, str text, const Token* token):
    cdef Py_ssize_t i, length = token.end - token.start
    cdef void* ours = PyUnicode_DATA(form)
    cdef void* theirs = PyUnicode_DATA(text)
    cdef int our_kind = PyUnicode_KIND(form), their_kind = PyUnicode_KIND(text)
    if PyUnicode_GET_LENGTH(form) != length:
        return False
    for i in range(length):
        if PyUnicode_READ(our_kind, ours, i) != PyUnicode_READ(their_kind, theirs, token.start + i):
            return False
    return True


@cython.final
cdef class Numbering:
    """Numbers the forms of tokens in order of first appearance. Number 0 is the line break."""

    cdef readonly list forms
    cdef dict numbers  # for tokens that arrive as objects
    cdef uint64_t[:, ::1] cells  # for tokens in text: open addressing over (key, number)
    cdef Py_ssize_t n_cells_used
    cdef int shift

    def __init__(self):
        self.forms, self.numbers = [None], {}
        self.cells, self.shift = np.zeros((1 << 10, 2), dtype=np.uint64), 64 - 10

    cdef int32_t add(self, form) except -1:
        if len(self.forms) == 0x7FFFFFFF:
            raise ValueError("the corpus has over 2,147,483,646 different tokens, which is the limit")
        self.forms.append(form)
        return len(self.forms) - 1

    cdef int grow(self) except -1:
        cdef uint64_t[:, ::1] old = self.cells
        cdef Py_ssize_t i, cell
        self.cells, self.shift = np.zeros((2 * old.shape[0], 2), dtype=np.uint64), self.shift - 1
        for i in range(old.shape[0]):
            if old[i, 0]:
                cell = (old[i, 0] * MIXER) >> self.shift
                while self.cells[cell, 0]:
                    cell = (cell + 1) & (self.cells.shape[0] - 1)
                self.cells[cell, 0], self.cells[cell, 1] = old[i, 0], old[i, 1]
        return 0

    cdef inline int32_t number_of(self, str text, const Token* token) except -1:
        cdef Py_ssize_t cell = (token.key * MIXER) >> self.shift
        while self.cells[cell, 0]:
            if self.cells[cell, 0] == token.key and (
                token.key < HASHED or spells(<str>self.forms[self.cells[cell, 1]], text, token)
            ):
                return self.cells[cell, 1]
            cell = (cell + 1) & (self.cells.shape[0] - 1)
        self.cells[cell, 1] = self.add(text[token.start:token.end])
        self.cells[cell, 0] = token.key
        self.n_cells_used += 1
        return self.cells[cell, 1]

    def number_text(self, str text not None, Scanner scanner not None):
        """The number of each token and line break of `text`."""
        numbers = np.empty(len(text), dtype=np.int32)
        cdef int32_t[::1] out = numbers
        cdef Token tokens[BATCH]
        cdef Py_ssize_t position = 0, n = 0
        cdef int i, n_tokens
        while position < len(text):
            if 2 * (self.n_cells_used + BATCH) > self.cells.shape[0]:
                self.grow()
            n_tokens = scanner.scan(text, &position, tokens)
            for i in range(n_tokens):
                prefetch(&self.cells[(tokens[i].key * MIXER) >> self.shift, 0])
            for i in range(n_tokens):
                out[n + i] = self.number_of(text, &tokens[i]) if tokens[i].key else 0
            n += n_tokens
        return numbers[:n]

    def number_lines(self, list lines not None):
        """The number of each token of each tuple in `lines`, with a break after each tuple."""
        numbers = np.empty(sum(map(len, lines)) + len(lines), dtype=np.int32)
        cdef int32_t[::1] out = numbers
        cdef Py_ssize_t n = 0
        cdef PyObject* found
        cdef tuple line
        for line in lines:
            for token in line:
                found = PyDict_GetItemWithError(self.numbers, token)
                if found == NULL:
                    out[n] = self.numbers[token] = self.add(token)
                else:
                    out[n] = <object>found
                n += 1
            out[n] = 0
            n += 1
        return numbers


def tally(const int32_t[::1] numbers, int64_t[::1] counts):
    """Add one to `counts[number]` for each number."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(numbers.shape[0]):
            counts[numbers[i]] += 1
