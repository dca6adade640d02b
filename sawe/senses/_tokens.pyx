"""Makes the object, or the line of text, that stands for each tagged token."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_GET_SIZE
from cpython.object cimport PyObject, PyTypeObject
from cpython.unicode cimport Py_UNICODE_ISALNUM, PyUnicode_Substring
from libc.math cimport lrintf
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from "Python.h":
    object new_tuple "PyTuple_Type.tp_new"(PyTypeObject* kind, object arguments, void* keywords)
    void PyObject_GC_UnTrack(void* container)
    PyObject** PySequence_Fast_ITEMS(object sequence)
    char* PyByteArray_AS_STRING(object array)
    int PyByteArray_Resize(object array, Py_ssize_t size) except -1

cdef extern from "vec.h" nogil:
    void prefetch(const void* address)

cdef enum:
    AHEAD = 8  # tokens between asking for memory and using it
    N_SHARED = 4096  # offsets whose objects are made once
    WIDEST_NUMBER = 19

cdef list NUMBERS = list(range(N_SHARED))
cdef char IS_ALNUM[128]
IS_ALNUM = [chr(code).isalnum() for code in range(128)]


cdef inline object number(int64_t value):
    return NUMBERS[value] if 0 <= value < N_SHARED else value


cdef PyObject** items_of(array) except NULL:
    if array.dtype != object or not array.flags.c_contiguous:
        raise TypeError("expected a contiguous array of objects")
    return <PyObject**><size_t>array.__array_interface__["data"][0]


cdef inline void expect(
    PyObject** by_row, const int64_t* rows, Py_ssize_t n_rows, Py_ssize_t i
) noexcept:
    """Ask for the objects of the coming tokens: first for where they are, and then for them."""
    if i + 2 * AHEAD < n_rows:
        prefetch(by_row + max(rows[i + 2 * AHEAD], 0))
        prefetch(by_row[max(rows[i + AHEAD], 0)])
        prefetch(<char*>by_row[max(rows[i + AHEAD], 0)] + 48)


@cython.final
@cython.auto_pickle(False)
cdef class TokenMaker:
    """See `_tokens.pyi`."""

    cdef type kind
    cdef const int64_t[::1] rows
    cdef const float[::1] sureness
    cdef const int64_t[:, ::1] spans
    cdef PyObject** keys
    cdef PyObject** names
    cdef object arrays, spelled

    def __init__(self, type kind, rows, sureness, spans, keys, names, spelled):
        if not issubclass(kind, tuple):
            raise TypeError("expected a kind of tuple")
        self.kind, self.rows, self.sureness, self.spans = kind, rows, sureness, spans
        self.arrays, self.spelled = (keys, names), iter(spelled)
        self.keys, self.names = items_of(keys), items_of(names)

    def __call__(self, sentence, Py_ssize_t first, Py_ssize_t last):
        cdef list tokens = [None] * (last - first)
        cdef Py_ssize_t i
        cdef int64_t start, end
        for i in range(first, last):
            expect(self.keys, &self.rows[0], self.rows.shape[0], i)
            expect(self.names, &self.rows[0], self.rows.shape[0], i)
            start, end = self.spans[i, 0], self.spans[i, 1]
            if start < end and isinstance(sentence, str):
                token = self.token(i, PyUnicode_Substring(sentence, start, end), number(start), number(end))
                PyObject_GC_UnTrack(<void*>token)  # it can be in no cycle, and collections would dominate
            else:
                token = self.token(i, next(self.spelled), None, None)
            tokens[i - first] = token
        return tokens

    cdef inline object token(self, Py_ssize_t i, text, start, end):
        if self.rows[i] < 0:
            fields = (text, start, end, None, None, None)
        else:
            probability = 1.0 if self.sureness[i] == 1 else <object>self.sureness[i]
            key, name = <object>self.keys[self.rows[i]], <object>self.names[self.rows[i]]
            fields = (text, start, end, key, name, probability)
        return new_tuple(<PyTypeObject*>self.kind, (fields,), NULL)


cdef inline char* put(char* out, bytes data) noexcept:
    if PyBytes_GET_SIZE(data) > 1:
        memcpy(out, PyBytes_AS_STRING(data), PyBytes_GET_SIZE(data))
    else:  # without a call; even empty bytes end in a zero
        out[0] = PyBytes_AS_STRING(data)[0]
    return out + PyBytes_GET_SIZE(data)


cdef inline char* put_number(char* out, uint64_t value) noexcept:
    cdef uint64_t power = 10
    cdef int n_digits = 1, i
    while power <= value and n_digits < WIDEST_NUMBER:
        power, n_digits = 10 * power, n_digits + 1
    for i in range(n_digits):
        out[n_digits - 1 - i], value = c"0" + value % 10, value // 10
    return out + n_digits


cdef inline char* put_letters(char* out, str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    """As UTF-8. Returns NULL if any character is not a letter or digit of up to three bytes."""
    cdef uint32_t code
    cdef Py_ssize_t i
    for i in range(start, end):
        code = text[i]
        if code < 0x80 and IS_ALNUM[code]:
            out[0], out = code, out + 1
        elif code > 0xFFFF or not Py_UNICODE_ISALNUM(code):
            return NULL
        elif code < 0x800:
            out[0], out[1], out = 0xC0 | code >> 6, 0x80 | code & 63, out + 2
        else:
            out[0], out[1], out[2], out = 0xE0 | code >> 12, 0x80 | code >> 6 & 63, 0x80 | code & 63, out + 3
    return out


@cython.final
@cython.auto_pickle(False)
cdef class RowWriter:
    """See `_tokens.pyi`."""

    cdef list joints, senses, probabilities
    cdef bytes quote
    cdef object cell, sense_cell

    def __init__(self, list joints, bytes quote, cell, sense_cell, Py_ssize_t n_senses, list probabilities):
        self.joints, self.quote, self.cell, self.sense_cell = joints, quote, cell, sense_cell
        self.senses = [None] * (n_senses + 1)
        self.probabilities = [each + joints[5] for each in probabilities]

    def __call__(
        self,
        bytes opening not None,
        str text not None,
        int64_t start,
        const int64_t[:, ::1] spans,
        const int64_t[::1] lines,
        const int64_t[::1] rows,
        const float[::1] sureness,
    ):
        cdef bytearray written = bytearray()
        cdef bytes after_line = self.joints[0], after_start = self.joints[1], after_end = self.joints[2]
        cdef bytes sense, probability, cell
        cdef Py_ssize_t n_steps = len(self.probabilities) - 2, size = 0, step, first, last, i
        cdef Py_ssize_t fixed = len(opening) + sum(map(len, self.joints)) + 2 * len(self.quote)
        cdef char* out
        cdef char* after
        for i in range(spans.shape[0]):
            expect(PySequence_Fast_ITEMS(self.senses) + 1, &rows[0], rows.shape[0], i)
            first, last = min(spans[i, 0], len(text)), min(spans[i, 1], len(text))
            step = n_steps + 1
            if rows[i] >= 0 and 0 <= sureness[i] <= 1:
                step = lrintf(sureness[i] * <float>n_steps)
            sense, probability = self.sense(rows[i]), <bytes>self.probabilities[step]
            out = room(written, size, fixed + 3 * (WIDEST_NUMBER + last - first))
            out = put(put_number(put(out, opening), lines[i]), after_line)
            out = put(put_number(out, start + spans[i, 0]), after_start)
            out = put(put_number(out, start + spans[i, 1]), after_end)
            after = put_letters(put(out, self.quote), text, first, last)
            cell = self.quote if after else self.cell(text[first:last])
            size = (after if after else out) - PyByteArray_AS_STRING(written)
            out = room(written, size, len(cell) + len(sense) + len(probability))
            size = put(put(put(out, cell), sense), probability) - PyByteArray_AS_STRING(written)
        PyByteArray_Resize(written, size)
        return written

    cdef inline bytes sense(self, int64_t row):
        if self.senses[row + 1] is None:
            self.senses[row + 1] = self.joints[3] + self.sense_cell(row) + self.joints[4]
        return <bytes>self.senses[row + 1]


cdef inline char* room(bytearray written, Py_ssize_t size, Py_ssize_t n_more) except NULL:
    if len(written) <= size + n_more:
        PyByteArray_Resize(written, 2 * (size + n_more))
    return PyByteArray_AS_STRING(written) + size
