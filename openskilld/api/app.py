"""Puts the engine and the long-lived features together, for the daemon and for a command that runs alone."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from openskilld.base.places import Places
from openskilld.engine.demand import Demand
from openskilld.engine.engine import Engine
from openskilld.features.builtins import BUILT_IN

if TYPE_CHECKING:
    from openskilld.api.routes.status import DaemonStatus
    from openskilld.features.search.find import Search


class App:
    """Only the daemon passes `on_change`, which wakes its background work, and `daemon_status`."""

    def __init__(
        self,
        places: Places | None = None,
        on_change: Callable[[], None] | None = None,
        daemon_status: Callable[[], DaemonStatus] | None = None,
    ) -> None:
        self.places = places or Places.of_user()
        self.engine = Engine(self.places, BUILT_IN, on_change or (lambda: None))
        self.daemon_status = daemon_status
        self.demand = Demand()
        self._on_change = on_change
        self._search: Search | None = None
        self._search_lock = threading.Lock()

    @property
    def search(self) -> Search:
        with self._search_lock:
            if self._search is None:
                from openskilld.features.search.find import Search  # a plain block does not pay for loading an index

                self._search = Search(self.places.cache, self._on_change, self.demand)
            return self._search
