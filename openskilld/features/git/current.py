"""Reads the copy that a source has in use, whichever release made it."""

import os

from msgspec.structs import replace

from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import Root
from openskilld.discovery.walk import Walk
from openskilld.features.git.checkout import Checkout, digest_at, skill_hash, tracked_record, tree_of
from openskilld.features.git.saved import paths_in
from openskilld.features.git.store import Contents, Member, SourceStore, commit_of, contents_record


def current_checkout(store: SourceStore, path: str = "", fetched_at: float = 0) -> Checkout | None:
    copy, contents = store.contents()
    if not copy:
        return None
    tracked = tracked_record(copy).find()
    files = tracked.files if tracked else _untouched(store, fetched_at)
    return Checkout(
        copy, contents or _first_release(store, path, files), files, is_described=bool(contents and tracked)
    )


def skill_files(checkout: Checkout, names: list[str]) -> dict[str, SkillFile]:
    """Those members, read where they lie."""
    members = {name: checkout.contents.members[name] for name in names}
    part = Contents("", "", members)
    roots = part.roots(Root(checkout.folder, confined_to=(checkout.folder,)), checkout.folder)
    found = {path: each for root in roots for path, each in Walk(root, root.path, {}, {}).run().found.items()}
    return {name: found[f"{checkout.folder}/{member.file}"].file for name, member in members.items()}


def _untouched(store: SourceStore, fetched_at: float) -> dict[str, str]:
    """
    Release 0.1.0 kept no list of files, but it made its link after writing the last one, and noted the time after that.
    In a home folder that was copied since, every file counts as saved.
    """
    copy, written = store.copy, os.lstat(store.link).st_mtime_ns
    written = min(written, int(fetched_at * 1e9)) if fetched_at else written
    paths = (path for path in paths_in(copy) if not path.endswith("/"))
    return {path: digest_at(copy, path) for path in paths if os.lstat(f"{copy}/{path}").st_ctime_ns <= written}


def _first_release(store: SourceStore, path: str, files: dict[str, str]) -> Contents:
    copy, root, tree, members = store.copy, store.root("", path), tree_of(files), {}
    for file, location in Walk(root, os.path.realpath(root.path), {}, {}).run().found.values():
        if file.skill and location.startswith(f"{copy}/"):
            inside = location.removeprefix(f"{copy}/")
            members[file.skill.name] = Member(inside, file.folder_name, skill_hash(inside, tree, files))
    others = {commit_of(name) for name in os.listdir(store.copies)} - {store.commit}
    return Contents("", store.commit, members, history=tuple(others) if len(others) == 1 else ())


def clear_notices(checkout: Checkout) -> list[str]:
    """Those of updates that nobody watched, now that somebody does. Only within `changing`."""
    if notices := checkout.contents.notices:
        contents_record(checkout.folder).write(replace(checkout.contents, notices=()))
    return list(notices)
