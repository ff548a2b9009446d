"""Programs from conda-forge, with link scripts off. Each recipe gets an environment of its own, and needs no root."""

import contextlib
import os
import platform
import re
import sys
from collections.abc import Mapping

from openskilld.features.install.installer import BuildRunner, Installer, InstallFailed, Job, NotInert, Runner
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe

CHANNEL = "conda-forge"
_WORKER = "openskilld.features.install.conda_worker"


class Conda(Installer):
    name = CHANNEL
    aliases = ("conda", "mamba", "micromamba")
    # A name and versions. `CHANNEL::name` would choose another channel, and these endings name a file.
    package = r"(?!.*\.(conda|bz2|ya?ml|txt|lock|json)$)[a-z0-9_][a-z0-9_.-]*([<>=!~]=?[\w.*,<>=!]+)?"
    keys = ("channel", "channels")
    seconds = 1800

    def refusal(self, recipe: Recipe) -> str:
        if {recipe.options.get(key, CHANNEL) for key in ("channel", "channels")} != {CHANNEL}:
            return f"it asks for a channel other than {CHANNEL}"
        return super().refusal(recipe)

    def mismatch(self, recipe: Recipe) -> str:
        if sys.platform == "linux" and platform.libc_ver()[0] != "glibc":
            return "conda-forge's programs need glibc, which this machine lacks"
        return super().mismatch(recipe)

    def is_inert(self, recipe: Recipe) -> bool:
        return recipe.confined

    def risk(self, recipe: Recipe) -> str:
        return "linking it runs the package's own scripts"

    def commands(self, job: Job) -> list[list[str]]:
        scripts = [] if job.recipe.confined else ["--link-scripts"]
        return [[CHANNEL, *job.recipe.packages, *scripts, "--into", job.prefix]]

    def install(self, job: Job, runner: BuildRunner) -> None:
        from openskilld.features.install.conda_worker import CHANNEL_URL, ROOM

        settings = _user_settings(runner.environment)
        bundle = {"SSL_CERT_FILE": settings["ssl_verify"]} if os.path.isfile(settings["ssl_verify"]) else {}
        channel = f"{settings['channel_alias'].rstrip('/')}/{CHANNEL}"
        runner.environment = {**runner.environment, **bundle, CHANNEL_URL: channel, ROOM: str(runner.room())}
        scripts = "no-scripts" if job.recipe.confined else "scripts"
        try:
            runner.run([sys.executable, "-P", "-m", _WORKER, job.prefix, scripts, *job.recipe.packages])
        except InstallFailed as error:
            if said := re.search(r"(?m)^error: (.+)", error.output):
                raise InstallFailed(error.known_cause or f"{CHANNEL} failed: {said[1]}") from error
            if solved := re.search(r"(?m)^too large: (\d+)", error.output):
                runner.reserve(int(solved[1]))
            raise
        # Those of its dependencies only fill caches, such as of icons, which a command-line tool can do without.
        for name in _names(job.recipe) if job.recipe.confined else ():
            if os.path.exists(f"{job.prefix}/bin/.{name}-post-link.sh"):
                raise NotInert(f"{name} is finished by a script of its own, which runs its code")

    def version(self, job: Job, runner: Runner) -> str:
        files = (file.rsplit("-", 2) for file in os.listdir(f"{job.prefix}/conda-meta") if file.endswith(".json"))
        versions = {name: version for name, version, _build in files}
        return ", ".join(versions[name] for name in _names(job.recipe))


def _names(recipe: Recipe) -> list[str]:
    return [re.split(r"[<>=!~]", package)[0] for package in recipe.packages]


def _user_settings(environment: Mapping[str, str]) -> dict[str, str]:
    """The mirror and certificates that the user has given conda or mamba."""
    import yaml

    settings, home = {"channel_alias": "https://conda.anaconda.org", "ssl_verify": ""}, environment["HOME"]
    for path in ("/etc/conda/.condarc", f"{home}/.config/conda/.condarc", f"{home}/.condarc", f"{home}/.mambarc"):
        try:
            with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
                given = yaml.safe_load(file) or {}
                mirror = (given.get("custom_channels") or {}).get(CHANNEL) or given.get("channel_alias")
                found = {"channel_alias": mirror, "ssl_verify": given.get("ssl_verify")}
                settings |= {key: value for key, value in found.items() if isinstance(value, str)}
        except (OSError, yaml.YAMLError, AttributeError) as error:
            raise InstallFailed(f"{path} cannot be read, and may name the mirror to use") from error
    for key in settings:
        settings[key] = (
            environment.get(f"CONDA_{key.upper()}") or environment.get(f"MAMBA_{key.upper()}") or settings[key]
        )
    return settings


@hookimpl
def register_installers() -> list[Installer]:
    return [Conda()]
