# The default Biscuit, for one word. A representative is the sum of the ICEs it has won, and its count.
# Nearness is the cosine over the first `width` columns; any further columns are only summed.

from libc.math cimport pow

cdef double SHRINKAGE = 0.04
cdef double SIZE_POWER = 0.2
cdef double CROWD_POWER = 0.3


cdef struct Sums:
    float* first
    int64_t* counts
    int n, n_vecs, n_near_vecs
    float scales[MAX_REPRESENTATIVES]  # 1 / length


cdef inline Row sum_at(const Sums* sums, int i) noexcept nogil:
    return <Row>sums.first + i * sums.n_vecs


cdef inline void measure(Sums* sums, int i) noexcept nogil:
    sums.scales[i] = inverse_length(dot(sum_at(sums, i), sum_at(sums, i), sums.n_near_vecs))


cdef Sums view_sums(float[:, ::1] rows, int64_t[::1] counts, int width) except *:
    if not 0 < rows.shape[0] == counts.shape[0] <= MAX_REPRESENTATIVES or width > rows.shape[1]:
        raise ValueError(f"expected 1 to {MAX_REPRESENTATIVES} representatives, each with a count")
    cdef Sums sums
    sums.first, sums.counts, sums.n = &rows[0, 0], &counts[0], rows.shape[0]
    sums.n_vecs, sums.n_near_vecs = rows.shape[1] // LANES, width // LANES
    for i in range(sums.n):
        measure(&sums, i)
    return sums


cdef inline int nearest_sum(const Sums* sums, Row ice, int but, float* cosine) noexcept nogil:
    cdef float cosines[MAX_REPRESENTATIVES + SPARE]
    cdef int i
    dot_each(ice, sums.first, sums.n, sums.n_vecs * LANES, sums.n_near_vecs, cosines)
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


def absorb(const float[:, ::1] ices, int width, float threshold, float[:, ::1] rows, int64_t[::1] counts):
    """Stream `ices` into the representatives `rows` and `counts`. The first ICEs fill the empty places.

    An ICE joins its nearest representative. If their cosine is under `threshold`, the representative
    with the fewest members is evicted, by folding it into its own nearest, and the ICE takes its place.
    """
    cdef Sums sums = view_sums(rows, counts, width)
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


def settle(const float[:, ::1] ices, int width, float[:, ::1] rows, int64_t[::1] counts):
    """The sums and counts of `ices` when each goes to the nearest of the finished representatives."""
    new_rows, new_counts = np.zeros_like(rows), np.zeros_like(counts)
    cdef Sums old = view_sums(rows, counts, width), new = view_sums(new_rows, new_counts, 0)
    cdef Py_ssize_t use
    cdef float cosine
    with nogil:
        for use in range(ices.shape[0]):
            join(&new, nearest_sum(&old, <Row>&ices[use, 0], -1, &cosine), <Row>&ices[use, 0], 1)
    return new_rows, new_counts


# dots[a][b] is the sum of x . y over pairs of different ICEs, x of group a and y of group b.
cdef struct Groups:
    double dots[MAX_REPRESENTATIVES][MAX_REPRESENTATIVES]
    double counts[MAX_REPRESENTATIVES]
    double scales[MAX_REPRESENTATIVES]
    double total
    int n


cdef int view_groups(
    Groups* groups, const float[:, ::1] rows, const int64_t[::1] counts, int start, int stop, double square
) except -1:
    """By the columns from `start` to `stop`, where each ICE has the squared length `square`."""
    if not rows.shape[0] == counts.shape[0] <= MAX_REPRESENTATIVES or not 0 <= start < stop <= rows.shape[1]:
        raise ValueError(f"expected up to {MAX_REPRESENTATIVES} representatives, each with a count")
    cdef int a, b, n_vecs = (stop - start) // LANES
    groups.n, groups.total = rows.shape[0], 0
    for a in range(groups.n):
        for b in range(a + 1):
            groups.dots[a][b] = dot(<Row>&rows[a, start], <Row>&rows[b, start], n_vecs) / square
            groups.dots[b][a] = groups.dots[a][b]
        groups.counts[a] = counts[a]
        groups.dots[a][a] -= counts[a]
        groups.total += counts[a]
        measure_group(groups, a)
    return 0


cdef inline void measure_group(Groups* groups, int a) noexcept nogil:
    cdef double n = groups.counts[a]
    groups.scales[a] = 1 / sqrt(max(groups.dots[a][a] / max(n * (n - 1), 1), 0) + SHRINKAGE)


cdef inline double gap(const Groups* groups, int a, int b) noexcept nogil:
    """1 - the cosine of two groups' true means, free of sampling noise and drawn to 0 if diffuse."""
    cdef double between = groups.dots[a][b] / (groups.counts[a] * groups.counts[b])
    return 1 - (between + SHRINKAGE) * groups.scales[a] * groups.scales[b]


cdef inline double merging_cost(const Groups* groups, int a, int b) noexcept nogil:
    """A small group must lie a little farther off than a large one to stay apart."""
    cdef double size = groups.counts[a] * groups.counts[b] / (groups.counts[a] + groups.counts[b])
    return gap(groups, a, b) * pow(10 * size / groups.total, SIZE_POWER)


cdef inline double cheapest_pair(
    const Groups* groups, double[MAX_REPRESENTATIVES][MAX_REPRESENTATIVES] costs, double under, int* pair
) noexcept nogil:
    """Among the pairs in which a group has fewer members than `under`."""
    cdef double least = INFINITY
    cdef int a, b
    for a in range(groups.n):
        for b in range(a + 1, groups.n if groups.counts[a] else 0):
            if costs[a][b] < least and 0 < min(groups.counts[a], groups.counts[b]) < under:
                least, pair[0], pair[1] = costs[a][b], a, b
    return least


def group(float[:, ::1] rows, int64_t[::1] counts, int start, double most_cost, double fewest):
    """Merge representatives in place, by their columns from `start` on, where each ICE has length 1.

    Groups merge while that costs under `most_cost`, and then while one has under `fewest` members. That
    cost is for four groups: the more there are, the more it takes to stay apart.
    Returns how many are left; they are the first rows.
    """
    cdef Groups groups
    cdef double costs[MAX_REPRESENTATIVES][MAX_REPRESENTATIVES]
    cdef int a, b, i, n_groups = 0, n_left = 0, n_vecs = rows.shape[1] // LANES
    cdef int pair[2]
    view_groups(&groups, rows, counts, start, rows.shape[1], 1)
    with nogil:
        for a in range(groups.n):
            n_groups += groups.counts[a] > 0
            for b in range(a + 1, groups.n):
                costs[a][b] = merging_cost(&groups, a, b)
        while (
            cheapest_pair(&groups, costs, INFINITY, pair) < most_cost * pow(n_groups / 4.0, CROWD_POWER)
            or cheapest_pair(&groups, costs, fewest, pair) < INFINITY
        ):
            a, b, n_groups = pair[0], pair[1], n_groups - 1
            add_scaled(<Row>&rows[a, 0], <Row>&rows[b, 0], 1, n_vecs)
            for i in range(groups.n):
                groups.dots[a][i] += groups.dots[b][i]
            for i in range(groups.n):
                groups.dots[i][a] += groups.dots[i][b]
            groups.counts[a], groups.counts[b] = groups.counts[a] + groups.counts[b], 0
            measure_group(&groups, a)
            for i in range(groups.n):
                costs[min(a, i)][max(a, i)] = merging_cost(&groups, a, i) if groups.counts[i] else INFINITY
        for a in range(groups.n):
            if groups.counts[a]:
                set_scaled(<Row>&rows[n_left, 0], <Row>&rows[a, 0], 1, n_vecs)
                counts[n_left] = <int64_t>groups.counts[a]
                n_left += 1
    return n_left


def spread(const float[:, ::1] rows, const int64_t[::1] counts, int stop, double square):
    """The sum over pairs of groups of sqrt(share * share) * gap ** 6, which the far pairs dominate.

    It goes by the first `stop` columns, where each ICE has the squared length `square`.
    """
    cdef Groups groups
    cdef double total = 0
    cdef int a, b
    view_groups(&groups, rows, counts, 0, stop, square)
    for a in range(groups.n):
        for b in range(a):
            total += sqrt(groups.counts[a] * groups.counts[b]) * min(max(gap(&groups, a, b), 0), 1) ** 6
    return total / groups.total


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
