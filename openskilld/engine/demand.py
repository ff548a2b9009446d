"""Which skills are needed now: one suits a message, is loaded, or is run. The daemon installs for these."""

import time
from collections.abc import Callable, Iterable

from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.verdict import Verdict

_SECONDS = 60 * 60  # that a need lasts, which covers an install and its retries
_MOST = 200


class Demand:
    """A signal only decides when something is installed, never whether it may be."""

    def __init__(self) -> None:
        self.listener: Callable[[], None] | None = None  # only a daemon that installs has one
        self._needs: dict[tuple[Caller, str], float] = {}

    def signal(self, catalog: Catalog, verdicts: Iterable[Verdict]) -> None:
        """Returns at once."""
        if self.listener and (needs := {(catalog.caller, verdict.name): time.monotonic() for verdict in verdicts}):
            self._needs.update(needs)
            self.listener()

    def current(self) -> list[tuple[Caller, str]]:
        """Each caller and skill name, the latest first."""
        needs = sorted(self._needs.copy().items(), key=lambda need: -need[1])
        for rank, (need, at) in enumerate(needs):
            if rank >= _MOST or time.monotonic() - at > _SECONDS:
                self.met(*need)
        return [need for need, _ in needs if need in self._needs]

    def met(self, caller: Caller, name: str) -> None:
        self._needs.pop((caller, name), None)
