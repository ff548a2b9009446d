"""Fetches the git sources that the config declares, and again as each one's `refresh` says."""

import contextlib
import os
import signal
import subprocess
import threading
import time

from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.executable import own_command
from openskilld.engine.engine import Engine
from openskilld.features.git.source import Source
from openskilld.settings.config import Config
from openskilld.settings.login import Login

CHECK_SECONDS = 2
MOST_AT_ONCE = 4
FIRST_RETRY_SECONDS = 10
LAST_RETRY_SECONDS = 1800


class _Retry(Struct, frozen=True):
    wait: float = FIRST_RETRY_SECONDS / 2
    at: float = 0


class Fetcher:
    """Each fetch runs `update` in a process of its own, so a slow server holds up neither requests nor a stop."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._stopped = False
        self._running: dict[Source, subprocess.Popen[bytes]] = {}
        self._retries: dict[Source, _Retry] = {}

    def check(self) -> None:
        with self._lock:
            for source, process in list(self._running.items()):
                if process.poll() is not None:
                    self._finished(source, _end(self._running.pop(source)))
            settings = self._engine.settings.get(time.monotonic())
            if settings.config.sources.git and not self._stopped:
                for source in self._due(settings.config)[: MOST_AT_ONCE - len(self._running)]:
                    self._running[source] = _begin(source, settings.login)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            while self._running:
                _end(self._running.popitem()[1])

    def _due(self, config: Config) -> list[Source]:
        from openskilld.features.git.operations import due_sources  # most users declare no source
        from openskilld.features.git.sources import GitSources

        try:
            due = due_sources(self._engine.places, GitSources(self._engine.places, config))
        except OpenskilldError:
            return []  # every reply tells of it
        now = time.monotonic()
        return [each for each in due if each not in self._running and now >= self._retries.get(each, _Retry()).at]

    def _finished(self, source: Source, code: int) -> None:
        last = self._retries.pop(source, _Retry())
        if code:
            wait = min(2 * last.wait, source.refresh or LAST_RETRY_SECONDS, LAST_RETRY_SECONDS)
            self._retries[source] = _Retry(wait, time.monotonic() + wait)


def _begin(source: Source, login: Login) -> subprocess.Popen[bytes]:
    environment = {**os.environ, **login.network, "PATH": login.path, "GIT_TERMINAL_PROMPT": "0"}
    command = [*own_command(), "update", "--quiet", source.name]
    # With no terminal of its own, ssh cannot ask for a passphrase either.
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, start_new_session=True)


def _end(process: subprocess.Popen[bytes]) -> int:
    """Ends whatever git started too."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    return process.wait()
