"""Finds the installer for a recipe, or the reason why there is none."""

import os

from openskilld.base.text import one_line, without_credentials
from openskilld.engine.catalog import Catalog
from openskilld.features.install.installer import Installer
from openskilld.hooks.registry import Plugins
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.recipe import Recipe


class Unusable(Exception):
    """The message says why a recipe cannot be run."""


def library_recipes(catalog: Catalog, verdict: Verdict, named: bool = False) -> list[Recipe]:
    """This reads the skill's scripts, so a block never asks."""
    installers = _installers(catalog.settings.plugins) if verdict.file.skill else []
    return [recipe for installer in installers for recipe in installer.needed_by(catalog, verdict, named)]


def installer_for(recipe: Recipe, plugins: Plugins) -> Installer:
    """Raises `Unusable` for a fault in the recipe itself, whatever programs are installed."""
    if recipe.problem:
        raise Unusable(recipe.problem)
    installers = _installers(plugins)
    installer = next((each for each in reversed(installers) if recipe.kind in (each.name, *each.aliases)), None)
    if installer is None:
        known = ", ".join(sorted(each.name for each in installers))
        raise Unusable(f"there is no installer for `{recipe.kind[:40]}`; there are {known}")
    try:
        refusal = installer.refusal(recipe)
        if not refusal and installer.keys is not None and not recipe.library:
            ignored = ", ".join(f"`{one_line(key)[:40]}`" for key in recipe.unhonoured(installer.keys)[:5])
            refusal = ignored and f"{installer.name} cannot honour {ignored}, and might install something else"
        # Asked here too, so that a faulty plugin costs one recipe and not every reply.
        for question in (installer.mismatch, installer.is_inert, installer.risk):
            question(recipe)
    except Exception as error:
        refusal = f"the {installer.name} installer failed ({one_line(repr(error))})"
    if refusal:
        raise Unusable(without_credentials(refusal))
    return installer


def installer_on(machine: Machine, recipe: Recipe, plugins: Plugins) -> Installer:
    """Also raises `Unusable` for a recipe that could run only on another machine."""
    if recipe.os and machine.os not in recipe.os:
        raise Unusable(f"it is for {' or '.join(recipe.os)}")
    installer = installer_for(recipe, plugins)
    if mismatch := installer.mismatch(recipe):
        raise Unusable(mismatch)
    if installer.program and not installer.fetches_program and not machine.which(installer.program):
        raise Unusable(f"{installer.program} is not on the login PATH")
    if installer.needs_root and os.geteuid() != 0 and not machine.which("sudo"):
        raise Unusable(f"{installer.name} needs root, and sudo is not on the login PATH")
    return installer


def _installers(plugins: Plugins) -> list[Installer]:
    return [each for each in plugins.registered("register_installers").values() if isinstance(each, Installer)]
