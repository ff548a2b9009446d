"""Counts a use of a skill, and reads the counts. No message text is kept, and nothing leaves the machine."""

import contextlib
import time
from typing import NamedTuple

from msgspec import Struct

from openskilld.base.notice import Notice
from openskilld.base.records import timestamp
from openskilld.base.stamps import Disk
from openskilld.base.text import printable
from openskilld.engine.cache import per_outline, per_verdicts_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.usage.log import append
from openskilld.features.usage.record import Tally, read_tallies, usage_file
from openskilld.settings.trust import find_project


class Uses(NamedTuple):
    uses: int = 0
    last_used: str | None = None  # in UTC, as `2027-01-04T09:30:00Z`


class Usage(Struct, eq=False):
    tallies: list[Tally]
    by_name: dict[str, Uses]  # over all repositories
    since: int | None  # when the first use was counted, in seconds since 1970
    notices: tuple[Notice, ...] = ()

    def of(self, name: str) -> Uses:
        return self.by_name.get(name, _UNUSED)


_UNUSED = Uses()


def count_use(catalog: Catalog, name: str) -> None:
    """For a load, a slash command or `exec`; never for a listing. A count that cannot be kept fails nothing."""
    with contextlib.suppress(OSError, ValueError):
        append(usage_file(catalog.machine.places), name, printable(repository_of(catalog)), int(time.time()))


def usage(catalog: Catalog, disk: Disk | None = None) -> Usage:
    """Pass the `Disk` of a cached value that the counts go into."""
    if disk:
        disk.watch(usage_file(catalog.machine.places))
    return _usage(catalog.common)


@per_outline
def repository_of(catalog: Catalog) -> str:
    """The top of the caller's repository; else its workspace; else nothing."""
    workspace = catalog.caller.workspace
    return find_project(workspace, catalog.machine.places.home).top if workspace else ""


@per_verdicts_and_disk
def _usage(catalog: Catalog, disk: Disk) -> Usage:
    disk.watch(path := usage_file(catalog.machine.places))
    try:
        tallies, since = read_tallies(path)
    except (OSError, ValueError) as error:
        message = f"Uses are not counted, because {path} cannot be read: {getattr(error, 'strerror', error)}."
        return Usage(
            [], {}, None, (Notice("usage", message, "Upgrade openskilld, or delete the file to start afresh."),)
        )
    totals: dict[str, tuple[int, int]] = {}
    for tally in tallies:
        count, last = totals.get(tally.skill, (0, 0))
        totals[tally.skill] = count + tally.count, max(last, tally.last)
    return Usage(tallies, {name: Uses(count, timestamp(last)) for name, (count, last) in totals.items()}, since)
