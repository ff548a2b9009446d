"""What openskilld must know of an agent. The defaults describe one whose hooks work as Claude Code's do."""

import os
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal

from msgspec import Struct

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.executable import own_command
from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.editing.additions import OUR_KEY, Additions, OwnFile
from openskilld.features.agents.native import NativeList
from openskilld.features.notices import catalog_notices
from openskilld.hooks.registry import Plugins

HOOK_SECONDS = 15  # the host's own limit; `hook` gives up well before it

Kind = Literal["start", "resume", "subagent", "message", "read"]


class Event(Struct, frozen=True):
    kind: Kind
    name: str  # as the host calls it
    session: str = ""
    text: str = ""  # the user's message, or the path to be read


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
    hides_variables_from_mcp = False
    user_skills: tuple[str, ...] = ()  # its own folders of skills, below its settings folder
    project_skills: tuple[str, ...] = ()  # and in a project, beside `.agents/skills`
    events: ClassVar[Mapping[str, Kind]] = {
        "SessionStart": "start",
        "SubagentStart": "subagent",
        "UserPromptSubmit": "message",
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

    def size(self, text: str) -> int:
        return len(text.encode("utf-16-le", errors="replace")) // 2

    def folder(self, home: str, environment: Mapping[str, str]) -> str:
        chosen = environment.get(self.variable)
        return os.path.abspath(os.path.expanduser(chosen)) if chosen else os.path.join(home, self.default_folder)

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        """None for input that needs no answer. `variables` names those set in the hook's process."""
        name, prompt = str(given.get("hook_event_name")), given.get("prompt")
        if (kind := self.events.get(name)) is None:
            return None
        if kind == "start" and given.get("source") == "resume" and self.resume_keeps_context:
            kind = "resume"
        # A subagent shares its parent's session, but not what the parent was told.
        session = f"{given.get('session_id') or ''}{given.get('agent_id') or ''}"
        return Event(kind, name, session, prompt if isinstance(prompt, str) else "")

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, Any]:
        """What the hook prints: `text` for the model, and at the start any notices for the user."""
        notices = catalog_notices(catalog) if event.kind in ("start", "resume") else ()
        context = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}} if text else {}
        return context | ({"systemMessage": "\n".join(f"openskilld: {each}" for each in notices)} if notices else {})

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
