"""JSON with comments and trailing commas, edited in place so that all the rest stays as it was typed."""

import ast
import contextlib
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from msgspec import Struct

KeyPath = tuple[str | int, ...]

_GAP = re.compile(r"(?>(?:[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*)", re.DOTALL)
_SCALAR = json.JSONDecoder()
_JSON5_TEXT = re.compile(r"""(["'])(?>(?:\\.|(?!\1)[^\\\n])*)\1""", re.DOTALL)
_JSON5_NUMBER = re.compile(r"[+-]?(?:0[xX][\da-fA-F]+|Infinity|NaN|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)")
_JSON5_KEY = re.compile(r"[\w$]+")


class _Member(Struct):
    key: str | int
    start: int
    node: _Node
    comma: int | None = None


class _Node(Struct):
    value: Any
    start: int
    end: int
    members: list[_Member] = []

    def member(self, key: str | int) -> _Member | None:
        """Of a key that is given twice, the last counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


class Jsonc(Struct, frozen=True):
    json5: bool = False  # also bare keys, single quotes and JavaScript's numbers

    def load(self, text: str) -> Any:
        """Raises ValueError with the line and column."""
        try:
            return json.loads(text)  # most files, at a twentieth of the cost
        except ValueError:
            return self._parse(text).value

    def put(self, text: str, path: KeyPath, value: object) -> str:
        """The parent must exist. An index just past a list's end appends."""
        parent = self._find(text, path[:-1])
        if member := parent.member(path[-1]):
            return text[: member.node.start] + json.dumps(value, ensure_ascii=False) + text[member.node.end :]
        return _append(text, parent, {path[-1]: value})

    def drop(self, text: str, path: KeyPath) -> str:
        parent = self._find(text, path[:-1])
        index = max(index for index, member in enumerate(parent.members) if member.key == path[-1])
        return _cut(text, parent, index, index)

    def exchange(self, text: str, path: KeyPath, old: Collection[str], new: Mapping[str, object] | list[str]) -> str:
        """Drops keys from an object, or items from a list, and appends `new`. For speed, neighbours go as one."""
        while True:
            members = (parent := self._find(text, path)).members
            names = [str(each.node.value if isinstance(new, list) else each.key) for each in members]
            if not (found := {index for index, name in enumerate(names) if name in old}):
                return _append(text, parent, dict(enumerate(new)) if isinstance(new, list) else new) if new else text
            first = last = max(found)
            while first - 1 in found and text[members[first - 1].node.end : members[first].start].strip() == ",":
                first -= 1
            text = _cut(text, parent, first, last)

    def _find(self, text: str, path: KeyPath) -> _Node:
        node = self._parse(text)
        for key in path:
            member = node.member(key)
            assert member is not None
            node = member.node
        return node

    def _parse(self, text: str) -> _Node:
        node = self._node(text, _skip(text, 0))
        if (end := _skip(text, node.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
        return node

    def _node(self, text: str, start: int) -> _Node:
        closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
        if closer is None:
            value, end = self._scalar(text, start)
            return _Node(value, start, end)
        members: list[_Member] = []
        position = _skip(text, start + 1)
        while not text.startswith(closer, position):
            if members and members[-1].comma is None:
                raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
            key, value_start = self._key(text, position) if closer == "}" else (len(members), position)
            members.append(member := _Member(key, position, self._node(text, value_start)))
            position = _skip(text, member.node.end)
            if text.startswith(",", position):
                member.comma, position = position, _skip(text, position + 1)
        values = {member.key: member.node.value for member in members}
        return _Node(values if closer == "}" else list(values.values()), start, position + 1, members)

    def _scalar(self, text: str, start: int) -> tuple[Any, int]:
        if self.json5 and (number := _JSON5_NUMBER.match(text, start)):
            return int(number[0], 16) if "x" in number[0].lower() else float(number[0]), number.end()
        try:
            return _SCALAR.raw_decode(text, start)
        except ValueError:
            if self.json5 and (quoted := _JSON5_TEXT.match(text, start)):
                with contextlib.suppress(SyntaxError):
                    return ast.literal_eval(quoted[0]), quoted.end()
            raise

    def _key(self, text: str, position: int) -> tuple[str | int, int]:
        """The key, and where its value starts."""
        if self.json5 and (bare := _JSON5_KEY.match(text, position)):
            key, end = bare[0], bare.end()
        elif text.startswith(('"', "'"), position):
            key, end = self._scalar(text, position)
        else:
            raise json.JSONDecodeError("Expecting a key in double quotes", text, position)
        if not text.startswith(":", colon := _skip(text, end)):
            raise json.JSONDecodeError("Expecting ':'", text, colon)
        return key, _skip(text, colon + 1)


def _append(text: str, parent: _Node, values: Mapping[Any, object]) -> str:
    def written(indent: str | None) -> list[str]:
        return [
            (f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else "")
            + json.dumps(value, indent=indent, ensure_ascii=False)
            for key, value in values.items()
        ]

    last = parent.members[-1] if parent.members else None
    end = len(text[: parent.end - 1].rstrip())  # after any comment that follows the last member
    if last and "\n" not in text[parent.start : parent.end]:
        added = f" {', '.join(written(None))}"
    else:
        step = found[1] if (found := re.search(r'^([ \t]+)["\w]', text, re.MULTILINE)) else "  "
        outer = _indent_at(text, parent.start)
        inner = _indent_at(text, last.start) if last else outer + step
        added = ("\n" + ",\n".join(written(step))).replace("\n", f"\n{inner}")
        added += "" if last or "\n" in text[end : parent.end] else f"\n{outer}"
    if last and last.comma is None:
        return f"{text[: last.node.end]},{text[last.node.end : end]}{added}{text[end:]}"
    return text[:end] + added + ("," if last else "") + text[end:]


def _cut(text: str, parent: _Node, first: int, last: int) -> str:
    member = parent.members[last]
    before, after = text[: parent.members[first].start], text[member.node.end :]
    if member.comma is not None:
        after = text[member.node.end : member.comma] + text[member.comma + 1 :]
    elif first and (comma := parent.members[first - 1].comma):
        before = before[:comma] + before[comma + 1 :]
    # The line break before the member may be what ends a comment, so it goes only if another follows.
    if after.startswith(("\n", "\r\n")) or "\n" not in before[len(before.rstrip()) :]:
        before = before.rstrip()
    return before + after


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
