import argparse

from openskilld.api.app import App
from openskilld.base.text import counted
from openskilld.cli.approval import confirm, show_progress
from openskilld.cli.output import notify, safe
from openskilld.cli.reading import workspace_argument
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.features.install.explain import explain_install, install_command, next_move
from openskilld.features.install.operations import Installation
from openskilld.features.install.perform import Attempt
from openskilld.features.install.plan import InstallNeed
from openskilld.features.install.record import log_path
from openskilld.features.install.step import Step
from openskilld.features.install.store import is_claimed
from openskilld.pipeline.verdict import Verdict


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: every skill that lacks a binary")
    parser.add_argument("--dry-run", action="store_true", help="print the plan and change nothing")
    parser.add_argument("--yes", "-y", action="store_true", help="approve the plan without being asked")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    installation = Installation(App().engine, Caller(args.workspace), args.names, show_progress)
    _show_plan(installation.attempts, installation.needs, installation.held_states)
    if args.dry_run:
        for verdict in installation.named:
            if all(need.verdict is not verdict for need in installation.needs):
                _report(installation.catalog, verdict)
        return 0
    if installation.needs_approval and not args.yes:
        confirm(f"Run {counted(len(installation.attempts), 'install')}?")
    succeeded, verdicts = installation.run(_run)
    complete = [_report(installation.catalog, verdict) for verdict in verdicts]
    return 0 if succeeded and (all(complete) or not args.names) else 1


def _show_plan(attempts: list[Attempt], needs: list[InstallNeed], held: tuple[str, ...]) -> None:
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
    nature = step.recipe.ask or ("inert" if step.inert else step.installer.risk(step.recipe))
    return f"{skills}: {step.recipe}, for {', '.join(step.wanted) or 'its scripts'} ({nature})"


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
    fix = explain_install(catalog, verdict)["fix"] or verdict.fix
    notify(f"{verdict.name} is {verdict.state}: {verdict.reason}." + (f" Fix: {fix}." if fix else ""))
    return verdict.state == "blocked" and not any(lack.is_binary or lack.kind == "os" for lack in verdict.lacks)
