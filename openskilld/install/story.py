"""Puts the plan into words: what waits, why, and the command that moves it on."""

import shlex
from dataclasses import asdict
from typing import Any

from openskilld.engine.catalog import Catalog
from openskilld.errors import OpenskilldError
from openskilld.install.ledger import log_path, log_tail, read_ledger
from openskilld.install.plan import Need, Step, login_machine, plan
from openskilld.install.store import is_claimed
from openskilld.install.tools import recipes_of
from openskilld.pipeline.judge import skill_config
from openskilld.pipeline.verdict import Verdict
from openskilld.settings.records import timestamp
from openskilld.text import counted, some_of

_NOTICES = {
    "automatic": "The daemon installs the tools of {skills} by itself. If none is running, run `{command}`.",
    "needs_install": "One approval would unblock {skills}. Run `{command}`.",
    "needs_more": "Tools for {skills} wait for `{command}`, but something else is missing too. See `openskilld list`.",
    "needs_trust": "Installs for {skills} wait until you trust this workspace. Run `{command}`.",
    "failed": "Installing failed for {skills}. See `openskilld why NAME`; to try again, run `{command}`.",
}


def install_notices(catalog: Catalog) -> list[str]:
    try:
        needs = plan(catalog).values()
    except OpenskilldError as error:
        return [f"Nothing is installed for now. {error.message}"]
    waiting: dict[tuple[str, str], dict[str, None]] = {}
    for need in needs:
        for step in need.steps if need.verdict.lacks_binary else ():
            state = _notice_for(need, step)
            trust = step.verdict.root.trust_command() if state == "needs_trust" else ""
            if state in _NOTICES:
                waiting.setdefault((state, trust), {})[need.verdict.name] = None
    return [
        _NOTICES[state].format(
            skills=f"{counted(len(names), 'skill')} ({some_of(sorted(names), 5)})",
            command=trust or install_command(sorted(names) if len(names) <= 5 else []),
        )
        for (state, trust), names in sorted(waiting.items())
    ]


def _notice_for(need: Need, step: Step) -> str:
    if step.state == "needs_install" and (need.unmet or not all(lack.is_binary for lack in need.verdict.lacks)):
        return "needs_more"
    return "failed" if step.state == "retrying" else step.state


def install_command(names: list[str]) -> str:
    # A skill's name is someone else's text: it must not turn into an option such as `--yes`.
    return shlex.join(["openskilld", "install", *(["--"] if any(n.startswith("-") for n in names) else []), *names])


def install_story(catalog: Catalog, verdict: Verdict) -> dict[str, Any]:
    """Those of `steps`, `unusable`, `installed` and `fix` that apply to the skill, for `/v1/why`."""
    story: dict[str, Any] = {}
    try:
        if verdict.has_recipes:
            story["installed"] = _installed(catalog, verdict)
        need = plan(catalog).get(verdict.name) if verdict.has_recipes and verdict.lacks_binary else None
    except OpenskilldError as error:
        return story | {"fix": error.message}
    if need:
        story["steps"] = [_step_story(catalog, step) for step in need.steps]
        story["unusable"] = [{"recipe": recipe, "reason": reason} for recipe, reason in need.unusable.items()]
    if verdict.state == "blocked" and verdict.lacks_binary and not any(lack.kind == "os" for lack in verdict.lacks):
        story["fix"] = "; ".join(_fixes(need)) if need else _fix_without_plan(catalog, verdict)
    return story


def next_move(step: Step) -> str:
    install = f"run `{install_command([step.verdict.name])}`"
    if step.state == "needs_trust":
        return f"run `{step.verdict.root.trust_command()}`" + ("" if step.inert else f", then {install}")
    return f"wait for the daemon to install it, or {install}" if step.unasked else install


def recipe_advice(name: str, binaries: list[str]) -> str:
    return (
        f"install {', '.join(binaries)} yourself, or give a recipe under `skills.{name}.install` in the config, "
        "such as `[{kind: apt, package: PACKAGE}]`"
    )


def _fixes(need: Need) -> list[str]:
    advice = [f"no recipe works on this machine: {recipe_advice(need.verdict.name, need.unmet)}"] if need.unmet else []
    return [*dict.fromkeys(map(next_move, need.steps)), *advice]


def _fix_without_plan(catalog: Catalog, verdict: Verdict) -> str:
    binaries = [name for lack in verdict.lacks if lack.is_binary for name in lack.names]
    if found := list(filter(None, map(login_machine(catalog).which, binaries))):
        return f"the login PATH has {', '.join(found)}, so add that folder to this PATH"
    return recipe_advice(verdict.name, binaries)


def _step_story(catalog: Catalog, step: Step) -> dict[str, Any]:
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


def _installed(catalog: Catalog, verdict: Verdict) -> list[dict[str, Any]]:
    own = skill_config(catalog.settings.config, verdict.name, verdict.skill, verdict.root)
    installs = read_ledger(catalog.machine.places).installs
    entries = [asdict(installs[recipe.key]) for recipe in recipes_of(verdict.skill, own) if recipe.key in installs]
    shown = ("recipe", "version", "bins", "at", "skills", "by_hand")
    return [{key: entry[key] for key in shown} for entry in entries if entry["state"] == "installed"]
