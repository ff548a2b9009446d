"""The user-level skills, which every workspace has in common: merged and judged once for all who see them alike."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter, is_

from msgspec import Struct, field
from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.stamps import Disk, Fresh
from openskilld.base.turns import Turns
from openskilld.discovery.roots import Roots
from openskilld.discovery.tree import Scan, Tree
from openskilld.engine.amending import successor
from openskilld.engine.cache import Memo
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.rewording import reworded
from openskilld.engine.settings import Settings
from openskilld.pipeline.judge import Judge, Precedent
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.merge import Merged, merge
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.config import ProjectConfig
from openskilld.settings.projects import within_project
from openskilld.skill.model import NO_NEEDS

_MOST_COMPARED = 4  # other standpoints whose verdicts are looked through for an equal one
_BUILD_SECONDS = 0.05  # that one standpoint waits for another, whose verdicts will spare it most of the work
_builds = Turns(_BUILD_SECONDS)


class Edition(Struct, eq=False):
    """One state of the user-level skills, with what it was made from."""

    judge: Judge
    scans: list[Scan]
    merged: Merged
    catalog: Catalog
    made_at: float = field(default_factory=time.monotonic)


class Standpoint(Struct, frozen=True):
    """All that a verdict depends on besides the skill and the settings."""

    caller: Caller  # with no workspace, and with the login environment filled in
    project: str | None = None  # its key under `projects` in the config


def new_judge(standpoint: Standpoint, settings: Settings, places: Places, disk: Disk) -> Judge:
    caller, config = standpoint.caller, settings.config
    project = config.projects[standpoint.project] if standpoint.project else ProjectConfig()
    profile = config.profile(caller.profile if caller.profile is not None else project.profile or None)
    path, variables = caller.path or "", caller.env or frozenset()
    machine = Machine(caller.os, path, settings.login.path, variables, config.settings, places, disk)
    gates = settings.plugins.implementations("check_skill")
    return Judge(within_project(config, project), profile, caller.allow, machine, gates, settings.approvals, project)


class Common:
    """
    For one standpoint. Most differ only in what no gate asks about, such as a terminal's own variable, so equal
    verdicts are shared with the `peers`, which have the same settings.
    """

    def __init__(
        self,
        standpoint: Standpoint,
        settings: Settings,
        places: Places,
        trees: Sequence[Tree],
        peers: Callable[[], list[Common]],
        on_change: Callable[[], None],
    ) -> None:
        self.caller = standpoint.caller
        self.settings = settings
        self.trees = trees
        self.latest: Edition | None = None
        self.judge = Fresh(partial(new_judge, standpoint, settings, places), on_change)
        self._peers = peers
        self._lock = threading.Lock()

    def edition(self, since: float) -> Edition:
        with self._lock:
            judge, scans = self.judge.get(since), [tree.get(since) for tree in self.trees]
            if not (self.latest and self.latest.judge is judge and are_same(self.latest.scans, scans)):
                with _builds.turn():
                    self.latest = self._build(judge, scans)
            return self.latest

    def _build(self, judge: Judge, scans: list[Scan]) -> Edition:
        settings, roots = self.settings, tuple(tree.root for tree in self.trees)
        editions = [peer.latest for peer in self._peers() if peer.latest]
        current = [each for each in editions if are_same(each.scans, scans)]
        last = self.latest if self.latest and self.latest.judge is judge else None
        if last and not current and (edits := reworded(last.catalog, judge, roots, last.scans, scans)):
            claims = {name: (each.file, each.root) for name, each in edits.items()}
            if all(last.merged.winners[name][0].path == file.path for name, (file, _) in claims.items()):
                warnings = [warning for scan in scans for warning in scan.warnings]
                catalog = replace(last.catalog, winners=last.catalog.winners | edits, warnings=warnings)
                merged = replace(last.merged, winners=last.merged.winners | claims)
                shared = successor(last.catalog, catalog.winners, edits)
                return Edition(judge, scans, merged, replace(catalog, shared=shared, derived=Memo()))
        merged = current[0].merged if current else merge([(r, s.files) for r, s in zip(roots, scans, strict=True)])
        precedent = _precedent(judge, [*current, *filter(None, [self.latest]), *editions])
        alike = {id(each.catalog.winners): each.catalog.winners for each in (*current, *editions)}
        compared = list(alike.values())[:_MOST_COMPARED]
        winners, others = settings.plugins.supervise(lambda: judge.verdicts(merged, precedent, compared))
        for twin in (each.catalog for each in current):
            if (twin.caller.home, twin.profile, twin.winners) == (self.caller.home, judge.profile, winners):
                winners, others, shared, outline = twin.winners, twin.others, twin.shared, twin.outline
                break
        else:
            forerunner = self.latest or max(editions, key=attrgetter("made_at"), default=None)
            shared, outline = successor(forerunner.catalog if forerunner else None, winners), Memo()
        warnings = [warning for scan in scans for warning in scan.warnings]
        where = (self.caller, settings, judge.profile, judge.machine, Roots(roots, roots, ()))
        return Edition(judge, scans, merged, Catalog(*where, winners, others, warnings, shared, outline=outline))


def _precedent(judge: Judge, editions: list[Edition]) -> Precedent:
    """From the first that will do. Few verdicts turn on any one tool or variable, so the rest outlast a new one."""
    for each in editions:
        if each.judge is judge:
            return Precedent(each.catalog.winners, each.merged)
        if judge.may_follow(each.judge):
            doubtful = judge.doubts(each.judge, each.catalog.having(_is_gated))
            return Precedent(each.catalog.winners, each.merged, doubtful)
    return Precedent()


def _is_gated(verdict: Verdict) -> bool:
    return verdict.skill.needs is not NO_NEEDS


def is_current(trees: Sequence[Tree], scans: list[Scan]) -> bool:
    """Whether these are still what the last check of each tree found."""
    return are_same([tree.latest for tree in trees], scans)


def are_same(these: list[Scan], those: list[Scan]) -> bool:
    return len(these) == len(those) and all(map(is_, these, those, strict=True))
