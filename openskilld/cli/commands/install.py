import argparse

from openskilld.cli.approval import confirm, show_progress
from openskilld.cli.output import notify, safe
from openskilld.cli.reading import workspace_argument
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.install.by_hand import adopt
from openskilld.install.consent import approve
from openskilld.install.ledger import log_path
from openskilld.install.perform import Attempt
from openskilld.install.plan import MAX_UNASKED, Need, Step, by_recipe, plan
from openskilld.install.store import is_claimed
from openskilld.install.story import install_command, install_story, next_move
from openskilld.pipeline.verdict import Verdict
from openskilld.text import counted


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: every skill that lacks a binary")
    parser.add_argument("--dry-run", action="store_true", help="print the plan and change nothing")
    parser.add_argument("--yes", "-y", action="store_true", help="approve the plan without being asked")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    engine, caller = Engine(), Caller(args.workspace)
    catalog = engine.catalog(caller)
    named, needs = list(dict.fromkeys(map(catalog.find, args.names))), plan(catalog)
    chosen = [needs[verdict.name] for verdict in named if verdict.name in needs] if named else list(needs.values())
    held = ("needs_trust",) if named else ("needs_trust", "removed")
    steps = [step for need in chosen for step in need.steps if step.state not in held]
    attempts = [Attempt(catalog, each, by_hand=True, echo=show_progress) for each in by_recipe(steps).values()]
    _show_plan(attempts, chosen, held)
    if args.dry_run:
        for verdict in named:
            if verdict.name not in needs:
                _report(catalog, verdict)
        return 0
    if not args.yes and (len(attempts) > MAX_UNASKED or not all(step.inert and step.approved for step in steps)):
        confirm(f"Run {counted(len(attempts), 'install')}?")
    approve(engine.places, [(step.verdict.root, step.recipe) for step in steps], caller.workspace)
    succeeded = [_run(attempt) for attempt in attempts]
    catalog = engine.catalog(caller)
    asked_for = dict.fromkeys(verdict.name for verdict in named or [step.verdict for step in steps])
    verdicts = [catalog.find(name) for name in asked_for]
    for verdict in verdicts:
        adopt(engine.places, verdict)
    complete = [_report(catalog, verdict) for verdict in verdicts]
    return 0 if all(succeeded) and (all(complete) or not named) else 1


def _show_plan(attempts: list[Attempt], needs: list[Need], held: tuple[str, ...]) -> None:
    lines = []
    for attempt in attempts:
        lines += [_heading(attempt.steps[0], ", ".join(step.verdict.name for step in attempt.steps))]
        lines += [f"  {command}" for command in attempt.show()]
    for need in needs:
        name = need.verdict.name
        lines += [f"{name}: {s.recipe} is held, as {s.reason}; {next_move(s)}" for s in need.steps if s.state in held]
        lines += [f"{name}: cannot use {recipe}: {reason}" for recipe, reason in need.unusable.items()]
        lines += [f"{name}: no recipe gives {binary} on this machine" for binary in need.unmet]
    print("\n".join(map(safe, lines)) or "Nothing to install.", flush=True)


def _heading(step: Step, skills: str) -> str:
    nature = "inert" if step.inert else step.installer.risk(step.recipe)
    return f"{skills}: {step.recipe}, for {', '.join(step.wanted)} ({nature})"


def _run(attempt: Attempt) -> bool:
    places, recipe = attempt.catalog.machine.places, attempt.job.recipe
    notify(f"Waiting for another install of {recipe}" if is_claimed(places, recipe.key) else f"Installing {recipe}")
    entry = attempt.run()
    if entry is None or entry.state == "installed":
        print(safe(f"Installed {recipe} {entry.version if entry else ''}".rstrip()), flush=True)
        return True
    again = f"To allow that, run `{install_command([attempt.steps[0].verdict.name])}` again."
    advice = again if entry.state == "not_inert" else f"The log is {log_path(places, recipe.key)}."
    notify(f"Could not install {recipe}: {entry.error}. {advice}")
    return False


def _report(catalog: Catalog, verdict: Verdict) -> bool:
    """Whether the skill now has its binaries."""
    if verdict.state == "ready":
        print(safe(f"{verdict.name} is ready. {verdict.exec_note}".rstrip()))
        return True
    fix = install_story(catalog, verdict).get("fix") or verdict.fix
    notify(f"{verdict.name} is {verdict.state}: {verdict.reason}." + (f" Fix: {fix}." if fix else ""))
    return verdict.state == "blocked" and not any(lack.is_binary or lack.kind == "os" for lack in verdict.lacks)
