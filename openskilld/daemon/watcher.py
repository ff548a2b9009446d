"""
Watches the settings with watchdog, and the roots that the barrier cannot vouch for. These events only make the daemon
look sooner: answers never depend on them.
"""

import contextlib
import errno
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from openskilld.api.routes.status import Unwatched, Watching
from openskilld.base.places import within
from openskilld.discovery.root import Root

log = logging.getLogger("openskilld")

MAX_ROOTS = 80  # each costs a thread
# A watch covers every folder below its root, `node_modules` included, and the user's editors need watches too.
MAX_FOLDERS = 100_000
_FOLDERS_A_ROOT = 1000
_FOLDERS_A_SKILL = 10

Cause = tuple[str, str]  # why a root is not watched, and the fix
_TOO_MANY_ROOTS = (f"over the limit of {MAX_ROOTS} watched roots", "")
_CAUSES = {
    errno.ENOSPC: ("no inotify watches are left to us", "raise fs.inotify.max_user_watches with sysctl"),
    errno.EMFILE: ("no inotify instances are left", "raise fs.inotify.max_user_instances with sysctl"),
}

# Without a filter our own reads would be events, and with one an overflow is seen only if it is listed.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileAttribEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.DirAttribEvent,
    events.EventsLostEvent,
]

_Place = tuple[str, int]  # a real path and its inode, since a replaced folder needs a new watch


@dataclass(slots=True, eq=False)
class _Watch(events.FileSystemEventHandler):
    path: str
    folders: int  # as counted at the start, and then as events tell
    on_event: Callable[[events.FileSystemEvent], None]
    scheduled: ObservedWatch | None = None
    commands: bool = False  # any Markdown file in it may be a skill
    spoilt: bool = False  # it no longer covers its root

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.DirCreatedEvent):
            self.folders += 1
        elif isinstance(event, events.DirDeletedEvent):
            self.folders -= 1
            self.spoilt |= event.src_path == self.path  # a folder made in its place may get the same inode
        # A skill that keeps a database or notes of its own should not keep the daemon busy.
        names = [os.path.basename(os.fsdecode(path)).lower() for path in (event.src_path, event.dest_path)]
        is_skill = "skill.md" in names or (self.commands and any(name.endswith(".md") for name in names))
        if is_skill or event.is_directory or isinstance(event, events.EventsLostEvent):
            self.on_event(event)


class _Nudge(events.FileSystemEventHandler):
    def __init__(self, look: Callable[[], None]) -> None:
        self._look = look

    def dispatch(self, event: events.FileSystemEvent) -> None:
        self._look()


class Watcher:
    """`follow` is for one thread; the rest is for any. Its threads and watches end with the process."""

    def __init__(self, on_change: Callable[[], None], most_folders: int) -> None:
        self._most_folders = most_folders
        self._settings: dict[str, tuple[int, ObservedWatch]] = {}
        self._on_change = on_change
        self._observer: BaseObserver | None = None
        self._watches: dict[_Place, _Watch] = {}
        self._unwatched: dict[_Place, Cause] = {}
        self._retrying = False
        self._overflows = 0
        logging.getLogger("watchdog.observers.inotify").addFilter(self._on_complaint)

    def follow(self, skill_counts: Mapping[Root, int]) -> bool:
        """Watches these roots, most important first, and no others. True if any watch is new."""
        allowances = _allowances(skill_counts)
        wanted = dict(list(allowances.items())[:MAX_ROOTS])
        for place, watch in list(self._watches.items()):
            if place not in wanted or watch.spoilt or watch.folders > wanted[place]:
                self._unschedule(self._watches.pop(place))
        retrying, self._retrying, before = self._retrying, False, len(self._watches)
        unwatched = {}
        for place, allowance in wanted.items():
            if place not in self._watches:
                earlier = self._unwatched.get(place, _TOO_MANY_ROOTS)
                cause = self._schedule(place, allowance) if retrying or earlier == _TOO_MANY_ROOTS else earlier
                if cause:
                    unwatched[place] = cause
                    if cause != earlier:
                        log.warning("Polling %s instead of watching it: %s", place[0], "; ".join(filter(None, cause)))
        self._unwatched = unwatched | {place: _TOO_MANY_ROOTS for place in allowances if place not in wanted}
        return len(self._watches) > before

    def follow_settings(self, folders: Iterable[str], look: Callable[[], None]) -> None:
        """Calls `look` when a file directly in one of `folders` changes. One that is not there yet is tried again."""
        for folder in folders:
            with contextlib.suppress(OSError):
                inode = os.stat(folder).st_ino
                if folder in self._settings and self._settings[folder][0] != inode:
                    with contextlib.suppress(KeyError):
                        self._started().unschedule(self._settings.pop(folder)[1])
                if folder not in self._settings:
                    self._settings[folder] = (
                        inode,
                        self._started().schedule(_Nudge(look), folder, event_filter=_CHANGES),
                    )

    def _started(self) -> BaseObserver:
        if self._observer is None:
            observer = Observer()
            observer.start()
            self._observer = observer
        return self._observer

    def retry(self) -> None:
        """Has the next `follow` try again the roots that could not be watched."""
        self._retrying = True

    def report(self) -> Watching:
        unwatched = [Unwatched(path=path, cause=cause, fix=fix) for (path, _), (cause, fix) in self._unwatched.items()]
        return {
            "state": "degraded" if unwatched else "ok",
            "roots": len(self._watches),
            "overflows": self._overflows,
            "unwatched": unwatched[:10],
        }

    def _schedule(self, place: _Place, allowance: int) -> Cause | None:
        """Why the root cannot be watched, or nothing."""
        allowance = min(allowance, self._most_folders - sum(watch.folders for watch in self._watches.values()))
        watch = _Watch(place[0], _count_folders(place[0], allowance), self._on_event)
        watch.commands = os.path.basename(place[0]) == "commands"
        if watch.folders > allowance:
            return f"it holds more than the limit of {allowance:,} folders", "move dependency folders out of it"
        try:
            watch.scheduled = self._started().schedule(watch, watch.path, recursive=True, event_filter=_CHANGES)
        except OSError as error:
            return cause_of(error)
        self._watches[place] = watch
        return None

    def _unschedule(self, watch: _Watch) -> None:
        if self._observer and watch.scheduled:
            with contextlib.suppress(KeyError, OSError):
                self._observer.unschedule(watch.scheduled)

    def _on_complaint(self, record: logging.LogRecord) -> bool:
        """watchdog only logs, once a folder, when watches run out after set-up. Setting up anew makes it raise."""
        match (*(record.args or ()), *(record.exc_info or ())[1:2]):
            case (bytes(path), OSError()):
                for watch in list(self._watches.values()):
                    watch.spoilt |= within(os.fsdecode(path), watch.path)
                self._on_change()
        return False

    def _on_event(self, event: events.FileSystemEvent) -> None:
        self._overflows += isinstance(event, events.EventsLostEvent)
        self._on_change()


def cause_of(error: OSError) -> Cause:
    return _CAUSES.get(error.errno or 0) or (str(error.strerror or error), "")


def _allowances(skill_counts: Mapping[Root, int]) -> dict[_Place, int]:
    """How many folders each root may have watched. One that an untrusted workspace links elsewhere gets no watch."""
    allowances: dict[_Place, int] = {}
    for root, skills in skill_counts.items():
        with contextlib.suppress(OSError):
            if root.holds(real := os.path.realpath(root.path)):
                allowances.setdefault((real, os.stat(real).st_ino), _FOLDERS_A_ROOT + _FOLDERS_A_SKILL * skills)
    return allowances


def _count_folders(top: str, enough: int) -> int:
    count, pending = 1, [top]
    while pending and count <= enough:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            found = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
            count += len(found)
            pending += found
    return count
