"""Which recipes the user has seen. In a workspace, a git source or a plugin, someone else can change them."""

import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from openskilld.base.places import Places
from openskilld.base.text import printable
from openskilld.discovery.root import Root
from openskilld.features.install.choice import Unusable, installer_for, library_recipes
from openskilld.features.install.record import Approval, InstallRecord, installs_record
from openskilld.skill.recipe import Recipe, read_recipes

if TYPE_CHECKING:
    from openskilld.engine.caller import Caller
    from openskilld.engine.catalog import Catalog
    from openskilld.engine.engine import Engine
    from openskilld.hooks.registry import Plugins
    from openskilld.pipeline.verdict import Verdict


def is_approved(recipe: Recipe, root: Root, record: InstallRecord) -> bool:
    scope = root.scope
    approved = record.approvals.get(scope, Approval()).recipes
    return recipe.from_config or recipe.from_table or not scope or (recipe.approval or recipe.key) in approved


def approved_at(root: Root, record: InstallRecord) -> float:
    return record.approvals.get(root.scope, Approval()).at


def approve(places: Places, recipes: Iterable[tuple[Root, Recipe]], workspace: str | None) -> None:
    if scoped := [
        (root, recipe) for root, recipe in recipes if root.scope and not (recipe.problem or recipe.from_table)
    ]:
        with installs_record(places).edit() as record:
            for root, recipe in scoped:
                approval = record.approvals.setdefault(root.scope, Approval())
                approval.recipes = sorted({*approval.recipes, recipe.approval or recipe.key})
                approval.at = time.time()
                if root.project and workspace:
                    approval.workspaces = sorted({*approval.workspaces, workspace})


def declared_recipes(catalog: Catalog, verdict: Verdict) -> list[Recipe]:
    """What the skill's author chose, for tools and for libraries, and so what there is to approve."""
    libraries = [recipe for recipe in library_recipes(catalog, verdict) if not recipe.from_table]
    return [*read_recipes(verdict.skill.needs.recipes), *libraries]


def approve_present(engine: Engine, caller: Caller, belongs: Callable[[Root], bool]) -> list[str]:
    """Approves the recipes that are now in the matching roots, and returns lines that show them."""
    catalog = engine.catalog(caller)
    present = [
        (verdict, recipe)
        for verdict in (*catalog.winners.values(), *catalog.others)
        if verdict.file.skill and verdict.root.trusted and belongs(verdict.root)
        for recipe in declared_recipes(catalog, verdict)
    ]
    approve(engine.places, [(verdict.root, recipe) for verdict, recipe in present], caller.workspace)
    lines = [f"  {v.name}: {recipe} ({outlook(recipe, catalog.settings.plugins)})" for v, recipe in present]
    heading = "Install recipes approved as they are now; a new or changed one will wait for `openskilld install`:"
    return [heading, *map(printable, lines)] if lines else []


def withdraw(places: Places, scope: str) -> None:
    """Forgets what was approved in a repository (by its `Root.project`) or a git source (by its `Root.origin`)."""
    if scope in installs_record(places).read().approvals:
        with installs_record(places).edit() as record:
            record.approvals.pop(scope, None)


def outlook(recipe: Recipe, plugins: Plugins) -> str:
    try:
        inert = installer_for(recipe, plugins).is_inert(recipe) and not recipe.ask
    except Unusable as reason:
        return f"cannot run: {reason}"
    return "inert: may be installed unasked" if inert else "waits for `openskilld install`"
