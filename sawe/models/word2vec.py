"""`Word2Vec`, with gensim's signature and defaults, and the readers that gensim keeps beside it."""

from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

from sawe.corpus.readers import MAX_WORDS_IN_BATCH, LineSentence, PathLineSentences, Text8Corpus
from sawe.corpus.sources import CorpusSource
from sawe.corpus.vocabulary import TrimRule
from sawe.files.archive import ModelFileError, is_archive, read_archive
from sawe.files.atomic import StrPath
from sawe.models.base import BaseModel
from sawe.models.saving import COUNTERS, WrongKindError, class_only
from sawe.models.settings import SETTINGS, refuse_unknown
from sawe.models.vocabulary import LAYERS
from sawe.progress import logger
from sawe.vectors import KeyedVectors
from sawe.vectors.gensim_files import read_gensim

__all__ = [
    "MAX_WORDS_IN_BATCH",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Text8Corpus",
    "Word2Vec",
]


class Word2Vec(BaseModel):
    """One vector for each word. Given a corpus, the constructor trains, as gensim's does.

    Parameters
    ----------
    sentences
        Token lists (a one-shot generator is fine), or paths of files and folders to split on white space.
    corpus_file
        A file to split on white space, in place of `sentences`.
    vector_size, window, epochs
        The length of a vector, the farthest context word, and the number of passes.
    alpha, min_alpha
        The learning rate falls evenly from one to the other.
    min_count, max_vocab_size, max_final_vocab, trim_rule
        Which words are kept. Either maximum raises `min_count` until the vocabulary fits.
    sample
        Words more frequent than this share (or count, from 1 up) are randomly thinned.
    seed, workers
        With one worker, a seed always gives the same model. -1 is all usable cores.
    sg, cbow_mean
        Skip-gram if `sg`; otherwise CBOW, on the mean or the sum of the window.
    hs, negative, ns_exponent
        Hierarchical softmax, and the number of noise words, drawn by count ** ns_exponent.
    hashfxn
        As in gensim 4, no hash decides anything: `seed` does.
    null_word, sorted_vocab
        Add the word "\\0"; order rows by falling count rather than by first appearance.
    batch_words
        The tokens that a thread takes at a time, if more than 32,768.
    compute_loss, callbacks, comment, shrink_windows
        Sum the loss; objects with the methods of `CallbackAny2Vec`; a note; draw each window's reach.
    checkpoint
        A file in which the constructor's training keeps its progress, and from which it resumes.
    """

    KIND = "Word2Vec"

    def __init__(
        self,
        sentences: CorpusSource | None = None,
        corpus_file: StrPath | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        checkpoint: StrPath | None = None,
        **unknown: object,
    ) -> None:
        refuse_unknown("Word2Vec", unknown)
        self._configure(locals())
        self._reset()
        if sentences is None and corpus_file is None:
            if checkpoint is not None:
                raise ValueError("without a corpus the constructor does not train; pass checkpoint= to train")
            if trim_rule is not None or callbacks:
                logger.warning("without a corpus, pass trim_rule to build_vocab and callbacks to train")
            return
        if not self.epochs:
            raise ValueError("epochs must be at least 1; to build the vocabulary alone, call build_vocab")
        corpus = self._read(sentences, corpus_file)
        self._build_vocab_of(corpus, False, trim_rule)
        self._train_on(corpus, callbacks, checkpoint)

    train = BaseModel._train_as_gensim

    def save(
        self, fname_or_handle: StrPath | BinaryIO, separately: object = None, sep_limit: int | None = None
    ) -> None:
        """Write the model to one file, atomically. The parameters are those of `KeyedVectors.save`."""
        self._write(fname_or_handle, self._state())

    @class_only
    def load(cls, fname: StrPath | BinaryIO, mmap: str | None = None) -> Word2Vec:
        """Read a model that sawe or gensim 4 saved, without running code from the file.

        `mmap="r"` maps the arrays read-only; "c" maps them so that they can be trained.
        """
        if is_archive(fname):
            return cls._from_archive(read_archive(fname, mmap))
        saved = read_gensim(fname, mmap)
        if saved.kind != cls.KIND:
            raise WrongKindError(f"{fname} holds a {saved.kind}; open it with sawe.{saved.kind}.load")
        attributes = {**saved.attributes, "vector_size": saved.wv.vector_size}
        try:
            model = cls(**{name: attributes[name] for name in SETTINGS if name in attributes})
            model._set_counters({name: attributes.get(name) or 0 for name in COUNTERS})
        except (TypeError, ValueError, OverflowError) as error:
            raise ModelFileError(f"{fname} has a setting that cannot be used: {error}") from error
        vars(model).update({name: attributes[name] for name in LAYERS if attributes.get(name) is not None})
        model.wv = saved.wv
        return model
