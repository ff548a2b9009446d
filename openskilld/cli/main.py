"""Chooses the command, and turns errors into a message and an exit code."""

import argparse
import gc
import importlib
import os
import sys

from openskilld import __version__
from openskilld.base.errors import OpenskilldError, nearest

GROUPS = {
    "See your skills": {
        "list": "show skills and their states",
        "why": "explain one skill's state, and the fix",
        "tidy": "find unused, duplicate and costly skills",
        "search": "rank skills by a message",
    },
    "Choose among them": {
        "enable": "turn skills on, by name or glob",
        "disable": "turn skills off",
        "pin": "list skills first, and in full",
        "unpin": "undo `pin`",
        "prefer": "choose which folder wins a name",
        "describe": "replace or shorten a skill's description",
        "profile": "list profiles, or set this repository's default",
        "secret": "store a skill's key outside the config",
    },
    "Get skills": {
        "add": "add some or all of a git repository's skills",
        "update": "fetch git sources again, or preview that",
        "rollback": "return a git source to the commit before",
        "remove": "remove a git source, or a skill that came from one",
        "sync": "fetch exactly the skills in this repository's lock",
        "import": "take over OpenClaw's skill settings",
    },
    "Stay safe": {
        "audit": "show what skills can do",
        "approve": "release a held skill",
        "trust": "trust a workspace",
        "untrust": "stop trusting a workspace",
    },
    "Tools that skills need": {
        "install": "install what skills lack",
        "uninstall": "remove what was installed for a skill",
        "tools": "show what is installed, and free what no skill needs",
        "exec": "run a command with a skill's tools and variables",
        "shellenv": "print PATH and completion for your shell",
    },
    "Feed an agent": {
        "connect": "feed an agent",
        "disconnect": "undo `connect`",
        "prompt": "print the skills block",
        "hook": "answer an agent's hook",
        "mcp": "run an MCP server on standard input and output",
    },
    "Use a skill": {
        "show": "load a skill as the model would",
        "dispatch": "run a slash command as the user would",
        "commands": "list slash commands",
    },
    "Write skills": {
        "new": "start a new skill",
        "lint": "check skills strictly",
    },
    "Run the service": {
        "serve": "run the daemon in the foreground",
        "service": "install or remove the systemd units",
        "index": "fetch the search model, and index every skill",
        "status": "report on the daemon",
        "doctor": "check the whole set-up",
        "plugins": "list plugins",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}
# After these, what connected agents list by themselves is brought in step, whether or not a daemon runs.
_CHANGE_SKILLS = frozenset(
    """enable disable pin unpin prefer describe profile secret
    import approve add remove update rollback sync new""".split()  # noqa: SIM905
)
_LONG_LIVED = ("serve", "mcp")


class _Unshown(argparse.HelpFormatter):
    """argparse checks each option with a formatter, and to find colours and the width it would double our start-up."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=80)

    def _set_color(self, *_: object, **__: object) -> None:
        pass


def parser_for(command: str) -> argparse.ArgumentParser:
    summary = COMMANDS[command]
    vars(argparse)["_"] = str  # Python ships no translations of its messages, and the search for them is slow
    parser = argparse.ArgumentParser(
        f"openskilld {command}", description=f"{summary[0].upper()}{summary[1:]}.", formatter_class=_Unshown
    )
    module = importlib.import_module(f"openskilld.cli.commands.{command}")
    module.arguments(parser)
    parser.set_defaults(run=module.run)
    parser.formatter_class = argparse.HelpFormatter
    parser.suggest_on_error = True
    return parser


def main(argv: list[str] | None = None) -> int:
    command, *rest = (sys.argv[1:] if argv is None else argv) or [""]
    # Skills are UTF-8 whatever the locale says.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    if command == "help" and rest:
        command, rest = rest[0], ["--help"]
    if command and command not in COMMANDS:
        return _without_command(command)
    if command not in _LONG_LIVED:
        # Loading a library makes many objects and no cycles; collecting would take a fifth of the time.
        gc.set_threshold(1_000_000)
    args = argparse.Namespace()
    try:
        if command:
            parser_for(command).parse_args(rest, args)
        code: int = args.run(args) if command else importlib.import_module("openskilld.cli.overview").show_overview()
        sys.stdout.flush()
        if command in _CHANGE_SKILLS and not any(getattr(args, flag, 0) for flag in ("dry_run", "list", "check")):
            importlib.import_module("openskilld.cli.commands.connect").keep_agents_in_step()
    except OpenskilldError as error:
        if getattr(args, "json", False):
            from openskilld.api.reply import Reply

            sys.stdout.buffer.write(Reply.of_error(error).encoded()[0])
        return _fail(error.message, 2 if error.status == 400 else 1)
    except OSError as error:
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if isinstance(error, BrokenPipeError):
            return 0
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 1)
    except KeyboardInterrupt:
        return 130
    if argv is None and sys.modules.keys().isdisjoint(("atexit", "threading")):
        sys.stderr.flush()
        os._exit(code)  # nothing waits for the end, and taking the interpreter apart is a twentieth of a command
    gc.freeze()  # or Python would search all that we have loaded for cycles as it exits
    return code


def _fail(message: str, code: int) -> int:
    from openskilld.cli.output import notify

    notify(message)
    return code


def _without_command(word: str) -> int:
    if word in ("--version", "-V"):
        print(f"openskilld {__version__}")
        return 0
    if word not in ("-h", "--help", "help"):
        return _fail(f"There is no command {word!r}.{nearest(word, COMMANDS)} See `openskilld --help`.", 2)
    lines = "".join(
        f"{job}:\n" + "".join(f"  {name:<12}{summary}\n" for name, summary in group.items()) + "\n"
        for job, group in GROUPS.items()
    )
    print(f"usage: openskilld COMMAND [OPTIONS]\n\n{lines}Run `openskilld COMMAND --help` for its options.")
    return 0
