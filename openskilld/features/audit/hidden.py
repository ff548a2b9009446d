"""Warns of characters that an agent reads and a reviewer does not see."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from openskilld.base.text import with_lines
from openskilld.features.audit.finding import Finding, warning

_ONE = (
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e01ef]"
)
_HIDDEN = re.compile(f"{_ONE}{_ONE}*")  # `re` skips ahead to a plain set, but tries a repeat at every character
# Emoji, flags and several scripts cannot be written without these.
_JOINS_OR_VARIES = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]?[\u200c-\u200f]?")
_FLAG = re.compile("\U0001f3f4[\U000e0030-\U000e007a]{4,6}\U000e007f")


def check_characters(text: str) -> Iterator[Finding]:
    text = _FLAG.sub("", text)
    runs = ((run.start(), run[0]) for run in _HIDDEN.finditer(text) if not _is_spelling(run))
    for number, in_line in groupby(with_lines(text, runs), key=itemgetter(0)):
        hidden = "".join(run for _, run in in_line)
        first = f"U+{ord(hidden[0]):04X} {unicodedata.name(hidden[0], 'CONTROL')}"
        more = f" and {len(hidden) - 1:,} more" if len(hidden) > 1 else ""
        yield warning(number, "hidden-unicode", f"an agent reads what a reviewer cannot see: {first}{more}")


def _is_spelling(run: re.Match[str]) -> bool:
    around = run.string[max(0, run.start() - 1) : run.start()] + run.string[run.end() : run.end() + 1]
    return not around.isascii() and bool(_JOINS_OR_VARIES.fullmatch(run[0]))
