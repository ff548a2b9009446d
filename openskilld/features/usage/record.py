"""
The file of uses: a line with its version, then one JSON line for each tally.

A use appends a line, because rewriting a `Record` would make each load wait for the disk. Now and then the lines of one
skill and repository are merged.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator
from operator import attrgetter

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.files import locked, remove_drafts, write_atomically
from openskilld.base.places import Places

VERSION = 1
DAY = 24 * 3600

_HALF_LIFE = 30 * DAY
_ONE_SITTING = 600  # seconds; twenty commands for one job say little more than one does
_REPEAT_WEIGHT = 0.1
_REPOSITORY_KEPT = 365 * DAY
_MERGE_BYTES = 64 * 1024


class Tally(Struct, frozen=True, omit_defaults=True):
    skill: str
    repository: str  # empty outside any workspace
    last: int  # seconds since 1970
    count: int = 1
    weight: float = 1  # as of `last`

    def weight_at(self, now: float) -> float:
        return float(self.weight * 0.5 ** (max(0, now - self.last) / _HALF_LIFE))


class _Header(Struct):
    version: int
    since: int = 0  # when counting began


def usage_file(places: Places) -> str:
    return os.path.join(places.data, "usage.jsonl")


def read_tallies(path: str) -> tuple[list[Tally], int | None]:
    """
    One for each skill and repository, and when counting began.
    Raises `OSError`, or `ValueError` for a file in another format.
    """
    try:
        with open(path, "rb") as file:
            since = _since(file.readline())
            return merged(_decoded(file)), since
    except (FileNotFoundError, NotADirectoryError):
        return [], None


def append(path: str, tally: Tally) -> None:
    """Raises as `read_tallies` does."""
    with locked(f"{path}.lock"), open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "r+b") as file:
        header = _line(_Header(VERSION, _since(file.readline()) or tally.last))
        before = file.seek(0, os.SEEK_END)
        # A full disk may have left half a line.
        opening = header if not before else b"" if os.pread(file.fileno(), 1, before - 1) == b"\n" else b"\n"
        after = before + os.write(file.fileno(), opening + _line(tally))
        if after // _MERGE_BYTES > before // _MERGE_BYTES:
            remove_drafts(path)
            tallies = merged(
                each if tally.last - each.last < _REPOSITORY_KEPT else replace(each, repository="")
                for each in read_tallies(path)[0]
            )
            write_atomically(path, header + b"".join(map(_line, tallies)))


def merged(tallies: Iterable[Tally]) -> list[Tally]:
    found: dict[tuple[str, str], Tally] = {}
    for tally in sorted(tallies, key=attrgetter("last")):
        if earlier := found.get(key := (tally.skill, tally.repository)):
            repeat = tally.count == 1 and tally.last - earlier.last < _ONE_SITTING
            weight = earlier.weight_at(tally.last) + (_REPEAT_WEIGHT if repeat else tally.weight)
            tally = replace(tally, count=earlier.count + tally.count, weight=weight)
        found[key] = tally
    return list(found.values())


def _line(content: Struct) -> bytes:
    return msgspec.json.encode(content) + b"\n"


def _since(first_line: bytes) -> int | None:
    if not first_line:
        return None
    if (header := msgspec.json.decode(first_line, type=_Header)).version > VERSION:
        raise ValueError(f"format version {header.version} is from a later release")
    return header.since


def _decoded(lines: Iterable[bytes]) -> Iterator[Tally]:
    decode = msgspec.json.Decoder(Tally).decode
    for line in lines:
        with contextlib.suppress(ValueError):
            yield decode(line)
