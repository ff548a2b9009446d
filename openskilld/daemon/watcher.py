"""Watches roots with watchdog. Events only make the daemon look sooner: answers never depend on them."""

import contextlib
import os
from collections.abc import Callable, Iterable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

MAX_WATCHES = 96  # each costs a thread

# Without a filter our own reads would be events, and with one an overflow is seen only if it is listed.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]

_Folder = tuple[str, int]  # a real path and its inode, since a replaced folder needs a new watch


class Watcher(events.FileSystemEventHandler):
    def __init__(self, on_event: Callable[[], None]) -> None:
        self.overflows = 0
        self._on_event = on_event
        self._observer = Observer()
        self._observer.start()
        self._watches: dict[_Folder, ObservedWatch] = {}
        self._unwatched: dict[_Folder, str] = {}
        self._gone: set[str] = set()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self.overflows += isinstance(event, events.EventsLostEvent)
        if isinstance(event, events.DirDeletedEvent) and any(event.src_path == path for path, _ in list(self._watches)):
            self._gone.add(os.fsdecode(event.src_path))  # a new folder may get the same inode
        self._on_event()

    def follow(self, roots: Iterable[str]) -> bool:
        """Watches these roots, most important first, and no others. True if any watch is new."""
        wanted: dict[_Folder, None] = {}
        for root in roots:
            with contextlib.suppress(OSError):
                wanted[os.path.realpath(root), os.stat(root).st_ino] = None
        gone, self._gone = self._gone, set()
        within_limit = list(wanted)[:MAX_WATCHES]
        for folder in list(self._watches):
            if folder not in within_limit or folder[0] in gone:
                with contextlib.suppress(KeyError, OSError):
                    self._observer.unschedule(self._watches.pop(folder))
        unwatched = dict.fromkeys(list(wanted)[MAX_WATCHES:], f"over the limit of {MAX_WATCHES} watched roots")
        before = len(self._watches)
        for folder in within_limit:
            if folder in self._unwatched and "over the limit" not in self._unwatched[folder]:
                unwatched[folder] = self._unwatched[folder]
            elif folder not in self._watches:
                try:
                    self._watches[folder] = self._observer.schedule(
                        self, folder[0], recursive=True, event_filter=_CHANGES
                    )
                except OSError as error:
                    unwatched[folder] = str(error.strerror or error)
        self._unwatched = unwatched
        return len(self._watches) > before

    def retry(self) -> None:
        """Has the next `follow` try again the roots that could not be watched."""
        self._unwatched = {}

    def report(self) -> dict[str, object]:
        unwatched = [{"path": path, "cause": cause} for (path, _), cause in list(self._unwatched.items())]
        state = "degraded" if unwatched else "ok"
        return {
            "state": state,
            "roots": len(self._watches),
            "overflows": self.overflows,
            "unwatched": unwatched[:10],
        }

    def stop(self) -> None:
        self._observer.stop()
