"""Keeps the library parsed ahead of requests, and tells listeners when anything may have changed."""

import logging
import os
import threading
import time
from collections.abc import Callable

from openskilld.base.errors import OpenskilldError
from openskilld.base.stalls import SUSPECT_SECONDS, Folders, using
from openskilld.daemon.tuning import collect_garbage, give_back_memory
from openskilld.daemon.watching import Follower
from openskilld.discovery.root import USER_LEVEL
from openskilld.discovery.tree import Tree
from openskilld.engine.caller import Caller
from openskilld.engine.engine import Engine
from openskilld.engine.view import View

log = logging.getLogger("openskilld")

_SETTLE = 0.03  # lets an editor finish its save, and a new stamp become trustworthy
_GLANCED_VIEWS = 6
_BREATH = 0.008  # between the views of a long round, or requests would wait their turn at every system call
_SWEEP_SHARE = 0.001  # of one processor
_LONGEST_PAUSE = 120  # seconds between sweeps


class Reloader(threading.Thread):
    """
    Listeners run in turn after each reload, so they must not take long. One that meets a stalled folder is run again.
    One that passes `since` to the engine reuses the check that the reload has just made.
    """

    def __init__(self, engine: Engine, wanted: threading.Event) -> None:
        super().__init__(name="reloader", daemon=True)
        self.listeners: list[Callable[[], None]] = []
        self.reloads = 0
        self.since = 0.0
        self.watcher = Follower(engine.report_change)
        self._engine = engine
        self._wanted = wanted  # the engine sets it too
        self._stopping = threading.Event()
        self._sweep_at = 0.0
        self._superseded: list[View] = []  # at the last glance
        self._tidied = 0  # how many reloads there had been by then
        self._spent = 0.0  # processor time, in this round
        self._stalled: list[str] = []
        self._outdated: set[Caller] = set()  # found by a glance or a sweep, for the next reload

    def wake(self) -> None:
        self._wanted.set()

    def glance(self) -> None:
        """Looks at what no watch covers: the config, records, PATH folders and roots that may appear."""
        self._run_step(self._glance)
        earlier, self._stalled = self._stalled, self._engine.stalls.paths()
        for path in set(self._stalled).difference(earlier):
            log.warning("%s is not responding", path)
        for path in set(earlier).difference(self._stalled):
            log.info("%s responds again", path)

    def rescan(self) -> None:
        """Checks everything, and tries again the roots that could not be watched."""
        self.watcher.watcher.retry()
        self.wake()

    def run(self) -> None:
        while self._wanted.wait() and not self._stopping.wait(_SETTLE):
            self._wanted.clear()
            self._spent = 0
            for step in (self._reload, *self.listeners):
                self._run_step(step)
            # However busy the disk, background work leaves most of the processor to requests.
            self._stopping.wait(min(2.0, 3 * self._spent))

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def _run_step(self, step: Callable[[], None]) -> None:
        def timed() -> None:
            began = time.thread_time()
            step()
            self._spent += time.thread_time() - began

        try:
            self._engine.stalls.run(timed, SUSPECT_SECONDS)
        except Exception as error:
            stalled = isinstance(error, OpenskilldError) and error.code == "stalled"  # its recovery wakes us
            if not stalled and not self._stopping.is_set():
                log.exception("A background step failed; answers are not affected")

    def _glance(self) -> None:
        engine = self._engine
        engine.current_settings(time.monotonic())  # it reports its own changes
        if not self._note_outdated(self._active()) and time.monotonic() >= self._sweep_at:
            self._sweep()
        self._tidy()

    def _tidy(self) -> None:
        """Not at the reload, when the requests that take in its change need the processor."""
        collect_garbage()
        if sum(view.shed() for view in self._superseded):
            give_back_memory()
        earlier, self._tidied = self._tidied, self.reloads
        self._superseded = list(filter(View.is_superseded, self._engine.views())) if earlier != self.reloads else []

    def _note_outdated(self, views: list[View]) -> bool:
        if callers := {view.caller for view in views if self._engine.is_outdated(view)}:
            self._outdated |= callers
            self._engine.report_change()
        return bool(callers)

    def _active(self) -> list[View]:
        kept = {Caller(), *self._engine.followed}
        return [view for rank, view in enumerate(self._engine.views()) if rank < _GLANCED_VIEWS or view.caller in kept]

    def _sweep(self) -> None:
        """The safety net for changes behind links and in unwatched roots: as often as is nearly free."""
        began, now = time.thread_time(), time.monotonic()
        for tree in self._engine.trees():
            _count(tree, now)  # a tree reports its own changes
        self._note_outdated(self._engine.leading_views())
        self._sweep_at = now + min(_LONGEST_PAUSE, (time.thread_time() - began) / _SWEEP_SHARE)

    def _reload(self) -> None:
        engine, since = self._engine, time.monotonic()
        self.reloads += 1
        settings, views = engine.current_settings(since), engine.views()
        noted, self._outdated = self._outdated, set()
        outdated = [view.caller for view in views if view.settings is not settings or view.caller in noted]
        for count, caller in enumerate(dict.fromkeys((Caller(), *engine.followed, *outdated))):
            if count > _GLANCED_VIEWS:
                time.sleep(_BREATH)
            engine.refresh(caller, since)
        trees = sorted(engine.trees(), key=lambda tree: tree.root.source not in USER_LEVEL)
        counts = {tree: _count(tree, since) for tree in trees}
        using(lambda: Folders([tree.root.path for tree in trees]))
        places = engine.places
        folders = (os.path.dirname(places.config_file), places.plugins, places.data)
        self.watcher.follow(counts, folders, self._look_at_settings)
        self.since = since

    def _look_at_settings(self) -> None:
        if self._engine.settings.outdated():
            self._engine.report_change()


def _count(tree: Tree, since: float) -> int:
    using(lambda: Folders(roots=[tree.root.path]))
    return len(tree.get(since).files)
