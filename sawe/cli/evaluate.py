"""`sawe evaluate`."""

import os
from typing import Annotated, Any

import typer

from sawe import SenseWord2Vec
from sawe.cli.display import as_json, say
from sawe.cli.info import MAIN_SETTINGS
from sawe.cli.models import open_model_or_vectors
from sawe.cli.options import Json, ModelOrVectors, known_encoding
from sawe.corpus.files import Files
from sawe.support.messages import UsageError
lazy from sawe import evaluate as benchmarks

_FROM_FILES = ("induction", "one_sense", "scws", "wic", "analogies", "word_pairs")


def _test(meaning: str) -> Any:
    return typer.Option(metavar="FILE", help=meaning)


def evaluate(
    model: ModelOrVectors,
    induction: Annotated[list[str] | None, _test("Labelled uses: item, word, sense, left, right.")] = None,
    one_sense: Annotated[list[str] | None, _test("Words that should stay whole, one a line.")] = None,
    scws: Annotated[list[str] | None, _test("Rated pairs of words in context.")] = None,
    wic: Annotated[list[str] | None, _test("Word-in-Context data, or its folder.")] = None,
    analogies: Annotated[list[str] | None, _test("Questions in word2vec's format.")] = None,
    word_pairs: Annotated[list[str] | None, _test("Rated pairs of words, tab-separated.")] = None,
    pseudo_words: Annotated[
        list[str] | None, _test("A corpus: train on it with MODEL's settings, and part words written as one.")
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Of the files.")] = "utf-8",
    as_data: Json = False,
) -> None:
    """Score a model on benchmark files.

    Each option may be repeated. Every score comes with the share of the test that the model covers.

    \b
    Examples:
      sawe evaluate wiki.sawe --induction coarsewsd20.tsv --scws ratings.txt
      sawe evaluate vectors.bin --analogies questions-words.txt --json
    """
    given = locals()
    tests = [(name, path) for name in _FROM_FILES for path in given[name] or ()]
    if not tests and not pseudo_words:
        raise UsageError("name a test, such as --induction FILE; see `sawe evaluate --help`")
    for _, path in tests:
        if not os.path.exists(path):
            raise FileNotFoundError(f"there is no file or folder {path!r}")
    encoding = known_encoding(encoding)
    corpus = Files(pseudo_words, encoding) if pseudo_words else None
    source = open_model_or_vectors(model)
    results = [(path, getattr(benchmarks, name)(source, path, encoding=encoding)) for name, path in tests]
    if corpus is not None:
        if not isinstance(source, SenseWord2Vec):
            raise UsageError("--pseudo-words trains with a model's settings, and these are only vectors")
        names = ("clusterer", "encoder", "tokenizer", "lemmas", "terms", "vector_size", *MAIN_SETTINGS)
        settings = {name: getattr(source, name) for name in names}
        results.append((", ".join(corpus.paths), benchmarks.pseudo_words(corpus, **settings)))
    if as_data:
        print(as_json([{"file": path, **result.to_dict()} for path, result in results]))
        return
    for path, result in results:
        say(path, *repr(result).splitlines(), "")
