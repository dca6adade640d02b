"""Nearest-representative search, eviction and the stream rules.

Arrays are C-contiguous, and rows are padded with zeros to a multiple of 16 floats. Words and offsets are
not checked: each must name a row.
"""

from typing import final

from sawe.support.arrays import Counts, Doubles, Floats, Ids

MOST_SENSES: int  # of a word
MOST_REPRESENTATIVES: int  # of a word in the default Biscuit, or of a sense in the published rules
RULES: dict[str, int]  # the names that `Stream` takes

@final
class Decider:
    """Scores ICEs against senses that it only reads. A score is the best `ice . representative + bias`.

    Parameters
    ----------
    sense_offsets : (n_words + 1,)
        Word w owns the senses from sense_offsets[w] to sense_offsets[w + 1]: from 1 to `MOST_SENSES`.
    representative_offsets : (n_senses + 1,)
        The same for each sense's representatives. A sense with none scores 0.
    representatives : (n_representatives, width)
    biases : (n_representatives,)
    log_priors : (n_senses,)
    sharpness, half_evidence
        As in `sawe.clusterers.base.Decision`.
    """

    def __init__(
        self,
        sense_offsets: Counts,
        representative_offsets: Counts,
        representatives: Floats,
        biases: Floats,
        log_priors: Floats,
        *,
        sharpness: float,
        half_evidence: float,
    ) -> None: ...
    def decide(
        self,
        ices: Floats,
        evidence: Floats,
        words: Ids,
        all_scores: Floats | None = None,
        all_probabilities: Floats | None = None,
    ) -> Ids:
        """The likeliest sense of each use, counted within its word.

        Parameters
        ----------
        ices : (n_uses, width or more)
        evidence, words : (n_uses,)
        all_scores, all_probabilities : (n_uses, the most senses of these words)
            If given, they are filled with each sense's score and probability.
        """

@final
class Stream:
    """Applies one of `RULES` to arrays that the caller owns, and updates them. They start as zeros.

    Parameters
    ----------
    counts : (n_words, max_senses)
        The uses of each sense. A word's open senses come first.
    centres : (n_words, max_senses, width)
        The mean of a sense's representatives or, if the rule keeps none, of all its ICEs.
    representatives : (n_words, max_senses, most kept + 1, width)
        The spare row holds a newcomer until one is evicted.
    squares : (n_words, max_senses, most kept + 1)
        The squared length of each representative.
    n_kept : (n_words, max_senses)
    thresholds : (n_words,)
        The distance for "biscuit-classic", gamma for "crp" and "ddcrp", and lambda for "np-mssg". Only read.
    sense_vectors : (n_words, max_senses, width)
        What "crp" takes cosines with, in place of `centres`. Only read.
    """

    def __init__(
        self,
        rule: str,
        *,
        counts: Counts,
        centres: Floats,
        representatives: Floats,
        squares: Floats,
        n_kept: Ids,
        thresholds: Floats,
        sense_vectors: Floats | None,
    ) -> None: ...
    def assign(self, ices: Floats, words: Ids, draws: Doubles) -> Ids:
        """Give each ICE, in order, a sense of its word, and learn from it. One thread may have a word.

        `draws` has a number from 0 up to 1 for each ICE, by which the sampling rules choose. An ICE of zeros
        takes its word's commonest sense and changes nothing.
        """

def peek(ices: Floats) -> Floats:
    """The squared distance of each pair of ICEs, in rising order."""

# The default Biscuit, for one word. A representative is a row of `rows`, the sum of the ICEs that it has
# won, and their number in `counts`. `width`, `start` and `stop` are multiples of 16.

def absorb(ices: Floats, threshold: float, rows: Floats, counts: Counts) -> None:
    """Stream `ices` into `rows` and `counts`, by cosine.

    An ICE whose best cosine is under `threshold` evicts the representative with the fewest members.
    """

GROUP_SHARPNESS: float

@final
class Groups:
    """Groups that share one word's uses. Each use starts wholly in that of its nearest representative.

    Uses are assigned by their `ices`, and groups compared by their `cores`. Both are unit rows.
    """

    def __init__(self, ices: Floats, cores: Floats, representatives: Floats) -> None: ...
    def __len__(self) -> int: ...
    def settle(self, n_times: int) -> None:
        """Share each use again, by sqrt(count) * exp(GROUP_SHARPNESS * cosine), with itself left out."""

    def cut(self, fraction: float, n_wanted: int = 0) -> None:
        """Merge until a merge would cost `fraction` of the tree's dearest; or until `n_wanted` are left."""

    def separation(self) -> float:
        """The mean gap, from 0 to 1, between the groups of two uses that are in different ones."""

    def totals(self) -> tuple[Floats, Doubles]:
        """The sum of each group's ICEs, and its count."""

WIDEST_SKETCH: int

@final
class Sketch:
    """A copy of `rows` at one byte a number. They need no padding, and have up to `WIDEST_SKETCH` columns."""

    def __init__(self, rows: Floats) -> None: ...
    def ceilings(self, query: Floats) -> Floats:
        """For each row, no less than its product with the finite `query`; then some spare places."""
