"""Nearest-representative search, eviction and the stream rules; compiled once for each instruction set.

Rows of ICEs and representatives are padded to 16 floats.
"""

cimport cython
from libc.math cimport INFINITY, expf, fabsf, sqrt, sqrtf
from libc.stdint cimport int32_t, int64_t

from sawe._kernels.tiles cimport (
    LANES, Row, add_rows, add_scaled, clear, dot, dot_rows, mixture, prefetch, set_scaled, splat, square_rows,
    vec, vmax, vmin, vsum, vsum4,
)

import numpy as np

cdef enum:
    MAX_SENSES = 64
    MAX_REPRESENTATIVES = 64  # of a word in the default Biscuit, or of a sense in the published rules
    SPARE = 4  # the places that dot_rows writes past the end

MOST_SENSES, MOST_REPRESENTATIVES = MAX_SENSES, MAX_REPRESENTATIVES


cdef inline void dot_each(
    Row ice, const float* first, int n, Py_ssize_t pitch, int n_vecs, float* dots
) noexcept nogil:
    """dots[i] = ice . the row at first + i * pitch, for up to MAX_REPRESENTATIVES + 1 rows."""
    cdef Row rows[MAX_REPRESENTATIVES + 1 + SPARE]
    cdef int i
    for i in range(n):
        rows[i] = <Row>(first + i * pitch)
    dot_rows(&ice, 1, rows, n, n_vecs, dots, 0, NULL)


cdef inline int largest(const float* values, int n) noexcept nogil:
    """The place of the first largest value."""
    cdef int i, best = 0
    cdef float most = values[0]
    for i in range(1, n):
        best = i if values[i] > most else best
        most = values[i] if values[i] > most else most
    return best


cdef inline float inverse_length(float square) noexcept nogil:
    return 1 / sqrtf(square) if square > 1e-30 else 0


include "_kernels/decide.pxi"
include "_kernels/biscuit.pxi"
include "_kernels/groups.pxi"
include "_kernels/streams.pxi"
include "_kernels/sketch.pxi"
