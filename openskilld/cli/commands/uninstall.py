import argparse
import shlex

from openskilld.api.app import App
from openskilld.base.errors import OpenskilldError
from openskilld.cli.approval import confirm, show_progress
from openskilld.cli.output import safe
from openskilld.cli.reading import workspace_argument
from openskilld.engine.caller import Caller
from openskilld.features.install.by_hand import installs_of, removal_command, remove
from openskilld.features.install.explain import install_command
from openskilld.features.install.installer import InstallFailed
from openskilld.features.install.upkeep import free_runtimes


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a skill, which need not exist any more")
    parser.add_argument("--yes", "-y", action="store_true", help="remove system packages without being asked")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    engine = App().engine
    catalog = engine.catalog(Caller(args.workspace))
    installs = installs_of(catalog, args.name)
    if not installs:
        print(safe(f"Nothing is installed for {catalog.find(args.name).name}."))
        return 0
    if commands := list(filter(None, (removal_command(catalog, entry) for entry in installs.values()))):
        print("\n".join(safe(shlex.join(command)) for command in commands), flush=True)
        if not args.yes:
            confirm("Run this?")
    for key, entry in installs.items():
        try:
            remove(catalog, key, entry, show_progress)
        except InstallFailed as error:
            raise OpenskilldError("not_removed", f"Could not remove {entry.recipe}: {error}.", 500) from error
        done = "Removed" if entry.state == "installed" else "Stopped trying to install"
        print(safe(f"{done} {entry.recipe} (for {', '.join(entry.skills)})"))
    free_runtimes(engine)
    print(safe(f"It stays removed until you run `{install_command([args.name])}`."))
    return 0
