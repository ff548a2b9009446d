"""Private tools: where they live, and which of them a skill may use."""

import os
from collections.abc import Iterable, Sequence

from openskilld.base.places import Places
from openskilld.pipeline.known_tools import table_recipes
from openskilld.pipeline.machine import Machine
from openskilld.settings.config import SkillConfig
from openskilld.skill.model import Skill
from openskilld.skill.recipe import Recipe, read_recipes


def tool_link(places: Places, key: str) -> str:
    """A link to the folder of a recipe's binaries. Making it is what publishes an install."""
    return os.path.join(places.data, "tools", key)


def shell_folder(places: Places) -> str:
    """Links to the binaries that the user installed by hand, which is all that `shellenv` puts on PATH."""
    return os.path.join(places.data, "bin")


def recipes_of(skill: Skill, own: SkillConfig) -> list[Recipe]:
    """The config's, the skill's own, and those from our table."""
    given = read_recipes(own.install, from_config=True) + read_recipes(skill.needs.recipes)
    return given + table_recipes((*skill.needs.bins, *skill.needs.any_bins), given)


def recipes_for(binary: str, recipes: Sequence[Recipe]) -> list[Recipe]:
    """Where the config has a recipe for a binary, the skill's own do not count."""
    offered = [recipe for recipe in recipes if recipe.may_provide(binary)]
    return [recipe for recipe in offered if recipe.from_config] or offered


def is_published(recipe: Recipe, machine: Machine) -> bool:
    """An install no longer counts once the Python or Node that it links to has left the machine."""
    folder = tool_link(machine.places, recipe.key)
    if recipe.problem or not machine.disk.holds(*os.path.split(folder)):
        return False
    link = {"python": "python3", "npm": "node", "node": "node"}.get(recipe.kind.partition("-")[0])
    return not (link and machine.disk.holds(folder, link)) or machine.is_executable(f"{folder}/{link}")


def private_tools(binaries: Iterable[str], recipes: Sequence[Recipe], machine: Machine) -> dict[str, str]:
    """The folder of each binary that one of these very recipes has installed."""
    found: dict[str, str] = {}
    for binary in binaries:
        for recipe in recipes_for(binary, recipes):
            folder = tool_link(machine.places, recipe.key)
            if is_published(recipe, machine) and machine.is_executable(os.path.join(folder, binary)):
                found.setdefault(binary, folder)
    return found
