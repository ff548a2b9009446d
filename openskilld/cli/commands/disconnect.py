import argparse
import os

from openskilld.base.places import Places
from openskilld.cli.commands import connect
from openskilld.features.agents.agent import find_agent
from openskilld.features.agents.connect import disconnect
from openskilld.features.builtins import load_plugins


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=connect.AGENTS)
    parser.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")


def run(args: argparse.Namespace) -> int:
    # It reads no config, so that a broken one cannot stop it.
    places = Places.of_user()
    agent = find_agent(load_plugins(places), args.agent)
    folder = agent.folder(places.home, os.environ)
    note = agent.parting_note(folder)
    changes = disconnect(places, agent, folder, dry_run=args.dry_run)
    connect.print_changes(changes, args.dry_run)
    if not changes:
        print(f"{agent.title} is not connected.")
    elif not args.dry_run:
        print(f"Disconnected {agent.title}. {note}".rstrip())
    return 0
