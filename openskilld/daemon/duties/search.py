"""Brings the search index up to date before a search asks for it."""

from __future__ import annotations

import logging
import threading
import time
from typing import TYPE_CHECKING

from openskilld.errors import OpenskilldError
from openskilld.search.builder import Builder

if TYPE_CHECKING:
    from openskilld.daemon.daemon import Daemon

log = logging.getLogger("openskilld")

_QUIET_SECONDS = 0.5  # the requests that follow a start or a change go first


def start(daemon: Daemon) -> None:
    wanted = threading.Event()
    daemon.reloader.listeners.append(wanted.set)
    daemon.on_stop.append(daemon.engine.part(Builder).stop)
    threading.Thread(None, _keep_warm, "search", (daemon, wanted), daemon=True).start()


def _keep_warm(daemon: Daemon, wanted: threading.Event) -> None:
    while wanted.wait():
        time.sleep(_QUIET_SECONDS)
        wanted.clear()
        try:
            _warm(daemon)
        except OpenskilldError:
            pass  # the daemon is stopping
        except Exception:
            log.exception("The search index was not updated; the next search will try again")


def _warm(daemon: Daemon) -> None:
    from openskilld.search.index import SearchIndex

    index = daemon.engine.part(SearchIndex)
    for caller in index.worth_settling():
        if catalog := daemon.engine.refresh(caller, daemon.reloader.since):
            index.settle(catalog)
