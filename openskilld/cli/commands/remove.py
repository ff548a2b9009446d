import argparse

from openskilld.base.places import Places
from openskilld.cli.git_output import as_typed, open_sources
from openskilld.cli.output import safe
from openskilld.features.git.operations import remove_source


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a name or an address; see `openskilld update --list`")


def run(args: argparse.Namespace) -> int:
    places = Places.of_user()
    source = remove_source(as_typed(args.source), places, open_sources(places))
    print(safe(f"Removed {source.name}, the copy of {source.origin}"))
    return 0
