"""The disk that installs take, and how much of it they may take unasked."""

import contextlib
import math
import os
from collections.abc import Iterable, Iterator, Sequence

from openskilld.base.places import Places
from openskilld.features.install.installer import TooLarge
from openskilld.features.install.record import InstallRecord
from openskilld.features.install.store import published_build
from openskilld.settings.config import InstallConfig

MAX_UNASKED_BYTES = 500 * 2**20  # for one install


def size_text(size: int) -> str:
    if size < 2**20:
        return f"{math.ceil(size / 1024):,} KB"
    amount, unit = (size / 2**30, "GB") if size >= 2**30 else (size / 2**20, "MB")
    return f"{round(amount, 1 if amount < 10 else 0):,g} {unit}"


def disk_use(folders: Iterable[str]) -> int:
    """A file with several hard links counts once."""
    return sum({status.st_ino: status.st_size for folder in folders for status in _files(folder)}.values())


def may_fit(size: int, config: InstallConfig, record: InstallRecord) -> bool:
    """Told from the record alone, which counts a shared file for each install that has it."""
    used = sum(entry.size for entry in record.installs.values() if entry.state == "installed" and not entry.by_hand)
    return size <= min(MAX_UNASKED_BYTES, config.max_size - used)


class Allowance:
    """What one unasked install may take. The other installs are walked only when the record leaves doubt."""

    def __init__(self, places: Places, config: InstallConfig, record: InstallRecord) -> None:
        self._config, self._record = config, record
        unasked = (key for key, entry in record.installs.items() if entry.state == "installed" and not entry.by_hand)
        self._builds = list(filter(None, (published_build(places, key) for key in unasked)))
        self._shared: Sequence[str] = ()
        self._left: int | None = None

    def share(self, folders: Sequence[str]) -> None:
        self._shared, self._left = folders, None

    def room(self) -> int:
        if may_fit(MAX_UNASKED_BYTES, self._config, self._record):
            return MAX_UNASKED_BYTES
        if self._left is None:
            self._left = self._config.max_size - disk_use([*self._builds, *self._shared]) + disk_use(self._shared)
        return max(0, min(MAX_UNASKED_BYTES, self._left))

    def reserve(self, size: int) -> None:
        if not may_fit(size, self._config, self._record) and size > self.room():
            raise self._refusal(size)

    def admit(self, build: str, size: int) -> None:
        """For a finished build, which pays nothing for the files that it shares."""
        if may_fit(size, self._config, self._record):
            return
        if size > MAX_UNASKED_BYTES or disk_use([*self._builds, build]) > self._config.max_size:
            raise self._refusal(size)

    def _refusal(self, size: int) -> TooLarge:
        limit = f"the {size_text(MAX_UNASKED_BYTES)} that one install may take unasked"
        if size <= MAX_UNASKED_BYTES:
            limit = f"what is left of `install.max_size` ({size_text(self._config.max_size)})"
        return TooLarge(f"it takes {size_text(size)} or more, which is over {limit}", size)


def _files(folder: str) -> Iterator[os.stat_result]:
    folders = [folder]
    while folders:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:  # an installer may be at work there
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    yield entry.stat(follow_symlinks=False)
