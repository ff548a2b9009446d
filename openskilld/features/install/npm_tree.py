"""Reads what npm has installed, to tell where it came from and whether it is whole."""

import glob
import json
import os
import re
from collections.abc import Iterator
from typing import Any

_PUBLIC_REGISTRIES = ("https://registry.npmjs.org/", "https://registry.yarnpkg.com/")
# Widely used packages whose script only prints, reports, or checks a build that comes in a package of its own.
_WHOLE_WITHOUT_SCRIPT = frozenset(
    """@biomejs/biome @firebase/util @google/genai @nestjs/core @parcel/watcher @scarf/scarf @swc/core aws-sdk core-js
    core-js-pure es5-ext esbuild msgpackr-extract msw protobufjs ssh2 unrs-resolver workerd yarn""".split()  # noqa: SIM905
)
_BUILDS_NOTHING = re.compile(r"(echo|printf|true|exit|touch|husky|opencollective(-postinstall)?)( [^;&|<>`$\n]*)?")


def locked_packages(folder: str, name: str = "package-lock.json") -> dict[str, dict[str, Any]]:
    """By path below `folder`."""
    return dict(_read(os.path.join(folder, name)).get("packages", {}))


def is_all_from_registry(prefix: str) -> bool:
    for path, package in locked_packages(prefix).items():
        # Our lock file gives no address for what came from a registry, but a package's own can redirect that.
        pinned = locked_packages(os.path.join(prefix, path), "npm-shrinkwrap.json").values()
        addresses = [str(each["resolved"]) for each in pinned if each.get("resolved")]
        if "resolved" in package or not all(address.startswith(_PUBLIC_REGISTRIES) for address in addresses):
            return False
    return True


def unfinished_packages(prefix: str, addons_only: bool) -> Iterator[str]:
    """Those that may not work, because their install script was skipped. An addon has native code to build."""
    for path, package in locked_packages(prefix).items():
        folder, name = os.path.join(prefix, path), package.get("name") or path.rpartition("node_modules/")[2]
        if not path or package.get("optional") or name in _WHOLE_WITHOUT_SCRIPT:
            continue
        scripts = _read(f"{folder}/package.json").get("scripts") or {}
        commands = [scripts[stage] for stage in ("preinstall", "install", "postinstall") if scripts.get(stage)]
        if (commands or package.get("hasInstallScript")) and os.path.exists(f"{folder}/binding.gyp"):
            # Some come built, in themselves or in a package for each platform.
            places = [folder, *(f"{prefix}/node_modules/{each}" for each in package.get("optionalDependencies", ()))]
            if not any(glob.glob(f"{glob.escape(place)}/**/*.node", recursive=True) for place in places):
                yield name
        elif not addons_only and not all(_is_idle(str(command), folder, prefix) for command in commands):
            yield name


def _is_idle(command: str, folder: str, prefix: str) -> bool:
    if os.path.basename(folder) == "sharp":  # since 0.33 its library comes in a package of its own
        return os.path.isdir(f"{prefix}/node_modules/@img")
    return all(_BUILDS_NOTHING.fullmatch(part.strip()) for part in re.split(r"&&|\|\|", command))


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except FileNotFoundError:
        return {}
