"""Negative-sampling updates and ICE construction; compiled once for each instruction set."""

cimport cython
from libc.math cimport fabsf, logf, powf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from sawe._kernels.tiles cimport (
    BREAK, GIVE, IN_ORDER, LANES, TAKE, Exchange, Row, Upcoming, add_rows, add_scaled, below, between, clear,
    dot, dot_rows, dot_tile, exchange, expect, fetch_one, has_avx2, has_avx512, mixture, next_random,
    prefetch, repeat4, set_scaled, sigmoid, splat, vec, vmax, vmin,
)

import numpy as np

N_LANES = LANES


def levels_of_processor():
    """The instruction sets that this processor runs, best first."""
    return ["avx512"] * bool(has_avx512()) + ["avx2"] * bool(has_avx2()) + ["baseline"]


def aligned_zeros(Py_ssize_t n_rows, Py_ssize_t width):
    """A float32 matrix that starts on a cache line."""
    room = np.zeros(n_rows * width + 16, dtype=np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start:start + n_rows * width].reshape(n_rows, width)


include "_kernels/rows.pxi"
include "_kernels/draws.pxi"
include "_kernels/step.pxi"
include "_kernels/windows.pxi"
include "_kernels/train.pxi"
include "_kernels/ice.pxi"
