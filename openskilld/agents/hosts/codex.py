"""Codex. It skips a hook that the user has not approved, so its own list goes off only after that approval."""

import hashlib
import json
import os
import re
from typing import Any

from openskilld.agents.agent import Agent, Wiring
from openskilld.agents.editing.additions import Additions, our_hooks
from openskilld.agents.editing.document import lookup, peek, read_text
from openskilld.agents.native import Native, project_folders
from openskilld.catalog import Catalog
from openskilld.errors import OpenskilldError
from openskilld.hookspecs import hookimpl

_LIST_SWITCH = ("skills", "include_instructions")
_EXPLICIT_ONLY = re.compile(r"^[^#\n]*\ballow_implicit_invocation:\s*false\b", re.MULTILINE | re.IGNORECASE)


class Codex(Agent):
    name = "codex"
    title = "Codex"
    default_folder = ".codex"
    variable = "CODEX_HOME"
    cap = 10_000

    def size(self, text: str) -> int:
        return len(text.encode(errors="replace"))

    def wiring(self, folder: str) -> Wiring:
        group = self.hook_group(folder)
        hooks = Additions(f"{folder}/hooks.json", dict.fromkeys(self.events, group))
        if _approved(folder, group):
            note = "Codex's own list is off, and openskilld now reads Codex's skill folders too."
            return Wiring([hooks, Additions(f"{folder}/config.toml", values={_LIST_SWITCH: False})], [note])
        notes = [
            "One step is left: start Codex and approve the openskilld hooks under /hooks. Until then it skips them.",
            "After that, `openskilld connect codex` once more replaces Codex's own list, which has no descriptions.",
        ]
        return Wiring([hooks, Additions(f"{folder}/config.toml")], notes)

    def native(self, folder: str, catalog: Catalog) -> Native:
        config = peek(f"{folder}/config.toml")
        turned_off = _disabled(config) | catalog.remember("explicit only", lambda: _explicit_only(catalog))
        if lookup(config, *_LIST_SWITCH) is False:
            return Native(turned_off=turned_off)
        own = (f"{folder}/skills", f"{folder}/plugins", f"{catalog.machine.places.home}/.agents/skills", "/etc/codex")
        return Native((), own + project_folders(catalog, [".agents/skills", ".codex/skills"]), turned_off)


def _approved(folder: str, group: dict[str, object]) -> bool:
    """Whether Codex will run this very hook at the start. Should its hash change one day, its list just stays on."""
    config = peek(f"{folder}/config.toml")
    if False in (lookup(config, "features", "hooks"), lookup(config, "features", "codex_hooks")):
        return False
    identity = {"event_name": "session_start", "hooks": [lookup(group, "hooks", 0) | {"async": False}]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    wanted = f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"
    hooks = peek(f"{folder}/hooks.json")
    states = [
        lookup(config, "hooks", "state", f"{place}/hooks.json:session_start:{path[2]}:{path[4]}")
        for path in our_hooks(hooks)
        for place in (folder, os.path.realpath(folder))
        if path[1] == "SessionStart" and lookup(hooks, *path[:3]) == group
    ]
    return any(lookup(state, "trusted_hash") == wanted and lookup(state, "enabled") is not False for state in states)


def _disabled(config: dict[str, Any]) -> frozenset[str]:
    entries = lookup(config, "skills", "config")
    return frozenset(
        os.path.realpath(str(entry["path"])) if "path" in entry else str(entry.get("name"))
        for entry in (entries if isinstance(entries, list) else ())
        if lookup(entry, "enabled") is False
    )


def _explicit_only(catalog: Catalog) -> frozenset[str]:
    """Skills whose `agents/openai.yaml` says that only the user may call them."""

    def says_so(path: str) -> bool:
        try:
            return os.path.exists(path) and bool(_EXPLICIT_ONLY.search(read_text(path) or ""))
        except (OpenskilldError, OSError):
            return False

    paths = [verdict.file.real_path for verdict in catalog.ordered]
    return frozenset(path for path in paths if says_so(f"{os.path.dirname(path)}/agents/openai.yaml"))


@hookimpl
def register_agents() -> list[Agent]:
    return [Codex()]
