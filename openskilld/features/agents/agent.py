"""What openskilld must know of an agent. The defaults describe one whose hooks work as Claude Code's do."""

import os
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.executable import own_command
from openskilld.base.places import Places
from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.editing.additions import OUR_KEY, Additions, OwnFile
from openskilld.features.agents.editing.file_edit import FileEdit
from openskilld.features.agents.editing.settings_file import lookup
from openskilld.features.agents.event import EXPANSION, Event, Kind, Ruling
from openskilld.features.agents.native import NativeList
from openskilld.hooks.registry import Plugins

HOOK_SECONDS = 15  # the host's own limit; `hook` gives up well before it


class Wiring(Struct, frozen=True):
    files: Sequence[Additions | OwnFile]
    notes: Sequence[str] = ()  # what changes for the user
    step: str = ""  # what the user must still do before it works
    shipped: str = ""  # a folder of skills in the host's own installation, to read while it is connected


class Agent:
    """`folder` is always the host's settings folder."""

    name: str
    title: str
    default_folder: str  # below the home folder
    variable = ""  # the host's own way to move that folder
    cap = 100_000  # on the `size` of a hook's text
    format: str | None = None  # None follows the config
    loading = ""  # how to load a skill, where reading its file will not do
    resume_keeps_context = True
    block_in_system_prompt = False  # our plugin puts it there, and asks again if the hook did not answer
    hidden_from_hooks: frozenset[str] = frozenset()  # variables that its shell has, but not its hooks
    can_ask = True  # a hook can have the user confirm a tool call
    user_skills: tuple[str, ...] = ()  # its own folders of skills, below its settings folder
    project_skills: tuple[str, ...] = ()  # and in a project, beside `.agents/skills`
    events: ClassVar[Mapping[str, Kind]] = {
        "SessionStart": "start",
        "SubagentStart": "subagent",
        "UserPromptSubmit": "message",
    }
    before_tool = "PreToolUse"
    # What each tool does, and the key of its input that says to what.
    tools: ClassVar[Mapping[str, tuple[Kind, str]]] = {
        "Read": ("read", "file_path"),
        "Bash": ("shell", "command"),
        "Skill": ("launch", "skill"),
    }

    def wiring(self, folder: str) -> Wiring:
        raise NotImplementedError

    def roots(self, folder: str, context: SourceContext) -> Iterator[Root]:
        """The user-level folders to read while it is connected."""
        return (Root(f"{folder}/{name}", "personal") for name in self.user_skills)

    def parting_note(self, folder: str) -> str:
        """What the user must know if we leave now."""
        return ""

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        """What the host lists without us."""
        return NativeList()

    def lists_by_hook(self, folder: str) -> bool:
        """False where our list is left to the MCP server."""
        return bool(self.events)

    def update(self, folder: str, catalog: Catalog, project_commands: tuple[str, ...]) -> None:
        """Keeps what the host lists by itself in step with the user-level `catalog`."""

    def withdrawal(self, folder: str, places: Places) -> list[FileEdit]:
        """What takes back all that `update` has written."""
        return []

    def attach(self, event: Event, text: str, places: Places) -> bool:
        """Hands over a typed skill that is too long for a hook, if the host has a way. No text clears the last."""
        return False

    def size(self, text: str) -> int:
        return len(text.encode("utf-16-le", errors="replace")) // 2

    def folder(self, home: str, environment: Mapping[str, str]) -> str:
        chosen = environment.get(self.variable)
        return os.path.abspath(os.path.expanduser(chosen)) if chosen else os.path.join(home, self.default_folder)

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        """None for input that needs no answer. `variables` names those set in the hook's process."""
        name, prompt = str(given.get("hook_event_name")), given.get("prompt")
        event = Event("start", name, str(given.get("session_id") or ""), subagent=str(given.get("agent_id") or ""))
        if name == self.before_tool and (tool := self.tools.get(str(given.get("tool_name")))):
            target = lookup(given, "tool_input", tool[1])
            return replace(event, kind=tool[0], text=target) if isinstance(target, str) else None
        if name == EXPANSION:
            command, arguments = str(given.get("command_name")), str(given.get("command_args") or "")
            return replace(event, kind="command", text=command, arguments=arguments)
        if (kind := self.events.get(name)) is None:
            return None
        if kind == "start" and given.get("source") == "resume" and self.resume_keeps_context:
            kind = "resume"
        text = prompt if isinstance(prompt, str) else ""
        compacted, only_command = given.get("source") == "compact", given.get("only_command") is True
        return replace(event, kind=kind, text=text, compacted=compacted, only_command=only_command)

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, object]:
        """What the hook prints to give the model `text`."""
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}} if text else {}

    def decision(self, event: Event, ruling: Ruling) -> dict[str, object]:
        """What the hook prints before a tool call, or to stop what the user typed."""
        if event.kind in ("message", "command"):
            return {"decision": "block", "reason": ruling.reason}
        keys = {"permissionDecision": ruling.decision, "permissionDecisionReason": ruling.reason}
        said = {key: value for key, value in (keys | {"additionalContext": ruling.context}).items() if value}
        return {"hookSpecificOutput": {"hookEventName": event.name, **said}} if said else {}

    def notice(self, lines: Sequence[str]) -> dict[str, object]:
        """What the hook prints for the user alone."""
        return {"systemMessage": "\n".join(f"openskilld: {line}" for line in lines)}

    def hook_command(self, folder: str) -> list[str]:
        moved = folder != self.folder(os.path.abspath(os.path.expanduser("~")), {})
        return [*own_command(), "hook", self.name, *(["--folder", folder] if moved else [])]

    def hook_group(self, folder: str, **handler: object) -> dict[str, object]:
        command = shlex.join(self.hook_command(folder))
        return {"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS, **handler}]}

    def mcp_server(self, *options: str, **keys: object) -> dict[tuple[str, ...], object]:
        command = [*own_command(), "mcp", "--agent", self.name, *options]
        return {("mcpServers", OUR_KEY): {"command": command[0], "args": command[1:], **keys}}


def find_agent(plugins: Plugins, name: str) -> Agent:
    agents: dict[str, Agent] = plugins.registered("register_agents")
    if name not in agents:
        message = f"There is no agent named {name[:80]!r}.{nearest(name, agents)} Known: {', '.join(sorted(agents))}."
        raise OpenskilldError("unknown_agent", message)
    return agents[name]
