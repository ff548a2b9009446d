"""Who is asking. Gates are judged for the caller, not for the daemon."""

import sys
from dataclasses import dataclass

LEVELS = frozenset(("user", "project"))


@dataclass(frozen=True, slots=True)
class Caller:
    """Where `path` or `env` is None, the recorded login environment stands in."""

    workspace: str | None = None
    home: str | None = None  # only says which paths to write with `~`; it never chooses roots
    os: str = sys.platform
    path: str | None = None
    env: frozenset[str] | None = None
    with_login: bool = False  # `path` and `env` add to the recorded ones, for a host that strips its environment
    profile: str | None = None
    allow: frozenset[str] | None = None
    sources: frozenset[str] = LEVELS
    add_dirs: tuple[str, ...] = ()
