"""Which git sources there are, and how each one's last fetch went. Reading this never fetches."""

import os
from dataclasses import asdict, dataclass, replace

from openskilld.errors import OpenskilldError, nearest
from openskilld.settings.config import Config, GitSource
from openskilld.settings.places import Places
from openskilld.settings.records import Record
from openskilld.team.source import Source, checked, expanded
from openskilld.text import without_credentials


@dataclass(frozen=True, slots=True)
class Fetch:
    commit: str = ""
    ref: str = ""  # that `commit` was fetched for
    at: float = 0  # when the repository last answered
    error: str = ""  # of a later attempt


class Ledger:
    """`sources` come lowest priority first: the site's, the user's config, then those that were added."""

    def __init__(self, places: Places, config: Config) -> None:
        self._record = Record(os.path.join(places.data, "git.json"))
        content = self._record.read()
        self._fetches = {name: Fetch(**keys) for name, keys in content.get("fetches", {}).items()}
        self.problems: list[str] = []
        self.declared: dict[str, Source] = {}
        for number, given in enumerate(config.sources.git, 1):
            try:
                source = checked(given, declared=True)
            except OpenskilldError as error:
                self.problems.append(f"Entry {number} of `sources.git` in the config is left out. {error.message}")
            else:
                self.declared[source.name] = source
        self.added = {name: checked(GitSource(**keys)) for name, keys in content.get("added", {}).items()}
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
            content.setdefault("added", {})[source.name] = {"url": source.url, "ref": source.ref, "path": source.path}

    def note_fetch(self, source: Source, fetch: Fetch) -> None:
        with self._record.edit() as content:
            content.setdefault("fetches", {})[source.name] = asdict(fetch)
        self._fetches[source.name] = fetch

    def note_failure(self, source: Source, error: str) -> None:
        with self._record.edit() as content:
            fetches = content.setdefault("fetches", {})
            fetches[source.name] = asdict(replace(Fetch(**fetches.get(source.name, {})), error=error))

    def forget(self, name: str) -> None:
        with self._record.edit() as content:
            for table in ("added", "fetches"):
                content.get(table, {}).pop(name, None)
