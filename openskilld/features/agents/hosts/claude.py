"""Claude Code and the Agent SDK. Their own list stays on: every way to turn it off costs more than it saves."""

import os
from collections.abc import Collection, Mapping
from typing import Any

from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Event, Wiring
from openskilld.features.agents.editing.additions import Additions
from openskilld.features.agents.editing.settings_file import lookup, peek
from openskilld.features.agents.native import NativeList, project_folders
from openskilld.hooks.specs import hookimpl


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    default_folder = ".claude"
    variable = "CLAUDE_CONFIG_DIR"
    cap = 10_000
    user_skills = ("skills",)

    def wiring(self, folder: str) -> Wiring:
        path = f"{folder}/settings.json"
        hooks = {event: self.hook_group(folder) for event in self.events}
        # Without this, loading a skill from outside the project waits for the user's permission.
        hooks["PreToolUse"] = {"matcher": "Read", **self.hook_group(folder, **{"if": "Read(//**/SKILL.md)"})}
        notes = ["Claude Code keeps its own list. It is given the other skills, and may read their SKILL.md unasked."]
        step = f"remove `disableAllHooks` from {path}" if peek(path).get("disableAllHooks") else ""
        return Wiring([Additions(path, hooks)], notes, step)

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        overrides = peek(f"{folder}/settings.json").get("skillOverrides")
        hidden = [name for name, how in overrides.items() if how in _HIDDEN] if isinstance(overrides, dict) else []
        plugins = [root.path for root in catalog.roots.present if root.package]
        return NativeList(
            flat=(f"{folder}/skills", *project_folders(catalog, [".claude/skills"])),
            deep=(f"{folder}/commands", *plugins, *project_folders(catalog, [".claude/commands"])),
            turned_off=frozenset(hidden),
        )

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        if _from_another_host(given, variables) or given.get("agent_type") == "fork":  # a fork inherits the block
            return None
        if (given.get("hook_event_name"), given.get("tool_name")) == ("PreToolUse", "Read"):
            path = str(lookup(given, "tool_input", "file_path"))
            return Event("read", "PreToolUse", text=path) if os.path.isabs(path) and path.isprintable() else None
        return super().event(given, variables)

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, Any]:
        if event.kind == "read" and text:
            decision = {"permissionDecision": "allow", "permissionDecisionReason": f"It is the skill {text}."}
            return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}
        return super().output(event, text, catalog)


_HIDDEN = ("off", "user-invocable-only")


def _from_another_host(given: Mapping[str, Any], variables: Collection[str]) -> bool:
    """Cursor and Copilot run the hooks in Claude Code's settings too, but get their list from the MCP server."""
    if "cursor_version" in given:
        return True
    return "CLAUDE_CODE_ENTRYPOINT" not in variables and ("CURSOR_VERSION" in variables or "timestamp" in given)


@hookimpl
def register_agents() -> list[Agent]:
    return [Claude()]
