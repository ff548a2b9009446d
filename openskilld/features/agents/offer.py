"""What one catalog has to offer in one host: what the model may use there, and what is left for us to list."""

import hashlib
import os
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.stamps import Disk
from openskilld.discovery.root import USER_LEVEL
from openskilld.engine.cache import Memo, per_catalog, per_verdicts, per_verdicts_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.native import NativeList, host_name, is_among
from openskilld.features.usage.importance import Importance, importance
from openskilld.pipeline.verdict import Verdict

WAITING = ""  # the mark of a blocked skill


class Offer(Struct, eq=False, dict=True):
    """Workspaces that add nothing share one."""

    winners: dict[str, Verdict]  # what is off in the host is `disabled` here
    others: list[Verdict]
    native: NativeList
    usable: dict[str, Verdict]  # most important first
    favoured: frozenset[str]
    files: list[Verdict]  # that the host has itself
    common_marks: tuple[dict[str, str], str]  # those of the user-level skills alone, and their hash
    differing: dict[str, Verdict]  # the winners that are not those

    @cached_property
    def copies(self) -> dict[str, Verdict]:
        """For each name that the host's own list answers for, its file: the winner where it has that one."""
        native = self.native
        return {each.name: each for each in self.files if not is_among(each, native.withheld)} if native.shown else {}

    @cached_property
    def launchable(self) -> dict[str, Verdict]:
        """The file that the host would load for a name. It prefers the user's to a project's, and a folder's name."""
        files = sorted(self.files, key=lambda each: (not each.root.commands, each.root.source in USER_LEVEL))
        return {each.name: each for each in files} | {host_name(each): each for each in files}

    @cached_property
    def by_path(self) -> dict[str, Verdict]:
        """Each skill by its file, and by its folder where it has one to itself."""
        verdicts = [each for each in (*self.others, *self.winners.values()) if each.file.skill]
        verdicts += [each.displaced for each in verdicts if each.displaced]
        files = {path: each for each in verdicts for path in (each.file.real_path, each.file.path)}
        return {os.path.dirname(path): each for path, each in files.items() if not each.root.commands} | files

    @cached_property
    def unlisted(self) -> list[Verdict]:
        copies = self.copies
        return [each for name, each in self.usable.items() if name not in copies] if copies else [*self.usable.values()]

    @cached_property
    def crowded_out(self) -> frozenset[str]:
        left_out = self.native.crowded_out
        return frozenset(name for name, copy in self.copies.items() if name in self.usable and is_among(copy, left_out))

    @cached_property
    def amended(self) -> list[Verdict]:
        """Listed by the host, but with a file that lost, without how to run it, or with no word of what it does."""
        copies = self.copies
        usable = self.usable.items() if copies else ()
        return [verdict for name, verdict in usable if name in copies and self.needs_us(verdict)]

    @property
    def marks(self) -> dict[str, str]:
        """For each name, something that differs whenever its entry would. An edit to a body is no news."""
        marks = self.common_marks[0] | _marks(self.differing)
        for name in self.differing.keys() - _marks(self.differing):
            marks.pop(name, None)
        return marks

    @cached_property
    def key(self) -> str:
        return _short_hash(repr((self.common_marks[1], [*self.differing], _marks(self.differing))), 12)

    def needs_us(self, verdict: Verdict) -> bool:
        copy = self.copies.get(verdict.name)
        lacks_note = verdict.through_exec and not self.native.reports_loads
        if copy is None or copy.file.digest != verdict.file.digest or lacks_note:
            return True
        matters = self.native.cuts_blindly and (verdict.pinned or verdict.name in self.favoured)
        return matters and (is_among(copy, self.native.named) or is_among(copy, self.native.crowded_out))


def offer_in(agent: Agent, folder: str, catalog: Catalog) -> Offer:
    return _offer(catalog, agent, agent.native(folder, catalog), importance(catalog))


@per_catalog
def as_offered(catalog: Catalog, offer: Offer) -> Catalog | None:
    """The catalog with the offer's verdicts, or None if they are its own. Keeping that would keep it alive."""
    if offer.winners is catalog.winners or offer.winners == catalog.winners:
        return None
    return replace(catalog, winners=offer.winners, shared=Memo(), derived=Memo(), beneath=None, own={})


@per_verdicts_and_disk
def _offer(catalog: Catalog, disk: Disk, agent: Agent, native: NativeList, order: Importance) -> Offer:
    hides = native.turned_off or native.user_only
    doubtful = catalog.winners.values() if hides else catalog.where(_is_bundled)
    off = {each.name: now for each in doubtful if (now := _turned_off(each, agent, native))}
    usable = {each.name: each for each in order.ordered if each.name not in off}
    winners = catalog.winners | off if off else catalog.winners
    files, marks = native.files(catalog, disk), _common_marks(catalog.common)
    return Offer(winners, catalog.others, native, usable, order.favoured, files, marks, catalog.own | off)


def _is_bundled(verdict: Verdict) -> bool:
    return verdict.root.source == "bundled"


@per_verdicts
def _common_marks(common: Catalog) -> tuple[dict[str, str], str]:
    marks = _marks(common.winners)
    return marks, _short_hash("\0".join([*marks, *marks.values()]), 12)


def _marks(winners: dict[str, Verdict]) -> dict[str, str]:
    return {
        name: _short_hash(f"{each.file.path}\0{each.description}\0{each.through_exec}", 4) if each.listed else WAITING
        for name, each in winners.items()
        if each.listed or each.state == "blocked"
    }


def _turned_off(verdict: Verdict, agent: Agent, native: NativeList) -> Verdict | None:
    if verdict.state == "disabled" and not verdict.outside_allow:
        return None
    root, fix = verdict.root, f"turn it on in {agent.title}"
    if root.source == "bundled" and root.prefix not in ("", agent.name):
        reason, fix, keeps_command = f"it ships with {root.prefix}, and only that agent gets it", "", False
    elif is_among(verdict, native.turned_off):
        reason, keeps_command = f"turned off in {agent.title}", False
    elif is_among(verdict, native.user_only) and verdict.listed:
        reason, keeps_command = f"hidden from the model in {agent.title}", True
    else:
        return None
    off = replace(verdict, state="disabled", reason=reason, fix=fix, outside_allow=keeps_command)
    return replace(off, displaced=None, _mark=b"")


def _short_hash(text: str, size: int) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()
