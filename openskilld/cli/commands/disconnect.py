import argparse

from openskilld.cli.commands import connect
from openskilld.features.agents.connect import disconnect

arguments = connect.arguments


def run(args: argparse.Namespace) -> int:
    places, agent, folder = connect.chosen_agent(args)
    note = agent.parting_note(folder)
    changes = disconnect(places, agent, folder, dry_run=args.dry_run)
    connect.print_changes(changes, args.dry_run)
    if not changes:
        print(f"{agent.title} is not connected.")
    elif not args.dry_run:
        print(f"Disconnected {agent.title}. {note}".rstrip())
    return 0
