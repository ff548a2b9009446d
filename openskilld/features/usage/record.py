"""The file of uses: a line with its version, then a JSON line for each tally. Now and then those lines are merged."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from operator import attrgetter

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.files import remove_drafts, write_atomically
from openskilld.base.places import Places
from openskilld.features.usage.log import counted_since

DAY = 24 * 3600

_HALF_LIFE = 30 * DAY
_ONE_SITTING = 600  # seconds; twenty commands for one job say little more than one does
_REPEAT_WEIGHT = 0.1
_REPOSITORY_KEPT = 365 * DAY


class Tally(Struct, frozen=True, omit_defaults=True):
    skill: str
    repository: str  # empty outside any workspace
    last: int  # seconds since 1970
    count: int = 1
    weight: float = 1  # as of `last`

    def weight_at(self, now: float) -> float:
        return float(self.weight * 0.5 ** (max(0, now - self.last) / _HALF_LIFE))


def usage_file(places: Places) -> str:
    return os.path.join(places.data, "usage.jsonl")


def read_tallies(path: str) -> tuple[list[Tally], int | None]:
    """
    One for each skill and repository, and when counting began.
    Raises `OSError`, or `ValueError` for a file in another format.
    """
    try:
        with open(path, "rb") as file:
            since = counted_since(file.readline())
            return merged(_decoded(file)), since
    except FileNotFoundError, NotADirectoryError:
        return [], None


def merge_lines(path: str, header: bytes, now: int) -> None:
    """Call it under the file's lock."""
    remove_drafts(path)
    tallies = (
        each if now - each.last < _REPOSITORY_KEPT else replace(each, repository="") for each in read_tallies(path)[0]
    )
    write_atomically(path, header + msgspec.json.Encoder().encode_lines(merged(tallies)))


def merged(tallies: Iterable[Tally]) -> list[Tally]:
    found: dict[tuple[str, str], Tally] = {}
    for tally in sorted(tallies, key=attrgetter("last")):
        if earlier := found.get(key := (tally.skill, tally.repository)):
            repeat = tally.count == 1 and tally.last - earlier.last < _ONE_SITTING
            weight = earlier.weight_at(tally.last) + (_REPEAT_WEIGHT if repeat else tally.weight)
            tally = replace(tally, count=earlier.count + tally.count, weight=weight)
        found[key] = tally
    return list(found.values())


def _decoded(lines: Iterable[bytes]) -> Iterator[Tally]:
    decode = msgspec.json.Decoder(Tally).decode
    for line in lines:
        with contextlib.suppress(ValueError):
            yield decode(line)
