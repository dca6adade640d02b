"""Counts and joins phrases without making a string for each candidate.

A string is known by a polynomial hash of its UTF-8, so a phrase's key follows from those of its parts.
"""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.list cimport PyList_GET_ITEM
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH
from libc.math cimport INFINITY, log
from libc.stdint cimport INT16_MAX, int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

import numpy as np


cdef extern from "vec.h" nogil:
    void prefetch(const void* address)

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)

cdef enum:
    AHEAD = 16  # tokens between asking for a cell and reading it
    FIRST_BITS = 6
    MANY_CELLS = 1 << 19  # a smaller table is kept nearly empty, so that a vain search ends at once

cdef uint64_t BASE = 0xD6E8FEB86659FD93ULL
cdef uint64_t MIXER = 0x9E3779B97F4A7C15ULL

cdef struct Hash:
    uint64_t value
    uint64_t power  # BASE ** length

cdef struct Cell:
    uint64_t key  # 0 in a free cell
    int64_t count  # 0 for a string that is absent

# What a sentence has at one position.
cdef struct Place:
    uint64_t word  # 0 for a connector
    uint64_t phrase  # the candidate that ends here
    Py_ssize_t start  # of that candidate, or -1


cdef inline Hash hash_bytes(const uint8_t* data, Py_ssize_t length) noexcept:
    cdef Hash result = Hash(0, 1)
    cdef Py_ssize_t i
    for i in range(length):
        result.value, result.power = result.value * BASE + data[i], result.power * BASE
    return result


cdef inline bytes utf8(text):
    if not isinstance(text, str):
        raise TypeError(f"phrases are made of strings, not {text!r:.80}; convert the tokens with str()")
    return (<str>text).encode("utf-8", "surrogatepass")


cdef inline int hash_into(text, Hash* result) except -1:
    cdef bytes data
    if isinstance(text, str) and PyUnicode_IS_ASCII(text):
        result[0] = hash_bytes(<const uint8_t*>PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text))
    else:
        data = utf8(text)
        result[0] = hash_bytes(data, len(data))
    return 0


cdef Hash hash_text(text) except *:
    cdef Hash result
    hash_into(text, &result)
    return result


cdef inline Hash joined(Hash left, Hash right) noexcept:
    return Hash(left.value * right.power + right.value, left.power * right.power)


cdef inline uint64_t key_of(Hash text) noexcept:
    """As if a 1 stood first, so that neither an empty string nor leading zeros are lost."""
    return text.value + text.power


cdef inline void* resized(void* memory, size_t n_bytes) except NULL:
    memory = PyMem_Realloc(memory, n_bytes or 1)
    if memory == NULL:
        raise MemoryError()
    return memory


# Follows a sentence token by token. A candidate is two words and any connectors between them.
cdef struct Walk:
    Hash delimiter, so_far
    Py_ssize_t start


cdef inline Place advance(Walk* walk, Py_ssize_t position, Hash token, bint is_connector) noexcept:
    walk.so_far = joined(joined(walk.so_far, walk.delimiter), token)
    if is_connector:
        return Place(0, 0, -1)
    cdef Place place = Place(key_of(token), key_of(walk.so_far), walk.start)
    walk.so_far, walk.start = token, position
    return place


cpdef double original_scorer(
    double worda_count, double wordb_count, double bigram_count, double len_vocab, double min_count,
    double corpus_word_count,
) noexcept:
    """The score of Mikolov et al. (2013), times the size of the vocabulary."""
    if worda_count * wordb_count == 0:
        return -INFINITY
    return (bigram_count - min_count) / (worda_count * wordb_count) * len_vocab


cpdef double npmi_scorer(
    double worda_count, double wordb_count, double bigram_count, double len_vocab, double min_count,
    double corpus_word_count,
) noexcept:
    """Normalised pointwise mutual information (Bouma 2009), from -1 to 1."""
    if bigram_count < min_count or bigram_count <= 0:
        return -INFINITY
    cdef double together = bigram_count / corpus_word_count
    cdef double by_chance = (worda_count / corpus_word_count) * (wordb_count / corpus_word_count)
    return log(together / by_chance) / -log(together)


@cython.auto_pickle(False)
cdef class Tally:
    """The count of each string, in order of first appearance."""

    cdef Cell[::1] cells
    cdef int shift
    cdef Py_ssize_t n_used, n_present, size, capacity
    cdef uint8_t* spellings  # one for each used cell, each followed by 0xFF, which UTF-8 never holds

    def __cinit__(self):
        self.clear()

    def __dealloc__(self):
        PyMem_Free(self.spellings)

    def __len__(self):
        return self.n_present

    def __iter__(self):
        spellings = bytes(self.arrays()[0]).split(b"\xff")
        return (each.decode("utf-8", "surrogatepass") for each in spellings[:len(spellings) - 1])

    def __getitem__(self, text):
        cdef int64_t count = self.find(key_of(hash_text(text))).count if isinstance(text, str) else 0
        if not count:
            raise KeyError(text)
        return count

    def __setitem__(self, text, int64_t count):
        cdef bytes data = utf8(text)
        self.put(data, len(data), count)

    def __delitem__(self, text):
        self[text]
        self[text] = 0

    def clear(self):
        self.cells, self.shift = new_cells(FIRST_BITS), 64 - FIRST_BITS
        self.n_used = self.n_present = self.size = 0

    def arrays(self, int64_t least=1):
        """The spellings and the counts of the strings that were seen at least so often."""
        spellings, counts = np.empty(self.size, np.uint8), np.empty(self.n_present, np.int64)
        cdef uint8_t[::1] text = spellings
        cdef int64_t[::1] out = counts
        cdef const int64_t[::1] all_counts = self.counts_in_order()
        cdef Py_ssize_t i, start = 0, length, size = 0, n = 0
        for i in range(self.n_used):
            length = spelling_length(self.spellings + start) + 1
            if all_counts[i] >= least:
                memcpy(&text[size], self.spellings + start, length)
                out[n], size, n = all_counts[i], size + length, n + 1
            start += length
        return spellings[:size], counts[:n]

    def restore(self, const uint8_t[::1] spellings, const int64_t[::1] counts):
        """Hold just what `arrays` gave."""
        cdef Py_ssize_t i, start = 0, length
        if np.count_nonzero(np.asarray(spellings) == 0xFF) != counts.shape[0]:
            raise ValueError("expected one count for each spelling")
        self.clear()
        for i in range(counts.shape[0]):
            length = spelling_length(&spellings[start])
            self.put(&spellings[start], length, counts[i])
            start += length + 1

    cdef counts_in_order(self):
        counts = np.empty(self.n_used, np.int64)
        cdef int64_t[::1] out = counts
        cdef Py_ssize_t i, start = 0, length
        for i in range(self.n_used + AHEAD):
            if i < self.n_used:
                length = spelling_length(self.spellings + start)
                out[i] = <int64_t>key_of(hash_bytes(self.spellings + start, length))
                prefetch(self.home(<uint64_t>out[i]))
                start += length + 1
            if i >= AHEAD:
                out[i - AHEAD] = self.find(<uint64_t>out[i - AHEAD]).count
        return counts

    @cython.final
    cdef inline Cell* home(self, uint64_t key) noexcept:
        return &self.cells[((key ^ (key >> 32)) * MIXER) >> self.shift]

    @cython.final
    cdef inline Cell* find(self, uint64_t key) noexcept:
        """The cell of `key`, or the free one that it would take."""
        cdef Cell* cell = self.home(key)
        while cell.key != key and cell.key:
            cell = cell + 1 if cell != &self.cells[self.cells.shape[0] - 1] else &self.cells[0]
        return cell

    @cython.final
    cdef inline int spell(self, const uint8_t* data, Py_ssize_t length) except -1:
        """Add to the spelling of the string that `claim` is called for next."""
        if self.size + length >= self.capacity:
            self.spellings = <uint8_t*>resized(self.spellings, 2 * (self.size + length + 1))
            self.capacity = 2 * (self.size + length + 1)
        memcpy(self.spellings + self.size, data, length)
        self.size += length
        return 0

    @cython.final
    cdef inline Cell* claim(self, Cell* cell, uint64_t key) except NULL:
        """Give a free cell to the string just spelled. Returns where it is, as the table may have grown."""
        cell.key, self.spellings[self.size] = key, 0xFF
        self.size, self.n_used = self.size + 1, self.n_used + 1
        if self.n_used * (24 if self.cells.shape[0] < MANY_CELLS else 3) < 2 * self.cells.shape[0]:
            return cell
        self.grow()
        return self.find(key)

    @cython.final
    cdef int grow(self) except -1:
        cdef Cell[::1] old = self.cells
        cdef Py_ssize_t i
        self.shift -= 2 if old.shape[0] <= 2 * MANY_CELLS else 1
        self.cells = new_cells(64 - self.shift)
        for i in range(old.shape[0]):
            if old[i].key:
                self.find(old[i].key)[0] = old[i]
        return 0

    @cython.final
    cdef int put(self, const uint8_t* data, Py_ssize_t length, int64_t count) except -1:
        if count < 0:
            raise ValueError(f"a count cannot be {count}")
        cdef uint64_t key = key_of(hash_bytes(data, length))
        cdef Cell* cell = self.find(key)
        if not cell.key:
            self.spell(data, length)
            cell = self.claim(cell, key)
        self.n_present += (count > 0) - (cell.count > 0)
        cell.count = count
        return 0


cdef new_cells(int n_bits):
    return np.zeros(1ULL << n_bits, np.dtype([("key", np.uint64), ("count", np.int64)]))


cdef inline Py_ssize_t spelling_length(const uint8_t* start) noexcept:
    cdef Py_ssize_t length = 0
    while start[length] != 0xFF:
        length += 1
    return length


cdef struct Form:
    Hash hash
    const uint8_t* spelling
    int32_t length
    int16_t is_connector
    int16_t n_waiting  # its tokens that the tally has yet to count, or -1 if it may not be there


@cython.final
@cython.auto_pickle(False)
cdef class Counter:
    """Adds the words and candidates of a numbered corpus to a `Tally`."""

    cdef Tally tally
    cdef list spellings  # which `forms` point into
    cdef Form* forms
    cdef Place* places
    cdef bytes delimiter
    cdef Py_ssize_t most
    cdef readonly int64_t least_kept

    def __init__(
        self, Tally tally not None, list words not None, connectors, delimiter, Py_ssize_t most,
        int64_t least_kept,
    ):
        cdef bytes data
        cdef Py_ssize_t i
        self.tally, self.delimiter, self.most, self.least_kept = tally, utf8(delimiter), most, least_kept
        self.spellings = [utf8(word) for word in words]
        self.forms = <Form*>resized(self.forms, len(words) * sizeof(Form))
        for i, data in enumerate(self.spellings):
            self.forms[i] = Form(hash_bytes(data, len(data)), data, len(data), words[i] in connectors, -1)

    def __dealloc__(self):
        PyMem_Free(self.forms)
        PyMem_Free(self.places)

    def count(self, const int32_t[::1] ids):
        """Count whole sentences of places in `words`, each ended by a negative number."""
        cdef Py_ssize_t n = ids.shape[0], i
        cdef Walk walk = Walk(hash_bytes(self.delimiter, len(self.delimiter)), Hash(0, 1), -1)
        cdef Place* places = <Place*>resized(self.places, n * sizeof(Place))
        cdef Form* form
        self.places = places
        for i in range(n):
            if ids[i] < 0:
                places[i], walk.start = Place(0, 0, -1), -1
            else:
                places[i] = advance(&walk, i, self.forms[ids[i]].hash, self.forms[ids[i]].is_connector)
        for i in range(n):
            if i + AHEAD < n:
                prefetch(self.tally.home(places[i + AHEAD].phrase))
                prefetch(self.forms[ids[i + AHEAD]].spelling if ids[i + AHEAD] >= 0 else NULL)
            if places[i].word:
                form = &self.forms[ids[i]]
                if 0 <= form.n_waiting < INT16_MAX:
                    form.n_waiting += 1
                else:
                    self.add(places[i].word, &ids[i], 1, max(form.n_waiting, 0) + 1)
                    form.n_waiting = 0
            if places[i].start >= 0:
                self.add(places[i].phrase, &ids[places[i].start], i - places[i].start + 1, 1)
            if ids[i] < 0 and self.tally.n_present > self.most:
                self.settle()
                self.tally.restore(*self.tally.arrays(self.least_kept))
                self.least_kept += 1

    cpdef settle(self):
        """Complete the counts of single words, which wait so as to spare most tokens a search."""
        cdef int32_t i
        for i in range(len(self.spellings)):
            if self.forms[i].n_waiting > 0:
                self.add(key_of(self.forms[i].hash), &i, 1, self.forms[i].n_waiting)
            self.forms[i].n_waiting = -1

    cdef inline int add(self, uint64_t key, const int32_t* ids, Py_ssize_t n_tokens, int n_uses) except -1:
        cdef Cell* cell = self.tally.find(key)
        cdef Py_ssize_t i
        if not cell.key:
            for i in range(n_tokens):
                if i:
                    self.tally.spell(self.delimiter, len(self.delimiter))
                self.tally.spell(self.forms[ids[i]].spelling, self.forms[ids[i]].length)
            cell = self.tally.claim(cell, key)
        self.tally.n_present += cell.count == 0
        cell.count += n_uses
        return 0


@cython.final
@cython.auto_pickle(False)
cdef class Judge:
    """Decides which candidates are phrases. See `_phrases.pyi`."""

    cdef Tally tally
    cdef object connectors, scoring
    cdef list phrases
    cdef str delimiter
    cdef Hash delimiter_hash
    cdef double threshold, min_count, n_tokens, least
    cdef object given_min_count
    cdef bint is_original, is_npmi, is_frozen

    def __init__(
        self, Tally tally not None, connectors, delimiter, double threshold, scoring, min_count=0,
        int64_t n_tokens=0, list phrases=None,
    ):
        self.delimiter_hash = hash_text(delimiter)
        self.tally, self.connectors, self.delimiter = tally, connectors, str(delimiter)
        self.threshold, self.scoring, self.n_tokens = threshold, scoring, n_tokens
        self.min_count = self.given_min_count = min_count
        self.is_original, self.is_npmi = scoring is ORIGINAL_SCORER, scoring is NPMI_SCORER
        self.phrases, self.is_frozen = phrases, phrases is not None
        self.least = max(self.min_count, 1) if self.is_npmi or (self.is_original and threshold >= 0) else 1

    def join(self, list tokens not None, list scores=None):
        """The tokens with phrases joined, from the left. `scores` gets the score of each, or None."""
        cdef Py_ssize_t n = len(tokens), i, done = 0
        cdef Walk walk = Walk(self.delimiter_hash, Hash(0, 1), -1)
        cdef bint has_connectors = bool(self.connectors)
        cdef Tally tally = self.tally
        cdef list out = []
        cdef double score
        cdef int64_t count
        cdef Hash hashed
        cdef Place place
        cdef Place* places = <Place*>resized(NULL, n * sizeof(Place))
        try:
            for i in range(n):
                if i + AHEAD < len(tokens):
                    prefetch(PyList_GET_ITEM(tokens, i + AHEAD))
                token = tokens[i]
                hash_into(token, &hashed)
                places[i] = advance(&walk, i, hashed, has_connectors and token in self.connectors)
                prefetch(tally.home(places[i].phrase))
                if not self.is_frozen:
                    prefetch(tally.home(places[i].word))
            for i in range(n):
                place = places[i]
                if place.start < done or places[place.start].word == EMPTY:
                    continue
                count = tally.find(place.phrase).count
                if count < self.least:
                    continue
                if self.is_frozen:
                    phrase = self.phrases[count - 1]
                    score = self.scoring.get(phrase, -INFINITY)
                else:
                    phrase, score = None, self.score(places[place.start].word, place.word, count)
                if score > self.threshold:
                    pass_on(tokens, places, done, place.start, out, scores)
                    out.append(phrase or self.delimiter.join(tokens[place.start:i + 1]))
                    if scores is not None:
                        scores.append(score)
                    done = i + 1
            pass_on(tokens, places, done, n, out, scores)
        finally:
            PyMem_Free(places)
        return out

    def export(self):
        """Each counted string whose first and last parts make a phrase, with its score."""
        cdef bytes delimiter = utf8(self.delimiter)
        cdef const uint8_t* mark = delimiter
        cdef Py_ssize_t width = len(delimiter), i, at, length, first_end, last_start, start = 0
        if not width:
            raise ValueError("phrases without a delimiter cannot be listed or frozen; use one, such as '_'")
        spellings, counts = self.tally.arrays(<int64_t>self.least)
        cdef const uint8_t[::1] all_text = spellings
        cdef const int64_t[::1] all_counts = counts
        cdef const uint8_t* text
        cdef double score
        found = {}
        for i in range(all_counts.shape[0]):
            text = &all_text[start]
            length = spelling_length(text)
            start, at, first_end, last_start = start + length + 1, 0, length, 0
            while at + width <= length:
                if text[at] == mark[0] and not memcmp(text + at, mark, width):
                    first_end, last_start, at = min(first_end, at), at + width, at + width
                else:
                    at += 1
            if last_start:
                score = self.score(
                    key_of(hash_bytes(text, first_end)),
                    key_of(hash_bytes(text + last_start, length - last_start)),
                    all_counts[i],
                )
                if score > self.threshold:
                    spelling = PyBytes_FromStringAndSize(<const char*>text, length)
                    found[spelling.decode("utf-8", "surrogatepass")] = score
        return found

    cdef inline double score(self, uint64_t first_key, uint64_t last_key, int64_t count) except? -1:
        cdef int64_t first = self.tally.find(first_key).count, last = self.tally.find(last_key).count
        if not (first and last):
            return -INFINITY
        if self.is_original:
            return original_scorer(first, last, count, self.tally.n_present, self.min_count, self.n_tokens)
        if self.is_npmi:
            return npmi_scorer(first, last, count, self.tally.n_present, self.min_count, self.n_tokens)
        return self.scoring(
            worda_count=first, wordb_count=last, bigram_count=count, len_vocab=self.tally.n_present,
            min_count=self.given_min_count, corpus_word_count=<int64_t>self.n_tokens,
        )


cdef uint64_t EMPTY = key_of(Hash(0, 1))
cdef object ORIGINAL_SCORER = globals()["original_scorer"], NPMI_SCORER = globals()["npmi_scorer"]


cdef inline int pass_on(
    list tokens, const Place* places, Py_ssize_t start, Py_ssize_t stop, list out, list scores
) except -1:
    """Tokens that are in no phrase. As in gensim, empty ones are dropped."""
    cdef Py_ssize_t i
    for i in range(start, stop):
        if places[i].word != EMPTY:
            out.append(tokens[i])
            if scores is not None:
                scores.append(None)
    return 0
