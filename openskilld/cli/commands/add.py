import argparse
import json

from openskilld.api.app import App
from openskilld.base.places import Places
from openskilld.cli.approval import asks, confirm
from openskilld.cli.git_output import FetchMeter, as_typed, open_book, print_update
from openskilld.cli.output import notify, print_table, safe
from openskilld.cli.reading import workspace_argument
from openskilld.engine.caller import Caller
from openskilld.features.audit.consent import approve_all, overview, proposal
from openskilld.features.git.address import asked_for
from openskilld.features.git.choice import NothingToTake
from openskilld.features.git.clashes import clash_notices
from openskilld.features.git.current import skill_files
from openskilld.features.git.draft import Draft, Update
from openskilld.features.git.lock import LOCK_FILE, shareable
from openskilld.features.git.operations import SourceSet, offered
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.source import Source
from openskilld.settings.trust import find_project


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", metavar="GIT-URL", help="an address that git takes, owner/repo on GitHub, or a folder's web page")
    add("--list", action="store_true", help="show the names and descriptions, and keep nothing")
    add("--skill", metavar="NAME", action="append", default=[], help="take only this name or glob; may be repeated")
    add("--path", metavar="SUBDIR", action="append", default=[], help="read only this folder; may be repeated")
    add("--ref", default="", help="a branch, tag or commit; default: the default branch")
    add("--project", action="store_true", help=f"for this repository only, and written to its {LOCK_FILE}")
    add("--yes", "-y", action="store_true", help="do not ask in a terminal")
    add("--json", action="store_true", help="with --list, print JSON")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    origin = "that repository"
    try:
        asked = asked_for(as_typed(args.url), args.ref, args.path, args.skill)
        origin = asked.origin
        return _list(asked, args.json) if args.list else _add(asked, args)
    except NothingToTake as error:
        raise FetchFailed(f"Cannot add {origin}: {error.message}.") from None
    except FetchFailed as error:
        advice = "Check the address and `--ref`, and that `git clone` works for it."
        raise FetchFailed(f"Cannot add {origin}: {error.message}. {advice}") from None


def _list(asked: Source, as_json: bool) -> int:
    skills, notices = offered(asked, FetchMeter())
    rows = [(each.name, each.skill.description if each.skill else f"invalid: {each.problem}") for each in skills]
    if as_json:
        listed = [
            {"name": name, "description": text, "path": e.file} for (name, text), e in zip(rows, skills, strict=True)
        ]
        print(json.dumps({"skills": listed, "notices": notices}))
    else:
        print_table(("name", "description"), rows)
        notify(*notices)
    return 0


def _add(asked: Source, args: argparse.Namespace) -> int:
    places = Places.of_user()
    engine, caller = App(places).engine, Caller(args.workspace if args.project else None)
    book = open_book(places, args, must_exist=False)
    project = find_project(args.workspace, places.home) if args.project else None
    shown: list[str] = []

    def review(draft: Draft, update: Update) -> None:
        catalog = engine.catalog(caller)
        files = list(skill_files(draft.new, list(draft.new.contents.members)).values())
        if project and not project.trusted_by(catalog.settings.trusted):
            shown[:] = [*overview(files), "Until `openskilld trust`, they install nothing and get no secrets."]
        else:
            shown[:] = proposal(catalog, files)
        if asks(args.yes):
            print_update(draft.source, update, is_preview=True)
            print(*shown, sep="\n")
            confirm(f"Add {safe(draft.source.origin)}?")
            shown.clear()
            update.notices.clear()

    source, update = SourceSet(book, FetchMeter()).add(asked, review)
    if shown:
        print_update(source, update)
        print(*shown, sep="\n")
    else:
        notify(*update.notices)
    print(safe(f"Added {source.name}"))
    if approve_all(engine, caller, lambda root: (root.origin, root.project) == (source.origin, source.project)):
        print("A new or changed recipe will wait for `openskilld install`.")
    notify(*clash_notices(engine.catalog(caller), source, update.added))
    if project:
        print(safe(f"Wrote {project.top}/{LOCK_FILE}. Commit it, and `openskilld sync` gives others the same skills."))
        if shareable(asked.url) != asked.url:
            notify("The credential is not in the lock, so `sync` and `update` need a git credential helper.")
    return 0
