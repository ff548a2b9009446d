"""Every skill that one caller has, with its verdict. A catalog never changes; a change makes a new one."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import compress, filterfalse
from operator import is_not

from msgspec import Struct, field

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.names import name_key, normal_name
from openskilld.discovery.roots import Roots
from openskilld.engine.cache import Memo, per_outline, per_verdicts
from openskilld.engine.caller import Caller
from openskilld.engine.settings import Settings
from openskilld.pipeline.block import CallerPaths, by_importance, with_further
from openskilld.pipeline.format import Format
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.verdict import STATES, State, Verdict
from openskilld.settings.config import Profile


class Catalog(Struct, eq=False, weakref=True):
    caller: Caller
    settings: Settings
    profile: Profile
    machine: Machine
    roots: Roots
    winners: dict[str, Verdict]  # ready, blocked or disabled
    others: list[Verdict]  # shadowed or invalid
    warnings: list[str]  # about folders rather than files
    shared: Memo  # where `per_verdicts` keeps its values
    beneath: "Catalog | None" = None
    own: dict[str, Verdict] = {}  # the winners that the workspace adds or changes; the rest are `common`'s
    derived: Memo = field(default_factory=Memo)  # where `per_catalog` keeps its values
    outline: Memo = field(default_factory=Memo)  # and `per_outline`

    @property
    def common(self) -> "Catalog":
        """The user-level skills alone, one object for every workspace. Derive from it what takes a pass over all."""
        return self.beneath or self

    @property
    def is_common(self) -> bool:
        """Whether the workspace adds nothing."""
        return self.shared is self.common.shared

    @property
    @per_verdicts
    def ordered(self) -> list[Verdict]:
        """The skills that the model may use, most important first."""
        if not self.is_common and len(self.own) <= len(self.winners) // 20:
            return with_further(self.common.ordered, self._displaced, self.own)
        return list(map(self.winners.__getitem__, self.common._order() if self.is_common else self._order()))

    @per_outline
    def _order(self) -> list[str]:
        return [verdict.name for verdict in by_importance(self.winners)]

    @property
    @per_outline
    def counts(self) -> dict[State, int]:
        if self.beneath is None:
            found = Counter([verdict.state for verdict in (*self.winners.values(), *self.others)])
        else:
            found = Counter(self.common.counts)
            found.update([verdict.state for verdict in (*self.own.values(), *self.others)])
            found.subtract([verdict.state for verdict in (*self._displaced, *self.common.others)])
        return {state: found[state] for state in STATES}

    @property
    @per_verdicts
    def revision(self) -> str:
        """A hash of content, so it means the same after a restart."""
        if self.is_common:
            config, profile, winners = self.settings.config, self.profile, self.winners
            shape = repr((config.budget, config.format, profile.budget, profile.format, profile.path_map))
        else:
            shape, winners = self.common.revision, self.own
        marks = [verdict.mark for verdict in (*winners.values(), *self.others)]
        return hashlib.sha256(b"".join([shape.encode(), *marks])).hexdigest()[:16]

    @per_verdicts
    def where(self, test: Callable[[Verdict], object]) -> list[Verdict]:
        """The winners that pass `test`, a module's own function. The user's skills are tested once for all callers."""
        if self.is_common:
            return list(filter(test, self.winners.values()))
        return [each for each in self.common.where(test) if each.name not in self.own] + list(
            filter(test, self.own.values())
        )

    @property
    def _displaced(self) -> list[Verdict]:
        """The user's skills that lose to the workspace's."""
        return [self.common.winners[name] for name in self.own if name in self.common.winners]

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

    @per_verdicts
    def _aliases(self) -> dict[str, Verdict | None]:
        aliases: dict[str, Verdict | None] = {}
        for verdict in self.winners.values():
            for alias in set(map(name_key, _names(verdict))):
                aliases[alias] = None if alias in aliases else verdict
        return aliases


def changed_names(before: Mapping[str, Verdict], now: Mapping[str, Verdict]) -> list[str]:
    """Those that are new, gone or have another verdict."""
    changed = list(compress(now, map(is_not, now.values(), map(before.get, now))))
    kept = len(now) - sum(name not in before for name in changed)
    return changed + list(filterfalse(now.__contains__, before)) if kept < len(before) else changed


def _names(verdict: Verdict) -> tuple[str, str]:
    return verdict.name, normal_name(verdict.file.folder_name)
