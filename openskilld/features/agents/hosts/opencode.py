"""OpenCode, through a plugin of ours."""

import fnmatch
import os
from collections.abc import Mapping

from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.editing.settings_file import lookup, peek
from openskilld.features.agents.native import NativeList, project_folders, project_skills
from openskilld.features.agents.scripted import ScriptedAgent
from openskilld.hooks.specs import hookimpl

_SHARED = (".claude/skills", ".agents/skills")


class OpenCode(ScriptedAgent):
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
        note = "The plugin puts our block in place of OpenCode's list, and openskilld now reads its skill folders too."
        return Wiring([self.script(f"{folder}/plugins/openskilld.js", folder)], [note])

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        projects = [each for name in (".", ".opencode") for each in reversed(project_folders(catalog, [name]))]
        rules: dict[str, object] = {}
        for level in (folder, *projects, "/etc/opencode"):
            for settings in (peek(f"{level}/opencode.json"), peek(f"{level}/opencode.jsonc")):
                found = (
                    "deny" if lookup(settings, "tools", "skill") is False else lookup(settings, "permission", "skill")
                )
                rules = rules | found if isinstance(found, dict) else {"*": found} if found else rules
        denied: set[str] = set()
        for pattern, action in rules.items():  # the last that matches wins
            (denied.update if action == "deny" else denied.difference_update)(fnmatch.filter(catalog.winners, pattern))
        home = catalog.machine.places.home
        own = (*(f"{folder}/{name}" for name in self.user_skills), *(f"{home}/{name}" for name in _SHARED))
        deep = own + project_skills(catalog, (*self.project_skills, *_SHARED))
        return NativeList(deep=deep, turned_off=frozenset(denied), shown=False)


@hookimpl
def register_agents() -> list[Agent]:
    return [OpenCode()]
