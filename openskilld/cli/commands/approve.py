import argparse
import os

from openskilld.api.app import App
from openskilld.api.request import Request, read_request
from openskilld.cli.approval import asks, confirm
from openskilld.cli.output import safe
from openskilld.cli.reading import caller_arguments, caller_keys
from openskilld.features.audit.notices import supplier
from openskilld.features.audit.release import Release
from openskilld.pipeline.choices import command_line


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask in a terminal")
    parser.add_argument("--undo", action="store_true", help="take back what was approved for this skill")
    caller_arguments(parser)


def run(args: argparse.Namespace) -> int:
    engine, caller = App().engine, read_request(Request, caller_keys(args)).caller
    release = Release.of(engine.catalog(caller), args.name)
    name, folder = release.verdict.name, os.path.dirname(release.verdict.file.path)
    if args.undo:
        print(safe(f"Took back what was approved for {name}." if release.undo() else f"{name} had no approval."))
        return 0
    if not (release.lures or release.skill_key or release.secrets):
        print(safe(f"{name} is not held, so there is nothing to approve. Recipes wait for `openskilld install`."))
        return 0
    for lure in release.lures:
        print(safe(f"{folder}/{lure.file}:{lure.line} {lure.message}"))
    if release.secrets:
        print(safe(f"{name}, from {supplier(release.verdict)}, would get the secrets that are set under that name."))
    if release.skill_key:
        print(safe(f"{name} would get `skills.{release.skill_key}` from the config, with any secrets in it."))
    if asks(args.yes):
        confirm(f"Approve this for {safe(name)}?")
    release.record()
    now = engine.catalog(caller).find(name)
    print(safe(f"Approved. {name} is {now.state}{f': {now.reason}' if now.reason else ''}."))
    print(safe(f"To undo: {command_line('approve', [name], '--undo')}"))
    return 0
