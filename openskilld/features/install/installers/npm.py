"""npm packages, with scripts off and only registry dependencies. A missing or old Node is fetched."""

import contextlib
import os
import re
import shlex
import shutil
from collections.abc import Mapping

from msgspec.structs import replace

from openskilld.base.text import some_of
from openskilld.features.install.installer import BuildRunner, Installer, InstallFailed, Job, NotInert, Runner
from openskilld.features.install.npm_tree import is_all_from_registry, locked_packages, unfinished_packages
from openskilld.hooks.specs import hookimpl
from openskilld.skill.recipe import Recipe

_OUTSIDE = "it has a dependency from outside the registry, which may run its own code"
_ANY_RECENT = (22, 0)


class Npm(Installer):
    name = "npm"
    program = "npm"
    fetches_program = True
    # npm takes a name or a version that ends like an archive, or a version that begins with a dot, for a file.
    package = r"(?!.*\.(?i:tgz|tar|tar.gz)$)(@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*(@[\w^~<>=*][\w.^~<>=*+-]*)?"
    keys = ("node",)
    bin_folder = "node_modules/.bin"

    def is_inert(self, recipe: Recipe) -> bool:
        return recipe.confined

    def commands(self, job: Job) -> list[list[str]]:
        scripts = "--ignore-scripts" if job.recipe.confined else "--ignore-scripts=false"
        # Given a bare name, npm passes over the current release in silence if that needs a newer Node.
        names = [name if "@" in name[1:] or job.recipe.library else f"{name}@latest" for name in job.recipe.packages]
        return [[job.program or self.program, "install", "--prefix", job.prefix, scripts, *names]]

    def variables(self, job: Job) -> dict[str, str]:
        settings = {"cache": job.scratch, "package_lock": "true", "omit_lockfile_registry_resolved": "true"}
        settings |= dict.fromkeys(("global", "audit", "fund", "update_notifier"), "false")
        settings |= {"fetch_retries": "1", "fetch_retry_mintimeout": "1000"}  # or it takes 70 s to find no network
        if job.recipe.confined:
            settings |= dict.fromkeys(("allow_git", "allow_remote", "allow_file", "allow_directory"), "none")
            # Releases that lack those four run a git dependency's `prepare` script even with scripts off.
            settings |= dict.fromkeys(("git", "script_shell"), "false")
        else:
            # What the user has approved. Otherwise npm 12 skips the scripts, exits 0, and leaves the tool broken.
            settings |= {"dangerously_allow_all_scripts": "true", "allow_git": "all", "allow_remote": "all"}
        return {f"npm_config_{name}": value for name, value in settings.items()}

    def install(self, job: Job, runner: BuildRunner) -> None:
        named = _npmrc_variables(runner.environment)
        # An empty value, because npm would send the text `${NAME}` in place of one that is missing.
        runner.environment = {name: os.environ.get(name, "") for name in named} | dict(runner.environment)
        try:
            node = self._install_on_some_node(job, runner)
        except InstallFailed as error:
            raise _explained(job, error, [name for name in named if not runner.environment[name]]) from error
        if job.recipe.confined and not is_all_from_registry(job.prefix):
            raise NotInert(_OUTSIDE)
        # A library with a script still loads as a rule, and one such must not cost a skill all the others.
        if job.recipe.confined and (unfinished := sorted(set(unfinished_packages(job.prefix, job.recipe.library)))):
            raise NotInert(
                f"the install script of {some_of(unfinished)} must run to finish it, which runs its own code"
            )
        os.makedirs(folder := os.path.join(job.prefix, self.bin_folder), exist_ok=True)
        if node != job.which("node"):
            _pin_node(folder, node)
        # The tools begin `#!/usr/bin/env node`, and an agent's PATH may lack what the login PATH has.
        if not os.path.lexists(f"{folder}/node"):
            os.symlink(node, f"{folder}/node")

    def version(self, job: Job, runner: Runner) -> str:
        locked = locked_packages(job.prefix)
        names = locked.get("", {}).get("dependencies", ())
        return ", ".join(locked[f"node_modules/{name}"]["version"] for name in names)

    def _install_on_some_node(self, job: Job, runner: BuildRunner) -> str:
        """Returns the Node that the packages are to run on: the user's own, unless that is too old."""
        node = job.which("node") if job.program else None
        have = _least(runner.ask([node, "--version"])) if node else (0, 0)
        least = _least(job.recipe.options.get("node", ""))
        if node and have >= least:
            runner.environment = {**runner.environment, "npm_config_engine_strict": "true"}
            try:
                super().install(job, runner)
                return node
            except InstallFailed as error:
                if not (required := re.search(r"Required: *(\{.*\})", error.output)):
                    raise
                shutil.rmtree(f"{job.prefix}/node_modules", ignore_errors=True)
                wanted = re.search(r'"node": ?"([^"]*)"', required[1])
                least = _least(wanted[1] if wanted else "", above=have)
        runner.environment = {**runner.environment, "npm_config_engine_strict": "false"}
        if not node or least > have:
            major, minor = max(least, _ANY_RECENT)
            folder = f"{runner.runtime('nodejs', f'>={major}.{minor}')}/bin"
            node, job = f"{folder}/node", replace(job, program=f"{folder}/npm")
            runner.environment = {**runner.environment, "PATH": f"{folder}:{runner.environment['PATH']}"}
        super().install(job, runner)
        return node


def _least(versions: str, above: tuple[int, int] = (0, 0)) -> tuple[int, int]:
    """The lowest Node that a range such as `^20.19 || >=22` begins at, beyond `above`; (0, 0) if there is none."""
    starts = (re.match(r"[\s>=^~v]*(\d{1,4})(?:\.(\d{1,4}))?", part) for part in versions.split("||"))
    found = ((int(start[1]), int(start[2] or 0)) for start in starts if start)
    return min((start for start in found if start > above), default=(0, 0))


def _pin_node(folder: str, node: str) -> None:
    """Private tools go last on PATH, where `env node` would find the old Node first. So each gets a launcher."""
    for name in os.listdir(folder):
        real = os.path.realpath(path := os.path.join(folder, name))
        if os.path.isfile(real) and _is_node_script(real):
            os.unlink(path)
            with open(path, "w") as launcher:
                launcher.write(
                    f'#!/bin/sh\nPATH={shlex.quote(os.path.dirname(node))}:$PATH exec {shlex.quote(real)} "$@"\n'
                )
            os.chmod(path, 0o755)


def _is_node_script(path: str) -> bool:
    with open(path, "rb") as file:
        return bool(re.match(rb"#!.*env .*\bnode\b", file.read(200)))


def _npmrc_variables(environment: Mapping[str, str]) -> list[str]:
    """Those that the user's own settings name, such as a registry's token."""
    given = environment.get("NPM_CONFIG_USERCONFIG") or environment.get("npm_config_userconfig")
    with contextlib.suppress(OSError), open(given or f"{environment['HOME']}/.npmrc", errors="replace") as file:
        settings = "".join(line for line in file if not line.lstrip().startswith(("#", ";")))
        return sorted(set(re.findall(r"\$\{(\w+)\??\}", settings)))
    return []


def _explained(job: Job, error: InstallFailed, unset: list[str]) -> InstallFailed:
    if error.known_cause or not error.output:
        return error
    if job.recipe.confined and re.search(r"EALLOW|command false\b", error.output):
        return NotInert(_OUTSIDE)
    said = re.findall(r"(?m)^npm (?:error|ERR!) (?!code |errno |syscall |path |A complete log)(\S.*)", error.output)
    cause = f"npm failed: {said[0].rstrip('.')}" if said else str(error)
    if unset and re.search(r"\bE40[134]\b", error.output):
        cause += f"; your .npmrc names {', '.join(unset)}, so run `openskilld install` where that is set"
    return InstallFailed(cause, error.output)


@hookimpl
def register_installers() -> list[Installer]:
    return [Npm()]
