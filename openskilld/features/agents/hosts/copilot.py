"""GitHub Copilot's CLI. It keeps its own list, and reads a hook's answer from the top level of the JSON."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.editing.additions import Additions, our_hooks
from openskilld.features.agents.editing.settings_file import lookup_list, peek
from openskilld.features.agents.event import Event, Kind, Ruling
from openskilld.features.agents.native import NativeList, project_folders, project_skills
from openskilld.hooks.specs import hookimpl

_PROJECT_SKILLS = (".github/skills", ".agents/skills", ".claude/skills", ".claude/commands")


class Copilot(Agent):
    name = "copilot"
    title = "GitHub Copilot CLI"
    default_folder = ".copilot"
    variable = "COPILOT_HOME"
    cap = 60_000
    user_skills = ("skills",)
    tools: ClassVar[Mapping[str, tuple[Kind, str]]] = {
        "Read": ("read", "path"),
        "Bash": ("shell", "command"),
        "skill": ("launch", "skill"),
    }

    def wiring(self, folder: str) -> Wiring:
        group = self.hook_group(folder)
        hooks = dict.fromkeys(self.events, group) | {self.before_tool: {"matcher": "|".join(self.tools), **group}}
        note = "Copilot keeps its own list. It gets your other skills, and may read the files of ready skills unasked."
        settings = f"{folder}/settings.json"
        step = f"remove `disableAllHooks` from {settings}" if peek(settings).get("disableAllHooks") else ""
        # With nothing to add, the second takes out the MCP server of a connection that had no hooks.
        files = [Additions(_hooks_file(folder), hooks, basics={"version": 1}), Additions(f"{folder}/mcp-config.json")]
        return Wiring(files, [note], step)

    def lists_by_hook(self, folder: str) -> bool:
        return any(our_hooks(peek(_hooks_file(folder))))

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        user = [peek(f"{folder}/{name}.json") for name in ("config", "settings")]
        projects = project_folders(catalog, [".github/copilot/settings.json", ".github/copilot/settings.local.json"])
        added = [str(path) for each in user for path in lookup_list(each, "skillDirectories")]
        own = (f"{folder}/skills", f"{catalog.machine.places.home}/.agents/skills", *added)
        off = [str(name) for each in (*user, *map(peek, projects)) for name in lookup_list(each, "disabledSkills")]
        deep = own + project_skills(catalog, _PROJECT_SKILLS)
        return NativeList(deep=deep, turned_off=frozenset(off), reports_loads=self.lists_by_hook(folder))

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        # The event of a subagent's start has no name.
        name = given.get("hook_event_name") or given.get("hookEventName") or ("agentName" in given and "SubagentStart")
        session = given.get("parent_agent_id") or given.get("session_id") or given.get("sessionId")
        return super().event({**given, "hook_event_name": name, "session_id": session}, variables)

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, Any]:
        return _at_both_levels(super().output(event, text, catalog))

    def decision(self, event: Event, ruling: Ruling) -> dict[str, Any]:
        return _at_both_levels(super().decision(event, ruling))


def _hooks_file(folder: str) -> str:
    return f"{folder}/hooks/openskilld.json"


def _at_both_levels(output: dict[str, Any]) -> dict[str, Any]:
    """VS Code runs the same hooks, and documents Claude Code's shape."""
    return output | {key: each for key, each in output.get("hookSpecificOutput", {}).items() if key != "hookEventName"}


@hookimpl
def register_agents() -> list[Agent]:
    return [Copilot()]
