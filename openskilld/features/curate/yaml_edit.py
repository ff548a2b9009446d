"""
Changes some keys of a YAML document and keeps every other character. PyYAML says where each node lies and writes
the new ones. Loading and dumping the whole, even round trip, would indent it anew and move or drop comments.
"""

import re
from collections.abc import Iterator, Mapping

import yaml
from msgspec import Struct
from yaml import MappingNode, Node, ScalarNode, SequenceNode

_ALIAS = "alias"


class Unset(Struct, frozen=True):
    """Removes a key. Where that would lose a comment or uncover an inherited value, `default` is written."""

    default: str | bool | int | list[str]


class Without(Struct, frozen=True):
    """Takes items out of a list that has others too. `rest` is written where they cannot be cut out."""

    items: list[str]
    rest: list[str]


type Change = Patch | Unset | Without | str | bool | int | list[str]  # a list adds to the one that is there
type Patch = Mapping[str, Change]
_Splice = tuple[int, int, str]  # put the text in place of `start:end`


class _Composer(yaml.BaseLoader):
    """Keeps an alias as a node with its own place, and notes the comments and the nodes that are aliased."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.shared: list[Node] = []
        self.comments: list[int] = []
        self._text = text

    def scan_to_next_token(self) -> None:
        start = self.index
        super().scan_to_next_token()
        self.comments += [at for at in range(start, self.index) if self._text[at] == "#"]

    def compose_node(self, parent: Node | None, index: Node | int | None) -> Node:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        event = self.get_event()  # type: ignore[no-untyped-call]
        self.shared.append(self.anchors[event.anchor])
        return ScalarNode(_ALIAS, event.anchor, event.start_mark, event.end_mark)


def patched(text: str, patch: Patch) -> str:
    """`text` is valid YAML with `\\n` line ends, and holds a mapping or nothing."""
    text += "\n" if text and not text.endswith("\n") else ""
    composer = _Composer(text)
    top = composer.get_single_node()
    if isinstance(top, MappingNode):
        splices = list(_Editor(text, composer.shared, composer.comments).mapping(top, patch))
    else:
        at = (top.start_mark.index, top.end_mark.index) if top else (len(text), len(text))
        splices = [(*at, as_block(patch))]
    pieces, done = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def as_block(patch: Patch, indent: int = 0, step: int = 2, *, defaults: bool = False) -> str:
    """The lines that say what `patch` sets. With `defaults`, those that it unsets too."""
    values = _values(patch, defaults)
    lines = yaml.safe_dump(values, indent=step, allow_unicode=True, sort_keys=False, width=2**30) if values else ""
    return re.sub(r"(?m)^(?=.)", " " * indent, lines)


def _inline(value: object) -> str:
    options = {"default_flow_style": True, "allow_unicode": True, "sort_keys": False, "width": 2**30}
    return str(yaml.safe_dump([value], **options).strip()[1:-1])  # type: ignore[call-overload]


def _values(patch: Patch, defaults: bool) -> dict[str, object]:
    values: dict[str, object] = {}
    for key, change in patch.items():
        if isinstance(change, Mapping):
            values |= {key: inner} if (inner := _values(change, defaults)) else {}
        elif isinstance(change, Without):
            values[key] = list(change.rest)
        elif not isinstance(change, Unset):
            values[key] = list(change) if isinstance(change, list) else change  # a copy, or it may get an anchor
        elif defaults:
            values[key] = change.default
    return values


class _Editor(Struct):
    text: str
    shared: list[Node]
    comments: list[int]
    step: int = 2
    _inherits: dict[Node, bool] = {}

    def mapping(self, node: MappingNode, patch: Patch) -> Iterator[_Splice]:
        entries: list[tuple[Node, Node]] = node.value
        gone = [key.value in patch and self._goes(node, key, value, patch[key.value]) for key, value in entries]
        for at, (key, value) in enumerate(entries):
            if not gone[at]:
                yield from self._change(node, key, value, patch[key.value]) if key.value in patch else ()
            elif not node.flow_style:
                yield *self._lines(key, value), ""
            elif not all(gone[:at]):
                yield self._end(entries[at - 1][1]), self._end(value), ""
            else:
                yield (
                    key.start_mark.index,
                    entries[at + 1][0].start_mark.index if entries[at + 1 :] else self._end(value),
                    "",
                )
        present = {key.value for key, _ in entries}
        if new := {key: change for key, change in patch.items() if key not in present}:
            yield self._added(node, new, "<<" in present, alone=all(gone))

    def _goes(self, parent: MappingNode, key: Node, value: Node, change: object) -> bool:
        """Whether the entry is unset, or all that it holds is."""
        flow = (parent.start_mark.index, parent.end_mark.index)
        start, end = flow if parent.flow_style else self._lines(key, value)
        needed = (*self.comments, *(node.start_mark.index for node in self.shared))
        if not isinstance(change, Unset | Mapping) or any(start <= at < end for at in needed):
            return False
        if parent not in self._inherits:
            self._inherits[parent] = any(other.value == "<<" for other, _ in parent.value)
        if self._inherits[parent]:
            return False
        if isinstance(change, Unset):
            return True
        return (
            isinstance(value, MappingNode)
            and not _values(change, defaults=False)
            and bool(value.value)
            and all(self._goes(value, inner, item, change.get(inner.value)) for inner, item in value.value)
        )

    def _change(self, parent: MappingNode, key: Node, value: Node, change: Change) -> Iterator[_Splice]:
        start, end, column = value.start_mark.index, self._end(value), key.start_mark.column
        if isinstance(change, Mapping) and (value.tag == _ALIAS or value in self.shared):
            yield start, end, self._over(value, change)
        elif isinstance(change, Mapping) and isinstance(value, MappingNode) and value.value:
            if not value.flow_style:
                self.step = value.value[0][0].start_mark.column - column
            yield from self.mapping(value, change)
        elif isinstance(change, Mapping) and not parent.flow_style:
            if lines := as_block(change, column + self.step, self.step):
                yield len(self.text[:start].rstrip(" ")), end, ""
                yield self._next_line(end), self._next_line(end), lines
        elif isinstance(change, list) and isinstance(value, SequenceNode) and value.value:
            if value.flow_style:
                yield self._end(value.value[-1]), self._end(value.value[-1]), f", {_inline(change)[1:-1]}"
            else:
                first = value.value[0].start_mark
                dash = self.text[first.index - first.column : first.index]
                yield self._next_line(end), self._next_line(end), "".join(f"{dash}{_inline(i)}\n" for i in change)
        elif isinstance(change, Without) and isinstance(value, SequenceNode):
            yield from self._cut(value, change.items)
        else:
            if isinstance(change, list) and isinstance(value, ScalarNode) and value.value not in ("", "~", "null"):
                change = [value.value, *change]
            new = _values({"": change}, defaults=True).get("", {})
            yield start, end, " " * (self.text[start - 1] == ":") + _inline(new)

    def _cut(self, node: SequenceNode, unwanted: list[str]) -> Iterator[_Splice]:
        items: list[Node] = node.value
        for at, item in enumerate(items):
            if item.value not in unwanted:
                continue
            if not node.flow_style:
                yield *self._lines(item, item), ""
            elif all(each.value in unwanted for each in items[:at]):
                yield item.start_mark.index, items[at + 1].start_mark.index, ""
            else:
                yield self._end(items[at - 1]), self._end(item), ""

    def _over(self, value: Node, patch: Patch) -> str:
        """A mapping that inherits from `value`, which others use too and so must stay as it is."""
        old = self.text[value.start_mark.index : self._end(value)]
        if not isinstance(value, MappingNode) or value.flow_style:
            return f"{{<<: {old}, {_inline(_values(patch, defaults=True))[1:]}"
        indent = value.value[0][0].start_mark.column
        inherited = re.sub(r"\n(?=.)", "\n" + " " * self.step, old)
        return f"\n{as_block(patch, indent, self.step, defaults=True)}{' ' * indent}<<: {inherited}"

    def _added(self, node: MappingNode, patch: Patch, inherits: bool, alone: bool) -> _Splice:
        if node.flow_style:
            at = self._end(node.value[-1][1]) if node.value else node.end_mark.index - 1
            new = _inline(_values(patch, inherits))[1:-1]
            return at, at, new if alone or not new else f", {new}"
        column = node.value[0][0].start_mark.column
        at = self._next_line(self._end(node))
        # Comments that are indented further belong to the last entry.
        if deeper := re.compile(rf"(?: {{{column + 1},}}#.*\n)+").match(self.text, at):
            at = deeper.end()
        return at, at, as_block(patch, column, self.step, defaults=inherits)

    def _end(self, node: Node) -> int:
        """Just past the node's last character. A block's own mark lies beyond the comments that follow it."""
        if isinstance(node, MappingNode | SequenceNode) and not node.flow_style:
            return self._end(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])
        start: int = node.start_mark.index
        return start + len(self.text[start : node.end_mark.index].rstrip())

    def _lines(self, key: Node, value: Node) -> tuple[int, int]:
        return key.start_mark.index - key.start_mark.column, self._next_line(self._end(value))

    def _next_line(self, index: int) -> int:
        return self.text.index("\n", index) + 1
