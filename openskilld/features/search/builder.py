"""
Writes shards in a process of its own. That leaves the daemon its interpreter lock and its memory,
and the work is not lost when an agent kills a hook that has waited too long for it.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
from typing import TYPE_CHECKING

from openskilld.base.errors import OpenskilldError

if TYPE_CHECKING:
    from collections.abc import Sequence
    from subprocess import Popen

    from openskilld.features.search.entry import IndexEntry

_NICENESS = 10
_TOO_FEW = 300  # skills for a command to start a process for


class Builder:
    def __init__(self, *, always_apart: bool) -> None:
        self._too_few = 0 if always_apart else _TOO_FEW
        self._running: set[Popen[bytes]] = set()
        self._stopped = False

    def write_shards(self, cache: str, entries: Sequence[IndexEntry], lock: int) -> None:
        """The process shares the descriptor `lock`, which so stays held for as long as either of us lives."""
        if len(entries) > self._too_few:
            self._in_a_process(cache, entries, lock)
        else:
            from openskilld.features.search.shard import write_shards

            write_shards(cache, entries)

    def _in_a_process(self, cache: str, entries: Sequence[IndexEntry], lock: int) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        command = [sys.executable, "-P", "-m", __name__, cache]
        child = Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, pass_fds=[lock], start_new_session=True)
        self._running.add(child)
        if self._stopped:
            child.kill()
        assert child.stdin
        with contextlib.suppress(BrokenPipeError), child.stdin:
            child.stdin.writelines(f"{json.dumps(entry)}\n".encode() for entry in entries)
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
    from openskilld.features.search.entry import IndexEntry
    from openskilld.features.search.shard import write_shards

    write_shards(cache, [IndexEntry(*json.loads(line)) for line in sys.stdin])


if __name__ == "__main__":
    _main(sys.argv[1])
