"""Works out what changed after each reload, for `/v1/events` and for the `skills_changed` plugin hook."""

import logging
import queue
import threading
from collections.abc import Mapping
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.tasks import Task
from openskilld.daemon.reloader import Reloader
from openskilld.engine.amending import Verdicts, amendable, amended_table, changed_names
from openskilld.engine.cache import per_verdicts
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.hooks.leash import PATIENCE
from openskilld.hooks.registry import Implementation

log = logging.getLogger("openskilld")

_BACKLOG = 1000  # changes that may wait for one slow plugin


class Change(Struct, frozen=True):
    """Skills by name. A change to user-level skills has no `workspace`."""

    revision: str
    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()  # in its file, its state or its config
    removed: tuple[str, ...] = ()
    workspace: str | None = None


class Snapshot(Struct, frozen=True):
    """Enough of a catalog to compare it with a later one."""

    revision: str
    marks: Mapping[str, int]

    @staticmethod
    def of(catalog: Catalog) -> Snapshot:
        return Snapshot(catalog.revision, _marks(catalog))

    @staticmethod
    @per_verdicts
    def of_workspace(catalog: Catalog) -> Snapshot:
        return Snapshot(catalog.revision, {name: verdict.mark for name, verdict in catalog.own.items()})

    def since(self, earlier: Snapshot) -> Change:
        now, before = self.marks, earlier.marks
        names = [] if now is before else sorted(changed_names(before, now))
        return Change(
            self.revision,
            added=tuple([name for name in names if name not in before]),
            changed=tuple([name for name in names if name in before and now.get(name, before[name]) != before[name]]),
            removed=tuple([name for name in names if name not in now]),
        )


@amendable(dict[str, int]())
def _marks(earlier: dict[str, int], gone: Verdicts, come: Verdicts) -> dict[str, int]:
    return amended_table(earlier, gone, {verdict.name: verdict.mark for verdict in come})


class PluginChanges:
    """Calls `skills_changed` once for user-level skills, and once for each workspace in use whose own changed."""

    def __init__(self, engine: Engine, reloader: Reloader) -> None:
        self._engine = engine
        self._reloader = reloader
        self._seen: dict[Caller, Snapshot] = {}
        self._own: dict[Caller, object] = {}  # each view's own verdicts at the last look
        self._queues: dict[tuple[str, str], queue.Queue[tuple[Implementation, Change]]] = {}

    def __call__(self) -> None:
        hooks = self._engine.current_settings(self._reloader.since).plugins.implementations("skills_changed")
        for change in self._changes(workspaces=bool(hooks)):
            for hook in hooks:
                try:
                    self._queue_of(hook).put_nowait((hook, change))
                except queue.Full:
                    hook.failed(TimeoutError(f"`skills_changed` is {_BACKLOG:,} changes behind, so it misses some"))

    def _changes(self, workspaces: bool) -> list[Change]:
        views = [view for view in self._engine.views() if view.caller.workspace] if workspaces else []
        self._seen = {caller: seen for caller, seen in self._seen.items() if self._engine.knows(caller)}
        # The reload has checked every root, and brought up to date a view of each workspace whose roots had changed.
        looked_at, self._own = self._own, {view.caller: view.own for view in views}
        moved = [view.caller for view in views if view.is_behind() or view.own != looked_at.get(view.caller)]
        found = list(map(self._change, [Caller(), *moved]))
        # Its other callers catch up now, or the same change would be told again when they next ask.
        stirred = {change.workspace for change in found if change}
        found += [self._change(view.caller) for view in views if view.caller.workspace in stirred]
        # They see it under different revisions.
        return list({replace(change, revision=""): change for change in found if change}.values())

    def _change(self, caller: Caller) -> Change | None:
        """What changes during a stall is told after it."""
        if not (catalog := self._engine.refresh(caller, self._reloader.since)):
            self._own.pop(caller, None)
            return None
        now = (Snapshot.of_workspace if caller.workspace else Snapshot.of)(catalog)
        earlier, self._seen[caller], self._own[caller] = self._seen.get(caller, now), now, catalog.own
        change = replace(now.since(earlier), workspace=caller.workspace)
        return change if change.added or change.changed or change.removed else None

    def _queue_of(self, hook: Implementation) -> queue.Queue[tuple[Implementation, Change]]:
        """A thread for each plugin, so that one that hangs holds up neither the daemon nor another plugin."""
        key = (hook.plugin.origin, hook.plugin.name)
        if key not in self._queues:
            self._queues[key] = queue.Queue(_BACKLOG)
            threading.Thread(target=_deliver, args=[self._queues[key]], name="skills_changed", daemon=True).start()
        return self._queues[key]


def _deliver(changes: queue.Queue[tuple[Implementation, Change]]) -> None:
    while True:
        hook, change = changes.get()
        if not (task := Task(partial(hook, change=change))).wait(PATIENCE):
            hook.plugin.error = "it hangs in `skills_changed`"
            log.warning("Plugin %s hangs in `skills_changed`; its changes wait", hook.plugin.name)
            task.wait(-1)
            hook.plugin.error = ""
        try:
            task.result()
        except (Exception, SystemExit) as error:
            log.warning("Plugin %s failed in `skills_changed` (%s)", hook.plugin.name, hook.failed(error))
