"""Writes a large shard in a process of its own, which leaves the daemon its interpreter lock and its memory."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence

from openskilld.errors import OpenskilldError
from openskilld.search.entry import Entry
from openskilld.search.shard import write_shard


class Builder:
    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def write_shard(self, shelf: str, entries: Sequence[Entry]) -> None:
        command = [sys.executable, "-P", "-m", __name__, shelf]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            self._running.add(child)
            if self._stopped:
                child.kill()
            assert child.stdin
            try:
                child.stdin.writelines(f"{json.dumps(entry)}\n".encode() for entry in entries)
                child.stdin.close()
                child.wait()
            finally:
                self._running.discard(child)
                if self._stopped:
                    raise OpenskilldError("stopping", "The daemon is stopping. Ask again.", 503)
        if child.returncode:
            raise OSError(f"the indexing process ended with status {child.returncode}")

    def stop(self) -> None:
        self._stopped = True
        for child in list(self._running):
            child.kill()


if __name__ == "__main__":
    os.nice(5)
    write_shard(sys.argv[1], [Entry(*json.loads(line)) for line in sys.stdin])
