"""The engine, the same in the daemon and in a command that runs alone: from a caller to a current catalog."""

import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterable

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.discovery.root import Root
from openskilld.discovery.tree import Tree
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.settings import LiveSettings
from openskilld.engine.view import View
from openskilld.hooks.registry import BuiltIn

MAX_VIEWS = 64
MAX_VERDICTS = 250_000  # over all views, which bounds memory when the library is large


class Engine:
    """`on_change` is called when a check finds a change, or a caller is new."""

    def __init__(self, places: Places, built_in: BuiltIn, on_change: Callable[[], None] = lambda: None) -> None:
        self.places = places
        self.settings = LiveSettings(places, built_in, self.report_change)
        self.followed: frozenset[Caller] = frozenset()
        self._on_change = on_change
        self._reported_at = 0.0
        self._lock = threading.RLock()
        self._views: OrderedDict[Caller, tuple[View, float]] = OrderedDict()
        # A tree lives as long as some view has its root, so workspaces share the user-level ones.
        self._trees: weakref.WeakValueDictionary[Root, Tree] = weakref.WeakValueDictionary()

    def catalog(self, caller: Caller, since: float | None = None, *, touch: bool = True) -> Catalog:
        """
        Holds every change that had finished by `since` (`time.monotonic`; by default now).
        Background work passes `touch=False`, so that it does not keep an idle workspace from eviction.
        """
        since = time.monotonic() if since is None else since
        settings = self.settings.get(since)
        with self._lock:
            earlier, used_at = self._views.get(caller, (None, 0.0))
            current = earlier is not None and earlier.settings is settings
            view = (
                earlier
                if earlier and current
                else View(caller, settings, self.places, self._tree_of, self.report_change)
            )
            self._views[caller] = (view, time.monotonic() if touch or not earlier else used_at)
            if touch:
                self._views.move_to_end(caller)
        # `earlier` keeps its trees alive until the new view has taken them over.
        catalog = view.catalog(since)
        if not current:
            self._evict_surplus()
            if touch:
                self._on_change()
        return catalog

    def refresh(self, caller: Caller, since: float) -> Catalog | None:
        """`catalog` for background work. A caller whose profile has left the config is forgotten."""
        try:
            return self.catalog(caller, since, touch=False)
        except OpenskilldError:
            with self._lock:
                self._views.pop(caller, None)
            return None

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

    def trees(self) -> list[Tree]:
        return list(dict.fromkeys(tree for view in self.views() for tree in view.trees))

    def evict_idle(self, seconds: float) -> None:
        with self._lock:
            for caller, (_, used_at) in list(self._views.items()):
                if time.monotonic() - used_at > seconds and self._may_evict(caller):
                    del self._views[caller]

    def _evict_surplus(self) -> None:
        with self._lock:
            verdicts = 0
            for kept, view in enumerate(self.views()):
                verdicts += view.size
                if (kept >= MAX_VIEWS or (kept > 1 and verdicts > MAX_VERDICTS)) and self._may_evict(view.caller):
                    del self._views[view.caller]

    def _may_evict(self, caller: Caller) -> bool:
        return caller != Caller() and caller not in self.followed

    def _tree_of(self, root: Root) -> Tree:
        with self._lock:
            return self._trees.setdefault(root, Tree(root, self.report_change))
