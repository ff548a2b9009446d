import argparse
import json
import os

from msgspec.structs import asdict

from openskilld.base.places import Places
from openskilld.base.text import some_of, without_credentials
from openskilld.cli.git_output import FetchMeter, open_lock, print_restorations
from openskilld.cli.output import notify, safe
from openskilld.cli.reading import workspace_argument
from openskilld.features.git.restore import Restoration, check, restoring
from openskilld.features.git.skills_cli import PROJECT_FILE
from openskilld.settings.trust import find_project, trust_record


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="only compare, and exit 1 if anything differs")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--scheduled", action="store_true", help=argparse.SUPPRESS)  # by the daemon
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    places = Places.of_user()
    project = find_project(args.workspace, places.home)
    if args.scheduled and not project.trusted_by(trust_record(places).read().folders):
        return 0
    lock = open_lock(places, args.workspace, must_exist=not os.path.exists(f"{project.top}/{PROJECT_FILE}"))
    progress, notices = None if args.scheduled else FetchMeter(), list[str]()
    if not lock.exists:
        if args.scheduled:
            return 0
        from openskilld.features.git.skills_cli_restore import restore_skills_cli  # our own lock needs no layout rules

        outcomes, notices = restore_skills_cli(places, project.top, progress, only_check=args.check)
    elif args.check:
        outcomes = list(check(places, lock))
    else:
        with restoring(places, lock, progress, unattended=args.scheduled) as outcomes:
            for outcome in outcomes:
                outcome.publish(unattended=args.scheduled)
    if lock.exists and not lock.sources:
        notices.append(f"{lock.path} names no skills. `openskilld add GIT-URL --project` locks some.")
    if args.json:
        print(json.dumps({"sources": list(map(_row, outcomes)), "notices": notices}))
    else:
        _print_check(outcomes, is_ours=lock.exists) if args.check else print_restorations(
            outcomes, quiet=args.scheduled
        )
        notify(*notices)
    return int(any(each.error or (args.check and each.differences) for each in outcomes))


def _print_check(outcomes: list[Restoration], *, is_ours: bool) -> None:
    for each in outcomes:
        state = f"differs: {some_of(each.differences, 50)}" if each.differences else "is as locked"
        print(safe(f"{each.source.origin} {state}"))
    if any(each.differences for each in outcomes):
        # That file may name no commit, and then fetching again cannot bring back the version that it hashed.
        further = "" if is_ours else " If a hash still differs, lock that skill with `openskilld add URL --project`."
        notify(f"This checkout does not match its lock. Run `openskilld sync`.{further}")


def _row(outcome: Restoration) -> dict[str, object]:
    source, problems = outcome.source, {"error": outcome.error, "differences": outcome.differences}
    return {"name": source.name, "url": without_credentials(source.url), **asdict(outcome.update), **problems}
