"""Claude Code's user-level skills and commands, and as `plugin:skill` those of the plugins that are enabled there."""

import json
import os
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from openskilld.base.errors import Unreadable
from openskilld.base.places import within
from openskilld.base.text import one_line
from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.features.agents.connections import connected_folders
from openskilld.hooks.specs import hookimpl

_MAX_JSON_BYTES = 16 * 1024 * 1024


@hookimpl
def skill_roots(context: SourceContext) -> Iterator[Root]:
    # Claude Code reads one settings folder, so where it is connected in another, the usual one is not its.
    for folder in connected_folders(context.places, "claude", context.disk) or [f"{context.places.home}/.claude"]:
        yield Root(f"{folder}/commands", "personal", commands=True)
        yield Root(f"{folder}/skills", "personal")
        yield from _enabled_plugins(context, folder)


def _enabled_plugins(context: SourceContext, claude: str) -> Iterator[Root]:
    installed = _part(_read(context, f"{claude}/plugins/installed_plugins.json"), "plugins", dict)
    if not installed:
        return
    # Never a workspace's settings: a plugin counts as the user's own, with all the trust that brings.
    enabled = _part(_read(context, f"{claude}/settings.json"), "enabledPlugins", dict)
    wanted = sorted(key for key in installed if enabled.get(key) is True)
    known = _read(context, f"{claude}/plugins/known_marketplaces.json")
    markets = {name: _Marketplace(context, known.get(name)) for name in {key.partition("@")[2] for key in wanted}}
    for key in wanted:
        name, _, market = key.partition("@")
        folder = markets[market].live_folder(name) or _installed_folder(installed[key])
        if os.path.isabs(folder):
            roots = _plugin_roots(context, name, os.path.normpath(folder), markets[market])
            yield from (replace(root, add_on=f"claude:{key}") for root in roots)


class _Marketplace:
    def __init__(self, context: SourceContext, known: object) -> None:
        self.folder: str = _part(known, "installLocation", str)
        self._is_local = _part(known, "source", dict).get("source") == "directory"
        listing = _read(context, f"{self.folder}/.claude-plugin/marketplace.json") if self.folder else {}
        self.entries = {_part(entry, "name", str): entry for entry in _part(listing, "plugins", list)}

    def live_folder(self, name: str) -> str:
        """Claude Code reads a local marketplace's plugins where they lie, and not from its own copy."""
        source = _part(self.entries.get(name), "source", str)
        return os.path.join(self.folder, source) if self._is_local and source else ""


def _installed_folder(installs: object) -> str:
    """Version 1 of the record has one install for each plugin, and version 2 a list with one for each scope."""
    each = installs if isinstance(installs, list) else [installs]
    chosen = min(each, key=lambda install: _part(install, "scope", str) != "user", default=None)
    return str(_part(chosen, "installPath", str))


def _plugin_roots(context: SourceContext, name: str, folder: str, market: _Marketplace) -> Iterator[Root]:
    entry, manifest = market.entries.get(name), _read(context, f"{folder}/.claude-plugin/plugin.json")

    def declared(key: str) -> list[str]:
        paths = [path for part in (manifest, entry) for path in (_part(part, key, str), *_part(part, key, list))]
        return [os.path.normpath(os.path.join(folder, path)) for path in paths if path and isinstance(path, str)]

    skills = declared("skills")
    # Plugins that share their marketplace's top folder each take only the skills that they name.
    if not (skills and _part(entry, "source", str) in (".", "./")):
        skills.append(f"{folder}/skills")
    if context.disk.holds(folder, "SKILL.md") and not any(map(context.disk.is_folder, skills)):
        skills.append(folder)
    like = Root(
        "",
        prefix=one_line(_part(manifest, "name", str) or name),
        package=folder,
        confined_to=tuple(os.path.realpath(place) for place in (folder, market.folder) if place),
    )
    for paths, commands in ((declared("commands") or [f"{folder}/commands"], True), (skills, False)):
        yield from (replace(like, path=path, commands=commands) for path in paths if within(path, folder))


def _read(context: SourceContext, path: str) -> dict[str, object]:
    try:
        content = json.loads(context.disk.read(path, _MAX_JSON_BYTES))
    except FileNotFoundError, NotADirectoryError:
        return {}
    except (OSError, ValueError, RecursionError, Unreadable) as error:
        context.warn(f"Cannot read {path} ({error}), so skills of Claude Code's plugins may be missing. Repair it.")
        return {}
    return content if isinstance(content, dict) else {}


def _part(mapping: object, key: str, kind: type) -> Any:
    """These files are another program's, so a value of an unexpected type counts as empty."""
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, kind) else kind()
