"""Cuts text into tokens and numbers them, without making a Python object for each token."""

cimport cython
from cpython.list cimport PyList_GET_ITEM
from cpython.ref cimport PyObject
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_Substring
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

import operator

import numpy as np


cdef extern from "vec.h" nogil:
    void prefetch(const void* address)

cdef extern from "Python.h":
    uint32_t PyUnicode_READ(int kind, void* data, Py_ssize_t index)
    bint is_plain_string "PyUnicode_CheckExact"(PyObject* anything)
    bint is_compact_ascii "PyUnicode_IS_COMPACT_ASCII"(PyObject* string)
    Py_ssize_t length_of "PyUnicode_GET_LENGTH"(PyObject* string)
    void* data_of "PyUnicode_DATA"(PyObject* string)

cdef enum:
    # What a character is to a tokenizer. A mark continues a token but cannot start one.
    UNSEEN = 0
    SPACE = 1
    NEWLINE = 2
    MARK = 3
    LETTER = 4

    BATCH = 256  # tokens whose table cells are fetched together
    SHORT = 11  # the most characters that a key spells out
    WIDE = 0xFF  # stands for any character that has no byte of its own

CLASSES = {"space": SPACE, "newline": NEWLINE, "mark": MARK, "letter": LETTER}

cdef uint64_t MIXER = 0x9E3779B97F4A7C15ULL
cdef uint32_t HASHED = 0xFFFFFFFFU

ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t

# A short token in the `Alphabet` is its own key: its bytes inverted, so that none is zero, and then zeros.
# Any other has a hash as its head, and HASHED as its tail.
cdef struct Cell:
    uint64_t head
    uint32_t tail
    int32_t number  # 0 in a free cell

cdef object CELL = np.dtype([("head", np.uint64), ("tail", np.uint32), ("number", np.int32)])
cdef object NO_CELLS = np.zeros(2, dtype=CELL)

# From SHORT + 1 - n on, this masks the first n bytes of a key.
cdef uint8_t MASKS[2 * (SHORT + 1)]
memset(MASKS, 0xFF, SHORT + 1)


# A string, for code that runs without the GIL.
cdef struct Text:
    void* data
    int kind
    Py_ssize_t length


cdef inline Text text_of(str text) noexcept:
    return Text(PyUnicode_DATA(text), PyUnicode_KIND(text), PyUnicode_GET_LENGTH(text))


@cython.final
@cython.auto_pickle(False)
cdef class Scanner:
    """Finds tokens. `classify(character)` gives one of `CLASSES`, and is asked once for each."""

    cdef uint8_t[::1] classes
    cdef object classify

    def __init__(self, classify):
        self.classes = np.zeros(0x110000, dtype=np.uint8)
        self.classify = classify

    cdef int learn(self, uint32_t code) except -1 with gil:
        self.classes[code] = self.classify(chr(code))
        return self.classes[code]

    cdef int scan(self, Text text, Py_ssize_t* position, Py_ssize_t* edges) except -1 nogil:
        """Put the starts and ends of up to BATCH spans into `edges`, and return the number of spans.

        A span is a token or, if it is empty, a line break. `position` moves past them.
        """
        if text.kind == 1:
            return find_edges(self, <const uint8_t*>text.data, text.length, position, edges)
        if text.kind == 2:
            return find_edges(self, <const uint16_t*>text.data, text.length, position, edges)
        return find_edges(self, <const uint32_t*>text.data, text.length, position, edges)

    def spans(self, str text not None):
        """The (start, end) of each token."""
        spans = np.empty((len(text), 2), dtype=np.int64)
        cdef int64_t[:, ::1] out = spans
        cdef Py_ssize_t edges[2 * BATCH]
        cdef Py_ssize_t position = 0, n = 0, i
        cdef Text view = text_of(text)
        with nogil:
            while position < view.length:
                for i in range(self.scan(view, &position, edges)):
                    out[n, 0], out[n, 1] = edges[2 * i], edges[2 * i + 1]
                    n += edges[2 * i] < edges[2 * i + 1]
        return spans[:n]

    def split(self, str text not None):
        """The tokens, as they are written."""
        cdef Py_ssize_t edges[2 * BATCH]
        cdef Py_ssize_t position = 0, i
        cdef list found = []
        while position < len(text):
            for i in range(self.scan(text_of(text), &position, edges)):
                if edges[2 * i] < edges[2 * i + 1]:
                    found.append(text[edges[2 * i]:edges[2 * i + 1]])
        return found


cdef inline int find_edges(
    Scanner scanner, const Char* text, Py_ssize_t length, Py_ssize_t* position, Py_ssize_t* edges
) except -1 nogil:
    cdef const uint8_t* classes = &scanner.classes[0]
    cdef Py_ssize_t i = position[0]
    cdef size_t n = 0, kind, inside = 0, was_inside
    # No branch depends on where a token ends, since the processor cannot predict that.
    while i < length and n < 2 * BATCH - 2:
        kind = classes[text[i]] or scanner.learn(text[i])
        was_inside, inside = inside, (kind + inside) // LETTER
        edges[n] = i
        n += inside ^ was_inside
        if kind == NEWLINE:
            edges[n] = edges[n + 1] = i
            n += 2
        i += 1
    if inside:
        edges[n] = i
    position[0] = i
    return (n + inside) // 2


# A byte for each character: ASCII is itself, and the first others that are met take the free values.
cdef struct Alphabet:
    uint8_t bytes[0x10000]  # by code; 0 for one not met yet
    int n_taken


cdef inline uint8_t byte_of(const Alphabet* alphabet, uint32_t code) noexcept nogil:
    return code if code < 128 else WIDE if code > 0xFFFF else alphabet.bytes[code] or <uint8_t>WIDE


cdef inline uint8_t given_byte(Alphabet* alphabet, uint32_t code) noexcept:
    if 128 <= code <= 0xFFFF and not alphabet.bytes[code]:
        alphabet.bytes[code] = min(128 + alphabet.n_taken, <int>WIDE)
        alphabet.n_taken += 1
    return byte_of(alphabet, code)


cdef inline void narrow_codes(
    const Alphabet* alphabet, const Char* text, Py_ssize_t length, uint8_t* out
) noexcept nogil:
    cdef Py_ssize_t start = 0, i
    cdef Char seen
    while start < length:
        seen = 128
        if start + 64 <= length:  # a stretch of ASCII is only copied
            seen = 0
            for i in range(64):
                seen |= text[start + i]
                out[start + i] = text[start + i]
        for i in range(start, min(start + 64, length) if seen >= 128 else start):
            out[i] = byte_of(alphabet, text[i])
        start += 64


cdef inline void narrow(const Alphabet* alphabet, Text text, uint8_t* out) noexcept nogil:
    """Write a byte for each character."""
    if text.kind == 1:
        narrow_codes(alphabet, <const uint8_t*>text.data, text.length, out)
    elif text.kind == 2:
        narrow_codes(alphabet, <const uint16_t*>text.data, text.length, out)
    else:
        narrow_codes(alphabet, <const uint32_t*>text.data, text.length, out)


cdef inline Cell load_key(const uint8_t* source) noexcept nogil:
    cdef Cell key = Cell(0, 0, 0)
    memcpy(&key.head, source, 8)
    memcpy(&key.tail, source + 8, 4)
    return key


cdef inline uint64_t holds_wide(uint64_t packed) noexcept nogil:
    return ((packed & 0x7F7F7F7F7F7F7F7FULL) + 0x0101010101010101ULL) & packed & 0x8080808080808080ULL


cdef inline Py_ssize_t copy_short(PyObject* token, uint8_t* out) noexcept:
    """Copy a short ASCII string, and return its length; or else 0. `out` needs SHORT + 1 bytes each side."""
    if not (is_plain_string(token) and is_compact_ascii(token)) or length_of(token) > SHORT:
        return 0
    cdef Py_ssize_t back = SHORT + 1 - length_of(token)  # into the string's own header, for a fixed size
    memcpy(out - back, <uint8_t*>data_of(token) - back, SHORT + 1)
    return length_of(token)


cdef inline Cell short_key(const uint8_t* narrowed, Py_ssize_t length) noexcept nogil:
    """All zeros, as a free cell is, for no characters or a wide one. SHORT + 1 bytes are read."""
    cdef Cell key = load_key(narrowed), mask = load_key(&MASKS[SHORT + 1 - length])
    if holds_wide(key.head & mask.head) | holds_wide(key.tail & mask.tail):
        return Cell(0, 0, 0)
    return Cell(~key.head & mask.head, ~key.tail & mask.tail, 0)


cdef inline Cell key_of(Alphabet* alphabet, str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    """The key of `text[start:end]`."""
    cdef uint8_t narrowed[SHORT + 1]
    cdef Py_ssize_t length = end - start if end - start <= SHORT else 0, i
    for i in range(length):
        narrowed[i] = given_byte(alphabet, text[start + i])
    cdef Cell key = short_key(narrowed, length)
    if key.head:
        return key
    key = Cell(0, HASHED, 0)
    for i in range(start, end):
        key.head = (key.head ^ PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), i)) * MIXER
        key.head ^= key.head >> 29
    return key


# Cells for open addressing: a power of two of them, and never all in use.
cdef struct Table:
    const Cell* cells
    size_t mask
    int shift


cdef inline Table table_of(const Cell[::1] cells) noexcept:
    cdef Table table = Table(&cells[0], cells.shape[0] - 1, 64)
    while table.mask >> (64 - table.shift):
        table.shift -= 1
    return table


cdef inline size_t home(Table table, Cell key) noexcept nogil:
    return (key.head ^ (key.head >> 32) ^ key.tail) * MIXER >> table.shift


cdef inline int32_t find(Table table, Cell key) noexcept nogil:
    """The number of a short key, or 0."""
    cdef size_t at = home(table, key)
    while table.cells[at].number and (table.cells[at].head ^ key.head) | (table.cells[at].tail ^ key.tail):
        at = (at + 1) & table.mask
    return table.cells[at].number


cdef inline bint spells(str form, str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef void* ours = PyUnicode_DATA(form)
    cdef void* theirs = PyUnicode_DATA(text)
    cdef int our_kind = PyUnicode_KIND(form), their_kind = PyUnicode_KIND(text)
    cdef Py_ssize_t i
    if PyUnicode_GET_LENGTH(form) != end - start:
        return False
    for i in range(end - start):
        if PyUnicode_READ(our_kind, ours, i) != PyUnicode_READ(their_kind, theirs, start + i):
            return False
    return True


@cython.final
@cython.auto_pickle(False)
cdef class Numbering:
    """Numbers the forms of tokens in order of first appearance.

    Number 0 is the line break. In text, a line without tokens leaves none, and so changes neither windows
    nor random draws.
    """

    cdef readonly list forms
    cdef readonly list added  # the numbers given out, until the caller empties it
    cdef list free
    cdef dict numbers_of_integers
    cdef Cell[::1] cells  # the numbers of strings, by open addressing
    cdef Alphabet alphabet
    cdef Cell[::1] outgrown  # earlier cells, which never change again
    cdef Table table  # of `cells`
    cdef bint in_line

    def __cinit__(self):
        self.forms, self.added, self.free, self.numbers_of_integers = [None], [], [], {}
        self.cells, self.outgrown = np.zeros(1 << 10, dtype=CELL), NO_CELLS
        self.table = table_of(self.cells)

    def draft(self, str text not None, Scanner scanner not None, bint is_shared=False):
        numbers, unknown = np.empty(len(text), np.int32), np.empty((len(text) // 2 + 1, 3), np.int64)
        cdef int32_t[::1] out = numbers
        cdef int64_t[:, ::1] missed = unknown
        cdef uint8_t[::1] narrowed = np.empty(len(text) + SHORT + 1, dtype=np.uint8)
        cdef const Cell[::1] cells = self.outgrown if is_shared else self.cells
        cdef Table table = table_of(cells)
        cdef Text view = text_of(text)
        cdef Py_ssize_t edges[2 * BATCH]
        cdef Cell keys[BATCH]
        cdef Py_ssize_t position = 0, n = 0, n_missed = 0, i, n_spans, size
        with nogil:
            narrow(&self.alphabet, view, &narrowed[0])
            while position < view.length:
                n_spans = scanner.scan(view, &position, edges)
                for i in range(n_spans):
                    size = edges[2 * i + 1] - edges[2 * i]
                    keys[i] = short_key(&narrowed[edges[2 * i]], size if size <= SHORT else 0)
                    prefetch(table.cells + home(table, keys[i]))
                for i in range(n_spans):
                    out[n] = find(table, keys[i])
                    if out[n]:
                        n += 1
                    elif edges[2 * i] < edges[2 * i + 1]:
                        missed[n_missed, 0], out[n] = n, -1
                        missed[n_missed, 1], missed[n_missed, 2] = edges[2 * i], edges[2 * i + 1]
                        n, n_missed = n + 1, n_missed + 1
                    else:
                        n += n == 0 or out[n - 1] != 0
        return numbers[:n].copy(), unknown[:n_missed].copy()

    def number_text(self, str text not None, Scanner scanner not None, draft=None):
        numbers, unknown = draft or self.draft(text, scanner)
        cdef int32_t[::1] out = numbers
        cdef const int64_t[:, ::1] missed = unknown
        cdef Cell keys[BATCH]
        cdef Py_ssize_t first = 0, i, size
        while first < missed.shape[0]:
            size = min(missed.shape[0] - first, BATCH)
            for i in range(size):
                keys[i] = key_of(&self.alphabet, text, missed[first + i, 1], missed[first + i, 2])
                prefetch(self.table.cells + home(self.table, keys[i]))
            for i in range(first, first + size):
                out[missed[i, 0]] = self.number_of(keys[i - first], text, missed[i, 1], missed[i, 2])
            first += size
        if not len(numbers):
            return numbers
        first, self.in_line = not (self.in_line or out[0]), out[out.shape[0] - 1]
        return numbers[first:]

    def number_lines(self, lines, as_list, Py_ssize_t enough):
        """The numbers of the next token lists in the iterator `lines`, until there are `enough`.

        Each list ends in a break. `as_list` converts the lines that are not lists.
        """
        cdef int32_t[::1] out = np.empty(enough, dtype=np.int32)
        cdef Py_ssize_t n = 0, first, size
        cdef list tokens
        for line in lines:
            tokens = line if type(line) is list else as_list(line)
            size = len(tokens)
            if n + size >= out.shape[0]:
                out = np.pad(out, (0, size + 1))
            first = 0
            while first < size:
                self.number_tokens(tokens, first, min(size - first, BATCH), &out[n + first])
                first += BATCH
            out[n + size] = 0
            n += size + 1
            if n >= enough:
                break
        return np.asarray(out)[:n]

    cdef inline int number_tokens(self, list tokens, Py_ssize_t first, int size, int32_t* out) except -1:
        """Short known strings are only borrowed: counting references would write to every one."""
        cdef uint8_t room[BATCH][2 * (SHORT + 1)]
        cdef uint8_t lengths[BATCH]
        cdef Cell keys[BATCH]
        cdef int i, n_there = min(size, len(tokens) - first)
        for i in range(n_there):
            prefetch(PyList_GET_ITEM(tokens, first + i))
        for i in range(n_there):
            lengths[i] = copy_short(PyList_GET_ITEM(tokens, first + i), &room[i][SHORT + 1])
        for i in range(n_there):
            keys[i] = short_key(&room[i][SHORT + 1], lengths[i])
            prefetch(self.table.cells + home(self.table, keys[i]))
        for i in range(size):
            out[i] = find(self.table, keys[i]) if i < n_there else 0
            if not out[i]:
                with cython.boundscheck(True):  # another thread may have shortened the list
                    out[i] = self.number_of_token(tokens[first + i])
        return 0

    cdef int32_t number_of_token(self, token) except -1:
        if not isinstance(token, str):
            return self.number_of_integer(token)
        cdef Py_ssize_t length = PyUnicode_GET_LENGTH(token)
        return self.number_of(key_of(&self.alphabet, <str>token, 0, length), <str>token, 0, length)

    cdef inline int32_t number_of_integer(self, token) except -1:
        try:
            integer = operator.index(token)
        except TypeError:
            raise TypeError(
                f"tokens must be strings or whole numbers, not {token!r:.80}; convert them with str()"
            ) from None
        number = self.numbers_of_integers.get(integer)
        if number is None:
            number = self.numbers_of_integers[integer] = self.add(integer)
        return number

    cdef inline int32_t number_of(self, Cell key, str text, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Py_ssize_t at = home(self.table, key)
        cdef Cell* cell = &self.cells[at]
        while cell.number:
            if cell.head == key.head and cell.tail == key.tail and (
                key.tail != HASHED or spells(<str>self.forms[cell.number], text, start, end)
            ):
                return cell.number
            at = (at + 1) & (self.cells.shape[0] - 1)
            cell = &self.cells[at]
        key.number = self.add(PyUnicode_Substring(text, start, end))
        cell[0] = key
        if len(self.forms) > self.cells.shape[0] // 2:
            self.rebuild(1)
        return key.number

    cdef int32_t add(self, form) except -1:
        if len(self.forms) == 0x7FFFFFFF:
            raise ValueError("the corpus has over 2,147,483,646 different tokens, which is the limit")
        if not self.free:
            self.free.append(len(self.forms))
            self.forms.append(None)
        number = self.free.pop()
        self.forms[number] = form
        self.added.append(number)
        return number

    def forget(self, numbers):
        """Give these numbers to later forms."""
        for number in numbers:
            self.numbers_of_integers.pop(self.forms[number], None)
            self.forms[number] = None
        self.free += numbers
        self.rebuild(0)
        self.outgrown = NO_CELLS

    cdef int rebuild(self, int n_doublings) except -1:
        cdef Cell[::1] old = self.cells
        cdef Py_ssize_t i, at
        self.cells = np.zeros(old.shape[0] << n_doublings, dtype=CELL)
        self.table, self.outgrown = table_of(self.cells), old
        for i in range(old.shape[0]):
            if old[i].number and self.forms[old[i].number] is not None:
                at = home(self.table, old[i])
                while self.cells[at].number:
                    at = (at + 1) & (self.cells.shape[0] - 1)
                self.cells[at] = old[i]
        return 0


def tally(const int32_t[::1] numbers, int64_t[::1] counts):
    """Add one to `counts[number]` for each number."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(numbers.shape[0]):
            counts[numbers[i]] += 1


def look_up(const int32_t[::1] numbers, const int32_t[::1] table, int32_t[::1] out):
    """out[i] = table[numbers[i]]"""
    cdef Py_ssize_t i
    with nogil:
        for i in range(numbers.shape[0]):
            out[i] = table[numbers[i]]


def hide(int32_t[::1] ids, const uint8_t[::1] bits, Py_ssize_t first_bit, int32_t filler):
    """Put `filler` at each i whose bit `first_bit + i` is set, in the order of `np.packbits`."""
    cdef Py_ssize_t byte, i
    with nogil:
        for byte in range(first_bit // 8, min((first_bit + ids.shape[0] + 7) // 8, bits.shape[0])):
            for i in range(8 * byte - first_bit, 8 * (byte + (bits[byte] != 0)) - first_bit):
                if 0 <= i < ids.shape[0] and bits[byte] & 128 >> (first_bit + i) % 8:
                    ids[i] = filler


cdef inline Py_ssize_t count_code(const Char* text, Py_ssize_t length, uint32_t code) noexcept nogil:
    cdef Py_ssize_t total = 0, start = 0, i
    cdef Char part
    while start < length and <Char>code == code:
        part = 0  # as narrow as the text, so that a register holds many
        for i in range(start, min(start + 224, length)):
            part += text[i] == <Char>code
        total, start = total + part, start + 224
    return total


def count(str text not None, Py_UCS4 character):
    """`text.count(character)`, at several times its speed."""
    cdef void* data = PyUnicode_DATA(text)
    if PyUnicode_KIND(text) == 1:
        return count_code(<const uint8_t*>data, len(text), character)
    if PyUnicode_KIND(text) == 2:
        return count_code(<const uint16_t*>data, len(text), character)
    return count_code(<const uint32_t*>data, len(text), character)


def characters_at(const uint8_t[::1] utf8, const int64_t[:, ::1] spans, const int64_t[::1] places):
    """Where the character `places[i]` starts within each of these `spans` of bytes; or else its end."""
    found = np.empty(places.shape[0], np.int64)
    cdef int64_t[::1] out = found
    cdef int64_t i, at, n_left
    with nogil:
        for i in range(places.shape[0]):
            at, n_left = spans[i, 0], places[i] + 1
            while at < spans[i, 1]:
                n_left -= utf8[at] & 0xC0 != 0x80
                if n_left <= 0:
                    break
                at += 1
            out[i] = at
    return found


def line_shapes(const uint32_t[::1] codes):
    """For each line that ends in a newline: where that is, where its text starts and ends, the length of
    its first word, and its number of words.
    """
    shapes = np.zeros((np.count_nonzero(np.asarray(codes) == 10) + 1, 5), dtype=np.int64)
    cdef int64_t[:, ::1] out = shapes
    cdef int64_t i, line = 0, start = 0, end = 0, first_length = 0, n_words = 0
    cdef bint inside = False, was_inside
    with nogil:
        for i in range(codes.shape[0]):
            was_inside, inside = inside, codes[i] > 32
            n_words += inside & (not was_inside)
            first_length += inside & (n_words == 1)
            start = i + 1 if n_words == 0 else start
            end = i + 1 if inside else end
            if codes[i] == 10:
                out[line, 0], out[line, 1], out[line, 2] = i, start, end
                out[line, 3], out[line, 4] = first_length, n_words
                line, start, first_length, n_words = line + 1, i + 1, 0, 0
    return shapes[:line].T
