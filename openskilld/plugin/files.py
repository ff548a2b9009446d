"""Finds plugins on disk: installed packages with an entry point, then single files in the config folder."""

import contextlib
import importlib
import os
import sys
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from openskilld.library.file import read_regular
from openskilld.library.stamps import Stamps
from openskilld.skill.model import Unreadable

GROUP = "openskilld"

Loader = tuple[str, str, Callable[[], object]]  # a plugin's name and origin, and how to get its module


@dataclass(frozen=True, slots=True)
class Package:
    metadata_folder: str
    complete: bool  # an installer writes RECORD last; until then an import may fail and must be tried again

    def loaders(self) -> Iterator[Loader]:
        from importlib.metadata import Distribution  # slow to import, and most users have no plugin

        importlib.invalidate_caches()
        origin = os.path.basename(self.metadata_folder).rpartition(".")[0].replace("-", " ").replace("_", "-")
        try:
            points = Distribution.at(self.metadata_folder).entry_points.select(group=GROUP)
        except Exception as error:
            yield origin, origin, partial(_fail, f"its entry_points.txt cannot be read ({error})")
        else:
            yield from ((point.name, origin, point.load) for point in points)


@dataclass(frozen=True, slots=True)
class Script:
    path: str
    source: bytes
    problem: str = ""

    @property
    def name(self) -> str:
        return os.path.basename(self.path).removesuffix(".py")

    def loaders(self) -> Iterator[Loader]:
        yield self.name, self.path, partial(_fail, self.problem) if self.problem else self._run

    def _run(self) -> types.ModuleType:
        # Not through the import system, whose bytecode cache misses a same-size edit within one second.
        module = types.ModuleType(f"openskilld_plugin_{self.name}")
        # Standard output may be carrying the block, a hook's JSON or MCP.
        vars(module).update(__file__=self.path, print=partial(print, file=sys.stderr))
        sys.modules[module.__name__] = module
        exec(compile(self.source, self.path, "exec"), vars(module))
        return module


PluginFiles = tuple[Package | Script, ...]


def read_plugin_files(folder: str, stamps: Stamps) -> PluginFiles:
    """Equal for as long as the plugins are the same. Nothing is run."""
    return (*_packages(stamps), *_scripts(folder, stamps))


def _packages(stamps: Stamps) -> list[Package]:
    packages: dict[str, Package] = {}
    for folder in filter(_may_hold_packages, sys.path):
        if folder.endswith("-packages"):
            stamps.watch(folder)
        for name in _names_in(folder, ".dist-info", ".egg-info"):
            path = os.path.join(folder, name)
            if not (complete := os.path.exists(f"{path}/RECORD")):
                stamps.watch(path)
            points = f"{path}/entry_points.txt"
            with contextlib.suppress(OSError, Unreadable):
                if os.path.exists(points) and f"[{GROUP}]".encode() in _content(points):
                    packages.setdefault(name.partition("-")[0].lower(), Package(path, complete))
    return [packages[name] for name in sorted(packages)]


def _scripts(folder: str, stamps: Stamps) -> Iterator[Script]:
    stamps.watch(folder)
    for name in _names_in(folder, ".py"):
        if not name.startswith((".", "_")):
            stamps.watch(path := os.path.join(folder, name))
            try:
                yield Script(path, _content(path))
            except OSError as error:
                yield Script(path, b"", str(error.strerror))
            except Unreadable as error:
                yield Script(path, b"", error.cause)


def _may_hold_packages(folder: str) -> bool:
    """A program that embeds us may have its current folder, someone's repository, on the import path."""
    try:
        return os.path.isabs(folder) and (folder.endswith("-packages") or not os.path.samefile(folder, "."))
    except OSError:
        return False


def _names_in(folder: str, *endings: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(endings))
    except OSError:
        return []


def _content(path: str) -> bytes:
    return read_regular(os.path.realpath(path))[0]


def _fail(cause: str) -> None:
    raise ImportError(cause)
