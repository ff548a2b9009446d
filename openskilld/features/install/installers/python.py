"""Python packages (pip, uv and pipx recipes), each in a virtual environment of its own, built by uv from wheels."""

import contextlib
import glob
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from openskilld.features.install.installer import BuildRunner, Installer, InstallFailed, Job, NotInert, Runner
from openskilld.features.install.uv_cache import cached_packages, installed_releases
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe
from openskilld.skill.values import flag

_OURS = sys.version_info.minor
# The Pythons to try, by minor version. The nearest newer one has the most wheels.
_MINORS = (*range(_OURS, _OURS + 3), *range(_OURS - 1, 8, -1))
_UNPACKED = 2.5  # bytes on disk for each byte of wheel; it errs low, and the runner sees the rest arrive
_MOST_BY_URL = 20
_OTHER_PYTHON = r"(?<!Using )Python|no usable wheels|no wheels"  # another version of it might do


class Python(Installer):
    name = "python"
    keys = ("python",)
    # A name, extras and versions. A name that ends like an archive would be taken for a file.
    package = (
        r"(?!.*\.(?i:whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)\b)"
        r"[A-Za-z0-9][\w.-]*(\[[\w., -]+\])?( ?[<>=!~]=?[\w.*+!<>=~, ]+|@\w[\w.]*)?"
    )

    def refusal(self, recipe: Recipe) -> str:
        if not _minors(recipe):
            return "`python` must be a version of Python 3.9 or later, such as 3.12 or >=3.12"
        return super().refusal(recipe)

    def is_inert(self, recipe: Recipe) -> bool:
        return recipe.confined

    def risk(self, recipe: Recipe) -> str:
        return "building from source runs the package's own code"

    def commands(self, job: Job) -> list[list[str]]:
        # By the time that `install` has chosen a Python, it has resolved these packages. Once is enough.
        what = ["--requirements", _lock(job), "--preview-features", "pylock"] if job.program else _requirements(job)
        return [
            [_uv(), "venv", "--quiet", "--clear", "--python", job.program or sys.executable, job.prefix],
            [_uv(), "pip", "install", "--python", job.prefix, *_limits(job), *what],
        ]

    def variables(self, job: Job) -> dict[str, str]:
        settings = {"CACHE_DIR": f"{job.cache}/uv", "LINK_MODE": "hardlink", "PYTHON_DOWNLOADS": "never"}
        settings |= {"COMPILE_BYTECODE": "0", "HTTP_RETRIES": "1", "TLS_CA_STORE": "system,bundled"}
        return {f"UV_{name}": value for name, value in settings.items()}

    def install(self, job: Job, runner: BuildRunner) -> None:
        """It can be called again after a failure, with other packages."""
        from openskilld.features.install.pip_settings import read_pip_settings, uv_variables

        pip = read_pip_settings(runner.environment)
        runner.environment = uv_variables(pip, runner.environment)
        # Being there, this file also keeps uv from looking for settings in the folders above.
        with open(f"{job.scratch}/uv.toml", "w") as file:
            file.write("no-index = true\n" if flag(pip.get("no-index")) or pip.get("no-index") == "1" else "")
        try:
            # With some indexes, resolving fetches whole wheels again, and which ones is not yet known.
            runner.share(list(cached := cached_packages(job.cache)))
            if not job.recipe.library:
                job = _with(job, _newest(job, runner))
            if self._installed_directly(job, runner):
                return
            job, minor = _resolve(job, runner)
            locked = _locked(job)
            releases = {f"{each['name']}-{each.get('version')}" for each in locked}
            runner.share([folder for folder, release in cached.items() if release in releases])
            wheels = (min((wheel.get("size", 0) for wheel in each.get("wheels", [])), default=0) for each in locked)
            runner.reserve(int(_UNPACKED * sum(wheels)))
            super().install(replace(job, program=_interpreter(job, runner, minor)), runner)
        except InstallFailed as error:
            raise _explained(job, error) from error

    def _installed_directly(self, job: Job, runner: BuildRunner) -> bool:
        """With no size to check first, resolving apart is needed only where our own Python turns out not to suit."""
        if runner.room() < sys.maxsize or not job.recipe.confined or _minors(job.recipe)[0] != _OURS:
            return False
        try:
            super().install(job, runner)
        except InstallFailed as error:
            if not re.search(_OTHER_PYTHON, error.output):
                raise
            return False
        return True

    def version(self, job: Job, runner: Runner) -> str:
        versions = dict(release.rsplit("-", 1) for release in installed_releases(glob.escape(job.prefix)))
        names = (re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", each)[0]).lower() for each in job.recipe.packages)
        versions = {name.replace(".", "-"): version for name, version in versions.items()}
        return ", ".join(versions[name] for name in dict.fromkeys(names) if name in versions)


def _uv() -> str:
    from uv import find_uv_bin

    return find_uv_bin()


def _limits(job: Job) -> list[str]:
    """uv also refuses, before fetching it, any dependency that a package gives by URL."""
    return ["--only-binary", ":all:"] if job.recipe.confined else []


def _requirements(job: Job) -> list[str]:
    """uv's own tools are written `name@1.2` and `name@latest`."""
    return [re.sub(r"@(?=\w[\w.]*$)", "==", package.removesuffix("@latest")) for package in job.recipe.packages]


def _with(job: Job, requirements: Sequence[str]) -> Job:
    return replace(job, recipe=replace(job.recipe, packages=(*job.recipe.packages, *requirements)))


def _minors(recipe: Recipe) -> list[int]:
    """Those that the recipe allows, the best first."""
    if not (asked := recipe.options.get("python", "").removeprefix("python")):
        return list(_MINORS)
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        allowed = SpecifierSet(re.sub(r"^(?:==)?(3(?:\.\d+)?)(?:\.\d+)?$", r"==\1.*", asked))
    except InvalidSpecifier:
        return []
    return [minor for minor in _MINORS if f"3.{minor}.{sys.version_info.micro if minor == _OURS else 99}" in allowed]


def _compile(job: Job, minor: int, *options: str) -> list[str]:
    with open(source := f"{job.scratch}/requirements.in", "w", encoding="utf-8") as file:
        file.write("\n".join(_requirements(job)))
    version = ["--python", sys.executable, *(["--python-version", f"3.{minor}"] if minor != _OURS else [])]
    fresh = ["--refresh"] if job.upgrade else []
    return [_uv(), "pip", "compile", source, *version, *_limits(job), *fresh, "--no-header", *options]


def _newest(job: Job, runner: Runner) -> list[str]:
    """Pins a tool's current release where that needs a newer Python, or an early one would be taken in silence."""
    from packaging.version import Version

    forks = runner.ask(_compile(job, _minors(job.recipe)[0], "--universal", "--no-deps", "--no-annotate"))
    releases = re.findall(r"(?m)^([\w.-]+)==(\S+) ; .*python_full_version", forks)
    newest = dict(sorted(releases, key=lambda release: Version(release[1])))
    return [f"{name}=={version}" for name, version in newest.items()]


def _resolve(job: Job, runner: Runner) -> tuple[Job, int]:
    """Finds a Python that the packages suit, and writes what it would take to the lock file."""
    failures: list[InstallFailed] = []
    minors = _minors(job.recipe)
    for _ in range(len(minors) + _MOST_BY_URL):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(_lock(job))
        try:
            runner.run(_compile(job, minors[0], "--quiet", "--output-file", _lock(job)))
        except InstallFailed as error:
            by_url = re.search(r"Consider adding `(\w[^`]* @ [^`]+)`", error.output)
            if by_url and not job.recipe.confined:
                job = _with(job, [by_url[1]])
                continue
            failures.append(error)
            minors = minors[1:]
            if not minors or not re.search(_OTHER_PYTHON, error.output):
                break
        else:
            return job, minors[0]
    raise failures[0] if failures else InstallFailed(f"it has more than {_MOST_BY_URL} dependencies given by URL")


def _lock(job: Job) -> str:
    return f"{job.scratch}/pylock.toml"


def _locked(job: Job) -> list[dict[str, Any]]:
    import tomllib

    with open(_lock(job), "rb") as file:
        return list(tomllib.load(file).get("packages", []))


def _interpreter(job: Job, runner: BuildRunner, minor: int) -> str:
    if minor == _OURS:
        return sys.executable
    # Asked where it is, because a version manager's shim is on PATH whether or not it leads anywhere.
    found = job.which(f"python3.{minor}")
    real = runner.ask([found, "-I", "-c", "import sys; print(sys.executable)"]) if found else ""
    return real if os.path.isfile(real) else f"{runner.runtime('python', f'==3.{minor}.*')}/bin/python3"


def _explained(job: Job, error: InstallFailed) -> InstallFailed:
    if error.known_cause or not error.output:
        return error
    if job.recipe.confined and "was included as a URL dependency" in error.output:
        return NotInert("it has a dependency from outside the package index, which may run its own code")
    if job.recipe.confined and (source := re.search(r"Wheels are required for `([^`]+)`", error.output)):
        return NotInert(f"{source[1]} has no wheel for this machine, and building it runs its own code", error.output)
    said = re.findall(r"(?m)^\s*(?:error|cause): (.+)", error.output)
    cause = said[-1].removeprefix("Because ").partition(", we can conclude")[0].rstrip(".") if said else ""
    return InstallFailed(f"uv failed: {cause}", error.output) if cause else error


@hookimpl
def register_installers() -> list[Installer]:
    return [Python()]
