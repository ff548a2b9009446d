"""Keeps one caller's catalog current, redoing only the stages whose input changed."""

import threading
from collections.abc import Callable
from functools import partial

from openskilld.base.places import Places
from openskilld.base.stamps import Disk, Fresh
from openskilld.discovery.root import Root
from openskilld.discovery.roots import Roots, SourceContext, find_roots
from openskilld.discovery.tree import Scan, Tree
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.settings import Settings
from openskilld.pipeline.judge import Judge
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.merge import merge


class View:
    def __init__(
        self,
        caller: Caller,
        settings: Settings,
        places: Places,
        tree_of: Callable[[Root], Tree],
        on_change: Callable[[], None],
    ) -> None:
        self.caller = caller
        self.settings = settings
        self.trees: list[Tree] = []
        self._tree_of = tree_of
        self._profile = settings.config.profile(caller.profile)
        self._lock = threading.Lock()
        # Not bound methods: with no cycle, an evicted view frees its memory at once.
        self._roots = Fresh(partial(_find_roots, caller, settings, places), on_change)
        self._judge = Fresh(partial(_new_judge, caller, settings, places), on_change)
        self._inputs: list[object] = []
        self._catalog: Catalog | None = None

    @property
    def size(self) -> int:
        return len(self._catalog.winners) if self._catalog else 0

    def outdated(self) -> bool:
        """Whether a root or a binary has come or gone. Unlike a check, this looks at no skill file."""
        return self._roots.outdated() or self._judge.outdated()

    def catalog(self, since: float) -> Catalog:
        with self._lock:
            roots, judge = self._roots.get(since), self._judge.get(since)
            if self._catalog is None or self._catalog.roots is not roots:
                self.trees = [self._tree_of(root) for root in roots.present]
            scans = [tree.get(since) for tree in self.trees]
            inputs: list[object] = [roots, judge, *scans]
            if self._catalog is None or list(map(id, inputs)) != list(map(id, self._inputs)):
                self._catalog, self._inputs = self._build(roots, judge, scans), inputs
            return self._catalog

    def _build(self, roots: Roots, judge: Judge, scans: list[Scan]) -> Catalog:
        winners, others = judge.verdicts(merge([(r, scan.files) for r, scan in zip(roots.present, scans, strict=True)]))
        warnings = [*roots.warnings, *(warning for scan in scans for warning in scan.warnings)]
        return Catalog(self.caller, self.settings, self._profile, judge.machine, roots, winners, others, warnings)


def _find_roots(caller: Caller, settings: Settings, places: Places, disk: Disk) -> Roots:
    where = (caller.workspace, caller.add_dirs, settings.trusted)
    return find_roots(SourceContext(places, settings.config, *where, settings.plugins, disk), caller.sources)


def _new_judge(caller: Caller, settings: Settings, places: Places, disk: Disk) -> Judge:
    config, login = settings.config, settings.login
    path = login.path if caller.path is None else caller.path
    variables = login.names if caller.env is None else caller.env
    if caller.with_login:
        path, variables = f"{path}:{login.path}", variables | login.names
    machine = Machine(caller.os, path, login.path, variables, config.settings, places, disk)
    gates = settings.plugins.implementations("check_skill")
    return Judge(config, config.profile(caller.profile), caller.allow, machine, gates)
