"""Builds environments with the installers that tools use, so the same limits keep them inert."""

import glob
import json
import os
import re
import shutil
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from openskilld.engine.catalog import Catalog
from openskilld.features.install.installer import BuildRunner, Installer, InstallFailed, Job
from openskilld.features.install.installers.npm import Npm
from openskilld.features.install.installers.python import Python
from openskilld.features.install.record import recorded_installs
from openskilld.features.install.space import disk_use
from openskilld.hooks.specs import hookimpl
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.recipe import Recipe

NODE_HOOK = "resolve.cjs"

_NOT_A_RECIPE = "libraries are found by reading the skill; write a `pip` or `npm` recipe"
# Python runs a line of a .pth file at start. This one keeps __pycache__ out of the skill's folder.
_NO_CACHE_ELSEWHERE = (
    "import sys, importlib.machinery as m; m.SourceFileLoader.set_data = "
    "lambda self, path, data, _write=m.SourceFileLoader.set_data, _own=(sys.prefix, sys.base_prefix), **mode: "
    "path.startswith(_own) and _write(self, path, data, **mode)\n"
)


class Environment(Installer):
    """What the two languages share. The packages were checked as they were read."""

    def refusal(self, recipe: Recipe) -> str:
        return super().refusal(replace(recipe, packages=("checked",))) if recipe.library else _NOT_A_RECIPE

    def needed_by(self, catalog: Catalog, verdict: Verdict, named: bool) -> list[Recipe]:
        from openskilld.features.libraries.status import library_statuses

        statuses = [each for each in library_statuses(catalog, verdict) if each.needs.installer == self.name]
        recipes = (
            status.offer() if named and not _awaits_a_build(catalog, status.recipe) else status.recipe
            for status in statuses
        )
        return list(filter(None, recipes))


class PythonLibraries(Environment, Python):
    name = "python-libraries"

    def install(self, job: Job, runner: BuildRunner) -> None:
        build = super().install
        guessed = dict(line.split() for line in job.recipe.options.get("guessed", "").splitlines())
        sure = [each for each in job.recipe.packages if each not in guessed.values()]
        built = _as_many_as_can_be(build, job, sure, runner, bool(guessed))
        # A package that the skill does name may turn out to give the module, under a name of its own.
        site = glob.glob(f"{glob.escape(job.prefix)}/lib/*/site-packages")[0]
        there = {name.partition(".")[0] for name in os.listdir(site)}
        if guesses := [package for module, package in guessed.items() if module not in there]:
            _as_many_as_can_be(build, job, [*built, *guesses], runner)
        for site in glob.glob(f"{glob.escape(job.prefix)}/lib/*/site-packages"):
            with open(f"{site}/_openskilld.pth", "w") as file:
                file.write(_NO_CACHE_ELSEWHERE)

    def commands(self, job: Job) -> list[list[str]]:
        """With no packages it is only a Python, for a caller who has none that will do."""
        return super().commands(job)[: None if job.recipe.packages else 1]


class NodeLibraries(Environment, Npm):
    name = "node-libraries"

    def install(self, job: Job, runner: BuildRunner) -> None:
        _as_many_as_can_be(self._build, job, job.recipe.packages, runner)
        shutil.copyfile(os.path.join(os.path.dirname(__file__), NODE_HOOK), f"{job.prefix}/{NODE_HOOK}")

    def commands(self, job: Job) -> list[list[str]]:
        """The packages are in a package.json that holds nothing else of the skill's."""
        return super().commands(replace(job, recipe=replace(job.recipe, packages=())))

    def _build(self, job: Job, runner: BuildRunner) -> None:
        from openskilld.features.libraries.node_needs import split_requirement

        root = {"dependencies": dict(filter(None, map(split_requirement, job.recipe.packages)))}
        lock = {"lockfileVersion": 3, "packages": {"": root, **json.loads(job.recipe.options.get("lock", "{}"))}}
        for name, content in (("package.json", root), ("package-lock.json", lock)):
            with open(f"{job.prefix}/{name}", "w") as file:
                json.dump(content, file)
        Npm.install(self, job, runner)


def _awaits_a_build(catalog: Catalog, recipe: Recipe | None) -> bool:
    """Then `install NAME` asks to build that much, and no package that was merely mentioned or guessed."""
    entry = recorded_installs(catalog).installs.get(recipe.key) if recipe else None
    return entry is not None and entry.state == "not_inert"


def _as_many_as_can_be(
    build: Callable[[Job, BuildRunner], None], job: Job, wanted: Sequence[str], runner: BuildRunner, more: bool = False
) -> list[str]:
    """Leaves out what no script needs to start, rather than fail for it. With `more` to come, that may be all."""
    packages, droppable = list(wanted), job.recipe.options.get("droppable", "").splitlines()
    while True:
        spare = [each for each in packages if each in droppable]
        try:
            build(replace(job, recipe=replace(job.recipe, packages=tuple(packages))), runner)
            if spare:
                runner.reserve(disk_use([job.prefix]))
            return packages
        except InstallFailed as error:
            words = set(re.findall(r"[\w@/.-]*\w", f"{error} {error.output}".replace("@", " @")))
            dropped = [each for each in spare if re.split(r"(?<=.)[^\w/.-]", each)[0] in words] or spare
            packages = [each for each in packages if each not in dropped]
            if error.known_cause or not dropped or not (packages or more):
                raise
            runner.log(f"Leaving out {', '.join(dropped)}: {error}.")


@hookimpl
def register_installers() -> list[Installer]:
    return [PythonLibraries(), NodeLibraries()]
