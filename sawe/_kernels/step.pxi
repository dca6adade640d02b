# One step of gradient descent: a few inputs against a list of output rows.

cdef enum:
    HEIGHT = 4  # the inputs of a step
    MAX_OUTPUTS = 40  # more are taken in turns
    ROOM = HEIGHT * MAX_OUTPUTS + 16  # a place for each pair, and a spare register
    LARGEST_SCORE = 7  # errors fade out over the last unit before it


cdef struct Step:
    Row inputs[HEIGHT]
    Row changed[HEIGHT]  # where the change to each input is added, times its gain
    float gains[HEIGHT]
    Row outputs[ROOM]
    float labels[ROOM]  # these three are by pair
    float weights[ROOM]  # how often it counts
    float errors[ROOM]
    float rate
    int n_vecs
    bint learn_outputs, count_loss
    double loss
    Upcoming upcoming


cdef inline int registers(int n_floats) noexcept nogil:
    return <unsigned>(n_floats + LANES - 1) // LANES


cdef inline void put(float* pairs, int start, int stop, vec values) noexcept nogil:
    """Set the pairs of the shared outputs from `start` to `stop`, and perhaps of a few more."""
    cdef int k
    for k in range(registers(HEIGHT * (stop - start))):
        (<Row>(pairs + HEIGHT * start))[k] = values


cdef void learn_shared(Step* step, int start, int stop, bint in_order) noexcept nogil:
    """Train all inputs on the outputs from `start` to `stop`. Input i and output j are pair j * HEIGHT + i.

    `in_order`, an input finds in the outputs the changes made by those before it, as when training pair by
    pair. That draws the inputs of a window together, which vectors of graphs need.
    """
    cdef Row* outputs = step.outputs + start
    cdef float* errors = step.errors + HEIGHT * start
    cdef Exchange parts = between(step.changed, step.gains, step.inputs, outputs, stop - start, errors)
    dot_rows(outputs, stop - start, step.inputs, HEIGHT, step.n_vecs, errors, HEIGHT, &step.upcoming)
    find_errors(step, HEIGHT * start, HEIGHT * (stop - start))
    if in_order and step.learn_outputs:
        exchange(TAKE | GIVE | IN_ORDER, HEIGHT, parts, step.n_vecs, &step.upcoming)
    else:
        update(step, HEIGHT, parts)


cdef void learn_own(Step* step, const int* offsets) noexcept nogil:
    """Train input i on outputs `offsets[i]` to `offsets[i + 1]` alone. Output j is in pair j."""
    cdef int i, j, n
    cdef Row* outputs
    cdef float* errors
    for j in range(offsets[HEIGHT], offsets[HEIGHT] + 3):  # a tile reads past the end
        step.outputs[j] = step.inputs[0]
    for i in range(HEIGHT):
        for j in range(offsets[i], offsets[i + 1], 4):
            fetch_one(&step.upcoming, step.n_vecs)
            dot_tile(1, 4, step.inputs + i, step.outputs + j, step.n_vecs, step.errors + j, 0)
    find_errors(step, 0, offsets[HEIGHT])
    for i in range(HEIGHT):
        j, n = offsets[i], offsets[i + 1] - offsets[i]
        outputs, errors = step.outputs + j, step.errors + j
        update(step, 1, between(step.changed + i, step.gains + i, step.inputs + i, outputs, n, errors))


cdef inline void update(Step* step, const int height, const Exchange parts) noexcept nogil:
    if step.learn_outputs:
        exchange(TAKE | GIVE, height, parts, step.n_vecs, &step.upcoming)
    else:
        exchange(TAKE, height, parts, step.n_vecs, &step.upcoming)


cdef inline void find_errors(Step* step, int first, int n) noexcept nogil:
    """Replace the scores of `n` pairs by rate * weight * (label - sigmoid(score))."""
    cdef Row scores = <Row>(step.errors + first)
    cdef Row labels = <Row>(step.labels + first), weights = <Row>(step.weights + first)
    cdef vec errors, room, rate = splat(step.rate)
    cdef int k
    clear(<Row>(step.errors + first + n), 1)  # spare lanes could dwindle to numbers that are slow to use
    for k in range(registers(n)):
        errors = labels[k] - sigmoid(scores[k])
        if step.count_loss:
            step.loss += loss_of(errors, <float*>(weights + k), min(LANES, n - k * LANES))
        # A pair far out on either side is left alone, as in gensim, so a high rate cannot feed on itself.
        room = unit_range(splat(LARGEST_SCORE) - vmax(scores[k], -scores[k]))
        scores[k] = rate * weights[k] * room * errors


cdef double loss_of(vec errors, const float* weights, int n) noexcept nogil:
    """The chance given to the right label is 1 - |error|."""
    cdef double loss = 0
    cdef int i
    for i in range(n):
        if weights[i]:
            loss -= weights[i] * logf(1 - fabsf((<float*>&errors)[i]))
    return loss


cdef inline vec unit_range(vec x) noexcept nogil:
    return vmax(splat(0), vmin(splat(1), x))
