"""OpenCode, through a plugin of ours. The plugin trims OpenCode's own list only once the hook has answered."""

import fnmatch
import json
import os
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from openskilld.base.executable import own_command
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Event, Wiring
from openskilld.features.agents.editing.additions import OwnFile
from openskilld.features.agents.editing.settings_file import lookup, peek
from openskilld.features.agents.native import NativeList
from openskilld.hooks.specs import hookimpl


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    default_folder = ".config/opencode"
    user_skills = ("skills", "skill")
    project_skills = (".opencode/skill", ".opencode/skills")
    loading = "Load a skill with the `load_skill` tool.\n"

    def folder(self, home: str, environment: Mapping[str, str]) -> str:
        config = environment.get("XDG_CONFIG_HOME") or f"{home}/.config"
        return os.path.abspath(environment.get("OPENCODE_CONFIG_DIR") or f"{config}/opencode")

    def wiring(self, folder: str) -> Wiring:
        plugin = files(__package__).joinpath("opencode.js").read_text("utf-8")
        commands = {"hook": self.hook_command(folder), "show": [*own_command(), "show"]}
        plugin = plugin.replace("{ hook: [], show: [] }", json.dumps(commands))
        note = "The plugin puts our block in place of OpenCode's list, and openskilld now reads its skill folders too."
        return Wiring([OwnFile(f"{folder}/plugins/openskilld.js", plugin)], [note])

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        rules: dict[str, object] = {}
        for path in (f"{folder}/opencode.json", f"{folder}/opencode.jsonc"):
            if isinstance(found := lookup(peek(path), "permission", "skill"), dict):
                rules |= found
        denied: set[str] = set()
        for pattern, action in rules.items():  # the last that matches wins
            (denied.update if action == "deny" else denied.difference_update)(fnmatch.filter(catalog.winners, pattern))
        return NativeList(turned_off=frozenset(denied))

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, Any]:
        """`roots` tells the plugin which of OpenCode's entries we answer for. It leaves any others listed."""
        if event.kind == "message":
            return super().output(event, text, catalog)
        roots = {path for root in catalog.roots.present for path in (root.path, os.path.realpath(root.path))}
        return super().output(event, text, catalog) | {"roots": sorted(roots)}


@hookimpl
def register_agents() -> list[Agent]:
    return [OpenCode()]
