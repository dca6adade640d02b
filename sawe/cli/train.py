"""`sawe train`."""

import inspect
import logging
import os
import shlex
import time
from typing import Annotated, Any

import typer

from sawe import SenseWord2Vec, Word2Vec
from sawe.cli.display import as_json
from sawe.cli.errors import complain
from sawe.cli.info import facts_of
from sawe.cli.inputs import Reader
from sawe.cli.models import open_model
from sawe.cli.options import Corpus, EncoderName, Examples, Force, Json, SeedsFile, find_function
from sawe.cli.overwriting import CHECKPOINT, SENSE_MODEL, check_output
from sawe.cli.seeds import read_seeds, read_terms
from sawe.clusterers import CLUSTERERS
from sawe.files.atomic import locked
from sawe.support.messages import UsageError
from sawe.support.progress import logger

_PARAMETERS = {**inspect.signature(Word2Vec).parameters, **inspect.signature(SenseWord2Vec).parameters}


def _setting(meaning: str, name: str, metavar: str = "N") -> Any:
    """An option that is left to the model's own default."""
    default = _PARAMETERS[name].default
    return typer.Option(
        metavar=metavar, help=meaning + f" [default: {default}]" * (default not in (None, -1))
    )


def train(
    corpus: Corpus = None,
    *,
    output: Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    reader: Reader,
    group: Annotated[str | None, typer.Option(metavar="NAME", help="A column for examples to cite.")] = None,
    lemmas: Annotated[
        str | None, typer.Option(metavar="LANGUAGE", help="One entry for all forms, as in de.")
    ] = None,
    terms: Annotated[
        str | None, typer.Option(metavar="FILE", help="Headwords of several words, one a line.")
    ] = None,
    phrases: Annotated[bool, typer.Option("--phrases", help="Find such headwords in the corpus.")] = False,
    clusterer: Annotated[str | None, _setting(", ".join(CLUSTERERS) + ".", "clusterer", "NAME")] = None,
    granularity: Annotated[
        float | None, _setting("From 0, homonyms only, to 1, fine shades.", "granularity", "X")
    ] = None,
    encoder: EncoderName = None,
    seeds: SeedsFile = None,
    keep: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Carry over this model's keys and corrections.")
    ] = None,
    vectors: Annotated[str | None, typer.Option(metavar="FILE", help="Word vectors to start from.")] = None,
    vector_size: Annotated[
        int | None, _setting("Dimensions: 200, or those of --vectors.", "vector_size")
    ] = None,
    window: Annotated[int | None, _setting("Context words on each side.", "window")] = None,
    min_count: Annotated[int | None, _setting("Leave out rarer words.", "min_count")] = None,
    max_final_vocab: Annotated[
        int | None, _setting("Keep at most this many words.", "max_final_vocab")
    ] = None,
    negative: Annotated[int | None, _setting("Noise words in a step.", "negative")] = None,
    sample: Annotated[float | None, _setting("Thin out words above this frequency.", "sample", "X")] = None,
    alpha: Annotated[float | None, _setting("The first learning rate.", "alpha", "X")] = None,
    epochs: Annotated[
        int | None, _setting("Word passes: 5; more for a small corpus, and 1 with --vectors.", "epochs")
    ] = None,
    sense_epochs: Annotated[
        int | None, _setting("Sense passes; by default the clusterer's.", "sense_epochs")
    ] = None,
    seed: Annotated[int | None, _setting("With one worker, a seed repeats a run exactly.", "seed")] = None,
    workers: Annotated[int | None, _setting("Threads; by default all cores.", "workers")] = None,
    checkpoint: Annotated[
        str | None, typer.Option(metavar="FILE", help="Keep progress here, and resume from it.")
    ] = None,
    examples: Examples = False,
    force: Force = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log each phase.")] = False,
    as_data: Json = False,
) -> None:
    """Find the senses of the words in a corpus.

    Reads ordinary text, compressed or not. Writes MODEL, which holds no line of the corpus. Example lines
    are kept only if you ask for --examples.

    \b
    Examples:
      sawe train letters/ -o letters.sawe --examples
      sawe train reviews.csv --column text --delimiter ';' -o reviews.sawe
      xzcat posts.jsonl.xz | sawe train --field body -o posts.sawe
      sawe train big.txt.gz -o big.sawe --checkpoint big.checkpoint
      sawe train letters/ more/ --keep letters.sawe -o larger.sawe
    """
    given = {name: value for name, value in locals().items() if name in _PARAMETERS and value is not None}
    text = reader.corpus(corpus, group, apart=[vectors, seeds, terms, keep])
    # Not over the kept model, which alone would still have what could not be matched.
    check_output(output, SENSE_MODEL, inputs := [text, vectors, seeds, terms, checkpoint, keep], force)
    if checkpoint is not None:
        check_output(checkpoint, CHECKPOINT, [text, vectors, seeds, terms, output, keep], False)
    if vectors is not None and not os.path.isfile(vectors):
        raise FileNotFoundError(f"there is no file {vectors!r}; check --vectors")
    given |= {"corpus": text, "seeds": read_seeds(seeds), "terms": read_terms(terms)}
    given |= {"keep": keep and open_model(keep)}
    given |= {"tokenizer": find_function(reader.tokenizer), "lines": reader.lines or "auto"}
    try:
        model = SenseWord2Vec(**given)
    except (TypeError, ValueError) as error:
        raise UsageError(*error.args) from None
    if verbose:
        logger.setLevel(logging.INFO)
    if checkpoint is not None and os.path.exists(checkpoint):
        complain(f"resuming from {checkpoint}")

    started = time.monotonic()
    try:
        model.train()
    except KeyboardInterrupt:
        if checkpoint is not None and os.path.exists(checkpoint):
            complain("interrupted; the same command resumes")
        raise
    with locked(output):
        try:
            check_output(output, SENSE_MODEL, inputs, force)
        except UsageError:  # it was corrected while this one trained
            complain(f"{output} has changed, so the new model is {(output := f'{output}.{os.getpid()}')}")
        model.save(output, examples=examples)
    if checkpoint is not None and os.path.isfile(checkpoint):
        os.remove(os.path.realpath(checkpoint))

    facts, seconds = facts_of(model) | {"has_examples": examples}, time.monotonic() - started
    if keep is not None:
        facts["unmatched"] = [each._asdict() for each in model.unmatched]
    if as_data:
        print(as_json({"model": output, "seconds": round(seconds, 1), **facts}))
        return
    if model.joined_lines:
        complain(
            f"{model.joined_lines:,} line breaks were read as lying within passages; --lines overrules that"
        )
    if keep is not None:
        complain(
            f"the corrections of {len(model.history):,} words were kept; {len(model.unmatched):,} keys have "
            f"no match, and `sawe history {shlex.quote(output)} --unmatched` lists them"
        )
    size = "{tokens:,} tokens gave {senses:,} senses of {words:,} words".format(**facts)
    kept = f"{output}.examples quotes the corpus" if examples else "--examples would keep example lines"
    complain(f"{size} in {seconds:.0f} s ({kept}); next, try `sawe ambiguous {shlex.quote(output)}`")
