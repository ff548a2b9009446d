"""Reads flags, words and lists out of values that were kept as text."""

import re

from openskilld.base.text import one_line
from openskilld.skill.model import Value

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_NOTHING = frozenset(("", "~", "null", "none"))
_SEPARATORS = re.compile(r"[\s,，;\[\]\"'“”‘’]+")


def flag(value: Value | None) -> bool | None:
    return _FLAGS.get(value.strip().lower()) if isinstance(value, str) else None


def is_nothing(value: Value | None) -> bool:
    return value.strip().lower() in _NOTHING if isinstance(value, str) else not value


def prose(value: Value | None) -> str:
    """Any value as one line of text."""
    if isinstance(value, str):
        return one_line(value)
    if isinstance(value, dict):
        return "; ".join(f"{one_line(key)}: {prose(item)}" for key, item in value.items())
    return "; ".join(map(prose, value or ()))


def words(text: str) -> list[str]:
    """A list that was typed as one string: `gh, jq`, `gh jq` or `["gh", "jq"]`."""
    return [] if is_nothing(text) else [word for word in _SEPARATORS.split(one_line(text)) if word]
