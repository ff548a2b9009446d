"""Go programs, built without cgo, which runs none of a module's code. A missing or old Go is fetched."""

import os
import re

from msgspec.structs import replace

from openskilld.features.install.installer import BuildRunner, Installer, InstallFailed, Job, Runner
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe

# Go says this plainly since 1.21. Earlier releases trip over what they do not know.
_NEEDS_VERSION = r"(?:requires go >= |module requires Go |invalid go version ')(1\.\d+(?:\.\d+)?)"
_TOO_OLD = r"unknown directive: |is not in (?:GOROOT|std)"
_ANY_RECENT = "1.24"


class Go(Installer):
    name = "go"
    program = "go"
    fetches_program = True
    keys = ()
    package = r"([a-z0-9-]+\.)+[a-z]{2,}(/\w[\w.~+-]*)*(@\w[\w.+-]*)?"

    def refusal(self, recipe: Recipe) -> str:
        return super().refusal(recipe) if recipe.packages else "it names no `module`"

    def is_inert(self, recipe: Recipe) -> bool:
        return recipe.confined

    def commands(self, job: Job) -> list[list[str]]:
        modules = (name if "@" in name else f"{name}@latest" for name in job.recipe.packages)
        return [[job.program or self.program, "install", module] for module in modules]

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

    def install(self, job: Job, runner: BuildRunner) -> None:
        tried, least = set(), "" if job.program else _ANY_RECENT
        while True:
            if least:
                tried.add(least)
                job = replace(job, program=f"{runner.runtime('go', f'>={least}')}/bin/go")
                runner.environment = {name: value for name, value in runner.environment.items() if name != "GOROOT"}
            try:
                super().install(job, runner)
                break
            except InstallFailed as error:
                if not (least := _go_needed(error.output)) or least in tried:
                    raise _explained(error) from error
        os.symlink(job.program, f"{job.scratch}/go")  # `version` asks the Go that built it

    def version(self, job: Job, runner: Runner) -> str:
        stamped = runner.ask([os.path.realpath(f"{job.scratch}/go"), "version", "-m", f"{job.prefix}/bin"])
        return ", ".join(dict.fromkeys(re.findall(r"^\s*mod\s+\S+\s+(\S+)", stamped, re.MULTILINE)))


def _go_needed(output: str) -> str:
    if named := re.findall(_NEEDS_VERSION, output):
        return str(max(named, key=lambda version: tuple(map(int, version.split(".")))))
    return _ANY_RECENT if re.search(_TOO_OLD, output) else ""


def _explained(error: InstallFailed) -> InstallFailed:
    said = [line.strip() for line in error.output.splitlines() if not line.startswith(("go: downloading", "#"))]
    return error if error.known_cause or not said else InstallFailed(f"go failed: {said[0].removeprefix('go: ')}")


@hookimpl
def register_installers() -> list[Installer]:
    return [Go()]
