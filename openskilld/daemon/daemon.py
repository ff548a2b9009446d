"""Puts the daemon together and runs it until it is told to stop."""

import asyncio
import contextlib
import ctypes
import gc
import importlib
import logging
import os
import pkgutil
import resource
import signal
import socket
import sys
import time
from collections.abc import Callable

from aiohttp import web
from apscheduler.schedulers.background import BackgroundScheduler

from openskilld.daemon import duties
from openskilld.daemon.changes import PluginChanges
from openskilld.daemon.connections import MAX_CONNECTIONS, Connections
from openskilld.daemon.journal import log_failure, start_logging
from openskilld.daemon.listener import BACKLOG, identity, listening
from openskilld.daemon.reloader import Reloader
from openskilld.daemon.server import Handler
from openskilld.daemon.streams import Streams
from openskilld.daemon.systemd import Systemd
from openskilld.engine.engine import Engine
from openskilld.errors import OpenskilldError
from openskilld.settings.live import Settings

log = logging.getLogger("openskilld")

GLANCE_SECONDS = 1.5
RESCAN_SECONDS = 10 * 60
IDLE_SECONDS = 30 * 60
_DRAIN_SECONDS = 5
_EXIT_SECONDS = 10
_M_ARENA_MAX = -8
_DESCRIPTORS = MAX_CONNECTIONS + BACKLOG + 512


class Daemon:
    def __init__(self, *, may_install: bool = True) -> None:
        self.may_install = may_install
        self._systemd = Systemd()
        self.engine = Engine()
        self.reloader = Reloader(self.engine)
        # APScheduler would otherwise skip a job that is a second late, and fail on some values of TZ.
        self.scheduler = BackgroundScheduler(
            timezone="UTC", job_defaults={"misfire_grace_time": None, "coalesce": True}
        )
        self.on_stop: list[Callable[[], None]] = []
        self._stop = asyncio.Event()
        self._problems: tuple[str, ...] = ()

    def run(self) -> None:
        start_logging()
        if not self._systemd.listener:
            self._settings()  # a broken config stops us before we claim the socket
        _tune_process()
        with listening(self._systemd.listener) as listener:
            asyncio.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        loop, path = asyncio.get_running_loop(), os.fsdecode(listener.getsockname())
        loop.set_exception_handler(lambda _, context: log_failure(context.get("exception")))
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._stop.set)
        loop.add_signal_handler(signal.SIGHUP, loop.run_in_executor, None, self._reload)
        streams = Streams(self.engine, self.reloader)
        handler = Handler(self.engine, streams)
        connections = Connections(handler)
        self._describe(path, handler, connections, streams)
        runner = web.ServerRunner(connections, shutdown_timeout=_DRAIN_SECONDS)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=BACKLOG).start()
        log.info("Listening on %s", path)
        self._systemd.notify(f"READY=1\nSTATUS=Listening on {path}")
        self._systemd.keep_pinging()
        if await self._config_is_usable():
            self._start_background(path)
            await self._stop.wait()
        log.info("Stopping")
        self._systemd.notify("STOPPING=1")
        streams.close()
        connections.drop_unfinished()
        await runner.cleanup()
        if self.scheduler.running:
            self.scheduler.shutdown(wait=False)
        signal.alarm(_EXIT_SECONDS)  # Python waits for worker threads, and a plugin may hold one for ever
        for step in (*self.on_stop, self.reloader.stop, handler.close):
            step()

    async def _config_is_usable(self) -> bool:
        """
        Under systemd a broken config is waited out, with its error as every answer: exiting would leave clients
        hanging on the socket, and then the unit failed for good. False if we are told to stop meanwhile.
        """
        while not self._stop.is_set():
            try:
                self._settings()
            except OpenskilldError as error:
                self._log_problems((error.message,))
                await asyncio.sleep(0.5)
            else:
                return True
        return False

    def _describe(self, path: str, handler: Handler, connections: Connections, streams: Streams) -> None:
        engine, reloader, started = self.engine, self.reloader, time.monotonic()
        engine.is_daemon, engine.on_change = True, reloader.wake
        engine.health |= {
            "pid": os.getpid,
            "socket": lambda: path,
            "service": lambda: self._systemd.listener is not None,
            "uptime": lambda: round(time.monotonic() - started),
            "watching": reloader.watcher.report,
            "connections": lambda: {
                "open": len(connections.open),
                "streams": len(streams),
                "dropped": connections.dropped,
            },
            "requests": lambda: dict(handler.counters),
            "reloads": lambda: reloader.reloads,
        }

    def _start_background(self, path: str) -> None:
        engine, reloader, every = self.engine, self.reloader, self.scheduler.add_job
        reloader.listeners.append(PluginChanges(engine, reloader))
        reloader.listeners.append(lambda: self._log_problems(engine.settings.get(reloader.since).problems))
        every(reloader.glance, "interval", seconds=GLANCE_SECONDS)
        every(reloader.rescan, "interval", seconds=RESCAN_SECONDS)
        every(engine.evict_idle, "interval", [IDLE_SECONDS], seconds=60)
        if not self._systemd.listener:
            every(_stop_if_unreachable, "interval", [path, identity(path)], seconds=10)
        self.scheduler.start()
        for duty in pkgutil.iter_modules(duties.__path__, f"{duties.__name__}."):
            try:
                importlib.import_module(duty.name).start(self)
            except Exception:
                log.exception("%s did not start; answers are not affected", duty.name)
        reloader.start()
        reloader.wake()

    def _settings(self) -> Settings:
        return self.engine.settings.get(time.monotonic())

    def _log_problems(self, problems: tuple[str, ...]) -> None:
        for problem in problems:
            if problem not in self._problems:
                log.warning("%s", problem)
        self._problems = problems

    def _reload(self) -> None:
        log.info("Reloading")
        self._systemd.notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
        self.engine.settings.reload()
        self.reloader.rescan()
        self.reloader.report()
        self._systemd.notify("READY=1")


def _stop_if_unreachable(path: str, bound: object) -> None:
    """Left running with no socket, we would go on installing beside whichever daemon comes next."""
    if identity(path) != bound:
        log.error("The socket %s was removed or replaced. Start the daemon again.", path)
        signal.raise_signal(signal.SIGTERM)


def _tune_process() -> None:
    # A check lets go of the interpreter at each `stat`; by default a busy thread would keep it for 5 ms.
    sys.setswitchinterval(0.0002)
    gc.freeze()
    gc.set_threshold(50_000, 20, 50)
    # One heap, or glibc keeps freed buffers, some megabytes, for each thread that has ever searched.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < _DESCRIPTORS:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(_DESCRIPTORS, hard), hard))
