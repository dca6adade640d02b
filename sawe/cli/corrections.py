"""Commands that correct a model, and its history. Each saves the model atomically, or changes nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from sawe import SenseWord2Vec
from sawe.cli.display import as_json, say, sense_fields, show_senses, show_table
from sawe.cli.errors import complain
from sawe.cli.inputs import Reader
from sawe.cli.models import open_model
from sawe.cli.options import CorpusOption, EncoderName, Examples, Force, Json, Model, SeedsFile, Words
from sawe.cli.overwriting import SENSE_MODEL, check_output
from sawe.cli.queries import senses_named
from sawe.cli.seeds import read_seeds
from sawe.corpus.files import Files
from sawe.files.atomic import locked, resolved
from sawe.senses.keeping import Unmatched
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
    with editing(model, output, examples, force, as_data) as (source, changed):
        sense = one_sense(source, key)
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
    with editing(model, output, examples, force, as_data) as (source, changed):
        senses = [one_sense(source, key) for key in keys]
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
    with editing(model, output, examples, force, as_data) as (source, changed):
        for word in words:
            source.collapse(word)
        changed += words


def examine(
    model: Model,
    words: Annotated[list[str] | None, typer.Argument(metavar="WORD")] = None,
    *,
    corpus: CorpusOption,
    n_senses: Annotated[int | None, typer.Option(metavar="N", help="Divide each into this many.")] = None,
    granularity: Annotated[
        float | None, typer.Option(metavar="X", help="From 0, homonyms only, to 1, fine shades.")
    ] = None,
    encoder: EncoderName = None,
    seeds: SeedsFile = None,
    reader: Reader,
    output: Output = None,
    examples: Examples = None,
    force: Force = False,
    as_data: Json = False,
) -> None:
    """Look for the senses of words, or split a sense.

    A word that has several senses is divided afresh only with --n-senses, --granularity or --encoder.
    Senses that survive keep their keys and names. A model holds no text, so name the corpus again.

    \b
    Examples:
      sawe examine letters.sawe will may --corpus letters/
      sawe examine letters.sawe 'bank#1' --n-senses 2 --corpus letters/
      sawe examine letters.sawe bank --corpus letters/ --encoder google-bert/bert-base-uncased
      sawe examine letters.sawe --seeds seeds.json --corpus letters/
    """
    if not words and seeds is None:
        raise UsageError("give words to examine, or --seeds")
    text, given = reader.corpus(corpus, apart=[seeds]), read_seeds(seeds)
    with editing(model, output, examples, force, as_data, [text, seeds]) as (source, changed):
        reader.adapt(source).workers = -1  # the model may come from another machine
        changed += [*(senses_named(source, word)[0].word for word in words or ()), *(given or ())]
        source.examine(
            words or (), text, seeds=given, n_senses=n_senses, granularity=granularity, encoder=encoder
        )


def history(
    model: Model,
    unmatched: Annotated[
        bool, typer.Option("--unmatched", help="List the senses that `train --keep` could not carry over.")
    ] = False,
    as_data: Json = False,
) -> None:
    """List the corrections, oldest first.

    \b
    Examples:
      sawe history letters.sawe
    """
    source, rows = open_model(model), list[tuple[Any, ...]]()
    header: tuple[str, ...] = (
        Unmatched._fields if unmatched else ("number", "action", "words", "before", "after")
    )
    rows += (
        source.unmatched
        if unmatched
        else [(n, s.action, s.words, s.before, s.after) for n, s in enumerate(source.history, 1)]
    )
    if as_data:
        print(as_json([dict(zip(header, row, strict=True)) for row in rows]))
    elif not rows:
        complain(f"{model} has no {'unmatched senses' if unmatched else 'corrections to undo'}")
    elif unmatched:
        show_table(header[:3], [(key, name or "", reason) for key, name, reason, _ in rows])
    else:
        say(*(f"{number:>3}  {step!r}" for number, step in enumerate(source.history, 1)))


def undo(
    model: Model,
    number: Annotated[int | None, typer.Argument(metavar="NUMBER", help="From `sawe history`.")] = None,
    output: Output = None,
    examples: Examples = None,
    force: Force = False,
    as_data: Json = False,
) -> None:
    """Take back a correction; by default the last.

    \b
    Examples:
      sawe undo letters.sawe
      sawe undo letters.sawe 3
    """
    with editing(model, output, examples, force, as_data) as (source, changed):
        changed += (step := source.undo(number)).words
    complain(f"took back {step!r}")


@contextmanager
def editing(
    path: str,
    output: str | None,
    examples: bool | None,
    force: bool,
    as_data: bool | None,
    inputs: Sequence[str | Files | None] = (),
) -> Iterator[tuple[SenseWord2Vec, list[Key]]]:
    """Give the model and a list for the words that change; then save it. Others wait.

    The words are shown, unless `as_data` is None.
    """
    target, changed = output or path, list[Key]()
    with locked(target):
        is_in_place = resolved(target) == resolved(path)
        check_output(target, SENSE_MODEL, inputs if is_in_place else [*inputs, path], force or is_in_place)
        yield (model := open_model(path, mapped=False)), changed
        model.save(target, examples=examples)
    senses = [sense for word in dict.fromkeys(changed) for sense in model.senses(word)]
    if as_data:
        print(as_json([sense_fields(sense, 0) for sense in senses]))
    elif as_data is not None:
        show_senses(senses, 1)


def one_sense(model: SenseWord2Vec, key: str) -> Sense:
    """The sense with this key or name."""
    first, *others = senses = senses_named(model, key)
    if others:
        raise UsageError(f"{key!r} has several senses; choose among {', '.join(s.key for s in senses)}")
    return first
