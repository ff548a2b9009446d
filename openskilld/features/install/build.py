"""The runner that an install is built with: it also keeps to the size limits, and fetches private runtimes."""

import contextlib
import re
import sys
import time
from collections.abc import Callable, Sequence

from openskilld.features.install.process import ProcessRunner
from openskilld.features.install.space import Allowance, disk_use


class InstallRunner(ProcessRunner, kw_only=True):
    prefix: str
    allowance: Allowance | None  # none for what the user asked for
    fetch_runtime: Callable[[str, str], str]
    _measure_at: float = 0

    def room(self) -> int:
        return self.allowance.room() if self.allowance else sys.maxsize

    def reserve(self, size: int) -> None:
        if self.allowance:
            self.allowance.reserve(size)

    def share(self, folders: Sequence[str]) -> None:
        if self.allowance:
            self.allowance.share(folders)

    def runtime(self, name: str, versions: str) -> str:
        began = time.monotonic()
        try:
            return self.fetch_runtime(name, versions)
        finally:
            self.began += time.monotonic() - began  # that install had a time limit of its own

    def check(self) -> None:
        super().check()
        if self.allowance and self.running and (now := time.monotonic()) >= self._measure_at:
            name, pid = self.running
            # uv unpacks into a cache that others are writing to as well, so only its own count can tell.
            # That count runs a few percent high, and the finished build is measured exactly.
            self.reserve(int(0.9 * _written_by(pid)) if name == "uv" else disk_use([self.prefix]))
            self._measure_at = time.monotonic() + max(0.25, 10 * (time.monotonic() - now))


def _written_by(pid: int) -> int:
    with contextlib.suppress(OSError), open(f"/proc/{pid}/io") as file:
        if written := re.search(r"wchar: (\d+)", file.read()):
            return int(written[1])
    return 0
