import argparse

from openskilld.cli.reading import block_arguments, reading_arguments, report


def arguments(parser: argparse.ArgumentParser) -> None:
    block_arguments(parser)
    parser.add_argument("--query", metavar="TEXT", help="the user's message; skills that suit it come first")
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    keys = {"budget": args.budget, "format": args.format, "query": args.query}
    return report(args, "/v1/prompt", lambda reply: print(reply["text"], end=""), **keys)
