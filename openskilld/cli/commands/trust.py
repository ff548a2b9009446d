import argparse

from openskilld.api.app import App
from openskilld.base.errors import OpenskilldError
from openskilld.cli.approval import asks, confirm
from openskilld.cli.git_output import lock_for_trust
from openskilld.cli.output import safe
from openskilld.cli.reading import folder
from openskilld.engine.caller import Caller
from openskilld.features.audit.consent import approve_all, proposal, workspace_files
from openskilld.settings import trust


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", type=folder, default=".", help="default: the current folder"
    )
    parser.add_argument("--dry-run", action="store_true", help="only show what would be approved")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask in a terminal")


def run(args: argparse.Namespace) -> int:
    engine = App().engine
    project = trust.trustable(engine.places, args.folder)
    caller = Caller(project.workspace)

    def proposed() -> list[str]:
        return proposal(catalog := engine.catalog(caller), locked.beside(workspace_files(catalog, project.top)))

    engine.catalog(caller)  # a broken config stops us before anything is fetched
    with lock_for_trust(engine.places, project.top, fetch=not args.dry_run) as locked:
        print(*(shown := proposed()), *map(safe, locked.waiting), sep="\n")
        if args.dry_run:
            print(f"Would trust {safe(project.top)}")
            return 0
        if asks(args.yes):
            confirm(f"Trust {safe(project.top)}?")
            if proposed() != shown:
                raise OpenskilldError("changed", "The skills changed while you were asked. Run it again.", 409)
        trust.grant(engine.places, project)
    print(f"Trusted {safe(project.top)}")
    if approve_all(engine, caller, lambda root: root.project == project.top):
        print("A new or changed recipe will wait for `openskilld install`.")
    return 0
