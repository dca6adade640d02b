# The tokens of a block, and the windows of a few of them.

# A token that is not alone in its line, which runs from `start` to `end`.
cdef struct Token:
    Row input, output
    int64_t path  # where its nodes start among those of all paths
    float gain
    int32_t word, depth, start, end


# Tokens at `places`, with windows from `lows` up to `highs`. Together these span `low` up to `high`.
cdef struct Group:
    int size, low, high
    int places[HEIGHT]
    int lows[HEIGHT]
    int highs[HEIGHT]


cdef float[16] OUTPUT_OF_LANE = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3]
cdef float[16] DIAGONAL = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


cdef inline vec by_input(const float* values) noexcept nogil:
    return repeat4(values[0], values[1], values[2], values[3])


cdef inline vec counted_from(int first, const int* places) noexcept nogil:
    return repeat4(places[0] - first, places[1] - first, places[2] - first, places[3] - first)


cdef inline void mark_windows(const Group* group, int first, int n, vec value, float* pairs) noexcept nogil:
    """pairs[j * HEIGHT + i] = `value` if token `first + j` is in window i, and otherwise 0."""
    cdef vec at = (<Row>OUTPUT_OF_LANE)[0], own = counted_from(first, group.places), margin
    cdef vec before = counted_from(first + 1, group.lows), after = counted_from(first, group.highs)
    cdef int k
    for k in range(registers(HEIGHT * n)):
        margin = vmin(vmin(at - before, after - at), vmax(at - own, own - at))
        (<Row>pairs)[k] = value * unit_range(margin)
        at += splat(LANES // HEIGHT)


cdef inline int n_in_window(const Group* group, int i, int first, int last) noexcept nogil:
    """How many of the tokens from `first` up to `last` are in window i."""
    cdef bint has_own = (first <= group.places[i]) & (group.places[i] < last)
    return max(min(group.highs[i], last) - max(group.lows[i], first), 0) - has_own
