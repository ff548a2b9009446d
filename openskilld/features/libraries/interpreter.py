"""What one Python installation holds, read from its folders. Every path is watched before it is looked at."""

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from openskilld.pipeline.machine import Machine

_VERSIONED = re.compile(r"python((3\.\d+)t?)")
_METADATA = re.compile(r"([^-]+)(?:-([^-]+).*)?\.(?:dist|egg)-info")
_SHIM_SECONDS = 5

Watch = Callable[[str], None]


class Interpreter(Struct, frozen=True):
    executable: str
    version: str  # such as 3.11
    folders: dict[Path, list[str]]  # the import path, with the names in each folder
    packages: dict[str, str]  # versions by canonical name; empty where a package gives none
    watch: Watch

    @classmethod
    def find(cls, machine: Machine, executable: str = "") -> Interpreter | str:
        """The caller's Python unless another is named, or why there is none."""
        watch = machine.watch
        if not (executable := executable or machine.which("python3") or machine.which("python") or ""):
            return "needs python3 on PATH"
        home, path = machine.places.home, Path(executable)
        if not (layout := _layout(path, home, watch) or _layout(_behind_shim(path, machine, watch), home, watch)):
            return f"cannot tell which Python {executable} starts"
        version, sites = layout
        folders = {folder: _names(folder, watch) for site in sites for folder in _with_pth(site, watch)}
        found = [match for names in folders.values() for name in names if (match := _METADATA.fullmatch(name))]
        packages = {str(canonicalize_name(match[1])): match[2] or "" for match in reversed(found)}
        return cls(executable, version, folders, packages, watch)

    def is_one_of(self, versions: SpecifierSet) -> bool:
        return any(versions.contains(f"{self.version}.{micro}") for micro in range(50))

    def meets(self, requirement: Requirement) -> bool:
        facts = {"python_version": self.version, "python_full_version": f"{self.version}.0"}
        with contextlib.suppress(ValueError, KeyError):  # a marker that means nothing
            if requirement.marker and not requirement.marker.evaluate(facts):
                return True
        version = self.packages.get(canonicalize_name(requirement.name))
        return version is not None and (not version or requirement.specifier.contains(version, prereleases=True))

    def has_module(self, dotted: str) -> bool:
        parts = dotted.split(".")
        if not all(part.isidentifier() for part in parts):
            return False
        return parts[0] in sys.stdlib_module_names or any(self._holds(*each, parts) for each in self.folders.items())

    def _holds(self, folder: Path, names: list[str], parts: list[str]) -> bool:
        first, *rest = parts
        if first in names:
            return not rest or self._holds(folder / first, _names(folder / first, self.watch), rest)
        return not rest and any(name.startswith(f"{first}.") and name.endswith((".py", ".so")) for name in names)


def _layout(executable: Path | None, home: str, watch: Watch) -> tuple[str, list[Path]] | None:
    """The version and the site folders, as CPython and Debian lay them out."""
    if executable is None:
        return None
    own_prefix, real = executable.parent.parent, Path(os.path.realpath(executable))
    settings = dict(re.findall(r"^([\w-]+) *= *(.*?) *$", _text(own_prefix / "pyvenv.cfg", watch), re.MULTILINE))
    named = _VERSIONED.fullmatch(real.name)
    named = named or _VERSIONED.match(f"python{settings.get('version') or settings.get('version_info')}")
    if not named:
        return None
    library = f"python{named[1]}"
    sites = [own_prefix / "lib" / library / "site-packages"] if settings else []
    if not settings or settings.get("include-system-site-packages", "").lower() == "true":
        base = Path(settings["home"]).resolve().parent if "home" in settings else real.parent.parent
        sites += [Path(home, ".local/lib", library, "site-packages")]
        sites += [base / "local/lib" / library / name for name in ("dist-packages", "site-packages")]
        sites += [base / "lib/python3/dist-packages", *(base / n / library / "site-packages" for n in ("lib", "lib64"))]
    return named[2], sites


def _behind_shim(shim: Path, machine: Machine, watch: Watch) -> Path | None:
    """A request chooses its own PATH, so only what is also on the login PATH may be run."""
    if str(shim.parent) not in machine.login_path:
        return None
    home = machine.places.home
    for choice in (f"{shim.parent.parent}/version", f"{home}/.tool-versions", f"{home}/.config/mise/config.toml"):
        watch(choice)
    try:
        output = subprocess.check_output(
            [shim, "-I", "-S", "-c", "import sys; print(sys.executable)"],
            cwd="/",
            env={"PATH": os.pathsep.join(machine.login_path), "HOME": home},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_SHIM_SECONDS,
        )
    except OSError, subprocess.SubprocessError:
        return None
    watch(target := os.fsdecode(output).strip())
    return Path(target)


def _with_pth(site: Path, watch: Watch) -> Iterator[Path]:
    yield site
    for name in _names(site, watch):
        lines = _text(site / name, watch).splitlines() if name.endswith(".pth") else ()
        yield from (site / line.rstrip() for line in lines if line.strip() and not re.match(r"#|import\s", line))


def _names(folder: Path, watch: Watch) -> list[str]:
    watch(str(folder))
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _text(file: Path, watch: Watch) -> str:
    watch(str(file))
    try:
        return file.read_text("utf-8", errors="replace") if file.is_file() else ""
    except OSError:
        return ""
