"""Rust crates. Their build scripts and macros run at install time, so they always wait for approval."""

import json

from openskilld.features.install.installer import Installer, Job, Runner
from openskilld.hooks.specs import hookimpl


class Cargo(Installer):
    name = "cargo"
    program = "cargo"
    package = r"[A-Za-z0-9][\w-]*(@[\d^~=][\w.+-]*)?"
    keys = ("locked",)
    seconds = 1800

    def commands(self, job: Job) -> list[list[str]]:
        return [[job.program, "install", "--locked", "--root", job.prefix, *job.recipe.packages]]

    def version(self, job: Job, runner: Runner) -> str:
        with open(f"{job.prefix}/.crates2.json", "rb") as file:
            return ", ".join(crate.split()[1] for crate in json.load(file)["installs"])


@hookimpl
def register_installers() -> list[Installer]:
    return [Cargo()]
