# The training kernel. A step takes inputs, output rows and labels; negative sampling and hierarchical
# softmax each add output rows. Skip-gram's inputs are the windows of a few neighbouring centre words, which
# share their noise words. CBOW's one input is the mean of a window.

cdef enum:
    MAX_CENTRES = 6
    MAX_INPUTS = 24  # in one step; more are taken in turns, as are outputs
    MAX_OUTPUTS = 16
    CBOW_NOISE_USES = 6
    LARGEST_SCORE = 7  # errors fade out over the last unit before it
    CACHED_DEPTH = 8  # of the tree: the nodes near the root need no prefetching


cdef inline int equal_turns(Py_ssize_t n, int most) noexcept nogil:
    """The size of the fewest equal turns, of at most `most`, that cover `n`."""
    return (n - 1) // ((n - 1) // most + 1) + 1


# For each position of a block: the word to predict, and the input row and its gain.
cdef struct Block:
    const int32_t* words
    Row* rows
    float* gains
    Py_ssize_t size


# Centres `first` to `last` of the line from `start` to `end`, whose windows reach `reach` to each side.
cdef struct Group:
    Py_ssize_t start, first, last, end, reach


cdef inline void swap_inputs(Block block, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    block.rows[a], block.rows[b] = block.rows[b], block.rows[a]
    block.gains[a], block.gains[b] = block.gains[b], block.gains[a]


@cython.final
cdef class Learner:
    """One thread's training state. See `sawe/_core.pyi` for the arguments."""

    cdef Rows inputs, outputs, nodes
    cdef Noise noise
    cdef const int64_t[::1] path_offsets
    cdef const int32_t[::1] path_nodes
    cdef const uint8_t[::1] path_turns, stop
    cdef const float[::1] gains
    cdef int n_vecs, window, negative, most_pairs
    cdef bint skip_gram, cbow_mean, shrink_windows, learn_outputs, count_loss, has_tree
    cdef Block block
    cdef uint64_t random
    cdef double loss
    cdef float rate

    cdef float[:, ::1] scratch
    cdef Row before[MAX_INPUTS]  # skip-gram's inputs as the step found them
    cdef Row mean, gradient  # CBOW's input, and the change to it

    cdef int n_centres, n_inputs, n_outputs
    cdef Row input_rows[MAX_INPUTS]
    cdef float input_gains[MAX_INPUTS]
    cdef float in_window[MAX_INPUTS][MAX_CENTRES]  # 1 if the input is in the centre's window
    cdef Row output_rows[MAX_OUTPUTS]
    cdef float labels[MAX_OUTPUTS]
    cdef float serves[MAX_CENTRES][MAX_OUTPUTS]  # 1 if the output counts for the centre
    cdef Upcoming upcoming

    def __init__(
        self, Rows inputs, *, Rows outputs, alias, int negative, Rows nodes, paths, gains, int window,
        bint shrink_windows, bint skip_gram, bint cbow_mean, bint learn_outputs, bint count_loss, stop,
    ):
        cdef int i
        self.inputs, self.outputs, self.nodes, self.gains = inputs, outputs, nodes, gains
        self.noise, self.negative = Noise(outputs, alias, 1 if skip_gram else CBOW_NOISE_USES), negative
        self.has_tree = paths is not None
        if self.has_tree:
            self.path_offsets, self.path_nodes, self.path_turns = paths
        self.window, self.shrink_windows = window, shrink_windows
        self.skip_gram, self.cbow_mean = skip_gram, cbow_mean
        self.learn_outputs, self.count_loss, self.stop = learn_outputs, count_loss, stop
        self.n_vecs = inputs.n_vecs
        self.scratch = aligned_zeros(MAX_INPUTS, self.n_vecs * LANES)
        for i in range(MAX_INPUTS):
            self.before[i] = <Row>&self.scratch[i, 0]
        self.mean, self.gradient = self.before[0], self.before[1]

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
        cdef Py_ssize_t n = words.shape[0], position
        if rows.shape[0] != n:
            raise ValueError("expected one input row for each word")
        if n == 0:
            return 0.0
        cdef size_t[::1] addresses = np.empty(n, np.uintp)
        cdef float[::1] gains = np.empty(n, np.float32)
        self.block = Block(&words[0], <Row*>&addresses[0], &gains[0], n)
        self.random, self.loss, self.most_pairs = seed, 0, max(most_pairs, 1)
        with nogil:
            for position in range(n):
                self.block.rows[position] = self.inputs.row(max(rows[position], 0))
                self.block.gains[position] = self.gains[max(rows[position], 0)]
            if self.negative:
                self.noise.restart(next_random(&self.random))
            self.check_out()
            self.sweep(first_rate, last_rate, n // n_merges + 1)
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

    cdef void sweep(self, float first_rate, float last_rate, Py_ssize_t merge_every) noexcept nogil:
        cdef Py_ssize_t n = self.block.size, run_end, size, next_merge = merge_every
        cdef Group group
        group.start, group.reach = 0, self.window
        while group.start < n:
            group.end = group.last = group.start
            while group.end < n and self.block.words[group.end] != BREAK:
                group.end += 1
            while group.last < group.end and group.end - group.start > 1 and not self.stop[0]:
                if group.last > next_merge:
                    self.check_in()
                    self.check_out()
                    next_merge += merge_every
                # A run of centres shares one reach; the reach decides how many of them fit in a step.
                run_end = min(group.last + MAX_CENTRES, group.end)
                if self.shrink_windows:
                    group.reach = 1 + below(next_random(&self.random), self.window)
                size = equal_turns(run_end - group.last, self.most_centres(&group))
                self.rate = first_rate + (last_rate - first_rate) * group.last / n
                while group.last < run_end:
                    group.first, group.last = group.last, min(group.last + size, run_end)
                    self.expect_after(&group)
                    if self.skip_gram:
                        self.learn_skip_gram(&group)
                    else:
                        self.learn_cbow(&group)
                    fetch_upcoming(&self.upcoming, self.n_vecs)
            group.start = group.end + 1

    cdef inline int most_centres(self, const Group* group) noexcept nogil:
        if self.has_tree or not self.skip_gram:  # each centre has outputs of its own
            return 1
        cdef Py_ssize_t n_pairs = min(2 * group.reach, group.end - group.start - 1)
        return min(MAX_CENTRES, max(1, self.most_pairs // n_pairs))

    cdef inline void expect_after(self, const Group* group) noexcept nogil:
        """Ask for the rows that as many centres will need, a run from now."""
        cdef Py_ssize_t position, entering, final = self.block.size - 1
        cdef int32_t word
        for position in range(group.first + MAX_CENTRES, min(group.last + MAX_CENTRES, self.block.size)):
            word, entering = max(self.block.words[position], 0), min(position + self.window, final)
            if self.is_needed(entering):
                expect(&self.upcoming, self.block.rows[entering])
            if self.negative:
                expect(&self.upcoming, self.outputs.row(word))
            if self.has_tree:
                self.expect_path(word, max(self.block.words[min(position + MAX_CENTRES, final)], 0))

    cdef inline void expect_path(self, int32_t word, int32_t later) noexcept nogil:
        """Ask for the deep nodes of `word`, and for the list of those of a `later` word."""
        cdef int64_t i = self.path_offsets[later + 1] - 1
        if i >= self.path_offsets[later]:
            prefetch(&self.path_nodes[i])
            prefetch(&self.path_nodes[self.path_offsets[later]])
            prefetch(&self.path_turns[i])
        for i in range(self.path_offsets[word] + CACHED_DEPTH, self.path_offsets[word + 1]):
            expect(&self.upcoming, self.nodes.row(self.path_nodes[i]))

    cdef inline bint is_needed(self, Py_ssize_t position) noexcept nogil:
        """Whether the input at `position` has any effect."""
        return self.learn_outputs | (not self.skip_gram) | (self.block.gains[position] != 0)

    cdef void learn_skip_gram(self, const Group* group) noexcept nogil:
        cdef Py_ssize_t position = max(group.first - group.reach, group.start), distance
        cdef Py_ssize_t last = min(group.last + group.reach, group.end)
        cdef int n_centres = group.last - group.first, centre, n
        cdef int most = MAX_INPUTS if n_centres > 1 else min(self.most_pairs, MAX_INPUTS)
        most = equal_turns(last - position - (n_centres == 1), most)
        while position < last:
            n = 0
            while position < last and n < most:
                self.input_rows[n] = self.block.rows[position]
                self.input_gains[n] = self.block.gains[position]
                for centre in range(MAX_CENTRES):
                    distance = labs(position - group.first - centre)
                    self.in_window[n][centre] = (distance != 0) & (distance <= group.reach)
                n += self.is_needed(position) & ((n_centres > 1) | (position != group.first))
                position += 1
            if n:
                self.n_inputs = n
                self.predict(self.block.words + group.first, n_centres)

    cdef void learn_cbow(self, const Group* group) noexcept nogil:
        cdef Py_ssize_t first = max(group.first - group.reach, group.start)
        cdef Py_ssize_t n = min(group.last + group.reach, group.end) - first - 1
        cdef Row* rows = self.block.rows + first + 1
        cdef float* gains = self.block.gains + first + 1
        # As in gensim, the window's size divides either the mean or the gradient, never both.
        cdef float to_mean = <float>1 / n if self.cbow_mean else 1
        cdef float to_inputs = 1 if self.cbow_mean else <float>1 / n
        swap_inputs(self.block, first, group.first)  # with the centre set aside, its window is one stretch
        clear(self.mean, self.n_vecs)
        clear(self.gradient, self.n_vecs)
        exchange(TAKE, Exchange(self.mean, NULL, 0, rows, n, &to_mean, 0), self.n_vecs, &self.upcoming)
        self.predict(self.block.words + group.first, 1)
        exchange(
            GIVE, Exchange(NULL, self.gradient, to_inputs, rows, n, gains, 1), self.n_vecs, &self.upcoming
        )
        swap_inputs(self.block, first, group.first)

    cdef inline void predict(self, const int32_t* centres, int n_centres) noexcept nogil:
        """Train the current inputs to tell the centres from noise, and to find them in the tree."""
        cdef Row targets[MAX_CENTRES]
        cdef int64_t i
        cdef int centre, n = 0
        cdef Row row
        self.n_centres = n_centres
        if self.has_tree:
            for i in range(self.path_offsets[centres[0]], self.path_offsets[centres[0] + 1]):
                self.serves[0][n] = 1
                n = self.add_output(n, self.nodes.row(self.path_nodes[i]), 1 - self.path_turns[i])
        if self.negative:
            for i in range(n_centres):
                targets[i] = self.outputs.row(centres[i])
                for centre in range(n_centres):
                    self.serves[centre][n] = centre == i
                n = self.add_output(n, targets[i], 1)
            for i in range(self.negative):
                row = self.noise.deal(&self.upcoming)
                for centre in range(n_centres):
                    self.serves[centre][n] = row != targets[centre]
                n = self.add_output(n, row, 0)
        if n:
            self.step(n)

    cdef inline int add_output(self, int place, Row row, float label) noexcept nogil:
        """Returns the next free place, after taking a step if there was none."""
        self.output_rows[place], self.labels[place] = row, label
        if place + 1 < MAX_OUTPUTS:
            return place + 1
        self.step(MAX_OUTPUTS)
        return 0

    cdef inline void step(self, int n_outputs) noexcept nogil:
        cdef int centre, place
        self.n_outputs = n_outputs
        if self.skip_gram:
            for centre in range(self.n_centres):
                for place in range(n_outputs, MAX_OUTPUTS):  # spare lanes must not add to an input's own part
                    self.serves[centre][place] = 0
            self.step_on_windows()
        else:
            self.step_on_mean()

    cdef void step_on_windows(self) noexcept nogil:
        """With G = rate * pairs * (labels - sigmoid(I O')): I += gains * G O and O += G' I.

        pairs[i, j] is the number of centres that have input i in their window and are served by output j.

        Trained pair by pair, an input finds in the outputs the change made by half of the other inputs.
        That draws the inputs of a window together, which vectors of graphs need. So in half of the steps
        the outputs move first, and each input takes their whole change, less its own part in it.
        """
        cdef int n_inputs = self.n_inputs, n_outputs = self.n_outputs, n_vecs = self.n_vecs, i, part, centre
        cdef float errors[MAX_INPUTS][MAX_OUTPUTS]
        cdef float gained[MAX_INPUTS][MAX_OUTPUTS]
        cdef bint outputs_first = self.learn_outputs and next_random(&self.random) >> 63
        cdef bint outputs_last = self.learn_outputs and not outputs_first
        cdef Row* inputs = &self.before[0] if outputs_last else &self.input_rows[0]
        cdef Row* outputs = self.output_rows
        cdef Mixture to_outputs = mixture(outputs, inputs, n_inputs, errors[0], 1, MAX_OUTPUTS)
        cdef vec pairs, error
        cdef float own_part
        for i in range(n_inputs):
            if outputs_last:
                set_scaled(self.before[i], self.input_rows[i], 1, n_vecs)
            clear(<Row>errors[i], MAX_OUTPUTS // LANES)
        dot_rows(inputs, n_inputs, outputs, n_outputs, n_vecs, errors[0], MAX_OUTPUTS, &self.upcoming)
        for part in range((n_outputs + LANES - 1) // LANES):
            for i in range(n_inputs):
                pairs = splat(0)
                for centre in range(self.n_centres):
                    pairs += splat(self.in_window[i][centre]) * (<Row>self.serves[centre])[part]
                error = self.scaled_errors((<Row>errors[i])[part], pairs, part)
                (<Row>errors[i])[part], (<Row>gained[i])[part] = error, splat(self.input_gains[i]) * error
        if outputs_first:
            add_rows(to_outputs, n_outputs, n_vecs, &self.upcoming)
            for i in range(n_inputs):
                own_part = dot(<Row>errors[i], <Row>gained[i], (n_outputs + LANES - 1) // LANES)
                set_scaled(inputs[i], inputs[i], 1 - own_part, n_vecs)
        add_rows(
            mixture(self.input_rows, outputs, n_outputs, gained[0], MAX_OUTPUTS, 1),
            n_inputs, n_vecs, &self.upcoming,
        )
        if outputs_last:
            add_rows(to_outputs, n_outputs, n_vecs, &self.upcoming)

    cdef void step_on_mean(self) noexcept nogil:
        """The same step for one input, whose change is summed in `gradient`."""
        cdef float errors[MAX_OUTPUTS]
        cdef int part
        cdef Row* rows = self.output_rows
        cdef Exchange parts = Exchange(self.gradient, self.mean, 1, rows, self.n_outputs, &errors[0], 1)
        clear(<Row>errors, MAX_OUTPUTS // LANES)
        dot_rows(&self.mean, 1, rows, self.n_outputs, self.n_vecs, errors, 0, &self.upcoming)
        for part in range((self.n_outputs + LANES - 1) // LANES):
            (<Row>errors)[part] = self.scaled_errors((<Row>errors)[part], (<Row>self.serves[0])[part], part)
        if self.learn_outputs:
            exchange(TAKE | GIVE, parts, self.n_vecs, &self.upcoming)
        else:
            exchange(TAKE, parts, self.n_vecs, &self.upcoming)

    cdef inline vec scaled_errors(self, vec scores, vec pairs, int part) noexcept nogil:
        """rate * pairs * (labels - sigmoid(scores)), for one register's worth of the outputs."""
        cdef vec errors = (<Row>self.labels)[part] - sigmoid(scores)
        if self.count_loss:
            self.add_loss(errors, pairs, min(LANES, self.n_outputs - part * LANES))
        # A pair far out on either side is left alone, as in gensim, so a high rate cannot feed on itself.
        cdef vec room = splat(LARGEST_SCORE) - vmax(scores, -scores)
        return splat(self.rate) * pairs * errors * vmax(splat(0), vmin(splat(1), room))

    cdef void add_loss(self, vec errors, vec pairs, int n) noexcept nogil:
        """The chance given to the right label is 1 - |error|."""
        cdef int i
        for i in range(n):
            if (<float*>&pairs)[i]:
                self.loss -= (<float*>&pairs)[i] * logf(1 - fabsf((<float*>&errors)[i]))
