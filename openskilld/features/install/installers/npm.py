"""npm packages, with scripts off and only registry dependencies."""

import json
import os
import re
from typing import Any

from openskilld.features.install.installer import BuildRunner, Installer, InstallFailed, Job, NotInert, Runner
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe

_OUTSIDE = "it has a dependency from outside the registry, which may run its own code"
_PUBLIC_REGISTRIES = ("https://registry.npmjs.org/", "https://registry.yarnpkg.com/")


class Npm(Installer):
    name = "npm"
    program = "npm"
    # npm takes a name or a version that ends like an archive, or a version that begins with a dot, for a file.
    package = r"(?!.*\.(?i:tgz|tar|tar.gz)$)(@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*(@[\w^~<>=*][\w.^~<>=*+-]*)?"
    bin_folder = "node_modules/.bin"

    def is_inert(self, recipe: Recipe) -> bool:
        return recipe.confined

    def commands(self, job: Job) -> list[list[str]]:
        limits = ["--ignore-scripts"] if job.recipe.confined else []
        return [[job.program, "install", "--prefix", job.prefix, *limits, *job.recipe.packages]]

    def variables(self, job: Job) -> dict[str, str]:
        settings = {"cache": job.scratch, "package_lock": "true", "omit_lockfile_registry_resolved": "true"}
        settings |= dict.fromkeys(("global", "audit", "fund", "update_notifier"), "false")
        if job.recipe.confined:
            settings |= dict.fromkeys(("allow_git", "allow_remote", "allow_file", "allow_directory"), "none")
            # Releases that lack those four run a git dependency's `prepare` script even with scripts off.
            settings |= dict.fromkeys(("git", "script_shell"), "false")
        return {f"npm_config_{name}": value for name, value in settings.items()}

    def install(self, job: Job, runner: BuildRunner) -> None:
        try:
            super().install(job, runner)
        except InstallFailed as error:
            if job.recipe.confined and re.search(r"EALLOW|command false\b", error.output):
                raise NotInert(_OUTSIDE) from error
            raise
        if job.recipe.confined:
            self._check_origins(job, runner)
        # The tools begin `#!/usr/bin/env node`, and an agent's PATH may lack what the login PATH has.
        link = os.path.join(job.prefix, self.bin_folder, "node")
        if (node := job.which("node")) and os.path.isdir(os.path.dirname(link)) and not os.path.lexists(link):
            os.symlink(node, link)

    def version(self, job: Job, runner: Runner) -> str:
        locked = _locked(job.prefix)
        names = locked.get("", {}).get("dependencies", ())
        return ", ".join(locked[f"node_modules/{name}"]["version"] for name in names)

    def _check_origins(self, job: Job, runner: Runner) -> None:
        for path, package in _locked(job.prefix).items():
            # Our lock file gives no address for what came from a registry, but a package's own can redirect that.
            pinned = _locked(os.path.join(job.prefix, path), "npm-shrinkwrap.json").values()
            addresses = [str(each["resolved"]) for each in pinned if each.get("resolved")]
            if "resolved" in package or not all(address.startswith(_PUBLIC_REGISTRIES) for address in addresses):
                raise NotInert(_OUTSIDE)
            if package.get("hasInstallScript"):
                runner.log(f"Skipped the install script of {path}; a recipe with `build: true` would run it.")


def _locked(folder: str, name: str = "package-lock.json") -> dict[str, dict[str, Any]]:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return dict(json.load(file).get("packages", {}))
    except FileNotFoundError:
        return {}


@hookimpl
def register_installers() -> list[Installer]:
    return [Npm()]
