"""The record of what was approved, installed, tried and removed."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from openskilld.errors import OpenskilldError
from openskilld.library.machine import Machine
from openskilld.settings.places import Places
from openskilld.settings.records import Record


@dataclass(slots=True)
class Entry:
    """The last thing that happened to one recipe."""

    state: Literal["installed", "failed", "not_inert", "removed"]
    recipe: str
    installer: str
    packages: list[str]
    skills: list[str]
    at: str
    version: str = ""
    bins: list[str] = field(default_factory=list)
    by_hand: bool = False
    confined: bool = True
    error: str = ""
    failures: int = 0
    retry_at: float = 0  # seconds since the epoch; 0 for never


@dataclass(slots=True)
class Approval:
    recipes: list[str] = field(default_factory=list)  # keys
    workspaces: list[str] = field(default_factory=list)  # where the daemon finds them


@dataclass(slots=True)
class Ledger:
    installs: dict[str, Entry]  # by recipe key
    approvals: dict[str, Approval]  # by repository or git source


def read_ledger(places: Places) -> Ledger:
    return _ledger(places, _record(places).read())


def watched_ledger(machine: Machine) -> Ledger:
    """The catalog that `machine` belongs to is made again when the ledger changes."""
    machine.watch(_record(machine.places).path)
    return read_ledger(machine.places)


@contextlib.contextmanager
def edit_ledger(places: Places) -> Iterator[Ledger]:
    with _record(places).edit() as content:
        yield (ledger := _ledger(places, content))
        content.update(asdict(ledger))


def log_path(places: Places, key: str) -> str:
    return os.path.join(places.state, "install-logs", f"{key}.log")


def log_tail(places: Places, key: str, lines: int = 10) -> list[str]:
    try:
        with open(log_path(places, key), encoding="utf-8", errors="replace") as log:
            return log.read().splitlines()[-lines:]
    except OSError:
        return []


def _record(places: Places) -> Record:
    return Record(os.path.join(places.data, "installs.json"))


def _ledger(places: Places, content: dict[str, Any]) -> Ledger:
    try:
        return Ledger(
            {key: Entry(**entry) for key, entry in content.get("installs", {}).items()},
            {scope: Approval(**approval) for scope, approval in content.get("approvals", {}).items()},
        )
    except (TypeError, AttributeError) as error:
        message = f"Cannot read {_record(places).path}: {error}. Repair the file, or delete it to start afresh."
        raise OpenskilldError("bad_record", message, 500) from error
