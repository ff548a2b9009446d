"""Which git sources the user has, and how each one's last fetch went. Reading this never fetches."""

import os
import time

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.features.git.source import Pick, Source, checked
from openskilld.features.git.store import SourceStore
from openskilld.settings.config import Config, GitSource


class Fetch(Struct, forbid_unknown_fields=True, frozen=True):
    commit: str = ""
    ref: str = ""  # that `commit` was fetched for
    at: float = 0  # when the repository last answered
    error: str = ""  # of a later attempt
    picks: tuple[Pick, ...] = ()  # that the copy was made for
    held: bool = False  # by `rollback`


class AddedSource(Struct, forbid_unknown_fields=True, frozen=True):
    url: str
    ref: str = ""
    path: str = ""
    picks: tuple[Pick, ...] = ()  # none in version 1, which took everything under `path`
    without: tuple[str, ...] = ()

    def source(self) -> Source:
        source = checked(GitSource(self.url, self.ref, self.path))
        return replace(source, picks=self.picks or source.picks, without=self.without)


class GitRecord(Struct, forbid_unknown_fields=True):
    """Both by the source's name."""

    fetches: dict[str, Fetch] = {}
    added: dict[str, AddedSource] = {}

    def __post_init__(self) -> None:
        try:
            list(map(AddedSource.source, self.added.values()))
        except OpenskilldError as error:
            raise ValueError(error.message.rstrip(".")) from None


class GitSources:
    """`sources` come lowest priority first: the site's, the user's config, then those that were added."""

    def __init__(self, places: Places, config: Config) -> None:
        self.places = places
        self._record = Record(os.path.join(places.data, "git.json"), GitRecord, version=2)
        self._config = config
        self.reload()

    def reload(self) -> None:
        content = self._record.read()
        self._fetches = content.fetches
        self.problems: list[str] = []
        self.declared: dict[str, Source] = {}
        for number, given in enumerate(self._config.sources.git, 1):
            try:
                source = checked(given, declared=True)
            except OpenskilldError as error:
                self.problems.append(f"Entry {number} of `sources.git` in the config is left out. {error.message}")
            else:
                inherited = [pick for pick in self.last_fetch(source).picks if pick.inherited and not given.skills]
                self.declared[source.name] = replace(source, picks=(*source.picks, *inherited))
        self.added = {name: added.source() for name, added in content.added.items()}
        self.sources = [*self.declared.values(), *(s for name, s in self.added.items() if name not in self.declared)]

    def last_fetch(self, source: Source) -> Fetch:
        return self._fetches.get(source.name, Fetch())

    def abandoned(self) -> list[str]:
        """The names of sources that were fetched once and have since left the config, unless by a mistake in it."""
        return [] if self.problems else sorted(self._fetches.keys() - self.declared.keys() - self.added.keys())

    def due(self) -> list[Source]:
        """The declared ones with no copy as it is declared, or one older than their `refresh`; the oldest first."""

        def is_due(source: Source) -> bool:
            fetch = self.last_fetch(source)
            is_old = 0 < source.refresh <= abs(time.time() - fetch.at)
            differs = fetch.ref != source.ref or (fetch.picks or (Pick(source.path),)) != source.picks
            return ((is_old or differs) and not fetch.held) or not SourceStore.of(self.places, source).commit

        return sorted(filter(is_due, self.declared.values()), key=lambda source: self.last_fetch(source).at)

    def keep(self, source: Source, fetch: Fetch) -> None:
        with self._record.edit() as content:
            if not source.declared:
                content.added[source.name] = AddedSource(
                    source.url, source.ref, source.path, source.picks, source.without
                )
            content.fetches[source.name] = fetch
        self._fetches[source.name] = fetch

    def note_failure(self, source: Source, error: str) -> None:
        with self._record.edit() as content:
            content.fetches[source.name] = replace(content.fetches.get(source.name, Fetch()), error=error)

    def forget(self, name: str) -> None:
        with self._record.edit() as content:
            content.added.pop(name, None)
            content.fetches.pop(name, None)
