"""Loads plugins and calls them one at a time, so that one that fails or hangs harms nothing else."""

import contextlib
import importlib
import pkgutil
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any

import pluggy
from msgspec import Struct
from msgspec.structs import asdict, replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.tasks import Task
from openskilld.base.text import one_line, some_of
from openskilld.hooks import specs
from openskilld.hooks.files import Package, PluginFiles, Script
from openskilld.hooks.leash import PATIENCE, SHORT_PATIENCE, Hung, Leash, interrupt_later, supervised
from openskilld.skill.model import Skill

# For each hook, the modules that are imported when it is first called. In a package, each module is a plugin.
BuiltIn = Mapping[str, Sequence[str]]

_SET_UP_SECONDS = 120  # an import or a `register_*` hook may load a large library; then it is interrupted
_UNLEASHED = ("install", "version", "prepare", "skills_changed")  # these may take long, and hold up no request


class LoadedPlugin(Struct):
    name: str
    origin: str  # "built-in", a distribution or a file
    error: str = ""
    leash: Leash | None = None  # for all but the built-in ones

    @property
    def built_in(self) -> bool:
        return self.origin == "built-in"


class Implementation(Struct, frozen=True):
    plugin: LoadedPlugin
    function: Callable[..., Any]
    argnames: tuple[str, ...]

    def __call__(self, **arguments: object) -> Any:
        call = partial(self.function, *[arguments[name] for name in self.argnames])
        if not self.plugin.leash or (name := self.function.__name__) in _UNLEASHED or not arguments:
            return call()
        subject: Hashable = arguments.get("skill") or getattr(arguments.get("context"), "workspace", None)
        return self.plugin.leash.call(name, call, subject)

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
        """A registered item. Its functions run later, and must then be leashed too, and name their plugin."""
        if not (leash := self.plugin.leash):
            return _name_of(item), item
        if isinstance(item, Struct):
            functions = {name: value for name, value in asdict(item).items() if callable(value)}
            blamed = {name: Leashed(leash, name, partial(self._blamed, each)) for name, each in functions.items()}
            return _name_of(item), replace(item, **blamed)
        # On the object itself, which so stays the `Installer` or `Agent` that it is.
        for kind in type(item).__mro__:
            for name, value in vars(kind).items() if not kind.__module__.startswith("openskilld.") else ():
                if isinstance(value, FunctionType) and not name.startswith("_") and name not in _UNLEASHED:
                    with contextlib.suppress(AttributeError):  # it has slots, or is frozen
                        setattr(item, name, Leashed(leash, name, partial(getattr(type(item), name), item)))
        return _name_of(item), item

    def _blamed(self, function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
        try:
            return function(*arguments, **keywords)
        except OpenskilldError:
            raise
        except (Exception, SystemExit) as error:
            message = f"Plugin {self.plugin.name} failed ({self.failed(error)}). See `openskilld plugins`."
            raise OpenskilldError("plugin_failed", message, 500) from None


class MissingGate(Implementation, frozen=True):
    """Stands in for the gate of a plugin that is not loaded, and fails for the skills that count on some plugin's."""

    def __call__(self, **arguments: object) -> Any:
        return self.function(arguments["skill"])

    def failed(self, error: BaseException) -> str:
        return f"{self.plugin.error}; so {error}"


def _refuse_unchecked(skill: Skill) -> None:
    if skill.needs.other and not skill.needs.always:
        raise LookupError(f"{some_of([f'`requires.{key}`' for key in skill.needs.other])} cannot be checked")


class Leashed(Struct, frozen=True):
    """A function of something that a plugin registered."""

    leash: Leash
    name: str
    function: Callable[..., Any]

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return self.leash.call(self.name, partial(self.function, *arguments, **keywords))


class Plugins:
    """`epoch` counts the times that a plugin which was left behind has come back."""

    def __init__(self, built_in: BuiltIn, files: PluginFiles = ()) -> None:
        self.epoch = 0
        self._built_in = built_in
        self._manager = pluggy.PluginManager("openskilld")
        self._manager.add_hookspecs(specs)
        self._hooks = list(vars(self._manager.hook))
        self._lock = threading.RLock()
        self._loaded: dict[str, LoadedPlugin] = {}
        self._implementations: dict[str, list[Implementation]] = {}
        self._provided: dict[str, tuple[int, list[tuple[LoadedPlugin, str, Any]]]] = {}  # each with its epoch
        self._providing = {hook: threading.Lock() for hook in self._hooks}
        self._given: dict[tuple[str, int], list[tuple[str, Any]]] = {}  # by hook and plugin
        self._patience = PATIENCE
        self._absent: dict[str, Package | Script] = {}  # the plugins whose import has failed, or has not ended
        loaders = [(file, *loader) for file in files for loader in file.loaders()]
        self.foreign = bool(loaders)  # whether any is not built in
        for file, name, origin, load in loaders:
            self._absent[f"{origin}:{name}"] = file
            plugin = self._loaded[f"{origin}:{name}"] = LoadedPlugin(name, origin)
            plugin.leash = Leash(name, partial(setattr, plugin, "error"), partial(_next_epoch, weakref.ref(self)))
            self._set_up(plugin, "on import", partial(self._load, plugin, load))

    def supervise[T](self, work: Callable[[], T]) -> T:
        """For work that may call plugins many times. It may be run twice, and must take no lock."""
        return supervised(work) if self.foreign else work()

    def implementations(self, hook: str) -> list[Implementation]:
        """Built-ins first, then installed plugins, then files."""
        if (known := self._implementations.get(hook)) is None:
            with self._lock:
                for module in _modules_in(self._built_in.get(hook, ())):
                    if module not in self._loaded:
                        self._register(module, LoadedPlugin(module, "built-in"), importlib.import_module(module))
                hooks = getattr(self._manager.hook, hook).get_hookimpls()
                found = [Implementation(self._loaded[each.plugin_name], each.function, each.argnames) for each in hooks]
                if hook == "check_skill":
                    gated = [self._loaded[key] for key, file in self._absent.items() if file.may_have_gate()]
                    found += [MissingGate(plugin, _refuse_unchecked, ("skill",)) for plugin in gated]
                known = self._implementations[hook] = sorted(found, key=lambda each: not each.plugin.built_in)
        return known

    def collect(self, hook: str, check: Callable[[Any], Any], **arguments: object) -> list[Any]:
        """The items from every plugin that gives them without an exception, each passed through `check`."""
        return [item for each in self.implementations(hook) for item in each.items(check, **arguments)]

    def provided(self, hook: str) -> list[tuple[LoadedPlugin, str, Any]]:
        """Each item that a `register_*` hook gives, after its plugin and its name. The hook is called once."""
        with self._providing[hook]:
            epoch = self.epoch
            if (known := self._provided.get(hook)) is None or known[0] != epoch:
                items = [(one.plugin, *item) for one in self.implementations(hook) for item in self._give(hook, one)]
                known = self._provided[hook] = (epoch, items)
        return known[1]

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
            for plugin in list(self._loaded.values())
        ]

    def _give(self, hook: str, one: Implementation) -> list[tuple[str, Any]]:
        def ask() -> None:
            self._given[key] = one.items(one.named)

        if (key := (hook, id(one.plugin))) not in self._given:
            self._given[key] = []
            if one.plugin.built_in:
                ask()
            else:
                self._set_up(one.plugin, f"in `{hook}`", ask)
        return self._given[key]

    def _set_up(self, plugin: LoadedPlugin, where: str, step: Callable[[], None]) -> None:
        """A step that is done once. If it takes too long we go on without it, and take it in when it is done."""
        cause, late, lock = f"it hangs {where}, and was left behind", list[bool](), threading.Lock()

        def on_done() -> None:
            with lock:
                if late:
                    plugin.error = "" if plugin.error == cause else plugin.error
                    self.epoch += 1

        task = Task(step, on_done)
        task.wait(self._patience)
        with lock:
            if not task.done:
                late.append(True)
                plugin.error, self._patience = cause, SHORT_PATIENCE
                interrupt_later(task, _SET_UP_SECONDS)

    def _load(self, plugin: LoadedPlugin, load: Callable[[], object]) -> None:
        key = f"{plugin.origin}:{plugin.name}"
        try:
            module = load()
            with self._lock:
                self._implementations = {}  # where it comes late, they were found without it
                self._take(key, plugin, module)
                del self._absent[key]
        except (Exception, SystemExit) as error:
            plugin.error = _describe(error)

    def _take(self, key: str, plugin: LoadedPlugin, module: object) -> None:
        try:
            self._register(key, plugin, module)
            callers = self._manager.get_hookcallers(module)
            if not callers:
                raise TypeError("it implements no hook; mark each with `@hookimpl` from `openskilld.plugin`")
            if any(each.wrapper or each.hookwrapper for caller in callers for each in caller.get_hookimpls()):
                raise TypeError("hooks are called one at a time, so none can wrap another")
        except Exception:
            self._manager.set_blocked(key)
            raise

    def _register(self, key: str, plugin: LoadedPlugin, module: object) -> None:
        self._loaded[key] = plugin
        self._manager.register(module, key)
        self._manager.check_pending()


def _next_epoch(plugins: weakref.ref[Plugins]) -> None:
    if found := plugins():
        found.epoch += 1


def _modules_in(names: Sequence[str]) -> Iterator[str]:
    for name in names:
        if folders := getattr(importlib.import_module(name), "__path__", None):
            yield from (f"{name}.{module.name}" for module in pkgutil.iter_modules(folders))
        else:
            yield name


def _name_of(item: Any) -> str:
    return str(item.name)


def _describe(error: BaseException) -> str:
    if isinstance(error, Hung):
        return error.cause
    return one_line(f"{type(error).__name__}: {error}")[:300]
