"""`sawe name`, `merge`, `collapse` and `examine`. Each saves the model atomically, or changes nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from sawe import SenseWord2Vec
from sawe.cli.inputs import Reader
from sawe.cli.models import open_model
from sawe.cli.options import Examples, Force, Json, Model, SeedsFile, Words
from sawe.cli.output import as_json, sense_fields, show_senses
from sawe.cli.outputs import SENSE_MODEL, check_output
from sawe.cli.queries import senses_named
from sawe.cli.seeds import read_seeds
from sawe.corpus.files import Files
from sawe.files.atomic import locked, resolved
from sawe.senses.sense import Sense
from sawe.support.arrays import Key
from sawe.support.messages import UsageError

Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Save here, not over MODEL.")
]


def name(
    model: Model,
    key: Annotated[str, typer.Argument(metavar="KEY", help="A sense, such as bank#1.")],
    new_name: Annotated[str | None, typer.Argument(metavar="NAME")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Remove its name.")] = False,
    output: Output = None,
    examples: Examples = None,
    force: Force = False,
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
    with _editing(model, output, examples, force, as_data) as (source, changed):
        sense = _one_sense(source, key)
        source.name_sense(sense.key, new_name)
        changed.append(sense.word)


def merge(
    model: Model,
    keys: Annotated[list[str], typer.Argument(metavar="KEY", help="Two or more senses of one word.")],
    output: Output = None,
    examples: Examples = None,
    force: Force = False,
    as_data: Json = False,
) -> None:
    """Make several senses of a word into one.

    It keeps the first key. The others are never used again.

    \b
    Examples:
      sawe merge letters.sawe 'bank#0' 'bank#2' -o corrected.sawe
    """
    with _editing(model, output, examples, force, as_data) as (source, changed):
        senses = [_one_sense(source, key) for key in keys]
        source.merge_senses(sense.key for sense in senses)
        changed.append(senses[0].word)


def collapse(
    model: Model,
    words: Words,
    output: Output = None,
    examples: Examples = None,
    force: Force = False,
    as_data: Json = False,
) -> None:
    """Leave words with a single sense.

    \b
    Examples:
      sawe collapse letters.sawe however although
    """
    with _editing(model, output, examples, force, as_data) as (source, changed):
        for word in words:
            source.collapse(word)
        changed += words


def examine(
    model: Model,
    words: Annotated[list[str] | None, typer.Argument(metavar="WORD")] = None,
    *,
    corpus: Annotated[list[str], typer.Option(metavar="PATH", help="A file, folder or -; may be repeated.")],
    seeds: SeedsFile = None,
    reader: Reader,
    output: Output = None,
    examples: Examples = None,
    force: Force = False,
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
    text, given = reader.corpus(corpus, apart=[seeds]), read_seeds(seeds)
    with _editing(model, output, examples, force, as_data, [text, seeds]) as (source, changed):
        reader.adapt(source).workers = -1  # the model may come from another machine
        source.examine(words or (), text, seeds=given)
        changed += [*(words or ()), *(given or ())]


@contextmanager
def _editing(
    path: str,
    output: str | None,
    examples: bool | None,
    force: bool,
    as_data: bool,
    inputs: Sequence[str | Files | None] = (),
) -> Iterator[tuple[SenseWord2Vec, list[Key]]]:
    """Give the model and a list for the words that change; then save it, and show them. Others wait."""
    target, changed = output or path, list[Key]()
    with locked(target):
        is_in_place = resolved(target) == resolved(path)
        check_output(target, SENSE_MODEL, inputs if is_in_place else [*inputs, path], force or is_in_place)
        yield (model := open_model(path, mapped=False)), changed
        model.save(target, examples=examples)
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
