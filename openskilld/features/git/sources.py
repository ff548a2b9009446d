"""Which git sources there are, and how each one's last fetch went. Reading this never fetches."""

import os

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.base.text import without_credentials
from openskilld.features.git.source import Source, checked, expanded
from openskilld.settings.config import Config, GitSource


class Fetch(Struct, forbid_unknown_fields=True, frozen=True):
    commit: str = ""
    ref: str = ""  # that `commit` was fetched for
    at: float = 0  # when the repository last answered
    error: str = ""  # of a later attempt


class GitRecord(Struct, forbid_unknown_fields=True):
    """Both by the source's name."""

    fetches: dict[str, Fetch] = {}
    added: dict[str, GitSource] = {}

    def __post_init__(self) -> None:
        try:
            list(map(checked, self.added.values()))
        except OpenskilldError as error:
            raise ValueError(error.message.rstrip(".")) from None


class GitSources:
    """`sources` come lowest priority first: the site's, the user's config, then those that were added."""

    def __init__(self, places: Places, config: Config) -> None:
        self._record = Record(os.path.join(places.data, "git.json"), GitRecord)
        content = self._record.read()
        self._fetches = content.fetches
        self.problems: list[str] = []
        self.declared: dict[str, Source] = {}
        for number, given in enumerate(config.sources.git, 1):
            try:
                source = checked(given, declared=True)
            except OpenskilldError as error:
                self.problems.append(f"Entry {number} of `sources.git` in the config is left out. {error.message}")
            else:
                self.declared[source.name] = source
        self.added = {name: checked(given) for name, given in content.added.items()}
        self.sources = [*self.declared.values(), *(s for name, s in self.added.items() if name not in self.declared)]

    def last_fetch(self, source: Source) -> Fetch:
        return self._fetches.get(source.name, Fetch())

    def abandoned(self) -> list[str]:
        """The names of sources that were fetched once and have since left the config, unless by a mistake in it."""
        return [] if self.problems else sorted(self._fetches.keys() - self.declared.keys() - self.added.keys())

    def matching(self, word: str) -> list[Source]:
        """By name, by address, or by the end of an address such as `owner/repo` or `repo`."""
        address = Source(expanded(word), "", "").repository
        ends = (f"/{word}", f":{word}")
        found = [source for source in self.sources if word == source.name or address == source.repository]
        found = found or [source for source in self.sources if source.repository.endswith(ends)]
        if not found:
            hint = nearest(word, [source.name for source in self.sources]) or " See `openskilld update --list`."
            raise OpenskilldError("unknown_source", f"There is no git source {without_credentials(word)!r}.{hint}", 404)
        return found

    def add(self, source: Source) -> None:
        with self._record.edit() as content:
            content.added[source.name] = GitSource(source.url, source.ref, source.path)

    def note_fetch(self, source: Source, fetch: Fetch) -> None:
        with self._record.edit() as content:
            content.fetches[source.name] = fetch
        self._fetches[source.name] = fetch

    def note_failure(self, source: Source, error: str) -> None:
        with self._record.edit() as content:
            content.fetches[source.name] = replace(content.fetches.get(source.name, Fetch()), error=error)

    def forget(self, name: str) -> None:
        with self._record.edit() as content:
            content.added.pop(name, None)
            content.fetches.pop(name, None)
