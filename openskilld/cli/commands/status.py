import argparse
import json

from openskilld.cli.output import notify, print_fields
from openskilld.cli.reading import caller_keys, reading_arguments
from openskilld.client.session import Session


def arguments(parser: argparse.ArgumentParser) -> None:
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    session = Session()
    status = session.ask("/v1/status", caller_keys(args))
    if args.json:
        print(json.dumps(status, ensure_ascii=False))
    else:
        print_fields([(key.capitalize(), _plain(value)) for key, value in status.items()])
    if session.unreachable:
        notify(f"Cannot reach the daemon: {session.unreachable}. Run `openskilld serve`, or `openskilld doctor`.")
    return 1 if session.unreachable else 0


def _plain(value: object) -> list[str]:
    if isinstance(value, dict):
        return [", ".join(f"{key} {' '.join(_plain(item))}" for key, item in value.items() if item not in (None, []))]
    if isinstance(value, list):
        return [line for item in value for line in _plain(item)]
    return [{True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)]
