import argparse
from collections.abc import Iterator

from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.cli.git_output import FetchMeter, as_typed, open_book, print_update
from openskilld.cli.output import notify, safe
from openskilld.cli.reading import workspace_argument
from openskilld.features.audit.consent import withdraw_all
from openskilld.features.git.books import ProjectBook, SourceBook
from openskilld.features.git.lock import LOCK_FILE, Lock
from openskilld.features.git.operations import SourceSet
from openskilld.features.git.removal import to_remove
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.source import Source
from openskilld.settings.trust import find_project


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("words", metavar="NAME-OR-SOURCE", nargs="+", help="a skill's name or a glob; or a source's name or address")
    add("--skill", action="store_true", help="they are skills, even where a source has the same name")
    add("--project", action="store_true", help=f"look only in this repository's {LOCK_FILE}")
    add("--yes", "-y", action="store_true", help=argparse.SUPPRESS)  # as `add` takes it; nothing is asked here
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    places = Places.of_user()

    def books() -> Iterator[SourceBook]:
        yield open_book(places, args)
        if not args.project:
            yield ProjectBook(places, Lock(find_project(args.workspace, places.home).top))

    for word in args.words:
        book, found = to_remove(word, as_typed(word), books(), only_skills=args.skill)
        for source, names in found.items():
            try:
                _remove(SourceSet(book, FetchMeter()), source, names)
            except FetchFailed as error:
                raise FetchFailed(f"Cannot remove from {source.origin}: {error.message}.") from None
    return 0


def _remove(sources: SourceSet, source: Source, names: list[str]) -> None:
    where = f", in {source.project}/{LOCK_FILE}" if source.project else ""
    if names:
        notices = (update := sources.remove_skills(source, names)).notices
        if update.added or update.changed or set(update.removed) - set(names):  # it was a copy of release 0.1.0
            print_update(source, replace(update, notices=[]))
        print(safe(f"Removed {', '.join(names)} from {source.origin}{where}"))
    else:
        notices = sources.remove(source)
        if not source.project:
            withdraw_all(sources.book.places, source.origin)
        print(safe(f"Removed {source.name}, the copy of {source.origin}{where}"))
    notify(*notices)
