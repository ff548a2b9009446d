"""Who is asking, and how each of those keys is read. Gates are judged for the caller, not for the daemon."""

import contextlib
import os
import re
import sys
from typing import Annotated

from msgspec import Struct

from openskilld.base.text import UNPRINTABLE
from openskilld.base.validation import about, text
from openskilld.skill.needs import normal_os
from openskilld.skill.values import flag

LEVELS = frozenset(("user", "project"))
_MOST_FOLDERS = 32


def boolean(value: object) -> bool:
    result = value if isinstance(value, bool) else flag(value or "true") if isinstance(value, str) else None
    if result is None:
        raise ValueError("be true or false")
    return result


def absolute_path(value: object) -> str:
    if not os.path.isabs(path := _file_name(value)):
        raise ValueError("be an absolute path, such as /src/app")
    return os.path.normpath(path)


def _names(value: object) -> frozenset[str]:
    """A JSON list, a repeated query key, or one string with commas."""
    if isinstance(value, str):
        return frozenset(value.split(",") if value else ())
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError("be a list of names")
    return frozenset(value)


def _file_name(value: object) -> str:
    with contextlib.suppress(UnicodeEncodeError):
        if isinstance(value, str) and b"\0" not in os.fsencode(value):
            return value
    raise ValueError("be a valid path, given once")


def _folder(value: object) -> str:
    if not os.path.isdir(path := absolute_path(value)):
        raise ValueError(f"be a folder that exists, and {path!r} is not one")
    return path


def _folders(value: object) -> tuple[str, ...]:
    if isinstance(value, list) and len(value) > _MOST_FOLDERS:
        raise ValueError(f"hold at most {_MOST_FOLDERS} folders")
    return tuple(map(_folder, value if isinstance(value, list) else [value]))


def _variable_names(value: object) -> frozenset[str]:
    if any("=" in name for name in _names(value)):
        raise ValueError("hold the names of variables, not their values")
    return frozenset(name.strip() for name in _names(value))


def _allow(value: object) -> frozenset[str]:
    for name in _names(value):
        if not name or name != name.strip() or re.search(r"[*,()]", name) or UNPRINTABLE.search(name):
            raise ValueError(
                "hold exact skill names, with no wildcards, commas, parentheses, control characters or padding; "
                f"{name[:80]!r} is not one"
            )
    return _names(value)


def _levels(value: object) -> frozenset[str]:
    if not LEVELS.issuperset(levels := _names(value)):
        raise ValueError("hold `user`, `project` or both")
    return levels


class Caller(Struct, frozen=True, cache_hash=True):
    """Where `path` or `env` is None, the recorded login environment stands in. `home` never chooses roots."""

    workspace: Annotated[str | None, _folder, about("Where the agent works; without it, user-level skills only")] = None
    home: Annotated[str | None, absolute_path, about("The caller's home folder, written as `~` in paths")] = None
    os: Annotated[str, lambda value: normal_os(text(value)), about("The caller's operating system")] = sys.platform
    path: Annotated[str | None, _file_name, about("The caller's PATH")] = None
    env: Annotated[frozenset[str] | None, _variable_names, about("The names of the caller's variables")] = None
    with_login: Annotated[bool, boolean, about("Add the recorded login environment to `path` and `env`")] = False
    profile: Annotated[str | None, text, about("A profile from the config")] = None
    allow: Annotated[frozenset[str] | None, _allow, about("Only these skills, within what the profile allows")] = None
    sources: Annotated[frozenset[str], _levels, about("Which of `user` and `project` sources to read")] = LEVELS
    add_dirs: Annotated[tuple[str, ...], _folders, about("Further project folders")] = ()
