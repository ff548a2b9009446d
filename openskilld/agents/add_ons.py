"""The skill folders of the add-ons that are installed and enabled in Codex and Gemini CLI."""

import os
from collections.abc import Iterator
from typing import Any

from openskilld.agents.editing.document import lookup, lookup_list, peek
from openskilld.library.root import Root
from openskilld.library.roots import SourceContext


def codex_plugins(folder: str, context: SourceContext) -> Iterator[Root]:
    config = _settings(f"{folder}/config.toml", context)
    for market in _folders(f"{folder}/plugins/cache", context):
        for plugin in _folders(market.path, context):
            versions = _folders(plugin.path, context)
            if versions and lookup(config, "plugins", f"{plugin.name}@{market.name}", "enabled") is not False:
                newest = max(versions, key=lambda version: version.stat().st_mtime)
                yield Root(f"{newest.path}/skills", prefix=plugin.name)


def gemini_extensions(folder: str, context: SourceContext) -> Iterator[Root]:
    enablement = _settings(f"{folder}/extension-enablement.json", context)
    place = f"{context.workspace or context.places.home}/"
    for extension in _folders(folder, context):
        enabled = True
        # Each rule is a folder, with `!` before it to disable and `*` after it to cover subfolders. The last wins.
        for rule in map(str, lookup_list(enablement, extension.name, "overrides")):
            if place == rule.strip("!*") or (rule.endswith("*") and place.startswith(rule.strip("!*"))):
                enabled = not rule.startswith("!")
        install = _settings(f"{extension.path}/.gemini-extension-install.json", context)
        linked = str(install.get("source")) if install.get("type") == "link" else ""
        if enabled:
            yield Root(os.path.join(extension.path, linked, "skills"))


def _folders(path: str, context: SourceContext) -> list[os.DirEntry[str]]:
    context.watch(path)
    if not (os.path.isdir(path) and os.access(path, os.R_OK)):
        return []
    with os.scandir(path) as entries:
        return sorted((entry for entry in entries if entry.is_dir()), key=lambda entry: entry.name)


def _settings(path: str, context: SourceContext) -> dict[str, Any]:
    context.watch(path)
    return peek(path)
