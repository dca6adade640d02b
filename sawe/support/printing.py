"""Makes users' text safe to show."""

import re

# Controls, line separators, overrides of direction, and what XML or UTF-8 cannot hold.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """`text` with a space for each character that a terminal would obey or a page would refuse."""
    return UNPRINTABLE.sub(" ", str(text))
