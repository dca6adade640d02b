"""`sawe name`, `merge`, `collapse` and `examine`. Each saves the model atomically, or changes nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from sawe import SenseWord2Vec
from sawe.arrays import Key
from sawe.cli.corpus import Inputs
from sawe.cli.errors import UsageError
from sawe.cli.files import check_model_output, check_outputs, open_model
from sawe.cli.options import (
    Column,
    Delimiter,
    Encoding,
    Field,
    Json,
    Model,
    NoQuotes,
    Plain,
    SeedsFile,
    Words,
)
from sawe.cli.output import as_json, sense_fields, show_senses
from sawe.cli.queries import senses_named
from sawe.cli.seeds import read_seeds
from sawe.senses.companion import companion_path
from sawe.senses.sense import Sense
from sawe.threads import usable_cores

Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Save here, not over MODEL.")
]


def name(
    model: Model,
    key: Annotated[str, typer.Argument(metavar="KEY", help="A sense, such as bank#1.")],
    new_name: Annotated[str | None, typer.Argument(metavar="NAME")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove its name.")] = False,
    output: Output = None,
    as_data: Json = False,
) -> None:
    """Name a sense.

    Its key stays, and word#name finds it too.

    \b
    Examples:
      sawe name letters.sawe 'bank#1' river
      sawe name letters.sawe 'bank#river' --remove
    """
    if remove == (new_name is not None):
        raise UsageError("give either a name or --remove")
    with _editing(model, output, as_data) as (source, changed):
        sense = _one_sense(source, key)
        source.name_sense(sense.key, new_name)
        changed.append(sense.word)


def merge(
    model: Model,
    keys: Annotated[list[str], typer.Argument(metavar="KEY", help="Two or more senses of one word.")],
    output: Output = None,
    as_data: Json = False,
) -> None:
    """Make several senses of a word into one.

    It keeps the first key. The others are never used again.

    \b
    Examples:
      sawe merge letters.sawe 'bank#0' 'bank#2' -o corrected.sawe
    """
    with _editing(model, output, as_data) as (source, changed):
        senses = [_one_sense(source, key) for key in keys]
        source.merge_senses(sense.key for sense in senses)
        changed.append(senses[0].word)


def collapse(model: Model, words: Words, output: Output = None, as_data: Json = False) -> None:
    """Leave words with a single sense.

    \b
    Examples:
      sawe collapse letters.sawe however although
    """
    with _editing(model, output, as_data) as (source, changed):
        for word in words:
            source.collapse(word)
        changed += words


def examine(
    model: Model,
    words: Annotated[list[str] | None, typer.Argument(metavar="WORD")] = None,
    *,
    corpus: Annotated[list[str], typer.Option(metavar="PATH", help="A file, folder or -; may be repeated.")],
    seeds: SeedsFile = None,
    column: Column = None,
    field: Field = None,
    delimiter: Delimiter = None,
    no_quotes: NoQuotes = False,
    plain: Plain = False,
    encoding: Encoding = "utf-8",
    output: Output = None,
    as_data: Json = False,
) -> None:
    """Look for the senses of words that have one.

    This is for words that were too rare or too common to examine, and for giving words --seeds. A model
    holds no text, so name the corpus again.

    \b
    Examples:
      sawe examine letters.sawe will may --corpus letters/
      sawe examine letters.sawe --seeds seeds.json --corpus letters/
    """
    if not words and seeds is None:
        raise UsageError("give words to examine, or --seeds")
    others = [] if seeds is None else [seeds]
    text = Inputs(
        corpus,
        encoding,
        column=column,
        field=field,
        delimiter=delimiter,
        no_quotes=no_quotes,
        plain=plain,
        apart=others,
    )
    given = read_seeds(seeds)
    with _editing(model, output, as_data, text.files + others) as (source, changed):
        source.workers = usable_cores()  # the model may come from another machine
        source.examine(words or (), text, seeds=given)
        changed += [*(words or ()), *(given or ())]


@contextmanager
def _editing(
    path: str, output: str | None, as_data: bool, inputs: Sequence[str] = ()
) -> Iterator[tuple[SenseWord2Vec, list[Key]]]:
    """Give the model and a list for the words that change; then save it, and show them."""
    model, target = open_model(path, mapped=False), path if output is None else output
    if output is not None:
        check_outputs([output], [companion_path(path)])
    check_model_output(target, inputs)
    changed: list[Key] = []
    yield model, changed
    model.save(target)
    senses = [sense for word in dict.fromkeys(changed) for sense in model.senses(word)]
    if as_data:
        print(as_json([sense_fields(sense, 0) for sense in senses]))
    else:
        show_senses(senses, 1)


def _one_sense(model: SenseWord2Vec, key: str) -> Sense:
    first, *others = senses = senses_named(model, key)
    if others:
        raise UsageError(f"{key!r} has several senses; choose among {', '.join(s.key for s in senses)}")
    return first
