import argparse
import os
import sys

from openskilld.api.app import App
from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.cli.output import notify, safe
from openskilld.client.wire import Connection, Unreachable
from openskilld.engine.caller import Caller
from openskilld.features.agents.agent import Agent, find_agent
from openskilld.features.agents.connect import ReadOnly, connect, installed_agents
from openskilld.features.agents.editing.file_edit import FileEdit
from openskilld.features.agents.upkeep import begin_upkeep, update_agents
from openskilld.features.builtins import load_plugins
from openskilld.features.search.background import prepare_search
from openskilld.settings.config import load_config

AGENTS = "claude, codex, gemini, opencode, copilot, cursor, openclaw, pi or a plugin's"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", nargs="?", help=f"{AGENTS}; default: offer those that are installed")
    parser.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")
    parser.add_argument("--yes", action="store_true", help="with no AGENT, connect them all without asking")


def run(args: argparse.Namespace) -> int:
    # No config is read yet, so that a broken one cannot stop this.
    places = Places.of_user()
    plugins = load_plugins(places)
    agents = [find_agent(plugins, args.agent)] if args.agent else _offered(installed_agents(plugins, places), args)
    done = 0
    for agent in agents:
        try:
            _connect(places, agent, args.dry_run)
            done += 1
        except ReadOnly as error:
            print_lines(error.message.splitlines())
            notify(f"{agent.title} is not connected, because its settings are read-only.")
        except OpenskilldError as error:
            if args.agent:
                raise
            notify(error.message)
    if done:
        _say_how_it_runs(places)
    if done and not args.dry_run:
        print_lines(prepare_search(places).splitlines())
    return 0 if done == len(agents) else 1


def _offered(found: list[Agent], args: argparse.Namespace) -> list[Agent]:
    if not found:
        print(f"No agent was found. Name one, as in `openskilld connect claude`: {AGENTS}.")
        return []
    print(f"Found {', '.join(f'{agent.title} ({agent.name})' for agent in found)}.", flush=True)
    if args.yes or args.dry_run:
        return found
    if not sys.stdin.isatty():
        print("Nothing was changed. Connect them all with `openskilld connect --yes`, or one by its name.")
        return []
    return [agent for agent in found if _agrees(f"Connect {agent.title}?")]


def _agrees(question: str) -> bool:
    print(f"{question} [Y/n] ", end="", file=sys.stderr, flush=True)
    return (line := sys.stdin.readline()) != "" and line.strip().lower() in ("", "y", "yes")


def _connect(places: Places, agent: Agent, dry_run: bool) -> None:
    folder = agent.folder(places.home, os.environ)
    changes, wiring = connect(places, agent, folder, dry_run=dry_run)
    print_changes(changes, dry_run)
    if not dry_run:
        names = frozenset(name for name, value in os.environ.items() if value.strip())
        begin_upkeep(App(places).engine, agent, folder, Caller(os.getcwd(), path=os.environ.get("PATH", ""), env=names))
    if not changes:
        print(f"{agent.title} is already connected.")
    elif not dry_run:
        print(f"Connected {agent.title}. Restart it if it is running.")
    print_lines([*wiring.notes, *([f"One step is left: {wiring.step}."] if wiring.step else [])])


def _say_how_it_runs(places: Places) -> None:
    try:
        Connection().close()
    except Unreachable:
        try:
            on_demand = load_config(places).daemon.on_demand
        except OpenskilldError as error:
            return notify(error.message)
        if on_demand:
            print("The agent will start a daemon when it needs one, which leaves after an idle half hour.")
            print("To turn that off, set `daemon.on_demand: false` in the config.")
        else:
            notify(
                "No daemon is running, so hooks are slower and nothing is installed. See `openskilld service install`."
            )
    return None


def print_changes(changes: list[FileEdit], dry_run: bool) -> None:
    for change in changes:
        verb = "Created" if change.before is None else "Removed" if change.after is None else "Changed"
        print_lines(change.diff() if dry_run else [f"{verb} {change.path}"])


def print_lines(lines: list[str]) -> None:
    for line in lines:
        print("\t".join(map(safe, line.split("\t"))))


def keep_agents_in_step() -> None:
    update_agents(App().engine)
