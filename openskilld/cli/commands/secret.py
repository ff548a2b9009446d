import argparse
import getpass
import json
import os
import sys

from openskilld.base.errors import bad_request
from openskilld.cli.curating import own_caller, print_curated
from openskilld.cli.output import notify, print_table, safe
from openskilld.cli.reading import workspace_argument


def arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(prog=parser.prog, dest="action", required=True)
    store = actions.add_parser("set", help="store a value, from a hidden prompt or standard input")
    store.add_argument("name", metavar="NAME")
    store.add_argument("variable", metavar="VAR")
    store.add_argument("value", nargs="*", help=argparse.SUPPRESS)  # or argparse would print it as it refused it
    store.add_argument("--command", metavar="CMD", help="store a shell command that prints the value; `exec` runs it")
    workspace_argument(store)
    unset = actions.add_parser("unset", help="remove one stored variable, or all of a skill's")
    unset.add_argument("name", metavar="NAME")
    unset.add_argument("variable", metavar="VAR", nargs="?")
    actions.add_parser("move", help="move every `api_key` and `env` value out of the config")
    listing = actions.add_parser("list", help="show which are set, without their values")
    listing.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    from msgspec import to_builtins

    from openskilld.api.app import App
    from openskilld.features.curate.secrets import (
        list_secrets,
        move_secrets,
        set_secret,
        skill_for_secret,
        unset_secret,
    )
    from openskilld.settings.secret_values import MAX_BYTES
    from openskilld.settings.secrets import Secret

    engine = App().engine
    if args.action == "set":
        if args.value:
            raise bad_request(
                "Leave the value off the command line, where others can see it. It is asked for, or piped in."
            )
        caller = own_caller(args)
        verdict = skill_for_secret(engine.catalog(caller), args.name, args.variable)
        prompt = f"{args.variable} for {safe(verdict.name)} (hidden): "
        secret = Secret(_value(prompt, MAX_BYTES + 3)) if args.command is None else Secret(command=args.command)
        print_curated(set_secret(engine, caller, verdict, args.variable, secret))
    elif args.action == "unset":
        print_curated(unset_secret(engine.places, args.name, args.variable))
    elif args.action == "move":
        print_curated(move_secrets(engine.places))
    elif args.json:
        print(json.dumps({"secrets": to_builtins(list_secrets(engine.places))}, ensure_ascii=False))
    elif rows := list_secrets(engine.places):
        kinds = {"value": "stored", "command": "from a command", "config": "written in the config"}
        print_table(("skill", "variable", "value"), [(row.name, row.variable, kinds[row.kind]) for row in rows])
    else:
        notify("No secrets are stored. Store one with `openskilld secret set NAME VAR`.")
    return 0


def _value(prompt: str, limit: int) -> str:
    try:
        text = getpass.getpass(prompt) if sys.stdin.isatty() else os.fsdecode(sys.stdin.buffer.read(limit))
    except EOFError:
        return ""
    return text.removeprefix("\ufeff").strip()
