"""The keys that a request may carry, checked the same way whether they came in a query string or as JSON."""

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from openskilld.engine.caller import LEVELS, Caller
from openskilld.errors import bad_request, nearest
from openskilld.settings.config import MAX_BUDGET
from openskilld.skill.needs import normal_os
from openskilld.skill.values import flag
from openskilld.text import UNPRINTABLE

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Key:
    """`read` raises ValueError with the rest of the sentence "`key` must ..."."""

    about: str
    type: str  # as JSON Schema names it
    read: Callable[[object], Any]


@dataclass(frozen=True, slots=True)
class Request:
    caller: Caller
    values: Mapping[str, Any]

    def get(self, key: str, default: Any = None) -> Any:
        return self.values.get(key, default)

    def require(self, key: str) -> Any:
        if key not in self.values:
            raise bad_request(f"`{key}` is required.")
        return self.values[key]


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("be text, given once")
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def boolean(value: object) -> bool:
    result = value if isinstance(value, bool) else flag(value or "true") if isinstance(value, str) else None
    if result is None:
        raise ValueError("be true or false")
    return result


def whole_number(least: int, most: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        if isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value):
            value = int(value)
        if not isinstance(value, int) or isinstance(value, bool) or value < least:
            raise ValueError(f"be a whole number, {least} or more")
        return min(value, most)

    return read


def names(value: object) -> list[str]:
    """A JSON list, a repeated query key, or one string with commas."""
    if isinstance(value, str):
        return value.split(",") if value else []
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError("be a list of names")
    return value


def _file_name(value: object) -> str:
    try:
        if isinstance(value, str) and b"\0" not in os.fsencode(value):
            return value
    except UnicodeEncodeError:
        pass
    raise ValueError("be a valid path, given once")


def absolute_path(value: object) -> str:
    if not os.path.isabs(path := _file_name(value)):
        raise ValueError("be an absolute path, such as /src/app")
    return os.path.normpath(path)


def _paths(value: object) -> tuple[str, ...]:
    if isinstance(value, list) and len(value) > 32:
        raise ValueError("hold at most 32 folders")
    return tuple(map(absolute_path, value if isinstance(value, list) else [value]))


def _seconds(value: object) -> float:
    try:
        seconds = float(value) if isinstance(value, str | int | float) else math.nan
    except (ValueError, OverflowError):
        seconds = math.nan
    if not seconds >= 0:
        raise ValueError("be a number of seconds, 0 or more")
    return seconds


def _variable_names(value: object) -> frozenset[str]:
    if any("=" in name for name in names(value)):
        raise ValueError("hold the names of variables, not their values")
    return frozenset(name.strip() for name in names(value))


def _allow(value: object) -> frozenset[str]:
    for name in names(value):
        if not name or name != name.strip() or re.search(r"[*,()]", name) or UNPRINTABLE.search(name):
            raise ValueError(
                "hold exact skill names, with no wildcards, commas, parentheses, control characters or padding; "
                f"{name[:80]!r} is not one"
            )
    return frozenset(names(value))


def _levels(value: object) -> frozenset[str]:
    if not LEVELS.issuperset(names(value)):
        raise ValueError("hold `user`, `project` or both")
    return frozenset(names(value))


CALLER_KEYS = {
    "workspace": Key("The folder that the agent works in; without it, user-level skills only", "string", absolute_path),
    "home": Key("The caller's home folder, written as `~` in paths", "string", absolute_path),
    "os": Key("The caller's operating system", "string", lambda value: normal_os(text(value))),
    "path": Key("The caller's PATH", "string", _file_name),
    "env": Key("The names of the variables that the caller has set", "array", _variable_names),
    "with_login": Key("Add the recorded login environment to `path` and `env`", "boolean", boolean),
    "profile": Key("A profile from the config", "string", text),
    "allow": Key("Only these skills, within what the profile allows", "array", _allow),
    "sources": Key("Which of `user` and `project` sources to read; both by default", "array", _levels),
    "add_dirs": Key("Further project folders", "array", _paths),
}
COMMON_KEYS = CALLER_KEYS | {
    "budget": Key("The most characters that the block may have", "integer", whole_number(0, MAX_BUDGET)),
    "format": Key("The block's format", "string", text),
    "query": Key("The user's message, to rank skills by", "string", text),
    "limit": Key("The most results to give", "integer", whole_number(1, 1_000_000)),
    "max_age": Key("Accept a check this many seconds old while the watcher has seen nothing", "number", _seconds),
}


def read_request(given: Mapping[str, object], route_keys: Mapping[str, Key]) -> Request:
    values = {}
    for name, value in given.items():
        key = route_keys.get(name) or COMMON_KEYS.get(name)
        if key is None:
            hint = nearest(name, [*route_keys, *COMMON_KEYS]) or " See /v1/openapi.json."
            raise bad_request(f"`{name[:80]}` is not a known key.{hint}")
        if value is not None:
            try:
                values[name] = key.read(value)
            except ValueError as error:
                raise bad_request(f"`{name}` must {error}.") from None
    caller = Caller(**{name: values.pop(name) for name in CALLER_KEYS if name in values})
    for name, folders in (("workspace", [caller.workspace]), ("add_dirs", caller.add_dirs)):
        for folder in folders:
            if folder and not os.path.isdir(folder):
                raise bad_request(f"`{name}` must be a folder that exists, and {folder!r} is not one.")
    return Request(caller, values)
