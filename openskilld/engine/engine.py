"""The engine, the same in the daemon and in a command that runs alone: from a caller to a current catalog."""

import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.view import View
from openskilld.errors import OpenskilldError
from openskilld.library.root import Root
from openskilld.library.tree import Tree
from openskilld.settings.live import LiveSettings
from openskilld.settings.places import Places

T = TypeVar("T")

MAX_VIEWS = 64
MAX_VERDICTS = 250_000  # over all views, which bounds memory when the library is large


class Engine:
    def __init__(self, places: Places | None = None) -> None:
        self.places = places or Places.of_user()
        self.settings = LiveSettings(self.places, self._found_change)
        self.reported_at = 0.0  # when the watcher last saw anything change
        # The daemon fills these in. A command that runs alone leaves them as they are.
        self.is_daemon = False
        self.on_change: Callable[[], None] = lambda: None  # a check found a change, or a caller is new
        self.followed: frozenset[Caller] = frozenset()  # with an open event stream
        self.health: dict[str, Callable[[], object]] = {}  # further keys for `/v1/status`
        self._lock = threading.RLock()
        self._views: OrderedDict[Caller, tuple[View, float]] = OrderedDict()
        # A tree lives as long as some view has its root, so workspaces share the user-level ones.
        self._trees: weakref.WeakValueDictionary[Root, Tree] = weakref.WeakValueDictionary()
        self._parts: dict[Callable[[Engine], Any], Any] = {}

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
                else View(caller, settings, self.places, self._tree_of, self._found_change)
            )
            self._views[caller] = (view, time.monotonic() if touch or not earlier else used_at)
            if touch:
                self._views.move_to_end(caller)
        # `earlier` keeps its trees alive until the new view has taken them over.
        catalog = view.catalog(since)
        if not current:
            self._evict_surplus()
            if touch:
                self.on_change()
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
        return min(now, max(now - max_age, self.reported_at))

    def part(self, make: Callable[["Engine"], T]) -> T:
        """The engine's one instance of something long-lived, such as the search index, made on first use."""
        with self._lock:
            if make not in self._parts:
                self._parts[make] = make(self)
            part: T = self._parts[make]
        return part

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
            return self._trees.setdefault(root, Tree(root, self._found_change))

    def _found_change(self) -> None:
        # What one request has seen, a later one with `max_age` must not miss.
        self.reported_at = time.monotonic()
        self.on_change()
