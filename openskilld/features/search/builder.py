"""
Writes shards in a process of its own. That leaves the daemon its interpreter lock and its memory,
and the work is not lost when an agent kills a hook that has waited too long for it.
"""

import json
import os
import sys
from typing import TYPE_CHECKING

from openskilld.base.errors import OpenskilldError

if TYPE_CHECKING:
    from collections.abc import Sequence
    from subprocess import Popen

    from openskilld.features.search.source import IndexEntry

_NICENESS = 10
# Or glibc would keep what each part of a shard has freed, in a heap of its own for each of tantivy's threads.
_ALLOCATOR = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "131072"}
FEW = 300  # skills, which a search waits for, and a command starts no process for


class Builder:
    def __init__(self, *, always_apart: bool) -> None:
        self._too_few = 0 if always_apart else FEW
        self._running: set[Popen[bytes]] = set()
        self._stopped = False

    def write_shards(self, cache: str, entries: Sequence[IndexEntry], lock: int) -> None:
        """The process shares the descriptor `lock`, which so stays held for as long as either of us lives."""
        if len(entries) > self._too_few:
            self._in_a_process(cache, entries, lock)
        else:
            from openskilld.features.search.shard import write_shards

            write_shards(cache, entries)

    def start(self, cache: str, entries: Sequence[IndexEntry], lock: int) -> Popen[bytes]:
        from subprocess import DEVNULL, Popen
        from tempfile import TemporaryFile

        command = [sys.executable, "-P", "-m", __name__, cache]
        # A pipe would make us wait for the process to read it.
        with TemporaryFile(dir=cache) as work:
            work.writelines(f"{json.dumps(entry)}\n".encode() for entry in entries)
            work.seek(0)
            return Popen(
                command,
                stdin=work,
                stdout=DEVNULL,
                stderr=DEVNULL,
                env=os.environ | _ALLOCATOR,
                pass_fds=[lock],
                start_new_session=True,
            )

    def _in_a_process(self, cache: str, entries: Sequence[IndexEntry], lock: int) -> None:
        self._running.add(child := self.start(cache, entries, lock))
        if self._stopped:
            child.kill()
        child.wait()
        self._running.remove(child)
        if self._stopped:
            raise OpenskilldError("stopping", "The daemon is stopping. Ask again.", 503)
        if child.returncode:
            raise OSError(f"the indexing process ended with status {child.returncode}")

    def stop(self) -> None:
        self._stopped = True
        for child in list(self._running):
            child.kill()


def _main(cache: str) -> None:
    os.nice(_NICENESS)
    from openskilld.features.search.shard import write_shards
    from openskilld.features.search.source import IndexEntry

    write_shards(cache, [IndexEntry(*json.loads(line)) for line in sys.stdin])


if __name__ == "__main__":
    _main(sys.argv[1])
