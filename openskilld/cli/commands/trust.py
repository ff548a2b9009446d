import argparse
import time

from openskilld.api.app import App
from openskilld.cli.output import safe
from openskilld.cli.reading import folder
from openskilld.engine.caller import Caller
from openskilld.features.install.consent import approve_present
from openskilld.settings import trust


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", type=folder, default=".", help="default: the current folder"
    )


def run(args: argparse.Namespace) -> int:
    engine = App().engine
    engine.settings.get(time.monotonic())  # a broken config stops us before anything is granted
    project = trust.grant(engine.places, args.folder)
    print(f"Trusted {safe(project.top)}")
    for line in approve_present(engine, Caller(project.workspace), lambda root: root.project == project.top):
        print(line)
    return 0
