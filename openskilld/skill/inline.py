"""Reads inline JSON as people type it: bare words, comments, and commas or brackets missing or to spare."""

import json
import re

from openskilld.skill.model import Value
from openskilld.skill.strict_yaml import MAX_DEPTH, combine, too_deep

_TOKEN = re.compile(
    r"""(?P<comment>(?<!\S)(?://|\#)[^\n]*)
    |(?P<mark>[{}\[\]:,])
    |"(?P<double>(?>(?:[^"\\\n]|\\.)*))"
    |['“‘](?P<single>[^'“”‘’\n]*+)['”’]
    |(?P<bare>[^\s{}\[\]:,"'](?>(?:[^\n{}\[\]:,"]|://)*))
    |(?P<stray>\S)""",
    re.VERBOSE,
)


def read_inline(text: str, line: int) -> Value | None:
    """The collection that `text` opens with, or None where guessing its shape could lose something."""
    top: list[Value] = []
    stack: list[list[Value] | dict[str, Value]] = [top]
    key: str | None = None
    colon = False
    for token in _TOKEN.finditer(text):
        kind, holder = token.lastgroup, stack[-1]
        if kind == "comment" or token[0] == ",":
            continue
        if kind == "stray":
            return None
        if token[0] == ":":
            if key is None:
                return None
            colon = True
            continue
        if token[0] in ("}", "]"):
            if key is not None:
                return None
            # A missing `]` shows when its object closes.
            while token[0] == "}" and isinstance(stack[-1], list) and len(stack) > 2:
                stack.pop()
            stack.pop()
            if len(stack) == 1:
                # An early close leaves keys outside, and one of them might be a gate.
                return None if re.match(r"[\s}\]]*,\s*\S", text[token.end() :]) else top[0]
            continue
        item: Value = {} if token[0] == "{" else [] if token[0] == "[" else _scalar(token)
        if isinstance(holder, list):
            holder.append(item)
        elif key is None and isinstance(item, str):
            key = item
        elif key is None or not colon:
            return None
        else:
            if key in holder and not isinstance(item, str):
                return None
            holder[key] = combine(holder[key], item) if key in holder else item
            key, colon = None, False
        if not isinstance(item, str):
            stack.append(item)
            if len(stack) > MAX_DEPTH:
                raise too_deep(line)
    return top[0] if top and key is None else None


def _scalar(token: re.Match[str]) -> str:
    if token.lastgroup == "double":
        try:
            # An escape may stand for half of a character.
            return str(json.loads(token[0], strict=False)).encode(errors="replace").decode()
        except ValueError:
            return token["double"]
    return token["single"] if token.lastgroup == "single" else token[0].strip()
