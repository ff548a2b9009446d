"""What one Python installation holds, read from its folders. Every path is watched before it is looked at."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from openskilld.plugin import Machine

_VERSIONED = re.compile(r"python((3\.\d+)t?)")
_METADATA = re.compile(r"([^-]+)(?:-([^-]+).*)?\.(?:dist|egg)-info")
_SHIM_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Python:
    executable: str
    version: str  # such as 3.11
    folders: dict[Path, list[str]]  # the import path, with the names in each folder
    packages: dict[str, str]  # versions by canonical name; empty where a package gives none
    watch: Callable[[str], None]

    @classmethod
    def find(cls, machine: Machine) -> "Python | str":
        """The caller's Python, or why there is none."""
        executable = machine.which("python3") or machine.which("python")
        if not executable:
            return "needs python3 on PATH"
        layout = _layout(Path(executable), machine) or _layout(_behind_shim(Path(executable), machine), machine)
        if not layout:
            return f"cannot tell which Python {executable} starts"
        version, sites = layout
        folders = {folder: _names(folder, machine.watch) for site in sites for folder in _with_pth(site, machine)}
        found = [match for names in folders.values() for name in names if (match := _METADATA.fullmatch(name))]
        packages = {str(canonicalize_name(match[1])): match[2] or "" for match in reversed(found)}
        return cls(executable, version, folders, packages, machine.watch)

    def is_one_of(self, versions: SpecifierSet) -> bool:
        return any(versions.contains(f"{self.version}.{micro}") for micro in range(50))

    def meets(self, requirement: Requirement) -> bool:
        facts = {"python_version": self.version, "python_full_version": f"{self.version}.0"}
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


def _layout(executable: Path | None, machine: Machine) -> tuple[str, list[Path]] | None:
    """The version and the site folders, as CPython and Debian lay them out."""
    if executable is None:
        return None
    own_prefix, real = executable.parent.parent, executable.resolve()
    settings = dict(re.findall(r"^([\w-]+) *= *(.*?) *$", _text(own_prefix / "pyvenv.cfg", machine), re.MULTILINE))
    named = _VERSIONED.fullmatch(real.name)
    named = named or _VERSIONED.match(f"python{settings.get('version') or settings.get('version_info')}")
    if not named:
        return None
    library = f"python{named[1]}"
    sites = [own_prefix / "lib" / library / "site-packages"] if settings else []
    if not settings or settings.get("include-system-site-packages", "").lower() == "true":
        base = Path(settings["home"]).resolve().parent if "home" in settings else real.parent.parent
        sites += [Path(machine.places.home, ".local/lib", library, "site-packages")]
        sites += [base / "local/lib" / library / name for name in ("dist-packages", "site-packages")]
        sites += [base / "lib/python3/dist-packages", *(base / n / library / "site-packages" for n in ("lib", "lib64"))]
    return named[2], sites


def _behind_shim(shim: Path, machine: Machine) -> Path | None:
    """A request chooses its own PATH, so only what is also on the login PATH may be run."""
    if str(shim.parent) not in machine.login_path:
        return None
    home = machine.places.home
    for choice in (f"{shim.parent.parent}/version", f"{home}/.tool-versions", f"{home}/.config/mise/config.toml"):
        machine.watch(choice)
    try:
        output = subprocess.check_output(
            [shim, "-I", "-S", "-c", "import sys; print(sys.executable)"],
            cwd="/",
            env={"PATH": os.pathsep.join(machine.login_path), "HOME": home},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_SHIM_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    machine.watch(target := os.fsdecode(output).strip())
    return Path(target)


def _with_pth(site: Path, machine: Machine) -> Iterator[Path]:
    yield site
    for name in _names(site, machine.watch):
        lines = _text(site / name, machine).splitlines() if name.endswith(".pth") else ()
        yield from (site / line.rstrip() for line in lines if line.strip() and not re.match(r"#|import\s", line))


def _names(folder: Path, watch: Callable[[str], None]) -> list[str]:
    watch(str(folder))
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _text(file: Path, machine: Machine) -> str:
    machine.watch(str(file))
    return file.read_text("utf-8", errors="replace") if file.is_file() else ""
