import argparse
import json
import os
from typing import TypedDict

from msgspec.structs import asdict

from openskilld.base.places import Places
from openskilld.base.records import timestamp
from openskilld.base.text import without_credentials
from openskilld.cli.git_output import FetchMeter, as_typed, open_book, print_update
from openskilld.cli.output import notify, print_table
from openskilld.cli.reading import workspace_argument
from openskilld.features.git.books import SourceBook, UserBook
from openskilld.features.git.draft import Update
from openskilld.features.git.lock import LOCK_FILE
from openskilld.features.git.operations import PREVIEWS, Mode, SourceSet
from openskilld.features.git.removal import clear_abandoned
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.source import Source
from openskilld.settings.trust import find_project


class _Row(TypedDict):
    name: str
    url: str
    ref: str
    path: str
    paths: list[str]
    declared: bool
    commit: str
    fetched: str
    error: str
    held: bool


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", metavar="SOURCE", nargs="*", help="a name or an address; default: all")
    add("--dry-run", action="store_true", help="say what would change, and what a skill could newly do")
    add("--diff", action="store_true", help="as --dry-run, with the lines that would change")
    add("--project", action="store_true", help=f"move this repository's {LOCK_FILE} on, in place of your own sources")
    add("--list", action="store_true", help="show the sources and their commits, and fetch nothing")
    add("--quiet", action="store_true", help="say nothing of sources that are up to date")
    add("--json", action="store_true", help="print JSON")
    add("--scheduled", action="store_true", help=argparse.SUPPRESS)  # by the daemon, so nobody reads the output
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    places = Places.of_user()
    book = open_book(places, args)
    sources = SourceSet(book, None if args.quiet else FetchMeter())
    mode: Mode = "diff" if args.diff else "preview" if args.dry_run else "scheduled" if args.scheduled else "apply"
    named = [source for word in args.sources for source in book.matching(as_typed(word))]
    chosen = list(dict.fromkeys(named or book.sources))
    if not (args.project or named or args.quiet) and _has_lock(places, args.workspace):
        notify(f"This repository's {LOCK_FILE} is left as it is. Add `--project` to mean that.")
    elif not chosen:
        notify("There are no git sources. Add one with `openskilld add GIT-URL`.")
    outcomes = {} if args.list else {source: _update(source, sources, mode, args) for source in chosen}
    if args.json:
        rows = [{**_row(source, book), **_fields(outcomes.get(source))} for source in chosen]
        print(json.dumps({"sources": rows}))
    elif args.list:
        print_table(("name", "commit", "ref", "fetched", "from", "address"), [_cells(_row(s, book)) for s in chosen])
    if args.list:
        return 0
    failed = any(isinstance(outcome, str) for outcome in outcomes.values())
    if mode in PREVIEWS:
        if any(
            isinstance(each, Update) and (each.has_changes or each.previous != each.commit)
            for each in outcomes.values()
        ):
            notify("Nothing was changed. To take this, run the same command without `--dry-run` or `--diff`.")
    elif isinstance(book, UserBook) and not named:
        notify(*clear_abandoned(book.record))
        failed |= bool(book.record.problems)
    return int(failed)


def _has_lock(places: Places, workspace: str) -> bool:
    return os.path.exists(os.path.join(find_project(workspace, places.home).top, LOCK_FILE))


def _update(source: Source, sources: SourceSet, mode: Mode, args: argparse.Namespace) -> Update | str:
    """The update, or why it failed."""
    try:
        update = sources.update(source, mode, by_name=bool(args.sources) and mode != "scheduled")
    except FetchFailed as error:
        kept = f" The copy at {commit[:12]} stays in use." if (commit := sources.book.store(source).commit) else ""
        again = f"openskilld update {'--project ' * args.project}{source.name}"
        notify(f"Cannot update {source.origin}: {error.message}.{kept} Try `{again}` again.")
        return error.message
    if update.added and mode == "apply":
        update.notices += _clashes(source, update)
    if not args.json and not (args.quiet and update.previous == update.commit and not update.has_changes):
        print_update(source, update, is_preview=mode in PREVIEWS)
    return update


def _clashes(source: Source, update: Update) -> list[str]:
    from openskilld.api.app import App  # an update that adds nothing needs no engine
    from openskilld.engine.caller import Caller
    from openskilld.features.git.clashes import clash_notices

    return clash_notices(App().engine.catalog(Caller(source.project or None)), source, update.added)


def _fields(outcome: Update | str | None) -> dict[str, object]:
    return asdict(outcome) if isinstance(outcome, Update) else {"error": outcome} if outcome else {}


def _row(source: Source, book: SourceBook) -> _Row:
    fetch = book.last_fetch(source)
    paths = list(dict.fromkeys(pick.path for pick in source.picks))
    return {
        "name": source.name,
        "url": without_credentials(source.url),
        "ref": source.ref,
        "path": paths[0] if len(paths) == 1 else "",
        "paths": list(filter(None, paths)),
        "declared": source.declared,
        "commit": book.commit(source),
        "fetched": timestamp(fetch.at) if fetch.at else "",
        "error": fetch.error,
        "held": fetch.held,
    }


def _cells(row: _Row) -> list[str]:
    ref = f"{row['ref']} (rolled back)".lstrip() if row["held"] else row["ref"]
    known = [row["name"], row["commit"][:12], ref, row["fetched"], "config" if row["declared"] else "add"]
    return [*(cell or "-" for cell in known), " ".join([row["url"], *row["paths"]])]
