# The published stream rules. Each word has room for the same number of senses, and each sense for the
# same number of representatives. Callers keep two threads away from one word.

cdef enum:
    CLASSIC, DDCRP, CRP, KMEANS, MSSG, NP_MSSG

cdef enum:
    DOTS_PITCH = MAX_REPRESENTATIVES + 1 + SPARE  # with the newcomer

RULES = {
    "biscuit-classic": CLASSIC, "ddcrp": DDCRP, "crp": CRP,
    "sequential-kmeans": KMEANS, "mssg": MSSG, "np-mssg": NP_MSSG,
}


@cython.final
cdef class Stream:
    """Applies one rule to arrays that the caller owns. See `sawe/_cluster.pyi` for the arguments."""

    cdef int rule, n_vecs, most_senses, most_kept
    cdef float[:, :, ::1] centres, squares
    cdef float[:, :, :, ::1] representatives
    cdef int32_t[:, ::1] n_kept
    cdef int64_t[:, ::1] counts
    cdef const float[::1] thresholds
    cdef const float[:, :, ::1] sense_vectors

    def __init__(
        self, str rule, *, counts, centres, representatives, squares, n_kept, thresholds, sense_vectors
    ):
        self.rule = RULES[rule]
        self.counts, self.centres, self.thresholds = counts, centres, thresholds
        self.representatives, self.squares, self.n_kept = representatives, squares, n_kept
        self.sense_vectors = centres if sense_vectors is None else sense_vectors
        self.most_senses, self.most_kept = counts.shape[1], representatives.shape[2] - 1
        self.n_vecs = centres.shape[2] // LANES
        if self.most_senses > MAX_SENSES or self.most_kept > MAX_REPRESENTATIVES:
            raise ValueError(f"expected at most {MAX_SENSES} senses of {MAX_REPRESENTATIVES} representatives")
        if self.sense_vectors.shape[2] != centres.shape[2]:
            raise ValueError("expected sense vectors as wide as the centres")

    def assign(self, const float[:, ::1] ices, const int32_t[::1] words, const double[::1] draws):
        """Give each ICE, in order, a sense of its word, and learn from it."""
        if not ices.shape[0] == words.shape[0] == draws.shape[0] or ices.shape[1] != self.n_vecs * LANES:
            raise ValueError("expected a word and a draw for each ICE, and ICEs as wide as the centres")
        labels = np.empty(words.shape[0], dtype=np.int32)
        cdef int32_t[::1] out = labels
        cdef Py_ssize_t use
        with nogil:
            for use in range(words.shape[0]):
                out[use] = self.assign_one(<Row>&ices[use, 0], words[use], draws[use])
        return labels

    cdef int assign_one(self, Row ice, int32_t word, double chance) noexcept nogil:
        cdef float square = dot(ice, ice, self.n_vecs)
        cdef int n_senses = 0, sense = 0, drawn
        while n_senses < self.most_senses and self.counts[word, n_senses]:
            sense = n_senses if self.counts[word, n_senses] > self.counts[word, sense] else sense
            n_senses += 1
        if square == 0:  # a use without context tells nothing: it takes the commonest sense
            return sense
        if n_senses and self.rule == CLASSIC:
            sense = self.nearest_representative(ice, square, word, n_senses)
        elif n_senses and (self.rule == DDCRP or self.rule == CRP):
            drawn = self.draw(ice, square, word, n_senses, chance)
            sense = sense if drawn < 0 else drawn
        elif n_senses:
            sense = self.nearest_centre(ice, square, word, n_senses)
        self.counts[word, sense] += 1
        if self.most_kept > 0:
            self.keep(ice, square, word, sense, max(n_senses, sense + 1))
        else:
            self.move_centre(word, sense, ice, 1.0 / self.counts[word, sense])
        return sense

    cdef inline void move_centre(self, int32_t word, int sense, Row to, float step) noexcept nogil:
        cdef Row centre = <Row>&self.centres[word, sense, 0]
        cdef int k
        for k in range(self.n_vecs):
            centre[k] += splat(step) * (to[k] - centre[k])

    cdef inline int dot_kept(self, Row row, int32_t word, int sense, float* dots) noexcept nogil:
        """Most words' representatives are out of cache, so this fetches eight rows ahead as it reads four."""
        cdef int n = self.n_kept[word, sense], n_vecs = self.n_vecs, i, j
        cdef Row first = <Row>&self.representatives[word, sense, 0, 0]
        cdef Row rows[4]
        cdef vec sums[4]
        cdef Py_ssize_t k
        for i in range(0, n, 4):
            for j in range(4):
                rows[j], sums[j] = first + min(i + j, n - 1) * n_vecs, splat(0)
            for k in range(n_vecs):
                for j in range((LANES + 3) // 4):
                    prefetch(<float*>(rows[0] + 8 * n_vecs + 4 * k) + 16 * j)
                for j in range(4):
                    sums[j] += row[k] * rows[j][k]
            vsum4(sums[0], sums[1], sums[2], sums[3], dots + i)
        return n

    cdef int nearest_representative(self, Row ice, float square, int32_t word, int n_senses) noexcept nogil:
        cdef float dots[DOTS_PITCH]
        cdef float least = INFINITY, distance
        cdef int sense, i, best = 0
        for sense in range(n_senses):
            for i in range(self.dot_kept(ice, word, sense, dots)):
                distance = square + self.squares[word, sense, i] - 2 * dots[i]
                if distance < least:
                    least, best = distance, sense
        if sqrtf(max(least, 0)) > self.thresholds[word] and n_senses < self.most_senses:
            return n_senses
        return best

    cdef int nearest_centre(self, Row ice, float square, int32_t word, int n_senses) noexcept nogil:
        cdef float scores[MAX_SENSES]
        cdef Row centre
        cdef int sense
        for sense in range(n_senses):
            centre = <Row>&self.centres[word, sense, 0]
            if self.rule == KMEANS:
                scores[sense] = 2 * dot(ice, centre, self.n_vecs) - dot(centre, centre, self.n_vecs)
            else:
                scores[sense] = cosine_of(ice, square, centre, self.n_vecs)
        sense = largest(scores, n_senses)
        if n_senses < self.most_senses and (self.rule != NP_MSSG or scores[sense] < self.thresholds[word]):
            return n_senses
        return sense

    cdef int draw(self, Row ice, float square, int32_t word, int n_senses, double chance) noexcept nogil:
        """The sense that `chance` falls on; -1 if every weight is zero."""
        cdef float weights[MAX_SENSES + 1]
        cdef float dots[DOTS_PITCH]
        cdef double total = 0, n_seen = 0
        cdef int sense, i
        cdef Row row
        for sense in range(n_senses):
            if self.rule == CRP:
                row = <Row>&self.sense_vectors[word, sense, 0]
                weights[sense] = self.counts[word, sense] * max(cosine_of(ice, square, row, self.n_vecs), 0)
            else:  # drawing a representative and taking its sense is drawing a sense by their summed weights
                weights[sense] = 0
                for i in range(self.dot_kept(ice, word, sense, dots)):
                    weights[sense] += max(dots[i], 0) * inverse_length(square * self.squares[word, sense, i])
            total += weights[sense]
            n_seen += self.counts[word, sense]
        if n_senses < self.most_senses:
            weights[n_senses] = self.thresholds[word] / (1 if self.rule == CRP else n_seen + 1)
            total += weights[n_senses]
            n_senses += 1
        total *= chance
        for sense in range(n_senses):
            total -= weights[sense]
            if total < 0:
                return sense
        return -1

    cdef void keep(self, Row ice, float square, int32_t word, int sense, int n_senses) noexcept nogil:
        """Add a representative, and evict one if that is one too many."""
        cdef int n = self.n_kept[word, sense], worst
        set_scaled(<Row>&self.representatives[word, sense, n, 0], ice, 1, self.n_vecs)
        self.squares[word, sense, n] = square
        self.move_centre(word, sense, ice, 1.0 / (n + 1))
        if n < self.most_kept:
            self.n_kept[word, sense] = n + 1
            return
        worst = self.least_desirable(word, sense, n + 1, n_senses)
        cdef Row evicted = <Row>&self.representatives[word, sense, worst, 0]
        self.move_centre(word, sense, evicted, -1.0 / n)
        set_scaled(evicted, ice, 1, self.n_vecs)
        self.squares[word, sense, worst] = square

    cdef int least_desirable(self, int32_t word, int sense, int n, int n_senses) noexcept nogil:
        """Of the sense's `n` representatives, the one that is far from home and close to rivals."""
        cdef Row centres[MAX_SENSES + SPARE]
        cdef Row kept[DOTS_PITCH]
        cdef float dots[MAX_SENSES][DOTS_PITCH]
        cdef float centre_squares[MAX_SENSES + SPARE]
        cdef float badness[DOTS_PITCH]
        cdef const float* squares = &self.squares[word, sense, 0]
        cdef float sign
        cdef int other, i
        for other in range(n_senses):
            centres[other] = <Row>&self.centres[word, other, 0]
        for i in range(n):
            kept[i], badness[i] = <Row>&self.representatives[word, sense, i, 0], 0
        square_rows(centres, n_senses, self.n_vecs, centre_squares)
        dot_rows(centres, n_senses, kept, n, self.n_vecs, dots[0], DOTS_PITCH, NULL)
        for other in range(n_senses):
            sign = 1 if other == sense else -1
            for i in range(n):
                badness[i] += sign * sqrtf(fabsf(squares[i] + centre_squares[other] - 2 * dots[other][i]))
        return largest(badness, n)


cdef inline float cosine_of(Row ice, float square, Row other, int n_vecs) noexcept nogil:
    return dot(ice, other, n_vecs) * inverse_length(square * dot(other, other, n_vecs))
