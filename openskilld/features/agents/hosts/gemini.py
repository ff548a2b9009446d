"""Gemini CLI. Hooks bring the list. Its file tool stays inside the workspace, so skills load through MCP."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar

from msgspec.structs import replace

from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.add_ons import gemini_extensions
from openskilld.features.agents.agent import HOOK_SECONDS, Agent, Wiring
from openskilld.features.agents.editing.additions import OUR_KEY, Additions
from openskilld.features.agents.editing.settings_file import lookup, lookup_list, peek
from openskilld.features.agents.event import Event, Kind, Ruling
from openskilld.features.agents.native import NativeList, project_folders, project_skills
from openskilld.hooks.specs import hookimpl

_LIST_SWITCH = ("skills", "enabled")
_SYSTEM = [
    f"{'/Library/Application Support/GeminiCli' if sys.platform == 'darwin' else '/etc/gemini-cli'}/{name}.json"
    for name in ("system-defaults", "settings")
]
# With no terminal, the first message arrives behind what the start hooks said.
_HOOK_CONTEXT = re.compile(r"\A<hook_context>.*?</hook_context>", re.DOTALL)


class Gemini(Agent):
    name = "gemini"
    title = "Gemini CLI"
    default_folder = ".gemini"
    format = "markdown"  # it escapes angle brackets
    resume_keeps_context = False
    project_skills = (".gemini/skills",)
    loading = "Load a skill with `mcp_openskilld_load_skill`: your file tool cannot leave the workspace.\n"
    events: ClassVar[Mapping[str, Kind]] = {"SessionStart": "start", "BeforeAgent": "message"}
    before_tool = "BeforeTool"
    can_ask = False
    tools: ClassVar[Mapping[str, tuple[Kind, str]]] = {"read_file": ("read", "file_path")}

    def folder(self, home: str, environment: Mapping[str, str]) -> str:
        return os.path.abspath(os.path.join(environment.get("GEMINI_CLI_HOME") or home, self.default_folder))

    def size(self, text: str) -> int:
        return super().size(text.replace("<", "&lt;").replace(">", "&gt;"))

    def wiring(self, folder: str) -> Wiring:
        path = f"{folder}/settings.json"
        group = self.hook_group(folder, timeout=HOOK_SECONDS * 1000)
        hooks = dict.fromkeys(self.events, group) | {self.before_tool: {"matcher": "^read_file$", **group}}
        server = self.mcp_server(trust=True)  # its tools only read
        if obstacle := self._obstacle(folder, peek(path)):
            step = f"change `{obstacle}` in {path}, which stops openskilld, then connect again"
            return Wiring([Additions(path, hooks, server)], step=step)
        notes = [
            "Gemini CLI's own list is off, and openskilld now reads its skill folders too.",
            "In a folder that you tell Gemini CLI not to trust it runs no hooks, and so has no skills.",
        ]
        if not (shipped := _shipped_skills()):
            notes.append("To keep the skills that ship with Gemini CLI, connect again with `gemini` on PATH.")
        return Wiring([Additions(path, hooks, server | {_LIST_SWITCH: False})], notes, shipped=shipped)

    def roots(self, folder: str, context: SourceContext) -> Iterator[Root]:
        yield Root(f"{folder}/skills", "personal")
        yield Root(f"{os.path.dirname(folder)}/.agents/skills", "personal")  # GEMINI_CLI_HOME moves this one too
        yield from gemini_extensions(f"{folder}/extensions", context)

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        settings = peek(f"{folder}/settings.json")
        above = [f"{each}/settings.json" for each in project_folders(catalog, [".gemini"], parents=False)] + _SYSTEM
        # Its levels add up, and it ignores case.
        off = {
            str(name).lower()
            for each in (settings, *map(peek, above))
            for name in lookup_list(each, "skills", "disabled")
        }
        turned_off = frozenset([*off, *(name for name in (catalog.winners if off else ()) if name.lower() in off)])
        if lookup(settings, *_LIST_SWITCH) is False:
            return NativeList(turned_off=turned_off)
        own = (f"{folder}/skills", f"{os.path.dirname(folder)}/.agents/skills")
        project = project_skills(catalog, [".gemini/skills", ".agents/skills"], parents=False)
        shipped = tuple(root.path for root in catalog.roots.present if root.prefix == self.name)
        return NativeList(own + project + shipped, (f"{folder}/extensions",), turned_off)

    def decision(self, event: Event, ruling: Ruling) -> dict[str, object]:
        return {"decision": "deny", "reason": ruling.reason} if ruling.decision == "deny" else {}

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        event = super().event(given, variables)
        return event and replace(event, text=_HOOK_CONTEXT.sub("", event.text))

    def _obstacle(self, folder: str, settings: dict[str, object]) -> str:
        allowed = lookup_list(settings, "mcp", "allowed")
        stops = {
            "hooksConfig.enabled": lookup(settings, "hooksConfig", "enabled") is False,
            "hooksConfig.disabled": shlex.join(self.hook_command(folder))
            in lookup_list(settings, "hooksConfig", "disabled"),
            "mcp.allowed": allowed and OUR_KEY not in allowed,
            "mcp.excluded": OUR_KEY in lookup_list(settings, "mcp", "excluded"),
        }
        return next((key for key, stopped in stops.items() if stopped), "")


def _shipped_skills() -> str:
    program = shutil.which("gemini")
    folder = os.path.join(os.path.dirname(os.path.realpath(program)), "builtin") if program else ""
    return folder if os.path.isdir(folder) else ""


@hookimpl
def register_agents() -> list[Agent]:
    return [Gemini()]
