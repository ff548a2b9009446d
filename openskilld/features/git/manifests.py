"""The plugins that a repository's manifests describe, in the formats of Claude Code, Codex and Cursor."""

import os
import re

import msgspec
from msgspec import Struct

from openskilld.base.text import one_line, some_of
from openskilld.features.git.paths import joined, last_part, parent
from openskilld.features.git.revision import Revision

_MANIFEST = re.compile(r"(?:(.*)/)?\.(?:claude|codex|cursor)-plugin/(plugin|marketplace)\.json")
_MAX_BYTES = 16 * 2**20


class _Entry(Struct):
    """A plugin.json, or one of a marketplace's plugins. Values of other shapes mean things that we do not read."""

    name: str = ""
    source: object = None
    skills: object = None
    commands: object = None


class _Metadata(Struct, rename="camel"):
    plugin_root: str = ""


class _Market(Struct):
    plugins: list[_Entry] = []
    metadata: _Metadata | None = None


class PluginPart(Struct, frozen=True):
    """A place where a plugin keeps skills or commands."""

    name: str  # the plugin's
    folder: str  # the plugin's
    path: str
    named_in: str  # the folder of the manifest that points here


class PluginManifests:
    def __init__(self, revision: Revision, title: str) -> None:
        self.skills: dict[str, PluginPart] = {}  # by their paths
        self.commands: dict[str, PluginPart] = {}
        self.notices: list[str] = []
        self._revision, self._title = revision, title
        self._elsewhere: list[str] = []
        markets, self._own = self._read()
        for folder, market in markets:
            base = market.metadata.plugin_root if market.metadata else ""
            for entry in market.plugins:
                self._take_listed(entry, folder, base)
        for folder, entry in self._own.items():
            self._take(folder, folder, entry)
        if self._elsewhere:
            names = some_of(self._elsewhere)
            self.notices.append(f"Plugins that lie elsewhere are left out: {names}. Add each by its own address.")

    def _read(self) -> tuple[list[tuple[str, _Market]], dict[str, _Entry]]:
        revision, markets, plugins = self._revision, [], dict[str, _Entry]()
        matches = filter(None, (_MANIFEST.fullmatch(path) for path in revision.files if path.endswith(".json")))
        files = [(match, real) for match in matches if (real := revision.resolve(match[0])) and real in revision.files]
        for (match, _), content in zip(files, revision.read([real for _, real in files]), strict=True):
            try:
                if len(content) > _MAX_BYTES:
                    raise ValueError(f"it is over the limit of {_MAX_BYTES // 2**20} MB")
                if match[2] == "plugin":
                    plugins.setdefault(match[1] or "", msgspec.json.decode(content.decode("utf-8-sig"), type=_Entry))
                else:
                    markets.append((match[1] or "", msgspec.json.decode(content.decode("utf-8-sig"), type=_Market)))
            except (ValueError, RecursionError) as error:
                self.notices.append(f"{match[0]} cannot be read ({error}), so only the usual folders count.")
                if match[2] == "plugin":
                    plugins.setdefault(match[1] or "", _Entry())
        return markets, plugins

    def _take_listed(self, entry: _Entry, market: str, base: str) -> None:
        source = entry.source
        if isinstance(source, dict) and source.get("source") == "local":
            source = source.get("path")
        if source is not None and not isinstance(source, str):
            self._elsewhere.append(one_line(entry.name))
        elif folders := self._places(market, [os.path.join(base, source or ""), source]):
            self._take(folders[0], market, entry, self._own.get(folders[0], _Entry()))

    def _take(self, folder: str, named_in: str, *entries: _Entry) -> None:
        """The first plugin to claim a path has it, but an exact path is more telling than the folder above it."""
        name = next(filter(None, (one_line(entry.name) for entry in entries)), last_part(folder) or self._title)
        skills = [path for entry in entries for path in self._places(folder, entry.skills)]
        skills += self._places(folder, "skills")
        if not skills and folder and folder in self._revision.tree.skill_folders:
            skills = [folder]
        commands = [path for entry in entries for path in self._places(folder, entry.commands)]
        for parts, paths in ((self.skills, skills), (self.commands, commands or self._places(folder, "commands"))):
            for path in paths:
                path = (
                    parent(path) if parts is self.skills and path in self._revision.files and "." in path[-3:] else path
                )
                parts.setdefault(path, PluginPart(name[:100], folder, path, named_in))

    def _places(self, folder: str, given: object) -> list[str]:
        """Those of the paths that are in the repository."""
        texts = [each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str)]
        paths = [os.path.normpath(joined(folder, text)) for text in texts if not text.startswith("/")]
        return ["" if path == "." else path for path in paths if self._revision.resolve(path) is not None]
