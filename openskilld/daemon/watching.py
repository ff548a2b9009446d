"""Decides how each root is followed: by the barrier where it can be trusted, else by watchdog, else by polling."""

import logging
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from openskilld.api.routes.status import Unwatched, Watching
from openskilld.base.tasks import Task
from openskilld.daemon.watcher import MAX_FOLDERS, Cause, Watcher, cause_of
from openskilld.discovery.root import Root
from openskilld.discovery.tree import Tree

if TYPE_CHECKING:
    from openskilld.discovery.barrier import Barrier

log = logging.getLogger("openskilld")

_SET_UP_SECONDS = 0.2


class Follower:
    """`follow` is for one thread; the rest is for any."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._barrier = _start_barrier(on_change)
        most_folders = MAX_FOLDERS
        if self._barrier is not None:
            self._barrier.limit -= (most_folders := self._barrier.limit // 8)  # the two share one allowance
        self.watcher = Watcher(on_change, most_folders)
        self._on_change = on_change
        self._setting_up: Task[None] | None = None
        self._passed_over = False
        self._vouched = 0
        self._short: dict[str, Cause] = {}  # roots with some files that no watch could be had for

    def follow(self, skill_counts: Mapping[Tree, int], settings: Iterable[str], look: Callable[[], None]) -> None:
        """Follows these trees, most important first, and calls `look` when a file in a `settings` folder changes."""
        others: dict[Root, int] = {}
        short: dict[str, Cause] = {}
        if self._barrier is not None:
            self._barrier.tidy()
        for tree, count in skill_counts.items():
            try:
                if self._barrier is None or not tree.watch(self._barrier):
                    others[tree.root] = count
            except OSError as error:
                short[tree.root.path] = cause = cause_of(error)
                if tree.root.path not in self._short:
                    log.warning("Polling some of %s instead of watching it: %s", tree.root.path, "; ".join(cause))
        self._short, self._vouched = short, len(skill_counts) - len(others) - len(short)
        # watchdog walks a root under its one lock, so a mount that stalls just then must hold nothing but this task.
        self._passed_over = True
        if self._setting_up is None or self._setting_up.done:
            self._passed_over = False
            work = partial(self._set_up, others, settings, look)
            self._setting_up = task = Task(work, lambda: self._passed_over and self._on_change())
            if task.wait(_SET_UP_SECONDS):
                task.result()

    def _set_up(self, roots: Mapping[Root, int], settings: Iterable[str], look: Callable[[], None]) -> None:
        self.watcher.follow_settings(settings, look)
        # A change made before a new watch was in place raised no event.
        if self.watcher.follow(roots):
            self._on_change()

    def report(self) -> Watching:
        report = self.watcher.report()
        short = [Unwatched(path=path, cause=cause, fix=fix) for path, (cause, fix) in self._short.items()]
        unwatched = [*short, *report["unwatched"]][:10]
        return {
            "state": "degraded" if unwatched else "ok",
            "roots": report["roots"] + self._vouched,
            "overflows": report["overflows"] + (0 if self._barrier is None else self._barrier.overflows),
            "unwatched": unwatched,
        }


def _start_barrier(on_change: Callable[[], None]) -> Barrier | None:
    if sys.platform != "linux":
        return None
    from openskilld.discovery.barrier import Barrier

    try:
        barrier = Barrier(on_change)
    except OSError, ValueError:
        return None  # watchdog meets the same cause, and reports it for each root
    threading.Thread(target=barrier.listen, name="barrier", daemon=True).start()
    return barrier
