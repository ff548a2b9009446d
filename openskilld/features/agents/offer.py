"""What one catalog has to offer in one host: what the model may use there, and what is left for us to list."""

import os
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.stamps import Disk
from openskilld.discovery.root import USER_LEVEL
from openskilld.engine.cache import Memo, per_catalog, per_verdicts_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent
from openskilld.features.agents.marks import LayeredMarks
from openskilld.features.agents.native import NativeList, host_name, is_among
from openskilld.features.usage.importance import Importance, importance
from openskilld.pipeline.verdict import Verdict


class Offer(Struct, eq=False, dict=True):
    """Workspaces that add nothing share one."""

    winners: dict[str, Verdict]  # what is off in the host is `disabled` here
    others: list[Verdict]
    native: NativeList
    usable: list[Verdict]  # most important first
    favoured: frozenset[str]
    files: list[Verdict]  # that the host has itself
    marks: LayeredMarks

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
        return [each for each in self.usable if each.name not in copies] if copies else self.usable

    @cached_property
    def crowded_out(self) -> frozenset[str]:
        left_out = self.native.crowded_out
        return frozenset(
            name for name, copy in self.copies.items() if self.is_usable(name) and is_among(copy, left_out)
        )

    @cached_property
    def amended(self) -> list[Verdict]:
        """Listed by the host, but with a file that lost, without how to run it, or with no word of what it does."""
        copies = self.copies
        return [each for each in self.usable if each.name in copies and self.needs_us(each)] if copies else []

    def is_usable(self, name: str) -> bool:
        return name in self.winners and self.winners[name].listed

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
    return replace(catalog, winners=offer.winners, shared=Memo(), derived=Memo(), outline=Memo(), beneath=None, own={})


@per_verdicts_and_disk
def _offer(catalog: Catalog, disk: Disk, agent: Agent, native: NativeList, order: Importance) -> Offer:
    hides = native.turned_off or native.user_only
    doubtful = catalog.winners.values() if hides else catalog.where(_is_bundled)
    off = {each.name: now for each in doubtful if (now := _turned_off(each, agent, native))}
    usable = [each for each in order.ordered if each.name not in off] if off else order.ordered
    winners = catalog.winners | off if off else catalog.winners
    files, marks = native.files(catalog, disk), LayeredMarks.of(catalog, catalog.own | off)
    return Offer(winners, catalog.others, native, usable, order.favoured, files, marks)


def _is_bundled(verdict: Verdict) -> bool:
    return verdict.root.source == "bundled"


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
    return replace(off, displaced=None, _mark=0)
