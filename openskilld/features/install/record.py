"""The record of what was approved, installed, tried and removed."""

import os
from typing import Literal, TextIO

from msgspec import Struct

from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.engine.cache import per_catalog
from openskilld.engine.catalog import Catalog


class InstallEntry(Struct, forbid_unknown_fields=True):
    """The last thing that happened to one recipe."""

    state: Literal["installed", "failed", "not_inert", "too_large", "removed"]
    recipe: str
    installer: str
    packages: list[str]
    skills: list[str]
    at: str
    version: str = ""
    bins: list[str] = []
    by_hand: bool = False
    confined: bool = True
    error: str = ""
    failures: int = 0
    retry_at: float = 0  # seconds since the epoch; 0 for never
    size: int = 0  # bytes on disk; for `too_large`, about what it would take
    workspaces: list[str] = []  # that its skills lie in
    runtime: bool = False  # a private Python, Node or Go, which serves other installs and no skill
    uses: list[str] = []  # the keys of the runtimes that it runs on


class Approval(Struct, forbid_unknown_fields=True):
    recipes: list[str] = []  # keys
    workspaces: list[str] = []  # where the daemon finds them
    at: float = 0  # when it last grew, in seconds since the epoch


class InstallRecord(Struct, forbid_unknown_fields=True):
    installs: dict[str, InstallEntry] = {}  # by recipe key
    approvals: dict[str, Approval] = {}  # by repository, git source or agent's plugin
    early: dict[str, float] = {}  # when each install was begun before any need, over the last hour


def installs_record(places: Places) -> Record[InstallRecord]:
    return Record(os.path.join(places.data, "installs.json"), InstallRecord, version=2)


@per_catalog
def recorded_installs(catalog: Catalog) -> InstallRecord:
    """The catalog is made again when the record changes."""
    return installs_record(catalog.machine.places).read(catalog.machine.disk)


def log_path(places: Places, key: str) -> str:
    return os.path.join(places.state, "install-logs", f"{key}.log")


def open_log(places: Places, key: str) -> TextIO:
    os.makedirs(os.path.dirname(path := log_path(places, key)), mode=0o700, exist_ok=True)
    return open(path, "w", encoding="utf-8")


def log_tail(places: Places, key: str, lines: int = 10) -> list[str]:
    try:
        with open(log_path(places, key), encoding="utf-8", errors="replace") as log:
            return log.read().splitlines()[-lines:]
    except OSError:
        return []
