"""The skills of a project's lock that have been fetched, and a notice of those that wait."""

import contextlib
import os
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError, Unreadable
from openskilld.base.text import counted, one_line, some_of
from openskilld.discovery.root import AGENT_FOLDERS, Root
from openskilld.discovery.roots import SourceContext
from openskilld.features.git.lock import LOCK_FILE, Lock, lock_text
from openskilld.features.git.skills_cli import PROJECT_FILE, folder_for, git_entries, has_moved, served_names
from openskilld.features.git.store import Contents, SourceStore, stores_folder


def locked_roots(context: SourceContext, like: Root) -> Iterator[Root]:
    try:
        lock = Lock(like.project, context.disk)
    except OpenskilldError as error:
        context.warn(f"{error.message} Until then, the skills that were last fetched for it are in use.")
        yield from _last_good(context, like)
        return
    waiting: list[str] = []
    for source in lock.sources:
        store, entry = SourceStore.of(context.places, source), lock.entries[source.name]
        copy, contents = _contents(context, store)
        waiting += [name for name in entry.differing(contents) if name in entry.skills]
        yield from _roots(store, copy, contents, like, entry.skills.__contains__)
        for notice in contents.notices if contents else ():
            context.warn(f"{source.origin} was synced. {notice} To clear this notice, run `openskilld sync`.")
    if waiting:
        how = "Run `openskilld sync`" + ("." if like.trusted else f", or `{like.trust_command()}` if you trust it.")
        context.warn(f"{_waiting(waiting, lock.path)} {how}")
    yield from _restored(context, like, is_only_lock=not lock.exists)


def _restored(context: SourceContext, like: Root, *, is_only_lock: bool) -> Iterator[Root]:
    """A skill that `npx skills` has put in the project itself needs no copy of ours."""
    top, disk, waiting = like.project, context.disk, list[str]()
    try:
        groups, _ = git_entries(top, disk)
    except OpenskilldError as error:
        if is_only_lock:
            context.warn(error.message)
        return
    installed = {name for folder in AGENT_FOLDERS for name in disk.names(f"{top}/{folder}")} if groups else set()
    for source, entries in groups.items():
        store, absent = SourceStore.of(context.places, source), {n for n in entries if folder_for(n) not in installed}
        copy, contents = _contents(context, store)
        served = served_names(entries, contents)
        waiting += sorted(absent if contents and has_moved(entries, contents) else absent - served.keys())
        wanted = {served.get(name) for name in absent}
        yield from _roots(store, copy, contents, like, wanted.__contains__)
    if waiting and is_only_lock:
        context.warn(f"{_waiting(waiting, f'{top}/{PROJECT_FILE}')} Run `openskilld sync`.")


def _last_good(context: SourceContext, like: Root) -> Iterator[Root]:
    """Copies for other branches lie here too, so only what the broken lock still mentions counts."""
    with contextlib.suppress(Unreadable):
        text = lock_text(like.project, context.disk) or ""
        for name in context.disk.names(stores_folder(context.places, like.project)):
            store = SourceStore(context.places, name, like.project)
            copy, contents = _contents(context, store) if os.path.islink(store.link) else ("", None)
            if contents and contents.origin.rpartition("//")[2] in text:
                yield from _roots(store, copy, contents, like, lambda skill: f'"{skill}"' in text)


def _contents(context: SourceContext, store: SourceStore) -> tuple[str, Contents | None]:
    try:
        return store.contents(context.disk)
    except OpenskilldError as error:
        context.warn(f"Some skills of {LOCK_FILE} are left out. {error.message}")
        return "", None


def _roots(
    store: SourceStore, copy: str, contents: Contents | None, like: Root, wanted: Callable[[str], bool]
) -> list[Root]:
    if contents is None:
        return []
    members = {name: member for name, member in contents.members.items() if wanted(name)}
    like = replace(like, path=store.link, origin=contents.origin, confined_to=(store.copies,))
    return replace(contents, members=members).roots(like, copy)


def _waiting(names: list[str], path: str) -> str:
    shown = some_of([one_line(name)[:64] for name in names], 5)
    return f"{path} has {counted(len(names), 'skill')} waiting to be fetched: {shown}."
