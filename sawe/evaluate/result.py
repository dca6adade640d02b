"""What every benchmark returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

_WORDS_SHOWN = 8


@dataclass(frozen=True, repr=False)
class Result:
    """Scores, and how much of the test they rest on. `result["ari"]` is `result.scores["ari"]`.

    Attributes
    ----------
    name
        The benchmark.
    scores
        Shares and correlations are fractions, not percentages.
    n_items, n_covered
        The pairs, uses, questions or words in the test, and those whose words the model knows.
    unknown
        The words that it does not know, sorted.
    note
        What became of the items that are not covered.
    details
        The scores of each word, section or part of speech.
    """

    name: str
    scores: dict[str, float]
    n_items: int
    n_covered: int
    unknown: list[str] = field(default_factory=list)
    note: str = "left out"
    details: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def coverage(self) -> float:
        """The share of items that are covered."""
        return self.n_covered / self.n_items

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain values that JSON can hold."""
        return {**asdict(self), "coverage": self.coverage}

    def __getitem__(self, score: str) -> float:
        if score not in self.scores:
            raise KeyError(f"{self.name} has no score {score!r}; it has {', '.join(self.scores)}")
        return self.scores[score]

    def __repr__(self) -> str:
        width = max(map(len, self.scores), default=0)
        lines = [f"{self.name}: {self.n_covered:,} of {self.n_items:,} items covered ({self.coverage:.1%})"]
        lines += [f"  {name:<{width}}  {value:6.3f}" for name, value in self.scores.items()]
        if self.unknown:
            shown = ", ".join(map(repr, self.unknown[:_WORDS_SHOWN]))
            more = len(self.unknown) - _WORDS_SHOWN
            lines.append(f"  unknown, and {self.note}: {shown}" + (f" and {more:,} more" if more > 0 else ""))
        return "\n".join(lines)
