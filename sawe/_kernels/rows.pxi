# One thread's view of a weight matrix that all threads update.


# Where each row is. `slots` holds a row's place among the private ones, or -1. It stays in cache by covering
# only the rows from the first hot one to the last; its final place stands for all others.
cdef struct RowMap:
    size_t shared, copies, row_size
    const int32_t* slots
    uint32_t first_hot, final_slot


cdef inline Row row_of(const RowMap rows, uint32_t index) noexcept nogil:
    cdef Py_ssize_t slot = rows.slots[min(index - rows.first_hot, rows.final_slot)]
    cdef size_t shared = rows.shared + index * rows.row_size, copy = rows.copies + slot * rows.row_size
    return <Row>(shared + ((copy - shared) & -<size_t>(slot >= 0)))  # a branch here would be a coin toss


@cython.final
cdef class Rows:
    """A shared matrix, with private copies of the `hot` rows, which threads would otherwise fight over."""

    cdef float[:, ::1] shared, private, snapshot
    cdef const int32_t[::1] hot, slots
    cdef int n_vecs
    cdef RowMap map

    def __init__(self, shared, hot):
        self.shared, self.hot, self.n_vecs = shared, hot, shared.shape[1] // LANES
        if shared.shape[1] % LANES:
            raise ValueError(f"expected rows padded to {LANES} floats")
        first_hot = int(hot.min(initial=len(shared)))
        self.slots = slots = np.full(hot.max(initial=first_hot) - first_hot + 2, -1, np.int32)
        slots[hot - first_hot] = np.arange(len(hot))
        self.private = private = aligned_zeros(len(hot), shared.shape[1])
        self.snapshot = aligned_zeros(len(hot), shared.shape[1])
        self.map.shared, self.map.copies = shared.ctypes.data, private.ctypes.data
        self.map.row_size, self.map.slots = self.n_vecs * sizeof(vec), &self.slots[0]
        self.map.first_hot, self.map.final_slot = first_hot, len(slots) - 1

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
