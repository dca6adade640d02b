"""A public weight matrix in the form that the kernel trains."""

import math
from collections.abc import Callable

import numpy as np

from sawe._kernels import core, padded_width
from sawe.support.arrays import Counts, Floats
from sawe.support.threads import run_all

N_HOT_ROWS = 1000
_FLOATS_AT_ONCE = 2**19


class Weights:
    """`rows` is `public` itself if that is made of whole registers, or else a padded copy of it."""

    def __init__(self, public: Floats, uses: Counts, n_threads: int) -> None:
        self.public = self.rows = public
        self.n_threads = n_threads
        n_rows, width = public.shape
        if width % core.N_LANES or not (public.flags.carray and public.dtype == np.float32):
            self.rows = core.aligned_zeros(n_rows, padded_width(width, core.N_LANES))
        n_hot = min(max(2 * N_HOT_ROWS // n_threads, 32), int(np.count_nonzero(uses))) if n_threads > 1 else 0
        self._hot = np.sort(np.argsort(-uses, kind="stable")[:n_hot] if n_hot else []).astype(np.int32)

    def for_thread(self) -> core.Rows:
        """A view with its own copies of the most used rows."""
        return core.Rows(self.rows, self._hot)

    def fetch(self) -> None:
        """Take up any edits to the public matrix."""
        if self.rows is not self.public:
            self._in_parts(np.copyto)

    def publish(self) -> float:
        """Make the public matrix current. Returns the root mean square of the rows' lengths."""

        def publish_part(trained: Floats, public: Floats) -> float:
            if self.rows is not self.public:
                public[:] = trained
            with np.errstate(all="ignore"):
                return float(np.einsum("ij,ij->", trained, trained))

        return math.sqrt(sum(self._in_parts(publish_part)) / max(len(self.rows), 1))

    def _in_parts[Result](self, work: Callable[[Floats, Floats], Result]) -> list[Result]:
        """`work` on each stretch of `rows` and the same stretch of `public`, in threads if there are many."""
        n_rows, width = self.public.shape
        size = _FLOATS_AT_ONCE // width + 1

        def on_part(start: int) -> Result:
            return work(self.rows[start : start + size, :width], self.public[start : start + size])

        return run_all(on_part, range(0, n_rows, size), self.n_threads) if n_rows > size else [on_part(0)]
