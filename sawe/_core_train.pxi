# The training kernel. One step takes input rows, output rows and labels, for a few neighbouring centre
# words that share their noise words. Skip-gram's inputs are the words of their windows, and CBOW's the
# windows' means. Negative sampling and hierarchical softmax each add output rows.

cdef enum:
    MAX_CENTRES = 6
    MAX_INPUTS = 24  # in one step; more are taken in turns, as are outputs
    MAX_OUTPUTS = 16
    MAX_UPCOMING = 64
    NOISE_BATCH = 512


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


import os
cdef int XB = int(os.environ.get("XB", 6))
cdef int XCLIP = int(os.environ.get("XCLIP", 0))
cdef int XRUN = int(os.environ.get("XRUN", 6))
cdef inline int equal_turns(Py_ssize_t n, int most) noexcept nogil:
    """The size of the fewest equal turns, of at most `most`, that cover `n`."""
    return (n - 1) // ((n - 1) // most + 1) + 1


# Centres `first` to `last` of the line from `start` to `end`, whose windows reach `reach` to each side.
cdef struct Group:
    const int32_t* words
    const int32_t* rows
    Py_ssize_t start, first, last, end, reach


@cython.final
cdef class Learner:
    """One thread's training state. See `sawe/_core.pyi` for the arguments."""

    cdef Rows inputs, outputs, nodes
    cdef const uint32_t[:, ::1] alias
    cdef const int64_t[::1] path_offsets
    cdef const int32_t[::1] path_nodes
    cdef const uint8_t[::1] path_turns, stop
    cdef const float[::1] gains
    cdef int n_vecs, window, negative, most_pairs
    cdef bint skip_gram, cbow_mean, shrink_windows, learn_outputs, count_loss, has_tree, has_gains
    cdef Py_ssize_t merge_every
    cdef uint64_t random
    cdef double loss
    cdef float rate

    cdef float[:, ::1] scratch
    cdef Row before[MAX_INPUTS]  # skip-gram's inputs as the step found them, or CBOW's means
    cdef Row gradients[MAX_CENTRES]  # the changes to CBOW's means

    cdef int n_centres, n_inputs, n_outputs
    cdef Row input_rows[MAX_INPUTS]
    cdef float input_gains[MAX_INPUTS]
    cdef float in_window[MAX_INPUTS][MAX_CENTRES]  # 1 if the input is in the centre's window
    cdef Row output_rows[MAX_OUTPUTS]
    cdef float labels[MAX_OUTPUTS]
    cdef float serves[MAX_CENTRES][MAX_OUTPUTS]  # 1 if the output counts for the centre

    cdef Row noise[NOISE_BATCH]
    cdef int next_noise
    cdef Row upcoming_rows[MAX_UPCOMING]
    cdef Upcoming upcoming

    def __init__(
        self, Rows inputs, *, Rows outputs, alias, int negative, Rows nodes, paths, gains, int window,
        bint shrink_windows, bint skip_gram, bint cbow_mean, bint learn_outputs, bint count_loss, stop,
    ):
        cdef int i
        self.inputs, self.outputs, self.nodes = inputs, outputs, nodes
        self.alias, self.negative = alias, negative
        self.has_tree, self.has_gains = paths is not None, gains is not None
        if self.has_tree:
            self.path_offsets, self.path_nodes, self.path_turns = paths
        if self.has_gains:
            self.gains = gains
        self.window, self.shrink_windows = window, shrink_windows
        self.skip_gram, self.cbow_mean = skip_gram, cbow_mean
        self.learn_outputs, self.count_loss, self.stop = learn_outputs, count_loss, stop
        self.n_vecs = inputs.n_vecs
        self.scratch = aligned_zeros(MAX_INPUTS + MAX_CENTRES, self.n_vecs * LANES)
        for i in range(MAX_INPUTS):
            self.before[i] = <Row>&self.scratch[i, 0]
        for i in range(MAX_CENTRES):
            self.gradients[i] = <Row>&self.scratch[MAX_INPUTS + i, 0]
        self.upcoming.rows = self.upcoming_rows

    def train(
        self,
        const int32_t[::1] words,
        const int32_t[::1] rows,
        float first_rate,
        float last_rate,
        int most_pairs,
        int n_merges,
        uint64_t seed,
    ):
        """Train on a block: `words` are predicted, from the input `rows` around them. Returns the loss."""
        if rows.shape[0] != words.shape[0]:
            raise ValueError("expected one input row for each word")
        self.random, self.loss, self.next_noise, self.most_pairs = seed, 0, NOISE_BATCH, max(most_pairs, 1)
        self.merge_every = words.shape[0] // n_merges + 1
        with nogil:
            self.check_out()
            self.sweep(words, rows, first_rate, last_rate)
            self.check_in()
        return self.loss

    cdef void check_out(self) noexcept nogil:
        self.inputs.check_out()
        self.outputs.check_out()
        self.nodes.check_out()

    cdef void check_in(self) noexcept nogil:
        self.inputs.check_in()
        self.outputs.check_in()
        self.nodes.check_in()

    cdef void sweep(
        self, const int32_t[::1] words, const int32_t[::1] rows, float first_rate, float last_rate
    ) noexcept nogil:
        cdef Py_ssize_t n = words.shape[0], run_end, position, size, next_merge = self.merge_every
        cdef Group group
        group.start, group.reach = 0, self.window
        while group.start < n:
            group.words, group.rows = &words[0], &rows[0]
            group.end = group.last = group.start
            while group.end < n and words[group.end] != BREAK:
                group.end += 1
            while group.last < group.end and group.end - group.start > 1 and not self.stop[0]:
                if group.last > next_merge:
                    self.check_in()
                    self.check_out()
                    next_merge += self.merge_every
                # A run of centres shares one reach; the reach decides how many of them fit in a step.
                run_end = min(group.last + XRUN, group.end)
                if self.shrink_windows:
                    group.reach = 1 + below(next_random(&self.random), self.window)
                size = equal_turns(run_end - group.last, self.most_centres(&group))
                self.rate = first_rate + (last_rate - first_rate) * group.last / n
                while group.last < run_end:
                    group.first, group.last = group.last, min(group.last + size, run_end)
                    self.n_centres = group.last - group.first
                    for position in range(group.last, min(group.last + size, n)):
                        if words[position] != BREAK:
                            self.expect_word(words[position])
                        if position + self.window < n and rows[position + self.window] != BREAK:
                            self.expect(self.inputs.row(rows[position + self.window]))
                    if self.skip_gram:
                        self.learn_skip_gram(&group)
                    else:
                        self.learn_cbow(&group)
            group.start = group.end + 1

    cdef inline int most_centres(self, const Group* group) noexcept nogil:
        if self.has_tree:  # each centre has a path of its own, so there is nothing to share
            return 1
        cdef Py_ssize_t n_pairs = min(2 * group.reach, group.end - group.start - 1)
        return min(XB, max(1, self.most_pairs // (n_pairs if self.skip_gram or not self.cbow_mean else 2)))

    cdef inline void expect(self, Row row) noexcept nogil:
        if self.upcoming.count < MAX_UPCOMING:
            self.upcoming_rows[self.upcoming.count] = row
            self.upcoming.count += 1

    cdef inline void expect_word(self, int32_t word) noexcept nogil:
        cdef int64_t i, end
        if self.negative:
            self.expect(self.outputs.row(word))
        if self.has_tree:  # the nodes near the root are in cache already
            end = self.path_offsets[word + 1]
            for i in range(self.path_offsets[word] + 8, end):
                self.expect(self.nodes.row(self.path_nodes[i]))

    cdef inline Py_ssize_t gather(self, const Group* group, Py_ssize_t position, int most) noexcept nogil:
        """Take up to `most` inputs from `position` on. Returns where to go on from, or -1 at the end."""
        cdef Py_ssize_t last = min(group.last + group.reach, group.end), distance
        cdef int n = 0, centre
        while position < last and n < most:
            if self.n_centres > 1 or position != group.first:
                self.input_gains[n] = self.gains[group.rows[position]] if self.has_gains else 1
                if self.input_gains[n] != 0 or self.learn_outputs or not self.skip_gram:
                    self.input_rows[n] = self.inputs.row(group.rows[position])
                    for centre in range(self.n_centres):
                        distance = labs(position - group.first - centre)
                        self.in_window[n][centre] = (distance != 0) & (distance <= group.reach)
                    n += 1
            position += 1
        self.n_inputs = n
        return position if position < last else -1

    cdef void learn_skip_gram(self, const Group* group) noexcept nogil:
        cdef Py_ssize_t position = max(group.first - group.reach, group.start)
        cdef Py_ssize_t n = min(group.last + group.reach, group.end) - position - (self.n_centres == 1)
        cdef int most = equal_turns(n, MAX_INPUTS if self.n_centres > 1 else min(self.most_pairs, MAX_INPUTS))
        while position >= 0:
            position = self.gather(group, position, most)
            if self.n_inputs:
                self.predict(group)

    cdef void learn_cbow(self, const Group* group) noexcept nogil:
        cdef Py_ssize_t first = max(group.first - group.reach, group.start), position, centre
        cdef float to_mean[MAX_CENTRES]
        cdef float to_inputs[MAX_CENTRES]
        cdef float weights[MAX_INPUTS][MAX_CENTRES]
        cdef float share
        cdef int i, j, n_turns = 0
        for j in range(self.n_centres):
            centre = group.first + j
            share = 1.0 / (min(group.reach, centre - group.start) + min(group.reach, group.end - 1 - centre))
            # As in gensim, the window's size divides either the mean or the gradient, never both.
            to_mean[j] = share if self.cbow_mean else 1
            to_inputs[j] = 1 if self.cbow_mean else share
            clear(self.before[j], self.n_vecs)
            clear(self.gradients[j], self.n_vecs)

        position = first
        while position >= 0:
            position = self.gather(group, position, MAX_INPUTS)
            n_turns += 1
            for i in range(self.n_inputs):
                for j in range(self.n_centres):
                    weights[i][j] = self.in_window[i][j] * to_mean[j]
            add_rows(
                mixture(self.before, self.input_rows, self.n_inputs, weights[0], 1, MAX_CENTRES),
                self.n_centres, self.n_vecs, &self.upcoming,
            )
        self.predict(group)
        position = first
        while position >= 0:
            position = self.gather(group, position, MAX_INPUTS) if n_turns > 1 else -1
            for i in range(self.n_inputs):
                for j in range(self.n_centres):
                    weights[i][j] = self.in_window[i][j] * to_inputs[j] * self.input_gains[i]
            add_rows(
                mixture(self.input_rows, self.gradients, self.n_centres, weights[0], MAX_CENTRES, 1),
                self.n_inputs, self.n_vecs, &self.upcoming,
            )

    cdef void predict(self, const Group* group) noexcept nogil:
        """Train the current inputs to tell the centres from noise, and to find them in the tree."""
        cdef Row targets[MAX_CENTRES]
        cdef int32_t word = group.words[group.first]
        cdef int64_t i
        cdef int centre, n_centres = self.n_centres
        cdef Row row
        if self.has_tree:
            for i in range(self.path_offsets[word], self.path_offsets[word + 1]):
                self.serves[0][self.n_outputs] = 1
                self.add_output(self.nodes.row(self.path_nodes[i]), 1 - self.path_turns[i])
        if self.negative:
            for i in range(n_centres):
                targets[i] = self.outputs.row(group.words[group.first + i])
                for centre in range(n_centres):
                    self.serves[centre][self.n_outputs] = centre == i
                self.add_output(targets[i], 1)
            for i in range(self.negative):
                if self.next_noise == NOISE_BATCH:
                    self.draw_noise()
                row = self.noise[self.next_noise]
                if self.next_noise + self.negative < NOISE_BATCH:
                    self.expect(self.noise[self.next_noise + self.negative])
                self.next_noise += 1
                for centre in range(n_centres):
                    self.serves[centre][self.n_outputs] = row != targets[centre]
                self.add_output(row, 0)
        if self.n_outputs:
            self.step()
        while self.upcoming.count:
            self.upcoming.count -= 1
            for i in range((self.n_vecs * LANES + 15) >> 4):
                prefetch(<float*>self.upcoming_rows[self.upcoming.count] + 16 * i)

    cdef void draw_noise(self) noexcept nogil:
        """Draw many noise words at once, in stages without branches, so that their look-ups overlap."""
        cdef int32_t words[NOISE_BATCH]
        cdef uint64_t bits
        cdef int32_t i, word, use_alias
        for i in range(NOISE_BATCH):
            bits = next_random(&self.random)
            word = below(bits, self.alias.shape[0])
            use_alias = <uint32_t>bits >= self.alias[word, 0]
            words[i] = word + use_alias * (<int32_t>self.alias[word, 1] - word)
        for i in range(NOISE_BATCH):
            self.noise[i] = self.outputs.row(words[i])
        self.next_noise = 0

    cdef inline void add_output(self, Row row, float label) noexcept nogil:
        self.output_rows[self.n_outputs] = row
        self.labels[self.n_outputs] = label
        self.n_outputs += 1
        if self.n_outputs == MAX_OUTPUTS:
            self.step()

    cdef void step(self) noexcept nogil:
        """With G = rate * pairs * (labels - sigmoid(I O')): I += G O and O += G' I, from the old values.

        pairs[i, j] is the number of centres that have input i in their window and are served by output j.
        """
        cdef int n_inputs = self.n_inputs if self.skip_gram else self.n_centres
        cdef int n_outputs = self.n_outputs, n_vecs = self.n_vecs, i, j, centre
        cdef Row* targets = &self.input_rows[0] if self.skip_gram else &self.gradients[0]
        cdef float errors[MAX_INPUTS][MAX_OUTPUTS]
        cdef float gained[MAX_INPUTS][MAX_OUTPUTS]
        cdef const float* input_errors = errors[0]
        cdef vec pairs, error
        self.n_outputs = 0

        for i in range(n_inputs):
            if self.skip_gram:
                set_scaled(self.before[i], targets[i], 1, n_vecs)
            clear(<Row>errors[i], MAX_OUTPUTS // LANES)
        dot_rows(
            self.before, n_inputs, self.output_rows, n_outputs, n_vecs, errors[0], MAX_OUTPUTS, &self.upcoming
        )
        for j in range((n_outputs + LANES - 1) // LANES):
            for i in range(n_inputs):
                if self.skip_gram:
                    pairs = splat(0)
                    for centre in range(self.n_centres):
                        pairs += splat(self.in_window[i][centre]) * (<Row>self.serves[centre])[j]
                else:
                    pairs = (<Row>self.serves[i])[j]
                error = (<Row>self.labels)[j] - sigmoid((<Row>errors[i])[j])
                if self.count_loss:
                    self.add_loss(error, pairs, min(LANES, n_outputs - j * LANES))
                (<Row>errors[i])[j] = splat(self.rate) * pairs * error

        if self.has_gains and self.skip_gram:
            input_errors = gained[0]
            for i in range(n_inputs):
                set_scaled(<Row>gained[i], <Row>errors[i], self.input_gains[i], MAX_OUTPUTS // LANES)
        add_rows(
            mixture(targets, self.output_rows, n_outputs, input_errors, MAX_OUTPUTS, 1),
            n_inputs, n_vecs, &self.upcoming,
        )
        if self.learn_outputs:
            add_rows(
                mixture(self.output_rows, self.before, n_inputs, errors[0], 1, MAX_OUTPUTS),
                n_outputs, n_vecs, &self.upcoming,
            )

    cdef void add_loss(self, vec errors, vec pairs, int n) noexcept nogil:
        """The chance given to the right label is 1 - |error|."""
        cdef int i
        for i in range(n):
            if (<float*>&pairs)[i]:
                self.loss -= (<float*>&pairs)[i] * logf(1 - fabsf((<float*>&errors)[i]))
