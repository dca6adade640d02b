"""Negative-sampling updates and ICE construction.

Arrays are C-contiguous, and rows are padded with zeros to a multiple of `N_LANES`. Ids are not checked:
a negative one is UNKNOWN or BREAK, and any other must name a row.
"""

from typing import final

import numpy as np
from numpy.typing import NDArray

from sawe.support.arrays import Bytes, Counts, Doubles, Floats, Ids

N_LANES: int  # floats in one register of this build
WIDEST_WINDOW: int  # of an Embedder
SLOTS_SHAPE: tuple[int, int]  # the places beside a word (-2, -1, 1, 2), and the floats for each

def levels_of_processor() -> list[str]:
    """The instruction sets that this processor runs, best first."""

def aligned_zeros(n_rows: int, width: int) -> Floats:
    """A matrix that starts on a cache line."""

def subsample(words: Ids, keep: NDArray[np.uint32], seed: int) -> Ids:
    """The positions of line breaks, and of known words with probability (keep[word] + 1) / 2**32."""

def alias_table(weights: Doubles) -> NDArray[np.uint32]:
    """Walker's table, (n_words, 2): a word has threshold / 2**32 of its cell, its alias the rest."""

@final
class Rows:
    """One thread's view of a matrix that all threads update.

    Parameters
    ----------
    shared : (n_rows, padded width)
        Updated in place, without locks.
    hot : (n_hot,)
        The rows of which this view trains private copies, to be merged into `shared` now and then.
    """

    def __init__(self, shared: Floats, hot: Ids) -> None: ...

@final
class Noise:
    """Noise words, drawn from `alias` into a pool of about `size`, and then dealt `n_uses` times."""

    def __init__(self, outputs: Rows, alias: NDArray[np.uint32], n_uses: int, size: int) -> None: ...

@final
class Learner:
    """One thread's training state.

    Parameters
    ----------
    inputs, outputs, nodes
        The vectors that predict, and those of negative sampling and of the tree. All have one width;
        one that is not used may have no rows.
    alias, negative
        The `alias_table` of noise words, and how many of them each prediction takes.
    paths
        The tree of hierarchical softmax, as in `sawe.training.huffman.Paths`, or None.
    gains : (n_input_rows,) or (1,)
        Scales the updates of each input row, or of all; 0 locks it.
    window, shrink_windows
        The farthest context word, and whether windows take each reach from 1 up to that.
    skip_gram, cbow_mean
        Predict from each word of the window; or else from their mean or their sum.
    learn_outputs
        If false, `outputs` and `nodes` are only read, and skip-gram passes over locked inputs.
    count_loss
        Whether `train` sums the loss. Training is the same either way.
    stop : (1,)
        `train` returns early once another thread sets it.
    """

    def __init__(
        self,
        inputs: Rows,
        *,
        outputs: Rows,
        alias: NDArray[np.uint32],
        negative: int,
        nodes: Rows,
        paths: tuple[Counts, Ids, Bytes] | None,
        gains: Floats,
        window: int,
        shrink_windows: bool,
        skip_gram: bool,
        cbow_mean: bool,
        learn_outputs: bool,
        count_loss: bool,
        stop: Bytes,
    ) -> None: ...
    def train(
        self,
        words: Ids,
        rows: Ids,
        first_rate: float,
        last_rate: float,
        most_pairs: int,
        n_merges: int,
        seed: int,
    ) -> float:
        """Train on a block, without the GIL. Returns its loss, or 0 if that is not counted.

        Parameters
        ----------
        words, rows : (n_positions,)
            The word to predict at each position, and its input row. Both hold BREAK between lines, and
            neither holds UNKNOWN.
        first_rate, last_rate
            The learning rate goes evenly from one to the other.
        most_pairs
            The most pairs that may push on one output row at once. Fewer make steps smaller.
        n_merges
            How many times in the block private rows are merged.
        seed
            Decides the first reach and the noise words.
        """

def add_to_slot(words: Ids, slot: int, fillers: Floats, sums: Floats) -> None:
    """For each token, and the word that stands in this slot of it: sums[word] += fillers[token].

    `slot` is under `SLOTS_SHAPE[0]`, and both matrices are (n_words, SLOTS_SHAPE[1]).
    """

@final
class Embedder:
    """Builds ICEs from tables that it only reads, so threads may share one.

    An ICE's topic part is the sum of `table` over the context, scaled to unit length. A context word's
    weight is `weights[word] * distance ** -distance_power * gate`.

    Parameters
    ----------
    table : (n_words, padded width)
    weights, idf : (n_words,)
        `idf` is read only if `min_tfidf` is above 0.
    slots : (n_words, n_slots * slot width)
        What each word says of the word beside it. Read only if `slot_weight` is not 0.
    window
        Tokens to each side, up to `WIDEST_WINDOW`. The context ends with its line.
    gate
        Weigh a context word by its cosine with the word itself, if positive, plus a floor.
    skip_self
        Leave other uses of the word out of its context.
    slot_weight
        The length of the slot part beside the topic part, before the whole is scaled to unit length.
    min_similarity, min_tfidf
        Leave out context words with a lower cosine, or a lower idf times their count in the context.
    """

    def __init__(
        self,
        table: Floats,
        *,
        weights: Floats,
        idf: Floats | None,
        slots: Floats | None,
        window: int,
        distance_power: float,
        gate: bool,
        skip_self: bool,
        slot_weight: float,
        min_similarity: float,
        min_tfidf: float,
    ) -> None: ...
    @property
    def topic_width(self) -> int:
        """The width of `table`, rounded up to 16 floats."""

    @property
    def width(self) -> int:
        """The floats in an ICE: the topic part, then any slot part."""

    def embed(self, words: Ids, positions: Counts, with_core: bool = False) -> tuple[Floats, Floats, Floats]:
        """The ICE of the known word at each position, the length of its topic sum, and its core.

        The core is a second unit sum, with the gate cubed. It has no columns unless it is asked for.
        """
