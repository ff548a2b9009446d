"""YAML with every scalar kept as text, and with limits that make a hostile document cheap to refuse."""

import re
from collections.abc import Callable

import yaml
from yaml._yaml import CParser

from openskilld.base.errors import Unreadable
from openskilld.skill.model import Value

MAX_DEPTH = 32
MAX_VALUES = 20_000

_SPACING = re.compile(r"^[ \t\xa0]+|(?<=[:-])\xa0", re.MULTILINE)
_ESCAPED_PAIR = re.compile(r"\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)


class Malformed(Unreadable):
    """A syntax error. Unlike a broken limit, this may be worth a repair."""


class _Composer(CParser):
    """libyaml's composer with no resolver: tags are never used, and resolving them is a third of the cost."""

    def resolve(self, *_: object) -> str:
        return ""

    def descend_resolver(self, *_: object) -> None:
        pass

    def ascend_resolver(self) -> None:
        pass


def join_surrogates(text: str) -> str:
    """JSON writes an emoji as two escapes, which YAML does not accept."""
    return _ESCAPED_PAIR.sub(lambda pair: bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"), text)


def plain_spacing(text: str) -> str:
    """Spaces for the tabs and no-break spaces that editors and web pages put where YAML allows neither."""
    return _SPACING.sub(lambda spacing: spacing[0].replace("\xa0", " ").expandtabs(2), text)


def compose(text: str, first_line: int = 1) -> yaml.Node | None:
    try:
        node: yaml.Node | None = _Composer(join_surrogates(text) if "\\u" in text else text).get_single_node()
    except yaml.MarkedYAMLError as error:
        # Only libyaml's own words are passed on: a quoted line of a config file could hold a secret.
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        if "nest" in str(error.problem) or "depth" in str(error.problem):
            raise too_deep(line) from None
        if "cannot start any token" in str(error.problem):
            raise Malformed("a tab, backtick, @ or % cannot begin a key or an unquoted value", line) from None
        raise Malformed(str(error.problem), line) from None
    except yaml.reader.ReaderError as error:
        line = first_line + text.encode()[: error.position].count(b"\n")
        raise Malformed(str(error.reason), line) from None
    except RecursionError:
        raise too_deep(first_line) from None
    return node


def too_deep(line: int) -> Unreadable:
    return Unreadable(f"nesting is deeper than the limit of {MAX_DEPTH} levels", line)


def combine(first: Value, second: Value) -> Value:
    """A key given twice. Collections are joined, so that neither copy's gates are lost."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: combine(first[key], item) if key in first else item for key, item in second.items()}
    if isinstance(first, list) and isinstance(second, list):
        return first + second
    return second or first


class Reader:
    """Turns nodes into values. Aliases are counted each time they are followed."""

    def __init__(self, first_line: int, on_repeat: Callable[[str, int], None]) -> None:
        self.first_line = first_line
        self._on_repeat = on_repeat
        self._values_left = MAX_VALUES

    def value(self, node: yaml.Node, depth: int = 0) -> Value:
        if isinstance(node.value, str):
            return node.value
        if depth >= MAX_DEPTH:
            raise too_deep(self.line(node))
        # Long scalars count for more, or a few thousand aliases of one could still fill the memory.
        self._values_left -= 1 + len(node.value)
        if isinstance(node, yaml.SequenceNode):
            self._spend(node, node.value)
            return [self.value(item, depth + 1) for item in node.value]
        self._spend(node, [item for _, item in node.value])
        inherited: dict[str, Value] = {}
        mapping: dict[str, Value] = {}
        for key_node, item_node in node.value:
            key, item = key_node.value, self.value(item_node, depth + 1)
            if not isinstance(key, str):
                raise Malformed("a key must be plain text", self.line(key_node))
            if key == "<<":
                for base in item if isinstance(item, list) else [item]:
                    inherited = base | inherited if isinstance(base, dict) else inherited
            elif key in mapping:
                self._on_repeat(key, self.line(key_node))
                mapping[key] = combine(mapping[key], item)
            else:
                mapping[key] = item
        return inherited | mapping if inherited else mapping

    def line(self, node: yaml.Node) -> int:
        return self.first_line + int(node.start_mark.line)

    def _spend(self, node: yaml.Node, items: list[yaml.Node]) -> None:
        self._values_left -= sum([len(item.value) for item in items]) >> 6
        if self._values_left < 0:
            cause = f"it holds more than the limit of {MAX_VALUES:,} values once aliases are expanded"
            raise Unreadable(cause, self.line(node))
