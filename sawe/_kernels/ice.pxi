# Instance context embeddings (ICEs): what surrounds one use of a word, as one vector.

from sawe._kernels.tiles cimport vsum4

cdef enum:
    MAX_REACH = 100
    MAX_CONTEXT = 2 * MAX_REACH + 16
    N_SLOTS = 4  # two places to each side of a word
    SLOT_WIDTH = 32

WIDEST_WINDOW, SLOTS_SHAPE = MAX_REACH, (N_SLOTS, SLOT_WIDTH)
cdef float GATE_FLOOR = 0.15, SLOTS_IN_CORE = 0.4


# The words that count around one use.
cdef struct Context:
    int n
    int32_t words[MAX_CONTEXT]
    Row own
    Row rows[MAX_CONTEXT]  # then `own`, four times
    float weights[2][MAX_CONTEXT]  # for the topic, and for the core
    int n_slots
    Row slots[N_SLOTS]


cdef inline int slot_offset(int slot) noexcept nogil:
    """Where a slot's word stands from the centre: -2, -1, 1, 2."""
    return slot - 2 + (slot >= 2)


cdef inline int32_t word_beside(
    const int32_t* words, Py_ssize_t n_words, Py_ssize_t position, int offset
) noexcept nogil:
    """The word up to two places away in the same line; negative if there is none."""
    if not 0 <= position + offset < n_words or words[position + (1 if offset > 0 else -1)] == BREAK:
        return BREAK
    return words[position + offset]


cdef inline float inverse(float length) noexcept nogil:
    return 1 / length if length > <float>1e-15 else 0


cdef inline void expect_row(Row row, int n_vecs) noexcept nogil:
    cdef int k
    for k in range((n_vecs * LANES + 15) >> 4):
        prefetch(<float*>row + 16 * k)


cdef inline void compare_four(
    Row own, const Row* rows, const Row* ahead, int n_vecs, float* dots, float* squares
) noexcept nogil:
    """Of four rows with `own` and with themselves. The four `ahead` are fetched at the same pace."""
    cdef vec with_own[4]
    cdef vec with_self[4]
    cdef vec value
    cdef Py_ssize_t j, k
    for j in range(4):
        with_own[j] = with_self[j] = splat(0)
    for k in range(n_vecs):
        for j in range(4):
            prefetch(ahead[j] + k)
            value = rows[j][k]
            with_own[j] += value * own[k]
            with_self[j] += value * value
    vsum4(with_own[0], with_own[1], with_own[2], with_own[3], dots)
    vsum4(with_self[0], with_self[1], with_self[2], with_self[3], squares)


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
            filler = word_beside(&words[0], words.shape[0], position, -slot_offset(slot))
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
        cdef Py_ssize_t n = positions.shape[0], i, line
        both = aligned_zeros(n * (1 + with_core), self.width)  # as one, malloc keeps it for the next call
        evidence = np.empty(n, dtype=np.float32)
        cdef float[:, ::1] out = both
        cdef float[::1] lengths = evidence
        cdef Context contexts[2]
        with nogil:
            if n:
                self.gather(&words[0], words.shape[0], positions[0], &contexts[0])
            for i in range(n):  # each use is summed while the rows of the next are on their way
                for line in range(-2, 3):
                    prefetch(&words[positions[min(i + 3, n - 1)]] + 16 * line)
                self.gather(&words[0], words.shape[0], positions[min(i + 1, n - 1)], &contexts[1 - i % 2])
                self.weigh(&contexts[i % 2], &contexts[1 - i % 2])
                lengths[i] = self.add_up(&contexts[i % 2], &out[i, 0], &out[n + i, 0] if with_core else NULL)
        return both[:n], evidence, both[n:] if with_core else both[:, :0]

    cdef void gather(
        self, const int32_t* words, Py_ssize_t n_words, Py_ssize_t position, Context* context
    ) noexcept nogil:
        cdef int32_t near[MAX_CONTEXT]
        cdef float weights[MAX_CONTEXT]
        cdef const float* weight_of = &self.weights[0]
        cdef Row table = <Row>&self.table[0, 0]
        cdef int32_t word = words[position], other, skipped = word if self.skip_self else BREAK
        cdef Py_ssize_t n_near = 0, n = 0, n_vecs = self.n_vecs, side, distance, room, i
        context.n_slots = 0
        for i in range(N_SLOTS if self.slot_weight else 0):
            other = word_beside(words, n_words, position, slot_offset(i))
            context.slots[context.n_slots] = <Row>&self.slots[max(other, 0), i * SLOT_WIDTH]
            expect_row(context.slots[context.n_slots], SLOT_WIDTH // LANES)
            context.n_slots += other >= 0
        for side in range(-1, 2, 2):
            room = position if side < 0 else n_words - 1 - position
            for distance in range(1, min(self.window, room) + 1):
                other = words[position + side * distance]
                if other == BREAK:
                    break
                near[n_near], weights[n_near] = other, weight_of[max(other, 0)] * self.decay[distance]
                n_near += 1
        for i in range(n_near):  # apart from the loop above, so that no look-up waits for the one before
            context.words[n], context.weights[0][n] = near[i], weights[i]
            n += (near[i] >= 0) & (near[i] != skipped) & (weights[i] != 0)  # too random for a branch
        context.n, context.own = n, table + word * n_vecs
        for i in range(n):
            context.rows[i] = table + context.words[i] * n_vecs
        for i in range(4):
            context.rows[n + i] = context.own

    cdef void weigh(self, Context* context, const Context* following) noexcept nogil:
        """The gate is the cosine with the word itself, floored. The core takes it to the third power."""
        cdef float dots[MAX_CONTEXT]
        cdef float squares[MAX_CONTEXT]
        cdef float own_square, least = self.min_similarity
        cdef vec cosine, gate
        cdef int i, n = context.n, n_fours = n // 4 + 1 if self.gate or least > -1 else 0
        cdef int n_sixteens = (n + 15) // 16
        if self.min_tfidf > 0:
            self.drop_low_tfidf(context)
        for i in range(n_fours):
            compare_four(
                context.own, context.rows + 4 * i, following.rows + min(4 * i, following.n), self.n_vecs,
                dots + 4 * i, squares + 4 * i,
            )
        for i in range(4 * n_fours, following.n + 1):
            expect_row(following.rows[i], self.n_vecs)
        if not n_fours:
            context.weights[1][:] = context.weights[0]
            return
        own_square = squares[n]
        for i in range(16):  # whole registers need no scalar tail
            dots[n + i] = squares[n + i] = context.weights[0][n + i] = 0
        for i in range(16 * n_sixteens):
            dots[i] /= sqrtf(squares[i] * own_square + <float>1e-30)
        for i in range(registers(n)):
            cosine = (<Row>dots)[i]
            gate = vmax(cosine, splat(0)) * splat(self.gate) + splat(GATE_FLOOR if self.gate else 1)
            gate *= unit_range((cosine - splat(least)) * splat(1e30) + splat(1))  # 0 below `least`
            (<Row>context.weights[0])[i] *= gate
            (<Row>context.weights[1])[i] = (<Row>context.weights[0])[i] * (gate * gate)

    cdef void drop_low_tfidf(self, Context* context) noexcept nogil:
        cdef int i, j, times
        for i in range(context.n):
            times = 0
            for j in range(context.n):
                times += context.words[j] == context.words[i]
            if times * self.idf[context.words[i]] < self.min_tfidf:
                context.weights[0][i] = 0

    cdef float add_up(self, Context* context, float* ice, float* core) noexcept nogil:
        """Fill the ICE and any core, which start as zeros. Returns the length that the topic had."""
        cdef vec beside[SLOT_WIDTH]
        cdef Row sums[2]
        cdef int i
        sums[0], sums[1] = <Row>ice, <Row>core
        add_rows(
            mixture(sums, context.rows, context.n, context.weights[0], MAX_CONTEXT, 1),
            1 + (core != NULL), self.n_vecs, NULL,
        )
        clear(beside, SLOT_WIDTH // LANES)
        for i in range(context.n_slots):
            add_scaled(beside, context.slots[i], 1, SLOT_WIDTH // LANES)
        cdef float beside_scale = inverse(sqrtf(dot(beside, beside, SLOT_WIDTH // LANES)))
        if core != NULL:
            self.join(core, beside, beside_scale, SLOTS_IN_CORE)
        return self.join(ice, beside, beside_scale, self.slot_weight)

    cdef inline float join(self, float* row, Row beside, float beside_scale, float weight) noexcept nogil:
        """row = unit(unit(its topic), weight * unit(beside)). Returns the length that the topic had."""
        cdef float length = sqrtf(dot(<Row>row, <Row>row, self.n_vecs)), scale = inverse(length)
        cdef float whole = inverse(sqrtf((scale > 0) + weight * weight * (beside_scale > 0)))
        set_scaled(<Row>row, <Row>row, scale * whole, self.n_vecs)
        if self.slot_weight:
            set_scaled(
                <Row>(row + self.topic_width), beside, beside_scale * weight * whole, SLOT_WIDTH // LANES
            )
        return length
