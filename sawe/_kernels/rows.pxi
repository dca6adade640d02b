# One thread's view of a weight matrix that all threads update.


@cython.final
cdef class Rows:
    """A shared matrix, with private copies of the rows that threads would otherwise fight over.

    `slots[row]` is the row's place in `hot`, or -1. Rows are padded to whole registers.
    """

    cdef float[:, ::1] shared, private, snapshot
    cdef const int32_t[::1] hot
    cdef const int16_t[::1] slots
    cdef int n_vecs
    cdef size_t private_start

    def __init__(self, float[:, ::1] shared, const int32_t[::1] hot, const int16_t[::1] slots):
        if shared.shape[1] % LANES or slots.shape[0] != shared.shape[0]:
            raise ValueError(f"expected rows padded to {LANES} floats, and a slot for each")
        self.shared, self.hot, self.slots = shared, hot, slots
        self.n_vecs = shared.shape[1] // LANES
        self.private = private = aligned_zeros(hot.shape[0], shared.shape[1])
        self.private_start = private.ctypes.data
        self.snapshot = aligned_zeros(hot.shape[0], shared.shape[1])

    cdef inline Row row(self, int32_t index) noexcept nogil:
        cdef int slot = self.slots[index]
        cdef size_t shared = <size_t>&self.shared[index, 0]
        cdef size_t private = self.private_start + slot * self.n_vecs * sizeof(vec)
        return <Row>(shared + (slot >= 0) * (private - shared))  # a branch here would be a coin toss

    cdef void check_out(self) noexcept nogil:
        cdef int slot
        for slot in range(self.hot.shape[0]):
            set_scaled(<Row>&self.private[slot, 0], <Row>&self.shared[self.hot[slot], 0], 1, self.n_vecs)
            set_scaled(<Row>&self.snapshot[slot, 0], <Row>&self.private[slot, 0], 1, self.n_vecs)

    cdef void check_in(self) noexcept nogil:
        """Add this thread's change to each hot row, less the part that others have already made.

        Summing the changes of many threads overshoots, and averaging them learns too slowly. Removing
        the projection on the others' change sums independent steps and counts a common step once.
        """
        cdef int slot, k, n_vecs = self.n_vecs
        cdef Row shared, ours, theirs
        cdef float overlap, length, share
        for slot in range(self.hot.shape[0]):
            shared = <Row>&self.shared[self.hot[slot], 0]
            ours, theirs = <Row>&self.private[slot, 0], <Row>&self.snapshot[slot, 0]
            for k in range(n_vecs):
                ours[k] -= theirs[k]
                theirs[k] = shared[k] - theirs[k]
            overlap, length = dot(ours, theirs, n_vecs), dot(theirs, theirs, n_vecs)
            share = min(overlap / length, 1) if overlap > 0 and length > 0 else 0
            for k in range(n_vecs):
                shared[k] += ours[k] - splat(share) * theirs[k]
