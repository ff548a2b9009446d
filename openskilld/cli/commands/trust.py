import argparse

from openskilld import trust
from openskilld.cli.output import safe
from openskilld.cli.reading import folder
from openskilld.places import Places


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", type=folder, default=".", help="default: the current folder"
    )


def run(args: argparse.Namespace) -> int:
    project = trust.grant(Places.of_user(), args.folder)
    print(f"Trusted {safe(project.top)}")
    return 0
