"""Connects and disconnects an agent. Every file is worked out before any is written, so a refusal changes nothing."""

import contextlib
import os
import shutil

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.stamps import Disk
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.connections import AgentConnection, Receipt, connections_record
from openskilld.features.agents.editing.file_edit import FileEdit
from openskilld.features.agents.editing.settings_file import is_read_only, read_text
from openskilld.hooks.registry import Plugins


class ReadOnly(OpenskilldError):
    """Its message has several lines, which the user is to copy."""


def connect(places: Places, agent: Agent, folder: str, *, dry_run: bool) -> tuple[list[FileEdit], Wiring]:
    record = connections_record(places)
    with contextlib.nullcontext() if dry_run else record.lock():
        earlier, wiring = record.read(), agent.wiring(folder)
        connection = earlier.get(agent.name, {}).get(folder, AgentConnection())
        changes, receipts = _additions(wiring, connection)
        if dry_run:
            return changes, wiring
        if by_hand := [file for file in wiring.files if _is_stuck(file.path, changes)]:
            parts = "".join(f"\n\n{file.path} is read-only. It needs:\n{file.as_text().rstrip()}" for file in by_hand)
            message = f"Nothing was changed. Add this where your settings are made, then connect again.{parts}"
            raise ReadOnly("read_only", message, 422)
        if changes:
            # The receipts describe each file without what we keep current in it.
            _write(agent.withdrawal(folder, places))
            changes, receipts = _additions(wiring, connection)
        folders = earlier.get(agent.name, {}) | {
            folder: AgentConnection(receipts, wiring.shipped or connection.shipped)
        }
        # The receipts go first, so that `disconnect` can clear up after an interruption.
        record.write(earlier | {agent.name: folders})
        try:
            _write(changes)
        except OSError:
            record.write(earlier)
            raise
    return changes, wiring


def disconnect(places: Places, agent: Agent, folder: str, *, dry_run: bool) -> list[FileEdit]:
    record = connections_record(places)
    with contextlib.nullcontext() if dry_run else record.lock():
        connections = record.read()
        connection = connections.get(agent.name, {}).pop(folder, None)
        receipts = connection.files if connection else {}
        edits = {edit.path: edit for edit in agent.withdrawal(folder, places)}
        # Backwards, so that a host's own list is on again before our hook goes.
        for file in reversed(agent.wiring(folder).files):
            text = read_text(file.path)
            edit = edits.get(file.path) or FileEdit(file.path, text, text)
            edits[file.path] = replace(edit, after=file.remove(edit.after, receipts.get(file.path, {})))
        changes = [edit for edit in edits.values() if edit.before != edit.after]
        if not dry_run:
            if stuck := next((change.path for change in changes if is_read_only(change.path)), None):
                message = f"{stuck} is read-only. Nothing was changed. Take out what `--dry-run` shows, then try again."
                raise OpenskilldError("read_only", message, 422)
            _write(changes)
            if connection:
                record.write({name: folders for name, folders in connections.items() if folders})
    return changes


def installed_agents(plugins: Plugins, places: Places) -> list[Agent]:
    """Those whose program is on PATH, or whose settings folder holds more than skills."""
    agents: dict[str, Agent] = plugins.registered("register_agents")
    return [
        agent
        for agent in agents.values()
        if shutil.which(agent.name) or {*Disk().names(agent.folder(places.home, os.environ))} - {"skills", "commands"}
    ]


def _additions(wiring: Wiring, connection: AgentConnection) -> tuple[list[FileEdit], dict[str, Receipt]]:
    changes, receipts = [], dict(connection.files)
    for file in wiring.files:
        before = read_text(file.path)
        after, receipts[file.path] = file.add(before, receipts.get(file.path, {}))
        if after != before:
            changes.append(FileEdit(file.path, before, after))
    return changes, receipts


def _is_stuck(path: str, changes: list[FileEdit]) -> bool:
    return any(change.path == path for change in changes) and is_read_only(path)


def _write(changes: list[FileEdit]) -> None:
    """All of them, or as far as the disk allows, none."""
    for done, change in enumerate(changes):
        try:
            change.write()
        except OSError:
            for written in reversed(changes[:done]):
                with contextlib.suppress(OSError):
                    FileEdit(written.path, written.after, written.before).write()
            raise
