import argparse
import os

from openskilld.base.places import Places
from openskilld.cli.output import notify, safe
from openskilld.client.wire import Connection, Unreachable
from openskilld.features.agents.agent import Agent, find_agent
from openskilld.features.agents.connect import FileEdit, connect
from openskilld.features.builtins import load_plugins


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="claude, codex, gemini, opencode, copilot, cursor or a plugin's")
    parser.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")


def run(args: argparse.Namespace) -> int:
    places, agent, folder = chosen_agent(args)
    changes, wiring = connect(places, agent, folder, dry_run=args.dry_run)
    print_changes(changes, args.dry_run)
    if not changes:
        print(f"{agent.title} is already connected.")
    elif not args.dry_run:
        print(f"Connected {agent.title}. Restart it if it is running.")
    for note in wiring.notes:
        print(safe(note))
    if wiring.step:
        print(f"One step is left: {safe(wiring.step)}.")
    try:
        Connection().close()
    except Unreachable:
        notify("No daemon is running, so hooks are slower and nothing is installed. See `openskilld service install`.")
    return 0


def chosen_agent(args: argparse.Namespace) -> tuple[Places, Agent, str]:
    """With the agent's settings folder. It reads no config, so that a broken one cannot stop `disconnect`."""
    places = Places.of_user()
    agent = find_agent(load_plugins(places), args.agent)
    return places, agent, agent.folder(places.home, os.environ)


def print_changes(changes: list[FileEdit], dry_run: bool) -> None:
    for change in changes:
        verb = "Created" if change.before is None else "Removed" if change.after is None else "Changed"
        for line in change.diff() if dry_run else [f"{verb} {change.path}"]:
            print("\t".join(map(safe, line.split("\t"))))
