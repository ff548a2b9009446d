import argparse
import json
from dataclasses import asdict
from typing import Any

from openskilld.cli.output import notify, print_table
from openskilld.settings.places import Places
from openskilld.settings.records import timestamp
from openskilld.team.commandline import as_typed, open_ledger, print_update
from openskilld.team.git import FetchFailed
from openskilld.team.ledger import Ledger
from openskilld.team.source import Source
from openskilld.team.store import Store
from openskilld.team.sync import discard, sync
from openskilld.text import without_credentials


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", metavar="SOURCE", nargs="*", help="a name or an address; default: all")
    parser.add_argument("--list", action="store_true", help="show the sources and their commits, and fetch nothing")
    parser.add_argument("--quiet", action="store_true", help="say nothing of sources that are up to date")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    places = Places.of_user()
    ledger = open_ledger(places)
    named = [source for word in args.sources for source in ledger.matching(as_typed(word))]
    rows = []
    for source in dict.fromkeys(named or ledger.sources):
        store = Store(places, source.name)
        outcome = {} if args.list else _update(source, store, ledger, args)
        rows.append(_row(source, store, ledger) | outcome)
    if args.json:
        print(json.dumps({"sources": rows}, ensure_ascii=False))
    elif args.list:
        print_table(("name", "commit", "ref", "fetched", "from", "address"), [_cells(row) for row in rows])
    if not rows:
        notify("There are no git sources. Add one with `openskilld add GIT-URL`.")
    if args.list:
        return 0
    failed = any(row["error"] for row in rows)
    if named:
        return int(failed)
    for name in ledger.abandoned():
        discard(name, places, ledger)
    return int(failed or bool(ledger.problems))


def _update(source: Source, store: Store, ledger: Ledger, args: argparse.Namespace) -> dict[str, Any]:
    try:
        update = sync(source, store, ledger)
    except FetchFailed as error:
        ledger.note_failure(source, error.message)
        kept = f" The copy at {store.commit[:12]} stays in use." if store.commit else ""
        notify(f"Cannot update {source.origin}: {error.message}.{kept} Try `openskilld update {source.name}` again.")
        return {"error": error.message}
    if not args.json and not (args.quiet and update.previous == update.commit):
        print_update(source, update)
    return asdict(update)


def _row(source: Source, store: Store, ledger: Ledger) -> dict[str, Any]:
    fetch = ledger.last_fetch(source)
    return {
        "name": source.name,
        "url": without_credentials(source.url),
        "ref": source.ref,
        "path": source.path,
        "declared": source.declared,
        "commit": store.commit,
        "fetched": timestamp(fetch.at) if fetch.at else "",
        "error": fetch.error,
    }


def _cells(row: dict[str, Any]) -> list[str]:
    known = [row["name"], row["commit"][:12], row["ref"], row["fetched"], "config" if row["declared"] else "add"]
    return [*(cell or "-" for cell in known), f"{row['url']} {row['path']}".rstrip()]
