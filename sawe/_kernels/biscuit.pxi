# The default Biscuit's stream, for one word. A representative is the sum of the ICEs it has won.


cdef struct Sums:
    float* first
    int64_t* counts
    int n, n_vecs
    float scales[MAX_REPRESENTATIVES]  # 1 / length


cdef inline Row sum_at(const Sums* sums, int i) noexcept nogil:
    return <Row>sums.first + i * sums.n_vecs


cdef inline void measure(Sums* sums, int i) noexcept nogil:
    sums.scales[i] = inverse_length(dot(sum_at(sums, i), sum_at(sums, i), sums.n_vecs))


cdef Sums view_sums(float[:, ::1] rows, int64_t[::1] counts) except *:
    if not 0 < rows.shape[0] == counts.shape[0] <= MAX_REPRESENTATIVES:
        raise ValueError(f"expected 1 to {MAX_REPRESENTATIVES} representatives, each with a count")
    cdef Sums sums
    sums.first, sums.counts, sums.n = &rows[0, 0], &counts[0], rows.shape[0]
    sums.n_vecs = rows.shape[1] // LANES
    for i in range(sums.n):
        measure(&sums, i)
    return sums


cdef inline int nearest_sum(const Sums* sums, Row ice, int but, float* cosine) noexcept nogil:
    cdef float cosines[MAX_REPRESENTATIVES + SPARE]
    cdef int i
    dot_each(ice, sums.first, sums.n, sums.n_vecs * LANES, sums.n_vecs, cosines)
    for i in range(sums.n):
        cosines[i] *= sums.scales[i]
    if but >= 0:
        cosines[but] = -INFINITY
    i = largest(cosines, sums.n)
    cosine[0] = cosines[i]
    return i


cdef inline int fewest_members(const Sums* sums) noexcept nogil:
    cdef int i, best = 0
    for i in range(sums.n):
        best = i if sums.counts[i] < sums.counts[best] else best
    return best


cdef inline void join(Sums* sums, int i, Row row, int64_t count) noexcept nogil:
    add_scaled(sum_at(sums, i), row, 1, sums.n_vecs)
    sums.counts[i] += count
    measure(sums, i)


def absorb(const float[:, ::1] ices, float threshold, float[:, ::1] rows, int64_t[::1] counts):
    """Stream `ices` into the representatives `rows` and `counts`. The first ICEs fill the empty places.

    An ICE joins its nearest representative. If their cosine is under `threshold`, the representative
    with the fewest members is evicted, by folding it into its own nearest, and the ICE takes its place.
    """
    if ices.shape[1] != rows.shape[1]:
        raise ValueError("expected ICEs as wide as the representatives")
    cdef Sums sums = view_sums(rows, counts)
    cdef Py_ssize_t use
    cdef int place, weakest, heir
    cdef float cosine
    cdef bint full = False
    with nogil:
        for use in range(ices.shape[0]):
            if not full:
                place = fewest_members(&sums)
                full = counts[place] > 0
            if full:
                place = nearest_sum(&sums, <Row>&ices[use, 0], -1, &cosine)
                if cosine < threshold and sums.n > 1:
                    place = weakest = fewest_members(&sums)
                    heir = nearest_sum(&sums, sum_at(&sums, weakest), weakest, &cosine)
                    join(&sums, heir, sum_at(&sums, weakest), counts[weakest])
                    clear(sum_at(&sums, weakest), sums.n_vecs)
                    counts[weakest] = 0
            join(&sums, place, <Row>&ices[use, 0], 1)


def peek(const float[:, ::1] ices):
    """The squared distance of each pair of ICEs, in rising order."""
    cdef Py_ssize_t n = ices.shape[0], a, b, i = 0
    distances = np.empty(n * (n - 1) // 2, dtype=np.float32)
    cdef float[::1] out = distances
    cdef int n_vecs = ices.shape[1] // LANES
    cdef Row x, y
    with nogil:
        for a in range(n):
            for b in range(a):
                x, y = <Row>&ices[a, 0], <Row>&ices[b, 0]
                out[i] = max(dot(x, x, n_vecs) + dot(y, y, n_vecs) - 2 * dot(x, y, n_vecs), 0)
                i += 1
    distances.sort()
    return distances
