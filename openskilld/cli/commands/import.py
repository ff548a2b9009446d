import argparse
import os

from openskilld.cli.approval import confirm
from openskilld.cli.curating import apply
from openskilld.cli.output import print_fields, say, short_paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program", choices=("openclaw",), help="whose settings to take; they are only read")
    parser.add_argument("--yes", action="store_true", help="take them without asking")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--dry-run", action="store_true", help="only show them")
    how.add_argument("--undo", action="store_true", help="take back the last import, but not what you changed since")


def run(args: argparse.Namespace) -> int:
    from openskilld.api.app import App
    from openskilld.engine.caller import Caller
    from openskilld.features.curate.imports import take, take_back
    from openskilld.features.curate.openclaw import plan_import
    from openskilld.features.curate.openclaw_config import OpenClawFiles

    engine = App().engine
    if args.undo:
        return apply(engine, lambda: take_back(engine.places))
    openclaw = OpenClawFiles(engine.places.home, os.environ)
    plan = plan_import(engine.catalog(Caller()), openclaw)
    exists, file = os.path.exists(openclaw.config_file), short_paths(openclaw.config_file)
    if plan.items:
        say(f"From {file if exists else short_paths(openclaw.state)}:")
    else:
        say(
            f"There is nothing new to take from {file}."
            if exists
            else f"There is nothing to take: {file} does not exist."
        )
    kinds = dict.fromkeys(kind for kind, _ in plan.items)
    taken = [(f"{kind.capitalize()}s", [what for each, what in plan.items if each == kind]) for kind in kinds]
    print_fields([*taken, ("Not taken", plan.left)])
    if "sources" in plan.patch:
        say("Those folders will count as your own: their skills get their keys, and their tools may be installed.")
    if plan.items and not args.dry_run:
        if not args.yes:
            confirm("Take these?")
        apply(engine, lambda: take(plan, engine.places))
    return 0
