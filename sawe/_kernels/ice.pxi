# Instance context embeddings (ICEs): what surrounds one use of a word, as one vector.

cdef enum:
    MAX_REACH = 100
    MAX_CONTEXT = 2 * MAX_REACH + 4
    N_SLOTS = 4  # two places to each side of a word
    SLOT_WIDTH = 32

WIDEST_WINDOW, SLOTS_SHAPE = MAX_REACH, (N_SLOTS, SLOT_WIDTH)
cdef float GATE_FLOOR = 0.15, SLOTS_IN_CORE = 0.4


cdef inline int slot_offset(int slot) noexcept nogil:
    """Where a slot's word stands from the centre: -2, -1, 1, 2."""
    return slot - 2 + (slot >= 2)


cdef inline int32_t word_beside(const int32_t[::1] words, Py_ssize_t position, int offset) noexcept nogil:
    """The word up to two places away in the same line; negative if there is none."""
    if not 0 <= position + offset < words.shape[0] or words[position + (1 if offset > 0 else -1)] == BREAK:
        return BREAK
    return words[position + offset]


cdef inline float rescale(Row row, int n_vecs, float length) noexcept nogil:
    """Give `row` this length, unless it is zero. Returns the length it had."""
    cdef float before = sqrtf(dot(row, row, n_vecs))
    set_scaled(row, row, length / before if before > 1e-15 else 0, n_vecs)
    return before


def add_to_slot(const int32_t[::1] words, int slot, const float[:, ::1] fillers, float[:, ::1] sums):
    """For each token, and the word that stands in this slot of it: sums[word] += fillers[token]."""
    cdef Py_ssize_t position
    cdef int32_t filler, ahead
    with nogil:
        for position in range(words.shape[0]):
            ahead = max(words[min(position + 12, words.shape[0] - 1)], 0)
            prefetch(&sums[ahead, 0])
            prefetch(&sums[ahead, 16])
            prefetch(&fillers[ahead, 0])
            prefetch(&fillers[ahead, 16])
            filler = word_beside(words, position, -slot_offset(slot))
            if filler >= 0 and words[position] >= 0:
                add_scaled(<Row>&sums[words[position], 0], <Row>&fillers[filler, 0], 1, SLOT_WIDTH // LANES)


@cython.final
cdef class Embedder:
    """Builds ICEs from tables that it only reads. See `sawe/_core.pyi` for the arguments."""

    cdef const float[:, ::1] table, slots
    cdef const float[::1] weights, idf
    cdef float decay[MAX_REACH + 1]
    cdef int window, n_vecs
    cdef bint gate, skip_self
    cdef float slot_weight, min_similarity, min_tfidf
    cdef readonly int topic_width, width

    def __init__(
        self, table, *, weights, idf, slots, int window, float distance_power, bint gate, bint skip_self,
        float slot_weight, float min_similarity, float min_tfidf,
    ):
        if table.shape[1] % LANES or not 0 < window <= MAX_REACH:
            raise ValueError(f"expected rows padded to {LANES} floats, and a window up to {MAX_REACH}")
        self.table, self.weights, self.idf, self.slots = table, weights, idf, slots
        self.window, self.gate, self.skip_self = window, gate, skip_self
        self.slot_weight, self.min_similarity, self.min_tfidf = slot_weight, min_similarity, min_tfidf
        self.n_vecs = table.shape[1] // LANES
        self.topic_width = (table.shape[1] + 15) // 16 * 16
        self.width = self.topic_width + (SLOT_WIDTH if slot_weight else 0)
        for distance in range(1, window + 1):
            self.decay[distance] = powf(distance, -distance_power)

    def embed(self, const int32_t[::1] words, const int64_t[::1] positions, bint with_core=False):
        """The ICE of the word at each position, the length of its sum before scaling, and its core."""
        ices = np.zeros((positions.shape[0], self.width), dtype=np.float32)
        cores = np.zeros((positions.shape[0], self.width * with_core), dtype=np.float32)
        evidence = np.empty(positions.shape[0], dtype=np.float32)
        cdef float[:, ::1] out = ices, core = cores
        cdef float[::1] lengths = evidence
        cdef float* own_core
        cdef Py_ssize_t i
        with nogil:
            for i in range(positions.shape[0]):
                if self.slot_weight:
                    self.expect_slots(words, positions[i])
                own_core = &core[i, 0] if with_core else NULL
                lengths[i] = self.embed_topic(words, positions[i], &out[i, 0], own_core)
                if self.slot_weight:
                    self.embed_slots(words, positions[i], &out[i, 0], own_core)
        return ices, evidence, cores

    cdef float embed_topic(
        self, const int32_t[::1] words, Py_ssize_t position, float* ice, float* core
    ) noexcept nogil:
        cdef int32_t context[MAX_CONTEXT]
        cdef Row rows[MAX_CONTEXT]
        cdef float weights[2][MAX_CONTEXT]  # for the topic, and for the core
        cdef Row sums[2]
        cdef int32_t word = words[position], other, skipped = word if self.skip_self else BREAK
        cdef int n = 0, side, distance, i, k, n_vecs = self.n_vecs
        cdef Py_ssize_t room
        for side in range(-1, 2, 2):
            room = position if side < 0 else words.shape[0] - 1 - position
            for distance in range(1, min(self.window, room) + 1):
                other = words[position + side * distance]
                if other == BREAK:
                    break
                context[n] = max(other, 0)
                weights[0][n] = weights[1][n] = self.weights[context[n]] * self.decay[distance]
                n += (other >= 0) & (other != skipped) & (weights[0][n] != 0)  # too random for a branch
        for i in range(n):
            rows[i] = <Row>&self.table[context[i], 0]
            for k in range((n_vecs * LANES + 15) >> 4):
                prefetch(<float*>rows[i] + 16 * k)
        if n and self.min_tfidf > 0:
            self.drop_low_tfidf(context, n, weights)
        if n and (self.gate or self.min_similarity > -1):
            self.weigh_by_likeness(<Row>&self.table[word, 0], rows, n, weights)
        sums[0], sums[1] = <Row>ice, <Row>core
        add_rows(mixture(sums, rows, n, weights[0], MAX_CONTEXT, 1), 1 + (core != NULL), n_vecs, NULL)
        if core != NULL:
            rescale(sums[1], n_vecs, 1)
        return rescale(sums[0], n_vecs, 1)

    cdef void drop_low_tfidf(
        self, const int32_t* context, int n, float[2][MAX_CONTEXT] weights
    ) noexcept nogil:
        cdef int i, j, times
        for i in range(n):
            times = 0
            for j in range(n):
                times += context[j] == context[i]
            if times * self.idf[context[i]] < self.min_tfidf:
                weights[0][i] = weights[1][i] = 0

    cdef void weigh_by_likeness(
        self, Row own, Row* rows, int n, float[2][MAX_CONTEXT] weights
    ) noexcept nogil:
        """The gate is the cosine with the word itself, floored. The core takes it to the third power."""
        cdef float dots[MAX_CONTEXT]
        cdef float squares[MAX_CONTEXT]
        cdef float own_square = dot(own, own, self.n_vecs), cosine, gate
        cdef int i
        dot_rows(&own, 1, rows, n, self.n_vecs, dots, 0, NULL)
        square_rows(rows, n, self.n_vecs, squares)
        for i in range(n):
            cosine = dots[i] / sqrtf(squares[i] * own_square + <float>1e-30)
            gate = (cosine + fabsf(cosine)) * <float>0.5 + GATE_FLOOR if self.gate else 1
            gate *= cosine >= self.min_similarity
            weights[0][i] *= gate
            weights[1][i] *= gate * gate * gate

    cdef inline void expect_slots(self, const int32_t[::1] words, Py_ssize_t position) noexcept nogil:
        cdef int slot, k
        for slot in range(N_SLOTS):
            for k in range(SLOT_WIDTH // 16):
                prefetch(&self.slots[
                    max(word_beside(words, position, slot_offset(slot)), 0), slot * SLOT_WIDTH + 16 * k
                ])

    cdef void embed_slots(
        self, const int32_t[::1] words, Py_ssize_t position, float* ice, float* core
    ) noexcept nogil:
        cdef Row part = <Row>(ice + self.topic_width), core_part
        cdef int32_t other
        cdef int slot
        for slot in range(N_SLOTS):
            other = word_beside(words, position, slot_offset(slot))
            if other >= 0:
                add_scaled(part, <Row>&self.slots[other, slot * SLOT_WIDTH], 1, SLOT_WIDTH // LANES)
        rescale(part, SLOT_WIDTH // LANES, self.slot_weight)
        if core != NULL:
            core_part = <Row>(core + self.topic_width)
            set_scaled(core_part, part, SLOTS_IN_CORE / self.slot_weight, SLOT_WIDTH // LANES)
            rescale(<Row>core, self.width // LANES, 1)
        rescale(<Row>ice, self.width // LANES, 1)
