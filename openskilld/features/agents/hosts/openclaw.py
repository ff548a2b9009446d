"""OpenClaw, through a plugin of ours. It goes on listing the skills that it ships, by its own gates."""

import json
import os
from collections.abc import Iterator

from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.editing.additions import OUR_KEY, Additions, OwnFile
from openskilld.features.agents.editing.settings_file import lookup, lookup_list, peek
from openskilld.features.agents.event import Event
from openskilld.features.agents.native import NativeList
from openskilld.features.agents.scripted import ScriptedAgent
from openskilld.hooks.specs import hookimpl

_MANIFESTS = {
    "package.json": {"name": OUR_KEY, "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}},
    "openclaw.plugin.json": {
        "id": OUR_KEY,
        "activation": {"onStartup": True},
        "configSchema": {"type": "object"},
        "contracts": {"agentToolResultMiddleware": ["openclaw", "codex"]},
    },
}


class OpenClaw(ScriptedAgent):
    name = "openclaw"
    title = "OpenClaw"
    default_folder = ".openclaw"
    variable = "OPENCLAW_STATE_DIR"

    def wiring(self, folder: str) -> Wiring:
        plugin, path = f"{folder}/extensions/{OUR_KEY}", f"{folder}/openclaw.json"
        # Our name alone is on the first line, by which a later release knows the file.
        texts = {name: json.dumps(keys).replace(", ", ",\n ", 1) for name, keys in _MANIFESTS.items()}
        manifests = [OwnFile(f"{plugin}/{name}", f"{text}\n") for name, text in texts.items()]
        entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
        files = [*manifests, self.script(f"{plugin}/index.js", folder)]
        notes = [
            "The plugin puts our block in place of OpenClaw's entries for the folders that openskilld reads.",
            "`openskilld import openclaw` brings over its keys and settings for skills.",
        ]
        plugins, step = peek(path).get("plugins"), ""
        if lookup(plugins, "enabled") is False or OUR_KEY in lookup_list(plugins, "deny"):
            step = f"change `plugins.enabled` or `plugins.deny` in {path}, which stop the plugin"
        elif (allowed := lookup_list(plugins, "allow")) and OUR_KEY not in allowed:
            step = f"add `{OUR_KEY}` to `plugins.allow` in {path}"
        return Wiring([*files, Additions(path, values={("plugins", "entries", OUR_KEY): entry})], notes, step)

    def roots(self, folder: str, context: SourceContext) -> Iterator[Root]:
        yield Root(f"{folder}/skills", "managed")

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        config = peek(f"{folder}/openclaw.json")
        entries, allowed = lookup(config, "skills", "entries"), _allowed(config, folder, catalog)
        off = {
            key for key in (entries if isinstance(entries, dict) else ()) if lookup(entries, key, "enabled") is False
        }
        turned_off = [
            verdict.file.real_path
            for name, verdict in (catalog.winners.items() if off or allowed else ())
            if (verdict.skill.needs.skill_key or name) in off or any(name not in names for names in allowed)
        ]
        return NativeList(turned_off=frozenset(turned_off))

    def output(self, event: Event, text: str, catalog: Catalog) -> dict[str, object]:
        """`keep` names the skills that lack only what OpenClaw's own config may give. Its own gates decide on those."""
        if event.kind != "start":
            return super().output(event, text, catalog)
        blocked = [each for each in catalog.winners.values() if each.state == "blocked"]
        keep = [each.file for each in blocked if all(lack.kind in ("env", "config") for lack in each.lacks)]
        paths = {path for file in keep for path in (file.path, file.real_path)}
        return super().output(event, text, catalog) | {"keep": sorted(paths)}


def _allowed(config: dict[str, object], folder: str, catalog: Catalog) -> list[list[str]]:
    """The lists of skills of the agents that work in this workspace. An agent's own replaces the default."""
    defaults, agents = lookup(config, "agents", "defaults"), lookup(config, "agents", "entries")

    def works_here(name: str, agent: object) -> bool:
        usual = lookup(defaults, "workspace") or f"{folder}/workspace"
        path = str(lookup(agent, "workspace") or (usual if name == "main" else f"{folder}/workspace-{name}"))
        path = catalog.machine.places.home + path[1:] if path.startswith("~/") else path
        return os.path.realpath(path) == os.path.realpath(catalog.caller.workspace or "/")

    here = [agent for name, agent in (agents if isinstance(agents, dict) else {}).items() if works_here(name, agent)]
    owners = [agent if isinstance(lookup(agent, "skills"), list) else defaults for agent in here] or [defaults]
    return [names for owner in owners if isinstance(names := lookup(owner, "skills"), list)]


@hookimpl
def register_agents() -> list[Agent]:
    return [OpenClaw()]
