import argparse
import json

from msgspec.structs import asdict

from openskilld.cli.output import notify, print_fields
from openskilld.cli.reading import caller_keys, reading_arguments


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fix",
        action="store_true",
        help="record the login environment again; make secrets private; update connections",
    )
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:

    from openskilld.base.places import Places
    from openskilld.cli.doctor.agents import mend_agents
    from openskilld.cli.doctor.daemon import check_daemon
    from openskilld.cli.doctor.environment import check_connections, check_environment
    from openskilld.cli.doctor.privacy import check_privacy
    from openskilld.cli.doctor.search import check_search
    from openskilld.cli.doctor.skills import check_config, check_skills
    from openskilld.daemon.service.recording import capture, record

    places = Places.of_user()
    if args.fix:
        login, _, notice = capture()
        notify(*filter(None, (notice, f"{record(places, login)}.")), *mend_agents(places))
    findings = [
        *check_config(places),
        *check_privacy(places, args.fix),
        *check_daemon(places),
        *check_environment(places),
        *check_connections(places),
        *check_skills(caller_keys(args)),
        *check_search(caller_keys(args)),
    ]
    healthy = all(finding.state != "error" for finding in findings)
    if args.json:
        print(json.dumps({"ok": healthy, "checks": list(map(asdict, findings))}, ensure_ascii=False))
    else:
        print_fields([(f"{f.state:<8}{f.check}", [f.detail, f.fix and f"Fix: {f.fix}"]) for f in findings])
    return 0 if healthy else 1
