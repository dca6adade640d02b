"""Picks uses of each word from the corpus, and sums up what is around them."""

from libc.math cimport logf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from sawe._kernels.tiles cimport BREAK, LANES, Row, add_scaled, below, next_random, prefetch

import numpy as np

cdef enum:
    SHINGLE = 8  # tokens
    RUN = 3  # shingles in a row, so that no chance hit of the filter counts
    SHORTEST_PASSAGE = 3
    AHEAD = 16  # steps between asking for memory and using it

cdef uint64_t PRIME = 0x100000001B3ULL


cdef inline void expect(const void* first, Py_ssize_t n_numbers) noexcept nogil:
    """Ask for a run of 4-byte numbers."""
    cdef Py_ssize_t line
    for line in range((n_numbers + 14) // 16):
        prefetch(<const int32_t*>first + 16 * line)
    prefetch(<const int32_t*>first + n_numbers - 1)


# The newest use of a word takes the place `other`, whose use moves to the end, at `last`.
cdef struct Swap:
    int64_t* last
    int64_t* other
    int64_t position


cdef inline void make_swap(Swap swap) noexcept nogil:
    swap.last[0] = swap.other[0]
    swap.other[0] = swap.position


def pick(
    const int32_t[::1] words,
    int64_t start,
    const int64_t[::1] counts,
    const int64_t[::1] offsets,
    int64_t[:, ::1] state,  # INOUT: for each word: credit, uses picked, uses in this stretch, choice
    int64_t[::1] positions,  # OUT
    uint64_t seed,
):
    """Fill positions[offsets[w]:offsets[w + 1]] with a use from each equal stretch of w's first `counts[w]`.

    Call it for each block of the corpus in turn. A word's positions end up in random order.
    """
    cdef Py_ssize_t i
    cdef int64_t room, last, other, nowhere = 0
    cdef int32_t word
    cdef Swap waiting[AHEAD]
    cdef size_t n_swaps = 0
    with nogil:
        for i in range(AHEAD):
            waiting[i] = Swap(&nowhere, &nowhere, 0)
        for i in range(words.shape[0]):
            word = max(words[min(i + AHEAD, words.shape[0] - 1)], 0)
            if word < state.shape[0]:
                prefetch(&state[word, 0])
            word = words[i]
            if word < 0:
                continue
            room = offsets[word + 1] - offsets[word]
            if state[word, 1] == room:
                continue
            state[word, 0] += room
            state[word, 2] += 1
            # Any of the stretch, since a fixed stride would miss senses that take turns.
            state[word, 3] = state[word, 3] if below(next_random(&seed), state[word, 2]) else start + i
            if state[word, 0] >= counts[word]:
                state[word, 0], state[word, 2] = state[word, 0] - counts[word], 0
                last = offsets[word] + state[word, 1]
                state[word, 1] += 1
                other = offsets[word] + below(next_random(&seed), state[word, 1])
                prefetch(&positions[last])
                prefetch(&positions[other])
                make_swap(waiting[n_swaps % AHEAD])
                waiting[n_swaps % AHEAD] = Swap(&positions[last], &positions[other], state[word, 3])
                n_swaps += 1
        for i in range(AHEAD):
            make_swap(waiting[(n_swaps + i) % AHEAD])


def independent(const int32_t[:, ::1] windows):
    """The uses that bring new evidence: the first in their window, and between their two neighbours.

    Repeats within a passage, and set phrases, would pass for senses. If little else is left, all are kept.
    """
    cdef Py_ssize_t n = windows.shape[0], middle = windows.shape[1] // 2, use, place, n_kept = 0
    kept = np.arange(n)
    cdef int64_t[::1] out = kept
    cdef uint64_t[::1] seen = np.zeros(2 * n + 1, dtype=np.uint64)  # pairs of neighbours, by open addressing
    cdef uint64_t pair, bits
    with nogil:
        for use in range(n):
            expect(&windows[min(use + AHEAD, n - 1), 0], middle + 2)
            place = middle - 1
            while place > 0 and windows[use, place] != BREAK and windows[use, place] != windows[use, middle]:
                place -= 1
            if windows[use, place] == windows[use, middle]:
                continue
            bits = pair = <uint64_t>(windows[use, middle - 1] + 3) << 32 | (windows[use, middle + 1] + 3)
            place = below(next_random(&bits), seen.shape[0])
            while seen[place] and seen[place] != pair:
                place = (place + 1) % seen.shape[0]
            out[n_kept] = use
            n_kept += not seen[place]
            seen[place] = pair
    return kept[:n_kept] if n_kept >= max(15, n // 20) else np.arange(n)


def sum_rows(const float[:, ::1] rows, int width, const int64_t[::1] order, const int64_t[::1] offsets):
    """For each i, the sum of rows[order[offsets[i]:offsets[i + 1]], :width]."""
    sums = np.zeros((offsets.shape[0] - 1, width), dtype=np.float32)
    cdef float[:, ::1] out = sums
    cdef Py_ssize_t i, use
    with nogil:
        for i in range(out.shape[0]):
            for use in range(offsets[i], offsets[i + 1]):
                expect(&rows[order[min(use + AHEAD // 4, order.shape[0] - 1)], 0], width)
                add_scaled(<Row>&out[i, 0], <Row>&rows[order[use], 0], 1, width // LANES)
    return sums


cdef int tally_windows(
    const int32_t[:, ::1] windows,
    const int64_t[::1] order,
    int64_t first,
    int64_t last,
    int reach,
    int32_t* tallies,  # INOUT
    int32_t* touched,  # OUT
) noexcept nogil:
    """Tally the words near the uses order[first:last], and list the different ones. Returns how many."""
    cdef int n_touched = 0, middle = windows.shape[1] // 2, side, distance
    cdef const int32_t* centre
    cdef int32_t word, own
    cdef int64_t use
    for use in range(first, last):
        expect(&windows[order[min(use + AHEAD, order.shape[0] - 1)], middle - reach], 2 * reach + 1)
        centre = &windows[order[use], middle]
        own = centre[0]
        for side in range(-1, 2, 2):
            for distance in range(1, reach + 1):
                word = centre[side * distance]
                if word == BREAK:
                    break
                if word >= 0 and word != own:
                    touched[n_touched] = word
                    n_touched += tallies[word] == 0
                    tallies[word] += 1
    return n_touched


def keywords(
    const int32_t[:, ::1] windows,
    const int64_t[::1] order,
    const int64_t[::1] use_offsets,
    const int64_t[::1] sense_offsets,
    const float[::1] frequencies,
    int reach,
    int n_best,
):
    """The context words that mark each sense, best first, padded with -1.

    Sense s has the uses order[use_offsets[s]:use_offsets[s + 1]]. A context word scores
    sqrt(times seen) * log(its rate there / its rate in the corpus or the word's other senses, if higher).
    """
    found = np.full((use_offsets.shape[0] - 1, n_best + 1), -1, dtype=np.int32)
    cdef int32_t[:, ::1] best = found
    cdef int32_t[:, ::1] room = np.zeros((4, frequencies.shape[0] + 1), dtype=np.int32)
    cdef int32_t* in_word = &room[0, 0]
    cdef int32_t* in_sense = &room[1, 0]
    cdef int32_t* of_word = &room[2, 0]
    cdef int32_t* of_sense = &room[3, 0]
    cdef float[::1] scores = np.zeros(n_best + 1, dtype=np.float32)
    cdef int64_t word, sense, use, first, last, n_own, n_other
    cdef int32_t other
    cdef int n_of_word, n_of_sense, i, place
    cdef float score, usual
    with nogil:
        for word in range(sense_offsets.shape[0] - 1):
            first, last = use_offsets[sense_offsets[word]], use_offsets[sense_offsets[word + 1]]
            n_of_word = 0
            if sense_offsets[word + 1] - sense_offsets[word] > 1:
                n_of_word = tally_windows(windows, order, first, last, reach, in_word, of_word)
            for sense in range(sense_offsets[word], sense_offsets[word + 1]):
                use, n_own = use_offsets[sense], use_offsets[sense + 1] - use_offsets[sense]
                n_other = max(last - first - n_own, 1)
                n_of_sense = tally_windows(windows, order, use, use + n_own, reach, in_sense, of_sense)
                scores[:] = 0
                for i in range(n_of_sense):
                    other = of_sense[i]
                    if in_sense[other] > 1:
                        usual = <float>(in_word[other] - in_sense[other]) / n_other
                        usual = max(usual, 2 * reach * frequencies[other])
                        score = sqrtf(in_sense[other] - 1) * logf(in_sense[other] / (n_own * usual) / 2)
                        place = n_best
                        while place > 0 and scores[place - 1] < score:
                            scores[place], best[sense, place] = scores[place - 1], best[sense, place - 1]
                            place -= 1
                        scores[place], best[sense, place] = score, other
                    in_sense[other] = 0
            for i in range(n_of_word):
                in_word[of_word[i]] = 0
    return found[:, :n_best]


cdef inline bint test_and_set(int64_t[::1] seen, uint64_t bits) noexcept nogil:
    """A Bloom filter that keeps the three bits of an item in one word."""
    cdef int64_t mask = (1ULL << (bits & 63)) | (1ULL << (bits >> 6 & 63)) | (1ULL << (bits >> 12 & 63))
    cdef int64_t* word = &seen[below(bits, seen.shape[0])]
    cdef bint was_set = word[0] & mask == mask
    word[0] |= mask
    return was_set


def find_repeats(const int32_t[::1] numbers, int64_t[::1] seen):
    """1 for each token of a stretch of ten, or of a whole short passage, that `seen` has met before.

    Call it for each block of the corpus in turn. 0 among `numbers` ends a passage, but not a stretch.
    """
    found = np.zeros(numbers.shape[0], dtype=np.uint8)
    cdef uint8_t[::1] repeated = found
    cdef const int64_t[::1] places = np.flatnonzero(numbers)
    cdef Py_ssize_t n = places.shape[0], i, j, run = 0, first = 0
    cdef uint64_t[::1] hashes = np.zeros(n + 16, dtype=np.uint64)
    cdef uint64_t state, whole = 0
    with nogil:
        for i in range(SHINGLE - 1, n):
            state = 0
            for j in range(SHINGLE):
                state = state * PRIME + numbers[places[i - j]]
            hashes[i] = next_random(&state)
        for i in range(n):
            prefetch(&seen[below(hashes[i + 16], seen.shape[0])])
            run = run + 1 if i >= SHINGLE - 1 and test_and_set(seen, hashes[i]) else 0
            if run >= RUN:
                for j in range(i if run > RUN else i - SHINGLE - RUN + 2, i + 1):
                    repeated[places[j]] = 1
            whole = whole * PRIME + numbers[places[i]]
            if i + 1 == n or places[i + 1] > places[i] + 1:
                if SHORTEST_PASSAGE <= i + 1 - first < SHINGLE + RUN - 1:
                    if test_and_set(seen, next_random(&whole)) & test_and_set(seen, next_random(&whole)):
                        repeated[places[first]:places[i] + 1] = 1
                first, whole = i + 1, 0
    return found
