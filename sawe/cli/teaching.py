"""`sawe teach` and `sawe correct`."""

from typing import Annotated, Any

import typer

from sawe import SenseWord2Vec
from sawe.analysis.concordance import Line, check_sheet_name
from sawe.cli.concordance import show_lines
from sawe.cli.corrections import Output, editing, one_sense
from sawe.cli.display import as_json, say, sense_fields, show_senses
from sawe.cli.edits import line_of, read_corrections, read_labelled
from sawe.cli.errors import complain
from sawe.cli.inputs import Reader
from sawe.cli.options import CorpusOption, Examples, Force, Json, Model
from sawe.cli.overwriting import CONCORDANCE, check_output
from sawe.files.streams import extension_of
from sawe.senses.corrections import mark_of
from sawe.support.messages import UsageError


def teach(
    model: Model,
    word: Annotated[str, typer.Argument(metavar="WORD")],
    sheets: Annotated[list[str], typer.Argument(metavar="FILE.csv", help="Concordances with some labels.")],
    *,
    corpus: CorpusOption,
    next_sheet: Annotated[
        str | None, typer.Option("--next", metavar="FILE.csv", help="Write the most doubtful lines here.")
    ] = None,
    reader: Reader,
    output: Output = None,
    examples: Examples = None,
    force: Force = False,
    as_data: Json = False,
) -> None:
    """Give a word the senses that you have labelled.

    Write a concordance with `sawe concordance -o`, and put a sense's name in the column "label" of about
    ten lines for each sense. The word gets exactly those senses. To go on, label the doubtful lines too
    and give both files.

    \b
    Examples:
      sawe teach letters.sawe bank bank.csv --corpus letters/ --next more.csv
      sawe teach letters.sawe bank bank.csv more.csv --corpus letters/
    """
    text, senses = reader.corpus(corpus, apart=[*sheets, next_sheet]), dict[str, list[Line]]()
    for label, line in (pair for sheet in sheets for pair in read_labelled(sheet)):
        # People vary their capitals, and spreadsheets add them.
        senses.setdefault(next((n for n in senses if n.casefold() == label.casefold()), label), []).append(
            line
        )
    if next_sheet is not None:
        check_sheet_name(next_sheet)
        check_output(next_sheet, CONCORDANCE, [model, text, *sheets], force)
    with editing(model, output, examples, force, None, [text, *sheets]) as (source, _):
        reader.adapt(source).workers = -1  # the model may come from another machine
        lesson = source.teach(word, senses, text)
        if next_sheet is not None:
            lesson.doubtful.save(next_sheet)
    if as_data:
        found = {"senses": [sense_fields(each, 0) for each in source.senses(word)], "uses": lesson.n_uses}
        print(
            as_json(found | {"accuracy": lesson.accuracy, "doubtful": [d._asdict() for d in lesson.doubtful]})
        )
        return
    show_senses(source.senses(word), 1)
    say("", lesson.summary, "The most doubtful of the others:")
    show_lines(lesson.doubtful)


def correct(
    model: Model,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Saved by the report; or a labelled concordance.")
    ],
    *,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Needed to move lines; may be repeated.")
    ] = None,
    reader: Reader,
    output: Output = None,
    examples: Examples = None,
    force: Force = False,
    as_data: Json = False,
) -> None:
    """Apply the corrections saved from a report.

    It names and merges senses, and moves lines. In a concordance, a label that is the key or name of one
    of the word's senses moves that line there. All of the file is applied, or none of it.

    \b
    Examples:
      sawe correct letters.sawe corrections.json --corpus letters/
      sawe correct letters.sawe bank.csv --corpus letters/
    """
    is_sheet = extension_of(file) in (".csv", ".tsv")
    saved = {"senses": {}, "edits": []} if is_sheet else read_corrections(file)
    labelled = read_labelled(file) if is_sheet else []
    labelled += [(e["to"], line_of(e["left"], e["word"], e["right"])) for e in _of(saved, "move")]
    if labelled and not corpus:
        raise UsageError(f"{file} moves lines, and a model holds no text; name it with --corpus")
    text = reader.corpus(corpus, apart=[file]) if corpus else None
    with editing(model, output, examples, force, as_data, [text, file]) as (source, changed):
        reader.adapt(source).workers = -1
        _require_same_senses(source, saved["senses"], file)
        moves, n_before = dict[str, list[Line]](), len(source.history)
        for label, line in labelled:
            key = label if "#" in label else f"{source.senses(line.word)[0].word}#{label}"
            moves.setdefault(one_sense(source, key).key, []).append(line)
        read = source.read(text) if moves else None
        for key, lines in moves.items():  # first, while all the keys are there
            source.move_uses(key, lines, read)
        for edit in saved["edits"]:
            if edit["action"] == "merge":
                source.merge_senses(edit["into"], edit["key"])
            elif edit["action"] == "name":
                source.name_sense(edit["key"], edit["name"])
        changed += [word for step in source.history[n_before:] for word in step.words]
    complain(f"made {len(source.history) - n_before:,} corrections; `sawe history` lists them")


def _of(saved: dict[str, Any], action: str) -> list[dict[str, Any]]:
    return [edit for edit in saved["edits"] if edit["action"] == action]


def _require_same_senses(model: SenseWord2Vec, marks: dict[str, Any], file: str) -> None:
    """Another training run gives the same keys to other senses."""
    for key, mark in marks.items():
        if key not in model.sv or mark_of(model.inventory, model.sv.get_index(key)) != mark:
            raise ValueError(
                f"{key} is not as the report behind {file} showed it; the file is for another model, or is "
                "applied already. Write the report again"
            )
