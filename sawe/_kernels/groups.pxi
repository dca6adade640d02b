# From a word's representatives to its senses: groups that share its uses, settle and merge.

from libc.math cimport pow

cdef enum:
    BLOCK = 64  # uses
    PITCH = MAX_REPRESENTATIVES + SPARE

cdef float SHARPNESS = 25  # of the softmax that shares a use among groups
cdef double SHRINKAGE = 0.03, SIZE_POWER = 0.3, FEWEST_USES = 5, SMALLEST_SHARE = 0.01
cdef double FIRST = -9  # added to the cost of merging a group that is too small to be a sense

GROUP_SHARPNESS = SHARPNESS

ctypedef double[MAX_REPRESENTATIVES][MAX_REPRESENTATIVES] Square


cdef inline int point_at(Row* block, const float[:, ::1] rows, Py_ssize_t start) noexcept nogil:
    """Fill `block` with the rows from `start` on. Returns how many."""
    cdef int i, size = min(BLOCK, rows.shape[0] - start)
    for i in range(size):
        block[i] = <Row>&rows[start + i, 0]
    return size


cdef inline void share_use(
    float* parts, const float* dots, const float* squares, const float* priors, int n_vecs
) noexcept nogil:
    """parts = softmax(SHARPNESS * cosine + log prior), with the use's own part left out of each group."""
    cdef float lengths[MAX_REPRESENTATIVES]
    cdef float total = 1e-30
    cdef vec own, y, e
    cdef int j
    for j in range(n_vecs):
        own, y = (<Row>parts)[j], (<Row>dots)[j]
        (<Row>lengths)[j] = vmax((<Row>squares)[j] + own * (own - y - y), splat(1e-3))
    for j in range(n_vecs * LANES):
        lengths[j] = sqrtf(lengths[j])
    for j in range(n_vecs):
        y = ((<Row>dots)[j] - (<Row>parts)[j]) / (<Row>lengths)[j]
        y = vmax(vmin(y, splat(1)), splat(-1)) * splat(SHARPNESS / 128)  # exp(x) = exp(x / 128) ** 128
        e = splat(1) + y * (splat(1) + y * (splat(0.5) + y * (splat(1 / 6.0) + y * splat(1 / 24.0))))
        for _ in range(7):
            e *= e
        (<Row>parts)[j] = e * (<Row>priors)[j]
        total += vsum((<Row>parts)[j])
    set_scaled(<Row>parts, <Row>parts, 1 / total, n_vecs)


@cython.final
cdef class Groups:
    """See `sawe/_cluster.pyi`. A group with under half a use is dead, and stays so."""

    cdef const float[:, ::1] ices, cores
    cdef float[:, ::1] parts, store  # of each use in each group; room for the groups' sums
    cdef Row sums[MAX_REPRESENTATIVES + SPARE]
    cdef double counts[MAX_REPRESENTATIVES]
    cdef Square dots, pairs  # the sum of x . y over pairs of different cores of two groups; how many pairs
    cdef int n

    def __init__(self, const float[:, ::1] ices, const float[:, ::1] cores, float[:, ::1] representatives):
        cdef Sums nearest = view_sums(representatives, np.zeros(len(representatives), np.int64))
        if not 0 < len(ices) == len(cores) or ices.shape[1] != representatives.shape[1]:
            raise ValueError("expected a core for each ICE, and ICEs as wide as the representatives")
        self.ices, self.cores, self.n = ices, cores, nearest.n
        self.parts = np.zeros((len(ices), (self.n + 15) // 16 * 16), np.float32)
        self.store = np.empty((self.n, max(ices.shape[1], cores.shape[1], self.parts.shape[1])), np.float32)
        cdef float dots[BLOCK][PITCH]
        cdef Row block[BLOCK]
        cdef int i, j, nth, size
        with nogil:
            for j in range(self.n):
                self.sums[j] = sum_at(&nearest, j)
            for nth in range((ices.shape[0] + BLOCK - 1) // BLOCK):
                size = point_at(block, ices, nth * BLOCK)
                dot_rows(block, size, self.sums, self.n, nearest.n_vecs, dots[0], PITCH, NULL)
                for i in range(size):
                    for j in range(self.n):
                        dots[i][j] *= nearest.scales[j]
                    self.parts[nth * BLOCK + i, largest(dots[i], self.n)] = 1
            self.count()

    def __len__(self):
        return self.n

    def settle(self, int n_times):
        cdef float dots[BLOCK][PITCH]
        cdef float squares[MAX_REPRESENTATIVES]
        cdef float priors[MAX_REPRESENTATIVES]
        cdef Row block[BLOCK]
        cdef int i, j, nth, size, n_vecs = self.ices.shape[1] // LANES
        with nogil:
            clear(<Row>dots, BLOCK * PITCH // LANES)
            for _ in range(n_times):
                self.add_up(self.ices)
                for j in range(self.parts.shape[1]):
                    squares[j] = dot(self.sums[j], self.sums[j], n_vecs) if j < self.n else 1
                    priors[j] = sqrt(self.counts[j]) if j < self.n else 0  # or a rare sense swells and blurs
                for nth in range((self.ices.shape[0] + BLOCK - 1) // BLOCK):
                    size = point_at(block, self.ices, nth * BLOCK)
                    dot_rows(block, size, self.sums, self.n, n_vecs, dots[0], PITCH, NULL)
                    for i in range(size):
                        share_use(
                            &self.parts[nth * BLOCK + i, 0], dots[i], squares, priors,
                            (self.n + LANES - 1) // LANES,
                        )
                self.count()

    def cut(self, double fraction, int n_wanted=0):
        cdef double paid[MAX_REPRESENTATIVES]
        cdef int merges[MAX_REPRESENTATIVES][2]
        cdef Py_ssize_t use
        cdef int step, n_steps = 0
        cdef double dearest = 0
        with nogil:
            self.grow_tree(merges, paid)
            for step in range(self.n - 1):
                dearest = max(dearest, paid[step])
            while n_steps < self.n - max(n_wanted, 1):
                if not n_wanted and paid[n_steps] >= fraction * dearest > 0:
                    break
                n_steps += 1
            for use in range(self.parts.shape[0]):
                for step in range(n_steps):
                    self.parts[use, merges[step][0]] += self.parts[use, merges[step][1]]
                    self.parts[use, merges[step][1]] = 0
            self.count()

    def separation(self):
        cdef double total = 0, weights = 1e-30
        cdef int a, b
        with nogil:
            self.compare()
            for a in range(self.n):
                for b in range(a):
                    total += self.counts[a] * self.counts[b] * min(max(self.gap(a, b), 0), 1)
                    weights += self.counts[a] * self.counts[b]
        return total / weights

    def totals(self):
        with nogil:
            self.add_up(self.ices)
        return np.array(self.store[:self.n, :self.ices.shape[1]]), np.array(self.counts)[:self.n]

    cdef void count(self) noexcept nogil:
        """Count the groups' uses, and close the gaps that dead groups leave."""
        cdef float totals[MAX_REPRESENTATIVES]
        cdef int living[MAX_REPRESENTATIVES]
        cdef int j, n_living = 0, n_vecs = (self.n + LANES - 1) // LANES
        cdef Py_ssize_t use
        clear(<Row>totals, n_vecs)
        for use in range(self.parts.shape[0]):
            add_scaled(<Row>totals, <Row>&self.parts[use, 0], 1, n_vecs)
        for j in range(self.n):
            living[n_living], self.counts[n_living] = j, totals[j]
            n_living += totals[j] > 0.5
        for use in range(self.parts.shape[0] if n_living < self.n else 0):
            for j in range(self.n):
                self.parts[use, j] = self.parts[use, living[j]] if j < n_living else 0
        self.n = n_living

    cdef void add_up(self, const float[:, ::1] rows) noexcept nogil:
        """sums = parts.T @ rows"""
        cdef Row block[BLOCK]
        cdef int j, nth, size, n_vecs = rows.shape[1] // LANES
        for j in range(self.n):
            self.sums[j] = <Row>&self.store[j, 0]
            clear(self.sums[j], n_vecs)
        for nth in range((rows.shape[0] + BLOCK - 1) // BLOCK):
            size = point_at(block, rows, nth * BLOCK)
            add_rows(
                mixture(self.sums, block, size, &self.parts[nth * BLOCK, 0], 1, self.parts.shape[1]),
                self.n, n_vecs, NULL,
            )

    cdef void compare(self) noexcept nogil:
        """Fill `dots` and `pairs`. A use paired with itself would add 1 to each."""
        cdef int a, b, n_vecs = self.cores.shape[1] // LANES
        self.add_up(self.cores)
        for a in range(self.n):
            for b in range(a + 1):
                self.dots[a][b] = self.dots[b][a] = dot(self.sums[a], self.sums[b], n_vecs)
        self.add_up(self.parts)
        for a in range(self.n):
            for b in range(self.n):
                self.dots[a][b] -= self.store[a, b]
                self.pairs[a][b] = self.counts[a] * self.counts[b] - self.store[a, b]

    cdef inline double mean_dot(self, int a, int b) noexcept nogil:
        return self.dots[a][b] / max(self.pairs[a][b], 1e-6)

    cdef inline double gap(self, int a, int b) noexcept nogil:
        """1 - the cosine of two groups' true means, free of sampling noise and drawn to 0 if diffuse."""
        cdef double x = max(self.mean_dot(a, a), 0) + SHRINKAGE, y = max(self.mean_dot(b, b), 0) + SHRINKAGE
        return 1 - (self.mean_dot(a, b) + SHRINKAGE) / sqrt(x * y)

    cdef inline double merging_cost(self, int a, int b) noexcept nogil:
        """A small group must lie a little farther off than a large one to stay apart."""
        cdef double x = self.counts[a], y = self.counts[b], total = self.parts.shape[0]
        cdef bint is_tiny = min(x, y) < max(FEWEST_USES, SMALLEST_SHARE * total)
        return self.gap(a, b) * pow(x * y / (x + y) / total, SIZE_POWER) + FIRST * is_tiny

    cdef void grow_tree(self, int[MAX_REPRESENTATIVES][2] merges, double* paid) noexcept nogil:
        """Merge the cheapest pair until one group is left. Only `parts` stays as it was."""
        cdef Square costs
        cdef int step, i, j, a = 0, b = 0
        self.compare()
        for i in range(self.n):
            for j in range(i + 1, self.n):
                costs[i][j] = self.merging_cost(i, j)
        for step in range(self.n - 1):
            paid[step] = INFINITY
            for i in range(self.n):
                for j in range(i + 1, self.n if self.counts[i] else 0):
                    if self.counts[j] and costs[i][j] < paid[step]:
                        paid[step], a, b = costs[i][j], i, j
            merges[step][0], merges[step][1] = a, b
            fold(self.dots, self.n, a, b)
            fold(self.pairs, self.n, a, b)
            self.counts[a], self.counts[b] = self.counts[a] + self.counts[b], 0
            for i in range(self.n):
                if self.counts[i] and i != a:
                    costs[min(a, i)][max(a, i)] = self.merging_cost(a, i)


cdef inline void fold(Square sums, int n, int a, int b) noexcept nogil:
    cdef int i
    for i in range(n):
        sums[a][i] += sums[b][i]
    for i in range(n):
        sums[i][a] += sums[i][b]
