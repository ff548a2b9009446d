"""Loads plugins and calls them one at a time, so that a failing one harms nothing else."""

import importlib
import pkgutil
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from typing import Any

import pluggy

from openskilld.errors import OpenskilldError
from openskilld.library.stamps import Stamps
from openskilld.plugin import hookspecs
from openskilld.plugin.files import PluginFiles, read_plugin_files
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

    def items(self, check: Callable[[Any], Any], **arguments: object) -> list[Any]:
        """All of them, or none if anything raises."""
        try:
            given = self(**arguments) or ()
            several = isinstance(given, Iterable) and not isinstance(given, str)
            return [check(item) for item in (given if several else [given])]
        except (Exception, SystemExit) as error:
            self.failed(error)
            return []

    def named(self, item: Any) -> tuple[str, Any]:
        """A registered item. The functions of a plugin's `Format` or the like run later, and must name it too."""
        if is_dataclass(item) and not isinstance(item, type) and not self.plugin.built_in:
            functions = {each.name: value for each in fields(item) if callable(value := getattr(item, each.name))}
            item = replace(item, **{name: partial(self._blamed, value) for name, value in functions.items()})
        return str(item.name), item

    def _blamed(self, function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
        try:
            return function(*arguments, **keywords)
        except OpenskilldError:
            raise
        except (Exception, SystemExit) as error:
            message = f"Plugin {self.plugin.name} failed ({self.failed(error)}). See `openskilld plugins`."
            raise OpenskilldError("plugin_failed", message, 500) from None


class Plugins:
    def __init__(self, files: PluginFiles = ()) -> None:
        self._manager = pluggy.PluginManager("openskilld")
        self._manager.add_hookspecs(hookspecs)
        self._hooks = list(vars(self._manager.hook))
        self._lock = threading.RLock()
        self._loaded: dict[str, Loaded] = {}
        self._implementations: dict[str, list[Implementation]] = {}
        self._registered: dict[str, dict[str, Any]] = {}
        for name, origin, load in (loader for file in files for loader in file.loaders()):
            self._load(Loaded(name, origin), load)

    @classmethod
    def load(cls, folder: str) -> "Plugins":
        """For a command that needs plugins but no catalog, and so works whatever state the config is in."""
        return cls(read_plugin_files(folder, Stamps()))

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

    def collect(self, hook: str, check: Callable[[Any], Any], **arguments: object) -> list[Any]:
        """The items from every plugin that gives them without an exception, each passed through `check`."""
        return [item for each in self.implementations(hook) for item in each.items(check, **arguments)]

    def registered(self, hook: str) -> dict[str, Any]:
        """What a `register_*` hook gives, by each item's `name`. A plugin's item replaces a built-in one."""
        if hook not in self._registered:
            found = self.implementations(hook)
            self._registered[hook] = dict(pair for each in found for pair in each.items(each.named))
        return self._registered[hook]

    def failures(self) -> list[Loaded]:
        return [plugin for plugin in list(self._loaded.values()) if plugin.error]

    def try_out(self) -> list[str]:
        """Calls plugins' `register_*` hooks, so that a failure shows before it is met. Gives every error."""
        for hook in self._hooks:
            found = getattr(self._manager.hook, hook).get_hookimpls()
            if hook.startswith("register_") and not all(self._loaded[each.plugin_name].built_in for each in found):
                self.registered(hook)
        return [plugin.error for plugin in self.failures()]

    def inventory(self) -> list[tuple[Loaded, list[str]]]:
        """Every plugin with the hooks that it implements. This loads all the built-ins."""
        hooks = {hook: self.implementations(hook) for hook in self._hooks}
        self.try_out()
        return [
            (plugin, [hook for hook, found in hooks.items() if any(each.plugin is plugin for each in found)])
            for plugin in self._loaded.values()
        ]

    def _load(self, plugin: Loaded, load: Callable[[], object]) -> None:
        key = f"{plugin.origin}:{plugin.name}"
        self._loaded[key] = plugin
        try:
            self._register(key, plugin, module := load())
            callers = self._manager.get_hookcallers(module)
            if not callers:
                raise TypeError("it implements no hook; mark each with `@hookimpl` from `openskilld.plugin`")
            if any(each.wrapper or each.hookwrapper for caller in callers for each in caller.get_hookimpls()):
                raise TypeError("hooks are called one at a time, so none can wrap another")
        except (Exception, SystemExit) as error:
            self._manager.set_blocked(key)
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


def _describe(error: BaseException) -> str:
    return one_line(f"{type(error).__name__}: {error}")[:300]
