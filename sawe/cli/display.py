"""Tables, senses and JSON on standard output. No text is ever taken as markup or as a terminal's escapes."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from sawe.analysis.change import Change
from sawe.analysis.groups import ShareTable
from sawe.senses.examples import Example
from sawe.senses.sense import Sense
from sawe.support.printing import UNPRINTABLE, printable

SENSE_FIELDS = (
    "key",
    "word",
    "number",
    "name",
    "count",
    "share",
    "examined",
    "status",
    "keywords",
    "neighbors",
)

_UNWRAPPED = 10_000  # the width in a pipe, where a row should stay one line


def say(*lines: object) -> None:
    """Print plain lines."""
    for line in lines:
        print(printable(line))


def as_json(value: Any) -> str:
    """JSON on one line, readable in any script, with whatever is not printable escaped."""
    return UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()) -> None:
    """Print aligned columns; those numbered in `right` are numbers. An empty `header` is left out."""
    table = Table(box=None, pad_edge=False, show_header=bool(header))
    for title in header:
        table.add_column(_cell(title))
    for row in rows:
        table.add_row(*map(_cell, row))
    for column in table.columns:
        column.overflow = "fold"
    for number in right:
        table.columns[number].justify = "right"
    _show(table)


def show_senses(senses: Sequence[Sense], n_examples: int) -> None:
    """Print each sense with its share, neighbours, keywords and examples."""
    for sense in senses:
        name = f" ({sense.name})" if sense.name else ""
        size = f"  {sense.share:.0%}, {sense.count:,} use{'s' * (sense.count != 1)}"
        _show(Text.assemble((printable(sense.key + name), "bold cyan"), size))
        facts = [
            *list(sense.facts().items())[:-1],
            *(("example", each) for each in sense.examples[:n_examples]),
        ]
        show_table((), [(Text(f"  {label:<9}", "dim"), fact) for label, fact in facts if fact])


def show_shares(table: ShareTable, change: Change | None = None) -> None:
    """Print a word's senses by group; with its `change`, also the intervals."""
    header, *rows = table.cells(intervals=change is not None)
    show_table(header, rows, right=range(1, len(header)))
    say(*(f"  {key}: {words}" for key, words in table.legend if words))
    if change is not None:
        say(f"  shift {change.shift:.2f} ({change.low:.2f}-{change.high:.2f}); brackets hold 95% intervals")
        say(
            *(
                f"  {verb}: {', '.join(keys)}"
                for verb in ("gained", "lost")
                if (keys := getattr(change, verb))
            )
        )
    say("")


def sense_fields(sense: Sense, n_examples: int) -> dict[str, Any]:
    """A sense for JSON. It holds corpus text only if `n_examples` is above 0."""
    fields = {name: getattr(sense, name) for name in SENSE_FIELDS} | {
        "share": round(sense.share, 6),
        "forms": sense.forms,
    }
    if n_examples:
        fields["examples"] = [
            {
                "text": str(each),
                "start": each.start,
                "end": each.end,
                "source": each.source,
                "line": each.line,
            }
            for each in sense.examples[:n_examples]
        ]
    return fields


def _cell(value: object) -> Any:
    if isinstance(value, Text):
        return value
    text = Text(printable(value))
    if isinstance(value, Example):
        text.stylize("bold", value.start, value.end)
        text.append(printable(f" ({value.citation})") if value.source else "", "dim")
    return text


def _show(renderable: Any) -> None:
    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED, highlight=False)
    with console.capture() as captured:  # written by print, so that a closed pipe is handled in one place
        console.print(renderable)
    for line in captured.get().splitlines():
        print(line.rstrip(" "))
