"""What became of one skill file, for one caller."""

import hashlib
import shlex
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.settings.config import SkillConfig
from openskilld.skill.lures.lure import Lure
from openskilld.skill.model import Skill

State = Literal["ready", "blocked", "disabled", "shadowed", "invalid"]
STATES: tuple[State, ...] = ("ready", "blocked", "disabled", "shadowed", "invalid")


class Lack(Struct, frozen=True):
    """One gate that is not met. `kind` is `os`, `bins`, `any_bins`, `env`, `config`, `held` or a plugin's word."""

    kind: str
    names: tuple[str, ...]
    reason: str
    fix: str = ""

    @property
    def is_binary(self) -> bool:
        return self.kind in ("bins", "any_bins")


class Verdict(Struct, eq=False, gc=False):
    file: SkillFile
    root: Root
    name: str
    state: State
    description: str = ""
    reason: str = ""
    fix: str = ""
    lacks: tuple[Lack, ...] = ()
    pinned: bool = False
    through_exec: bool = False  # it relies on a private tool or a configured variable
    has_recipes: bool = False  # in the skill, the config or our table
    tools: tuple[str, ...] = ()  # the folders of the private tools that it relies on
    outside_allow: bool = False  # disabled only by an `allow` list, which a slash command ignores
    held: tuple[Lure, ...] = ()  # not yet approved; the skill's text must reach no model
    config_keys: tuple[str, ...] = ()  # its entries under `skills` in the config
    own: SkillConfig = SkillConfig()  # those entries as one
    variables: tuple[str, ...] = ()  # what `exec` may set from them
    displaced: Verdict | None = None  # for an untrusted winner, the trusted skill that keeps the typed command
    _mark: int = 0

    def equals(self, other: Verdict) -> bool:
        """Field by field. `==` goes by identity, which is far quicker and lets a verdict be a key."""
        return self.root is other.root and astuple(self) == astuple(replace(other, _mark=self._mark))

    @property
    def mark(self) -> int:
        """Differs whenever anything that a caller could see of this skill does. A number, so that marks add up."""
        if not self._mark:
            file, flags = self.file, (self.pinned, self.through_exec, self.root.trusted)
            seen = f"{self.name}\0{file.path}\0{file.digest}\0{self.state}\0{self.reason}\0{self.root.source}"
            digest = hashlib.sha256(f"{seen}{flags}{self.description}".encode(errors="replace")).digest()
            self._mark = int.from_bytes(digest[:11])
        return self._mark

    @property
    def skill(self) -> Skill:
        """Only for a verdict that is not `invalid`."""
        assert self.file.skill is not None
        return self.file.skill

    @property
    def listed(self) -> bool:
        """Whether the model may be told of it and use it."""
        return self.state == "ready" and not self.skill.manual_only

    @property
    def lacks_binary(self) -> bool:
        return any(lack.is_binary for lack in self.lacks)

    @property
    def exec_command(self) -> str:
        # A name is someone else's text, which must not turn into an option.
        return f"openskilld exec {'-- ' * self.name.startswith('-')}{shlex.quote(self.name)}"

    @property
    def exec_note(self) -> str:
        if not self.through_exec:
            return ""
        if self.variables:  # after `--`, the agent's own shell would expand $KEY to nothing
            return f"Run its commands as `{self.exec_command} -c 'COMMAND'`, in single quotes."
        return f"Run its commands through `{self.exec_command} --`."
