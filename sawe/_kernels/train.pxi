# Which pairs go into each step. The tokens of a block are taken four at a time. Skip-gram's inputs are their
# rows, which predict the words of their windows. CBOW's are the means of their windows, which predict the
# four words. Either way, the four share their noise words.

cdef enum:
    MAX_TARGETS = 24  # words to predict in one step; wider windows are taken in turns
    PAIRS_PER_NOISE = 10  # that a noise word serves in a full step; more are faster, and cost analogies
    SKIP_GRAM_NOISE_USES = 3
    CBOW_NOISE_USES = 6
    AHEAD = 8  # how many tokens early a row is asked for
    CACHED_DEPTH = 8  # of the tree: the nodes near the root need no prefetching
    N_MARKS = 4096


cdef inline int equal_turns(int n, int most) noexcept nogil:
    """The size of the fewest equal turns, of at most `most`, that cover `n`."""
    return n if n <= most else (n - 1) // ((n - 1) // most + 1) + 1


@cython.final
cdef class Learner:
    """One thread's training state. See `sawe/_core.pyi` for the arguments."""

    cdef Rows inputs, outputs, nodes
    cdef Noise noise
    cdef const int64_t[::1] path_offsets
    cdef const int32_t[::1] path_nodes
    cdef const uint8_t[::1] path_turns, stop
    cdef const float[::1] gains
    cdef int window, reach, negative, most_pairs, n_tokens
    cdef bint skip_gram, cbow_mean, shrink_windows, has_tree
    cdef uint8_t[::1] room  # for the tokens
    cdef Token* tokens
    cdef Step step
    cdef float[:, ::1] scratch  # CBOW's means, the changes to them, and a row of zeros
    cdef Row zeros
    cdef uint8_t marks[N_MARKS]  # by the low bits of a word: `mark`, if the step may predict it
    cdef uint8_t mark

    def __init__(
        self, Rows inputs, *, Rows outputs, alias, int negative, Rows nodes, paths, gains, int window,
        bint shrink_windows, bint skip_gram, bint cbow_mean, bint learn_outputs, bint count_loss, stop,
    ):
        cdef int i
        self.inputs, self.outputs, self.nodes, self.gains = inputs, outputs, nodes, gains
        # The pool outlasts the widest window, so that no input meets a word of it twice.
        pool_size = <int64_t>negative * (window if skip_gram else 2)
        self.noise = Noise(outputs, alias, SKIP_GRAM_NOISE_USES if skip_gram else CBOW_NOISE_USES, pool_size)
        self.negative, self.room = negative, np.empty(0, np.uint8)
        self.has_tree = paths is not None
        if self.has_tree:
            self.path_offsets, self.path_nodes, self.path_turns = paths
        self.window, self.shrink_windows, self.stop = window, shrink_windows, stop
        self.skip_gram, self.cbow_mean = skip_gram, cbow_mean
        self.step.learn_outputs, self.step.count_loss = learn_outputs, count_loss
        self.step.n_vecs, self.step.upcoming.to_write = inputs.n_vecs, learn_outputs
        self.scratch = aligned_zeros(2 * HEIGHT + 1, inputs.n_vecs * LANES)
        self.zeros = <Row>&self.scratch[2 * HEIGHT, 0]
        for i in range(HEIGHT):
            self.step.inputs[i] = <Row>&self.scratch[i, 0]
            self.step.changed[i], self.step.gains[i] = <Row>&self.scratch[HEIGHT + i, 0], 1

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
        cdef Py_ssize_t n_bytes = (words.shape[0] + 1) * sizeof(Token)
        if self.room.shape[0] < n_bytes:
            self.room = np.empty(n_bytes + n_bytes // 8, np.uint8)
        self.tokens = <Token*>&self.room[0]
        self.step.loss, self.most_pairs = 0, max(most_pairs, 1)
        self.reach = 1 + below(next_random(&seed), self.window) if self.shrink_windows else self.window
        with nogil:
            self.list_tokens(words, rows)
            if self.negative:
                self.noise.restart(next_random(&seed))
            self.check_out()
            self.sweep(first_rate, last_rate, self.n_tokens // n_merges + 1)
            self.check_in()
        return self.step.loss

    cdef void list_tokens(self, const int32_t[::1] words, const int32_t[::1] rows) noexcept nogil:
        cdef int n = 0, start = 0, end, i, first, last_gain = self.gains.shape[0] - 1
        cdef RowMap inputs = self.inputs.map, outputs = self.outputs.map
        cdef Token* token
        while start < words.shape[0]:
            end, first = start, n
            while end < words.shape[0] and words[end] != BREAK:
                end += 1
            for i in range(start, end if end - start > 1 else start):
                token = self.tokens + n
                token.word, token.start, token.end = words[i], first, first + end - start
                token.input, token.gain = row_of(inputs, rows[i]), self.gains[min(rows[i], last_gain)]
                if self.negative:
                    token.output = row_of(outputs, token.word)
                if self.has_tree:
                    token.path = self.path_offsets[token.word]
                    token.depth = self.path_offsets[token.word + 1] - token.path
                n += 1
            start = end + 1
        self.n_tokens = n

    cdef void check_out(self) noexcept nogil:
        self.inputs.check_out()
        self.outputs.check_out()
        self.nodes.check_out()

    cdef void check_in(self) noexcept nogil:
        self.inputs.check_in()
        self.outputs.check_in()
        self.nodes.check_in()

    cdef void sweep(self, float first_rate, float last_rate, int merge_every) noexcept nogil:
        cdef int place = 0, first, i, next_merge = merge_every
        cdef float slope = (last_rate - first_rate) / max(self.n_tokens, 1)
        cdef Group group
        while place < self.n_tokens and not self.stop[0]:
            if place > next_merge:
                self.check_in()
                self.check_out()
                next_merge += merge_every
            self.step.rate = first_rate + slope * place
            first, place = place, self.gather(place, &group)
            if group.size == 0:
                break
            self.expect_after(first, place)
            if not self.skip_gram:
                self.learn_cbow(&group)
            else:
                for i in range(group.size if self.has_tree else 0):
                    self.learn_path_from_window(&group, i)
                if self.negative:
                    self.learn_windows(&group)
            while self.step.upcoming.count:
                fetch_one(&self.step.upcoming, self.step.n_vecs)

    cdef inline int gather(self, int place, Group* group) noexcept nogil:
        """Fill `group` from `place` on, with windows of one reach. Returns where the next group starts."""
        cdef int reach = min(self.reach, self.n_tokens), n = 0, i
        if self.shrink_windows:  # each reach in turn: as even as drawing them, and branches can foresee it
            self.reach = self.reach - 1 if self.reach > 1 else self.window
        while n < min(HEIGHT, self.most_pairs) and place < self.n_tokens:
            if n and place - group.places[n - 1] > self.window:
                break
            group.places[n] = place
            group.lows[n] = max(place - reach, self.tokens[place].start)
            group.highs[n] = min(place + reach + 1, self.tokens[place].end)
            n += self.has_tree | self.is_needed(self.tokens + place)
            place += 1
        for i in range(n, HEIGHT):
            group.places[i] = group.lows[i] = group.highs[i] = -1
        group.size, group.low, group.high = n, group.lows[0], group.highs[max(n - 1, 0)]
        return place

    cdef inline void expect_after(self, int first, int last) noexcept nogil:
        """Ask for the rows that as many tokens will need, a little later."""
        cdef int place, final = self.n_tokens - 1, reach = min(self.window, final)
        cdef const Token* entering
        for place in range(first + AHEAD, last + AHEAD):
            entering = self.tokens + min(place + reach, final)
            if self.is_needed(entering):
                expect(&self.step.upcoming, entering.input)
            if self.negative:
                expect(&self.step.upcoming, entering.output)
            if self.has_tree:
                self.expect_path(self.tokens + min(place, final), self.tokens + min(place + AHEAD, final))

    cdef inline void expect_path(self, const Token* token, const Token* later) noexcept nogil:
        """Ask for the deep nodes of `token`, and for the list of those of a `later` one."""
        cdef RowMap nodes = self.nodes.map
        cdef int64_t i
        if later.depth:
            prefetch(&self.path_nodes[later.path])
            prefetch(&self.path_nodes[later.path + later.depth - 1])
            prefetch(&self.path_turns[later.path])
        for i in range(token.path + CACHED_DEPTH, token.path + token.depth):
            expect(&self.step.upcoming, row_of(nodes, self.path_nodes[i]))

    cdef inline bint is_needed(self, const Token* token) noexcept nogil:
        """Whether its input has any effect."""
        return self.step.learn_outputs | (not self.skip_gram) | (token.gain != 0)

    cdef inline void set_input(self, int i, const Token* token) noexcept nogil:
        """Skip-gram's input `i` is the row of `token`, if there is one."""
        self.step.inputs[i] = self.step.changed[i] = self.zeros if token == NULL else token.input
        self.step.gains[i] = 0 if token == NULL else token.gain

    cdef void learn_windows(self, const Group* group) noexcept nogil:
        """Skip-gram: each token of the group tells the words of its window from noise."""
        # An input that met many targets at once would overshoot, since each brings its noise.
        cdef int turn = equal_turns(group.high - group.low, min(HEIGHT + self.most_pairs // 4, MAX_TARGETS))
        cdef int first = group.low, last, i
        cdef float n_pairs[HEIGHT]
        for i in range(HEIGHT):
            self.set_input(i, self.tokens + group.places[i] if i < group.size else NULL)
        while first < group.high:
            last = min(first + turn, group.high)
            mark_windows(group, first, last - first, splat(1), self.step.weights)
            for i in range(HEIGHT):
                n_pairs[i] = n_in_window(group, i, first, last)
            self.tell_from_noise(self.tokens + first, last - first, n_pairs, group.size)
            first = last

    cdef void learn_cbow(self, const Group* group) noexcept nogil:
        """CBOW: the mean of each window predicts the word at its centre."""
        cdef const Token* centres = self.tokens + group.places[0]
        cdef float to_mean[HEIGHT]
        cdef float to_inputs[HEIGHT]
        cdef float n_pairs[HEIGHT]
        cdef float share
        cdef int i
        for i in range(HEIGHT):
            # As in gensim, the window's size divides either the mean or the gradient, never both.
            share = <float>1 / max(group.highs[i] - group.lows[i] - 1, 1)
            to_mean[i] = share if self.cbow_mean else 1
            to_inputs[i] = 1 if self.cbow_mean else share
            n_pairs[i] = i < group.size
        clear(self.step.inputs[0], 2 * HEIGHT * self.step.n_vecs)
        self.meet_windows(TAKE, group, to_mean)
        if self.has_tree:
            self.learn_paths_from_means(centres, group.size)
        if self.negative:
            set_scaled(<Row>self.step.weights, <Row>DIAGONAL, 1, HEIGHT * HEIGHT // LANES)
            self.tell_from_noise(centres, group.size, n_pairs, group.size)
        self.meet_windows(GIVE, group, to_inputs)

    cdef inline void meet_windows(self, int way, const Group* group, const float* scales) noexcept nogil:
        """Take the means from the rows of the windows, or give those rows the changes to the means."""
        cdef Step* step = &self.step
        cdef int first = group.low, n, i, j
        while first < group.high:
            n = min(group.high - first, MAX_OUTPUTS)
            mark_windows(group, first, n, by_input(scales), step.weights)
            for j in range(n):
                step.outputs[j] = self.tokens[first + j].input
                if way == GIVE and self.tokens[first + j].gain != 1:
                    for i in range(HEIGHT):
                        step.weights[j * HEIGHT + i] *= self.tokens[first + j].gain
            exchange(
                way, HEIGHT, between(step.inputs, step.gains, step.changed, step.outputs, n, step.weights),
                step.n_vecs, &step.upcoming,
            )
            first += n

    cdef void tell_from_noise(
        self, const Token* targets, int n_targets, const float* n_pairs, int n_inputs
    ) noexcept nogil:
        """Train the inputs on noise, and on `targets`, whose weights are set and sum to `n_pairs`.

        Each pair is due `negative` noise words. The pairs share them, so a word counts once for each pair.
        Where there are too many pairs for that, more words are drawn, and each counts for less.
        """
        cdef Step* step = &self.step
        cdef float total = n_pairs[0] + n_pairs[1] + n_pairs[2] + n_pairs[3]
        cdef float excess = total / min(self.most_pairs, PAIRS_PER_NOISE * n_inputs // HEIGHT)
        cdef int n_left = max(self.negative, <int>(self.negative * excess + <float>0.5))
        cdef float share = <float>self.negative / n_left
        cdef int start = 0, stop, j
        cdef Drawn drawn
        self.mark += 1
        for j in range(n_targets):
            step.outputs[j], self.marks[targets[j].word & (N_MARKS - 1)] = targets[j].output, self.mark
        put(step.labels, 0, n_targets, splat(1))
        while n_left:
            stop = min(n_targets + n_left, MAX_OUTPUTS)
            put(step.labels, n_targets, stop, splat(0))
            put(step.weights, n_targets, stop, splat(share) * by_input(n_pairs))
            for j in range(n_targets, stop):
                drawn = self.noise.deal(&step.upcoming)
                step.outputs[j] = drawn.row
                if self.marks[drawn.word & (N_MARKS - 1)] == self.mark:
                    self.spare_targets(j, n_targets, share)
            # In order, the heavier noise of skip-gram would draw mere neighbours together.
            learn_shared(step, start, stop, not self.skip_gram)
            start, n_left = n_targets, n_left - (stop - n_targets)

    cdef void spare_targets(self, int place, int n_targets, float share) noexcept nogil:
        """A word is no noise for the pairs that predict it."""
        cdef int i, j
        for j in range(n_targets):
            if self.step.outputs[j] == self.step.outputs[place]:
                for i in range(HEIGHT):
                    self.step.weights[place * HEIGHT + i] -= share * self.step.weights[j * HEIGHT + i]

    cdef inline int list_path(self, const Token* token, int depth, int place, const int width) noexcept nogil:
        """Make outputs, from `place` on, of its nodes from `depth` on. Each is in `width` pairs."""
        cdef int n = max(min(token.depth - depth, MAX_OUTPUTS), 0), j, i
        cdef RowMap rows = self.nodes.map
        cdef const int32_t* nodes = &self.path_nodes[token.path + depth] if n else NULL
        cdef const uint8_t* turns = &self.path_turns[token.path + depth] if n else NULL
        cdef float label
        for j in range(n):
            self.step.outputs[place + j], label = row_of(rows, nodes[j]), 1 - turns[j]
            for i in range(width):
                self.step.labels[(place + j) * width + i] = label
        return n

    cdef void learn_path_from_window(self, const Group* group, int i) noexcept nogil:
        """Skip-gram: the rows of window i find the word at its centre in the tree."""
        cdef const Token* centre = self.tokens + group.places[i]
        cdef int depth = 0, n_nodes, place, n, spare
        while depth < centre.depth:
            n_nodes, n = self.list_path(centre, depth, 0, HEIGHT), 0
            for place in range(group.lows[i], group.highs[i]):
                self.set_input(n, self.tokens + place)
                n += (place != group.places[i]) & self.is_needed(self.tokens + place)
                if n == min(HEIGHT, self.most_pairs) or (n and place + 1 == group.highs[i]):
                    for spare in range(n, HEIGHT):
                        self.set_input(spare, NULL)
                    put(self.step.weights, 0, n_nodes, repeat4(1, n > 1, n > 2, n > 3))
                    learn_shared(&self.step, 0, n_nodes, True)
                    n = 0
            depth += n_nodes

    cdef void learn_paths_from_means(self, const Token* centres, int n_centres) noexcept nogil:
        """CBOW: each mean finds the word at its centre in the tree."""
        cdef int offsets[HEIGHT + 1]
        cdef int depth = 0, deepest = 0, i
        for i in range(n_centres):
            deepest = max(deepest, centres[i].depth)
        while depth < deepest:
            offsets[0] = 0
            for i in range(HEIGHT):
                offsets[i + 1] = offsets[i]
                if i < n_centres:
                    offsets[i + 1] += self.list_path(centres + i, depth, offsets[i], 1)
            put(self.step.weights, 0, offsets[HEIGHT] // HEIGHT + 1, splat(1))
            learn_own(&self.step, offsets)
            depth += MAX_OUTPUTS
