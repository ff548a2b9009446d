"""What a skill or its user has saved or edited in a copy. None of it is ever deleted."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from openskilld.features.git.checkout import Checkout, digest_at
from openskilld.features.git.paths import ancestors, joined, parent


class LocalChanges(Struct):
    saved: list[str] = []  # paths that no commit gave; an empty folder's ends in a slash
    edited: list[str] = []
    missing: list[str] = []


class Handover(Struct):
    """What becomes of local changes when a new copy takes over."""

    kept: dict[str, str] = {}  # the path in the old copy, and that in the new one
    aside: list[str] = []


def paths_in(copy: str, folder: str = "") -> Iterator[str]:
    """Files, links and empty folders."""
    waiting = [folder]
    while waiting:
        with contextlib.suppress(FileNotFoundError), os.scandir(f"{copy}/{(folder := waiting.pop())}") as listing:
            entries = list(listing)
            if folder and not entries:
                yield f"{folder}/"
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(joined(folder, entry.name))
                else:
                    yield joined(folder, entry.name)


def local_changes(checkout: Checkout) -> LocalChanges:
    present, files = set(paths_in(checkout.folder)), checkout.files
    untracked = sorted(path for path in present - files.keys() if not _is_bytecode(path))
    return LocalChanges(
        saved=[path for path in untracked if not (path.endswith("/") and checkout.tree.below(path[:-1]))],
        edited=[path for path in sorted(present & files.keys()) if digest_at(checkout.folder, path) != files[path]],
        missing=sorted(files.keys() - present),
    )


def plan_handover(changes: LocalChanges, old: Checkout, new: Checkout, *, keep_edits: bool) -> Handover:
    """An edit stays unless the commit changed that file too. Files follow a skill whose folder has moved."""
    members, handover, taken = new.contents.members, Handover(), set[str]()
    moves = {parent(m.file): parent(members[name].file) for name, m in old.contents.members.items() if name in members}
    for path in (*changes.saved, *changes.edited):
        target = _moved(path, moves)
        if path in old.files:
            stays = keep_edits and new.files.get(target) == old.files[path]
        else:
            is_free = not os.path.lexists(f"{new.folder}/{target}") or path.endswith("/")
            stays = is_free and new.files.keys().isdisjoint(ancestors(target))
        if stays and taken.isdisjoint((target, *ancestors(target))):
            handover.kept[path] = target
            taken.add(target)
        elif not path.endswith("/") and new.files.get(target) != digest_at(old.folder, path):
            handover.aside.append(path)
    return handover


def carry(paths: Mapping[str, str], old: str, new: str) -> tuple[int, ...]:
    """By hard links, so that a program with the file open goes on writing to the one in use. Returns the inodes."""
    inodes = []
    for path, target in paths.items():
        with contextlib.suppress(FileNotFoundError):  # whoever saved it has deleted it since
            _make_folders(parent(path), parent(target), old, new)
            if not path.endswith("/"):
                _link(f"{old}/{path}", f"{new}/{target}")
                inodes.append(os.lstat(f"{new}/{target}").st_ino)
    return tuple(inodes)


def set_aside(paths: Iterable[str], copy: str, under: str) -> str:
    """Returns the new folder that has them."""
    os.makedirs(under, mode=0o700, exist_ok=True)
    folder = tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-"), dir=under)
    carry({path: path for path in paths}, copy, folder)
    return folder


def written_since(copy: str, moment: int, carried: Iterable[int]) -> list[str]:
    """Files that were made or changed after `moment`, in nanoseconds, and that were never carried on."""
    found = (
        (path, os.lstat(f"{copy}/{path}")) for path in paths_in(copy) if path[-1] != "/" and not _is_bytecode(path)
    )
    known = set(carried)
    return [path for path, s in found if s.st_mtime_ns > moment and s.st_nlink == 1 and s.st_ino not in known]


def _is_bytecode(path: str) -> bool:
    """Python makes it again."""
    return "/__pycache__/" in f"/{path}"


def _moved(path: str, moves: Mapping[str, str]) -> str:
    folder = next((above for above in ancestors(path) if above in moves), None)
    return path if folder is None else joined(moves[folder], path[len(folder) + 1 :])


def _make_folders(folder: str, target: str, old: str, new: str) -> None:
    """A folder that was private stays so."""
    if not os.path.isdir(f"{new}/{target}"):
        _make_folders(parent(folder), parent(target), old, new)
        os.mkdir(f"{new}/{target}", os.stat(f"{old}/{folder}").st_mode & 0o777 | 0o700)


def _link(path: str, target: str) -> None:
    status = os.lstat(path)
    if os.path.lexists(target):
        if os.path.samestat(status, os.lstat(target)):
            return
        os.unlink(target)
    try:
        os.link(path, target, follow_symlinks=False)
    except OSError:  # a file system without hard links, or another user's file
        shutil.copy2(path, target, follow_symlinks=False)
