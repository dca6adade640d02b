# A matrix at one byte a number, which bounds its products with a query at a quarter of the reading.

from libc.math cimport lrintf
from libc.stdint cimport int16_t
from libc.string cimport memcpy

cdef enum:
    ABREAST = 128  # rows whose codes lie side by side, so that no sum runs across a register
    MAX_SKETCHED = 1024  # columns; each adds to the rounding

WIDEST_SKETCH = MAX_SKETCHED


@cython.final
cdef class Sketch:
    """See `sawe/_cluster.pyi`. Two columns share 16 bits: the first is all of them, the second the low 8."""

    cdef int16_t[:, :, ::1] codes
    cdef float[::1] steps  # a number is within half of its row's step of code * step / 256

    def __init__(self, const float[:, ::1] rows):
        if not 0 < rows.shape[1] <= MAX_SKETCHED:
            raise ValueError(f"expected 1 to {MAX_SKETCHED} columns")
        cdef Py_ssize_t n_blocks = (rows.shape[0] + ABREAST - 1) // ABREAST, i, j
        room = np.zeros((n_blocks * ((rows.shape[1] + 1) // 2) + 1) * ABREAST, np.int16)
        start = -room.ctypes.data % 64 // 2  # of a cache line
        self.codes = room[start:start - ABREAST].reshape(n_blocks, (rows.shape[1] + 1) // 2, ABREAST)
        self.steps = np.zeros(n_blocks * ABREAST, np.float32)
        cdef float[::1] row = np.zeros(rows.shape[1] + 1, np.float32)
        cdef int16_t own[MAX_SKETCHED]
        with nogil:
            for i in range(rows.shape[0]):
                memcpy(&row[0], &rows[i, 0], 4 * rows.shape[1])
                self.steps[i] = encode_row(&row[0], self.codes.shape[1], own)
                for j in range(self.codes.shape[1] if self.steps[i] < INFINITY else 0):
                    self.codes[i // ABREAST, j, i % ABREAST] = own[j]

    def ceilings(self, const float[::1] query):
        cdef Py_ssize_t n_pairs = self.codes.shape[1], block, i
        if (query.shape[0] + 1) // 2 != n_pairs:
            raise ValueError("expected a query as wide as the rows")
        found = np.empty(self.steps.shape[0], np.float32)
        cdef float[::1] out = found
        cdef int16_t factors[MAX_SKETCHED]
        cdef int16_t sums[ABREAST]
        cdef float margin, gain
        with nogil:
            factors[2 * n_pairs - 1] = 0
            gain = encode_query(&query[0], query.shape[0], factors, &margin)
            for block in range(self.codes.shape[0]):
                sum_codes(&self.codes[block, 0, 0], n_pairs, factors, sums)
                for i in range(ABREAST):
                    out[block * ABREAST + i] = (sums[i] * gain + margin) * self.steps[block * ABREAST + i]
        return found


cdef inline float encode_row(const float* row, Py_ssize_t n_pairs, int16_t* codes) noexcept nogil:
    """Returns the step, which is not finite if the row is not."""
    cdef int32_t most = 0, low, high
    cdef float step, scale
    cdef Py_ssize_t j
    for j in range(2 * n_pairs):  # as integers, since a maximum of floats is not vectorised
        most = max(most, (<const int32_t*>row)[j] & <int32_t>0x7FFFFFFF)
    memcpy(&step, &most, 4)
    step = step / 127 + <float>1e-30
    scale = 1 / step
    for j in range(n_pairs if step < INFINITY else 0):
        low = <int32_t>(row[2 * j + 1] * scale + <float>256.5) & 255
        high = <int32_t>(row[2 * j] * scale - low * <float>(1 / 256.0) + <float>256.5) - 256
        codes[j] = 256 * high + low
    return step


cdef inline float encode_query(const float* query, int n, int16_t* factors, float* margin) noexcept nogil:
    """Returns what a unit of `sum_codes` is worth in steps. All rounding together is under `margin` steps."""
    cdef float total = 0, most = 1e-30, scale
    cdef int j
    for j in range(n):
        total, most = total + fabsf(query[j]), max(most, fabsf(query[j]))
    scale = 30_000 / max(total / 2, most)  # so that each factor and each sum fits in 16 bits
    margin[0] = 0.501 * total + n * 256 / scale  # of the codes; and of the products, which round down
    for j in range(n):
        factors[j] = <int16_t>lrintf(query[j] * scale)
        margin[0] += 128 * fabsf(query[j] - factors[j] / scale)
    return 256 / scale


cdef inline void sum_codes(
    const int16_t* codes, Py_ssize_t n_pairs, const int16_t* factors, int16_t* out
) noexcept nogil:
    """out[i] = the sum over row i of the high halves of code * factor."""
    cdef int16_t sums[ABREAST]
    cdef int16_t pair, first, second
    cdef Py_ssize_t i, j
    for i in range(ABREAST):
        sums[i] = 0
    for j in range(n_pairs):
        first, second = factors[2 * j], factors[2 * j + 1]
        for i in range(ABREAST):
            pair = codes[j * ABREAST + i]
            sums[i] += <int16_t>(pair * first >> 16) + <int16_t>(<int16_t>(pair * 256) * second >> 16)
    for i in range(ABREAST):
        out[i] = sums[i]
