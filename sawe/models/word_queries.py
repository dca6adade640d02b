"""gensim's calls on a trained model, which go by its word vectors and output weights."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from sawe.arrays import Floats, Key
from sawe.models.saving import Saving
from sawe.progress import logger


class WordQueries(Saving):
    """None of these knows of senses."""

    def predict_output_word(
        self, context_words_list: Iterable[Key], topn: int = 10
    ) -> list[tuple[Key, np.float32]] | None:
        """The likeliest words amid these, with their probabilities; None if none of these is known."""
        if not self.negative or not hasattr(self, "syn1neg"):
            raise RuntimeError("predicting words needs a model that was trained with negative > 0")
        known = [word for word in context_words_list if word in self.wv]
        if not known:
            logger.warning("none of the context words is in the vocabulary")
            return None
        scores = self.syn1neg @ (self.wv[known].sum(axis=0) / (len(known) if self.cbow_mean else 1))
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        best = np.argsort(-chances, kind="stable")[: max(topn, 0)]
        return [(self.wv.index_to_key[row], chances[row]) for row in best]

    def score(self, sentences: Iterable[Iterable[Key]], total_sentences: int = 1_000_000) -> Floats:
        """The log probability of each of the first `total_sentences`, by the tree of `hs=1`."""
        if not self.hs:
            raise RuntimeError("scoring needs a model that was trained with hs=1")
        index, scores = self.wv.key_to_index, []
        for sentence in islice(sentences, total_sentences):
            rows = np.array([index[word] for word in sentence if word in index], np.int64)
            total = 0.0
            for centre, row in enumerate(rows if len(rows) > 1 else ()):
                first = max(centre - self.window, 0)
                inputs = self.wv.vectors[np.delete(rows[first : centre + self.window + 1], centre - first)]
                if not self.sg:
                    inputs = inputs.sum(axis=0) / (len(inputs) if self.cbow_mean else 1)
                signs = 2.0 * self.wv.expandos["code"][row] - 1
                total -= np.logaddexp(0, signs * (inputs @ self.syn1[self.wv.expandos["point"][row]].T)).sum()
            scores.append(total)
        return np.array(scores, np.float32)

    def init_sims(self, replace: bool = False) -> None:
        """The same as `wv.init_sims`."""
        self.wv.init_sims(replace)

    def to_gensim(self) -> Any:
        """A copy as a `gensim.models.Word2Vec`, which can go on training there. Needs gensim."""
        wv = self.wv.to_gensim()  # first, because it says what to do if gensim is missing
        from gensim.models import Word2Vec as GensimWord2Vec

        settings = {**self._settings(), "seed": self.seed % 2**32}
        # gensim makes its own sampling tables from our counts, if it keeps each word and its place.
        as_given = {"min_count": 0, "max_final_vocab": None, "sorted_vocab": 0, "null_word": 0}
        copy = GensimWord2Vec(**settings | as_given)
        if len(wv):
            counts = np.maximum(self._counts(), 1).tolist()
            copy.build_vocab_from_freq(dict(zip(wv.index_to_key, counts, strict=True)))
            wv.expandos = {**copy.wv.expandos, **wv.expandos, "sample_int": copy.wv.expandos["sample_int"]}
        wv.vectors = np.ascontiguousarray(wv.vectors, np.float32)
        layers = {name: np.array(layer, np.float32, order="C") for name, layer in self._layers().items()}
        if any(layer.shape != wv.vectors.shape for layer in layers.values()):  # gensim would not check
            raise ValueError("wv does not fit the output weights; convert it alone with wv.to_gensim()")
        for name, value in {**settings, "wv": wv, **layers, **self._counters()}.items():
            setattr(copy, name, value)
        return copy
