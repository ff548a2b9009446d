"""Cursor. Only its start hook is documented to carry text, so search and loading come from the MCP server."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.editing.additions import Additions, our_hooks
from openskilld.features.agents.editing.settings_file import peek
from openskilld.features.agents.event import Event, Kind
from openskilld.features.agents.native import NativeList, project_skills
from openskilld.hooks.specs import hookimpl


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    default_folder = ".cursor"
    cap = 10_000
    events: ClassVar[Mapping[str, Kind]] = {"sessionStart": "start"}

    def wiring(self, folder: str) -> Wiring:
        hooks = {event: {"command": shlex.join(self.hook_command(folder))} for event in self.events}
        # Cursor does not start a user's servers in the project's folder.
        server = self.mcp_server("--workspace", "${workspaceFolder}", type="stdio")
        note = "Check in Cursor's settings that the openskilld MCP server is switched on."
        files = [
            Additions(f"{folder}/hooks.json", hooks, basics={"version": 1}),
            Additions(f"{folder}/mcp.json", {}, server),
        ]
        return Wiring(files, [note])

    def lists_by_hook(self, folder: str) -> bool:
        return any(our_hooks(peek(f"{folder}/hooks.json")))

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        names = [f".{agent}/skills" for agent in ("agents", "cursor", "claude", "codex")]
        own = tuple(f"{catalog.machine.places.home}/{name}" for name in names)
        return NativeList(deep=own + project_skills(catalog, names, parents=False))

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        return super().event({"hook_event_name": "sessionStart", **given}, variables)  # its only hook

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, object]:
        return {"additional_context": text} if text else {}

    def notice(self, lines: Sequence[str]) -> dict[str, object]:
        return {}  # it has no key for the user alone


@hookimpl
def register_agents() -> list[Agent]:
    return [Cursor()]
