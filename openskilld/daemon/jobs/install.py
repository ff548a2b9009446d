"""Installs what needs no approval, in the background. A request can hasten that, and never widen it."""

import itertools
import logging
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.stalls import SUSPECT_SECONDS
from openskilld.engine.caller import Caller

if TYPE_CHECKING:
    from openskilld.daemon.reloader import Reloader
    from openskilld.engine.catalog import Catalog
    from openskilld.engine.demand import Demand
    from openskilld.engine.engine import Engine
    from openskilld.features.install.step import Step
    from openskilld.pipeline.verdict import Verdict

log = logging.getLogger("openskilld")

MAX_AT_ONCE = 3


class _Running(Struct):
    name: str
    caller: Caller
    stop: threading.Event
    thread: threading.Thread


class _Pending(Struct):
    catalog: Catalog
    steps: list[Step]
    needed: bool
    new: bool = False


class Installs:
    def __init__(self, engine: Engine, reloader: Reloader, demand: Demand) -> None:
        self.running: dict[str, _Running] = {}
        self._engine, self._reloader, self._demand = engine, reloader, demand
        self._wanted, self._stopping = threading.Event(), threading.Event()
        self._began = time.time()
        self._visited: dict[Caller, list[str]] = {}
        self._held_until: dict[str, float] = {}

    def start(self) -> None:
        self._reloader.listeners.append(self._wanted.set)
        self._demand.listener = self._wanted.set
        threading.Thread(target=self._work, name="installs", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._wanted.set()
        for each in (running := list(self.running.values())):
            each.stop.set()
        for each in running:
            each.thread.join(2)

    def _work(self) -> None:
        from openskilld.features.install.store import sweep_all

        pause, swept = None, False
        while True:
            self._wanted.wait(pause)
            self._wanted.clear()
            if self._stopping.is_set():
                return
            pause = None
            try:
                if not swept:
                    swept = True
                    sweep_all(self._engine.places)
                pause = self._review()
            except OpenskilldError:
                pass  # the record cannot be read or a folder has stalled, which replies say
            except OSError as error:
                log.warning("Nothing is installed for now: %s", error)
            except Exception:
                log.exception("Planning installs failed; answers are not affected")

    def _review(self) -> float | None:
        """Starts what is due and cancels what nothing wants. Returns the seconds until the next retry."""
        pending = self._engine.stalls.run(self._pending, SUSPECT_SECONDS)  # it only reads, so it can be run again
        for key, running in list(self.running.items()):
            if key not in pending:
                running.stop.set()
        later = []
        for key, each in pending.items():
            entry = each.steps[0].entry
            due = max(entry.retry_at if entry else 0, self._held_until.get(key, 0))
            if due > time.time():
                later.append(due - time.time())
            elif key not in self.running and len(self.running) < MAX_AT_ONCE and self._is_time(key, each):
                stop, name = threading.Event(), str(each.steps[0].recipe)
                thread = threading.Thread(None, self._install, name, (each, stop), daemon=True)
                self.running[key] = _Running(name, each.catalog.caller, stop, thread)
                thread.start()
        return min(later, default=None)

    def _is_time(self, key: str, pending: _Pending) -> bool:
        from openskilld.features.install.timing import may_begin_early

        if self._stopping.is_set():
            return False
        if pending.needed or pending.steps[0].state == "retrying":
            return True
        return pending.new and may_begin_early(self._engine.places, key)

    def _pending(self) -> dict[str, _Pending]:
        """All that may be installed unasked, by recipe: first for the skills that are needed, then others' tools."""
        pending: dict[str, _Pending] = {}
        own = self._engine.catalog(Caller(), self._reloader.since, touch=False)
        if own.settings.config.install.auto:
            for needed, found in ((True, self._needed()), (False, self._lacking(own))):
                for catalog, step in found:
                    group = pending.setdefault(step.recipe.key, _Pending(catalog, [], needed))
                    if group.catalog is catalog and all(step.verdict is not each.verdict for each in group.steps):
                        group.steps.append(step)
                        group.new = group.new or self._is_new(catalog, step)
        return pending

    def _is_new(self, catalog: Catalog, step: Step) -> bool:
        from openskilld.features.install.timing import is_new

        return is_new(catalog, step, self._began)

    def _needed(self) -> Iterator[tuple[Catalog, Step]]:
        for caller, name in self._demand.current():
            from openskilld.features.install.plan import need_of
            from openskilld.features.install.timing import is_worth_trying

            catalog, steps = self._engine.refresh(caller, self._reloader.since), []
            if catalog and name in catalog.winners:
                steps = list(filter(is_worth_trying, need_of(catalog, catalog.winners[name]).steps))
                yield from ((catalog, step) for step in steps)
            if not steps:
                self._demand.met(caller, name)

    def _lacking(self, own: Catalog) -> Iterator[tuple[Catalog, Step]]:
        for catalog in itertools.chain([own], self._workspaces(own)):
            if catalog.where(_has_recipes):
                from openskilld.features.install.plan import plan

                yield from ((catalog, step) for need in plan(catalog).values() for step in need.steps if step.unasked)

    def _workspaces(self, own: Catalog) -> Iterator[Catalog]:
        """Each trusted one in use or being installed for, and once each one with a new approval."""
        from openskilld.features.install.record import recorded_installs

        views = self._engine.views()
        callers = [view.caller for view in views if any(t.root.project and t.root.trusted for t in view.trees)]
        callers += [running.caller for running in list(self.running.values())]
        approvals = recorded_installs(own).approvals.values()
        approved = {Caller(workspace): each.recipes for each in approvals for workspace in each.workspaces}
        callers += [caller for caller, recipes in approved.items() if self._visited.get(caller) != recipes]
        for caller in dict.fromkeys(callers):
            if catalog := self._engine.refresh(caller, self._reloader.since):
                if caller in approved:
                    self._visited[caller] = approved[caller]
                yield catalog

    def _install(self, pending: _Pending, stop: threading.Event) -> None:
        from openskilld.features.install.perform import RETRY_SECONDS, Attempt
        from openskilld.features.install.process import Stopped

        recipe = pending.steps[0].recipe
        try:
            if entry := Attempt(pending.catalog, pending.steps, stop=stop).run():
                outcome = f"not installed: {entry.error}" if entry.error else f"installed {entry.version}"
                log.info("%s, for %s: %s", recipe, ", ".join(entry.skills), outcome)
        except Stopped:
            log.info("%s: cancelled", recipe)
        except (OSError, OpenskilldError) as error:
            # Not even the failure could be recorded, as on a full disk, so the back-off is kept here.
            self._held_until[recipe.key] = time.time() + RETRY_SECONDS[-1]
            log.warning("%s: not installed: %s", recipe, error)
        finally:
            del self.running[recipe.key]
            self._engine.report_change()


def _has_recipes(verdict: Verdict) -> bool:
    return verdict.has_recipes
