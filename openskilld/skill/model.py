"""What a skill file declares."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from openskilld.base.text import one_line
from openskilld.skill.lures.lure import Lure

# Scalars stay text as typed: `off` is a fine name and `1.10` a fine version.
if TYPE_CHECKING:
    type Value = str | list[Value] | dict[str, Value]
else:
    Value = Any  # msgspec cannot follow an alias that names itself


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


class Skill(Struct, eq=False, gc=False, omit_defaults=True):
    name: str
    description: str  # on one line, `when_to_use` included
    packed: bytes  # the frontmatter, which few callers read, and which as objects would be most of a skill's memory
    needs: Needs = NO_NEEDS
    manual_only: bool = False  # `disable-model-invocation`
    warnings: tuple[ParseWarning, ...] = ()
    lures: tuple[Lure, ...] = ()

    @property
    def frontmatter(self) -> Mapping[str, Value]:
        """Keys are in lower case, with `-` for `_`."""
        fields: dict[str, Value] = msgspec.msgpack.decode(self.packed)
        return fields
