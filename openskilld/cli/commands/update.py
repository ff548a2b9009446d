import argparse
import json
from typing import Any

from msgspec.structs import asdict

from openskilld.base.places import Places
from openskilld.base.records import timestamp
from openskilld.base.text import without_credentials
from openskilld.cli.git_output import as_typed, open_sources, print_update
from openskilld.cli.output import notify, print_table
from openskilld.features.git.operations import update_source
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.source import Source
from openskilld.features.git.sources import GitSources
from openskilld.features.git.store import Store
from openskilld.features.git.sync import discard


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", metavar="SOURCE", nargs="*", help="a name or an address; default: all")
    parser.add_argument("--list", action="store_true", help="show the sources and their commits, and fetch nothing")
    parser.add_argument("--quiet", action="store_true", help="say nothing of sources that are up to date")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    places = Places.of_user()
    sources = open_sources(places)
    named = [source for word in args.sources for source in sources.matching(as_typed(word))]
    rows = []
    for source in dict.fromkeys(named or sources.sources):
        store = Store(places, source.name)
        outcome = {} if args.list else _update(source, places, sources, args)
        rows.append(_row(source, store, sources) | outcome)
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
    for name in sources.abandoned():
        discard(name, places, sources)
    return int(failed or bool(sources.problems))


def _update(source: Source, places: Places, sources: GitSources, args: argparse.Namespace) -> dict[str, Any]:
    try:
        update = update_source(source, places, sources)
    except FetchFailed as error:
        store = Store(places, source.name)
        kept = f" The copy at {store.commit[:12]} stays in use." if store.commit else ""
        notify(f"Cannot update {source.origin}: {error.message}.{kept} Try `openskilld update {source.name}` again.")
        return {"error": error.message}
    if not args.json and not (args.quiet and update.previous == update.commit):
        print_update(source, update)
    return asdict(update)


def _row(source: Source, store: Store, sources: GitSources) -> dict[str, Any]:
    fetch = sources.last_fetch(source)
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
