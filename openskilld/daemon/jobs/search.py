"""Brings the search index up to date before a search asks for it."""

import logging
import threading
import time

from openskilld.api.app import App
from openskilld.base.errors import OpenskilldError
from openskilld.daemon.reloader import Reloader

log = logging.getLogger("openskilld")
_QUIET_SECONDS = 0.5  # the requests that follow a start or a change go first


class Indexer(threading.Thread):
    def __init__(self, app: App, reloader: Reloader) -> None:
        super().__init__(name="search", daemon=True)
        self.wanted = threading.Event()
        self._app, self._reloader = app, reloader

    def run(self) -> None:
        while self.wanted.wait():
            time.sleep(_QUIET_SECONDS)
            self.wanted.clear()
            try:
                for caller in self._app.search.index.worth_settling():
                    if catalog := self._app.engine.refresh(caller, self._reloader.since):
                        self._app.search.index.settle(catalog)
            except OpenskilldError:
                pass  # the daemon is stopping
            except Exception:
                log.exception("The search index was not updated; the next search will try again")

    def stop(self) -> None:
        self._app.search.index.builder.stop()
