"""A public weight matrix in the form that the kernel trains."""

import math

import numpy as np

from sawe._kernels import core, padded_width
from sawe.support.arrays import Counts, Floats

N_HOT_ROWS = 1000


class Weights:
    """`rows` is `public` itself if that is made of whole registers, or else a padded copy of it."""

    def __init__(self, public: Floats, uses: Counts, n_threads: int) -> None:
        self.public = self.rows = public
        n_rows, width = public.shape
        if width % core.N_LANES or not (public.flags.carray and public.dtype == np.float32):
            self.rows = core.aligned_zeros(n_rows, padded_width(width, core.N_LANES))
        n_hot = min(max(2 * N_HOT_ROWS // n_threads, 32), int(np.count_nonzero(uses))) if n_threads > 1 else 0
        self._hot = np.sort(np.argsort(-uses, kind="stable")[:n_hot] if n_hot else []).astype(np.int32)
        self._slots = np.full(n_rows, -1, np.int16)
        self._slots[self._hot] = np.arange(n_hot)

    def for_thread(self) -> core.Rows:
        """A view with its own copies of the most used rows."""
        return core.Rows(self.rows, self._hot, self._slots)

    def fetch(self) -> None:
        """Take up any edits to the public matrix."""
        if self.rows is not self.public:
            self.rows[:, : self.public.shape[1]] = self.public

    def publish(self) -> None:
        """Make the public matrix current."""
        if self.rows is not self.public:
            self.public[:] = self.rows[:, : self.public.shape[1]]

    def typical_length(self) -> float:
        """The root mean square of the rows' lengths."""
        with np.errstate(all="ignore"):
            return math.sqrt(np.einsum("ij,ij->", self.rows, self.rows) / max(len(self.rows), 1))
