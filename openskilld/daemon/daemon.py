"""Puts the daemon together and runs it until it is told to stop."""

import asyncio
import gc
import importlib
import logging
import os
import pkgutil
import signal
import socket
import sys
import time
from collections.abc import Callable

from aiohttp import web
from apscheduler.schedulers.background import BackgroundScheduler

from openskilld.daemon import duties
from openskilld.daemon.listener import listening
from openskilld.daemon.reloader import Reloader
from openskilld.daemon.server import Handler
from openskilld.engine import Engine

log = logging.getLogger("openskilld")

GLANCE_SECONDS = 2
RESCAN_SECONDS = 30
IDLE_SECONDS = 30 * 60
_DRAIN_SECONDS = 5


class Daemon:
    def __init__(self, *, may_install: bool = True) -> None:
        self.may_install = may_install
        self.engine = Engine()
        self.engine.settings.get(time.monotonic())  # a broken config stops us before we claim the socket
        self.reloader = Reloader(self.engine)
        # APScheduler would otherwise skip a job that is a second late, and fail on some values of TZ.
        self.scheduler = BackgroundScheduler(
            timezone="UTC", job_defaults={"misfire_grace_time": None, "coalesce": True}
        )
        self.on_stop: list[Callable[[], None]] = []

    def run(self) -> None:
        logging.basicConfig(level=logging.INFO, format="%(message)s")
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        # A check lets go of the interpreter at each `stat`; by default a busy thread would keep it for 5 ms.
        sys.setswitchinterval(0.0002)
        gc.freeze()
        gc.set_threshold(50_000, 20, 50)
        with listening() as listener:
            asyncio.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        stop, loop, path = asyncio.Event(), asyncio.get_running_loop(), listener.getsockname()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop.set)
        loop.add_signal_handler(signal.SIGHUP, self._reload)
        handler = Handler(self.engine)
        self._start_background(handler, path)
        # No access log: queries hold users' messages.
        runner = web.ServerRunner(web.Server(handler, access_log=None), shutdown_timeout=_DRAIN_SECONDS)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=1024).start()
        log.info("Listening on %s", path)
        await stop.wait()
        await runner.cleanup()
        self.scheduler.shutdown(wait=False)
        for step in (*self.on_stop, self.reloader.stop, handler.close):
            step()

    def _start_background(self, handler: Handler, socket_path: str) -> None:
        engine, reloader, started = self.engine, self.reloader, time.monotonic()
        engine.is_daemon, engine.on_change = True, reloader.wake
        engine.health |= {
            "pid": os.getpid,
            "socket": lambda: socket_path,
            "uptime": lambda: round(time.monotonic() - started),
            "watching": reloader.watcher.report,
            "requests": lambda: dict(handler.counters),
            "reloads": lambda: reloader.reloads,
        }
        self.scheduler.add_job(reloader.glance, "interval", seconds=GLANCE_SECONDS)
        self.scheduler.add_job(reloader.rescan, "interval", seconds=RESCAN_SECONDS)
        self.scheduler.add_job(engine.evict_idle, "interval", [IDLE_SECONDS], seconds=60)
        self.scheduler.start()
        for duty in pkgutil.iter_modules(duties.__path__, f"{duties.__name__}."):
            importlib.import_module(duty.name).start(self)
        reloader.start()
        reloader.wake()

    def _reload(self) -> None:
        log.info("Reloading")
        self.engine.settings.reload()
        self.reloader.rescan()
        self.reloader.report()
