"""Which agents are connected: by name, then by settings folder, the receipts for what `connect` added."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any, TypedDict

from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.base.stamps import Disk


class Receipt(TypedDict, total=False):
    """What `connect` did to one file. Each path in it is a list of keys."""

    wanted: str  # a digest of the additions
    digest: str  # of the file as we left it
    existed: bool
    undo: list[tuple[int, int, str]]
    replaced: list[tuple[tuple[str, ...], Any, Any]]  # a path, our value and the value before
    written: list[tuple[str | int, ...]]


class AgentConnection(Struct, forbid_unknown_fields=True):
    files: dict[str, Receipt] = {}
    shipped: str = ""


def connections_record(places: Places) -> Record[dict[str, dict[str, AgentConnection]]]:
    return Record(os.path.join(places.data, "connections.json"), dict[str, dict[str, AgentConnection]])


def connected_folders(places: Places, agent: str, disk: Disk | None = None) -> list[str]:
    """None where the record cannot be read, which the roots report."""
    try:
        return list(connections_record(places).read(disk).get(agent, ()))
    except OpenskilldError:
        return []


@contextlib.contextmanager
def still_connected(places: Places, agent: str, folder: str, disk: Disk) -> Iterator[bool]:
    """Keeps `connect` and `disconnect` waiting meanwhile."""
    with connections_record(places).lock():
        yield folder in connected_folders(places, agent, disk)
