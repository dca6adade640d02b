"""The options that say how text is read. A command gets them all by having a parameter `reader`."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import typer

from sawe import SenseWord2Vec
from sawe.analysis.labels import FileLabels, read_metadata
from sawe.cli.options import STREAM, TokenizerName, find_function, known_encoding, refuse
from sawe.corpus.files import STDIN, Files
from sawe.corpus.tables import Table
from sawe.support.messages import UsageError


def _option(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning)


@dataclass(kw_only=True)
class Reader:
    """Turns the arguments that name text into a corpus."""

    column: Annotated[str | None, _option("NAME", "Read this column of CSV or TSV.")] = None
    field: Annotated[str | None, _option("NAME", "Read this field of JSON Lines.")] = None
    delimiter: Annotated[str | None, _option("CHAR", "Such as ';' or tab. [default: , or tab in .tsv]")] = (
        None
    )
    quotes: Annotated[bool | None, typer.Option(help="Whether quotes enclose the fields of a table.")] = None
    plain: Annotated[bool, typer.Option("--plain", help="Read files as text, whatever their names.")] = False
    encoding: Annotated[list[str] | None, _option("[PATTERN=]NAME", "Of all files, or of some.")] = None
    include: Annotated[list[str] | None, _option("PATTERN", "In folders, read only these files.")] = None
    exclude: Annotated[list[str] | None, _option("PATTERN", "In folders, leave out these.")] = None
    lines: Annotated[str | None, _option("auto|joined|separate", "Whether line breaks end passages.")] = None
    tokenizer: TokenizerName = None

    def adapt(self, model: SenseWord2Vec) -> SenseWord2Vec:
        """`model`, set to read text as these options say."""
        model.tokenizer = find_function(self.tokenizer) or model.tokenizer
        model.reading = replace(model.reading, lines=self.lines or model.reading.lines)
        return model

    def corpus(
        self, paths: list[str] | None, group: str | None = None, apart: Iterable[str | None] = ()
    ) -> Files:
        """The text in `paths`, or on standard input, without the files that are `apart`, such as seeds."""
        if not paths and sys.stdin.isatty():
            raise UsageError("name the files or folders to read, or pipe text in")
        paths = [STDIN if path == STREAM else path for path in paths or [STREAM]]
        if self.column is None:
            refuse("goes with --column", delimiter=self.delimiter, quotes=self.quotes is not None)
        else:
            refuse("and --column do not go together; give one", field=self.field)
        if self.plain:
            refuse("and --plain do not go together; give one", column=self.column, field=self.field)
        named = (each.rpartition("=") for each in self.encoding or ())
        options: dict[str, Any] = {"include": self.include, "exclude": self.exclude}
        options["encoding"] = {pattern or "*": known_encoding(name) for pattern, _, name in named}
        if (name := self.field if self.column is None else self.column) is None:
            refuse("goes with --column or --field", group=group)
            corpus = Files(paths, plain=self.plain, **options)
        else:
            options["delimiter"] = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter or None
            corpus = Table(
                paths, name, group=group, quotes=self.quotes, is_json=self.column is None, **options
            )
        corpus.apart = [path for path in apart if path is not None and path not in paths]
        return corpus

    def labelled(
        self, paths: list[str] | None, group: str | None, metadata: str | None, file_column: str | None
    ) -> tuple[Files, FileLabels | None]:
        """`corpus`, with the labels of its files if `metadata` has their `group`."""
        if metadata is None:
            refuse("goes with --metadata", file_column=file_column)
            return self.corpus(paths, group), None
        if group is None:
            raise UsageError("name the column of --metadata that has the labels, with --group")
        labels = read_metadata(metadata, group, file_column or "file")
        return self.corpus(paths, apart=[metadata]), labels
