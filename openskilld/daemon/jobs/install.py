"""Installs what needs no approval, in the background. Nothing that a request says can widen that."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from openskilld.base.errors import OpenskilldError
from openskilld.engine.caller import Caller
from openskilld.features.install.record import recorded_installs

if TYPE_CHECKING:
    from apscheduler.schedulers.base import BaseScheduler

    from openskilld.daemon.reloader import Reloader
    from openskilld.engine.catalog import Catalog
    from openskilld.engine.engine import Engine
    from openskilld.features.install.plan import Step

log = logging.getLogger("openskilld")

MAX_AT_ONCE = 3
QUIET_SECONDS = 0.3  # lets a large copy show its size before the first install starts


class Installs:
    def __init__(self, engine: Engine, reloader: Reloader, scheduler: BaseScheduler) -> None:
        self.running: dict[str, threading.Thread] = {}
        self._engine, self._reloader, self._scheduler = engine, reloader, scheduler
        self._stopping = threading.Event()
        self._seen: set[str] = set()
        self._quiet_at = 0.0
        self._visited: dict[str, list[str]] = {}
        self._held_until: dict[str, float] = {}

    def review(self) -> None:
        pending = dict(self._pending())
        if pending.keys() - self._seen:
            self._quiet_at = time.time() + QUIET_SECONDS
        self._seen = set(pending)
        later = []
        for key, (catalog, steps) in pending.items():
            entry = steps[0].entry
            due = max(self._quiet_at, entry.retry_at if entry else 0, self._held_until.get(key, 0))
            if due > time.time():
                later.append(due)
            elif key not in self.running and len(self.running) < MAX_AT_ONCE and not self._stopping.is_set():
                thread = threading.Thread(None, self._install, str(steps[0].recipe), (catalog, steps), daemon=True)
                self.running[key] = thread
                thread.start()
        if later:
            when, wake = datetime.fromtimestamp(min(later), UTC), self._reloader.wake
            self._scheduler.add_job(wake, "date", run_date=when, id="installs", replace_existing=True)

    def stop(self) -> None:
        self._stopping.set()
        for thread in list(self.running.values()):
            thread.join(2)

    def _pending(self) -> Iterator[tuple[str, tuple[Catalog, list[Step]]]]:
        try:
            for catalog in self._catalogs():
                if any(verdict.has_recipes for verdict in catalog.winners.values()):
                    from openskilld.features.install.operations import unasked_steps

                    yield from ((key, (catalog, group)) for key, group in unasked_steps(catalog).items())
        except OpenskilldError:
            return  # the record cannot be read, which every reply's notices say

    def _catalogs(self) -> Iterator[Catalog]:
        """The user's own skills, each trusted workspace in use, and once each workspace with a new approval."""
        engine, since = self._engine, self._reloader.since
        own = engine.catalog(Caller(), since, touch=False)
        if not own.settings.config.install.auto:
            return
        yield own
        callers = [view.caller for view in engine.views() if any(t.root.project and t.root.trusted for t in view.trees)]
        for approval in recorded_installs(own).approvals.values():
            for workspace in approval.workspaces:
                if self._visited.get(workspace) != approval.recipes and os.path.isdir(workspace):
                    self._visited[workspace] = approval.recipes
                    callers.append(Caller(workspace))
        yield from filter(None, (engine.refresh(caller, since) for caller in dict.fromkeys(callers)))

    def _install(self, catalog: Catalog, steps: list[Step]) -> None:
        from openskilld.features.install.perform import RETRY_SECONDS, Attempt
        from openskilld.features.install.process import Stopped

        recipe = steps[0].recipe
        try:
            if entry := Attempt(catalog, steps, stop=self._stopping).run():
                outcome = f"not installed: {entry.error}" if entry.error else f"installed {entry.version}"
                log.info("%s, for %s: %s", recipe, ", ".join(entry.skills), outcome)
        except Stopped:
            pass
        except (OSError, OpenskilldError) as error:
            # Not even the failure could be recorded, as on a full disk, so the back-off is kept here.
            self._held_until[recipe.key] = time.time() + RETRY_SECONDS[-1]
            log.warning("%s: not installed: %s", recipe, error)
        finally:
            del self.running[recipe.key]
            self._engine.report_change()
