"""Notices that the package has been replaced under the daemon, which would go on to import a mix of two releases."""

import glob
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import NoReturn

import openskilld

log = logging.getLogger("openskilld")

LOOK_SECONDS = 2
RESTART = 75  # the exit status for which the units start the daemon again
_IMPORT_SECONDS = 120


class Upgrade:
    def __init__(self, stop: Callable[[], object]) -> None:
        self.is_due = False
        self._stop = stop
        self._running = self._seen = _installed()
        self._failures = self._pause = 0

    def look(self) -> None:
        """An installer works file by file, so the new package must have stood still for a moment, and must import."""
        earlier, self._seen = self._seen, _installed()
        if self._seen != earlier:
            self._failures = self._pause = 0
        elif self._pause:
            self._pause -= 1
        elif self._seen not in (self._running, None) and not self.is_due:
            if _imports():
                log.info("openskilld was upgraded; restarting")
                self.is_due = True
                self._stop()
            else:
                self._failures += 1
                self._pause = min(2**self._failures, 300)
                if self._failures == 3:
                    log.warning("The upgraded openskilld cannot be imported, so the old one runs on. Install it again.")


def restart(*, is_service: bool) -> NoReturn:
    """For when the daemon has stopped. systemd keeps the socket meanwhile, so that clients only wait."""
    if not is_service:
        signal.alarm(0)  # the one that limits a stop would outlive `exec`
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    sys.exit(RESTART)


def _installed() -> tuple[int, int] | None:
    # An upgrade that brings a newer Python puts the package under another lib/python3.N.
    places = glob.escape(openskilld.__file__).replace(f"/python3.{sys.version_info.minor}/site-", "/python3.*/site-")
    try:
        status = os.stat(openskilld.__file__ if os.path.exists(openskilld.__file__) else glob.glob(places)[0])
    except OSError, IndexError:
        return None
    return status.st_ino, status.st_mtime_ns


def _imports() -> bool:
    command = [sys.executable, "-P", "-c", "import openskilld.daemon.daemon"]
    try:
        return not subprocess.run(command, capture_output=True, timeout=_IMPORT_SECONDS).returncode
    except OSError, subprocess.TimeoutExpired:
        return False
