"""The engine, the same in the daemon and in a command that runs alone: from a caller to a current catalog."""

import os
import sys
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.stalls import (
    STALLED_SECONDS,
    SUSPECT_SECONDS,
    Folders,
    Stalls,
    stall_error,
    stop_if_left_behind,
    using,
)
from openskilld.discovery.parse_cache import ParseCache
from openskilld.discovery.root import Root
from openskilld.discovery.tree import Tree
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.common import Common, Standpoint
from openskilld.engine.settings import LiveSettings, Settings
from openskilld.engine.view import View, project_folders
from openskilld.hooks.registry import BuiltIn

MAX_VIEWS = 256
MAX_VIEW_BYTES = 96 * 2**20  # over all views, apart from the user-level skills themselves
_WEIGH_SECONDS = 1  # between passes over all views, while none is new or has grown


class Engine:
    """`on_change` is called when a check finds a change, or a caller is new."""

    def __init__(self, places: Places, built_in: BuiltIn, on_change: Callable[[], None] = lambda: None) -> None:
        self.places = places
        self.settings = LiveSettings(places, built_in, self.report_change)
        self.stalls = Stalls(self.report_change)
        self.followed: frozenset[Caller] = frozenset()
        self._on_change = on_change
        self._reported_at = self._weighed_at = 0.0
        self._own_folders = Folders((os.path.dirname(places.config_file), places.data))
        self._lock = threading.RLock()
        self._views: OrderedDict[Caller, tuple[View, float]] = OrderedDict()
        # These live as long as some view has them, which is how views share them.
        self._trees: weakref.WeakValueDictionary[Root, Tree] = weakref.WeakValueDictionary()
        self._commons: weakref.WeakValueDictionary[object, Common] = weakref.WeakValueDictionary()

    def catalog(self, caller: Caller, since: float | None = None, *, touch: bool = True) -> Catalog:
        """
        Holds every change that had finished by `since` (`time.monotonic`; by default now).
        Background work passes `touch=False`, so that it does not keep an idle workspace from eviction.
        """
        since = time.monotonic() if since is None else since
        patience = STALLED_SECONDS if touch else SUSPECT_SECONDS
        settings = self.current_settings(since, patience)
        with self._lock:
            earlier, used_at = self._views.get(caller, (None, 0.0))
            if earlier:
                self._enter(earlier.own_folders, patience)
            stalled = self.stalls.paths()
            view = earlier if earlier and earlier.suits(settings, stalled) else View(caller, settings, self, stalled)
            self._views[caller] = (view, time.monotonic() if touch or not earlier else used_at)
            if touch:
                self._views.move_to_end(caller)
        self._enter(view.own_folders if touch else view.folders, patience)
        using(view.folders)
        # `earlier` keeps its trees alive until the new view has taken them over.
        before, size, catalog = view.latest, view.size, view.catalog(since)
        if catalog is not before and (
            view is not earlier or view.size > size or self._weighed_at < since - _WEIGH_SECONDS
        ):
            self._evict_surplus()
        if touch:
            if view is not earlier:
                self._on_change()
            stop_if_left_behind()
        return catalog

    def current_settings(self, since: float, patience: float = SUSPECT_SECONDS) -> Settings:
        self._enter(lambda: self._own_folders, patience)
        return self.settings.get(since)

    def approach(self, given: Mapping[str, object]) -> None:
        """Comes before a request's keys are checked, which is the first look at its folders."""

        def folders() -> Folders:
            added = given.get("add_dirs")
            named = (given.get("workspace"), *(added[:100] if isinstance(added, list) else [added]))
            return project_folders([os.path.normpath(each) for each in named if isinstance(each, str)])

        self._enter(folders, STALLED_SECONDS)

    def _enter(self, folders: Callable[[], Folders], patience: float) -> None:
        if (stalled := self.stalls.paths(patience)) and (stuck := folders().among(stalled)):
            raise stall_error(stuck[0])
        using(folders)

    def refresh(self, caller: Caller, since: float) -> Catalog | None:
        """`catalog` for background work. None if a folder has stalled, or the caller's profile has left the config."""
        try:
            return self.stalls.run(partial(self.catalog, caller, since, touch=False), SUSPECT_SECONDS)
        except OpenskilldError as error:
            if error.code != "stalled":
                with self._lock:
                    self._views.pop(caller, None)
            return None

    def knows(self, caller: Caller) -> bool:
        return caller in self._views

    def since(self, now: float, max_age: float) -> float:
        """The oldest check that a caller who accepts `max_age` may be given."""
        return min(now, max(now - max_age, self._reported_at))

    def report_change(self) -> None:
        """Something has changed on disk, so no earlier check may be reused, whatever `max_age` allows."""
        self._reported_at = time.monotonic()
        self._on_change()

    def follow(self, callers: Iterable[Caller]) -> None:
        """Keeps these callers, who wait for events, from eviction."""
        self.followed = frozenset(callers)
        self._on_change()

    def views(self) -> list[View]:
        """Most recently used first."""
        with self._lock:
            return [view for view, _ in reversed(self._views.values())]

    def leading_views(self) -> list[View]:
        """The latest in each workspace. The others there differ in PATH and the like, and catch up when they ask."""
        leading: dict[object, View] = {}
        for view in self.views():
            leading.setdefault((view.caller.workspace, view.caller.add_dirs, view.caller.sources), view)
        return list(leading.values())

    def trees(self) -> list[Tree]:
        """Those that can be looked at without running into a stall."""
        trees, views = dict[Tree, None](), self.leading_views()
        if suspect := self.stalls.paths(SUSPECT_SECONDS):
            views = [view for view in views if not view.own_folders().among(suspect)]
        for view in views:
            trees.update(dict.fromkeys(view.trees))
        return [tree for tree in trees if not (suspect and Folders(roots=[tree.root.path]).among(suspect))]

    def is_outdated(self, view: View) -> bool:
        """Whether a `refresh` would find something new, short of looking at skill files."""
        if (suspect := self.stalls.paths(SUSPECT_SECONDS)) and view.own_folders().among(suspect):
            return False
        if not view.suits(view.settings, self.stalls.paths()):
            return True
        using(view.folders)
        return not (suspect and view.folders().among(suspect)) and view.outdated()

    def evict_idle(self, seconds: float) -> None:
        with self._lock:
            for caller, (_, used_at) in list(self._views.items()):
                if time.monotonic() - used_at > seconds and self._may_evict(caller):
                    del self._views[caller]

    def _evict_surplus(self) -> None:
        with self._lock:
            size, tables, self._weighed_at = 0, set(), time.monotonic()
            for kept, view in enumerate(self.views()):
                size += view.size
                # An idle view holds on to an earlier state of the user's skills; many may hold the same one.
                latest = view.latest  # once, since the reloader may take it away
                for catalog, weight in ((latest.common, 4), (latest, 1)) if latest else ():
                    if id(catalog.winners) not in tables:
                        tables.add(id(catalog.winners))
                        size += weight * sys.getsizeof(catalog.winners)
                if (kept >= MAX_VIEWS or (kept > 1 and size > MAX_VIEW_BYTES)) and self._may_evict(view.caller):
                    del self._views[view.caller]

    def _may_evict(self, caller: Caller) -> bool:
        return caller != Caller() and caller not in self.followed

    def tree(self, root: Root) -> Tree:
        with self._lock:
            if not (tree := self._trees.get(root)):
                tree = self._trees[root] = Tree(root, self.report_change, ParseCache(self.places.state, root))
            return tree

    def common(self, standpoint: Standpoint, settings: Settings, roots: tuple[Root, ...]) -> Common:
        # A `Common` keeps its settings alive, so their id is not reused while it is here.
        with self._lock:
            if not (common := self._commons.get(key := (standpoint, id(settings), settings.plugins.epoch, roots))):
                trees, peers = list(map(self.tree, roots)), partial(self._commons_with, settings)
                common = self._commons[key] = Common(
                    standpoint, settings, self.places, trees, peers, self.report_change
                )
            return common

    def _commons_with(self, settings: Settings) -> list[Common]:
        with self._lock:
            return [common for common in self._commons.values() if common.settings is settings]
