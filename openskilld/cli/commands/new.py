import argparse
import os
import shlex

from openskilld.api.app import App
from openskilld.base.errors import bad_request
from openskilld.cli.output import notify, safe
from openskilld.cli.reading import workspace_argument
from openskilld.engine.caller import Caller
from openskilld.features.authoring.scaffold import scaffold
from openskilld.settings.trust import find_project


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="lower-case letters, digits and hyphens")
    parser.add_argument("--description", metavar="TEXT", default="", help="what it does, then when to use it")
    parser.add_argument("--project", action="store_true", help="put it in the repository instead of your home folder")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    if not os.path.isdir(args.workspace):
        raise bad_request(f"`--workspace` must be a folder that exists, and {args.workspace!r} is not one.")
    engine = App().engine
    namesake = engine.catalog(Caller(args.workspace)).winners.get(args.name)
    top = find_project(args.workspace, engine.places.home).top if args.project else engine.places.home
    path = scaffold(os.path.join(top, ".agents/skills"), args.name, args.description)
    print(safe(path), flush=True)
    if namesake:
        notify(f"{namesake.file.path} has the same name, and only one is used. See `openskilld why {args.name}`.")
    notify(f"Edit it, then run `openskilld lint {shlex.quote(os.path.dirname(path))}`.")
    return 0
