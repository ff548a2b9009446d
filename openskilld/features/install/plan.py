"""Decides what would be installed for each skill and who must say so. It reads, and changes nothing."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.engine.cache import per_catalog
from openskilld.engine.catalog import Catalog
from openskilld.features.install.choice import Unusable, installer_on, library_recipes
from openskilld.features.install.consent import is_approved
from openskilld.features.install.installer import Installer
from openskilld.features.install.record import InstallEntry, InstallRecord, recorded_installs
from openskilld.features.install.step import Step
from openskilld.pipeline.gates import check_skill
from openskilld.pipeline.judge import with_private_tools
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.tools import is_published, recipes_for, recipes_of
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.config import InstallConfig
from openskilld.skill.recipe import Recipe


class InstallNeed(Struct):
    """A skill that lacks a binary on the login PATH and has recipes."""

    verdict: Verdict
    steps: list[Step] = []
    unmet: list[str] = []  # binaries that no usable recipe provides
    unusable: dict[str, str] = {}  # each such recipe, with the reason


@per_catalog
def login_machine(catalog: Catalog) -> Machine:
    """The machine with the login PATH. A tool is installed only if it is missing there, whatever a request says."""
    return catalog.machine.at_login()


@per_catalog
def plan(catalog: Catalog) -> dict[str, InstallNeed]:
    """Tools only, by skill name. Raises `OpenskilldError` if the record cannot be read."""
    machine = login_machine(catalog)
    lacking = list(_lacking(catalog, machine))
    if not lacking:
        return {}
    planner = _Planner(catalog, machine, recorded_installs(catalog))
    return {verdict.name: planner.need(verdict, recipes, gaps) for verdict, recipes, gaps in lacking}


def library_steps(catalog: Catalog, verdict: Verdict, named: bool = False) -> list[Step]:
    """For the environments that a skill's scripts need and lack. It reads those scripts."""
    return _libraries(catalog, verdict, named).steps


def need_of(catalog: Catalog, verdict: Verdict, named: bool = False) -> InstallNeed:
    """All that one skill lacks: its tools, then its libraries."""
    need = plan(catalog).get(verdict.name) if verdict.has_recipes else None
    tools = need if need and need.verdict is verdict else InstallNeed(verdict)
    libraries = _libraries(catalog, verdict, named)
    return InstallNeed(verdict, tools.steps + libraries.steps, tools.unmet, tools.unusable | libraries.unusable)


def upgrades_of(catalog: Catalog, verdict: Verdict) -> InstallNeed:
    """A step for each private install that a skill has. A system's packages are left to its package manager."""
    need, machine = InstallNeed(verdict), login_machine(catalog)
    planner = _Planner(catalog, machine, recorded_installs(catalog))
    for key, recipe in recipes_by_key(catalog, verdict).items() if _is_served(verdict) and verdict.root.trusted else ():
        entry = planner.record.installs.get(key)
        if entry and is_published(recipe, machine) and (step := planner.step(need, recipe, tuple(entry.bins))):
            need.steps.append(replace(step, state="upgrade"))
    return need


def recipes_by_key(catalog: Catalog, verdict: Verdict) -> dict[str, Recipe]:
    """Every recipe that could have been installed for a skill as it is now."""
    if verdict.file.skill is None:
        return {}
    libraries = [recipe for named in (False, True) for recipe in library_recipes(catalog, verdict, named)]
    return {recipe.key: recipe for recipe in (*recipes_of(verdict.skill, verdict.own), *libraries)}


def awaits_tools(catalog: Catalog, verdict: Verdict) -> bool:
    """Whether a skill is blocked only by binaries that a need would have installed."""
    if not (verdict.state == "blocked" and verdict.has_recipes and verdict.lacks_binary):
        return False
    try:
        need = plan(catalog).get(verdict.name)
    except OpenskilldError:
        return False
    return need is not None and bool(need.steps) and all(step.allowed for step in need.steps)


def _libraries(catalog: Catalog, verdict: Verdict, named: bool) -> InstallNeed:
    need, machine = InstallNeed(verdict), login_machine(catalog)
    if not _is_served(verdict) or any(lack.kind == "os" for lack in verdict.lacks):
        return need
    for recipe in library_recipes(catalog, verdict, named):
        if not is_published(recipe, machine):
            planner = _Planner(catalog, machine, recorded_installs(catalog))
            if step := planner.step(need, recipe, ()):
                step.judge(catalog.settings.config.install, planner.record)
                if verdict.state == "blocked" and not awaits_tools(catalog, verdict):
                    step.hold(f"the skill is blocked: {verdict.reason}")
                need.steps.append(step)
    return need


def _is_served(verdict: Verdict) -> bool:
    """Whether anything may be installed for it, asked or not."""
    return verdict.state in ("ready", "blocked") and not verdict.held and not verdict.skill.needs.unreadable


def _lacking(catalog: Catalog, machine: Machine) -> Iterator[tuple[Verdict, list[Recipe], list[tuple[str, ...]]]]:
    """Each gap holds the binaries of which any one would close it."""
    for verdict in catalog.winners.values():
        if not verdict.has_recipes or not _is_served(verdict):
            continue
        lacks, _ = with_private_tools(check_skill(verdict.skill, machine), verdict, verdict.own, machine)
        gaps = [(name,) for lack in lacks if lack.kind == "bins" for name in lack.names]
        choices = [lack.names for lack in lacks if lack.kind == "any_bins"]
        if (gaps or choices) and not any(lack.kind == "os" for lack in lacks):
            yield verdict, recipes_of(verdict.skill, verdict.own), [*gaps, *choices]


class _Planner(Struct):
    catalog: Catalog
    machine: Machine
    record: InstallRecord

    def need(self, verdict: Verdict, recipes: list[Recipe], gaps: list[tuple[str, ...]]) -> InstallNeed:
        need, config = InstallNeed(verdict), self.catalog.settings.config.install
        for gap in gaps:
            if any(binary in step.recipe.bins for step in need.steps for binary in gap):
                continue
            options = list(self._options(need, recipes, gap))
            if not options:
                need.unmet.append(" or ".join(gap))
                continue
            best = min(options, key=lambda step: _preference(step, config))
            if chosen := next((step for step in need.steps if step.recipe.key == best.recipe.key), None):
                chosen.wanted += best.wanted
            else:
                best.judge(config, self.record, [option.recipe.key for option in options])
                need.steps.append(best)
        if other := _what_else(need):
            for step in need.steps:
                step.hold(f"the skill would still be blocked: {other}")
        return need

    def step(self, need: InstallNeed, recipe: Recipe, wanted: tuple[str, ...]) -> Step | None:
        """None, with the reason noted in `need`, if the recipe cannot be used."""
        entry = self.record.installs.get(recipe.key)
        if entry and not entry.confined:
            recipe = replace(recipe, confined=False)
        try:
            installer = installer_on(self.machine, recipe, self.catalog.settings.plugins)
            if wanted and entry and self._fell_short(recipe, installer, entry, wanted) and need.verdict.root.trusted:
                raise Unusable(f"it is installed, but has no {' or '.join(wanted)}")
        except Unusable as reason:
            need.unusable[str(recipe)] = str(reason)
            return None
        return Step(need.verdict, recipe, installer, wanted, entry, is_approved(recipe, need.verdict.root, self.record))

    def _options(self, need: InstallNeed, recipes: list[Recipe], gap: tuple[str, ...]) -> Iterator[Step]:
        for recipe in recipes:
            wanted = tuple(binary for binary in gap if recipe in recipes_for(binary, recipes))
            if wanted and (step := self.step(need, recipe, wanted)):
                yield step

    def _fell_short(self, recipe: Recipe, installer: Installer, entry: InstallEntry, wanted: tuple[str, ...]) -> bool:
        """A recipe without `bins` may lack a binary; installing it again would not help."""
        if entry.state != "installed" or not set(wanted).isdisjoint(entry.bins):
            return False
        return is_published(recipe, self.machine) if installer.private else all(map(self.machine.which, entry.bins))


def _what_else(need: InstallNeed) -> str:
    """What would block the skill even once all that may be installed unasked is there."""
    others = [lack.reason for lack in need.verdict.lacks if not lack.is_binary]
    others += [f"no recipe gives {binary}" for binary in need.unmet]
    others += [f"{', '.join(step.wanted)} is not installed unasked" for step in need.steps if not step.allowed]
    return "; ".join(others)


def _preference(step: Step, config: InstallConfig) -> tuple[bool, ...]:
    """Lowest first; ties go to the recipe that is written first."""
    entry, recipe = step.entry, step.recipe
    failed = entry is not None and entry.state == "failed"
    given_up = entry is not None and failed and not entry.retry_at
    named = bool(recipe.bins) or any(binary in package for binary in step.wanted for package in recipe.packages)
    waits = (not step.is_safe(config), not step.approved)
    return given_up, not named, *waits, failed, recipe.from_table, not step.inert, step.installer.needs_root
