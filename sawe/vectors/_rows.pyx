"""The rows of word2vec files: decimal numbers both ways, and binary records. And those of fastText."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from cython cimport floating
from libc.math cimport fabs, floor, frexp, signbit
from libc.stdint cimport int8_t, int64_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

cdef enum:
    MAX_EXACT_POWER = 22  # 1e22 is the largest power of ten that a double holds exactly
    MAX_DIGITS = 19  # as many as always fit in 64 bits
    FLOAT_DIGITS = 9  # enough to tell any two float32 values apart
    MAX_NUMBER_BYTES = 18

cdef uint64_t MAX_EXACT_INTEGER = 2**53
cdef double LOG10_OF_2 = 0.30102999566398120
cdef double POWERS_OF_TEN[MAX_EXACT_POWER + 1]
POWERS_OF_TEN[:] = [float(f"1e{power}") for power in range(MAX_EXACT_POWER + 1)]


cdef inline bint is_digit(char character) noexcept nogil:
    return c"0" <= character <= c"9"


cdef inline bint is_blank(char character) noexcept nogil:
    return character == c" " or character == c"\t" or character == c"\n" or character == c"\r"


cdef inline const char* read_digits(const char* text, uint64_t* number) noexcept nogil:
    while is_digit(text[0]):
        number[0] = 10 * number[0] + (text[0] - c"0")
        text += 1
    return text


cdef inline const char* read_decimal(const char* text, double* value) except? NULL:
    """Read one number from text that ends in a zero byte. Return its end, or NULL if it is none."""
    cdef const char* start = text
    cdef const char* mark
    cdef uint64_t digits = 0, exponent = 0
    cdef Py_ssize_t n_digits, power = 0
    cdef bint is_short = True, exponent_is_negative
    cdef int is_negative = text[0] == c"-"

    mark = text + (is_negative | (text[0] == c"+"))
    text = read_digits(mark, &digits)
    n_digits = text - mark
    if text[0] == c".":
        mark = text + 1
        text = read_digits(mark, &digits)
        n_digits += text - mark
        power = mark - text
    if n_digits == 0:
        return NULL
    if text[0] == c"e" or text[0] == c"E":
        exponent_is_negative = text[1] == c"-"
        mark = text + 1 + (exponent_is_negative or text[1] == c"+")
        text = read_digits(mark, &exponent)
        if text == mark:
            return NULL
        is_short = text - mark <= 3
        if is_short:
            power += -<Py_ssize_t>exponent if exponent_is_negative else <Py_ssize_t>exponent

    # One operation on two exact doubles is correctly rounded (Clinger 1990).
    if is_short and n_digits <= MAX_DIGITS and digits <= MAX_EXACT_INTEGER and -MAX_EXACT_POWER <= power <= 0:
        value[0] = <int64_t>digits / POWERS_OF_TEN[-power] * (1 - 2 * is_negative)
    else:
        value[0] = float(start[:text - start])
    return text


def parse_numbers(bytes text not None, floating[::1] row):
    """Read the blank-separated decimals of `text` into `row`, as far as it has room.

    Returns how many there are, or -1 - i if field i is not a decimal that `row` can hold.
    """
    cdef const char* cursor = text
    cdef const char* end = cursor + len(text)
    cdef Py_ssize_t n_numbers = 0
    cdef double value = 0
    cdef floating narrowed
    while True:
        while is_blank(cursor[0]):
            cursor += 1
        if cursor == end:
            return n_numbers
        cursor = read_decimal(cursor, &value)
        narrowed = <floating>value
        if cursor == NULL or (cursor != end and not is_blank(cursor[0])) or narrowed - narrowed != 0:
            return -1 - n_numbers
        if n_numbers < row.shape[0]:
            row[n_numbers] = narrowed
        n_numbers += 1


cdef inline char* write_fixed_point(char* out, uint64_t digits, int n_decimals) noexcept nogil:
    """Write digits / 10**n_decimals, with no zero at the end unless it is the only decimal."""
    cdef char reversed_digits[MAX_DIGITS + 1]
    cdef int i, n_digits = 0, last = 0
    while digits or n_digits <= n_decimals:
        reversed_digits[n_digits] = c"0" + digits % 10
        digits //= 10
        n_digits += 1
    while last < n_decimals - 1 and reversed_digits[last] == c"0":
        last += 1
    for i in range(n_digits - 1, last - 1, -1):
        out[0] = reversed_digits[i]
        out += 1
        if i == n_decimals:
            out[0] = c"."
            out += 1
    return out


cdef inline char* write_decimal(char* out, float value) except NULL:
    """Write a finite `value` in the fewest digits that `read_decimal` turns back into it."""
    cdef double size = fabs(value), digits = 0
    cdef int exponent, n_decimals = 1, fewest
    out[0] = c"-"
    out += signbit(value) != 0
    if size == 0:
        return write_fixed_point(out, 0, 1)
    if not 1e-7 <= size < 1e5:
        return write_scientific(out, <float>size)

    # Start at six or seven digits: a shorter form, if there is one, is that with zeros at its end.
    frexp(size, &exponent)
    fewest = 5 - <int>floor((exponent - 1) * LOG10_OF_2)
    for n_decimals in range(fewest, fewest + FLOAT_DIGITS - 5):
        digits = <double><int64_t>(size * POWERS_OF_TEN[n_decimals] + 0.5)
        if <float>(digits / POWERS_OF_TEN[n_decimals]) == <float>size:
            break
    return write_fixed_point(out, <uint64_t>digits, n_decimals)


cdef char* write_scientific(char* out, float size) except NULL:
    """The slow way, for rare sizes. Python's formatting, unlike C's, ignores the locale."""
    cdef bytes text = b""
    for n_decimals in range(FLOAT_DIGITS):
        text = f"{size:.{n_decimals}e}".encode()
        if <float><double>float(text) == size:
            break
    memcpy(out, <const char*>text, len(text))
    return out + len(text)


def format_rows(list keys not None, const float[:, ::1] vectors, bint binary):
    """The bytes of a word2vec file for these encoded keys and their finite vectors."""
    cdef Py_ssize_t size = vectors.shape[1], row, i
    cdef Py_ssize_t row_bytes = 1 + size * (sizeof(float) if binary else MAX_NUMBER_BYTES)
    if len(keys) != vectors.shape[0]:
        raise ValueError(f"{len(keys)} keys for {vectors.shape[0]} vectors")
    cdef bytes room = PyBytes_FromStringAndSize(NULL, sum(map(len, keys)) + len(keys) * row_bytes)
    cdef char* start = room
    cdef char* out = start
    cdef bytes key
    for row in range(len(keys)):
        key = keys[row]
        memcpy(out, <const char*>key, len(key))
        out += len(key)
        if binary:
            out[0] = c" "
            memcpy(out + 1, &vectors[row, 0], size * sizeof(float))
            out += row_bytes
        else:
            for i in range(size):
                out[0] = c" "
                out = write_decimal(out + 1, vectors[row, i])
            out[0] = c"\n"
            out += 1
    return room[:out - start]


def split_binary_rows(bytes data not None, float[:, ::1] vectors):
    """Copy the whole records at the start of `data` into `vectors`, as far as it has room.

    Returns their keys as bytes, and how many bytes of `data` they took.
    """
    cdef Py_ssize_t vector_bytes = vectors.shape[1] * sizeof(float), row
    cdef const char* start = data
    cdef const char* end = start + len(data)
    cdef const char* cursor = start
    cdef const char* key
    cdef const char* space
    cdef list keys = []
    for row in range(vectors.shape[0]):
        key = cursor
        while key < end and (key[0] == c"\n" or key[0] == c"\r"):  # the C tool ends rows with a newline
            key += 1
        space = <const char*>memchr(key, c" ", end - key)
        if space == NULL or end - space <= vector_bytes:
            break
        keys.append(key[:space - key])
        memcpy(&vectors[row, 0], space + 1, vector_bytes)
        cursor = space + 1 + vector_bytes
    return keys, cursor - start


def average_subwords(
    list words not None, float[:, ::1] vectors, const float[:, ::1] buckets, int shortest, int longest
):
    """Make each word's row the mean of itself and the buckets of its character n-grams, as fastText does."""
    cdef Py_ssize_t size = vectors.shape[1], row, start, end, length, n_characters, n_rows, i
    cdef const int8_t* text  # fastText's hash, FNV-1a, extends the sign of each byte
    cdef const float* bucket
    cdef uint32_t code
    cdef bytes marked
    if len(words) != vectors.shape[0] or buckets.shape[1] != size or not buckets.shape[0]:
        raise ValueError("expected a row for each word, and buckets of the same width")
    for row in range(len(words)):
        marked = b"" if words[row] == b"</s>" else b"<" + words[row] + b">"
        text, length, n_rows = <const int8_t*><const char*>marked, len(marked), 1
        for start in range(length):
            code, n_characters = 2166136261U, 0
            for end in range(start, start if continues_character(text[start]) else length):
                code = (code ^ <uint32_t>text[end]) * 16777619U
                if continues_character(text[end + 1]):
                    continue
                n_characters += 1
                if n_characters > longest:
                    break
                if n_characters >= shortest and (n_characters > 1 or (start > 0 and end < length - 1)):
                    bucket, n_rows = &buckets[code % <uint64_t>buckets.shape[0], 0], n_rows + 1
                    for i in range(size):
                        vectors[row, i] += bucket[i]
        for i in range(size):
            vectors[row, i] /= n_rows


cdef inline bint continues_character(int8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80
