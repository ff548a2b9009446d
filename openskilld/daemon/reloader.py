"""Keeps the library parsed ahead of requests, and tells listeners when anything may have changed."""

import logging
import threading
import time
from collections.abc import Callable

from openskilld.caller import Caller
from openskilld.daemon.watcher import Watcher
from openskilld.engine import Engine
from openskilld.library.root import USER_LEVEL

log = logging.getLogger("openskilld")

_SETTLE = 0.03  # lets an editor finish its save, and a new stamp become trustworthy


class Reloader(threading.Thread):
    """Listeners run on this thread after each reload, so they must not take long."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(name="reloader", daemon=True)
        self.listeners: list[Callable[[], None]] = []
        self.reloads = 0
        self.watcher = Watcher(self.report)
        self._engine = engine
        self._wanted = threading.Event()
        self._stopping = threading.Event()

    def report(self) -> None:
        """Something changed on disk, so no earlier check may be reused."""
        self._engine.reported_at = time.monotonic()
        self.wake()

    def wake(self) -> None:
        self._wanted.set()

    def glance(self) -> None:
        """Looks at what no watch covers: the config, records, PATH folders and roots that may appear."""
        if self._engine.settings.outdated() or any(view.outdated() for view in self._engine.views()):
            self.report()

    def rescan(self) -> None:
        """The safety net for changes that watches miss, such as those behind links."""
        self.watcher.retry()
        self.wake()

    def run(self) -> None:
        while self._wanted.wait() and not self._stopping.wait(_SETTLE):
            self._wanted.clear()
            began = time.thread_time()
            for step in (self._reload, *self.listeners):
                try:
                    step()
                except Exception:
                    log.exception("A background step failed; answers are not affected")
            # However busy the disk, background work leaves most of the processor to requests.
            self._stopping.wait(min(2.0, 3 * (time.thread_time() - began)))

    def stop(self) -> None:
        self._stopping.set()
        self.wake()
        self.watcher.stop()

    def _reload(self) -> None:
        engine, since = self._engine, time.monotonic()
        self.reloads += 1
        engine.catalog(Caller(), since, touch=False)
        settings = engine.settings.get(since)
        for view in engine.views():
            if view.settings is not settings or view.outdated():
                engine.refresh(view.caller, since)
        trees = sorted(engine.trees(), key=lambda tree: tree.root.source not in USER_LEVEL)
        # A change made before a new watch was in place raised no event.
        if self.watcher.follow(tree.root.path for tree in trees):
            since = time.monotonic()
        for tree in trees:
            tree.get(since)
