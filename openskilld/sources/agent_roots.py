"""A connected agent's own skill folders. Without them, turning its list off would lose skills."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from openskilld.agents.connections import connections_record
from openskilld.hookspecs import hookimpl
from openskilld.library.root import Root
from openskilld.library.roots import SourceContext
from openskilld.sources import workspace

_IN_PROJECTS = {
    "codex": (".codex/skills",),
    "gemini": (".gemini/skills",),
    "opencode": (".opencode/skill", ".opencode/skills"),
}


@hookimpl
def skill_roots(context: SourceContext) -> Iterator[Root]:
    record = connections_record(context.places)
    context.watch(record.path)
    for agent, folders in record.read().items():
        for folder, connection in folders.items():
            if shipped := connection.get("shipped"):
                yield Root(shipped, "bundled", prefix=agent)
            yield from _user_roots(agent, folder, context)
        for root in workspace.skill_roots(context) if agent in _IN_PROJECTS else ():
            if (project := root.path.removesuffix("/.agents/skills")) != root.path:
                yield from (replace(root, path=f"{project}/{name}") for name in _IN_PROJECTS[agent])


def _user_roots(agent: str, folder: str, context: SourceContext) -> Iterator[Root]:
    if agent in ("claude", "codex", "gemini", "opencode"):
        yield Root(f"{folder}/skills", "personal")
    if agent == "opencode":
        yield Root(f"{folder}/skill", "personal")
    if agent == "codex":
        yield Root("/etc/codex/skills")
        yield Root(f"{folder}/skills/.system", "bundled", prefix=agent)
        yield from _codex_plugins(folder, context)
    if agent == "gemini":
        yield Root(f"{os.path.dirname(folder)}/.agents/skills", "personal")  # GEMINI_CLI_HOME moves this one too
        yield from _gemini_extensions(f"{folder}/extensions", context)


def _codex_plugins(folder: str, context: SourceContext) -> Iterator[Root]:
    configured = _settings(f"{folder}/config.toml", context).get("plugins", {})
    for market in _folders(f"{folder}/plugins/cache", context):
        for plugin in _folders(market.path, context):
            versions = _folders(plugin.path, context)
            if versions and configured.get(f"{plugin.name}@{market.name}", {}).get("enabled", True):
                newest = max(versions, key=lambda version: version.stat().st_mtime)
                yield Root(f"{newest.path}/skills", prefix=plugin.name)


def _gemini_extensions(folder: str, context: SourceContext) -> Iterator[Root]:
    enablement = _settings(f"{folder}/extension-enablement.json", context)
    for extension in _folders(folder, context):
        enabled = True
        # Each rule is a folder, with `!` before it to disable and `*` after it to cover subfolders. The last wins.
        for rule in enablement.get(extension.name, {}).get("overrides", ()):
            scope, place = rule.strip("!*"), f"{context.workspace or context.places.home}/"
            if place.startswith(scope) if rule.endswith("*") else place == scope:
                enabled = not rule.startswith("!")
        install = _settings(f"{extension.path}/.gemini-extension-install.json", context)
        if enabled:
            yield Root(f"{install['source'] if install.get('type') == 'link' else extension.path}/skills")


def _folders(path: str, context: SourceContext) -> list[os.DirEntry[str]]:
    context.watch(path)
    if not os.path.isdir(path):
        return []
    with os.scandir(path) as entries:
        return sorted((entry for entry in entries if entry.is_dir()), key=lambda entry: entry.name)


def _settings(path: str, context: SourceContext) -> dict[str, Any]:
    from openskilld.agents.editing.document import peek

    context.watch(path)
    return peek(path)
