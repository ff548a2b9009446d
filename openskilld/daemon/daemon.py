"""Puts the daemon together and runs it until it is told to stop."""

import asyncio
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler

from openskilld.api.app import App
from openskilld.api.routes.status import DaemonStatus
from openskilld.base.errors import OpenskilldError
from openskilld.base.stamps import identity
from openskilld.daemon.changes import PluginChanges
from openskilld.daemon.connections import Connections
from openskilld.daemon.jobs import upgrade
from openskilld.daemon.jobs.git import CHECK_SECONDS, Fetcher
from openskilld.daemon.jobs.install import Installs
from openskilld.daemon.jobs.on_demand import LOOK_SECONDS, Stay
from openskilld.daemon.jobs.search import Indexer
from openskilld.daemon.journal import log_failure, start_logging
from openskilld.daemon.listener import BACKLOG, listening
from openskilld.daemon.reloader import Reloader
from openskilld.daemon.server import Handler
from openskilld.daemon.streams import Streams
from openskilld.daemon.systemd import Systemd
from openskilld.daemon.tuning import tune_process
from openskilld.engine.settings import Settings
from openskilld.features.agents.upkeep import update_agents

log = logging.getLogger("openskilld")

GLANCE_SECONDS = 1.5
RESCAN_SECONDS = 10 * 60
IDLE_SECONDS = 30 * 60
_DRAIN_SECONDS = 5
_EXIT_SECONDS = 10


class Daemon:
    def __init__(self, *, may_install: bool = True, on_demand: bool = False) -> None:
        tune_process()  # before there is a second thread
        self._may_install, self._on_demand = may_install, on_demand
        self._systemd = Systemd()
        wanted = threading.Event()
        self._app = App(on_change=wanted.set, daemon_status=lambda: self._status())
        self.engine = self._app.engine
        self.reloader = Reloader(self.engine, wanted)
        # APScheduler would otherwise skip a job that is a second late, and fail on some values of TZ.
        self.scheduler = BackgroundScheduler(
            timezone="UTC", job_defaults={"misfire_grace_time": None, "coalesce": True}
        )
        self._installs = Installs(self.engine, self.reloader, self._app.demand)
        self._status: Callable[[], DaemonStatus]
        self._on_stop: list[Callable[[], None]] = []
        self._stop = asyncio.Event()
        self._problems: tuple[str, ...] = ()
        self._upgrade = upgrade.Upgrade(partial(signal.raise_signal, signal.SIGTERM))

    def run(self) -> None:
        start_logging()
        if not self._systemd.listener:
            self._settings()  # a broken config stops us before we claim the socket
        with listening(self._systemd.listener) as listener:
            asyncio.run(self._serve(listener))
        if self._upgrade.is_due:
            upgrade.restart(is_service=self._systemd.listener is not None)

    async def _serve(self, listener: socket.socket) -> None:
        loop, path = asyncio.get_running_loop(), os.fsdecode(listener.getsockname())
        loop.set_exception_handler(lambda _, context: log_failure(context.get("exception")))
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._stop.set)
        loop.add_signal_handler(signal.SIGHUP, loop.run_in_executor, None, self._reload)
        streams = Streams(self.engine, self.reloader)
        handler = Handler(self._app, streams)
        connections = Connections(handler)
        self._status = partial(self._describe, path, time.monotonic(), handler, connections, streams)
        server = await asyncio.start_server(connections.serve, sock=listener, backlog=BACKLOG)
        log.info("Listening on %s", path)
        self._systemd.notify(f"READY=1\nSTATUS=Listening on {path}")
        pinging = asyncio.create_task(self._systemd.keep_pinging(path))
        if await self._config_is_usable():
            self._start_background(path)
            await self._stop.wait()
        log.info("Stopping")
        self._systemd.notify("STOPPING=1")
        pinging.cancel()
        server.close()
        streams.close()
        await connections.close(_DRAIN_SECONDS)
        if self.scheduler.running:
            self.scheduler.shutdown(wait=False)
        signal.alarm(_EXIT_SECONDS)  # Python waits for worker threads, and a stalled mount may hold one for ever
        for step in (*self._on_stop, self.reloader.stop):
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

    def _describe(
        self, path: str, began: float, handler: Handler, peers: Connections, streams: Streams
    ) -> DaemonStatus:
        return {
            "pid": os.getpid(),
            "socket": path,
            "service": self._systemd.listener is not None,
            "on_demand": self._on_demand,
            "uptime": round(time.monotonic() - began),
            "watching": self.reloader.watcher.report(),
            "connections": {"open": len(peers.open), "streams": len(streams), "dropped": peers.dropped},
            "requests": dict(handler.counters),
            "reloads": self.reloader.reloads,
            "installing": sorted(each.name for each in list(self._installs.running.values())),
        }

    def _start_background(self, path: str) -> None:
        engine, reloader, every = self.engine, self.reloader, self.scheduler.add_job
        reloader.listeners.append(PluginChanges(engine, reloader))
        reloader.listeners.append(lambda: self._log_problems(engine.current_settings(reloader.since).problems))
        reloader.listeners.append(lambda: update_agents(engine, reloader.since))
        every(reloader.glance, "interval", seconds=GLANCE_SECONDS)
        every(reloader.rescan, "interval", seconds=RESCAN_SECONDS)
        every(self._upgrade.look, "interval", seconds=upgrade.LOOK_SECONDS)
        every(engine.evict_idle, "interval", [IDLE_SECONDS], seconds=60)
        if not self._systemd.listener:
            every(_stop_if_unreachable, "interval", [path, identity(path)], seconds=10)
        if self._on_demand:
            every(Stay(engine, path, self._status).review, "interval", seconds=LOOK_SECONDS)
        fetcher, indexer = Fetcher(engine), Indexer(self._app, reloader, may_fetch=self._may_install)
        every(fetcher.check, "interval", seconds=CHECK_SECONDS, next_run_time=datetime.now(UTC))
        if self._may_install:
            self._installs.start()
        reloader.listeners.append(indexer.wanted.set)
        self._on_stop = [fetcher.stop, self._installs.stop, indexer.stop]
        self.scheduler.start()
        indexer.start()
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
        self.engine.report_change()
        self._systemd.notify("READY=1")


def _stop_if_unreachable(path: str, bound: object) -> None:
    """Left running with no socket, we would go on installing beside whichever daemon comes next."""
    if identity(path) != bound:
        log.error("The socket %s was removed or replaced. Start the daemon again.", path)
        signal.raise_signal(signal.SIGTERM)
