"""Brings one git source up to date: fetch into a new copy, compare it with the old one, and swap."""

import hashlib
import os
import shutil
import time

from msgspec import Struct

from openskilld.base.places import Places
from openskilld.base.text import some_of
from openskilld.discovery.root import AGENT_FOLDERS, Root
from openskilld.discovery.walk import Walk
from openskilld.features.git.repository import FetchFailed, Repository, scratch_repository
from openskilld.features.git.source import Source
from openskilld.features.git.sources import Fetch, GitSources
from openskilld.features.git.store import Store


class Update(Struct):
    previous: str  # commits; empty where there is none
    commit: str
    added: list[str] = []
    changed: list[str] = []
    removed: list[str] = []
    notices: list[str] = []


class NoSkills(FetchFailed):
    """`elsewhere` is a hidden folder of the repository that does hold skills, if there is one."""

    def __init__(self, elsewhere: str) -> None:
        super().__init__("no valid SKILL.md is there" + (f"; give `{elsewhere}` as the path" if elsewhere else ""))
        self.elsewhere = elsewhere


def sync(source: Source, store: Store, sources: GitSources, *, afresh: bool = False) -> Update:
    """Raises `FetchFailed`, and the copy in use then stays. `afresh` fetches even the commit that is there."""
    with store.lock():
        previous = store.commit
        try:
            with scratch_repository(source, store.scratch) as repository:
                if previous and not afresh and repository.is_at(previous):
                    update = Update(previous, previous)
                else:
                    update = _replace(source, store, repository)
        except OSError as error:
            raise FetchFailed(f"{error.filename}: {error.strerror}") from error
        finally:
            if not store.commit:
                store.delete()
        sources.note_fetch(source, Fetch(update.commit, source.ref, time.time()))
    return update


def discard(name: str, places: Places, sources: GitSources) -> None:
    store = Store(places, name)
    with store.lock():
        sources.forget(name)
        store.delete()


def _replace(source: Source, store: Store, repository: Repository) -> Update:
    update = Update(store.commit, repository.fetch())
    root, copy = store.root(source), store.new_copy(update.commit)
    try:
        if submodules := repository.write_files(update.commit, copy):
            update.notices.append(f"Submodules are not fetched: {some_of(submodules)}.")
        if links := store.cut_links(copy):
            update.notices.append(f"Links that lead out of the repository, or nowhere, are cut: {some_of(links)}.")
        if not os.path.isdir(folder := os.path.join(copy, source.path)):
            raise FetchFailed(f"commit {update.commit[:12]} has no folder `{source.path}`")
        new, problems = _skills(root, folder)
        if not new and not update.previous:
            hidden = (each for each in reversed(AGENT_FOLDERS) if os.path.isdir(os.path.join(copy, each)))
            raise NoSkills("" if source.path else next(hidden, ""))
    except BaseException:
        shutil.rmtree(copy, ignore_errors=True)
        raise
    old, _ = _skills(root, root.path)
    store.publish(copy)
    update.added, update.removed = sorted(new.keys() - old.keys()), sorted(old.keys() - new.keys())
    update.changed = sorted(name for name in new.keys() & old.keys() if new[name] != old[name])
    if problems:
        update.notices.append(f"Cannot be loaded: {some_of(problems)}. See `openskilld list`.")
    return update


def _skills(root: Root, folder: str) -> tuple[dict[str, bytes], list[str]]:
    """A digest of the folders that claim each name, and the paths of files that are invalid."""
    digests: dict[str, bytes] = {}
    invalid = []
    for path, (file, location) in Walk(root, os.path.realpath(folder), {}, {}).run().found.items():
        if file.skill:
            digests[file.skill.name] = digests.get(file.skill.name, b"") + _digest(os.path.dirname(location))
        else:
            invalid.append(os.path.relpath(path, root.path))
    return digests, invalid


def _digest(folder: str) -> bytes:
    """Covers scripts and references too: a change to one changes what the skill does."""
    digest = hashlib.sha256()
    for top, folders, files in os.walk(folder):
        folders.sort()
        for path in sorted(os.path.join(top, name) for name in files):
            if os.path.isfile(path):
                with open(path, "rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
                digest.update(repr((path.removeprefix(folder), os.access(path, os.X_OK), content)).encode())
    return digest.digest()
