"""Fetches the git sources that the config declares, and follows the locks of trusted repositories."""

import contextlib
import logging
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.executable import own_command
from openskilld.base.places import Places
from openskilld.base.stamps import Disk, Fresh
from openskilld.base.tasks import Task
from openskilld.base.text import one_line
from openskilld.engine.engine import Engine
from openskilld.engine.settings import Settings
from openskilld.features.git.store import stores_folder
from openskilld.settings.login import Login

log = logging.getLogger("openskilld")

CHECK_SECONDS = 2
MOST_AT_ONCE = 4
FIRST_RETRY_SECONDS = 10
LAST_RETRY_SECONDS = 1800
_LOOK_SECONDS = 0.05  # a look at a lock that takes longer is collected by a later check


class _Job(Struct, frozen=True):
    arguments: tuple[str, ...]
    wanted: object  # when this changes, earlier failures no longer count
    refresh: int = 0


class _Retry(Struct, frozen=True):
    wait: float = FIRST_RETRY_SECONDS / 2
    at: float = 0


class _Run:
    def __init__(self, job: _Job, login: Login) -> None:
        environment = {**os.environ, **login.network, "PATH": login.path, "GIT_TERMINAL_PROMPT": "0"}
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        # With no terminal of its own, ssh cannot ask for a passphrase either.
        self.process = subprocess.Popen(
            [*own_command(), *job.arguments],
            cwd="/",
            env=environment,
            stdin=subprocess.DEVNULL,
            stderr=self._errors,
            start_new_session=True,
        )

    def end(self) -> int:
        """Ends whatever git started too, and logs what the command had to say."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        code = self.process.wait()
        with self._errors as errors:
            errors.seek(0)
            for line in errors.read(65_536).decode(errors="replace").splitlines():
                log.log(logging.WARNING if code else logging.INFO, "%s", one_line(line).removeprefix("openskilld: "))
        return code


class Fetcher:
    """Each fetch is a command in a process of its own, so a slow server holds up neither requests nor a stop."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._stopped = False
        self._running: dict[_Job, _Run] = {}
        self._retries: dict[_Job, _Retry] = {}
        self._locks: dict[str, Fresh[_Job | None]] = {}  # by the repository's top
        self._looks: dict[str, Task[_Job | None]] = {}

    def check(self) -> None:
        settings = self._engine.settings.get(time.monotonic())
        with self._lock:
            for job, run in list(self._running.items()):
                if run.process.poll() is not None:
                    self._finished(job, self._running.pop(job).end())
            due = [*self._due_sources(settings), *self._due_locks(settings)]
            self._retries = {job: retry for job, retry in self._retries.items() if job in due or job in self._running}
            for job in due:
                is_free = len(self._running) < MOST_AT_ONCE and all(job.arguments != j.arguments for j in self._running)
                if is_free and not self._stopped and time.monotonic() >= self._retries.get(job, _Retry()).at:
                    self._running[job] = _Run(job, settings.login)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            while self._running:
                self._running.popitem()[1].end()

    def _due_sources(self, settings: Settings) -> Iterator[_Job]:
        if settings.config.sources.git:
            from openskilld.features.git.sources import GitSources  # most users declare no source

            with contextlib.suppress(OpenskilldError):  # every reply tells of it
                for source in GitSources(self._engine.places, settings.config).due():
                    yield _Job(("update", "--scheduled", "--quiet", source.name), source, source.refresh)

    def _due_locks(self, settings: Settings) -> Iterator[_Job]:
        """In the trusted repositories that are in use, or were synced before. Any of them may be on a dead mount."""
        places, views = (
            self._engine.places,
            [view for view in self._engine.leading_views() if view.settings is settings],
        )
        roots = (root for view in views if view.roots for root in view.roots.searched)
        tops = {root.project for root in roots if root.project and root.trusted}
        tops |= {top for top in settings.trusted if os.path.isdir(stores_folder(places, top))}
        self._locks = {
            top: self._locks.get(top) or Fresh(partial(_sync_job, places, top), lambda: None) for top in tops
        }
        for top, lock in self._locks.items():
            is_new = top not in self._looks
            look = self._looks[top] = self._looks.get(top) or Task(partial(lock.get, time.monotonic()))
            if look.wait(_LOOK_SECONDS if is_new else 0) and (job := self._looks.pop(top).result()):
                yield job

    def _finished(self, job: _Job, code: int) -> None:
        last = self._retries.pop(job, _Retry())
        if code:
            wait = min(2 * last.wait, job.refresh or LAST_RETRY_SECONDS, LAST_RETRY_SECONDS)
            self._retries[job] = _Retry(wait, time.monotonic() + wait)


def _sync_job(places: Places, top: str, disk: Disk) -> _Job | None:
    if not disk.exists(os.path.join(top, "openskilld.lock")):
        return None
    from openskilld.features.git.lock import Lock
    from openskilld.features.git.restore import is_waiting

    with contextlib.suppress(OpenskilldError):  # every reply tells of it
        if is_waiting(places, lock := Lock(top, disk), disk):
            return _Job(("sync", "--scheduled", "--workspace", top), hash(repr(lock.entries)))
    return None
