"""`SenseWord2Vec`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, Self, overload

import numpy as np
import xxhash
from threadpoolctl import threadpool_limits

from sawe.analysis.concordance import ORDERS, Concordance, concordance_of, groups_of_sources, in_groups
from sawe.analysis.groups import GroupShares
from sawe.analysis.labels import FileLabels, check_bin
from sawe.analysis.lesson import Lesson, most_doubtful
from sawe.analysis.tagged import Documents, Labels, Tagged, labelled
from sawe.clusterers import clusterer_to_json, find_clusterer
from sawe.clusterers.streams import StreamClusterer
from sawe.corpus.documents import sentences_in
from sawe.corpus.files import Encodings, Files, Patterns
from sawe.corpus.numbered import Corpus
from sawe.corpus.readers import LineSentence
from sawe.corpus.reading import Reading
from sawe.corpus.sanity import require_spaces
from sawe.corpus.sources import (
    CorpusSource,
    check_corpus_file,
    check_file_options,
    check_source,
    classify,
    is_one_shot,
)
from sawe.corpus.tokenizers import (
    WHITESPACE,
    WORDS,
    BuiltInTokenizer,
    Tokenizer,
    TokenizerChoice,
    find_tokenizer,
)
from sawe.corpus.vocabulary import TrimRule
from sawe.encoders import ICE, Recipe, Transformer
from sawe.encoders.pretrained import TransformerChoice
from sawe.encoders.recipe import reads_outputs
from sawe.encoders.transformer import relocated
from sawe.files.archive import fingerprint
from sawe.files.atomic import StrPath
from sawe.models.lookup import GivenUse, Lookup
from sawe.models.phrases import with_phrases
from sawe.models.saving import class_only, read_model, sense_attributes, write_model
from sawe.models.settings import SENSE_SETTINGS, checked_for_senses
from sawe.models.start import DEFAULT_EPOCHS, Start, VectorSource, enough_epochs
from sawe.models.word2vec import Word2Vec
from sawe.senses import corrections, queries
from sawe.senses.annotating import Token, annotations
from sawe.senses.examples_file import examples_path
from sawe.senses.history import Correction
from sawe.senses.induce import induce_senses
from sawe.senses.inventory import Inventory
from sawe.senses.keeping import Unmatched
from sawe.senses.measures import METRICS, most_ambiguous, sense_similarity
from sawe.senses.record import Record
from sawe.senses.scope import first_scope, update_scope
from sawe.senses.seeds import Seeds, check_seeds, seed_words
from sawe.senses.sense import Sense, Senses
from sawe.senses.splitting import Request, adjusted, carried_out, report_lost_names, to_examine
from sawe.senses.tagging import Batch, Batcher, Sentence, keys_of
from sawe.senses.teaching import moved, taught
from sawe.senses.uses import require_uses
from sawe.senses.vectors import SenseVectors
from sawe.support.arrays import Counts, Floats, Key
from sawe.support.checks import check_topn, one_of
from sawe.support.messages import Message, Option
from sawe.training.checkpoint import Checkpoint
from sawe.training.run import Run, Schedule
from sawe.vectors import KeyedVectors
from sawe.vectors.cosine import random_units


class SenseWord2Vec(Word2Vec):
    """Finds the meanings of each word, and learns a vector for each. The constructor reads nothing.

    Parameters
    ----------
    corpus
        Token lists (a one-shot generator is fine), or paths of files and folders of ordinary text, or
        `Texts` or a `Table`. `sentences` is gensim's name for it; `corpus_file` is split on white space.
    clusterer
        A name in `sawe.clusterers.CLUSTERERS`, one of those objects, or a scikit-learn clustering estimator.
    encoder
        How a use becomes a vector, such as `ICE(window=10)`. By default, the clusterer's `ice`. The name or
        folder of a transformer has that read every word that can split, which wants a GPU; see `examine`.
    granularity
        For the default clusterer: from 0, for homonyms only, to 1, for fine shades. Its default is 0.5.
    seeds
        Senses to use as given: {"bank": {"river": "the land beside a river", "money": ["loan", "cash"]}}.
    tokenizer
        "words" (the default for text), "whitespace", or a function from a line to its tokens.
    lemmas, terms
        A language, such as "de", in which all forms of a word become one entry; and headwords of several
        tokens, such as "yellow fever".
    phrases
        Find more such terms in the first corpus that is read.
    lines
        Whether a line break ends a passage: "auto" lets the text show it, or "joined" or "separate".
    encoding, include, exclude
        For files: their encoding, or one for each pattern as in {"old/*.txt": "cp1252"}; and patterns
        that choose within folders.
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
    keep
        An earlier model, or its path, whose keys, names, merges and taught senses this one is to have.
        `unmatched` then lists the senses that could not be carried over.
    checkpoint
        A file in which `train()` keeps its progress, and from which it resumes.

    The other parameters are those of `Word2Vec`, with defaults that suit senses. `vector_size` is 200, or
    that of `vectors`, and `workers` is all usable cores.
    """

    KIND: ClassVar[str] = "SenseWord2Vec"

    def __init__(
        self,
        corpus: CorpusSource | None = None,
        corpus_file: StrPath | None = None,
        *,
        clusterer: object = "biscuit",
        encoder: Recipe | TransformerChoice | None = None,
        granularity: float | None = None,
        seeds: Seeds | None = None,
        tokenizer: TokenizerChoice | None = None,
        lemmas: str | None = None,
        terms: Iterable[str] = (),
        phrases: bool = False,
        lines: str = "auto",
        encoding: Encodings = "utf-8",
        include: Patterns = None,
        exclude: Patterns = None,
        vectors: VectorSource | None = None,
        output_vectors: VectorSource | None = None,
        epochs: int | None = None,
        sense_epochs: int | None = None,
        sense_alpha: float | None = None,
        sense_min_alpha: float | None = None,
        keep: SenseWord2Vec | StrPath | None = None,
        checkpoint: StrPath | None = None,
        sentences: CorpusSource | None = None,
        vector_size: int | None = None,
        window: int = 8,
        min_count: int = 5,
        sample: float = 1e-4,
        workers: int = -1,
        sg: int = 1,
        negative: int = 10,
        trim_rule: TrimRule | None = None,
        callbacks: Sequence[Any] = (),
        **settings: Any,
    ) -> None:
        super().__init__(
            vector_size=200 if vector_size is None else vector_size,
            epochs=(DEFAULT_EPOCHS if vectors is None else 1) if epochs is None else epochs,
            window=window,
            min_count=min_count,
            sample=sample,
            workers=workers,
            sg=sg,
            negative=negative,
            **settings,
        )
        one_of("phrases", phrases, (False, True))
        if not isinstance(keep, SenseWord2Vec | str | os.PathLike | None):
            raise TypeError(f"keep must be a trained SenseWord2Vec or its path, not {keep!r:.80}")
        self._start = Start(
            vectors, output_vectors, vector_size, trim_rule, checkpoint, epochs is None, phrases, keep
        )
        self._callbacks, self._has_word_vectors = tuple(callbacks), False  # trained or given, not random
        self._record: Record | None = None
        self._followed: Floats | None = None  # during an update, the word vectors that the senses go with
        self._examples_paths: set[Path | None] = set()  # where the user has had them saved

        self.clusterer = rule = find_clusterer(clusterer)
        if granularity is not None:
            if "granularity" not in rule.get_params():
                raise ValueError(
                    Message(t"{Option('granularity')} is an option of 'biscuit', not of {rule.NAME!r}")
                )
            self.clusterer = replace(rule).set_params(granularity=granularity)
        self.sense_epochs = rule.SENSE_EPOCHS if sense_epochs is None else sense_epochs
        self.sense_alpha = rule.SENSE_ALPHA if sense_alpha is None else sense_alpha
        self.sense_min_alpha = self.min_alpha if sense_min_alpha is None else sense_min_alpha
        self.seeds: Seeds = {} if seeds is None else seeds
        if isinstance(terms, str | os.PathLike):
            raise TypeError("terms must be a list of strings, such as ['yellow fever']")
        self.reading, self.joined_lines = Reading(WHITESPACE, lines, lemmas, tuple(terms or ())), 0
        self.encoder, self.encoding, self.tokenizer = encoder, encoding, tokenizer
        self.include, self.exclude = include, exclude
        self._check_settings()
        if not self.sense_epochs and (sense_alpha, sense_min_alpha) != (None, None):
            problem = "no pass uses sense_alpha or sense_min_alpha"
            raise ValueError(Message(problem, t"raise {Option('sense_epochs')}", "leave them out"))

        if sum(each is not None for each in (corpus, sentences, corpus_file)) > 1:
            raise TypeError("give one of corpus, sentences and corpus_file")
        if corpus_file is not None:
            check_corpus_file(tokenizer, include, exclude)
        self._source, self._corpus_file = sentences if corpus is None else corpus, corpus_file
        self._is_source_used = False
        if self._source is not None:
            check_source(self._source)
            check_file_options(self._source, encoding, include, exclude)

    @property
    def wv(self) -> KeyedVectors:
        """The word vectors, one row for each word."""
        if not len(self._wv) and (self._source is not None or self._corpus_file is not None):
            raise RuntimeError("this model has not read its corpus; call .train(), or use sawe.Word2Vec")
        return self._wv

    @wv.setter
    def wv(self, vectors: KeyedVectors) -> None:
        self._wv = vectors

    @property
    def sv(self) -> SenseVectors:
        """The sense vectors, under keys such as "bank#0"."""
        return self.inventory.sv

    @property
    def inventory(self) -> Inventory:
        """All that the model knows about senses. It is frozen: a correction makes a new one."""
        return self._trained.inventory

    @property
    def history(self) -> list[Correction]:
        """The corrections that `undo` can take back, oldest first."""
        return list(self._record.history) if self._record else []

    @property
    def has_corrections(self) -> bool:
        """Whether it has names, merges or other corrections, which training again would not bring back."""
        return bool(self._record and self._record.corrected_words(with_seeded=False))

    @property
    def unmatched(self) -> list[Unmatched]:
        """The senses of the model given as `keep` that this one lacks; those of corrected words first."""
        return list(self._record.unmatched) if self._record else []

    @property
    def tokenizer(self) -> Tokenizer | None:
        """What cuts strings into tokens; None until the first corpus has shown whether it is text."""
        return self._tokenizer

    @tokenizer.setter
    def tokenizer(self, choice: TokenizerChoice | None) -> None:
        self._tokenizer = None if choice is None else find_tokenizer(choice)
        self.reading = replace(self.reading, tokenizer=self._tokenizer or WHITESPACE)

    @property
    def lemmas(self) -> str | None:
        """The language of its lemmas, if it has them."""
        return self.reading.lemmas

    @property
    def terms(self) -> list[str]:
        """Its headwords of several tokens, as they were given or found."""
        return list(self.reading.terms)

    @property
    def settings(self) -> dict[str, Any]:
        """Those of `Word2Vec` and its own. Code of the user's is only described."""
        return super().settings | {
            **{name: getattr(self, name) for name in SENSE_SETTINGS},
            "encoding": self.encoding if isinstance(self.encoding, str) else self.encoding.get("*", "utf-8"),
            "tokenizer": None if self.tokenizer is None else self.tokenizer.name,
            "lemmas": self.lemmas,
            "terms": self.terms,
            "lines": self.reading.lines,
            "clusterer": clusterer_to_json(self.clusterer),
            "encoder": asdict(self.encoder) if type(self.encoder) in (ICE, Transformer) else None,  # type: ignore[arg-type]
        }

    @overload  # type: ignore[override]
    def train(self, *, checkpoint: StrPath | None = None, callbacks: Sequence[Any] = ()) -> Self: ...
    @overload
    def train(self, corpus_iterable: CorpusSource, *args: Any, **options: Any) -> tuple[int, int]: ...
    @overload
    def train(self, *, corpus_file: StrPath, **options: Any) -> tuple[int, int]: ...

    def train(self, corpus_iterable: CorpusSource | None = None, *args: Any, **options: Any) -> Any:
        """With no corpus: read the constructor's, do everything, and return the model.

        With a corpus it is `Word2Vec.train`, followed by the sense phases. Words keep the senses that they
        have, with their keys. New words are examined, and so are those that are no longer too rare.
        """
        start = self._start
        options.setdefault("checkpoint", start.checkpoint)
        options["callbacks"] = options.get("callbacks") or self._callbacks
        if corpus_iterable is not None or args or options.get("corpus_file") is not None:
            return super().train(corpus_iterable, *args, **options)
        for name in options.keys() - {"checkpoint", "callbacks"}:
            raise TypeError(f"train() without a corpus takes no {name!r}; give settings to the constructor")
        corpus = self._own_corpus("train")
        if not len(self._wv) or start.is_unfinished:
            start.is_unfinished = True  # after an interruption, the next call starts over or resumes
            self._build_vocab_of(corpus, False, None)
        if (
            start.chooses_epochs
            and len(self._wv)
            and self.epochs == (1 if start.vectors is not None else DEFAULT_EPOCHS)
        ):
            self.epochs = enough_epochs(self._objective(), self._wv.vectors_lockf)
        self._train_on(corpus, options["callbacks"], options["checkpoint"])
        return self

    def senses(self, word: Key) -> Senses:
        """The senses of `word`, in the order of their keys. An unknown word is an `UnknownWordError`."""
        inventory = self.inventory
        return Senses(Sense(inventory, row) for row in inventory.rows_of(self._lookup.id_of(word)))

    def disambiguate(self, tokens: Sentence, position: int | str) -> Floats:
        """The probability of each sense of one word in its context, in the order of `senses`.

        `tokens` is a list or a string. `position` is a token's index or, if it stands there once, the word.
        """
        return queries.sense_probabilities(self.inventory, self._lookup.use(tokens, position))

    def explain(
        self, tokens: Sentence, position: int | str, topn: int | None = 10
    ) -> list[tuple[Key, float]]:
        """The context words that decided `disambiguate`, strongest first.

        Each comes with the log odds that the likeliest sense loses when the word is hidden; a word that
        speaks for another sense has a negative one. A word with one sense has nothing to explain.
        """
        return queries.context_effects(self.inventory, self._lookup.use(tokens, position))[: check_topn(topn)]

    def tag(self, sentences: Iterable[Sentence], names: bool = False) -> Iterator[list[Key]]:
        """For each sentence, lazily, the `sv` key of each token. Unknown tokens are left as they are.

        With `names`, a sense that has a name is written "word#name". A `Path` gives a list for each passage.
        """
        keys = keys_of(self.inventory, names)
        batches = self.batches(sentences_in(sentences, self.reading, self._files_at))
        return chain.from_iterable(batch.keys(keys) for batch in batches)

    def annotate(self, sentences: Iterable[Sentence]) -> Iterator[list[Token]]:
        """`tag` in full: each token's text, character offsets, key, name and probability.

        Offsets are into the string as given. Token lists have none.
        """
        batches = self.batches(sentences_in(sentences, self.reading, self._files_at))
        return chain.from_iterable(map(annotations, batches))

    def token_vectors(self, sentence: Sentence, soft: bool = True) -> Floats:
        """A vector for each token, of shape (n_tokens, vector_size); zero for an unknown one.

        It is the mean of the word's senses by their probability here or, unless `soft`, the likeliest.
        """
        return next(self.batches([sentence])).vectors(soft)

    def context_vectors(self, uses: Iterable[tuple[Sentence, int | str]]) -> Floats:
        """The encoder's vector of each `(tokens, position)`, for a clusterer to work on directly."""
        return queries.encode_uses(self.inventory, [self._lookup.use(*use) for use in uses])

    def similarity_in_context(
        self, tokens_a: Sentence, i: int | str, tokens_b: Sentence, j: int | str, metric: str = "avgSimC"
    ) -> float:
        """How alike two words are, each in its context.

        `metric` is "avgSimC" (the cosines of their senses, weighted by probability), "localSim" (of the
        likeliest two), "avgSim" or "maxSim" (over all pairs), or "globalSim" (of the word vectors).
        """
        one_of("metric", metric, METRICS)
        inventory, a, b = self.inventory, self._lookup.use(tokens_a, i), self._lookup.use(tokens_b, j)
        if metric == "globalSim":
            return float(self._wv.similarity(inventory.words[a.word], inventory.words[b.word]))
        first, second = (inventory.table.vectors[inventory.rows_of(use.word)] for use in (a, b))
        in_a, in_b = (queries.sense_probabilities(inventory, use) for use in (a, b))
        return sense_similarity(metric, first, second, (in_a, in_b))

    def most_ambiguous(
        self, topn: int | None = 20, min_count: int = 0, *, names: bool | None = False
    ) -> list[tuple[Key, float]]:
        """The words with several senses, most distinct first.

        The score is the mean cosine distance between the senses of two of the word's uses, so it is high
        when senses lie far apart and none of them takes nearly all uses. Names, numbers and the words of
        one document are listed apart, with `names=True`; `names=None` lists everything.
        """
        return most_ambiguous(self.inventory, check_topn(topn), min_count, names)

    def shares_by_group(
        self, documents: Documents, labels: Labels = None, *, bin: int | None = None
    ) -> GroupShares:
        """Count the senses in `documents` by their `labels`, such as years, which `bin` joins into ranges.

        A `Table` may bring its `group`. For the `Path` of a folder, `labels` maps file names to labels; by
        default the groups are its subfolders. The result gives a `table`, a `plot` and the `change` of any
        word, and the words that are `most_shifted`.
        """
        given = labelled(documents, labels, self._files_at, self.reading.unwrap)
        tagged = Tagged(self.inventory, self.batches, given, check_bin(bin))
        return GroupShares(self.inventory, self.senses, tagged, self.settings["workers"])

    def concordance(
        self,
        word: Key,
        corpus: CorpusSource | Corpus | None = None,
        *,
        sort: str = "position",
        group: Any = None,
        labels: FileLabels | None = None,
        bin: int | None = None,
    ) -> Concordance:
        """Every use of a word, or of a sense such as "bank#1", as a list of `Line`.

        `sort` is "position", "typical", "doubt", or the words to the "left" or "right". `group` keeps one
        group, or a list of them; groups come from subfolders, a `Table`, or `labels` by file name.
        """
        one_of("sort", sort, ORDERS)
        (word_id, row), width = self._lookup.word_or_sense(word), check_bin(bin)
        text = self.read(corpus).in_vocabulary(self.inventory.index)
        groups = groups_of_sources(text.corpus, labels, width)
        lines = concordance_of(self.inventory, text, word_id, row, sort, groups)
        return lines if group is None else in_groups(lines, group, groups.values())

    def read(self, corpus: CorpusSource | Corpus | None = None) -> Corpus:
        """`corpus`, or the constructor's, read once to serve many calls of `concordance` or `teach`."""
        if isinstance(corpus, Corpus):
            return corpus
        return self._own_corpus("this call") if corpus is None else self._read(corpus, None)

    def tokenize(self, text: str) -> Sequence[Key]:
        """`text` as the model's words."""
        return self.reading.tokens(text, self.inventory.index if self._record else ())

    def batches(self, sentences: Iterable[Sentence]) -> Iterator[Batch]:
        """Sentences as arrays, a batch at a time: what `tag` and its like are made of."""
        return Batcher(self.inventory, self.reading, self.workers)(sentences)

    def examine(
        self,
        words: Key | Iterable[Key] = (),
        corpus: CorpusSource | Corpus | None = None,
        *,
        seeds: Seeds | None = None,
        n_senses: int | None = None,
        granularity: float | None = None,
        encoder: TransformerChoice | None = None,
    ) -> None:
        """Look for the senses of words, however rare or common; split senses, given by key; or use `seeds`.

        A word that has several senses is divided afresh only with `n_senses`, `granularity` or `encoder`.
        Senses that survive keep their keys and names, and the others get numbers never used before.

        `encoder` is the name or folder of a masked language model, which from then on finds and tags the
        senses of these words; or "ice", which gives them back to the model's own encoder.
        """
        before, clusterer = self.inventory, adjusted(self.clusterer, n_senses, granularity)
        check_seeds(seeds or {})
        seeded = seed_words(seeds or {}, before.index, self.tokenize)
        asked = map(
            self._lookup.word_or_sense, [words] if isinstance(words, str | int | np.integer) else words
        )
        is_adjusted = clusterer is not self.clusterer or encoder is not None
        if is_adjusted and isinstance(words, tuple) and not (words or seeds):
            raise ValueError("examine works on the words that it is given; name some")
        chosen, rows = to_examine(before, asked, seeded, is_adjusted)
        if changed := [*chosen, *seeded, *before.table.words[rows].tolist()]:
            request = Request(chosen, rows, seeded, clusterer, n_senses, encoder, self._transformer())
            with self._correcting(corpus, changed) as run:
                after = carried_out(run, before, request, self._sense_passes())
            self._adopt(after, "examine", changed)

    def teach(
        self, word: Key, senses: Mapping[str, Iterable[GivenUse]], corpus: CorpusSource | Corpus | None = None
    ) -> Lesson:
        """Give `word` these senses, by name, fitted from their labelled uses and its others in `corpus`.

        A use is a string that holds the word once, `(context, position)`, or a line of a concordance. A
        sense that is given by a present name or key keeps its key. The result has the cross-validated
        `accuracy`, and the `doubtful` lines to label next; teach again with the earlier uses and those.
        """
        if not isinstance(senses, Mapping):
            raise TypeError("senses gives each name its uses, as in {'river': [...], 'money': [...]}")
        word_id = self._lookup.id_of(word)
        given = {name: self._lookup.uses_of(word_id, uses) for name, uses in senses.items()}
        with self._correcting(corpus, [word_id]) as run:
            after, accuracy, windows = taught(run, self.inventory, word_id, given, self._sense_passes())
        self._adopt(after, "teach", [word_id])
        return Lesson(len(windows), accuracy, most_doubtful(after, run.text, word_id, windows))

    def move_uses(
        self, key: str, uses: Iterable[GivenUse], corpus: CorpusSource | Corpus | None = None
    ) -> None:
        """Put some uses of `corpus` into the sense `key`. The others stay where they are."""
        row = self._lookup.row_of(key)
        word = int(self.inventory.table.words[row])
        if given := self._lookup.uses_of(word, uses):
            with self._correcting(corpus, [word]) as run:
                after = moved(run, self.inventory, row, given, self._sense_passes())
            self._adopt(after, "move", [word])

    def undo(self, number: int | None = None) -> Correction:
        """Take back the last correction, or the one with this number in `history`, from 1; and return it."""
        self.inventory.require_rows_of(self._wv)
        self._record, step = self._trained.undone(number, self._wv.vectors)
        return step

    def name_sense(self, key: str, name: str | None) -> None:
        """Name a sense, or remove its name. Its key stays, and "word#name" finds it too."""
        inventory, row = self.inventory, self._lookup.row_of(key)
        if name != inventory.table.names[row]:
            self._adopt(corrections.renamed(inventory, row, name), "name", [inventory.table.words[row]])

    def merge_senses(self, *keys: str | Iterable[str]) -> str:
        """Make senses of one word into one, which keeps the first key and returns it.

        The other keys are retired. The merged sense takes all their uses and, as it is commoner than any
        of them was, may win a few doubtful uses from the word's remaining senses.
        """
        inventory, rows = self.inventory, self._lookup.rows_to_merge(keys)
        word = inventory.table.words[rows[0]]
        action = "collapse" if len(rows) == len(inventory.rows_of(word)) else "merge"
        self._adopt(corrections.merged(inventory, rows), action, [word])
        return inventory.key_of(rows[0])

    def collapse(self, word: Key) -> str:
        """Merge all senses of `word` under the key of the commonest, and return that."""
        keys = [sense.key for sense in sorted(self.senses(word), key=lambda sense: -sense.count)]
        return self.merge_senses(keys) if len(keys) > 1 else keys[0]

    def save(
        self,
        fname_or_handle: StrPath | BinaryIO,
        separately: object = None,
        sep_limit: int | None = None,
        *,
        examples: bool | None = None,
    ) -> None:
        """Write the model to one file, atomically. It holds no line of the corpus.

        With `examples=True`, example lines go into a second file, whose name adds ".examples". By default
        they are written only to where this model's already are. Any other file of examples there is removed.
        The other parameters are those of `KeyedVectors.save`.
        """
        self._check_settings()
        start = self._start
        if (start.keep is not None or start.finds_phrases) and not start.is_unfinished:  # a callback may save
            raise ValueError("keep and phrases act during training, and are not saved; call train() first")
        meta, arrays = self._word_state()
        own = {name: value for name, value in self.settings.items() if name not in meta["settings"]}
        meta["senses"] = {
            **own,
            "has_word_vectors": self._has_word_vectors,
            "joined_lines": self.joined_lines,
        }
        quoted = None
        if self._record:
            (more, tables), quoted = self._record.state()
            meta, arrays = meta | more, arrays | tables
        place = examples_path(fname_or_handle)
        if examples is None:
            examples = place in self._examples_paths and place is not None and place.exists()
        write_model(fname_or_handle, self.KIND, (meta, arrays), quoted if examples else None)
        self._examples_paths |= {place} if examples else set()

    @class_only
    def load(
        cls,
        fname: StrPath | BinaryIO,
        mmap: str | None = None,
        *,
        tokenizer: TokenizerChoice | None = None,
        encoder: TransformerChoice | None = None,
    ) -> Self:
        """Read a saved model, and its examples if their file is there, without running code from either.

        `mmap="r"` maps the arrays read-only; "c" maps them so that they can be trained. A function that
        was the `tokenizer` is not saved, so pass it again. `encoder` is where its transformer is now.
        """
        archive, model = read_model(fname, cls.KIND, mmap), cls(workers=1)
        with archive.reading():
            for name, value in sense_attributes(archive).items():
                setattr(model, name, value)
            model._check_settings()
        model.tokenizer = tokenizer or model.tokenizer
        if "inventory" in archive.meta:
            model._record = Record.from_archive(archive, fname, model.vector_size, mmap)
            model._examples_paths = {examples_path(fname)} if len(model.inventory.examples.rows) else set()
        if encoder is not None:
            transformers = relocated(model.inventory.transformers, Transformer.of(encoder))
            model._record = replace(
                model._trained, inventory=replace(model.inventory, transformers=transformers)
            )
        model._pin_transformer()
        return model

    def __repr__(self) -> str:
        n_senses = len(self.inventory.table) if self._record else 0
        return f"{super().__repr__()[:-1]}, senses={n_senses}>"

    def __getstate__(self) -> dict[str, Any]:
        is_read = self._record or is_one_shot(self._source)
        state = super().__getstate__() | {"_examples_paths": set[Path]()}
        return state | ({"_source": None, "_corpus_file": None} if is_read else {})

    def _train_on(
        self, corpus: Corpus, callbacks: Sequence[Any], path: StrPath | None, report_delay: float = 1.0
    ) -> None:
        """What would stop the sense phases is refused before the word passes."""
        self._require_trainable(corpus)
        known = self.inventory if self._record else None
        is_stream = known is None and isinstance(self.clusterer, StreamClusterer)
        can_start_at_random = is_stream and reads_outputs(self._recipe())
        if not (self.epochs or self._has_word_vectors or can_start_at_random):
            remedies = t"raise {Option('epochs')}", t"pass {Option('vectors')}"
            raise ValueError(Message("there are no vectors to find senses by", *remedies))
        if is_stream and not self.sense_epochs:
            problem = f"{self.clusterer.NAME} finds senses as it trains them"
            raise ValueError(Message(problem, t"raise {Option('sense_epochs')}"))
        seeds = seed_words(self.seeds, self._wv.key_to_index, self.tokenize)
        if known is None:
            if transformer := self._transformer():
                transformer.fetched()
            if old := self._kept():
                old.inventory.require_transformers()
            if seeds:
                require_uses(self._wv.index_to_key, corpus.in_vocabulary(self._wv.key_to_index).counts, seeds)
        else:
            known.require_rows_of(self._wv)
            known.require_transformers()
            self.clusterer.require_usable()
            if not self.negative and known.encoder.reads_outputs:
                raise ValueError("this model's senses are decided by output vectors; keep negative above 0")
            self._followed = self._wv.vectors.copy()
        self.joined_lines = corpus.n_joined
        try:
            super()._train_on(corpus, callbacks, path, report_delay)
        finally:
            self._follow_words()

    def _follow_words(self) -> None:
        if self._followed is not None:
            self._record, self._followed = self._trained.following(self._followed, self._wv.vectors), None

    def _after_word_passes(self, run: Run) -> None:
        self._follow_words()
        run = replace(run, is_random=not (self.epochs or self._has_word_vectors))
        if run.is_random and run.outputs is not None:
            run.outputs[:] = random_units(len(run.outputs), self.vector_size, [self.seed, 2])
        words, seeds = self._wv.index_to_key, seed_words(self.seeds, self._wv.key_to_index, self.tokenize)
        with threadpool_limits(1, "blas"):  # the work is on threads already, and BLAS's would change rounding
            if self._record is None:
                scope = first_scope(run, self._recipe()(run), self.clusterer, words, seeds)
            else:
                scope = update_scope(run, self.inventory, self.clusterer, words, seeds)
            if transformer := self._transformer():
                scope = scope.read_by(transformer, run)
            found = induce_senses(run, scope, self.clusterer, self._sense_passes())
            if old := self._kept():
                self._record = old.kept_in(found, replace(run, checkpoint=Checkpoint()), self._sense_passes())
            else:
                self._record = replace(self._record, inventory=found) if self._record else Record(found)
        self._pin_transformer()
        self._start, self._has_word_vectors, self._wv.norms = Start(), True, None

    def _kept(self) -> Record | None:
        start = self._start
        if isinstance(start.keep, str | os.PathLike):
            start.keep = SenseWord2Vec.load(start.keep)
        if start.keep is not None and start.keep._record is None:
            raise ValueError(Message(t"the model given as {Option('keep')} has no senses", "train it first"))
        return None if start.keep is None else start.keep._trained

    @contextmanager
    def _correcting(self, corpus: CorpusSource | Corpus | None, words: Iterable[int]) -> Iterator[Run]:
        """A run over text that has these words."""
        self.inventory.require_rows_of(self._wv)
        if len(self._wv) > len(self.inventory.words):
            raise ValueError("the vocabulary has grown since training; train before examining words")
        self._check_weights()
        run = self._new_run(self.read(corpus), Checkpoint())
        require_uses(self._wv.index_to_key, run.text.counts, words)
        with threadpool_limits(1, "blas"):
            yield run
        self._wv.norms = None

    def _adopt(self, after: Inventory, action: str, words: Iterable[int]) -> None:
        before = self.inventory
        self._record = self._trained.corrected(after, action, words := list(words), self._wv.vectors)
        if action in ("examine", "teach"):
            report_lost_names(before, after, sorted(set(words)))

    def _recipe(self) -> Recipe:
        return self.encoder if callable(self.encoder) else self.clusterer.ice

    def _transformer(self) -> Transformer | None:
        return self.encoder if isinstance(self.encoder, Transformer) else None

    def _pin_transformer(self) -> None:
        """Updates read with the very weights that trained it, and never fetch a name from a model file."""
        if self._transformer() and self._record and self.inventory.transformers:
            self.encoder = self.inventory.transformers[0].source

    def _sense_passes(self) -> Schedule:
        return Schedule(self.sense_epochs, self.sense_alpha, self.sense_min_alpha)

    def _own_corpus(self, call: str) -> Corpus:
        source = self._source
        if source is None and self._corpus_file is None:
            raise ValueError(f"this model has no corpus of its own (one is never saved); pass one to {call}")
        if is_one_shot(source) and (self._spent is None or self._spent[0] is not source):
            if self._is_source_used:  # perhaps only in part, and the rest must not pass for the whole
                raise ValueError(
                    f"the constructor's corpus was an iterator and is used up; pass a corpus to {call}, "
                    "or make the model again"
                )
            self._is_source_used = True
            self._spent = source, self._read(source, None)
        return self._read(source, self._corpus_file)

    def _number(self, source: Any, is_corpus_file: bool, progress_per: int) -> Corpus:
        if is_corpus_file:
            own = (
                self.encoding if isinstance(self.encoding, str) else self._files_at(source).files[0].encoding
            )
            text: Any = LineSentence(source, 2**62, encoding=own)
        else:
            text = classify(source, self.encoding, self.include, self.exclude)
        reading = replace(self.reading, tokenizer=self.tokenizer or WORDS)
        corpus = Corpus(text, reading, keep_wording=True, **self._reading_limits(progress_per))
        if corpus.reading.is_text and isinstance(reading.tokenizer, BuiltInTokenizer):
            require_spaces(corpus)
        if self._start.finds_phrases:
            corpus = with_phrases(corpus, self.min_count, **self._reading_limits(progress_per))
            self.reading, self._start.finds_phrases = corpus.reading, False
        self.tokenizer = self.tokenizer or corpus.reading.tokenizer
        return corpus

    def _files_at(self, path: os.PathLike[str]) -> Files:
        return Files(path, self.encoding, include=self.include, exclude=self.exclude)

    def _build_vocab_of(
        self, corpus: Corpus, update: bool, trim_rule: TrimRule | None, min_count: int | None = None
    ) -> None:
        """Given vectors come first, locked. The corpus's other words follow, if a pass will train them."""
        given = None if update else self._start.given_vectors(corpus, self.epochs)
        if given is not None:
            self.vector_size = given.inputs.vector_size
        super()._build_vocab_of(corpus, update, trim_rule or self._start.trim_rule, min_count)
        if given is None:
            return
        (inputs, outputs), wv = given, self._wv
        new = [word for word in wv.index_to_key if word not in inputs.key_to_index] if self.epochs else []
        words = [*inputs.index_to_key, *new]
        self._set_words(words, corpus.in_vocabulary({word: row for row, word in enumerate(words)}).counts, 0)
        wv.vectors[: len(inputs)] = inputs.vectors
        wv.vectors_lockf = (np.arange(len(wv)) >= len(inputs)).astype(np.float32)
        if outputs is not None and self.negative:
            self.syn1neg[: len(inputs)] = outputs
        self._has_word_vectors = True

    def _set_words(self, words: Sequence[Key], counts: Counts, n_kept: int) -> None:
        if len(set(map(str, words))) < len(words):
            raise ValueError("a token is both a number and a string, so keys would clash; use str() on all")
        super()._set_words(words, counts, n_kept)
        if not n_kept:
            self._record, self._has_word_vectors = None, False

    def _memory_to_train(self, n_words: int) -> int:
        # An update copies the sense vectors; tables and examples take about 400 floats a word.
        return super()._memory_to_train(n_words) + 4 * n_words * (4 * self.vector_size + 400)

    def _check_settings(self) -> None:
        super()._check_settings()
        vars(self).update(checked_for_senses(vars(self)))
        if self._record and (size := self.inventory.table.vectors.shape[1]) != self.vector_size:
            raise ValueError(f"the senses have vector_size={size}; set it back, or make a new model")

    def _describe_job(self, corpus: Corpus) -> dict[str, Any]:
        job = super()._describe_job(corpus)
        job |= {f"the clusterer's {name}": value for name, value in job.pop("clusterer").items()}
        job["seeds"] = xxhash.xxh3_64_hexdigest(ascii(self.seeds).encode())  # they may quote the corpus
        return job | {"the starting senses": self._record and fingerprint(self.inventory.state()[1].values())}

    @property
    def _trained(self) -> Record:
        if self._record is None:
            raise RuntimeError(Message("this model has no senses yet", t"call {Option('.train()')} first"))
        return self._record

    @property
    def _lookup(self) -> Lookup:
        return Lookup(self.inventory, self.reading, self._wv.key_to_index, self.effective_min_count)
