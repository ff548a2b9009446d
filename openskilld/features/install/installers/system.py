"""Package managers that install onto the user's PATH: Homebrew, apt and dnf."""

import re
from collections.abc import Sequence

from openskilld.features.install.installer import BuildRunner, Installer, InstallFailed, Job, Runner
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe


class Brew(Installer):
    name = "brew"
    program = "brew"
    keys = ("tap", "cask")
    package = r"(?!.*\.(rb|json|gz)$)(\w[\w-]*/\w[\w-]*/)?[A-Za-z0-9][\w.+@-]*"
    private = False
    seconds = 1800

    def refusal(self, recipe: Recipe) -> str:
        if not re.fullmatch(r"(\w[\w-]*/\w[\w-]*)?", recipe.options.get("tap", ""), re.ASCII):
            return "`tap` must be OWNER/NAME"
        return super().refusal(recipe)

    def commands(self, job: Job) -> list[list[str]]:
        tap, cask = job.recipe.options.get("tap"), ["--cask"] if "cask" in job.recipe.options else []
        names = [f"{tap}/{name}" if tap and "/" not in name else name for name in job.recipe.packages]
        return [[job.program, "install", *cask, *names]]

    def version(self, job: Job, runner: Runner) -> str:
        listed = runner.ask([job.program, "list", "--versions", *job.recipe.packages])
        return ", ".join(line.split()[-1] for line in listed.splitlines())

    def removal(self, packages: Sequence[str]) -> list[str]:
        return ["brew", "uninstall", *packages]


class Apt(Installer):
    name = "apt"
    program = "apt-get"
    keys = ()
    package = r"[a-z0-9][a-z0-9.+-]*[a-z0-9+]"  # a final `-` would ask for removal
    private = False
    needs_root = True
    seconds = 1800

    def commands(self, job: Job) -> list[list[str]]:
        # Without the option, apt takes an unknown name with `.` or `+` in it for a regular expression.
        exact = ["--no-remove", "-o", "APT::Cmd::Pattern-Only=true"]
        # Always: images ship with no lists, or only some, and old ones name files that the mirrors have dropped.
        refresh = [job.program, "update", "-o", "APT::Update::Error-Mode=any"]
        return [refresh, [job.program, "install", "-y", *exact, *job.recipe.packages]]

    def install(self, job: Job, runner: BuildRunner) -> None:
        (refresh, install), earlier = self.commands(job), ""
        try:
            runner.run(refresh)
        except InstallFailed as error:
            earlier = error.known_cause  # one dead source fails it, though the others may have the package
        try:
            runner.run(install)
        except InstallFailed as error:
            said = re.search(r"(?m)^E: (.+)", error.output)
            cause = f"apt failed: {said[1].rstrip('.')}" if said else str(error)
            raise InstallFailed(error.known_cause or (f"{cause}, and {earlier}" if earlier else cause)) from error

    def variables(self, job: Job) -> dict[str, str]:
        return {"DEBIAN_FRONTEND": "noninteractive"}

    def version(self, job: Job, runner: Runner) -> str:
        return ", ".join(runner.ask(["dpkg-query", "--show", "-f", r"${Version}\n", *job.recipe.packages]).split())

    def removal(self, packages: Sequence[str]) -> list[str]:
        return ["dpkg", "--remove", *packages]  # refuses where apt-get would take other packages along


class Dnf(Installer):
    name = "dnf"
    program = "dnf"
    keys = ()
    package = r"(?!.*\.rpm$)[A-Za-z0-9][\w.+-]*"
    private = False
    needs_root = True
    seconds = 1800

    def commands(self, job: Job) -> list[list[str]]:
        return [[job.program, "install", "-y", *job.recipe.packages]]

    def version(self, job: Job, runner: Runner) -> str:
        return ", ".join(runner.ask(["rpm", "--query", "--queryformat", r"%{VERSION}\n", *job.recipe.packages]).split())

    def removal(self, packages: Sequence[str]) -> list[str]:
        return ["rpm", "--erase", *packages]


@hookimpl
def register_installers() -> list[Installer]:
    return [Brew(), Apt(), Dnf()]
