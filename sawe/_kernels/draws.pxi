# The random draws of training: which tokens are kept, and which words serve as noise.

cdef enum:
    NOISE_BATCH = 128
    SMALLEST_POOL = 43
    LARGEST_POOL = 512


def subsample(const int32_t[::1] words, const uint32_t[::1] keep, uint64_t seed):
    """The positions of line breaks, and of known words with probability (keep[word] + 1) / 2**32."""
    positions = np.empty(words.shape[0], dtype=np.int32)
    cdef int32_t[::1] kept = positions
    cdef int32_t position, word, n_kept = 0
    with nogil:
        for position in range(words.shape[0]):
            word = words[position]
            kept[n_kept] = position
            n_kept += <uint32_t>next_random(&seed) <= keep[word] if word >= 0 else word == BREAK
    return positions[:n_kept]


def alias_table(const double[::1] weights):
    """Walker's alias table, as (threshold, alias) pairs: one look-up draws a word by its weight."""
    cdef int32_t n_words = weights.shape[0], small, large
    cdef double[::1] mass = np.asarray(weights) * (n_words / np.sum(weights))
    table = np.column_stack([np.full(n_words, 2**32 - 1), np.arange(n_words)]).astype(np.uint32)
    cdef uint32_t[:, ::1] cells = table
    cdef int32_t[::1] order = np.argsort(mass, kind="stable").astype(np.int32)
    cdef int32_t low = 0, high = n_words - 1
    while low < high:
        large = order[high]
        if mass[large] < 1:  # the donor has itself run short: the next largest tops it up
            small, high = large, high - 1
            large = order[high]
        else:
            small, low = order[low], low + 1
        cells[small, 0] = <uint32_t>(max(0.0, min(mass[small], 1.0)) * 4294967295.0)
        cells[small, 1] = large
        mass[large] -= 1 - mass[small]
    return table


cdef struct Drawn:
    Row row
    int32_t word


@cython.final
cdef class Noise:
    """Noise words, dealt in turn from a pool: each `n_uses` times, in other contexts but still in cache."""

    cdef Rows outputs
    cdef const uint32_t[:, ::1] alias
    cdef uint64_t random
    cdef Drawn drawn[NOISE_BATCH]
    cdef Drawn pool[LARGEST_POOL]
    cdef int n_drawn, n_uses, size, place, until_renewal

    def __init__(self, Rows outputs, alias, int n_uses, size):
        self.outputs, self.alias, self.n_uses = outputs, alias, n_uses
        # One over a multiple, so that every place is renewed equally often.
        self.size = min(max(size, SMALLEST_POOL), LARGEST_POOL - 1) // n_uses * n_uses + 1

    cdef void restart(self, uint64_t seed) noexcept nogil:
        cdef int i
        self.random, self.n_drawn, self.place, self.until_renewal = seed, 0, 0, self.n_uses
        for i in range(self.size):
            self.renew(i)

    cdef inline Drawn deal(self, Upcoming* upcoming) noexcept nogil:
        cdef Drawn dealt = self.pool[self.place]
        self.until_renewal -= 1
        if self.until_renewal == 0:
            self.until_renewal = self.n_uses
            expect(upcoming, self.renew(self.place))
        self.place = self.place + 1 if self.place + 1 < self.size else 0
        return dealt

    cdef inline Row renew(self, int place) noexcept nogil:
        if self.n_drawn == 0:
            self.draw()
        self.n_drawn -= 1
        self.pool[place] = self.drawn[self.n_drawn]
        return self.pool[place].row

    cdef void draw(self) noexcept nogil:
        """Draw many words at once, in stages without branches, so that their look-ups overlap."""
        cdef uint64_t bits[NOISE_BATCH]
        cdef int32_t i, word, use_alias, n_words = self.alias.shape[0]
        for i in range(NOISE_BATCH):
            bits[i] = next_random(&self.random)
            prefetch(&self.alias[below(bits[i], n_words), 0])
        for i in range(NOISE_BATCH):
            word = below(bits[i], n_words)
            use_alias = <uint32_t>bits[i] >= self.alias[word, 0]
            word += use_alias * (<int32_t>self.alias[word, 1] - word)
            self.drawn[i] = Drawn(row_of(self.outputs.map, word), word)
        self.n_drawn = NOISE_BATCH
