"""Which words a report holds, and what it says of each, as data for the page's scripts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sawe.analysis.groups import gloss
from sawe.models import SenseWord2Vec
from sawe.senses.corrections import mark_of
from sawe.senses.examples import Example
from sawe.senses.sense import Senses, find_neighbors
from sawe.support.arrays import Key

WORDS_PER_BLOCK = 128  # the page unpacks a block when one of its words is opened
_MAP_STEPS = 400  # along the longer side of a map: about one to a pixel

Json = dict[str, Any]


@dataclass(frozen=True)
class Contents:
    """The words of a report, in its order."""

    model: SenseWord2Vec
    words: list[Key]
    scores: Mapping[Key, float]  # of all the model's split words, most ambiguous first
    by_request: bool

    @classmethod
    def choose(cls, model: SenseWord2Vec, words: Key | Iterable[Key] | None, max_words: int) -> Contents:
        """`words`, as the model spells them; or the most ambiguous, and then the commonest of the rest."""
        scores = dict(model.most_ambiguous(None) + model.most_ambiguous(None, names=True))
        if words is None:
            inventory = model.inventory
            commonest = np.argsort(-inventory.word_counts, kind="stable")
            ranked = dict.fromkeys([*scores, *map(inventory.words.__getitem__, commonest[:max_words])])
            return cls(model, list(ranked)[:max_words], scores, by_request=False)
        asked = [words] if isinstance(words, str | int | np.integer) else words
        chosen = list(dict.fromkeys(model.senses(word)[0].word for word in asked))
        if not chosen:
            raise ValueError("words is empty; name at least one, or pass None for the most ambiguous")
        if len(chosen) > max_words:
            raise ValueError(
                f"{len(chosen):,} words were given and max_words is {max_words:,}; raise it, or give fewer"
            )
        return cls(model, chosen, scores, by_request=True)

    def summary(self) -> Json:
        """The figures by which the page says what it holds and what it left out."""
        inventory = self.model.inventory
        n_split = sum(word in self.scores for word in self.words)
        return {
            "by_request": self.by_request,
            "n_words": len(self.words),
            "n_split": n_split,
            "n_whole": len(self.words) - n_split,
            "n_split_left_out": len(self.scores) - n_split,
            "n_whole_left_out": len(inventory.words) - len(self.scores) - (len(self.words) - n_split),
            "n_model_words": len(inventory.words),
            "n_model_split": len(self.scores),
            "n_tokens": max(self.model.corpus_total_words, int(inventory.word_counts.sum())),
            "sources": sorted(filter(None, set(inventory.examples.documents))),
            "has_examples": bool(len(inventory.examples.rows)),
        }

    def blocks(self) -> Iterator[tuple[list[Json], list[list[Json]]]]:
        """For each run of words, their lines in the index and the details of their senses."""
        places = {word: place for place, word in enumerate(self.words)}
        ranks = {word: rank for rank, word in enumerate(self.scores, 1)}
        for start in range(0, len(self.words), WORDS_PER_BLOCK):
            block = [self.model.senses(word) for word in self.words[start : start + WORDS_PER_BLOCK]]
            find_neighbors([sense for senses in block for sense in senses])
            yield [self._heading(senses, ranks) for senses in block], [_details(s, places) for s in block]

    def _heading(self, senses: Senses, ranks: Mapping[Key, int]) -> Json:
        first = senses[0]
        return {
            "word": str(first.word),
            "count": sum(sense.count for sense in senses),
            "score": round(self.scores.get(first.word, 0), 3),
            "rank": ranks.get(first.word),
            "examined": first.examined,
            "note": first.note,
            "senses": [{"number": s.number, "share": round(s.share, 4), "label": gloss(s)} for s in senses],
        }


def _details(senses: Senses, places: Mapping[Key, int]) -> list[Json]:
    """A related word is its place in the report or, if it has none, its text."""
    points = [sense.points for sense in senses]
    scale = _MAP_STEPS / (float(np.ptp(both, axis=0).max()) or 1) if len(both := np.vstack(points)) else 1
    details = []
    for sense, own in zip(senses, points, strict=True):
        quoted = np.array([example.point for example in sense.examples]).reshape(-1, 1, 2)
        unquoted = own[(own != quoted).any(axis=2).all(axis=0)].astype(float)
        details.append(
            {
                "name": sense.name,
                "count": sense.count,
                "mark": mark_of(sense.inventory, sense.row),
                "keywords": [places.get(word, str(word)) for word in sense.keywords],
                "neighbors": [places.get(word, str(word)) for word in sense.neighbors],
                "lines": [_line(example, scale) for example in sense.examples],
                "points": np.rint(unquoted * scale).astype(int).tolist(),
            }
        )
    return details


def _line(example: Example, scale: float) -> list[Any]:
    """Cut here, because Python counts code points and JavaScript counts UTF-16 units."""
    start, end, (x, y) = example.start, example.end, example.point
    parts = example[:start], example[start:end], example[end:]
    return [*parts, example.source, example.line, round(x * scale), round(y * scale)]
