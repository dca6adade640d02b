# The one decision that every clusterer ends in: which of a word's senses an ICE belongs to.

cdef enum:
    LEAD = 3  # uses between one look-up and the next that it leads to
    MOST_FETCHED = 48  # cache lines of a word's representatives; the processor follows a longer run itself


@cython.final
cdef class Decider:
    """Scores ICEs against an inventory that it only reads. See `sawe/_cluster.pyi` for the arguments."""

    cdef const int64_t[::1] sense_offsets, representative_offsets
    cdef const float[:, ::1] representatives
    cdef const float[::1] biases, log_priors
    cdef float sharpness, half_evidence

    def __init__(
        self, sense_offsets, representative_offsets, representatives, biases, log_priors, *,
        float sharpness, float half_evidence,
    ):
        self.sense_offsets, self.representative_offsets = sense_offsets, representative_offsets
        self.representatives, self.biases, self.log_priors = representatives, biases, log_priors
        self.sharpness, self.half_evidence = sharpness, half_evidence

    cdef inline void expect_senses(self, const int32_t[::1] words, Py_ssize_t use) noexcept nogil:
        """Fetch each link from a word to its representatives some uses before it is followed."""
        if use + 3 * LEAD >= words.shape[0] or words[use + LEAD] == words[use + 3 * LEAD] == words[use]:
            return
        prefetch(&self.sense_offsets[words[use + 3 * LEAD]])
        cdef int64_t sense = self.sense_offsets[words[use + 2 * LEAD]], line
        prefetch(&self.representative_offsets[sense])
        prefetch(&self.log_priors[sense])
        cdef int64_t first = self.representative_offsets[self.sense_offsets[words[use + LEAD]]]
        cdef int64_t last = self.representative_offsets[self.sense_offsets[words[use + LEAD] + 1]]
        if first < last:
            prefetch(&self.biases[first])
        for line in range(min((last - first) * self.representatives.shape[1] // 16, <int64_t>MOST_FETCHED)):
            prefetch(&self.representatives[first, 0] + 16 * line)

    cdef inline float score(self, Row ice, int64_t sense) noexcept nogil:
        """The best of ice . representative + bias, over the sense's representatives."""
        cdef float best = -INFINITY
        cdef int64_t i
        cdef int n_vecs = self.representatives.shape[1] // LANES
        for i in range(self.representative_offsets[sense], self.representative_offsets[sense + 1]):
            best = max(best, dot(ice, <Row>&self.representatives[i, 0], n_vecs) + self.biases[i])
        return best if best > -INFINITY else 0

    cdef int weigh(self, Row ice, float evidence, int32_t word, float* scores, float* logits) noexcept nogil:
        """The more evidence, the more the scores count and the less the priors. Returns the senses."""
        cdef int64_t first = self.sense_offsets[word]
        cdef int i, n = self.sense_offsets[word + 1] - first
        cdef float trust = 1 / (1 + (self.half_evidence / evidence) ** 2) if evidence > 0 else 0
        for i in range(n):
            scores[i] = self.score(ice, first + i)
            logits[i] = self.sharpness * trust * scores[i] + (1 - trust) * self.log_priors[first + i]
        return n

    cdef inline int likeliest(self, int32_t word, const float* logits, int n) noexcept nogil:
        """A tie goes to the higher prior, so that the order of senses decides nothing."""
        cdef const float* priors = &self.log_priors[self.sense_offsets[word]]
        cdef int i, best = largest(logits, n)
        for i in range(best + 1, n):
            best = i if logits[i] == logits[best] and priors[i] > priors[best] else best
        return best

    def decide(
        self,
        const float[:, ::1] ices,
        const float[::1] evidence,
        const int32_t[::1] words,
        float[:, ::1] all_scores=None,  # OUT
        float[:, ::1] all_probabilities=None,  # OUT
    ):
        """The likeliest sense of each use, counted within its word."""
        labels = np.empty(words.shape[0], dtype=np.int32)
        cdef int32_t[::1] out = labels
        cdef float scores[MAX_SENSES]
        cdef float logits[MAX_SENSES]
        cdef float total
        cdef Py_ssize_t use
        cdef int i, n
        with nogil:
            for use in range(words.shape[0]):
                self.expect_senses(words, use)
                n = self.weigh(<Row>&ices[use, 0], evidence[use], words[use], scores, logits)
                out[use] = self.likeliest(words[use], logits, n)
                if all_scores is not None:
                    for i in range(n):
                        all_scores[use, i] = scores[i]
                if all_probabilities is not None:
                    total = 0
                    for i in range(n):
                        all_probabilities[use, i] = 1 if i == out[use] else expf(logits[i] - logits[out[use]])
                        total += all_probabilities[use, i]
                    for i in range(n):
                        all_probabilities[use, i] /= total
        return labels
