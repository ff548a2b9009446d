import argparse

from openskilld.cli.curating import curate, scope_arguments


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="the folder of the skill that should win its name")
    parser.add_argument("--clear", action="store_true", help="go by the sources' order again; PATH may be a name")
    scope_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from openskilld.features.curate.choose import clear_preference, prefer

    return curate(
        args, lambda scope: (clear_preference if args.clear else prefer)(scope, args.path), project=args.project
    )
