"""`sawe train`."""

import logging
import os
import shlex
import time
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
import typer

from sawe import SenseWord2Vec
from sawe.cli.corpus import Inputs
from sawe.cli.errors import UsageError, complain, explain
from sawe.cli.files import check_model_output, open_model
from sawe.cli.info import facts_of
from sawe.cli.options import Column, Corpus, Delimiter, Encoding, Field, Json, NoQuotes, Plain, SeedsFile
from sawe.cli.output import as_json
from sawe.cli.seeds import read_seeds
from sawe.clusterers import CLUSTERERS
from sawe.corpus.kinds import is_sawe_file
from sawe.progress import logger
from sawe.senses.companion import companion_path
from sawe.senses.inventory import Status


def _setting(meaning: str, name: str, metavar: str = "N") -> Any:
    """An option that is left to the model's own default."""
    default = (SenseWord2Vec.__init__.__kwdefaults__ or {})[name]
    return typer.Option(
        metavar=metavar, help=meaning + f" [default: {default}]" * (default not in (None, -1))
    )


def train(
    corpus: Corpus = None,
    *,
    output: Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    column: Column = None,
    field: Field = None,
    delimiter: Delimiter = None,
    no_quotes: NoQuotes = False,
    plain: Plain = False,
    group: Annotated[str | None, typer.Option(metavar="NAME", help="A column for examples to cite.")] = None,
    encoding: Encoding = "utf-8",
    tokenizer: Annotated[str, typer.Option(metavar="NAME", help="words, or whitespace.")] = "words",
    clusterer: Annotated[str | None, _setting(", ".join(CLUSTERERS) + ".", "clusterer", "NAME")] = None,
    granularity: Annotated[
        float | None, _setting("From 0, homonyms only, to 1, fine shades.", "granularity", "X")
    ] = None,
    seeds: SeedsFile = None,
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
    epochs: Annotated[int | None, _setting("Word passes: 5, or 1 with --vectors.", "epochs")] = None,
    sense_epochs: Annotated[
        int | None, _setting("Sense passes; by default the clusterer's.", "sense_epochs")
    ] = None,
    seed: Annotated[int | None, _setting("With one worker, a seed repeats a run exactly.", "seed")] = None,
    workers: Annotated[int | None, _setting("Threads; by default all cores.", "workers")] = None,
    checkpoint: Annotated[
        str | None, typer.Option(metavar="FILE", help="Keep progress here, and resume from it.")
    ] = None,
    no_examples: Annotated[bool, typer.Option("--no-examples", help="Do not write MODEL.examples.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log each phase.")] = False,
    as_data: Json = False,
) -> None:
    """Find the senses of the words in a corpus.

    Reads ordinary text, a sentence or paragraph a line, compressed or not. Writes MODEL, which holds no
    line of the corpus, and example lines into MODEL.examples.

    \b
    Examples:
      sawe train letters/ -o letters.sawe
      sawe train reviews.csv --column text --delimiter ';' -o reviews.sawe
      xzcat posts.jsonl.xz | sawe train --field body -o posts.sawe
      sawe train big.txt.gz -o big.sawe --checkpoint big.checkpoint
    """
    given = locals()
    settings = {name: given[name] for name in _SETTINGS if given[name] is not None}
    others = [path for path in (vectors, seeds) if path is not None]
    text = Inputs(
        corpus,
        encoding,
        column=column,
        field=field,
        delimiter=delimiter,
        no_quotes=no_quotes,
        plain=plain,
        group=group,
        apart=others,
    )
    check_model_output(output, text.files + others, [] if checkpoint is None else [checkpoint])
    if vectors is not None and not os.path.isfile(vectors):
        raise FileNotFoundError(f"there is no file {vectors!r}; check --vectors")
    if (
        checkpoint
        and os.path.exists(checkpoint)
        and os.path.getsize(checkpoint)
        and not is_sawe_file(checkpoint)
    ):
        raise UsageError(f"{checkpoint} is not a checkpoint; give --checkpoint another name")
    given_seeds = read_seeds(seeds)
    try:
        model = SenseWord2Vec(text, seeds=given_seeds, **settings)
    except (TypeError, ValueError) as error:
        raise UsageError(explain(error)) from None
    _warn_of_lost_names(output)
    if verbose:
        logger.setLevel(logging.INFO)
    if checkpoint is not None and is_sawe_file(checkpoint):
        complain(f"resuming from {checkpoint}")

    started = time.monotonic()
    try:
        model.train()
    except KeyboardInterrupt:
        if checkpoint is not None and is_sawe_file(checkpoint):
            complain("interrupted; the same command resumes")
        raise
    model.save(output, examples=not no_examples)
    if no_examples and is_sawe_file(companion_path(output)):  # an earlier model's
        os.remove(companion_path(output))
    if checkpoint is not None and is_sawe_file(checkpoint):
        os.remove(os.path.realpath(checkpoint))

    facts, seconds = facts_of(model), time.monotonic() - started
    if as_data:
        print(as_json({"model": output, "seconds": round(seconds, 1), **facts}))
    else:
        size = "{tokens:,} tokens gave {senses:,} senses of {words:,} words".format(**facts)
        complain(f"{size} in {seconds:.0f} s; next, try `sawe ambiguous {shlex.quote(output)}`")


_SETTINGS = (
    *("tokenizer", "clusterer", "granularity", "vectors", "vector_size", "window", "min_count", "negative"),
    *("max_final_vocab", "sample", "alpha", "epochs", "sense_epochs", "seed", "workers", "checkpoint"),
)


def _warn_of_lost_names(path: str) -> None:
    """Names are the user's own work, and another run does not bring them back."""
    with suppress(ValueError):  # it is damaged, or has no senses
        senses = open_model(path)._senses if is_sawe_file(path) else None
        if senses is not None:
            is_seeded = senses.statuses[senses.table.words] == Status.SEEDED
            if n_named := np.count_nonzero(senses.table.names[~is_seeded]):
                complain(f"{path} will lose its named senses ({n_named:,}); to keep them, stop and change -o")
