"""The poster's two uses of a cluster's centre in the space of the word vectors.

It can be the sense's vector, and how well it predicts held-out contexts can choose the number of senses.
"""

from dataclasses import replace

import numpy as np

from sawe.clusterers.base import Sample, Split
from sawe.clusterers.batch import ESTIMATE, BatchClusterer
from sawe.corpus.numbered import BREAK, UNKNOWN
from sawe.encoders import Encoder
from sawe.encoders.ice import content_weights
from sawe.support.arrays import Floats, Ids, Mask
from sawe.training.run import Run
from sawe.vectors.cosine import lengths, unit

_HELD_OUT = 0.3
_N_NOISE_WORDS = 256
_STEPS = (0.125, 0.25, 0.5)  # in lengths of the word's vector; longer ones predict no better
_SHRINKAGE = 5  # uses


class CentreFinder:
    """Splits words with a batch clusterer whose options call for centres."""

    def __init__(self, clusterer: BatchClusterer, encoder: Encoder, run: Run) -> None:
        if clusterer.n_senses == ESTIMATE and run.outputs is None:
            raise ValueError("estimating n_senses needs output vectors; set negative above 0")
        self.clusterer, self.encoder = clusterer, encoder
        self.vectors, self.outputs, self.negative = run.inputs, run.outputs, run.objective.negative
        self.plain = replace(clusterer.ice, vectors="input", slots=0)(run)
        self.weights = content_weights(self.plain.frequencies)  # in place of subsampling
        noise = run.objective.noise_probabilities()
        self.noise = np.random.default_rng(run.seed).choice(len(noise), _N_NOISE_WORDS, p=noise)

    def __call__(self, sample: Sample) -> Split | None:
        clusterer, word, ices = self.clusterer, sample.word, sample.vectors
        plain = self.plain.encode_windows(sample.windows).vectors[:, : self.vectors.shape[1]]
        if clusterer.n_senses == ESTIMATE:
            points = clusterer.reduced(ices)
            n_senses = self._best_number(sample, points, plain)
            split = clusterer.split_by(ices, clusterer.cluster(points, n_senses, sample.seed))
        else:
            split = clusterer.split(sample)
        if split is None or clusterer.retrain:
            return split
        centres = unit(_members(split, ices) @ plain) * lengths(self.vectors[word])
        return split._replace(vectors=centres.astype(np.float32))

    def _predictors(self, word: int, members: Mask, plain: Floats) -> list[Floats]:
        """The word's vector, moved by each step from the centre of all uses towards each cluster's.

        Bare centres predict so badly that any further cluster would improve on them.
        """
        shifts = members @ (plain - plain.mean(axis=0)) / (members.sum(axis=1, keepdims=True) + _SHRINKAGE)
        own = self.vectors[word]
        return [(own + step * lengths(own) * shifts).astype(np.float32) for step in _STEPS]

    def _best_number(self, sample: Sample, points: Floats, plain: Floats) -> int:
        """The fewest senses whose held-out objective, less their cost, is within a standard error of the top.

        Every other word around a held-out use picks its cluster, and the rest are predicted. If the same
        words did both, more clusters would always win.
        """
        word, ices, _, windows, seed = sample
        n_held = int(len(ices) * _HELD_OUT)
        if n_held < 2:
            return 1
        held, middle = windows[:n_held], windows.shape[1] // 2
        distances = np.abs(np.arange(held.shape[1]) - middle)
        is_target = (distances % 2 == 0) & (distances > 0) & (distances <= self.encoder.reach)
        seen = self.encoder.encode_windows(np.where(is_target & (held >= 0), np.int32(UNKNOWN), held)).vectors
        lines = np.cumsum(held == BREAK, axis=1)
        targets = np.where(lines == lines[:, [middle]], held, UNKNOWN)[:, is_target]
        weights = self.weights[targets] * (targets >= 0)
        cost = self.clusterer.sense_cost * weights.sum(axis=1)

        objectives = []
        for n_senses in range(1, self.clusterer.most_tried + 1):
            labels = self.clusterer.cluster(points[n_held:], n_senses, seed)
            split = self.clusterer.split_by(ices[n_held:], labels)
            tried = self._predictors(word, _members(split, ices[n_held:]), plain[n_held:])
            fits = (weights * self._objective(vectors, _nearest(split, seen), targets) for vectors in tried)
            objectives.append(max(fits, key=np.sum).sum(axis=1, dtype=float) - n_senses * cost)
        losses = objectives[int(np.mean(objectives, axis=1).argmax())] - np.array(objectives)
        return 1 + int(np.argmax(losses.mean(axis=1) <= losses.std(axis=1) / n_held**0.5))

    def _objective(self, vectors: Floats, labels: Ids, targets: Ids) -> Floats:
        """For each target of each use, log s(v . target) + negative * E log s(-v . noise)."""
        assert self.outputs is not None
        hits = np.einsum("ud,utd->ut", vectors[labels], self.outputs[targets])
        noise = self.negative * np.logaddexp(0, vectors @ self.outputs[self.noise].T).mean(axis=1)
        objective: Floats = -np.logaddexp(0, -hits) - noise[labels, None]
        return objective


def _members(split: Split | None, ices: Floats) -> Mask:
    """A row for each sense and a column for each use."""
    members: Mask = _nearest(split, ices) == np.arange(1 if split is None else len(split.sizes))[:, None]
    return members


def _nearest(split: Split | None, ices: Floats) -> Ids:
    if split is None:
        return np.zeros(len(ices), np.int32)
    nearest: Ids = (ices @ split.representatives.T + split.biases).argmax(axis=1).astype(np.int32)
    return nearest
