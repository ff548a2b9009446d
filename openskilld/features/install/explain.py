"""Puts the plan into words: what waits, why, and the command that moves it on."""

from typing import TypedDict

import msgspec
from msgspec.structs import asdict, replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.notice import Notice
from openskilld.base.records import timestamp
from openskilld.base.text import counted, some_of, without_credentials
from openskilld.engine.catalog import Catalog
from openskilld.features.install.plan import InstallNeed, awaits_tools, login_machine, need_of, plan, recipes_by_key
from openskilld.features.install.record import log_path, log_tail, recorded_installs
from openskilld.features.install.step import Step
from openskilld.features.install.store import is_claimed
from openskilld.pipeline.choices import command_line
from openskilld.pipeline.verdict import Verdict

_NOTICES = {
    "automatic": ("The tools of {skills} are installed on first need.", "To have them now, run `{command}`."),
    "needs_install": ("One approval would unblock {skills}.", "Run `{command}`."),
    "needs_more": (
        "Tools for {skills} wait for `{command}`, but something else is missing too.",
        "See `openskilld list`.",
    ),
    "needs_trust": ("Installs for {skills} wait until you trust this workspace.", "Run `{command}`."),
    "failed": ("Installing failed for {skills}.", "See `openskilld why NAME`; to try again, run `{command}`."),
}


class StepReport(TypedDict):
    recipe: str
    bins: list[str]
    inert: bool
    state: str
    reason: str
    failures: int
    retry_at: str | None
    log: list[str]
    log_file: str | None


class InstalledTool(TypedDict):
    recipe: str
    version: str
    bins: list[str]
    at: str
    skills: list[str]
    by_hand: bool


class InstallReport(TypedDict):
    steps: list[StepReport]
    unusable: list[dict[str, str]]  # each `recipe` with its `reason`
    installed: list[InstalledTool]
    fix: str
    pending: bool  # something that it lacks would be installed on first need


def install_notices(catalog: Catalog) -> list[Notice]:
    try:
        needs = plan(catalog).values()
    except OpenskilldError as error:
        return [Notice("installs", f"Nothing is installed for now. {error.message}")]
    waiting: dict[tuple[str, str], dict[str, None]] = {}
    for need in needs:
        for step in need.steps if need.verdict.lacks_binary else ():
            state = _notice_for(need, step)
            trust = step.verdict.root.trust_command() if state == "needs_trust" else ""
            if state in _NOTICES:
                waiting.setdefault((state, trust), {})[need.verdict.name] = None
    notices = []
    for (state, trust), names in sorted(waiting.items()):
        skills = f"{counted(len(names), 'skill')} ({some_of(sorted(names), 5)})"
        command = trust or install_command(sorted(names) if len(names) <= 5 else [])
        notices.append(Notice("installs", *(part.format(skills=skills, command=command) for part in _NOTICES[state])))
    return notices


def _notice_for(need: InstallNeed, step: Step) -> str:
    if step.state == "needs_install" and (need.unmet or not all(lack.is_binary for lack in need.verdict.lacks)):
        return "needs_more"
    return "failed" if step.state == "retrying" else step.state


def install_command(names: list[str], upgrade: bool = False) -> str:
    return command_line("install --upgrade" if upgrade else "install", names)


def explain_install(catalog: Catalog, verdict: Verdict) -> InstallReport:
    report: InstallReport = {"steps": [], "unusable": [], "installed": [], "fix": "", "pending": False}
    try:
        report["installed"] = _installed(catalog, verdict)
        need = need_of(catalog, verdict)
    except OpenskilldError as error:
        return report | {"fix": error.message}
    if not verdict.lacks_binary:  # the login PATH may lack a tool that this caller has
        need = replace(need, steps=[step for step in need.steps if step.recipe.library], unmet=[])
    report["steps"] = [step_report(catalog, step) for step in need.steps]
    report["unusable"] = [{"recipe": recipe, "reason": reason} for recipe, reason in need.unusable.items()]
    report["pending"] = any(step.allowed for step in need.steps)
    if verdict.state == "blocked" and verdict.lacks_binary and not any(lack.kind == "os" for lack in verdict.lacks):
        planned = verdict.name in plan(catalog)
        report["fix"] = "; ".join(_fixes(need)) if planned else _fix_without_plan(catalog, verdict)
    return report


def next_move(step: Step) -> str:
    install = f"run `{install_command([step.verdict.name])}`"
    if step.state == "needs_trust":
        return f"run `{step.verdict.root.trust_command()}`" + ("" if step.inert else f", then {install}")
    return f"it is installed on first need; to have it now, {install}" if step.unasked else install


def refuse_until_installed(catalog: Catalog, verdict: Verdict) -> None:
    """Tells whoever loads a blocked skill if it is worth loading again."""
    if awaits_tools(catalog, verdict):
        advice = f"load it again in a moment, or run `{install_command([verdict.name])}`"
        message = f"Skill {verdict.name!r} is blocked: {verdict.reason}. That is installed on first need: {advice}."
        raise OpenskilldError("blocked", message, 403)


def recipe_advice(name: str, binaries: list[str]) -> str:
    return (
        f"install {', '.join(binaries)} yourself, or give a recipe under `skills.{name}.install` in the config, "
        "such as `[{kind: apt, package: PACKAGE}]`"
    )


def _fixes(need: InstallNeed) -> list[str]:
    advice = [f"no recipe works on this machine: {recipe_advice(need.verdict.name, need.unmet)}"] if need.unmet else []
    return [*dict.fromkeys(next_move(step) for step in need.steps if step.wanted), *advice]


def _fix_without_plan(catalog: Catalog, verdict: Verdict) -> str:
    binaries = [name for lack in verdict.lacks if lack.is_binary for name in lack.names]
    if found := list(filter(None, map(login_machine(catalog).which, binaries))):
        return f"the login PATH has {', '.join(found)}, so add that folder to this PATH"
    return recipe_advice(verdict.name, binaries)


def step_report(catalog: Catalog, step: Step) -> StepReport:
    places, key, entry = catalog.machine.places, step.recipe.key, step.entry
    running = is_claimed(places, key)
    has_log = running or (entry is not None and bool(entry.error))
    return {
        "recipe": str(step.recipe),
        "bins": list(step.wanted),
        "inert": step.inert,
        "state": "installing" if running else step.state,
        "reason": "" if running else step.reason,
        "failures": entry.failures if entry else 0,
        "retry_at": timestamp(entry.retry_at) if entry and step.state == "retrying" else None,
        "log": log_tail(places, key) if has_log else [],
        "log_file": log_path(places, key) if has_log else None,
    }


def _installed(catalog: Catalog, verdict: Verdict) -> list[InstalledTool]:
    installs = recorded_installs(catalog).installs
    entries = [installs[key] for key in recipes_by_key(catalog, verdict) if key in installs]
    entries = [replace(entry, recipe=without_credentials(entry.recipe)) for entry in entries]  # 0.1.0 kept tokens
    return [msgspec.convert(asdict(entry), InstalledTool) for entry in entries if entry.state == "installed"]
