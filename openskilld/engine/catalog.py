"""Every skill that one caller has, with its verdict. A catalog never changes; a change makes a new one."""

import hashlib
from collections import Counter
from collections.abc import Callable
from operator import attrgetter

from msgspec import Struct, field

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.names import name_key, normal_name
from openskilld.discovery.roots import Roots
from openskilld.engine.amending import Verdicts, amendable, amended_table
from openskilld.engine.cache import Memo, per_verdicts
from openskilld.engine.caller import Caller
from openskilld.engine.settings import Settings
from openskilld.pipeline.block import CallerPaths, reordered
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
    beneath: Catalog | None = None
    own: dict[str, Verdict] = {}  # the winners that the workspace adds or changes; the rest are `common`'s
    derived: Memo = field(default_factory=Memo)  # where `per_catalog` keeps its values
    outline: Memo = field(default_factory=Memo)  # and `per_outline`

    @property
    def common(self) -> Catalog:
        """The user-level skills alone, one object for every workspace."""
        return self.beneath or self

    @property
    def is_common(self) -> bool:
        """Whether the workspace adds nothing."""
        return self.shared is self.common.shared

    @property
    def ordered(self) -> list[Verdict]:
        """The skills that the model may use, most important first."""
        return _ordered(self)

    @property
    @per_verdicts
    def counts(self) -> dict[State, int]:
        found = _states(self) + Counter([verdict.state for verdict in self.others])
        return {state: found[state] for state in STATES}

    @property
    @per_verdicts
    def revision(self) -> str:
        """A hash of content, so it means the same after a restart."""
        config, profile = self.settings.config, self.profile
        shape = (config.budget, config.format, profile.budget, profile.format, profile.path_map)
        return hashlib.sha256(repr((shape, _marks(self) + _sum_of_marks(self.others))).encode()).hexdigest()[:16]

    def having(self, test: Callable[[Verdict], object]) -> dict[str, Verdict]:
        """
        The winners that pass `test`, a module's own function, in no particular order. Each verdict is tested once,
        however many workspaces and changes it goes through.
        """
        return _having(self, test)

    @per_verdicts
    def where(self, test: Callable[[Verdict], object]) -> list[Verdict]:
        """The same, in the order of their names."""
        return sorted(self.having(test).values(), key=attrgetter("name"))

    @property
    def paths(self) -> CallerPaths:
        return CallerPaths(self.caller.home or self.machine.places.home, tuple(self.profile.path_map.items()))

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


_ordered = amendable(list[Verdict]())(reordered)


@amendable(dict[str, Verdict]())
def _having(
    earlier: dict[str, Verdict], gone: Verdicts, come: Verdicts, test: Callable[[Verdict], object]
) -> dict[str, Verdict]:
    return amended_table(earlier, gone, {verdict.name: verdict for verdict in filter(test, come)})


@amendable(Counter[State]())
def _states(earlier: Counter[State], gone: Verdicts, come: Verdicts) -> Counter[State]:
    return earlier - Counter([verdict.state for verdict in gone]) + Counter([verdict.state for verdict in come])


@amendable(0)
def _marks(earlier: int, gone: Verdicts, come: Verdicts) -> int:
    return earlier - _sum_of_marks(gone) + _sum_of_marks(come)


def _sum_of_marks(verdicts: Verdicts) -> int:
    return sum([verdict.mark for verdict in verdicts])


def _names(verdict: Verdict) -> tuple[str, str]:
    return verdict.name, normal_name(verdict.file.folder_name)
