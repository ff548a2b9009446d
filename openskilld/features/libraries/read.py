"""Reads what a skill's scripts need. A plain block never calls this: it costs a look at every file of the skill."""

import os
from collections.abc import Sequence

from openskilld.base.stamps import Disk
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.features.libraries.folder import SkillFolder
from openskilld.features.libraries.needs import Language, LibraryNeeds, Remark
from openskilld.skill.model import Skill, Value

MAX_LIBRARIES = 300  # of one language; `pip freeze` writes long lists

_RUNTIMES = frozenset(("python", "python3", "pip", "pip3", "pipx", "uv", "uvx", "node", "npm", "npx", "pnpm", "bun"))
_PYTHON_MANIFESTS = ("requirements.txt", "pyproject.toml")
_SAMPLES = frozenset("assets template templates example examples samples reference references docs public".split())  # noqa: SIM905


def read_library_needs(file: SkillFile, root: Root, disk: Disk, configured: Sequence[Value]) -> list[LibraryNeeds]:
    if not (skill := file.skill):
        return []
    folder = SkillFolder(file, root, disk)
    scripts: dict[str, list[str]] = {"python": [], "node": [], "": []}
    for name in folder.files:
        scripts[folder.language_of(name)].append(name)
    # What a skill hands to the user, such as a project to copy, does not run where it lies.
    own = [name for name in folder.files if _SAMPLES.isdisjoint(name.split("/")[:-1])]
    scripts["node"] = [name for name in scripts["node"] if _SAMPLES.isdisjoint(name.split("/")[:-1])]
    instructions, found = folder.instructions(), []

    manifests = [name for name in own if os.path.basename(name) in _PYTHON_MANIFESTS]
    named = _in_recipes(skill, configured, "python", bool(scripts["python"]))
    if (
        scripts["python"]
        or manifests
        or named
        or "pip install" in instructions.replace("pip3", "pip")
        or "uv add" in instructions
    ):
        from openskilld.features.libraries.python_needs import python_needs

        found.append(python_needs(folder, scripts["python"], manifests, instructions, named))

    manifests = [name for name in own if os.path.basename(name) == "package.json"]
    named = _in_recipes(skill, configured, "node", bool(scripts["node"]))
    if scripts["node"] or manifests or named or "npm install" in instructions:
        from openskilld.features.libraries.node_needs import node_needs

        found.append(node_needs(folder, scripts["node"], manifests, instructions, named))

    for needs in found[:1]:
        needs.remarks += [Remark(name, 1, f"it was not read: {cause}") for name, cause in folder.problems]
    for needs in found:
        if len(needs.needed) > MAX_LIBRARIES:
            cause = f"nothing is installed, since it needs more than {MAX_LIBRARIES} libraries"
            needs.required, needs.wanted, needs.remarks = [], [], [Remark(needs.needed[-1].file, 1, cause)]
        for listed in (needs.extra, needs.unknown, needs.remarks):
            del listed[MAX_LIBRARIES:]
    return [needs for needs in found if needs.example or needs.needed or needs.extra or needs.unknown or needs.remarks]


def _in_recipes(skill: Skill, configured: Sequence[Value], language: Language, has_scripts: bool) -> dict[str, bool]:
    """The packages of the recipes that are not there for a binary, each with whether the skill itself names it."""
    if not skill.needs.recipes and not configured:
        return {}
    from openskilld.skill.recipe import read_recipes

    gated = {*skill.needs.bins, *skill.needs.any_bins} - _RUNTIMES
    named = {}
    for recipe in (*read_recipes(skill.needs.recipes), *read_recipes(configured, from_config=True)):
        if recipe.kind != {"node": "npm"}.get(language, language) or not _RUNTIMES.issuperset(recipe.bins):
            continue
        for package in recipe.packages if not recipe.os or "linux" in recipe.os else ():
            may_be_a_tool = gated and (not has_scripts or any(binary in package for binary in gated))
            if not may_be_a_tool and package.partition("@")[0] not in _RUNTIMES:
                named[package] = not recipe.from_config
    return named
