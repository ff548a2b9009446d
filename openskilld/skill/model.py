"""What a skill file declares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

# Scalars stay text as typed: `off` is a fine name and `1.10` a fine version.
Value: TypeAlias = "str | list[Value] | dict[str, Value]"


class Unreadable(Exception):
    """A file cannot be loaded. `line` counts from 1, and is 0 when no one line is at fault."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line


@dataclass(frozen=True, slots=True)
class Needs:
    """A skill's gates, with the keys that go with them."""

    os: tuple[str, ...] = ()
    bins: tuple[str, ...] = ()
    any_bins: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    config: tuple[str, ...] = ()
    other: Mapping[str, Value] = field(default_factory=dict)  # `requires` keys left for plugins' gates
    unreadable: str = ""  # a gate that is there but cannot be understood
    always: bool = False
    skill_key: str = ""
    primary_env: str = ""
    recipes: tuple[Value, ...] = ()  # `install` entries as written


NO_NEEDS = Needs()


@dataclass(slots=True, eq=False)
class Skill:
    name: str
    description: str  # on one line, `when_to_use` included
    needs: Needs
    manual_only: bool  # `disable-model-invocation`
    frontmatter: Mapping[str, Value]  # keys in lower case, with `-` for `_`
    warnings: tuple[str, ...]
