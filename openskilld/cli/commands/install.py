import argparse
import sys

from openskilld.api.app import App
from openskilld.base.text import counted, some_of
from openskilld.cli.approval import confirm, show_progress
from openskilld.cli.output import notify, safe
from openskilld.cli.reading import workspace_argument
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.features.install.explain import explain_install, install_command, next_move
from openskilld.features.install.operations import Installation
from openskilld.features.install.perform import Attempt
from openskilld.features.install.record import log_path
from openskilld.features.install.space import size_text
from openskilld.features.install.step import Step
from openskilld.features.install.store import is_claimed
from openskilld.features.libraries.kept import reading_many
from openskilld.features.libraries.running import library_note
from openskilld.pipeline.verdict import Verdict


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: every skill that lacks a tool or a library")
    parser.add_argument("--dry-run", action="store_true", help="print the plan and change nothing")
    parser.add_argument("--upgrade", action="store_true", help="move what is installed to its newest release")
    parser.add_argument("--yes", "-y", action="store_true", help="approve the plan without being asked")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    engine, caller = App().engine, Caller(args.workspace)
    with reading_many(engine.places.state, () if args.names else engine.catalog(caller).winners.values()):
        installation = Installation(engine, caller, args.names, show_progress, args.upgrade)
    print("\n".join(map(safe, [_summary(installation, args.upgrade), *_details(installation)])), flush=True)
    if args.dry_run:
        for verdict in installation.named:
            if all(need.verdict is not verdict for need in installation.needs):
                _report(installation.catalog, verdict)
        return 0
    if installation.needs_approval and not args.yes:
        confirm(f"Run {counted(len(installation.attempts), 'install')}?")
    succeeded, verdicts = installation.run(_run)
    if not args.yes and sys.stdin.isatty() and installation.found_more():
        return run(args)  # which shows the unrestricted commands, and asks
    complete = [_report(installation.catalog, verdict) for verdict in verdicts]
    return 0 if succeeded and (all(complete) or not args.names or args.upgrade) else 1


def _summary(installation: Installation, upgrade: bool) -> str:
    attempts, noun = installation.attempts, "upgrade" if upgrade else "install"
    summary = f"Nothing to {noun}."
    if attempts:
        skills = {step.verdict.name for attempt in attempts for step in attempt.steps}
        inert = sum(attempt.steps[0].inert for attempt in attempts)
        root = sum(attempt.steps[0].installer.needs_root for attempt in attempts)
        kinds = {"inert": inert, "may run a package's own code": len(attempts) - inert - root, "as root": root}
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
        summary = f"{counted(len(attempts), noun)} for {counted(len(skills), 'skill')}: {counts}."
    held = [need for need in installation.needs if any(s.state in installation.held_states for s in need.steps)]
    unmet = [need for need in installation.needs if need.unmet]
    for label, needs in (("Held back", held), ("No usable recipe", unmet)):
        if needs:
            summary += f" {label}: {some_of([need.verdict.name for need in needs])}."
    return summary


def _details(installation: Installation) -> list[str]:
    attempts, needs, held, lines = installation.attempts, installation.needs, installation.held_states, []
    for attempt in attempts:
        lines += [_heading(attempt.steps[0], ", ".join(step.verdict.name for step in attempt.steps))]
        lines += [f"  {command}" for command in attempt.show()]
    for need in needs:
        name = need.verdict.name
        lines += [f"{name}: {s.recipe} is held, as {s.reason}; {next_move(s)}" for s in need.steps if s.state in held]
        lines += [f"{name}: cannot use {recipe}: {reason}" for recipe, reason in need.unusable.items()]
        lines += [f"{name}: no recipe gives {binary} on this machine" for binary in need.unmet]
    return ["", *lines] if lines else []


def _heading(step: Step, skills: str) -> str:
    nature = step.recipe.ask or ("inert" if step.inert else step.installer.risk(step.recipe))
    if step.recipe.from_table:
        nature += "; from openskilld's table"
    if step.entry and step.entry.state == "too_large":
        nature += f"; {size_text(step.entry.size)} or more"
    return f"{skills}: {step.recipe}, for {', '.join(step.wanted) or 'its scripts'} ({nature})"


def _run(attempt: Attempt) -> bool:
    places, recipe = attempt.catalog.machine.places, attempt.job.recipe
    notify(f"Waiting for another install of {recipe}" if is_claimed(places, recipe.key) else f"Installing {recipe}")
    entry, step = attempt.run(), attempt.steps[0]
    old = step.entry if attempt.job.upgrade else None
    if entry is None or entry.state == "installed":
        version = entry.version if entry else ""
        was = "" if old is None else " (no newer release)" if old.version == version else f" (was {old.version})"
        print(safe(f"Installed {recipe} {version}".rstrip() + was), flush=True)
        return True
    command = install_command([step.verdict.name], upgrade=attempt.job.upgrade)
    again = f"To allow that, run `{command}` again."
    advice = again if entry.state == "not_inert" else f"The log is {log_path(places, recipe.key)}."
    notify(f"Could not install {recipe}: {entry.error}. {'The installed build is kept. ' if old else ''}{advice}")
    return False


def _report(catalog: Catalog, verdict: Verdict) -> bool:
    """Whether the skill now has its binaries."""
    if verdict.state == "ready":
        print(safe(f"{verdict.name} is ready. {library_note(catalog, verdict) or verdict.exec_note}".rstrip()))
        return True
    fix = explain_install(catalog, verdict)["fix"] or verdict.fix
    notify(f"{verdict.name} is {verdict.state}: {verdict.reason}." + (f" Fix: {fix}." if fix else ""))
    return verdict.state == "blocked" and not any(lack.is_binary or lack.kind == "os" for lack in verdict.lacks)
