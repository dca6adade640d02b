"""HTML, XML and TEI as their running text. Markup is blanked in place, so offsets and lines hold."""

import re
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate

from sawe.corpus.layout import BLANK, GLUE, GLUED_WRAP, STOP, WRAP

EXTENSIONS = (".html", ".htm", ".xhtml", ".xml", ".tei")

_NOT_TEXT = {
    *("script", "style", "nav", "noscript", "template", "svg", "math", "select", "button", "rt"),
    *("teiheader", "facsimile", "fw", "del", "figdesc"),
}
_NOT_TEXT_IN = {"html": {"head", "title", "header", "footer", "aside"}, "tei": {"front", "back", "note"}}
_NOT_TEXT_IN_CHOICE = {"sic", "orig", "abbr"}
_LANDMARKS = {"navigation", "banner", "contentinfo", "search"}
_EMPTY = {
    "br",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "wbr",
    "area",
    "base",
    "col",
    "embed",
    "source",
    "track",
}
# Any other element begins and ends a passage.
_IN_A_WORD = {
    *("a", "abbr", "b", "bdi", "big", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "kbd", "mark"),
    *("q", "ruby", "rt", "small", "span", "strong", "time", "tt", "u", "var", "wbr", "bold", "italic"),
    *("add", "c", "choice", "corr", "date", "emph", "ex", "expan", "foreign", "g", "hi", "measure", "name"),
    *("num", "orgname", "orig", "persname", "placename", "ref", "reg", "rs", "said", "seg", "sic"),
    *("socalled", "supplied", "term", "unclear", "anchor", "milestone"),
}
_BETWEEN_WORDS = {
    "br",
    "img",
    "sub",
    "sup",
    "s",
    "l",
    "lb",
    "pb",
    "cb",
    "fw",
    "gap",
    "note",
    "pc",
    "w",
    "xref",
}
_NOT_NEWLINE = re.compile(r"[^\n]")
_INSIDE_A_WORD = re.compile(  # it looks behind only after its first character, which makes the search quick
    f"[-¬{BLANK}](?<=\\w.)(?:(?<={BLANK}){BLANK}*|(?<=[-¬]){BLANK}* *{BLANK}*{WRAP}[ {BLANK}]*)(?=\\w)"
)


def running_text(source: str, is_html: bool) -> str:
    """The marked text of a document, as long as `source`. Nothing is fetched, and no entity is defined."""
    parser = _Blanker(source.replace(WRAP, " "), is_html)
    parser.feed(parser.source)
    parser.close()
    parser.emit("blank", len(source))
    text = "".join(parser.parts).replace("\n", WRAP).replace("\xad", GLUE)
    return _INSIDE_A_WORD.sub(lambda gap: "".join(GLUED_WRAP if c == WRAP else GLUE for c in gap[0]), text)


class _Blanker(HTMLParser):
    """Each event closes the stretch of the source that the one before it opened."""

    def __init__(self, source: str, is_html: bool) -> None:
        super().__init__(convert_charrefs=False)
        self.source, self.parts = source, list[str]()
        self._starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._done, self._kind = 0, "blank"
        self._not_text, self._skipped, self._depth = (
            _NOT_TEXT | (_NOT_TEXT_IN["html"] if is_html else set()),
            "",
            0,
        )
        self._in_choice = self._in_content = 0

    def emit(self, kind: str, stop: int | None = None) -> None:
        line, column = self.getpos()
        stop = self._starts[line - 1] + column if stop is None else stop
        stretch, self._done = self.source[self._done : stop], stop
        if self._kind == "entity":
            character = unescape(stretch)
            if character != stretch or not stretch.endswith(";"):
                stretch = character.replace("\n", " ").ljust(len(stretch), BLANK)
            else:
                stretch = " " * len(stretch)
        elif self._kind == "cdata":
            stretch = stretch.replace("<![CDATA[", BLANK * 9).replace("]]>", BLANK * 3)
        elif self._kind != "text" and stretch:
            first = {"passage": STOP, "space": " "}.get(self._kind, BLANK)
            blank = _NOT_NEWLINE.sub(BLANK, stretch) if "\n" in stretch else BLANK * len(stretch)
            stretch = blank if blank[0] == "\n" else first + blank[1:]
        self.parts.append(stretch)
        self._kind = "blank" if self._depth else kind

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.rpartition(":")[2]
        self._mark(tag, dict(attrs))
        self._not_text |= _NOT_TEXT_IN.get(tag.partition(".")[0].removesuffix("corpus"), set())
        self._in_choice += tag == "choice"
        self._in_content += tag in ("article", "main")
        if self._depth:
            self._depth = (
                0 if (self._skipped, tag) == ("head", "body") else self._depth + (tag == self._skipped)
            )
        elif tag not in _EMPTY and self._is_not_text(tag, dict(attrs)):
            self._skipped, self._depth = tag, 1

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        self._depth -= self._depth > 0 and tag == self._skipped
        self._in_choice -= tag == "choice"
        self._in_content -= tag in ("article", "main")
        self._mark(tag, {})

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._mark(tag.rpartition(":")[2], dict(attrs))

    def handle_data(self, data: str) -> None:
        self.emit("text")

    def handle_entityref(self, name: str) -> None:
        self.emit("entity")

    handle_charref = handle_entityref

    def handle_comment(self, data: str) -> None:
        self.emit("blank")

    handle_pi = handle_decl = handle_comment  # type: ignore[assignment]

    def unknown_decl(self, data: str) -> None:
        self.emit("cdata" if data.startswith("CDATA[") else "blank")

    def _is_not_text(self, tag: str, attributes: dict[str, str | None]) -> bool:
        if tag == "header" and self._in_content:
            return False
        is_alternative = self._in_choice > 0 and tag in _NOT_TEXT_IN_CHOICE
        return tag in self._not_text or is_alternative or attributes.get("role") in _LANDMARKS

    def _mark(self, tag: str, attributes: dict[str, str | None]) -> None:
        if tag in _IN_A_WORD or attributes.get("break") == "no":
            self.emit("blank")
        else:
            self.emit("space" if tag in _BETWEEN_WORDS else "passage")
