"""Decides what would be installed for each skill and who must say so. It reads, and changes nothing."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from openskilld.engine.cache import per_catalog
from openskilld.engine.catalog import Catalog
from openskilld.features.install.choice import Unusable, installer_on
from openskilld.features.install.consent import is_approved
from openskilld.features.install.installer import Installer
from openskilld.features.install.record import InstallEntry, InstallRecord, recorded_installs
from openskilld.pipeline.gates import check_skill
from openskilld.pipeline.judge import skill_config, with_private_tools
from openskilld.pipeline.machine import Machine
from openskilld.pipeline.tools import is_published, recipes_for, recipes_of
from openskilld.pipeline.verdict import Verdict
from openskilld.skill.recipe import Recipe, normal_kind

MAX_UNASKED = 10  # more pending installs than this look like a whole registry, not like a choice

StepState = Literal["automatic", "retrying", "failed", "needs_trust", "needs_install", "removed"]


class Step(Struct):
    """One recipe, chosen for some of a skill's missing binaries."""

    verdict: Verdict
    recipe: Recipe
    installer: Installer
    wanted: tuple[str, ...]
    entry: InstallEntry | None
    approved: bool
    state: StepState = "automatic"
    reason: str = ""

    @property
    def inert(self) -> bool:
        return self.installer.is_inert(self.recipe)

    @property
    def unasked(self) -> bool:
        return self.state in ("automatic", "retrying")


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


def by_recipe(steps: Iterable[Step]) -> dict[str, list[Step]]:
    """Skills that declare the same recipe share one install."""
    groups: dict[str, list[Step]] = {}
    for step in steps:
        groups.setdefault(step.recipe.key, []).append(step)
    return groups


@per_catalog
def plan(catalog: Catalog) -> dict[str, InstallNeed]:
    """By skill name. Raises `OpenskilldError` if the record cannot be read."""
    machine = login_machine(catalog)
    lacking = list(_lacking(catalog, machine))
    if not lacking:
        return {}
    planner = _Planner(catalog, machine, recorded_installs(catalog))
    needs = {verdict.name: planner.need(verdict, recipes, gaps) for verdict, recipes, gaps in lacking}
    pending = [step for need in needs.values() for step in need.steps if step.unasked]
    if (count := len(by_recipe(pending))) > MAX_UNASKED:
        for step in pending:
            step.state, step.reason = "needs_install", f"{count:,} installs are pending, too many to start unasked"
    return needs


def _lacking(catalog: Catalog, machine: Machine) -> Iterator[tuple[Verdict, list[Recipe], list[tuple[str, ...]]]]:
    """Each gap holds the binaries of which any one would close it."""
    for verdict in catalog.winners.values():
        if not verdict.has_recipes or verdict.state == "disabled" or verdict.skill.needs.unreadable:
            continue
        own = skill_config(catalog.settings.config, verdict.name, verdict.skill, verdict.root)
        lacks, _ = with_private_tools(check_skill(verdict.skill, machine), verdict, own, machine)
        gaps = [(name,) for lack in lacks if lack.kind == "bins" for name in lack.names]
        choices = [lack.names for lack in lacks if lack.kind == "any_bins"]
        if (gaps or choices) and not any(lack.kind == "os" for lack in lacks):
            yield verdict, recipes_of(verdict.skill, own), [*gaps, *choices]


class _Planner(Struct):
    catalog: Catalog
    machine: Machine
    record: InstallRecord

    def need(self, verdict: Verdict, recipes: list[Recipe], gaps: list[tuple[str, ...]]) -> InstallNeed:
        need = InstallNeed(verdict)
        for gap in gaps:
            if any(binary in step.recipe.bins for step in need.steps for binary in gap):
                continue
            options = list(self._options(need, recipes, gap))
            if not options:
                need.unmet.append(" or ".join(gap))
                continue
            best = min(options, key=_preference)
            if chosen := next((step for step in need.steps if step.recipe.key == best.recipe.key), None):
                chosen.wanted += best.wanted
            else:
                best.state, best.reason = self._state(best, options)
                need.steps.append(best)
        return need

    def _options(self, need: InstallNeed, recipes: list[Recipe], gap: tuple[str, ...]) -> Iterator[Step]:
        for recipe in recipes:
            if not (wanted := tuple(binary for binary in gap if recipe in recipes_for(binary, recipes))):
                continue
            entry = self.record.installs.get(recipe.key)
            if entry and not entry.confined:
                recipe = replace(recipe, confined=False)
            try:
                installer = installer_on(self.machine, recipe, self.catalog.settings.plugins)
                if entry and self._fell_short(recipe, installer, entry, wanted) and need.verdict.root.trusted:
                    raise Unusable(f"it is installed, but has no {' or '.join(wanted)}")
            except Unusable as reason:
                need.unusable[str(recipe)] = str(reason)
            else:
                approved = is_approved(recipe, need.verdict.root, self.record)
                yield Step(need.verdict, recipe, installer, wanted, entry, approved)

    def _fell_short(self, recipe: Recipe, installer: Installer, entry: InstallEntry, wanted: tuple[str, ...]) -> bool:
        """A recipe without `bins` may lack a binary; installing it again would not help."""
        if entry.state != "installed" or not set(wanted).isdisjoint(entry.bins):
            return False
        return is_published(recipe, self.machine) if installer.private else all(map(self.machine.which, entry.bins))

    def _state(self, step: Step, options: list[Step]) -> tuple[StepState, str]:
        entry, installer, config = step.entry, step.installer, self.catalog.settings.config.install
        if not step.verdict.root.trusted:
            return "needs_trust", "the workspace is not trusted"
        keys = {option.recipe.key for option in options}
        for key, each in self.record.installs.items():
            if each.state == "removed" and (key in keys or step.verdict.name in each.skills):
                return "removed", "it was uninstalled"
        allowed = not installer.needs_root and any(
            normal_kind(name) in (installer.name, *installer.aliases) for name in config.also
        )
        if entry and entry.state == "failed":
            retried = entry.retry_at and config.auto and step.approved and (step.inert or allowed)
            return "retrying" if retried else "failed", entry.error
        if not step.inert and not allowed:
            return "needs_install", entry.error if entry and entry.error else installer.risk(step.recipe)
        if not step.approved:
            return "needs_install", "the recipe is new or has changed since it was approved"
        if not config.auto:
            return "needs_install", "`install.auto` is off"
        return "automatic", ""


def _preference(step: Step) -> tuple[bool, ...]:
    """Lowest first; ties go to the recipe that is written first."""
    entry, recipe = step.entry, step.recipe
    failed = entry is not None and entry.state == "failed"
    given_up = entry is not None and failed and not entry.retry_at
    named = bool(recipe.bins) or any(binary in package for binary in step.wanted for package in recipe.packages)
    return given_up, not named, not step.inert, not step.approved, failed, step.installer.needs_root
