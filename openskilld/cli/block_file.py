"""The block in a file, for agents that can only read files."""

import contextlib
import gc
import json
import os
import signal
import stat
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from openskilld.base.errors import OpenskilldError, bad_request
from openskilld.base.files import write_atomically
from openskilld.cli.output import notify
from openskilld.client.events import changes
from openskilld.client.session import Session
from openskilld.client.wire import Unreachable

_POLL_SECONDS = 1.0


class BlockFile:
    def __init__(self, path: str, keys: Mapping[str, object], *, as_json: bool) -> None:
        self._path = Path(path)
        self._keys = keys
        self._as_json = as_json
        self._session = Session()
        self._told: list[str] = []

    def update(self) -> None:
        """A file that is already right is left alone, since agents may reload when its time changes."""
        if self._path.exists() and not self._path.is_file():
            raise bad_request(f"--output must name a regular file, and {self._path} is not one.")
        encoded = self._session.ask_encoded("/v1/prompt", self._keys)
        reply = json.loads(encoded)
        content = encoded if self._as_json else reply["text"].encode()
        if not self._path.exists():
            write_atomically(str(self._path), content, 0o666 & ~_umask())
        elif self._path.read_bytes() != content:
            write_atomically(str(self._path), content, stat.S_IMODE(self._path.stat().st_mode))
        self._tell(reply["notices"])

    def keep_current(self) -> None:
        """Follows the daemon's events. While there is no daemon, or updates fail, it tries again each second."""
        gc.set_threshold(50_000)  # the command line expects to be brief, and all but turns collection off
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        while True:
            try:
                with contextlib.suppress(Unreachable):
                    for _ in changes({**self._keys, "query": None}):
                        self.update()
                self.update()
            except OpenskilldError as error:
                self._tell([f"{error.message} {self._path} is left as it was."])
            except OSError as error:
                self._tell([f"{self._path}: {error.strerror}. It is left as it was."])
            time.sleep(_POLL_SECONDS)

    def _tell(self, notices: list[str]) -> None:
        notify(*(notice for notice in notices if notice not in self._told))
        self._told = notices


def _umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask
