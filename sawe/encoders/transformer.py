"""The encoder that joins a transformer's view of a use with its ICE."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from sawe._kernels import padded, padded_width
from sawe.corpus.contexts import Contexts
from sawe.corpus.quoting import Excerpt, excerpts_at
from sawe.encoders.base import Encoder, Encoding
from sawe.encoders.ice import content_weights
from sawe.encoders.pretrained import Transformer
from sawe.support.arrays import Floats, Ids
from sawe.training.run import Run
from sawe.vectors.cosine import unit
lazy from sawe.encoders.network import Network

# The transformer knows little of rare terms and abbreviations, whose topics the ICE tells apart.
ICE_WEIGHT = 0.5
_N_STRETCHES, _STRETCH = 120, 8  # of tokens, on which the mean and spread are measured


@dataclass(frozen=True, eq=False)
class FittedTransformer:
    """All that a model keeps of a transformer. The weights are opened when they are first needed."""

    source: Transformer
    fingerprint: str
    moments: Floats = field(repr=False)  # the mean and the spread of each column, over the corpus's words

    @classmethod
    def fit(cls, source: Transformer, network: Network, run: Run) -> FittedTransformer:
        """A few columns are huge in every state, and would decide every cosine unless evened out."""
        text, random = run.text, np.random.default_rng(0)
        starts = random.integers(len(text.corpus), size=_N_STRETCHES)
        ids = np.concatenate([text.read(start, start + _STRETCH) for start in starts.tolist()])
        positions = (starts[:, None] + np.arange(_STRETCH)).ravel()[ids >= 0]
        moments = np.array([np.zeros(network.width), np.ones(network.width)], np.float32)
        if len(np.unique(positions)) > 1:
            states = network.states(excerpts_at(text.corpus, positions))
            weights = content_weights((text.counts / text.counts.sum()).astype(np.float32))[ids[ids >= 0]]
            moments[0] = np.average(states, 0, weights)
            spreads = np.sqrt(np.average(np.square(states - moments[0]), 0, weights))
            moments[1] = np.maximum(spreads, 0.1 * np.median(spreads) + 1e-12)
        return cls(source, network.fingerprint, moments)

    @classmethod
    def saved(cls, identity: dict[str, Any], moments: Floats) -> FittedTransformer:
        """The inverse of `identity`."""
        if not moments.size or (moments[1] <= 0).any():
            raise ValueError("a transformer has no spread")
        source = Transformer(identity["name"], identity["revision"], max_uses=identity["max_uses"])
        return cls(source, str(identity["fingerprint"]), moments)

    def identity(self) -> dict[str, Any]:
        """What a model file says of it, beside its `moments`."""
        source = {name: getattr(self.source, name) for name in ("name", "revision", "max_uses")}
        return source | {"fingerprint": self.fingerprint}

    @cached_property
    def network(self) -> Network:
        """Or an error that says how to get it."""
        return self.source.expecting(self.fingerprint)

    def vectors(self, excerpts: Sequence[Excerpt]) -> Floats:
        """Of length 1; zero for a word that stands alone."""
        states, (mean, spread) = self.network.states(excerpts), self.moments
        has_context = np.array([any(map(str.isalnum, text[:a] + text[b:])) for text, a, b in excerpts], bool)
        return unit((states - mean) / spread * (has_context & states.any(axis=1))[:, None])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "network"}


@dataclass(frozen=True, eq=False)
class TransformerEncoder(Encoder):
    """Its vectors and cores are those of `base`, followed by the transformer's."""

    IS_CONTEXTUAL: ClassVar[bool] = True
    USES_AT_ONCE: ClassVar[int] = 1 << 15  # a whole batch of text, whose passages are then read once

    transformer: FittedTransformer
    base: Encoder

    @property
    def width(self) -> int:
        return self.base.width + padded_width(self.transformer.moments.shape[1])

    @property
    def reach(self) -> int:
        return self.base.reach

    @property
    def most_uses(self) -> int:
        return self.transformer.source.max_uses

    def encode(self, contexts: Contexts, with_cores: bool = False) -> Encoding:
        return self._joined(self.base.encode(contexts, with_cores), contexts.excerpts(), with_cores)

    def encode_merged(self, contexts: Contexts, major: int, minor: int) -> Encoding:
        """The major word is written in place of the minor one."""
        uses = list(zip(contexts.excerpts(), contexts.words.tolist(), strict=True))
        [(form, _)] = Counter(text[a:b] for (text, a, b), word in uses if word == major).most_common(1)
        excerpts = [
            Excerpt(text, a, b) if word == major else Excerpt(text[:a] + form + text[b:], a, a + len(form))
            for (text, a, b), word in uses
        ]
        return self._joined(self.base.encode_merged(contexts, major, minor), excerpts, True)

    def encode_definition(self, words: Ids) -> Floats:
        return np.pad(self.base.encode_definition(words), (0, self.width - self.base.width))

    def sense_vectors(self, vectors: Floats, of_senses: Floats, of_words: Floats) -> Floats:
        width = self.base.width
        return self.base.sense_vectors(vectors, of_senses[:, :width], of_words[:, :width])

    def _joined(self, base: Encoding, excerpts: Sequence[Excerpt], with_cores: bool) -> Encoding:
        own = self.transformer.vectors(excerpts)

        def beside(ices: Floats) -> Floats:
            ices = np.pad(ICE_WEIGHT * ices, ((0, 0), (0, self.base.width - ices.shape[1])))
            return padded(unit(np.hstack([ices, own])))

        cores = beside(base.cores) if with_cores and base.cores.size else own[:, :0]
        return Encoding(beside(base.vectors), np.maximum(base.evidence, own.any(axis=1)), cores)


type Transformers = tuple[FittedTransformer, ...]


def including(known: Transformers, one: FittedTransformer) -> tuple[Transformers, int]:
    """With `one`, unless its weights are there; and their place among an inventory's encoders, from 1."""
    for place, each in enumerate(known, 1):
        if each.fingerprint == one.fingerprint:
            return known, place
    return (*known, one), len(known) + 1


def with_transformer(known: Transformers, choice: Transformer, run: Run) -> tuple[Transformers, int]:
    """`including` the one that a user names. A known one may have moved; a new one is fitted to `run`."""
    for each in known:
        if each.source == choice:  # as a model file names it, so nothing is downloaded
            return including(known, each)
    source, network = choice.fetched()
    for each in known:
        if each.fingerprint == network.fingerprint:
            return including(
                tuple(replace(one, source=source) if one is each else one for one in known), each
            )
    return including(known, FittedTransformer.fit(source, network, run))


def relocated(known: Transformers, choice: Transformer) -> Transformers:
    """With the one that has these weights found here."""
    source, network = choice.fetched()
    if all(each.fingerprint != network.fingerprint for each in known):
        names = " or ".join(repr(each.source.name) for each in known) or "none"
        raise ValueError(f"{choice.name!r} has other weights than this model's transformer, which is {names}")
    return tuple(
        replace(each, source=replace(source, max_uses=each.source.max_uses))
        if each.fingerprint == network.fingerprint
        else each
        for each in known
    )
