"""Codex. It skips a hook that the user has not approved, so its own list goes off only after that approval."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from typing import Any, ClassVar

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.stamps import Disk
from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.engine.cache import per_verdicts_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.add_ons import codex_plugins
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.editing.additions import Additions, our_hooks
from openskilld.features.agents.editing.settings_file import lookup, lookup_list, peek, read_text
from openskilld.features.agents.event import Event, Kind
from openskilld.features.agents.native import NativeList, project_folders, project_skills
from openskilld.hooks.specs import hookimpl

_LIST_SWITCH = ("skills", "include_instructions")
_MENTION = re.compile(r"\$([\w:-]+)")
_EXPLICIT_ONLY = re.compile(r"^[^#\n]*\ballow_implicit_invocation:\s*false\b", re.MULTILINE | re.IGNORECASE)


class Codex(Agent):
    name = "codex"
    title = "Codex"
    default_folder = ".codex"
    variable = "CODEX_HOME"
    cap = 10_000
    can_ask = False
    project_skills = (".codex/skills",)
    tools: ClassVar[Mapping[str, tuple[Kind, str]]] = {"Bash": ("shell", "command")}  # it reads skills with `cat`

    def size(self, text: str) -> int:
        return len(text.encode(errors="replace"))

    def wiring(self, folder: str) -> Wiring:
        group = self.hook_group(folder)
        groups = dict.fromkeys(self.events, group) | {self.before_tool: {"matcher": "Bash", **group}}
        hooks, approved = Additions(f"{folder}/hooks.json", groups), _approved_events(folder)
        if approved.issuperset(self.events) and _runs(folder, self.hook_command(folder)):
            note = "Codex's own list is off, and openskilld now reads Codex's skill folders too."
            step = "" if self.before_tool in approved else "approve the new openskilld hook under /hooks in Codex"
            return Wiring([hooks, Additions(f"{folder}/config.toml", values={_LIST_SWITCH: False})], [note], step)
        step = (
            "approve the openskilld hooks under /hooks in Codex, which skips them until then. "
            "Connecting once more after that replaces Codex's own list, which has no descriptions"
        )
        return Wiring([hooks, Additions(f"{folder}/config.toml")], step=step)

    def roots(self, folder: str, context: SourceContext) -> Iterator[Root]:
        yield Root(f"{folder}/skills", "personal")
        yield Root("/etc/codex/skills")
        yield Root(f"{folder}/skills/.system", "bundled", prefix=self.name)
        yield from codex_plugins(folder, context)

    def parting_note(self, folder: str) -> str:
        hooks = peek(f"{folder}/hooks.json")
        moving = any(lookup_list(hooks, "hooks", path[1])[int(path[2]) + 1 :] for path in our_hooks(hooks))
        return "Codex ties approvals to positions, so approve your later hooks again under /hooks." if moving else ""

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        config = peek(f"{folder}/config.toml")
        levels = [config, *(peek(f"{each}/config.toml") for each in reversed(project_folders(catalog, [".codex"])))]
        own = (f"{folder}/skills", f"{folder}/plugins", f"{catalog.machine.places.home}/.agents/skills", "/etc/codex")
        return NativeList(
            deep=own + project_skills(catalog, [".agents/skills", ".codex/skills"]),
            turned_off=frozenset().union(*map(_disabled, levels)),
            user_only=_explicit_only(catalog),
            shown=lookup(config, *_LIST_SWITCH) is not False,
        )

    def event(self, given: Mapping[str, Any], variables: Collection[str]) -> Event | None:
        event = super().event(given, variables)
        if event and event.kind == "message":
            return replace(event, mentions=tuple(dict.fromkeys(_MENTION.findall(event.text))))
        return None if event and event.kind == "subagent" and _is_fork(str(given.get("transcript_path"))) else event


def _is_fork(transcript: str) -> bool:
    """A fork inherits the block with its parent's history. Only the head of its transcript says that it is one."""
    if not os.path.isfile(transcript):
        return False
    with open(transcript, "rb") as file:
        return b'"forked_from_id":"' in file.readline(4096)


def _runs(folder: str, command: list[str]) -> bool:
    """Whether our hooks there are this installation's. Those of another would be replaced, and lose their approval."""
    hooks = peek(f"{folder}/hooks.json")
    return all(str(lookup(hooks, *path, "command")).startswith(shlex.join(command)) for path in our_hooks(hooks))


def _approved_events(folder: str) -> set[str]:
    """Those for which Codex will run our hook as it stands. Should its hash change one day, its list just stays on."""
    config, hooks = peek(f"{folder}/config.toml"), peek(f"{folder}/hooks.json")
    if False in (lookup(config, "features", "hooks"), lookup(config, "features", "codex_hooks")):
        return set()
    approved = set()
    for path in our_hooks(hooks):
        event, position, handler = str(path[1]), path[2], lookup(hooks, *path)
        label = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        identity = lookup(hooks, *path[:3]) | {"event_name": label, "hooks": [handler | {"async": False}]}
        canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        for place in (folder, os.path.realpath(folder)):
            state = lookup(config, "hooks", "state", f"{place}/hooks.json:{label}:{position}:0")
            if (
                lookup(state, "trusted_hash") == f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"
                and lookup(state, "enabled") is not False
            ):
                approved.add(event)
    return approved


def _disabled(config: dict[str, object]) -> frozenset[str]:
    return frozenset(
        os.path.realpath(str(entry["path"])) if "path" in entry else str(entry.get("name"))
        for entry in lookup_list(config, "skills", "config")
        if lookup(entry, "enabled") is False
    )


@per_verdicts_and_disk
def _explicit_only(catalog: Catalog, disk: Disk) -> frozenset[str]:
    """Skills whose `agents/openai.yaml` says that only the user may call them."""

    def says_so(path: str) -> bool:
        try:
            return disk.exists(path) and bool(_EXPLICIT_ONLY.search(read_text(path) or ""))
        except OpenskilldError, OSError:
            return False

    paths = [verdict.file.real_path for verdict in catalog.ordered]
    return frozenset(path for path in paths if says_so(f"{os.path.dirname(path)}/agents/openai.yaml"))


@hookimpl
def register_agents() -> list[Agent]:
    return [Codex()]
