"""Copilot and Cursor, whose hooks cannot carry text for each message. They get the MCP server."""

from collections.abc import Mapping
from typing import ClassVar

from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Kind, Wiring
from openskilld.features.agents.editing.additions import Additions
from openskilld.features.agents.native import NativeList, project_folders
from openskilld.hooks.specs import hookimpl


class Copilot(Agent):
    name = "copilot"
    title = "GitHub Copilot"
    default_folder = ".copilot"
    variable = "COPILOT_HOME"
    events: ClassVar[Mapping[str, Kind]] = {}

    def wiring(self, folder: str) -> Wiring:
        server = Additions(f"{folder}/mcp-config.json", values=self.mcp_server(type="stdio", tools=["*"]))
        return Wiring([server], ["Let Copilot start the openskilld MCP server when it asks."])

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        home, shared = catalog.machine.places.home, (".claude/skills", ".agents/skills")
        project = project_folders(catalog, [".github/skills", *shared], parents=False)
        return NativeList(flat=(f"{folder}/skills", *(f"{home}/{name}" for name in shared), *project))


class Cursor(Agent):
    name = "cursor"
    title = "Cursor"
    default_folder = ".cursor"
    events: ClassVar[Mapping[str, Kind]] = {}

    def wiring(self, folder: str) -> Wiring:
        # Cursor does not start a user's servers in the project's folder.
        server = self.mcp_server("--workspace", "${workspaceFolder}", type="stdio")
        note = "Check in Cursor's settings that the openskilld MCP server is switched on."
        return Wiring([Additions(f"{folder}/mcp.json", values=server)], [note])

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        names = [f".{agent}/skills" for agent in ("agents", "cursor", "claude", "codex")]
        own = tuple(f"{catalog.machine.places.home}/{name}" for name in names)
        return NativeList(deep=own + project_folders(catalog, names, parents=False))


@hookimpl
def register_agents() -> list[Agent]:
    return [Copilot(), Cursor()]
