"""
The order of skills when there is no message.

What it draws on is taken once and kept for a day, or until a skill changes, because each change to the block costs the
model's prompt cache. It is kept in a file, so that the daemon and a command that runs alone give the same order.
"""

import contextlib
import hashlib
import os
import threading
import time
import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import filterfalse

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from openskilld.base.files import write_to_cache
from openskilld.base.places import within
from openskilld.base.text import printable
from openskilld.discovery.root import USER_LEVEL
from openskilld.engine.amending import Verdicts, amendable
from openskilld.engine.cache import per_catalog, per_outline, per_verdicts
from openskilld.engine.catalog import Catalog
from openskilld.features.usage.counts import repository_of, usage
from openskilld.features.usage.record import DAY, Tally
from openskilld.pipeline.block import reordered
from openskilld.pipeline.verdict import Verdict

_LARGE = 500
_Names = tuple[str, ...]


class Importance(Struct, eq=False):
    """The same object for as long as the order holds, so it can be part of a cache's key."""

    ordered: list[Verdict]  # the skills that the model may use, most important first
    favoured: frozenset[str]  # the project's skills and those in use, which keep their whole description first


class _Taken(Struct):
    at: float
    names: int  # checksums of the skills that it was taken for
    contents: int
    looked_at: int  # how many skills there were when `suited` was chosen
    here: _Names
    anywhere: _Names
    suited: _Names


class _Latest(Struct):
    lock: threading.Lock = field(default_factory=threading.Lock)
    taken: _Taken | None = None


def importance(catalog: Catalog) -> Importance:
    """Pinned; used here, and the project's own; used anywhere; suited to the repository; then by source and name."""
    latest = _latest(catalog)
    with latest.lock:
        if (taken := latest.taken) is None or _expired(taken.at):
            taken = latest.taken = _taken(catalog)
    return _arranged(catalog, taken.here, taken.anywhere, taken.suited)


@per_catalog
def _latest(catalog: Catalog) -> _Latest:
    return _Latest()


def _expired(taken_at: float) -> bool:
    return abs(time.time() - taken_at) >= DAY


@per_verdicts
def _arranged(catalog: Catalog, here: _Names, anywhere: _Names, suited: _Names) -> Importance:
    def listed(names: _Names) -> list[Verdict]:
        return [verdict for name in names if (verdict := catalog.winners.get(name)) and verdict.listed]

    first = [each for each in listed(here) if not each.pinned]
    later = [each for each in listed((*anywhere, *suited)) if not (each.pinned or _is_the_projects(each))]
    later = list(filterfalse(set(first).__contains__, dict.fromkeys(later)))
    ordered = catalog.ordered
    if first or later:
        ordered = reordered(ordered, [*first, *later], ())
        pinned = bisect_left(ordered, True, key=lambda each: not each.pinned)
        projects = bisect_left(ordered, True, pinned, key=lambda each: not _is_the_projects(each))
        ordered[projects:projects], ordered[pinned:pinned] = later, first
    return Importance(ordered, _favoured(catalog, (*here, *anywhere)))


@per_outline
@per_verdicts
def _favoured(catalog: Catalog, used: _Names) -> frozenset[str]:
    projects = [name for name, each in catalog.having(_is_the_projects).items() if each.listed and not each.pinned]
    return frozenset([*projects, *(name for name in used if name in catalog.winners and catalog.winners[name].listed)])


def _is_the_projects(verdict: Verdict) -> bool:
    return verdict.root.source not in USER_LEVEL


@amendable((0, 0))
def _checksums(earlier: tuple[int, int], gone: Verdicts, come: Verdicts) -> tuple[int, int]:
    """Of the names, and of the files' contents."""
    names, contents = earlier
    for sign, verdicts in ((-1, gone), (1, come)):
        names += sign * sum([zlib.crc32(each.name.encode(errors="replace")) for each in verdicts])
        contents += sign * sum([zlib.crc32(each.file.digest.encode()) for each in verdicts])
    return names, contents


def _taken(catalog: Catalog) -> _Taken:
    top, places, winners = repository_of(catalog), catalog.machine.places, catalog.winners
    whose = hashlib.sha256(ascii((top, [root.path for root in catalog.roots.present])).encode()).hexdigest()[:24]
    path = os.path.join(places.cache, "order", f"v1-{whose}.json")
    names, contents = _checksums(catalog)
    earlier = _read(path)
    if earlier and (earlier.names, earlier.contents) == (names, contents):
        return earlier
    # Choosing takes a pass over every skill, which an edit, or a few skills more in a large library, does not pay for.
    size = len(winners)
    if earlier and (earlier.names == names or (size >= _LARGE and abs(size - earlier.looked_at) < size // 10)):
        at, size, fitting = earlier.at, earlier.looked_at, earlier.suited
    elif top and not within(os.path.realpath(places.home), top):
        from openskilld.features.usage.suited import suited

        at, fitting = time.time(), tuple(suited(top, winners))
    else:
        at, fitting = time.time(), ()
    tallies = [tally for tally in usage(catalog).tallies if tally.skill in winners]
    here = [tally for tally in tallies if tally.repository == printable(top)] if top else []
    taken = _Taken(at, names, contents, size, _most_used(here), _most_used(tallies), fitting)
    with contextlib.suppress(OSError):  # then the order holds only for this process
        if earlier and replace(earlier, contents=contents) == taken:
            # After most edits, where replacing the file would take a third of the request. Only the checksum differs,
            # so a reader that meets half of this write at worst takes the order again.
            with open(path, "r+b") as file:
                file.write(msgspec.json.encode(taken))
                file.truncate()
        else:
            write_to_cache(path, msgspec.json.encode(taken))
    return taken


def _most_used(tallies: Iterable[Tally]) -> _Names:
    weights, now = defaultdict[str, float](float), time.time()
    for tally in tallies:
        weights[tally.skill] += tally.weight_at(now)
    return tuple(sorted(weights, key=lambda name: (-weights[name], name)))


def _read(path: str) -> _Taken | None:
    try:
        with open(path, "rb") as file:
            taken = msgspec.json.decode(file.read(), type=_Taken)
    except OSError, ValueError:
        return None
    return None if _expired(taken.at) else taken
