import argparse

from openskilld.base.errors import bad_request
from openskilld.cli.reading import block_arguments, caller_keys, folder, reading_arguments, report


def arguments(parser: argparse.ArgumentParser) -> None:
    block_arguments(parser)
    parser.add_argument("--query", metavar="TEXT", help="the user's message; skills that suit it come first")
    parser.add_argument("--output", metavar="FILE", type=folder, help="replace this file, atomically, with the block")
    parser.add_argument("--watch", action="store_true", help="keep running, and keep the --output file current")
    reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    keys = {"budget": args.budget, "format": args.format, "query": args.query}
    if not args.output:
        if args.watch:
            raise bad_request("--watch needs a file to keep current: add --output FILE.")
        return report(args, "/v1/prompt", lambda reply: print(reply["text"], end=""), list_omitted=args.json, **keys)
    from openskilld.cli.block_file import BlockFile

    file = BlockFile(args.output, caller_keys(args) | keys, as_json=args.json)
    file.update()
    if args.watch:
        file.keep_current()
    return 0
