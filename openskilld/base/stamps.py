"""How "never stale" is kept: whatever was read from disk keeps the stamps of the paths it depended on."""

import math
import os
import stat
import threading
import time
from collections.abc import Callable, Iterable
from operator import attrgetter

from openskilld.base.errors import Unreadable

# Never equal to a real stamp, so whatever carries it is read again by the next check.
UNSETTLED = 0

_facts = attrgetter("st_ctime_ns", "st_mtime_ns", "st_ino", "st_size")
_FINE_TICK_NS = 25_000_000
_COARSE_TICK_NS = 2_100_000_000
_OPEN = os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY
MAX_FILE_BYTES = 1024 * 1024


def stamp_of(status: os.stat_result) -> int:
    """Take this before reading. A second write within the file system's clock tick would look unchanged."""
    tick = _FINE_TICK_NS if status.st_ctime_ns % 10_000_000 else _COARSE_TICK_NS
    now = time.time_ns()
    if abs(now - status.st_ctime_ns) < tick or abs(now - status.st_mtime_ns) < tick:
        return UNSETTLED
    return hash(_facts(status))


def stamp_at(path: str) -> int:
    try:
        return stamp_of(os.stat(path))
    except OSError as error:
        return error.errno or UNSETTLED


def identity(path: str) -> tuple[int, int] | None:
    """Tells what is at `path` from a later thing there. An inode is not reused while it is open or watched."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def current_stamps(paths: Iterable[str | bytes]) -> list[int]:
    """This is most of a request's cost, so the loop runs in C and comes back only for a path that fails."""
    stamps: list[int] = []
    remaining = iter(paths)
    while True:
        try:
            stamps.extend(map(hash, map(_facts, map(os.stat, remaining))))
        except OSError as error:
            stamps.append(error.errno or -1)
        else:
            return stamps


def read_regular(real_path: str, limit: int = MAX_FILE_BYTES) -> tuple[bytes, int]:
    """A file's content and stamp. Never follows a last link, waits on a FIFO or reads a device."""
    descriptor = os.open(real_path, _OPEN)
    try:
        status = os.fstat(descriptor)
        stamp = stamp_of(status)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not a regular file; replace it with one")
        if status.st_size > limit:
            raise Unreadable(f"it is larger than the limit of {limit // 2**20} MB; move detail into other files")
        return os.read(descriptor, status.st_size), stamp
    finally:
        os.close(descriptor)


class Disk:
    """The way to read for an answer. Each path is stamped before it is looked at, so `changed` misses nothing."""

    def __init__(self) -> None:
        self.stamps: dict[str, int] = {}

    def watch(self, path: str) -> None:
        """Call this before looking at `path`, which need not exist."""
        if path not in self.stamps:
            self.stamps[path] = stamp_at(path)

    def include(self, stamps: Iterable[tuple[str, int]]) -> None:
        """For a value that is made from one that was read earlier, with these paths and stamps."""
        for path, stamp in stamps:
            self.stamps.setdefault(path, stamp)

    def distrust(self, path: str) -> None:
        """Has the next check count `path` as changed."""
        self.stamps[path] = UNSETTLED

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """Raises `OSError` or `Unreadable`."""
        self.watch(path)
        return read_regular(os.path.realpath(path), limit)[0]

    def names(self, folder: str) -> list[str]:
        """In order; none where the folder cannot be listed."""
        self.watch(folder)
        try:
            return sorted(os.listdir(folder))
        except OSError:
            return []

    def holds(self, folder: str, name: str) -> bool:
        """The folder's one stamp covers every name that is not there, however many are asked for."""
        self.watch(folder)
        return os.path.lexists(os.path.join(folder, name))

    def exists(self, path: str) -> bool:
        self.watch(path)
        return os.path.exists(path)

    def is_folder(self, path: str) -> bool:
        self.watch(path)
        return os.path.isdir(path)

    def is_executable(self, path: str) -> bool:
        self.watch(path)
        return os.path.isfile(path) and os.access(path, os.X_OK)

    def real(self, path: str) -> str:
        self.watch(path)
        return os.path.realpath(path)

    def changed(self) -> bool:
        stamps = self.stamps.copy()
        return current_stamps(stamps) != list(stamps.values())


class Checked[T]:
    """A value that is at least as new as the moment asked for. Callers who wait share one check."""

    def __init__(self) -> None:
        self.checked_at = -math.inf
        self._lock = threading.Lock()
        self._value: T

    def get(self, since: float) -> T:
        """`since` is on the `time.monotonic` clock. An unchanged value is the same object as before."""
        if self.checked_at <= since:
            with self._lock:
                if self.checked_at <= since:
                    began = time.monotonic()
                    self._value = self._check()
                    self.checked_at = began
        return self._value

    def _check(self) -> T:
        raise NotImplementedError


class Fresh[T](Checked[T]):
    """Calls `read` again whenever a path that it watched has changed, and `on_change` if the value then differs."""

    def __init__(self, read: Callable[[Disk], T], on_change: Callable[[], None]) -> None:
        super().__init__()
        self._read = read
        self._on_change = on_change
        self._disk: Disk | None = None

    @property
    def stamps(self) -> dict[str, int]:
        """Those that the value rests on."""
        return self._disk.stamps if self._disk else {}

    def outdated(self) -> bool:
        return self._disk is not None and self._disk.changed()

    def _check(self) -> T:
        if self._disk is not None and not self._disk.changed():
            return self._value
        value = self._read(disk := Disk())
        earlier, self._disk = self._disk, disk
        if earlier is not None:
            if value == self._value:
                return self._value
            self._on_change()
        return value
