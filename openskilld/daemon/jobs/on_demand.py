"""Ends a daemon that a hook started: when it has been idle, when the service is there, or when the config says so."""

import contextlib
import logging
import os
import signal
import socket
import time
from collections.abc import Callable

from openskilld.api.routes.status import DaemonStatus
from openskilld.client.address import known_sockets
from openskilld.client.on_demand import claim_file
from openskilld.engine.engine import Engine

log = logging.getLogger("openskilld")

STAY_SECONDS = 30 * 60
LOOK_SECONDS = 5


class Stay:
    def __init__(self, engine: Engine, socket_path: str, status: Callable[[], DaemonStatus]) -> None:
        self._engine, self._socket_path, self._status = engine, socket_path, status
        self._requests, self._busy_at = 0, time.monotonic()
        with contextlib.suppress(OSError), open(claim_file(socket_path), "r+") as claim:
            claim.write(str(os.getpid()))
            claim.truncate()

    def review(self) -> None:
        if reason := self.reason_to_leave(time.monotonic()):
            log.info("Leaving, because %s", reason)
            signal.raise_signal(signal.SIGTERM)

    def reason_to_leave(self, now: float) -> str:
        if not self._engine.current_settings(time.monotonic()).config.daemon.on_demand:
            return "`daemon.on_demand` is false"
        if other := next((path for path in known_sockets() if self._belongs_to_another(path)), None):
            return f"another daemon listens on {other}"
        status = self._status()
        if status["requests"]["total"] != self._requests or status["installing"] or status["connections"]["streams"]:
            self._requests, self._busy_at = status["requests"]["total"], now
        return "no agent has asked for half an hour" if now - self._busy_at >= STAY_SECONDS else ""

    def _belongs_to_another(self, path: str) -> bool:
        if os.path.realpath(path) == os.path.realpath(self._socket_path):
            return False
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            if os.stat(path).st_uid == os.geteuid():
                probe.connect(path)
                return True
        return False
