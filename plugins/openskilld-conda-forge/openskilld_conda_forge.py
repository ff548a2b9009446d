"""Installs from conda-forge with micromamba: one environment a recipe, and no root."""

import os
import re

from openskilld.plugin import Installer, Job, Recipe, Runner, hookimpl

CHANNEL = "conda-forge"


class CondaForge(Installer):
    """Not inert, because a conda package may bring a script that runs when it is linked."""

    name = CHANNEL
    aliases = ("conda", "mamba", "micromamba")
    program = "micromamba"
    # A name and versions. `CHANNEL::name` would choose another channel, and these endings name a file.
    package = r"(?!.*\.(conda|bz2|ya?ml|txt|lock|json)$)[a-z0-9_][a-z0-9_.-]*([<>=!~]=?[\w.*,<>=!]+)?"
    seconds = 1800

    def refusal(self, recipe: Recipe) -> str:
        if {recipe.options.get(key, CHANNEL) for key in ("channel", "channels")} != {CHANNEL}:
            return f"it asks for a channel other than {CHANNEL}"
        return super().refusal(recipe)

    def commands(self, job: Job) -> list[list[str]]:
        places = ["--prefix", job.prefix, "--root-prefix", job.scratch]
        channel = ["--override-channels", "--channel", CHANNEL]
        return [[job.program, "create", "--yes", *places, *channel, *job.recipe.packages]]

    def variables(self, job: Job) -> dict[str, str]:
        # Soft links, which a .condarc may ask for, would point into the scratch folder.
        return {"XDG_CACHE_HOME": job.scratch, "CONDA_PKGS_DIRS": job.scratch, "MAMBA_ALWAYS_SOFTLINK": "false"}

    def version(self, job: Job, runner: Runner) -> str:
        wanted, versions = [re.split(r"[<>=!~]", package)[0] for package in job.recipe.packages], {}
        for file in os.listdir(f"{job.prefix}/conda-meta"):
            if file.endswith(".json"):
                name, version, _build = file.rsplit("-", 2)
                versions[name] = version
        return ", ".join(versions[name] for name in wanted)


@hookimpl
def register_installers() -> list[Installer]:
    return [CondaForge()]
