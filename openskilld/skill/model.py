"""What a skill file declares."""

from collections.abc import Mapping
from typing import TypeAlias

from msgspec import Struct

from openskilld.base.text import one_line
from openskilld.skill.lures.lure import Lure

# Scalars stay text as typed: `off` is a fine name and `1.10` a fine version.
Value: TypeAlias = "str | list[Value] | dict[str, Value]"


class ParseWarning(Struct, frozen=True):
    """Something that loading forgave: syntax, which has a `line`, or the value of a `key`."""

    message: str
    line: int = 0
    key: str = ""

    def __str__(self) -> str:
        return one_line(f"line {self.line}: {self.message}" if self.line else self.message)


class Needs(Struct, frozen=True):
    """A skill's gates, with the keys that go with them."""

    os: tuple[str, ...] = ()
    bins: tuple[str, ...] = ()
    any_bins: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    config: tuple[str, ...] = ()
    other: Mapping[str, Value] = {}  # `requires` keys left for plugins' gates
    unreadable: str = ""  # a gate that is there but cannot be understood
    always: bool = False
    skill_key: str = ""
    primary_env: str = ""
    recipes: tuple[Value, ...] = ()  # `install` entries as written


NO_NEEDS = Needs()


class Skill(Struct, eq=False):
    name: str
    description: str  # on one line, `when_to_use` included
    needs: Needs
    manual_only: bool  # `disable-model-invocation`
    frontmatter: Mapping[str, Value]  # keys in lower case, with `-` for `_`
    warnings: tuple[ParseWarning, ...]
    lures: tuple[Lure, ...] = ()
