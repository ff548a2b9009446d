"""Stops a daemon that is older than this command and came from the same installation, if a new one will follow."""

import contextlib
import json
import os
import signal
import time

from openskilld import __version__
from openskilld.base.executable import own_command
from openskilld.client.wire import Connection, Unreachable

_STOP_SECONDS = 2


def retire_outdated(socket_path: str | None) -> bool:
    """True if such a daemon has gone. systemd starts the new one at the next connection, or else the next hook does."""
    with contextlib.suppress(OSError, Unreachable, KeyError, ValueError):
        with contextlib.closing(Connection(socket_path, _STOP_SECONDS, any_setup=True)) as connection:
            status = json.loads(connection.ask("/v1/status", {})[1])
        if (status["service"] or status["on_demand"]) and _numbers(status["version"]) < _numbers(__version__):
            with open(f"/proc/{status['pid']}/cmdline", "rb") as file:
                words = os.fsdecode(file.read()).split("\0")[:2]
            if os.path.realpath(own_command()[0]) in map(os.path.realpath, words):
                os.kill(status["pid"], signal.SIGTERM)
                deadline = time.monotonic() + _STOP_SECONDS
                while time.monotonic() < deadline and os.path.exists(f"/proc/{status['pid']}"):
                    time.sleep(0.01)
                return True
    return False


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:3]]
