"""Go programs, built by the local toolchain without cgo, which runs none of a module's code."""

import os
import re

from openskilld.features.install.installer import Installer, Job, Runner
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe


class Go(Installer):
    name = "go"
    program = "go"
    package = r"([a-z0-9-]+\.)+[a-z]{2,}(/\w[\w.~+-]*)*(@\w[\w.+-]*)?"

    def refusal(self, recipe: Recipe) -> str:
        return super().refusal(recipe) if recipe.packages else "it names no `module`"

    def is_inert(self, recipe: Recipe) -> bool:
        return recipe.confined

    def commands(self, job: Job) -> list[list[str]]:
        return [[job.program, "install", name if "@" in name else f"{name}@latest"] for name in job.recipe.packages]

    def variables(self, job: Job) -> dict[str, str]:
        return {
            "GOBIN": f"{job.prefix}/bin",
            "GOPATH": job.scratch,
            "GOMODCACHE": f"{job.scratch}/modules",
            "GOCACHE": f"{job.scratch}/cache",
            "GOFLAGS": "-modcacherw",  # or the scratch folder could not be deleted
            "GO111MODULE": "on",
            **({"GOTOOLCHAIN": "local", "CGO_ENABLED": "0"} if job.recipe.confined else {}),
        }

    def version(self, job: Job, runner: Runner) -> str:
        stamped = runner.ask([job.program, "version", "-m", os.path.join(job.prefix, "bin")])
        return ", ".join(dict.fromkeys(re.findall(r"^\s*mod\s+\S+\s+(\S+)", stamped, re.MULTILINE)))


@hookimpl
def register_installers() -> list[Installer]:
    return [Go()]
