import argparse

from openskilld.cli.curating import curate
from openskilld.cli.reading import workspace_argument


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    how = parser.add_mutually_exclusive_group(required=True)
    how.add_argument(
        "text", metavar="TEXT", nargs="?", help="what the model should read; the skill's file stays as it is"
    )
    how.add_argument("--shorten", action="store_true", help="cut it to 250 characters, keeping when to use the skill")
    how.add_argument("--clear", action="store_true", help="go back to the skill's own")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    from openskilld.features.curate.choose import describe

    return curate(args, lambda scope: describe(scope, args.name, "" if args.clear else args.text))
