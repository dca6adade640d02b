# The small matrix products that every kernel is made of, in register tiles.
# Rows are given by pointer and hold `n_vecs` whole registers. A tile's shape is a constant at each
# call site, so once it is inlined its loops unroll and its sums stay in registers.

from libc.stdint cimport uint64_t


cdef extern from "vec.h" nogil:
    ctypedef float vec
    enum: LANES
    vec splat(float value)
    vec repeat4(float a, float b, float c, float d)
    vec vmin(vec a, vec b)
    vec vmax(vec a, vec b)
    float vsum(vec v)
    void vsum4(vec a, vec b, vec c, vec d, float* sums)
    void prefetch(const void* address)
    void prefetch_to_write(const void* address)
    bint has_avx2()
    bint has_avx512()

cdef enum:
    UNKNOWN = -1  # in a run of word ids: a token outside the vocabulary
    BREAK = -2  # the end of a line
    MAX_UPCOMING = 64

ctypedef vec* Row

# Rows that will be needed soon. Each tile fetches one: a burst would stall on the processor's few
# miss buffers.
cdef struct Upcoming:
    Row rows[MAX_UPCOMING]
    int count
    bint to_write  # then each line is claimed from other cores now, and not by a store that has to wait


cdef inline void expect(Upcoming* upcoming, Row row) noexcept nogil:
    upcoming.rows[upcoming.count] = row
    upcoming.count += upcoming.count < MAX_UPCOMING - 1


cdef inline void fetch_one(Upcoming* upcoming, int n_vecs) noexcept nogil:
    cdef const float* row
    cdef Py_ssize_t k
    if upcoming != NULL and upcoming.count:
        upcoming.count -= 1
        row = <float*>upcoming.rows[upcoming.count]
        for k in range((n_vecs * LANES + 15) >> 4):
            if upcoming.to_write:
                prefetch_to_write(row + 16 * k)
            else:
                prefetch(row + 16 * k)


cdef inline int tile_height(int n_left, int tallest) noexcept nogil:
    """Never leave a single row for the last tile: it would run at a fraction of full speed."""
    if n_left <= tallest:
        return n_left
    return tallest - 1 if n_left == tallest + 1 else tallest


cdef inline void dot_tile(
    const int height, const int width, Row* left, Row* right, int n_vecs, float* dots, int pitch
) noexcept nogil:
    cdef vec sums[4][8]
    cdef vec column
    cdef int i, j
    cdef Py_ssize_t k
    for i in range(height):
        for j in range(width):
            sums[i][j] = splat(0)
    for k in range(n_vecs):
        for j in range(width):
            column = right[j][k]
            for i in range(height):
                sums[i][j] += left[i][k] * column
    for i in range(height):
        vsum4(sums[i][0], sums[i][1], sums[i][2], sums[i][3], dots + i * pitch)
        if width == 8:
            vsum4(sums[i][4], sums[i][5], sums[i][6], sums[i][7], dots + i * pitch + 4)


cdef inline void dot_rows(
    Row* left, int n_left, Row* right, int n_right, int n_vecs, float* dots, int pitch, Upcoming* upcoming
) noexcept nogil:
    """dots[i * pitch + j] = left[i] . right[j]. `right` and each row of `dots` need three spare places."""
    cdef int i = 0, j, height
    for j in range(n_right, (n_right + 3) & ~3):
        right[j] = right[0]
    while i < n_left:
        height = tile_height(n_left - i, 4 if LANES == 16 else 3)
        j = 0
        while j < n_right:
            fetch_one(upcoming, n_vecs)
            if LANES == 16 and height == 4:
                dot_tile(4, 4, left + i, right + j, n_vecs, dots + i * pitch + j, pitch)
            elif height == 3:
                dot_tile(3, 4, left + i, right + j, n_vecs, dots + i * pitch + j, pitch)
            elif height == 2:
                dot_tile(2, 4, left + i, right + j, n_vecs, dots + i * pitch + j, pitch)
            elif n_right - j > 4:
                dot_tile(1, 8, left + i, right + j, n_vecs, dots + i * pitch + j, pitch)
                j += 4
            else:
                dot_tile(1, 4, left + i, right + j, n_vecs, dots + i * pitch + j, pitch)
            j += 4
        i += height


cdef inline void square_rows(Row* rows, int n_rows, int n_vecs, float* squares) noexcept nogil:
    """squares[i] = rows[i] . rows[i]. Both need three spare places."""
    cdef vec sums[4]
    cdef int i, j, k
    for i in range(n_rows, (n_rows + 3) & ~3):
        rows[i] = rows[0]
    for i in range(0, n_rows, 4):
        for j in range(4):
            sums[j] = splat(0)
        for k in range(n_vecs):
            for j in range(4):
                sums[j] += rows[i + j][k] * rows[i + j][k]
        vsum4(sums[0], sums[1], sums[2], sums[3], squares + i)


# targets[i] += sum over j of weights[i * target_pitch + j * source_pitch] * sources[j]
cdef struct Mixture:
    Row* targets
    Row* sources
    int n_sources
    const float* weights
    Py_ssize_t target_pitch
    Py_ssize_t source_pitch


cdef inline Mixture mixture(
    Row* targets,
    Row* sources,
    int n_sources,
    const float* weights,
    Py_ssize_t target_pitch,
    Py_ssize_t source_pitch,
) noexcept nogil:
    return Mixture(targets, sources, n_sources, weights, target_pitch, source_pitch)


cdef inline void add_tile(
    const int height, const int width, const Mixture mix, Py_ssize_t start
) noexcept nogil:
    cdef vec sums[4][8]
    cdef vec weight
    cdef Row row
    cdef int i, k
    cdef Py_ssize_t j
    for i in range(height):
        for k in range(width):
            sums[i][k] = splat(0)
    for j in range(mix.n_sources):
        row = mix.sources[j] + start
        for i in range(height):
            weight = splat(mix.weights[i * mix.target_pitch + j * mix.source_pitch])
            for k in range(width):
                sums[i][k] += weight * row[k]
    for i in range(height):  # one target after another, so a row named twice gets both updates
        row = mix.targets[i] + start
        for k in range(width):
            row[k] += sums[i][k]


cdef inline void add_strip(const int height, const int width, const Mixture mix, int n_vecs) noexcept nogil:
    cdef Py_ssize_t start = 0
    while start + width <= n_vecs:
        add_tile(height, width, mix, start)
        start += width
    if width > 4 and start + 4 <= n_vecs:
        add_tile(height, 4, mix, start)
        start += 4
    if start + 2 <= n_vecs:
        add_tile(height, 2, mix, start)
        start += 2
    if start < n_vecs:
        add_tile(height, 1, mix, start)


cdef inline void add_rows(Mixture mix, int n_targets, int n_vecs, Upcoming* upcoming) noexcept nogil:
    cdef int height
    while n_targets > 0:
        height = tile_height(n_targets, 4)
        fetch_one(upcoming, n_vecs)
        if height == 4:
            add_strip(4, 4 if LANES == 16 else 3, mix, n_vecs)
        elif height == 3:
            add_strip(3, 4 if LANES == 16 else 3, mix, n_vecs)
        elif height == 2:
            add_strip(2, 4, mix, n_vecs)
        else:
            add_strip(1, 8, mix, n_vecs)
        mix.targets += height
        mix.weights += height * mix.target_pitch
        n_targets -= height


# The ways in which a few vectors meet many rows. Row j and vector i have weights[j * height + i].
cdef enum:
    TAKE = 1  # taken[i] += gains[i] * weight * row
    GIVE = 2  # row += weight * given[i]
    IN_ORDER = 4  # with both: vector i takes the row as those before it have left it


cdef struct Exchange:
    Row* taken
    const float* gains
    Row* given
    Row* rows
    Py_ssize_t n_rows
    const float* weights


cdef inline Exchange between(
    Row* taken, const float* gains, Row* given, Row* rows, Py_ssize_t n_rows, const float* weights
) noexcept nogil:
    return Exchange(taken, gains, given, rows, n_rows, weights)


cdef inline void exchange_tile(
    const int ways, const int height, const int width, const Exchange parts, Py_ssize_t start
) noexcept nogil:
    cdef vec taken[4][7]
    cdef vec given[4][7]
    cdef vec values[7]
    cdef vec sums[7]
    cdef vec weight
    cdef Row row
    cdef int i, k
    cdef Py_ssize_t j
    for i in range(height):
        for k in range(width):
            taken[i][k] = splat(0)
            given[i][k] = parts.given[i][start + k] if ways & GIVE else splat(0)
    for j in range(parts.n_rows):
        row = parts.rows[j] + start
        for k in range(width):
            values[k] = sums[k] = row[k]
        for i in range(height):
            weight = splat(parts.weights[j * height + i])
            for k in range(width):
                taken[i][k] += weight * (sums[k] if ways & IN_ORDER else values[k])
                if ways & GIVE:
                    sums[k] += weight * given[i][k]
        for k in range(width if ways & GIVE else 0):
            row[k] = sums[k]
    for i in range(height if ways & TAKE else 0):
        row, weight = parts.taken[i] + start, splat(parts.gains[i])
        for k in range(width):
            row[k] += weight * taken[i][k]


cdef inline void exchange(
    const int ways, const int height, const Exchange parts, int n_vecs, Upcoming* upcoming
) noexcept nogil:
    """The vectors stay in registers, so one sweep over the rows makes both updates."""
    cdef int room = (24 if LANES == 16 else 12) // (height * (2 if ways & TAKE and ways & GIVE else 1))
    cdef int width = min(room, 7 if height == 1 else 4)
    cdef Py_ssize_t start = 0
    while start + width <= n_vecs:
        fetch_one(upcoming, n_vecs)
        exchange_tile(ways, height, width, parts, start)
        start += width
    if width > 3 and start + 3 <= n_vecs:
        fetch_one(upcoming, n_vecs)
        exchange_tile(ways, height, 3, parts, start)
        start += 3
    if width > 2 and start + 2 <= n_vecs:
        exchange_tile(ways, height, 2, parts, start)
        start += 2
    if width > 1 and start < n_vecs:
        exchange_tile(ways, height, 1, parts, start)


cdef inline float dot(const vec* a, const vec* b, int n_vecs) noexcept nogil:
    cdef vec even = splat(0), odd = splat(0)
    cdef int k
    for k in range(n_vecs >> 1):
        even += a[2 * k] * b[2 * k]
        odd += a[2 * k + 1] * b[2 * k + 1]
    if n_vecs & 1:
        even += a[n_vecs - 1] * b[n_vecs - 1]
    return vsum(even + odd)


cdef inline void add_scaled(Row target, const vec* source, float scale, int n_vecs) noexcept nogil:
    cdef int k
    for k in range(n_vecs):
        target[k] += splat(scale) * source[k]


cdef inline void set_scaled(Row target, const vec* source, float scale, int n_vecs) noexcept nogil:
    cdef int k
    for k in range(n_vecs):
        target[k] = splat(scale) * source[k]


cdef inline void clear(Row target, int n_vecs) noexcept nogil:
    cdef int k
    for k in range(n_vecs):
        target[k] = splat(0)


cdef inline vec sigmoid(vec x) noexcept nogil:
    """Within 1e-5: exp(-x) is the 16th power of a short Taylor series at -x / 16."""
    cdef vec y = vmax(vmin(x, splat(12)), splat(-12)) * splat(-0.0625)
    cdef vec e = splat(1) + y * (splat(1) + y * (splat(0.5) + y * (splat(1 / 6.0) + y * splat(1 / 24.0))))
    e *= e
    e *= e
    e *= e
    return splat(1) / (splat(1) + e * e)


cdef inline uint64_t next_random(uint64_t* state) noexcept nogil:
    """SplitMix64 (Steele, Lea and Flood 2014)."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = state[0]
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline int below(uint64_t bits, int limit) noexcept nogil:
    """A whole number under `limit`, from the high half of 64 random bits."""
    return <int>(((bits >> 32) * <uint64_t>limit) >> 32)
