"""Brings search up to date before a request asks for it: the word index, then the model, then the vectors."""

import logging
import subprocess
import sys
import threading
import time
from functools import partial

from openskilld.api.app import App
from openskilld.base.errors import OpenskilldError
from openskilld.base.stalls import SUSPECT_SECONDS
from openskilld.daemon.reloader import Reloader
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog

log = logging.getLogger("openskilld")
_QUIET_SECONDS = 0.5  # the requests that follow a start or a change go first
_LOOK_SECONDS = 5  # between looks at what raises no event: a model that arrives, a worker that leaves
_REFETCH_SECONDS = 3600
_RECENT_CALLERS = 3


class Indexer(threading.Thread):
    def __init__(self, app: App, reloader: Reloader, *, may_fetch: bool) -> None:
        super().__init__(name="search", daemon=True)
        self.wanted = threading.Event()
        self._app, self._reloader, self._may_fetch = app, reloader, may_fetch
        self._fetch: subprocess.Popen[bytes] | None = None
        self._fetched: tuple[object, float] = (None, 0)

    def run(self) -> None:
        seen: object = None
        while True:
            try:
                woken = self.wanted.wait(_LOOK_SECONDS)
                time.sleep(_QUIET_SECONDS)
                if woken or seen != self._outlook():
                    self.wanted.clear()
                    seen = self._outlook()
                    self._catch_up()
            except OpenskilldError:
                pass  # the daemon is stopping, or a folder has stalled
            except Exception:
                log.exception("The search index was not updated; the next search will try again")

    def stop(self) -> None:
        self._may_fetch = False
        self._app.search.stop()
        if self._fetch:
            self._fetch.kill()

    def _outlook(self) -> object:
        from openskilld.features.search.models import chosen_model

        setting = self._app.engine.current_settings(self._reloader.since).config.search.model
        model = chosen_model(setting, self._app.places.cache)
        return model and model.files(), self._app.search.meaning.loaded, self._fetch and self._fetch.poll()

    def _catch_up(self) -> None:
        engine, search = self._app.engine, self._app.search
        recent = [caller for caller in reversed(search.callers.copy()) if engine.knows(caller)][:_RECENT_CALLERS]
        for caller in dict.fromkeys([Caller(), *recent, *filter(engine.knows, search.index.unsettled())]):
            engine.stalls.run(
                partial(self._prepare, caller, recent=caller == Caller() or caller in recent), SUSPECT_SECONDS
            )

    def _prepare(self, caller: Caller, *, recent: bool) -> None:
        if catalog := self._app.engine.refresh(caller, self._reloader.since):
            self._app.search.keep_up(catalog, by_meaning=recent)
            if caller == Caller():
                self._fetch_model(catalog)

    def _fetch_model(self, catalog: Catalog) -> None:
        from openskilld.features.search import background
        from openskilld.features.search.meaning import model_of

        config, model = catalog.settings.config, model_of(catalog)
        if not (self._may_fetch and model and background.may_fetch(config, model)):
            return
        busy = self._fetch is not None and self._fetch.poll() is None
        # The second test is for a fetch that could not even record its failure.
        tried = model.failed_within(_REFETCH_SECONDS) or (
            self._fetched[0] == model and time.monotonic() < self._fetched[1]
        )
        if not (busy or tried):
            log.info("%s", background.fetching(model))
            command = [sys.executable, "-P", "-m", "openskilld.features.search.fetch"]
            null = subprocess.DEVNULL
            self._fetched = model, time.monotonic() + _REFETCH_SECONDS
            self._fetch = subprocess.Popen(
                [*command, config.search.model, self._app.places.cache], stdin=null, stdout=null, stderr=null
            )
