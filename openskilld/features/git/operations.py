"""Adds, updates and removes git sources, for the commands and for the daemon's schedule."""

import time

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.source import Source
from openskilld.features.git.sources import GitSources
from openskilld.features.git.store import Store
from openskilld.features.git.sync import NoSkills, Update, discard, sync
from openskilld.features.install.consent import withdraw


def add_source(source: Source, places: Places, sources: GitSources) -> tuple[Source, Update]:
    """The source as it was added, which may have gained a path."""
    if source.name in sources.declared:
        message = f"The config already declares {source.origin}. Run `openskilld update {source.name}` to fetch it."
        raise OpenskilldError("declared", message, 409)
    try:
        update = sync(source, Store(places, source.name), sources, afresh=True)
    except FetchFailed as error:
        if isinstance(error, NoSkills) and error.elsewhere:
            return add_source(replace(source, path=error.elsewhere), places, sources)
        advice = "Check the address, `--ref` and `--path`, and that `git clone` works for it."
        raise FetchFailed(f"Cannot add {source.origin}: {error.message}. {advice}") from None
    sources.add(source)
    return source, update


def update_source(source: Source, places: Places, sources: GitSources) -> Update:
    """Raises `FetchFailed`, after recording it for every reply to tell."""
    try:
        return sync(source, Store(places, source.name), sources)
    except FetchFailed as error:
        sources.note_failure(source, error.message)
        raise


def remove_source(word: str, places: Places, sources: GitSources) -> Source:
    source, *others = sources.matching(word)
    if others:
        choices = ", ".join(f"{each.name} for {each.origin}" for each in (source, *others))
        raise OpenskilldError("ambiguous", f"That means several sources. Give one name: {choices}.", 409)
    if source.declared:
        where = f"under `sources.git` in {places.config_file} or {places.site_config_file}"
        raise OpenskilldError("declared", f"{source.origin} is declared {where}. Delete it there.", 409)
    discard(source.name, places, sources)
    withdraw(places, source.origin)
    return source


def due_sources(places: Places, sources: GitSources) -> list[Source]:
    """The declared ones that have no copy at their ref, or one older than their `refresh`; the oldest first."""

    def is_due(source: Source) -> bool:
        fetch = sources.last_fetch(source)
        is_old = 0 < source.refresh <= abs(time.time() - fetch.at)
        return is_old or fetch.ref != source.ref or not Store(places, source.name).commit

    return sorted(filter(is_due, sources.declared.values()), key=lambda source: sources.last_fetch(source).at)
