from __future__ import annotations

import argparse
import os
import signal

from openskilld.base.errors import OpenskilldError, bad_request
from openskilld.cli.output import notify
from openskilld.cli.reading import caller_arguments, caller_keys
from openskilld.client.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.exec import ExecSetup

_LONGEST_WAIT = 600  # seconds, an install's own limit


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
    command, keys = _command(args), caller_keys(args) | {"name": args.name}
    setup: ExecSetup = Session().ask("/v1/exec", keys)
    if setup["underway"] and not args.optional and not _is_writable(os.path.dirname(setup["secrets_file"])):
        setup = _wait_for_daemon(keys, setup)
    elif setup["pending"] or args.optional:
        setup = _install(keys, args.optional or []) or setup
    notify(*setup["notices"])
    environment = _environment(setup)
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


def _install(keys: dict[str, object], optional: list[str]) -> ExecSetup | None:
    """A failure is told and the command still runs, since it may not need what is missing."""
    from openskilld.api.app import App
    from openskilld.api.router import answer, resolve
    from openskilld.features.install.operations import supply

    app, caller, name = App(), resolve("/v1/exec", keys)[1].caller, str(keys["name"])
    if optional:
        from openskilld.features.libraries.chosen import choose

        catalog = app.engine.catalog(caller)
        choose(catalog, catalog.find(name), [each for given in optional for each in given.replace(",", " ").split()])
    try:
        supply(app.engine, caller, name, notify)
    except OpenskilldError as error:
        notify(error.message)
        return None
    return answer(app, "/v1/exec", keys | {"again": True}).data  # type: ignore[return-value]


def _is_writable(folder: str) -> bool:
    return os.access(folder, os.W_OK) if os.path.exists(folder) else _is_writable(os.path.dirname(folder))


def _wait_for_daemon(keys: dict[str, object], setup: ExecSetup) -> ExecSetup:
    """An agent's sandbox may reach the socket and yet not let us write where installs go."""
    import time

    notify(f"Waiting for the daemon to install what {setup['name']} lacks")
    session, deadline = Session(), time.monotonic() + _LONGEST_WAIT
    while setup["underway"] and time.monotonic() < deadline:
        time.sleep(0.2)
        setup = session.ask("/v1/exec", keys | {"again": True})
    return setup


def _environment(setup: ExecSetup) -> dict[str, str]:
    environment = dict(os.environ)
    if setup["variables"]:
        from openskilld.settings.secret_values import secret_values

        environment |= secret_values(setup["name"], setup["config_keys"], setup["variables"], setup["secrets_file"])
    for name, front in setup["front"].items():
        # Tools go last, so that a package cannot stand in for a program that the user already has.
        back = list(map(os.path.realpath, setup["tools"])) if name == "PATH" else []
        if front or back:
            held = environment.get(name, os.defpath if name == "PATH" else "")
            environment[name] = (os.pathsep if name.endswith("PATH") else " ").join(filter(None, [*front, held, *back]))
    if setup["front"]["PATH"]:
        environment.pop("PYTHONHOME", None)  # as activating a virtual environment does
    return environment
