"""Works out what `remove` is asked to take away, and clears away the copies that nothing names any more."""

import contextlib
import os
from collections.abc import Iterable, Iterator

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.files import names_in
from openskilld.base.text import without_credentials
from openskilld.features.git.books import SourceBook
from openskilld.features.git.choice import is_match
from openskilld.features.git.current import current_checkout
from openskilld.features.git.source import Source, matching, only_one
from openskilld.features.git.sources import GitSources
from openskilld.features.git.store import SourceStore, stores_folder
from openskilld.features.git.upkeep import changing, delete


def to_remove(
    word: str, address: str, books: Iterable[SourceBook], *, only_skills: bool
) -> tuple[SourceBook, dict[Source, list[str]]]:
    """In the first of `books` that knows the word: each source concerned, with no names where all of it goes."""
    known = []
    for each in books:
        names = {source: list(each.files(source)) for source in each.sources}
        skills = {source: hits for source, own in names.items() if (hits := [n for n in own if is_match(n, word)])}
        sources = [] if only_skills else matching(address, each.sources) or matching(word, each.sources)
        if sources and only_one(sources) and skills and skills != {sources[0]: names[sources[0]]}:
            both = f"`openskilld remove {sources[0].name}` for the source, or `openskilld remove --skill {word}`"
            raise OpenskilldError("ambiguous", f"That is both a source and a skill. Run {both}.", 409)
        if found := {source: list[str]() for source in sources} or {
            s: [] if n == names[s] else n for s, n in skills.items()
        }:
            return each, _without_declared(found, each)
        known += [word for source, own in names.items() for word in (source.name, *own)]
    hint = nearest(word, known) or " See `openskilld update --list`; `openskilld disable` hides any skill."
    message = f"There is no git source, and no skill from one, named {without_credentials(word)!r}.{hint}"
    raise OpenskilldError("unknown_source", message, 404)


def clear_abandoned(sources: GitSources) -> Iterator[str]:
    """Those of sources that have left the config, and of checkouts that are gone. Gives notices of what was spared."""
    places = sources.places
    for name in sources.abandoned():
        yield from _clear(SourceStore(places, name))
        sources.forget(name)
    projects = os.path.join(stores_folder(places), "projects")
    for folder in names_in(projects):
        for name in filter(lambda name: name[0] != ".", os.listdir(os.path.join(projects, folder))):
            with contextlib.suppress(OpenskilldError):
                contents = SourceStore(places, name, folder=os.path.join(projects, folder)).contents()[1]
                # With its parent gone too, it may be on a disk that is not mounted now.
                if contents and not os.path.exists(top := contents.project) and os.path.isdir(os.path.dirname(top)):
                    yield from _clear(SourceStore(places, name, top))


def _clear(store: SourceStore) -> list[str]:
    with changing(Source(""), store):
        return delete(store, current_checkout(store))


def _without_declared(found: dict[Source, list[str]], book: SourceBook) -> dict[Source, list[str]]:
    if removable := {source: names for source, names in found.items() if not source.declared}:
        return removable
    where = f"under `sources.git` in {book.places.config_file} or {book.places.site_config_file}"
    advice = "Delete it there, or hide a skill with `openskilld disable NAME`."
    raise OpenskilldError("declared", f"{next(iter(found)).origin} is declared {where}. {advice}", 409)
