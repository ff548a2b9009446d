"""What the reading commands share: their options, and asking for this process's workspace and environment."""

import argparse
import os
import sys

from openskilld.cli.output import notify
from openskilld.client.session import Session, own_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def folder(text: str) -> str:
    try:
        return os.path.abspath(os.path.expanduser(text))
    except FileNotFoundError:
        raise argparse.ArgumentTypeError("the current folder no longer exists; `cd` to another") from None


def workspace_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workspace", metavar="DIR", type=folder, default=".", help="default: the current folder")


def caller_arguments(parser: argparse.ArgumentParser) -> None:
    workspace_argument(parser)
    add = parser.add_argument
    add("--profile", metavar="NAME", help="a profile from the config")
    add(
        "--add-dir",
        metavar="DIR",
        type=folder,
        action="append",
        help="also read this folder's project skills",
    )
    add("--allow", metavar="NAMES", help="only these skills, separated by commas")
    add("--sources", metavar="LEVELS", help="read only `user` or only `project` sources")


def reading_arguments(parser: argparse.ArgumentParser) -> None:
    caller_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the API's JSON")


def block_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--budget", metavar="N", help="the most characters that the block may have")
    parser.add_argument(
        "--format", metavar="F", help="xml, agentskills, markdown, anthropic-tool, openai-tool or openai-responses-tool"
    )


def caller_keys(args: argparse.Namespace) -> dict[str, object]:
    keys = {
        "workspace": args.workspace,
        "profile": args.profile,
        "allow": args.allow,
        "sources": args.sources,
    }
    return own_environment() | keys | {"add_dirs": args.add_dir}


def report(args: argparse.Namespace, path: str, show: Callable[[Any], None], /, **keys: object) -> int:
    """Asks `path`, then prints its JSON if `--json` was given, or has `show` print it."""
    session = Session()
    try:
        if args.json:
            sys.stdout.buffer.write(session.ask_encoded(path, caller_keys(args) | keys))
        else:
            data = session.ask(path, caller_keys(args) | keys)
            show(data)
            sys.stdout.flush()
            notify(*data.get("notices", ()))
    finally:
        if session.unreachable and session.unreachable.surprising:
            notify(f"Answering without the daemon: {session.unreachable}")
    return 0
