"""What `trust` and `add` show before they ask, and what they then approve."""

import os
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.text import counted, printable, some_of
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.discovery.walk import Walk
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.audit.facts import Facts, facts_of
from openskilld.features.audit.files import owns_folder
from openskilld.features.audit.summary import lures_in, summary
from openskilld.features.install import consent as installs
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.approvals import approvals_record
from openskilld.settings.secrets import has_secrets

_POWERS = ("allowed-tools", "hooks", "command-tool")


def overview(files: Sequence[SkillFile]) -> list[str]:
    """One line for what these skills can do, and one for each lure."""
    return _overview([facts_of(file) for file in files])


def proposal(catalog: Catalog, files: Sequence[SkillFile]) -> list[str]:
    """The `overview`, then all that agreeing would allow. `files` need not be in the catalog yet."""
    skills, allowed = [facts_of(file) for file in files], list[str]()
    config, plugins = catalog.settings.config, catalog.settings.plugins
    for file, facts in zip(files, skills, strict=True):
        if skill := file.skill:
            grants = [f"{each.rule} {each.message}" for each in facts.findings if each.rule in _POWERS]
            verdict = Verdict(
                file, Root(os.path.dirname(file.path), commands=not owns_folder(file)), skill.name, "ready"
            )
            recipes = installs.declared_recipes(catalog, verdict)
            grants += [f"{recipe} ({installs.outlook(recipe, plugins)})" for recipe in recipes]
            if has_secrets(config.skills.get(skill.name)):
                grants.append("the secrets configured under its name")
            if skill.needs.skill_key not in ("", skill.name):
                grants.append(f"the config entry `skills.{skill.needs.skill_key}`, unless another skill goes by that")
            allowed += [printable(f"  {skill.name}: {grant}") for grant in grants]
    return [*_overview(skills), *(["This would approve:", *allowed] if allowed else [])]


def workspace_files(catalog: Catalog, top: str) -> list[SkillFile]:
    """The skills of a repository as they would load once it is trusted."""
    roots = [root for root in catalog.roots.present if root.project == top]
    opened = (replace(root, trusted=True, confined_to=()) for root in roots)
    walks = (Walk(root, os.path.realpath(root.path), {}, {}).run() for root in opened)
    return list({found.file.real_path: found.file for walk in walks for found in walk.found.values()}.values())


def approve_all(engine: Engine, caller: Caller, belongs: Callable[[Root], bool]) -> list[str]:
    """Approves the recipes, secrets and `skillKey`s now in those roots, and gives lines that show the recipes."""
    catalog = engine.catalog(caller)
    entries, approvals = catalog.settings.config.skills, catalog.settings.approvals
    everything = (*catalog.winners.values(), *catalog.others)
    present = [each for each in everything if each.file.skill and each.root.trusted and belongs(each.root)]
    asking = [each for each in present if each.skill.needs.skill_key]
    named = [e for e in present if has_secrets(entries.get(e.name)) or approvals.of(e.root.scope, e.name).secrets]
    if asking or named:
        with approvals_record(engine.places).edit() as record:
            for verdict in named:
                record.decide_secrets(verdict.root.scope, verdict.name, verdict.root.origin, agreed=True)
            for verdict in asking:
                grant, key = record.of(verdict.root.scope, verdict.name), verdict.skill.needs.skill_key
                if grant.skill_key != key:
                    granted = replace(grant, skill_key=key, shares_key=False)
                    record.scopes.setdefault(verdict.root.scope, {})[verdict.name] = granted
    return installs.approve_present(engine, caller, belongs)


def withdraw_all(places: Places, scope: str) -> None:
    """Forgets all that was approved under a `Root.scope`."""
    installs.withdraw(places, scope)
    if scope in approvals_record(places).read().scopes:
        with approvals_record(places).edit() as record:
            record.scopes.pop(scope, None)


def _overview(skills: list[Facts]) -> list[str]:
    if not skills:
        return ["No skills are here now."]
    lines = [f"{counted(len(skills), 'skill')} ({some_of([skill.name for skill in skills])}): {summary(*skills)}"]
    for skill, lure in lures_in(skills):
        holds = lure.file == os.path.basename(skill.path)
        fate = "is held until you approve it by name" if holds else "has a lure in a bundled file"
        lines.append(f"  {skill.name} {fate}: {lure.file}:{lure.line} {lure.message}")
    return list(map(printable, lines))
