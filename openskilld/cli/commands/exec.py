import argparse
import os
import signal

from openskilld.base.errors import bad_request
from openskilld.cli.output import notify
from openskilld.cli.reading import caller_arguments, caller_keys
from openskilld.client.launch import skill_environment


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] NAME -- CMD...\n       %(prog)s [OPTIONS] NAME -c 'COMMAND'"
    _options(parser)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("command", metavar="CMD", nargs=argparse.REMAINDER, help="a program and its arguments")


def _options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-c", dest="script", metavar="COMMAND", help="run this through a shell, so that $KEY expands")
    add_optional = "also install this well-known optional library of the skill's"
    parser.add_argument("--with", dest="optional", metavar="LIBRARY", action="append", help=add_optional)
    caller_arguments(parser)


def run(args: argparse.Namespace) -> int:
    command = _command(args)
    optional = [name for given in args.optional or () for name in given.replace(",", " ").split()]
    environment = skill_environment(caller_keys(args) | {"name": args.name}, optional, notify)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environment)
    except OSError as error:
        notify(f"Cannot run {command[0]}: {error.strerror}. See `openskilld why {args.name}`.")
        return 127 if isinstance(error, FileNotFoundError) else 126


def _command(args: argparse.Namespace) -> list[str]:
    command: list[str] = args.command
    if command and command[0].startswith("-"):  # options were given after NAME
        parser = argparse.ArgumentParser("openskilld exec NAME")
        _options(parser)
        end = command.index("--") if "--" in command else len(command)
        parser.add_argument("stray", nargs="*", help=argparse.SUPPRESS)
        parser.parse_args(command[:end], args)
        if args.stray and not args.script:
            raise bad_request("Put `--` between the options and the command.")
        command = args.stray + command[end + 1 :]
    if args.script and command:
        raise bad_request("Give the whole command to `-c` as one word, in single quotes, or leave out `-c`.")
    if args.script:
        # Skills and models write for bash.
        return ["/bin/bash" if os.path.exists("/bin/bash") else "/bin/sh", "-c", "--", args.script]
    if not command or not command[0]:
        raise bad_request("Name a command to run, as in `openskilld exec NAME -- gh --version`.")
    return command
