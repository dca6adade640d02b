"""How an instance context embedding (ICE) is made."""

from dataclasses import dataclass, replace

from sawe._kernels import core
from sawe.support.checks import make_options_plain, one_of, real_number, whole_number
from sawe.training.run import Run
lazy from sawe.encoders.ice import IceEncoder


@dataclass(frozen=True, kw_only=True)
class ICE:
    """An ICE is a weighted sum of vectors of the words around a use, scaled to length 1.

    Parameters
    ----------
    window
        Tokens to each side, within the line; up to 100. None is the model's `window`.
    vectors
        "input" or "output" vectors as they are, or "whitened": input vectors centred and half whitened.
    dimensions
        The principal axes that whitened vectors keep.
    weighting
        For a word of frequency f: "smooth" is a / (a + f) with a = 3e-4, and less if it has very few uses;
        "inverse-frequency" is 1 / f; "idf" is log(1 + lines / lines with the word); "uniform" is 1.
    distance_power
        A word counts distance ** -distance_power.
    gate
        Also weigh each word by its likeness to the word in the centre, if the corpus has more than a few
        topics.
    slots
        The weight of a second part, which tells what usually stands between the nearest four neighbours.
    skip_self
        Leave out other uses of the word itself.
    min_tfidf, min_similarity
        Drop words whose count in the window times IDF, or whose cosine with the centre word, is lower.
    """

    window: int | None = 25
    vectors: str = "whitened"
    dimensions: int = 96
    weighting: str = "smooth"
    distance_power: float = 0.3
    gate: bool = True
    slots: float = 0.45
    skip_self: bool = True
    min_tfidf: float = 0.0
    min_similarity: float = -1.0

    def __call__(self, run: Run) -> IceEncoder:
        """The encoder that follows this recipe with the vectors and text of `run`."""
        return IceEncoder.build(self, run)

    def __post_init__(self) -> None:
        make_options_plain(self)
        if self.window is not None:
            whole_number("the ICE's window", self.window, 1, core.WIDEST_WINDOW)
        one_of("vectors", self.vectors, ("whitened", "input", "output"))
        whole_number("dimensions", self.dimensions, 1, 10_000)
        one_of("weighting", self.weighting, ("smooth", "inverse-frequency", "idf", "uniform"))
        real_number("distance_power", self.distance_power, 0, 10)
        one_of("gate", self.gate, (False, True))
        real_number("slots", self.slots, 0, 100)
        one_of("skip_self", self.skip_self, (False, True))
        real_number("min_tfidf", self.min_tfidf, 0, 1e6)
        real_number("min_similarity", self.min_similarity, -1, 1)


def reads_outputs(recipe: object) -> bool:
    """Whether it needs the output vectors of negative sampling."""
    return isinstance(recipe, ICE) and recipe.vectors == "output"


_PLAIN = ICE(window=None, vectors="output", distance_power=0, gate=False, slots=0, skip_self=False)
CLASSIC_ICE = replace(_PLAIN, weighting="inverse-frequency", distance_power=1)
MEAN_ICE = replace(_PLAIN, weighting="uniform")
IDF_ICE = replace(_PLAIN, weighting="idf", vectors="input", window=5)
