import argparse

from openskilld.base.places import Places
from openskilld.cli.output import safe
from openskilld.cli.reading import folder
from openskilld.features.audit.consent import withdraw_all
from openskilld.settings import trust


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", type=folder, default=".", help="default: the current folder"
    )


def run(args: argparse.Namespace) -> int:
    revoked = trust.revoke(places := Places.of_user(), args.folder)
    for each in revoked:
        withdraw_all(places, each)
    print(safe(f"No longer trusted: {', '.join(revoked)}" if revoked else f"{args.folder} was not trusted"))
    return 0
