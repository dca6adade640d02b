"""Messages whose remedies are data, so that each front end words them for itself.

raise ValueError(Message("no word is kept", t"lower {Option('min_count')}", "add text"))
"""

from collections.abc import Callable
from string.templatelib import Template, convert
from typing import Any, NamedTuple, Self


class UsageError(ValueError):
    """The arguments are at fault, as opposed to a file or a word."""


class Option(NamedTuple):
    """A parameter or call of the Python interface or, if its name starts with "--", a command's option."""

    name: str
    value: object = None


type Spelling = Callable[[Option], str | None]  # None for what the front end does not have


def in_python(option: Option) -> str | None:
    """As a program would write it."""
    if option.name.startswith("--"):
        return None
    return option.name if option.value is None else f"{option.name}={option.value!r}"


class Message(str):
    """A problem and the ways out of it. As a string, it is worded for Python."""

    problem: str | Template
    remedies: tuple[str | Template, ...]

    def __new__(cls, problem: str | Template, *remedies: str | Template) -> Self:
        message = super().__new__(cls, _worded(problem, remedies, in_python))
        message.problem, message.remedies = problem, remedies
        return message

    def worded(self, spell: Spelling) -> str:
        """Without the remedies that need an option which `spell` does not know."""
        return _worded(self.problem, self.remedies, spell)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def _worded(problem: str | Template, remedies: tuple[str | Template, ...], spell: Spelling) -> str:
    advice = ", or ".join(filter(None, (_filled(remedy, spell) for remedy in remedies)))
    return "; ".join(filter(None, [_filled(problem, lambda option: spell(option) or option.name), advice]))


def _filled(text: str | Template, spell: Spelling) -> str | None:
    parts = []
    for part in [text] if isinstance(text, str) else text:
        if isinstance(part, str):
            parts.append(part)
        elif not isinstance(part.value, Option):
            parts.append(format(convert(part.value, part.conversion), part.format_spec))
        elif spelled := spell(part.value):
            parts.append(spelled)
        else:
            return None
    return "".join(parts)
