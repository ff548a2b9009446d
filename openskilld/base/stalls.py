"""
Finds the folders whose file system has stopped answering, so that work can keep away from them.

Work that is merely slow must not be mistaken for stuck. So when a task is late, another thread probes the folders that
it uses. A probe that does not come back names the folder, and tells of its recovery when at last it does.
"""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from typing import Any, NamedTuple, cast

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import within
from openskilld.base.tasks import Task
from openskilld.base.turns import Turns

STALLED_SECONDS = 2.5  # a request gives up on a folder that has been silent this long
SUSPECT_SECONDS = 0.25  # background work gives up sooner, since it is done again when the folder answers
LOOK_SECONDS = 0.2  # how often whoever waits for a task asks whether it is stuck
_PROBE_SECONDS = 1
_MOST_PROBED = 300  # folders below one root


class Folders(NamedTuple):
    """What some work uses: `places` themselves, and `roots` with all that is below them."""

    places: Collection[str] = ()
    roots: Collection[str] = ()

    def among(self, stalled: Iterable[str]) -> list[str]:
        """Those of the `stalled` paths that the work would run into."""
        return [
            path
            for path in stalled
            if any(within(place, path) for place in (*self.places, *self.roots))
            or any(within(path, root) for root in self.roots)
        ]


def stall_error(path: str) -> OpenskilldError:
    message = f"{path} is not responding. Check its mount, disk or network; it is used again as soon as it answers."
    return OpenskilldError("stalled", message, 504)


_errand: ContextVar[Errand[Any]] = ContextVar("errand")


def using(folders: Callable[[], Folders]) -> None:
    """Says where the work on this thread is about to go. `folders` is called only if it is late, and must do no I/O."""
    if errand := _errand.get(None):
        errand.folders = folders


class _LeftBehind(BaseException):
    pass


def stop_if_left_behind() -> None:
    """For work that has come back from a stall. Several do at once, and nobody waits for their results."""
    if (errand := _errand.get(None)) and threading.get_ident() in errand.left_behind:
        raise _LeftBehind


class Stalls:
    def __init__(self, on_recovery: Callable[[], None]) -> None:
        self.turns = Turns()
        self._on_recovery = on_recovery
        self._pending: dict[str, list[float]] = {}  # the paths being probed, each with when that began

    def paths(self, seconds: float = STALLED_SECONDS) -> list[str]:
        """Those that have been silent for this long."""
        if not self._pending:
            return []
        before = time.monotonic() - seconds
        return sorted(path for path, (began,) in self._pending.copy().items() if began < before)

    def run[T](self, work: Callable[[], T], seconds: float = STALLED_SECONDS) -> T:
        """Waits for an `Errand`, unless this thread is one already."""
        if _errand.get(None):
            return work()
        errand = Errand(self, work, seconds)
        while not errand.task.wait(LOOK_SECONDS):
            errand.look()
        return errand.task.result()

    def probe(self, folders: Folders, *, below: bool) -> None:
        """Returns only if they all answer, or already have a probe waiting on them."""
        answered: set[str] = set()
        for folder in (*folders.places, *folders.roots):
            # From the top down, so that the first to hang is the mount point, which stands for all below it.
            parts = folder.split("/")
            for path in ("/".join(parts[:depth]) for depth in range(2, len(parts) + 1)):
                if path not in answered and not self._answers(path):
                    break
                answered.add(path)
        for root in answered.intersection(folders.roots) if below else ():
            self._probe_below(root)

    def _probe_below(self, root: str) -> None:
        """For a link or a mount inside a root."""
        pending = [root]
        for folder in pending:
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        self._answers(entry.path)
                    elif len(pending) < _MOST_PROBED and entry.is_dir() and self._answers(entry.path):
                        pending.append(entry.path)

    def _answers(self, path: str) -> bool:
        mine = [time.monotonic()]
        if self._pending.setdefault(path, mine) is not mine:
            return False
        try:
            os.statvfs(path)  # unlike `stat`, it is never answered from the kernel's cache
        except OSError, ValueError:
            return False
        finally:
            del self._pending[path]
            if time.monotonic() - mine[0] > SUSPECT_SECONDS:
                self._on_recovery()
        return True


class Errand[T]:
    """
    Runs `work`, which says where it goes with `using`. If it gets stuck there, its thread is left behind and it is run
    again, to find the folder among `Stalls.paths` and either refuse or go round it.
    """

    def __init__(
        self,
        stalls: Stalls,
        work: Callable[[], T],
        seconds: float = STALLED_SECONDS,
        on_done: Callable[[], object] | None = None,
    ) -> None:
        self.folders: Callable[[], Folders] = Folders
        self._stalls, self._work, self._seconds, self._on_done = stalls, work, seconds, on_done
        self._probe: Task[None] | None = None
        self._met: set[str] = set()
        self.left_behind: set[int | None] = set()  # threads
        self.task = Task(self._run, on_done)

    def look(self) -> None:
        """For the waiter, while `task` is not done. Raises if the work is stuck a second time in the same place."""
        folders, probe = self.folders(), self._probe
        if stuck := folders.among(self._stalls.paths(self._seconds)):
            self.left_behind.add(self.task.thread)
            if self._met.issuperset(stuck):
                raise stall_error(stuck[0])
            self._met.update(stuck)
            self.folders, self._probe = Folders, None
            self.task = Task(self._run, self._on_done)
        elif any(folders) and (probe is None or (probe.done and time.monotonic() - probe.began > _PROBE_SECONDS)):
            # The costly look inside roots waits, or on a busy machine it would add to every request's delay.
            self._probe = Task(lambda: self._stalls.probe(folders, below=probe is not None))

    def _run(self) -> T:
        _errand.set(self)
        self.left_behind.discard(threading.get_ident())  # threads are used again
        # Kept as the task's error, its traceback would hold a whole catalog until the next full collection.
        with self._stalls.turns.turn(), contextlib.suppress(_LeftBehind):
            return self._work()
        return cast(T, None)
