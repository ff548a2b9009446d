"""The skill folders of the add-ons that are installed and enabled in Codex and Gemini CLI."""

import os
from collections.abc import Iterator
from pathlib import Path

from openskilld.base.places import within
from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.features.agents.editing.settings_file import lookup, lookup_list, peek


def codex_plugins(folder: str, context: SourceContext) -> Iterator[Root]:
    config = peek(f"{folder}/config.toml", context.disk)
    if lookup(config, "features", "plugins") is False:
        return
    for market in _folders(f"{folder}/plugins/cache", context):
        for plugin in _folders(str(market), context):
            versions = _folders(str(plugin), context)
            entry = lookup(config, "plugins", key := f"{plugin.name}@{market.name}")
            if versions and isinstance(entry, dict) and entry.get("enabled") is not False:
                newest = str(max(versions, key=lambda version: version.stat().st_mtime))
                declared = peek(f"{newest}/.codex-plugin/plugin.json", context.disk).get("skills") or "skills"
                for each in declared if isinstance(declared, list) else [declared]:
                    if within(path := os.path.normpath(os.path.join(newest, str(each))), newest):
                        yield Root(path, prefix=plugin.name, add_on=f"codex:{key}")


def gemini_extensions(folder: str, context: SourceContext) -> Iterator[Root]:
    enablement = peek(f"{folder}/extension-enablement.json", context.disk)
    place = f"{context.workspace or context.places.home}/"
    for extension in _folders(folder, context):
        enabled = True
        # Each rule is a folder, with `!` before it to disable and `*` after it to cover subfolders. The last wins.
        for rule in map(str, lookup_list(enablement, extension.name, "overrides")):
            if place == rule.strip("!*") or (rule.endswith("*") and place.startswith(rule.strip("!*"))):
                enabled = not rule.startswith("!")
        install = peek(f"{extension}/.gemini-extension-install.json", context.disk)
        linked = str(install.get("source")) if install.get("type") == "link" else ""
        if enabled:
            yield Root(os.path.join(extension, linked, "skills"), add_on=f"gemini:{extension.name}")


def _folders(path: str, context: SourceContext) -> list[Path]:
    return [Path(path, name) for name in context.disk.names(path) if context.disk.is_folder(f"{path}/{name}")]
