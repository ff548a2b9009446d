"""Loads plugins and calls them one at a time, so that a failing one harms nothing else."""

import importlib
import importlib.metadata
import os
import pkgutil
import sys
import threading
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pluggy

from openskilld import hookspecs
from openskilld.library.stamps import Stamps
from openskilld.text import one_line

# Built-ins are imported when their hook is first called. In a package, each module is a plugin.
_BUILT_IN = {
    "skill_roots": "openskilld.sources",
    "check_skill": "openskilld.pipeline.gates",
    "register_formats": "openskilld.formats",
    "register_installers": "openskilld.install.installers",
    "register_rankers": "openskilld.search.ranker",
    "register_agents": "openskilld.agents.hosts",
}

PluginFiles = tuple[tuple[str, bytes | str], ...]  # each path with its content, or with why it cannot be read


@dataclass(slots=True)
class Loaded:
    name: str
    origin: str  # "built-in", a distribution or a file
    error: str = ""

    @property
    def built_in(self) -> bool:
        return self.origin == "built-in"


@dataclass(frozen=True, slots=True)
class Implementation:
    plugin: Loaded
    hook: pluggy.HookImpl

    def __call__(self, **arguments: object) -> Any:
        return self.hook.function(*[arguments[name] for name in self.hook.argnames])

    def failed(self, error: BaseException) -> str:
        self.plugin.error = _describe(error)
        return self.plugin.error


def read_plugin_files(folder: str, stamps: Stamps) -> PluginFiles:
    stamps.watch(folder)
    files: list[tuple[str, bytes | str]] = []
    for name in sorted(os.listdir(folder)) if os.access(folder, os.R_OK) and os.path.isdir(folder) else ():
        if name.endswith(".py") and not name.startswith((".", "_")):
            stamps.watch(path := os.path.join(folder, name))
            try:
                with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
                    files.append((path, file.read()))
            except OSError as error:
                files.append((path, str(error.strerror)))
    return tuple(files)


class Plugins:
    def __init__(self, files: PluginFiles = ()) -> None:
        self._manager = pluggy.PluginManager("openskilld")
        self._manager.add_hookspecs(hookspecs)
        self._lock = threading.RLock()
        self._loaded: dict[str, Loaded] = {}
        self._implementations: dict[str, list[Implementation]] = {}
        self._registered: dict[str, dict[str, Any]] = {}
        for point, distribution in _entry_points():
            self._load(point.name, distribution, point.load)
        for path, content in files:
            self._load(os.path.basename(path)[:-3], path, lambda: _run_file(path, content))  # noqa: B023

    def implementations(self, hook: str) -> list[Implementation]:
        """Built-ins first, then installed plugins, then files."""
        if hook not in self._implementations:
            with self._lock:
                for module in _built_in_modules(hook):
                    if module not in self._loaded:
                        self._register(module, Loaded(module, "built-in"), importlib.import_module(module))
                hooks = getattr(self._manager.hook, hook).get_hookimpls()
                found = [Implementation(self._loaded[each.plugin_name], each) for each in hooks]
                self._implementations[hook] = sorted(found, key=lambda each: not each.plugin.built_in)
        return self._implementations[hook]

    def collect(self, hook: str, check: Callable[[Any], Any] = lambda item: item, **arguments: object) -> list[Any]:
        """The items from every plugin that gives them without an exception, each passed through `check`."""
        items = []
        for implementation in self.implementations(hook):
            try:
                items += [check(item) for item in implementation(**arguments) or ()]
            except (Exception, SystemExit) as error:
                implementation.failed(error)
        return items

    def registered(self, hook: str) -> dict[str, Any]:
        """What a `register_*` hook gives, by each item's `name`. A plugin's item replaces a built-in one."""
        if hook not in self._registered:
            self._registered[hook] = dict(self.collect(hook, lambda item: (str(item.name), item)))
        return self._registered[hook]

    def failures(self) -> list[Loaded]:
        return [plugin for plugin in list(self._loaded.values()) if plugin.error]

    def inventory(self) -> list[tuple[Loaded, list[str]]]:
        """Every plugin with the hooks that it implements. This loads all the built-ins."""
        hooks = {hook: self.implementations(hook) for hook in vars(self._manager.hook)}
        for hook in hooks:
            if hook.startswith("register_"):
                self.registered(hook)
        return [
            (plugin, [hook for hook, found in hooks.items() if any(each.plugin is plugin for each in found)])
            for plugin in self._loaded.values()
        ]

    def _load(self, name: str, origin: str, load: Callable[[], object]) -> None:
        key, plugin = f"{origin}:{name}", Loaded(name, origin)
        try:
            self._register(key, plugin, load())
        except (Exception, SystemExit) as error:
            self._manager.set_blocked(key)
            self._loaded[key] = plugin
            plugin.error = _describe(error)

    def _register(self, key: str, plugin: Loaded, module: object) -> None:
        self._loaded[key] = plugin
        self._manager.register(module, key)
        self._manager.check_pending()


def _built_in_modules(hook: str) -> Iterator[str]:
    if name := _BUILT_IN.get(hook):
        if folders := getattr(importlib.import_module(name), "__path__", None):
            yield from (f"{name}.{module.name}" for module in pkgutil.iter_modules(folders))
        else:
            yield name


def _entry_points() -> list[tuple[importlib.metadata.EntryPoint, str]]:
    # A program that embeds us may have its current folder, someone's repository, on the import path.
    folders = [folder for folder in sys.path if os.path.isabs(folder) and not _is_current(folder)]
    points = {
        point.value: (point, distribution.name)
        for distribution in importlib.metadata.distributions(path=folders)
        for point in distribution.entry_points.select(group="openskilld")
    }
    return [points[value] for value in sorted(points)]


def _is_current(folder: str) -> bool:
    try:
        return os.path.samefile(folder, ".") and not folder.endswith("-packages")
    except OSError:
        return False


def _run_file(path: str, content: bytes | str) -> types.ModuleType:
    if isinstance(content, str):
        raise OSError(content)
    # Not through the import system, whose bytecode cache misses a same-size edit within one second.
    module = types.ModuleType(f"openskilld_plugin_{os.path.basename(path)[:-3]}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    exec(compile(content, path, "exec"), module.__dict__)
    return module


def _describe(error: BaseException) -> str:
    return one_line(f"{type(error).__name__}: {error}")[:300]
