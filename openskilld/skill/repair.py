"""Reads frontmatter that is not valid YAML one key at a time, so that one bad line costs nothing else."""

import re
import textwrap
from functools import lru_cache

from openskilld.skill.inline import read_inline
from openskilld.skill.model import Value
from openskilld.skill.strict_yaml import MAX_DEPTH, Malformed, Reader, combine, compose, plain_spacing, too_deep

PROSE_KEYS = frozenset(("name", "description", "when-to-use", "argument-hint"))

_KEY = re.compile(r"""["']?([A-Za-z_][\w.-]*+)["']?[ \t]*(?::(?!//)|：)[ \t]*""")
_BLOCK_MARK = re.compile(r"[|>][+-]?\d?[ \t]*\n")
# `"Say "hi" now"` is wrapped in quotes; `"Fast" and "good"` is not, as its first quote closes early.
_WRAPPED_IN_QUOTES = re.compile(r"""(["'])(?>(?:(?!\1).)*)(?:(?:(?<=\s)\1|\1(?=\w)).*)?\1""", re.DOTALL)
_COMMENT = re.compile(r"^[ \t]*#.*\n?", re.MULTILINE)
# Prose that wraps to the margin can begin "Note: ...". Real keys are these, or begin in lower case.
_CAPITALISED_KEYS = frozenset(("name", "description", "metadata", "requires", "version", "author", "license"))


@lru_cache(1024)
def normal_key(key: str) -> str:
    return key.lower().replace("_", "-")


def repair(text: str, reader: Reader, depth: int = 0) -> dict[str, Value]:
    if depth == 0:
        text = plain_spacing(text)
    elif depth >= MAX_DEPTH:
        raise too_deep(reader.first_line)
    mapping: dict[str, Value] = {}
    for key, rest in _entries(textwrap.dedent(text), depth):
        value = _value(key, rest, reader, depth)
        mapping[key] = combine(mapping[key], value) if key in mapping else value
    return mapping


def _entries(text: str, depth: int) -> list[tuple[str, str]]:
    """Each key at the margin with all that follows it up to the next."""
    entries: list[tuple[str, list[str]]] = []
    open_brackets = 0
    for line in text.split("\n"):
        match = _KEY.match(line)
        if match and not (open_brackets > 0 and line[0] in "\"'") and (depth or _is_key(match[1])):
            entries.append((match[1], [line[match.end() :]]))
            open_brackets = 0
        elif entries:
            entries[-1][1].append(line)
        open_brackets += line.count("{") - line.count("}")
    return [(key, "\n".join(lines).rstrip()) for key, lines in entries]


def _is_key(word: str) -> bool:
    return word[0].islower() or word.lower() in _CAPITALISED_KEYS


def _value(key: str, rest: str, reader: Reader, depth: int) -> Value:
    start = _COMMENT.sub("", rest).lstrip()
    if depth == 0 and normal_key(key) in PROSE_KEYS:
        return _prose(rest, reader)
    if start.startswith(("{", "[")) and (inline := read_inline(start, reader.first_line)) is not None:
        return inline
    parsed = _parsed(rest, reader, depth)
    if parsed is not None:
        return parsed
    if rest.startswith("\n") and _KEY.match(start):
        below = _COMMENT.sub("", rest)
        # A key left of the first one would otherwise be dropped without a word.
        if not textwrap.dedent(below).lstrip("\n").startswith(" "):
            return repair(below, reader, depth + 1)
    return rest.strip()


def _parsed(rest: str, reader: Reader, depth: int) -> Value | None:
    try:
        node = compose(f"key: {rest}\n", reader.first_line)
        return reader.value(node.value[0][1], depth + 1) if node and len(node.value) == 1 else None
    except Malformed:
        return None


def _prose(rest: str, reader: Reader) -> Value:
    if rest.lstrip().startswith(("'", '"', "|", ">", "- ")) and (parsed := _parsed(rest, reader, 0)):
        return parsed
    first, _, below = rest.partition("\n")
    typed = "\n".join(("" if _BLOCK_MARK.match(rest) else first, _COMMENT.sub("", below))).strip()
    return typed[1:-1] if _WRAPPED_IN_QUOTES.fullmatch(typed) else typed
