"""Where a skill's libraries are for one caller: with the caller, in a private environment, or nowhere yet."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypedDict

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.places import up_to
from openskilld.base.stamps import Disk
from openskilld.engine.cache import per_catalog_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.libraries.kept import library_needs
from openskilld.features.libraries.needs import Library, LibraryNeeds
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.verdict import Verdict

if TYPE_CHECKING:
    from openskilld.features.libraries.interpreter import Interpreter
    from openskilld.skill.recipe import Recipe


class LibraryRow(TypedDict):
    state: Literal["present", "installed", "missing"]  # the caller has them; `exec` gives them; neither
    needs: list[str]  # as pip and npm take them
    missing: list[str]  # those of them that are not there
    unknown: list[str]  # imports that are not there, and that no known package gives
    optional: list[str]  # not there, and added only by `install NAME`
    notes: list[str]  # what was left out of a manifest, and why


class LibraryStatus(Struct):
    needs: LibraryNeeds
    has: Callable[[Library], bool]  # asks the environment if there is one, else the caller
    recipe: Recipe | None = None  # of the environment that the scripts run in, or should
    prefix: str = ""  # where that is, once it is built

    def lacking(self, libraries: list[Library]) -> list[Library]:
        return [each for each in libraries if not self.has(each)]

    def offer(self) -> Recipe | None:
        """What `install NAME` builds."""
        from openskilld.features.libraries.environment import environment_recipe

        needs = self.needs
        beyond = [*needs.wanted, *needs.extra, *(each for each in needs.unknown if each.requirement)]
        return environment_recipe(needs, whole=True) if self.lacking(beyond) else self.recipe


def library_statuses(catalog: Catalog, verdict: Verdict, disk: Disk | None = None) -> list[LibraryStatus]:
    """One for each language that the skill uses. It reads the skill's scripts."""
    if verdict.state in ("shadowed", "invalid"):
        return []
    found = library_needs(verdict.file, verdict.root, disk, verdict.own.install)
    return [_status(catalog, verdict, needs, disk or Disk()) for needs in found]


def library_row(statuses: list[LibraryStatus]) -> LibraryRow | None:
    """None for a skill that needs nothing beyond what comes with its language."""
    row: LibraryRow = {"state": "present", "needs": [], "missing": [], "unknown": [], "optional": [], "notes": []}
    for status in statuses:
        needs = status.needs
        runtime = [f"{needs.language}{needs.version}"] if status.recipe and not needs.needed else []
        row["needs"] += [*runtime, *(each.requirement for each in needs.needed)]
        missing = [each.requirement for each in status.lacking(needs.needed)]
        row["missing"] += missing or (runtime if not status.prefix else [])
        row["unknown"] += [each.name for each in status.lacking(needs.unknown)]
        row["optional"] += [each.name for each in status.lacking(needs.extra)]
        row["notes"] += map(str, needs.remarks)
    if row["unknown"] or any(status.recipe and not status.prefix for status in statuses):
        row["state"] = "missing"
    elif any(status.prefix for status in statuses):
        row["state"] = "installed"
    return row if row["needs"] or row["notes"] or any(s.needs.unknown or s.needs.extra for s in statuses) else None


def _status(catalog: Catalog, verdict: Verdict, needs: LibraryNeeds, disk: Disk) -> LibraryStatus:
    if not (needs.needed or needs.extra or needs.unknown or needs.version) and _has_runtime(catalog, needs, disk):
        return LibraryStatus(needs, lambda library: True)
    from openskilld.features.libraries.chosen import with_chosen
    from openskilld.features.libraries.environment import environment_recipe

    needs = with_chosen(catalog, verdict, needs, disk) if needs.extra else needs
    # What the user had built by name comes first, then what the caller has.
    whole = environment_recipe(needs, whole=True) if needs.wanted or needs.extra or needs.unknown else None
    if whole and (built := _built(catalog, verdict, needs, whole, disk)):
        return built
    has, suits = _at_the_caller(catalog, verdict, needs, disk)
    if suits and all(map(has, needs.needed)):
        return LibraryStatus(needs, has)
    recipe = environment_recipe(needs)
    return _built(catalog, verdict, needs, recipe, disk) or LibraryStatus(needs, has, recipe)


def _has_runtime(catalog: Catalog, needs: LibraryNeeds, disk: Disk) -> bool:
    # JavaScript that imports nothing may well be for a browser, which is no reason to fetch Node.
    return needs.language == "node" or not needs.example or _is_on_path(catalog, "python3", disk)


def _built(catalog: Catalog, verdict: Verdict, needs: LibraryNeeds, recipe: Recipe, disk: Disk) -> LibraryStatus | None:
    from openskilld.pipeline.tools import tool_link

    link = tool_link(catalog.machine.places, recipe.key)
    if not verdict.root.trusted or not disk.holds(*os.path.split(link)):
        return None
    programs = os.path.realpath(link)
    if needs.language == "node":
        modules = os.path.dirname(programs)
        return LibraryStatus(
            needs, lambda each: os.path.isdir(f"{modules}/{each.name}"), recipe, os.path.dirname(modules)
        )
    return LibraryStatus(needs, _in_python(catalog, f"{programs}/python3", disk), recipe, os.path.dirname(programs))


def _at_the_caller(
    catalog: Catalog, verdict: Verdict, needs: LibraryNeeds, disk: Disk
) -> tuple[Callable[[Library], bool], bool]:
    """Whether the caller has a library, and whether the caller's Python or Node will do."""
    if needs.language == "python":
        return _in_python(catalog, "", disk), _has_runtime(catalog, needs, disk) and _python_suits(catalog, needs, disk)
    folder = disk.real(os.path.dirname(verdict.file.path))

    def has(library: Library) -> bool:
        above = up_to(os.path.dirname(os.path.join(folder, library.file)), "/")
        return any(disk.holds(*os.path.split(os.path.join(each, "node_modules", library.name))) for each in above)

    return has, not needs.needed or _is_on_path(catalog, "node", disk)


def _python_suits(catalog: Catalog, needs: LibraryNeeds, disk: Disk) -> bool:
    if not needs.version:
        return True
    from packaging.specifiers import SpecifierSet

    return (python := _python(catalog, "", disk)) is not None and python.is_one_of(SpecifierSet(needs.version))


def _in_python(catalog: Catalog, executable: str, disk: Disk) -> Callable[[Library], bool]:
    found: list[Interpreter | None] = []  # `exec` need not look into an environment, so it is read on first use

    def has(library: Library) -> bool:
        from packaging.requirements import Requirement

        found[:] = found or [_python(catalog, executable, disk)]
        if (python := found[0]) is None:
            return False
        return python.has_module(library.module) if library.module else python.meets(Requirement(library.requirement))

    return has


def _python(catalog: Catalog, executable: str, disk: Disk) -> Interpreter | None:
    from openskilld.features.libraries.interpreter import Interpreter

    if executable:
        python = Interpreter.find(_watched_by(disk, catalog.machine), executable)
    else:
        python, seen = _callers(catalog)
        disk.include(seen.stamps.items())
    return replace(python, watch=disk.watch) if isinstance(python, Interpreter) else None


@per_catalog_and_disk
def _callers(catalog: Catalog, disk: Disk) -> tuple[Interpreter | str, Disk]:
    from openskilld.features.libraries.interpreter import Interpreter

    return Interpreter.find(_watched_by(disk, catalog.machine)), disk


def _is_on_path(catalog: Catalog, program: str, disk: Disk) -> bool:
    found, seen = _which(catalog, program)
    disk.include(seen.stamps.items())
    return found is not None


@per_catalog_and_disk
def _which(catalog: Catalog, disk: Disk, program: str) -> tuple[str | None, Disk]:
    return _watched_by(disk, catalog.machine).which(program), disk


def _watched_by(disk: Disk, machine: Machine) -> Machine:
    """The catalog's own machine watches for verdicts, which libraries never change, and every block pays for it."""
    path, login_path = os.pathsep.join(machine.path), os.pathsep.join(machine.login_path)
    return Machine(machine.os, path, login_path, machine.variables, machine.settings, machine.places, disk)
