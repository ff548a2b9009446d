"""Python packages (pip, uv and pipx recipes), each in a virtual environment of its own, from wheels only."""

import glob
import importlib.util
import os
import re
import sys

from openskilld.features.install import confined_pip
from openskilld.features.install.installer import Installer, InstallFailed, Job, NotInert, Runner
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe

_BY_URL = "it has a dependency from outside the package index, which may run its own code"


class Python(Installer):
    name = "python"
    # A name, extras and versions. pip takes a name that ends like an archive for a file.
    package = (
        r"(?!.*\.(?i:whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma)\b)"
        r"[A-Za-z0-9][\w.-]*(\[[\w., -]+\])?( ?[<>=!~]=?[\w.*+!<>=~, ]+|@\w[\w.]*)?"
    )

    def is_inert(self, recipe: Recipe) -> bool:
        return recipe.confined

    def risk(self, recipe: Recipe) -> str:
        return "building from source runs the package's own code"

    def commands(self, job: Job) -> list[list[str]]:
        python, requirements = f"{job.prefix}/bin/python", list(map(_requirement, job.recipe.packages))
        if job.recipe.confined:
            pip = [python, "-I", confined_pip.__file__, _folder_of_pip(), "install", "--only-binary", ":all:"]
        else:
            pip = [sys.executable, "-I", "-m", "pip", "--python", python, "install"]
        return [[sys.executable, "-I", "-m", "venv", "--without-pip", job.prefix], [*pip, *requirements]]

    def variables(self, job: Job) -> dict[str, str]:
        switches = ("NO_CACHE_DIR", "NO_INPUT", "DISABLE_PIP_VERSION_CHECK")
        settings = dict.fromkeys(switches, "1") | dict.fromkeys(("USER", "COMPILE", "WARN_SCRIPT_LOCATION"), "0")
        return {f"PIP_{name}": value for name, value in (settings | {"LOG": f"{job.scratch}/pip.log"}).items()}

    def install(self, job: Job, runner: Runner) -> None:
        if index := runner.environment.get("UV_DEFAULT_INDEX") or runner.environment.get("UV_INDEX_URL"):
            runner.environment = {"PIP_INDEX_URL": index, **runner.environment}
        try:
            super().install(job, runner)
        except InstallFailed as error:
            if job.recipe.confined and (cause := _needs_build(job, error.output)):
                raise NotInert(cause) from error
            if said := re.findall(r"^ERROR: (.+)", error.output, re.MULTILINE):
                raise InstallFailed(f"pip failed: {said[-1].rstrip('.')}") from error
            raise
        if job.recipe.confined and _in_site_packages(job, "*.dist-info/direct_url.json"):
            raise NotInert(_BY_URL)

    def version(self, job: Job, runner: Runner) -> str:
        requested = (os.path.dirname(path) for path in _in_site_packages(job, "*.dist-info/REQUESTED"))
        return ", ".join(folder.removesuffix(".dist-info").rpartition("-")[2] for folder in requested)


def _requirement(package: str) -> str:
    """uv writes `name@1.2` and `name@latest`."""
    return package.removesuffix("@latest").replace("@", "==")


def _folder_of_pip() -> str:
    spec = importlib.util.find_spec("pip")
    if spec is None or spec.origin is None:
        raise InstallFailed("pip is missing beside openskilld; install openskilld again")
    return os.path.dirname(os.path.dirname(spec.origin))


def _in_site_packages(job: Job, pattern: str) -> list[str]:
    return sorted(glob.glob(f"{glob.escape(job.prefix)}/lib/*/site-packages/{pattern}"))


def _needs_build(job: Job, output: str) -> str:
    """pip fails in the same words for a package with no wheel and for a network that is down; its log tells."""
    if confined_pip.REFUSAL in output:
        return _BY_URL
    if unmatched := re.search(r"No matching distribution found for ([\w.-]+)", output):
        name = re.sub(r"[-_.]+", "[-_.]+", unmatched[1])
        with open(f"{job.scratch}/pip.log", encoding="utf-8", errors="replace") as log:
            if re.search(rf"No sources permitted for {name}:", log.read(), re.IGNORECASE):
                return f"{unmatched[1]} has no wheel for this machine, and building it runs its own code"
    return ""


@hookimpl
def register_installers() -> list[Installer]:
    return [Python()]
