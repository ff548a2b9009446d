"""JSON with comments and trailing commas, edited in place so that all the rest stays as it was typed."""

import json
import re
from typing import Any

from msgspec import Struct

KeyPath = tuple[str | int, ...]

_GAP = re.compile(r"(?>(?:[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*)", re.DOTALL)
_SCALAR = json.JSONDecoder()


class _Member(Struct):
    key: str | int
    start: int
    node: "_Node"
    comma: int | None = None


class _Node(Struct):
    value: Any
    start: int
    end: int
    members: list[_Member] = []

    def member(self, key: str | int) -> _Member | None:
        """Of a key that is given twice, the last counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def load(text: str) -> Any:
    """Raises ValueError with the line and column."""
    return _parse(text).value


def put(text: str, path: KeyPath, value: object) -> str:
    """The parent must exist. An index just past a list's end appends."""
    parent, key = _find(text, path[:-1]), path[-1]
    if member := parent.member(key):
        return text[: member.node.start] + json.dumps(value, ensure_ascii=False) + text[member.node.end :]
    last = parent.members[-1] if parent.members else None
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    end = len(text[: parent.end - 1].rstrip())  # after any comment that follows the last member
    if last and "\n" not in text[parent.start : parent.end]:
        added = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        step = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
        outer = _indent_at(text, parent.start)
        inner = _indent_at(text, last.start) if last else outer + step
        added = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}".replace("\n", f"\n{inner}")
        added += "" if last or "\n" in text[end : parent.end] else f"\n{outer}"
    if last and last.comma is None:
        return f"{text[: last.node.end]},{text[last.node.end : end]}{added}{text[end:]}"
    return text[:end] + added + ("," if last else "") + text[end:]


def drop(text: str, path: KeyPath) -> str:
    parent = _find(text, path[:-1])
    member = parent.member(path[-1])
    assert member is not None
    before, after = text[: member.start], text[member.node.end :]
    if member.comma is not None:
        after = text[member.node.end : member.comma] + text[member.comma + 1 :]
    elif len(parent.members) > 1 and (comma := parent.members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    # The line break before the member may be what ends a comment, so it goes only if another follows.
    if after.startswith(("\n", "\r\n")) or "\n" not in before[len(before.rstrip()) :]:
        before = before.rstrip()
    return before + after


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _find(text: str, path: KeyPath) -> _Node:
    node = _parse(text)
    for key in path:
        member = node.member(key)
        assert member is not None
        node = member.node
    return node


def _parse(text: str) -> _Node:
    node = _node(text, _skip(text, 0))
    if (end := _skip(text, node.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return node


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _node(text: str, start: int) -> _Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = _SCALAR.raw_decode(text, start)
        return _Node(value, start, end)
    members: list[_Member] = []
    position = _skip(text, start + 1)
    while not text.startswith(closer, position):
        if members and members[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
        key, value_start = _key(text, position) if closer == "}" else (len(members), position)
        members.append(member := _Member(key, position, _node(text, value_start)))
        position = _skip(text, member.node.end)
        if text.startswith(",", position):
            member.comma, position = position, _skip(text, position + 1)
    values = {member.key: member.node.value for member in members}
    return _Node(values if closer == "}" else list(values.values()), start, position + 1, members)


def _key(text: str, position: int) -> tuple[str | int, int]:
    """The key, and where its value starts."""
    if not text.startswith('"', position):
        raise json.JSONDecodeError("Expecting a key in double quotes", text, position)
    key, end = _SCALAR.raw_decode(text, position)
    if not text.startswith(":", colon := _skip(text, end)):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(text, colon + 1)
