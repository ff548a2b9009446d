"""Every skill that one caller has, with its verdict. A catalog never changes; a change makes a new one."""

import hashlib
from collections import Counter
from collections.abc import Hashable

from msgspec import Struct

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.names import name_key, normal_name
from openskilld.discovery.roots import Roots
from openskilld.engine.cache import Derived, per_catalog
from openskilld.engine.caller import Caller
from openskilld.engine.settings import Settings
from openskilld.pipeline.block import CallerPaths, by_importance
from openskilld.pipeline.format import Format
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.verdict import STATES, State, Verdict
from openskilld.settings.config import Profile


class Catalog(Struct, eq=False):
    caller: Caller
    settings: Settings
    profile: Profile
    machine: Machine
    roots: Roots
    winners: dict[str, Verdict]  # ready, blocked or disabled
    others: list[Verdict]  # shadowed or invalid
    warnings: list[str]  # about folders rather than files
    derived: dict[object, dict[Hashable, Derived]] = {}  # where `per_catalog` keeps its values

    @property
    @per_catalog
    def ordered(self) -> list[Verdict]:
        """The skills that the model may use, most important first."""
        return by_importance(self.winners)

    @property
    @per_catalog
    def counts(self) -> dict[State, int]:
        found = Counter([verdict.state for verdict in (*self.winners.values(), *self.others)])
        return {state: found[state] for state in STATES}

    @property
    @per_catalog
    def revision(self) -> str:
        """A hash of content, so it means the same after a restart."""
        config, profile = self.settings.config, self.profile
        shape = repr((config.budget, config.format, profile.budget, profile.format, profile.path_map))
        marks = [verdict.mark for verdict in (*self.winners.values(), *self.others)]
        return hashlib.sha256(b"".join([shape.encode(), *marks])).hexdigest()[:16]

    @property
    def paths(self) -> CallerPaths:
        return CallerPaths(self.caller.home or self.machine.places.home, self.profile.path_map)

    def budget(self, asked: int | None = None) -> int:
        return next(each for each in (asked, self.profile.budget, self.settings.config.budget) if each is not None)

    def format(self, asked: str | None = None) -> Format:
        name = asked or self.profile.format or self.settings.config.format
        formats: dict[str, Format] = self.settings.plugins.registered("register_formats")
        if name not in formats:
            where, hint = "" if asked else ", as the config asks", nearest(name, formats)
            message = f"There is no `format` named {name!r}{where}.{hint} Known: {', '.join(sorted(formats))}."
            raise OpenskilldError("unknown_format", message, 400 if asked else 500)
        return formats[name]

    def lookup(self, name: str) -> Verdict | None:
        """By name; else by folder or in another spelling, where that means only one skill."""
        if (name := normal_name(name)) in self.winners:
            return self.winners[name]
        aliases = self._aliases()
        return aliases.get(name_key(name)) or next((each for each in self.others if name in _names(each)), None)

    def find(self, name: str) -> Verdict:
        if verdict := self.lookup(name):
            return verdict
        hint = nearest(name, self.winners) or " Run `openskilld list` to see every skill."
        raise OpenskilldError("unknown_skill", f"There is no skill named {name!r}.{hint}", 404)

    @per_catalog
    def _aliases(self) -> dict[str, Verdict | None]:
        aliases: dict[str, Verdict | None] = {}
        for verdict in self.winners.values():
            for alias in set(map(name_key, _names(verdict))):
                aliases[alias] = None if alias in aliases else verdict
        return aliases


def _names(verdict: Verdict) -> tuple[str, str]:
    return verdict.name, normal_name(verdict.file.folder_name)
