"""
Proves that files have not changed, without looking at them. The kernel queues an inotify event before the call that
made a change returns. So a queue that is empty after a request began shows that nothing watched has changed before it.
"""

import contextlib
import errno
import select
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import cast

from inotify_simple import INotify, flags
from msgspec import Struct, field

from openskilld.discovery.mounts import Mount, mounts_of, read_mounts

_ITSELF = flags.ATTRIB | flags.DELETE_SELF | flags.MOVE_SELF | flags.DONT_FOLLOW
_FILE = _ITSELF | flags.MODIFY | flags.CLOSE_WRITE  # a write through a mapping shows only when it is closed
_FOLDER = _ITSELF | flags.ONLYDIR | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_LIMITS = ("/proc/sys/fs/inotify/max_user_watches", "/proc/sys/user/max_inotify_watches")
_MOST_ENTRIES = 10_000  # changed ones that wait for a check; past that, everything counts as changed


class Seen(Struct):
    """What has happened to one tree's watched paths since it last asked."""

    paths: set[str] = field(default_factory=set)  # those that changed themselves
    entries: dict[str, bool] = {}  # within watched folders, each with whether it is or was a folder
    everything: bool = False


class Watches:
    """One tree's share of the barrier."""

    def __init__(self, barrier: Barrier, real_path: str) -> None:
        self.real_path = real_path
        self.mounts: tuple[Mount, ...] = ()
        self.numbers: dict[str, int] = {}
        self.seen = Seen()
        self._barrier = barrier

    @property
    def is_local(self) -> bool:
        return bool(self.mounts) and all(mount.is_local for mount in self.mounts)

    def add(self, path: str, real_path: str, *, is_folder: bool) -> None:
        """Raises `OSError`; ENOSPC when our share of the user's watches, or all of them, are in use."""
        self._barrier.add(self, path, real_path, _FOLDER if is_folder else _FILE)

    def drop(self, paths: Iterable[str]) -> None:
        self._barrier.drop(self, paths)

    def take(self) -> Seen:
        """Holds every change that had finished before this call."""
        return self._barrier.take(self)

    def close(self) -> None:
        """Takes no lock, so the garbage collector may call it."""
        self._barrier.closed.append(self)


class Barrier:
    """Raises `OSError` where there is no inotify. No lock is held over a call that a file system could stall."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.limit = min(int(Path(limit).read_text()) for limit in _LIMITS if Path(limit).exists()) // 4
        self.overflows = 0
        self.closed: deque[Watches] = deque()
        self._on_change = on_change
        self._inotify = INotify(nonblocking=True)
        self._mountinfo = open("/proc/self/mountinfo", "rb")  # noqa: SIM115
        self._mounts = read_mounts(self._mountinfo.read())
        self._poll = select.poll()
        self._poll.register(self._inotify, select.POLLIN)
        self._poll.register(self._mountinfo, select.POLLPRI)
        self._lock = threading.Lock()
        self._open: set[Watches] = set()
        # One inode has one number, however many paths and trees lead to it.
        self._owners: dict[int, tuple[Watches | str, ...]] = {}  # each `Watches` is followed by its path
        self._drains = 0

    def __len__(self) -> int:
        return len(self._owners)

    def watches(self, real_path: str) -> Watches:
        watches = Watches(self, real_path)
        with self._lock:
            self._drain()
            watches.mounts = mounts_of(real_path, self._mounts)
            self._open.add(watches)
        return watches

    def listen(self) -> None:
        """Never returns. Reads events as they come, so that background work need not wait for a request."""
        waiting = select.poll()
        waiting.register(self._inotify, select.POLLIN)
        while True:
            waiting.poll()
            self.tidy()
            time.sleep(0.005)  # the kernel merges the repeats that gather meanwhile

    def tidy(self) -> None:
        """Reads what is queued, and gives back the watches of trees that are gone."""
        with self._lock:
            self._drain()
            while self.closed:
                self._open.discard(watches := self.closed.popleft())
                self._drop(watches, list(watches.numbers))

    def add(self, watches: Watches, path: str, real_path: str, mask: int) -> None:
        if len(self._owners) >= self.limit:
            raise OSError(errno.ENOSPC, "over our share")
        drains = self._drains
        number = self._inotify.add_watch(real_path, mask)
        with self._lock:
            self._owners[number] = (*self._owners.get(number, ()), watches, path)
            watches.numbers[path] = number
            if drains != self._drains:  # its first event, or its removal for another owner, may have been missed
                watches.seen.paths.add(path)

    def drop(self, watches: Watches, paths: Iterable[str]) -> None:
        with self._lock:
            self._drop(watches, paths)

    def take(self, watches: Watches) -> Seen:
        with self._lock:
            self._drain()
            seen, watches.seen = watches.seen, Seen()
        return seen

    def _drop(self, watches: Watches, paths: Iterable[str]) -> None:
        for path in paths:
            if (number := watches.numbers.pop(path, None)) is not None:
                others = [part for pair in self._pairs(number) if pair != (watches, path) for part in pair]
                self._owners[number] = tuple(others)
                if not others:
                    del self._owners[number]
                    with contextlib.suppress(OSError):  # it went with its inode
                        self._inotify.rm_watch(number)

    def _pairs(self, number: int) -> list[tuple[Watches, str]]:
        owners = self._owners.get(number, ())
        return cast(list[tuple[Watches, str]], list(zip(owners[::2], owners[1::2], strict=True)))

    def _drain(self) -> None:
        changed = False
        for descriptor, _ in self._poll.poll(0):
            changed |= self._read_events() if descriptor == self._inotify.fileno() else self._read_mounts()
        if changed:
            self._on_change()

    def _read_events(self) -> bool:
        changed = False
        self._drains += 1
        for number, mask, _, name in self._inotify.read(timeout=0):
            if mask & flags.Q_OVERFLOW:
                self.overflows += 1
                for watches in self._open:
                    watches.seen.everything = changed = True
            for watches, path in self._pairs(number):
                seen, is_folder = watches.seen, bool(mask & flags.ISDIR)
                if not name:
                    seen.paths.add(path)
                elif name.startswith(".") or (mask & flags.ATTRIB and not is_folder):
                    continue  # the walk passes hidden entries by, and a skill's file has a watch or stamp of its own
                elif len(seen.entries) < _MOST_ENTRIES:
                    seen.entries[f"{path}/{name}"] = is_folder or seen.entries.get(f"{path}/{name}", False)
                else:
                    seen.everything = True
                changed = True
        return changed

    def _read_mounts(self) -> bool:
        self._mountinfo.seek(0)
        self._mounts = read_mounts(self._mountinfo.read())
        moved = [each for each in self._open if mounts_of(each.real_path, self._mounts) != each.mounts]
        for watches in moved:
            watches.seen.everything = True
        return bool(moved)
