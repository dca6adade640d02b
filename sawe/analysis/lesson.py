"""What `model.teach` reports."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from sawe.analysis.concordance import Concordance, groups_of_sources, lines_at
from sawe.corpus.numbered import WordIds
from sawe.senses.inventory import Inventory
from sawe.senses.uses import decide, sample_of
from sawe.support.arrays import Ids

_N_DOUBTFUL = 20
_USES_SEARCHED = 20_000


@dataclass(frozen=True, repr=False)
class Lesson:
    """`accuracy` is the share of the `n_uses` that get their label when each is left out in turn.

    It is None if no sense has two. `doubtful` has the unlabelled lines that are best to label next.
    """

    n_uses: int
    accuracy: float | None
    doubtful: Concordance

    @property
    def summary(self) -> str:
        """The accuracy, as a sentence."""
        if self.accuracy is None:
            return "With one use of each sense, the accuracy cannot be estimated."
        return (
            f"Of {self.n_uses:,} labelled uses, {self.accuracy:.0%} are right when each is left out in turn."
        )

    def __repr__(self) -> str:
        return "\n".join([self.summary, "The most doubtful of the others:", *self.doubtful.aligned()])


def most_doubtful(inventory: Inventory, text: WordIds, word: int, labelled: Ids) -> Concordance:
    """Without the `labelled` windows, or uses that have no context to learn from."""
    uses, seen = sample_of(inventory, text, word, _USES_SEARCHED), {each.tobytes() for each in labelled}
    labels, probabilities = decide(inventory, uses.contexts)
    has_context = inventory.encode(uses.contexts).evidence > 0
    order = (
        n
        for n in np.argsort(probabilities).tolist()
        if has_context[n] and uses.windows[n].tobytes() not in seen
    )
    chosen = np.fromiter(islice(order, _N_DOUBTFUL), np.int64)
    chosen = chosen[np.argsort(uses.positions[chosen])]
    rows = inventory.offsets[word] + labels[chosen]
    lines = lines_at(
        inventory,
        text,
        uses.positions[chosen],
        rows,
        probabilities[chosen],
        groups_of_sources(text.corpus, None, None),
    )
    lines.sort(key=lambda line: line.probability)
    return lines
