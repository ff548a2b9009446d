"""Keeps one caller's catalog current: the user-level skills that it has in common with others, then its own."""

import os
import threading
from collections.abc import Sequence
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.stalls import Folders
from openskilld.base.stamps import Disk, Fresh
from openskilld.discovery.root import AGENT_FOLDERS, USER_LEVEL, Root
from openskilld.discovery.roots import Roots, SourceContext, find_roots
from openskilld.discovery.tree import Scan, Tree
from openskilld.engine.amending import FEW_CHANGES, successor
from openskilld.engine.cache import Memo
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.common import Common, Edition, Standpoint, are_same, is_current, new_judge
from openskilld.engine.overlay import laid_over, overlay
from openskilld.engine.rewording import reworded
from openskilld.engine.settings import Settings
from openskilld.pipeline.judge import Judge
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.projects import project_key

_BYTES_A_FILE = 2000  # a parsed skill with its stamp and verdict


class Pool(Protocol):
    """Hands out what views share."""

    places: Places

    def tree(self, root: Root) -> Tree: ...
    def common(self, standpoint: Standpoint, settings: Settings, roots: tuple[Root, ...]) -> Common: ...
    def report_change(self) -> None: ...


def project_folders(workspaces: Sequence[str]) -> Folders:
    """What is read in any workspace, as far as can be said without looking."""
    below = ("skills", ".claude/commands", *AGENT_FOLDERS)
    return Folders(workspaces, [os.path.join(folder, each) for folder in workspaces for each in below])


class View:
    """It goes round those of the `stalled` paths that are in PATH or in a user-level root."""

    def __init__(self, caller: Caller, settings: Settings, pool: Pool, stalled: Sequence[str]) -> None:
        self.caller = caller
        self.settings = settings
        self.trees: list[Tree] = []
        self.size = self._least_size = 20_000 + 2 * len(
            repr(caller)
        )  # bytes, apart from what is shared with other views
        self.latest: Catalog | None = None
        self.own: dict[str, Verdict] = {}  # the latest catalog's, which outlast it
        self._pool, self._stalled = pool, tuple(stalled)
        settings.config.profile(caller.profile)  # an unknown one raises before the view is kept
        self._epoch = settings.plugins.epoch
        self._environment, self._off_path = _environment(caller, settings, stalled)
        self._lock = threading.Lock()
        # Not bound methods: with no cycle, an evicted view frees its memory at once.
        self._roots = Fresh(partial(_find_roots, caller, settings, pool.places, self._stalled), pool.report_change)
        self._project = Fresh(
            partial(project_key, settings.config, caller.workspace, pool.places.home), pool.report_change
        )
        self._standpoint = Standpoint(self._environment)
        self._judge = self._new_judge()
        self.roots: Roots | None = None
        self._common: Common | None = None
        self._own_trees: list[Tree] = []
        # With `roots`, what the latest catalog was made from.
        self._edition: Edition | None = None
        self._scans: list[Scan] = []
        self._judged_by: Judge | None = None

    def own_folders(self) -> Folders:
        """Those without which this caller cannot be answered."""
        places, roots = project_folders([*filter(None, [self.caller.workspace]), *self.caller.add_dirs])
        return Folders(places, [*roots, *(tree.root.path for tree in self._own_trees)])

    def folders(self) -> Folders:
        """All that a check may touch."""
        places, roots = self.own_folders()
        path = [folder for folder in (self._environment.path or "").split(":") if folder.startswith("/")]
        if self.roots:
            found = [root.path for root in self.roots.searched]
        else:
            home, extra = self._pool.places.home, self.settings.config.sources.extra
            usual = [*extra, *project_folders([home]).roots, f"{home}/.openclaw/skills"]
            found = [root for root in usual if not Folders(roots=[root]).among(self._stalled)]
        return Folders([*places, *path], [*roots, *found])

    def suits(self, settings: Settings, stalled: Sequence[str]) -> bool:
        """Whether it was made for these, as far as they concern it."""
        avoided = (*self._off_path, *(self.roots.stalled if self.roots else ()))
        return (
            self.settings is settings
            and self._epoch == settings.plugins.epoch
            and all(path in stalled for path in avoided)
            and not (stalled and self.folders().among(stalled))
            and (self.roots is not None or self._stalled == tuple(stalled))
        )

    def outdated(self) -> bool:
        """Whether a root or a binary has come or gone. Unlike a check, this looks at no skill file."""
        if self._common and self._common.judge.outdated():
            return True
        return self._roots.outdated() or self._project.outdated() or self._judge.outdated()

    def stamps(self) -> list[dict[str, int]]:
        """All that the latest catalog rests on, apart from the settings."""
        own = [self._roots.stamps, self._project.stamps, self._judge.stamps]
        return [*own, self._common.judge.stamps if self._common else {}, *(tree.stamps for tree in self.trees)]

    def is_behind(self) -> bool:
        """Whether a check for someone else has found a change among this caller's own skills. It does no I/O."""
        return not is_current(self._own_trees, self._scans)

    def is_superseded(self) -> bool:
        """Whether it holds a catalog of user-level skills that have since changed. It does no I/O."""
        common, edition = self._common, self._edition
        return bool(common and edition and not is_current(common.trees, edition.scans))

    def shed(self) -> bool:
        """Lets go of a catalog that will not be served again, without the work of making the next. True if it did."""
        if not (self.latest and self._lock.acquire(blocking=False)):
            return False
        if superseded := self.is_superseded():
            self.latest, self._edition = None, None
        self._lock.release()
        return superseded

    def catalog(self, since: float) -> Catalog:
        with self._lock:
            roots, project = self._roots.get(since), self._project.get(since)
            if moved := project != self._standpoint.project:
                self._standpoint = Standpoint(self._environment, project)
                self._judge = self._new_judge()
            judge = self._judge.get(since)
            earlier = self._common  # kept until the next has taken over its verdicts
            if self._common is None or self.roots is not roots or moved:
                user_level = tuple(root for root in roots.present if root.source in USER_LEVEL)
                self._common = self._pool.common(self._standpoint, self.settings, user_level)
                self._own_trees = [self._pool.tree(root) for root in roots.present if root.source not in USER_LEVEL]
                self.roots, self.trees = roots, [*self._common.trees, *self._own_trees]
            # Its own first: a stalled workspace is then never met with a shared lock in hand.
            scans = [tree.get(since) for tree in self._own_trees]
            edition = self._common.edition(since)
            del earlier
            stands = edition is self._edition and judge is self._judged_by and are_same(scans, self._scans)
            if not (stands and self.latest and self.latest.roots is roots):
                self.latest = self._build(roots, judge, edition, scans)
                self._edition, self._scans, self.own, self._judged_by = edition, scans, self.latest.own, judge
            return self.latest

    def _new_judge(self) -> Fresh[Judge]:
        return Fresh(partial(new_judge, self._standpoint, self.settings, self._pool.places), self._pool.report_change)

    def _build(self, roots: Roots, judge: Judge, edition: Edition, scans: list[Scan]) -> Catalog:
        common = edition.catalog
        warnings = [*roots.warnings, *common.warnings, *(warning for scan in scans for warning in scan.warnings)]
        warnings += [f"{path} is not responding, so the tools there count as missing." for path in self._off_path]
        where = (self.caller, self.settings, judge.profile, judge.machine, roots)
        files = [(tree.root, scan.files) for tree, scan in zip(self._own_trees, scans, strict=True) if scan.files]
        self.size = self._least_size + _BYTES_A_FILE * sum(len(scan.files) for scan in scans)
        last, edits = self.latest, None
        if last and last.roots is roots and last.machine is judge.machine and last.common.outline is common.outline:
            edits = reworded(last, judge, [tree.root for tree in self._own_trees], self._scans, scans)
        # An edit to the user's own skills, which the workspace's may have displaced, needs the overlay again.
        changed = None
        if last and edits and last.common is common and edits.keys() <= last.own.keys():
            own, others, changed = last.own | edits, last.others, edits
        elif files:
            own, others = overlay(edition, files, judge, self.own if self._judged_by is judge else {})
        else:
            own, others = {}, common.others
        outline = last.outline if last and edits is not None and (changed or own.keys() == last.own.keys()) else Memo()
        plain = Catalog(*where, common.winners, common.others, warnings, common.shared, common, outline=outline)
        # A few skills of its own are as quickly taken from the user's as from its last catalog.
        memo_for = partial(successor, last if len(own) > FEW_CHANGES else None, changed=changed)
        return laid_over(plain, files, own, others, memo_for) if files else plain


def _environment(caller: Caller, settings: Settings, stalled: Sequence[str]) -> tuple[Caller, list[str]]:
    """The caller as gates see it, and the stalled paths that were taken out of its PATH."""
    login = settings.login
    path = login.path if caller.path is None else caller.path
    variables = login.names if caller.env is None else caller.env
    if caller.with_login:
        path, variables = f"{path}:{login.path}", variables | login.names
    if avoided := Folders(path.split(":")).among(stalled):
        path = ":".join(folder for folder in path.split(":") if not Folders([folder]).among(avoided))
    return replace(caller, workspace=None, add_dirs=(), path=path, env=variables, with_login=False), avoided


def _find_roots(caller: Caller, settings: Settings, places: Places, stalled: tuple[str, ...], disk: Disk) -> Roots:
    where = (caller.workspace, caller.add_dirs, settings.trusted)
    context = SourceContext(places, settings.config, *where, settings.plugins, disk, stalled=stalled)
    return find_roots(context, caller.sources)
