"""Loads plugins and calls them one at a time, so that a failing one harms nothing else."""

import importlib
import pkgutil
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pluggy
from msgspec import Struct
from msgspec.structs import asdict, replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.text import one_line
from openskilld.hooks import specs
from openskilld.hooks.files import PluginFiles

# For each hook, the modules that are imported when it is first called. In a package, each module is a plugin.
BuiltIn = Mapping[str, Sequence[str]]


class LoadedPlugin(Struct):
    name: str
    origin: str  # "built-in", a distribution or a file
    error: str = ""

    @property
    def built_in(self) -> bool:
        return self.origin == "built-in"


class Implementation(Struct, frozen=True):
    plugin: LoadedPlugin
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
        if isinstance(item, Struct) and not self.plugin.built_in:
            functions = {name: partial(self._blamed, value) for name, value in asdict(item).items() if callable(value)}
            return _name_of(item), replace(item, **functions)
        return _name_of(item), item

    def _blamed(self, function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
        try:
            return function(*arguments, **keywords)
        except OpenskilldError:
            raise
        except (Exception, SystemExit) as error:
            message = f"Plugin {self.plugin.name} failed ({self.failed(error)}). See `openskilld plugins`."
            raise OpenskilldError("plugin_failed", message, 500) from None


class Plugins:
    def __init__(self, built_in: BuiltIn, files: PluginFiles = ()) -> None:
        self.epoch = 0
        self._built_in = built_in
        self._manager = pluggy.PluginManager("openskilld")
        self._manager.add_hookspecs(specs)
        self._hooks = list(vars(self._manager.hook))
        self._lock = threading.RLock()
        self._loaded: dict[str, LoadedPlugin] = {}
        self._implementations: dict[str, list[Implementation]] = {}
        self._provided: dict[str, list[tuple[LoadedPlugin, str, Any]]] = {}
        self._providing = {hook: threading.Lock() for hook in self._hooks}
        for name, origin, load in (loader for file in files for loader in file.loaders()):
            self._load(LoadedPlugin(name, origin), load)

    def implementations(self, hook: str) -> list[Implementation]:
        """Built-ins first, then installed plugins, then files."""
        if hook not in self._implementations:
            with self._lock:
                for module in _modules_in(self._built_in.get(hook, ())):
                    if module not in self._loaded:
                        self._register(module, LoadedPlugin(module, "built-in"), importlib.import_module(module))
                hooks = getattr(self._manager.hook, hook).get_hookimpls()
                found = [Implementation(self._loaded[each.plugin_name], each) for each in hooks]
                self._implementations[hook] = sorted(found, key=lambda each: not each.plugin.built_in)
        return self._implementations[hook]

    def collect(self, hook: str, check: Callable[[Any], Any], **arguments: object) -> list[Any]:
        """The items from every plugin that gives them without an exception, each passed through `check`."""
        return [item for each in self.implementations(hook) for item in each.items(check, **arguments)]

    def provided(self, hook: str) -> list[tuple[LoadedPlugin, str, Any]]:
        """Each item that a `register_*` hook gives, after its plugin and its name. The hook is called once."""
        with self._providing[hook]:
            if hook not in self._provided:
                found = self.implementations(hook)
                self._provided[hook] = [
                    (one.plugin, name, item) for one in found for name, item in one.items(one.named)
                ]
        return self._provided[hook]

    def registered(self, hook: str) -> dict[str, Any]:
        """Those items by name. A plugin's replaces a built-in one."""
        return {name: item for _, name, item in self.provided(hook)}

    def failures(self) -> list[LoadedPlugin]:
        return [plugin for plugin in list(self._loaded.values()) if plugin.error]

    def try_out(self) -> list[str]:
        """Calls plugins' `register_*` hooks, so that a failure shows before it is met. Gives every error."""
        for hook in self._hooks:
            found = getattr(self._manager.hook, hook).get_hookimpls()
            ours = all(self._loaded[each.plugin_name].built_in for each in found)
            if hook.startswith("register_") and not ours and not self._providing[hook].locked():
                self.provided(hook)
        return [plugin.error for plugin in self.failures()]

    def inventory(self) -> list[tuple[LoadedPlugin, list[str]]]:
        """Every plugin with the hooks that it implements. This loads all the built-ins."""
        hooks = {hook: self.implementations(hook) for hook in self._hooks}
        self.try_out()
        return [
            (plugin, [hook for hook, found in hooks.items() if any(each.plugin is plugin for each in found)])
            for plugin in self._loaded.values()
        ]

    def _load(self, plugin: LoadedPlugin, load: Callable[[], object]) -> None:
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

    def _register(self, key: str, plugin: LoadedPlugin, module: object) -> None:
        self._loaded[key] = plugin
        self._manager.register(module, key)
        self._manager.check_pending()


def _modules_in(names: Sequence[str]) -> Iterator[str]:
    for name in names:
        if folders := getattr(importlib.import_module(name), "__path__", None):
            yield from (f"{name}.{module.name}" for module in pkgutil.iter_modules(folders))
        else:
            yield name


def _name_of(item: Any) -> str:
    return str(item.name)


def _describe(error: BaseException) -> str:
    return one_line(f"{type(error).__name__}: {error}")[:300]
