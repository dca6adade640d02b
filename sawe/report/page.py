"""Puts a report's data, styles and scripts into one page."""

import hashlib
import json
import zlib
from base64 import b64encode
from collections.abc import Iterable
from importlib.resources import files

import jinja2

from sawe import __version__
from sawe.files.atomic import StrPath, atomic_write, check_writable
from sawe.models import SenseWord2Vec
from sawe.report.contents import WORDS_PER_BLOCK, Contents
from sawe.support.arrays import Key
from sawe.support.checks import whole_number
from sawe.support.progress import Progress

# Joined into one script, so each may use the names of those before it.
_SCRIPTS = ("data", "memory", "elements", "search", "map", "edits", "entry", "overview", "router")
_STYLES = ("page", "entry", "edits")


def write_report(
    model: SenseWord2Vec,
    path: StrPath,
    words: Key | Iterable[Key] | None = None,
    *,
    max_words: int = 5000,
    title: str | None = None,
) -> None:
    """Write one HTML page that shows the senses of words. It quotes the corpus, and works offline.

    Parameters
    ----------
    model
        A trained model. Loaded without its examples file, it gives a page without quotations and maps.
    path
        Replaced in one step, once the page is complete.
    words
        The words to show, in this order. By default they are those with several senses, most ambiguous
        first, and then the commonest of the rest while there is room.
    max_words
        The most words that the page may hold. It says how many it left out.
    title
        The heading of the page.

    Raises
    ------
    UnknownWordError
        If one of `words` is not in the vocabulary. Nothing is written.
    """
    if not isinstance(model, SenseWord2Vec):
        raise TypeError(f"a report needs a trained SenseWord2Vec, not a {type(model).__name__}")
    contents = Contents.choose(model, words, whole_number("max_words", max_words, 1, 2**31))
    check_writable(path)
    page = _render(contents, title or "Word senses")
    with atomic_write(path) as file:
        file.write(page.encode("utf-8", "xmlcharrefreplace"))


def _render(contents: Contents, title: str) -> str:
    index, blocks = [], []
    with Progress("writing the report", len(contents.words)) as progress:
        for headings, details in contents.blocks():
            index += headings
            blocks.append(_pack(details))
            progress.advance(len(headings))
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters.update(digest=_digest, number="{:,}".format)
    return environment.from_string(_asset("page.html")).render(
        contents.summary(),
        title=title,
        version=__version__,
        script=script,
        style=style,
        index=_pack(index),
        blocks=blocks,
        identity=_digest("".join(blocks)),
        words_per_block=WORDS_PER_BLOCK,
    )


def _asset(name: str) -> str:
    return files("sawe.report").joinpath(name).read_text("utf-8")


def _pack(value: object) -> str:
    """Deflated JSON in base 64, so that the HTML parser never meets text from the corpus."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # Python's escape for a lone surrogate is also JSON's.
    return b64encode(zlib.compress(text.encode("utf-8", "backslashreplace"))).decode()


def _digest(source: str) -> str:
    """The name by which the content security policy allows one inline script or style sheet."""
    return "sha256-" + b64encode(hashlib.sha256(source.encode()).digest()).decode()
