import argparse
import os
import signal

from openskilld.base.errors import bad_request
from openskilld.cli.output import notify
from openskilld.cli.reading import caller_arguments, caller_keys
from openskilld.client.session import Session


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] NAME -- CMD..."
    caller_arguments(parser)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("command", metavar="CMD", nargs=argparse.REMAINDER, help="a program and its arguments")


def run(args: argparse.Namespace) -> int:
    command = _command(args)
    added = Session().ask("/v1/why", caller_keys(args) | {"name": args.name})["exec"]
    environment = os.environ | _values(args.name, added["config_keys"], added["variables"])
    if added["path"]:
        # Last, so that a package cannot stand in for a program that the user already has.
        folders = [environment.get("PATH", os.defpath), *map(os.path.realpath, added["path"])]
        environment["PATH"] = os.pathsep.join(filter(None, folders))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environment)
    except OSError as error:
        notify(f"Cannot run {command[0]}: {error.strerror}. See `openskilld why {args.name}`.")
        return 127 if isinstance(error, FileNotFoundError) else 126


def _command(args: argparse.Namespace) -> list[str]:
    command: list[str] = args.command
    if "--" in command and command[0].startswith("-"):  # options were given after NAME
        parser, end = argparse.ArgumentParser("openskilld exec"), command.index("--")
        caller_arguments(parser)
        parser.parse_args(command[:end], args)
        command = command[end + 1 :]
    if not command or not command[0]:
        raise bad_request("Name a command to run, as in `openskilld exec NAME -- gh --version`.")
    return command


def _values(name: str, config_keys: list[str], variables: list[str]) -> dict[str, str]:
    if not variables:
        return {}
    from openskilld.settings.secrets import secret_values

    return secret_values(name, config_keys, variables)
