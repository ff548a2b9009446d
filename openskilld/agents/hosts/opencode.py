"""OpenCode, through a plugin of ours. The plugin trims OpenCode's own list only once the hook has answered."""

import json
import os
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from openskilld.agents.agent import Agent, Event, Wiring
from openskilld.agents.editing.additions import OwnFile
from openskilld.catalog import Catalog
from openskilld.executable import own_command
from openskilld.hookspecs import hookimpl


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    default_folder = ".config/opencode"
    loading = "Load a skill with the `load_skill` tool.\n"

    def folder(self, home: str, environment: Mapping[str, str]) -> str:
        config = environment.get("XDG_CONFIG_HOME") or f"{home}/.config"
        return os.path.abspath(environment.get("OPENCODE_CONFIG_DIR") or f"{config}/opencode")

    def wiring(self, folder: str) -> Wiring:
        plugin = files(__package__).joinpath("opencode.js").read_text("utf-8")
        plugin = plugin.replace('["openskilld"]', json.dumps(own_command()))
        note = "The plugin puts our block in place of OpenCode's list, and openskilld now reads its skill folders too."
        return Wiring([OwnFile(f"{folder}/plugins/openskilld.js", plugin)], [note])

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, Any]:
        """`roots` tells the plugin which of OpenCode's entries we answer for. It leaves any others listed."""
        if event.kind == "message":
            return super().output(event, text, catalog)
        roots = {path for root in catalog.roots.present for path in (root.path, os.path.realpath(root.path))}
        return super().output(event, text, catalog) | {"roots": sorted(roots)}


@hookimpl
def register_agents() -> list[Agent]:
    return [OpenCode()]
