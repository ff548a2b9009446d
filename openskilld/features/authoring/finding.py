"""One thing that `lint` has to say about a file."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")

RULES = (
    *("file", "yaml", "name", "description", "compatibility", "unknown-key", "gate"),
    *("vague-description", "missing-file", "recipe", "hidden-unicode", "download-and-run"),
)


class Finding(NamedTuple):
    line: int
    severity: Literal["error", "warning"]
    rule: str
    message: str


def error(line: int, rule: str, message: str) -> Finding:
    return Finding(line, "error", rule, message)


def warning(line: int, rule: str, message: str) -> Finding:
    return Finding(line, "warning", rule, message)


def with_lines(text: str, found: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T]]:
    """Turns offsets in `text` into line numbers, in one pass."""
    line, counted = 1, 0
    for offset, item in sorted(found):
        line, counted = line + text.count("\n", counted, offset), offset
        yield line, item
