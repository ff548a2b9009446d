"""Finds plugins on disk: installed packages with an entry point, then single files in the config folder."""

import contextlib
import importlib
import os
import sys
import types
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from openskilld.base.errors import Unreadable
from openskilld.base.stamps import Disk

GROUP = "openskilld"

Loader = tuple[str, str, Callable[[], object]]  # a plugin's name and origin, and how to get its module
_GATE = b"check_skill"


class Package(Struct, frozen=True):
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

    def may_have_gate(self) -> bool:
        """As far as its text tells. An editable install lists none of its own modules."""
        from importlib.metadata import Distribution

        with contextlib.suppress(Exception):
            files = Distribution.at(self.metadata_folder).files or ()
            modules = [file for file in files if file.suffix == ".py"]
            is_whole = modules and not any(file.suffix in (".pth", ".so") for file in files)
            return not is_whole or any(_GATE in file.read_binary() for file in modules)
        return True


class Script(Struct, frozen=True):
    path: str
    source: bytes
    problem: str = ""

    @property
    def name(self) -> str:
        return os.path.basename(self.path).removesuffix(".py")

    def loaders(self) -> Iterator[Loader]:
        yield self.name, self.path, partial(_fail, self.problem) if self.problem else self._run

    def may_have_gate(self) -> bool:
        return bool(self.problem) or _GATE in self.source

    def _run(self) -> types.ModuleType:
        # Not through the import system, whose bytecode cache misses a same-size edit within one second.
        module = types.ModuleType(f"openskilld_plugin_{self.name}")
        # Standard output may be carrying the block, a hook's JSON or MCP.
        vars(module).update(__file__=self.path, print=partial(print, file=sys.stderr))
        sys.modules[module.__name__] = module
        exec(compile(self.source, self.path, "exec"), vars(module))
        return module


PluginFiles = tuple[Package | Script, ...]


def read_plugin_files(folder: str, disk: Disk) -> PluginFiles:
    """Equal for as long as the plugins are the same. Nothing is run."""
    return (*_packages(disk), *_scripts(folder, disk))


def _packages(disk: Disk) -> list[Package]:
    packages: dict[str, Package] = {}
    settled = Disk()  # for what changes only along with a stamped folder, and would cost every request a `stat`
    for folder in filter(_may_hold_packages, sys.path):
        for name in (disk if folder.endswith("-packages") else settled).names(folder):
            if name.endswith((".dist-info", ".egg-info")):
                if not (complete := os.path.exists(f"{folder}/{name}/RECORD")):
                    disk.watch(f"{folder}/{name}")
                points = f"{folder}/{name}/entry_points.txt"
                with contextlib.suppress(OSError, Unreadable):
                    if os.path.exists(points) and f"[{GROUP}]".encode() in settled.read(points):
                        packages.setdefault(name.partition("-")[0].lower(), Package(f"{folder}/{name}", complete))
    return [packages[name] for name in sorted(packages)]


def _scripts(folder: str, disk: Disk) -> Iterator[Script]:
    for name in disk.names(folder):
        if name.endswith(".py") and not name.startswith((".", "_")):
            path = os.path.join(folder, name)
            try:
                yield Script(path, disk.read(path))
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


def _fail(cause: str) -> None:
    raise ImportError(cause)
