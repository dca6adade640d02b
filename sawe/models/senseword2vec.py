"""`SenseWord2Vec`: its constructor and `train`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, overload

from sawe.clusterers import Biscuit, find_clusterer
from sawe.corpus.readers import MAX_WORDS_IN_BATCH
from sawe.corpus.sources import CorpusSource, check_encoding, check_source
from sawe.corpus.tokenizers import TokenizerChoice
from sawe.corpus.vocabulary import TrimRule
from sawe.files.atomic import StrPath
from sawe.models.pretrained import VectorSource
from sawe.models.sense_edits import SenseEdits
from sawe.models.sense_saving import SenseSaving
from sawe.models.sense_vocabulary import DEFAULT_EPOCHS, Start
from sawe.models.settings import refuse_unknown
from sawe.progress import logger
from sawe.senses.seeds import Seeds


class SenseWord2Vec(SenseEdits, SenseSaving):
    """Finds the meanings of each word, and learns a vector for each. The constructor reads nothing.

    Parameters
    ----------
    corpus
        Token lists (a one-shot generator is fine), or paths of files and folders of ordinary text, or
        `Texts` or a `Table`. `sentences` is gensim's name for it; `corpus_file` is split on white space.
    clusterer
        A name in `sawe.clusterers.CLUSTERERS`, one of those objects, or a scikit-learn clustering estimator.
    granularity
        For the default clusterer: from 0, for homonyms only, to 1, for fine shades. Its default is 0.5.
    seeds
        Senses to use as given: {"bank": {"river": "the land beside a river", "money": ["loan", "cash"]}}.
    tokenizer, encoding
        "words" (the default for text), "whitespace", or a function from a line to its tokens.
    vectors, output_vectors
        Existing vectors to start from: `KeyedVectors`, a file or a model. They stay as they are; the word
        passes only fit what is missing.
    epochs
        Passes that train word vectors: 5, or 1 with `vectors`. `train()` takes more over a corpus of
        under about 2M tokens, up to 200 for a tiny one. With 0, a stream rule starts at random.
    sense_epochs, sense_alpha, sense_min_alpha
        The passes that train sense vectors, and their first and last rate. They default to the clusterer's:
        none for "biscuit", which computes them; 5 from 0.02 for the published stream rules; otherwise 2 from
        0.01. The last rate is `min_alpha`.
    checkpoint
        A file in which `train()` keeps its progress, and from which it resumes.

    The other parameters are those of `Word2Vec`, with defaults that suit senses. `vector_size` is 200, or
    that of `vectors`, and `workers` is all usable cores.
    """

    KIND = "SenseWord2Vec"

    def __init__(
        self,
        corpus: CorpusSource | None = None,
        corpus_file: StrPath | None = None,
        *,
        clusterer: object = "biscuit",
        granularity: float | None = None,
        seeds: Seeds | None = None,
        tokenizer: TokenizerChoice | None = None,
        encoding: str = "utf-8",
        vectors: VectorSource | None = None,
        output_vectors: VectorSource | None = None,
        epochs: int | None = None,
        sense_epochs: int | None = None,
        sense_alpha: float | None = None,
        sense_min_alpha: float | None = None,
        checkpoint: StrPath | None = None,
        sentences: CorpusSource | None = None,
        vector_size: int | None = None,
        alpha: float = 0.025,
        window: int = 8,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-4,
        seed: int = 1,
        workers: int = -1,
        min_alpha: float = 0.0001,
        sg: int = 1,
        hs: int = 0,
        negative: int = 10,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        **unknown: object,
    ) -> None:
        refuse_unknown("SenseWord2Vec", unknown)
        start = Start(vectors, output_vectors, vector_size, trim_rule, tuple(callbacks), checkpoint)
        vector_size = 200 if vector_size is None else vector_size
        start.chooses_epochs = epochs is None and vectors is None
        epochs = (DEFAULT_EPOCHS if vectors is None else 1) if epochs is None else epochs
        self._configure(locals())
        self._reset()
        self._start = start

        self.clusterer = rule = find_clusterer(clusterer)
        if granularity is not None:
            if not isinstance(rule, Biscuit):
                raise ValueError(f"granularity is an option of 'biscuit'; {rule.NAME!r} has its own options")
            self.clusterer = replace(rule, granularity=granularity)
        self.sense_epochs = rule.SENSE_EPOCHS if sense_epochs is None else sense_epochs
        self.sense_alpha = rule.SENSE_ALPHA if sense_alpha is None else sense_alpha
        self.sense_min_alpha = self.min_alpha if sense_min_alpha is None else sense_min_alpha
        self.seeds, self.encoding = {} if seeds is None else seeds, encoding
        self.tokenizer = tokenizer
        self._check_sense_settings()
        if not self.sense_epochs and (sense_alpha, sense_min_alpha) != (None, None):
            logger.warning("with sense_epochs=0, no pass uses sense_alpha or sense_min_alpha")

        if sum(each is not None for each in (corpus, sentences, corpus_file)) > 1:
            raise TypeError("give one of corpus, sentences and corpus_file")
        if corpus_file is not None and tokenizer not in (None, "whitespace"):
            raise ValueError(
                "corpus_file is split on white space; to use a tokenizer, pass the path as corpus"
            )
        self._source, self._corpus_file = sentences if corpus is None else corpus, corpus_file
        if self._source is not None:
            check_source(self._source)
            check_encoding(self._source, encoding)

    @overload
    def train(self, *, checkpoint: StrPath | None = None, callbacks: Sequence[Any] = ()) -> SenseWord2Vec: ...
    @overload
    def train(self, corpus_iterable: CorpusSource, *args: Any, **options: Any) -> tuple[int, int]: ...
    @overload
    def train(self, *, corpus_file: StrPath, **options: Any) -> tuple[int, int]: ...

    def train(self, corpus_iterable: CorpusSource | None = None, *args: Any, **options: Any) -> Any:
        """With no corpus: read the constructor's, do everything, and return the model.

        With a corpus it is `Word2Vec.train`, followed by the sense phases. Words that already have senses
        keep them, with their keys, and new words are examined.
        """
        start = self._start
        options.setdefault("checkpoint", start.checkpoint)
        options["callbacks"] = options.get("callbacks") or start.callbacks
        if corpus_iterable is not None or args or options.get("corpus_file") is not None:
            totals = self._train_as_gensim(corpus_iterable, *args, **options)
            self._start = Start(callbacks=start.callbacks)
            return totals
        for name in options.keys() - {"checkpoint", "callbacks"}:
            raise TypeError(f"train() without a corpus takes no {name!r}; give settings to the constructor")
        corpus = self._stored_corpus("train")
        if not len(self._wv) or start.is_unfinished:
            start.is_unfinished = True  # after an interruption, the next call starts over or resumes
            self._build_vocab_of(corpus, False, start.trim_rule)
        if start.chooses_epochs and len(self._wv) and self.epochs == DEFAULT_EPOCHS:
            self.epochs = self._enough_epochs()
        self._train_on(corpus, options["callbacks"], options["checkpoint"])
        self._start = Start(callbacks=start.callbacks)
        return self

    def __repr__(self) -> str:
        n_senses = 0 if self._inventory is None else len(self._inventory.table)
        return f"{super().__repr__()[:-1]}, senses={n_senses}>"
