"""Connects and disconnects an agent. Every file is worked out before any is written, so a refusal changes nothing."""

import contextlib
import difflib
import os

from msgspec import Struct

from openskilld.base.files import rewrite
from openskilld.base.places import Places
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.connections import AgentConnection, connections_record
from openskilld.features.agents.editing.settings_file import read_text, refusal


class FileEdit(Struct, frozen=True):
    """None stands for no file."""

    path: str
    before: str | None
    after: str | None

    def diff(self) -> list[str]:
        """With no context, since the lines nearby may hold the user's keys."""
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        names = ["/dev/null" if text is None else self.path for text in (self.before, self.after)]
        return list(difflib.unified_diff(old, new, names[0], names[1], n=0, lineterm=""))

    def write(self) -> None:
        if self.after is None:
            os.unlink(os.path.realpath(self.path))
        else:
            rewrite(self.path, self.after.encode())


def connect(places: Places, agent: Agent, folder: str, *, dry_run: bool) -> tuple[list[FileEdit], Wiring]:
    record = connections_record(places)
    with contextlib.nullcontext() if dry_run else record.lock():
        connections = record.read()
        wiring = agent.wiring(folder)
        connection = connections.setdefault(agent.name, {}).setdefault(folder, AgentConnection())
        receipts = connection.files
        changes = []
        for file in wiring.files:
            before = read_text(file.path)
            after, receipts[file.path] = file.add(before, receipts.get(file.path, {}))
            changes.append(FileEdit(file.path, before, after))
        changes = _needed(changes)
        connection.shipped = wiring.shipped or connection.shipped
        if not dry_run:
            # The receipts go first, so that `disconnect` can clear up after an interruption.
            record.write(connections)
            for change in changes:
                change.write()
    return changes, wiring


def disconnect(places: Places, agent: Agent, folder: str, *, dry_run: bool) -> list[FileEdit]:
    record = connections_record(places)
    with contextlib.nullcontext() if dry_run else record.lock():
        connections = record.read()
        connection = connections.get(agent.name, {}).pop(folder, None)
        receipts = connection.files if connection else {}
        changes = []
        # Backwards, so that a host's own list is on again before our hook goes.
        for file in reversed(agent.wiring(folder).files):
            before = read_text(file.path)
            changes.append(FileEdit(file.path, before, file.remove(before, receipts.get(file.path, {}))))
        changes = _needed(changes)
        if not dry_run:
            for change in changes:
                change.write()
            if connection:
                record.write({name: folders for name, folders in connections.items() if folders})
    return changes


def _needed(changes: list[FileEdit]) -> list[FileEdit]:
    needed = [change for change in changes if change.before != change.after]
    for change in needed:
        if change.before is not None and not os.access(change.path, os.W_OK):
            raise refusal(change.path, "it is read-only")
    return needed
