"""Where a set of sources is written down: the user's `git.json` and config, or one project's lock."""

import contextlib
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError, nearest
from openskilld.base.files import locked
from openskilld.base.places import Places
from openskilld.base.text import without_credentials
from openskilld.features.git.checkout import Checkout
from openskilld.features.git.commits import Commits
from openskilld.features.git.current import current_checkout
from openskilld.features.git.draft import Draft, Update
from openskilld.features.git.lock import Lock
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.restore import locked_draft
from openskilld.features.git.source import Source, matching
from openskilld.features.git.sources import Fetch, GitSources
from openskilld.features.git.store import SourceStore, stores_folder


class SourceBook(ABC):
    places: Places

    @property
    @abstractmethod
    def sources(self) -> list[Source]: ...

    @abstractmethod
    def placed(self, asked: Source) -> Source:
        """Under the name of the source that it would extend, if there is one."""

    @abstractmethod
    def reopened(self) -> contextlib.AbstractContextManager[None]:
        """Reads it again, since another command may have changed it, and keeps others from overwriting our change."""

    @abstractmethod
    def commit(self, source: Source) -> str:
        """The one that it is at; empty if there is none."""

    @abstractmethod
    def files(self, source: Source) -> dict[str, str]:
        """The file of each name that it gives."""

    @abstractmethod
    def describes(self, source: Source, checkout: Checkout) -> bool:
        """Whether that copy has the skills that are wanted now."""

    @abstractmethod
    def publish(self, draft: Draft, update: Update, *, held: bool = False, unattended: bool = False) -> None: ...

    @abstractmethod
    def forget(self, source: Source) -> None: ...

    def baseline(self, commits: Commits, old: Checkout | None) -> Checkout | None:
        """What an update is compared with."""
        return old

    def last_fetch(self, source: Source) -> Fetch:
        return Fetch()

    def note(self, source: Source, *, error: str = "", held: bool = False) -> None:  # noqa: B027
        """Records an attempt that made no new copy."""

    def store(self, source: Source) -> SourceStore:
        return SourceStore.of(self.places, source)

    def checkout(self, source: Source) -> Checkout | None:
        return current_checkout(self.store(source), source.path, self.last_fetch(source).at)

    def matching(self, word: str) -> list[Source]:
        if found := matching(word, self.sources):
            return found
        hint = nearest(word, [source.name for source in self.sources]) or " See `openskilld update --list [--project]`."
        raise OpenskilldError("unknown_source", f"There is no git source {without_credentials(word)!r}.{hint}", 404)


class UserBook(SourceBook):
    def __init__(self, record: GitSources) -> None:
        self.places, self.record = record.places, record

    @property
    def sources(self) -> list[Source]:
        return self.record.sources

    def placed(self, asked: Source) -> Source:
        paths = [pick.path for pick in asked.picks]
        same = [each for each in self.sources if each.repository == asked.repository]
        if declared := next((each for each in same if each.declared and each.path in paths), None):
            advice = f"Run `openskilld update {declared.name}` to fetch it; `skills` in its entry chooses from it."
            raise OpenskilldError("declared", f"The config already declares {declared.origin}. {advice}", 409)
        if added := sorted((each for each in same if not each.declared), key=lambda each: each.path not in paths):
            return replace(asked, path=added[0].path)
        return replace(asked, path=paths[0]) if asked.name in self.record.declared else asked

    @contextlib.contextmanager
    def reopened(self) -> Iterator[None]:
        self.record.reload()  # each write edits only its own source
        yield

    def commit(self, source: Source) -> str:
        return self.store(source).commit

    def files(self, source: Source) -> dict[str, str]:
        checkout = self.checkout(source)
        return {name: member.file for name, member in checkout.contents.members.items()} if checkout else {}

    def describes(self, source: Source, checkout: Checkout) -> bool:
        return self.last_fetch(source).picks == source.picks

    def publish(self, draft: Draft, update: Update, *, held: bool = False, unattended: bool = False) -> None:
        if held:  # before the swap too, so that no kill leaves a rollback that the next update undoes
            self.record.keep(draft.source, replace(self.last_fetch(draft.source), held=True))
        draft.publish(update, unattended=unattended)
        self.note(draft.source, held=held)

    def forget(self, source: Source) -> None:
        self.record.forget(source.name)

    def last_fetch(self, source: Source) -> Fetch:
        return self.record.last_fetch(source)

    def note(self, source: Source, *, error: str = "", held: bool = False) -> None:
        if error:
            self.record.note_failure(source, error)
        else:
            self.record.keep(source, Fetch(self.commit(source), source.ref, time.time(), picks=source.picks, held=held))


class ProjectBook(SourceBook):
    def __init__(self, places: Places, lock: Lock) -> None:
        self.places, self._lock = places, lock

    @property
    def sources(self) -> list[Source]:
        return self._lock.sources

    def placed(self, asked: Source) -> Source:
        return replace(asked, project=self._lock.top)

    @contextlib.contextmanager
    def reopened(self) -> Iterator[None]:
        with locked(os.path.join(stores_folder(self.places, self._lock.top), ".lock")):
            self._lock.reload()
            yield

    def commit(self, source: Source) -> str:
        return entry.commit if (entry := self._lock.entries.get(source.name)) else ""

    def files(self, source: Source) -> dict[str, str]:
        entry = self._lock.entries.get(source.name)
        return {name: skill.file for name, skill in entry.skills.items()} if entry else {}

    def describes(self, source: Source, checkout: Checkout) -> bool:
        return not self._lock.entries[source.name].differing(checkout.contents)

    def publish(self, draft: Draft, update: Update, *, held: bool = False, unattended: bool = False) -> None:
        self._lock.keep(draft.source, draft.new.contents)
        draft.publish(update)

    def forget(self, source: Source) -> None:
        self._lock.forget(source.name)

    def baseline(self, commits: Commits, old: Checkout | None) -> Checkout | None:
        """What the lock says, even where this checkout has not been synced."""
        source = commits.source
        if source.name not in self._lock.entries:
            return None
        if not (old and self.describes(source, old)):
            with contextlib.suppress(FetchFailed):
                return locked_draft(commits, self.store(source), self._lock.entries[source.name], None).new
        return old
