"""Writes a commit's chosen skills into a folder, and remembers each file as it was written."""

import hashlib
import os
import re
import stat
from collections.abc import Collection, Mapping
from functools import cached_property

from msgspec import Struct

from openskilld.base.records import Record
from openskilld.features.git.paths import FileTree, ancestors, last_part, parent
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.revision import Revision
from openskilld.features.git.store import Contents

_LINK = "link "
_CUT = "cut link"
_MENTIONED = re.compile(rb"/([\w.-]+)")


class Tracked(Struct, forbid_unknown_fields=True):
    files: dict[str, str] = {}  # each path's digest
    carried: tuple[int, ...] = ()  # the inodes of saved files, which the copy before has too


class Checkout(Struct, dict=True):
    """One copy of a source."""

    folder: str
    contents: Contents
    files: dict[str, str]
    is_described: bool = True  # by records beside it, which release 0.1.0 did not write

    @cached_property
    def tree(self) -> FileTree:
        return tree_of(self.files)


def tracked_record(copy: str) -> Record[Tracked]:
    return Record(f"{copy}.files", Tracked, remedy="Delete it, then run `openskilld update` or `openskilld sync`")


def tree_of(files: Mapping[str, str]) -> FileTree:
    return FileTree(files, {path: mark[len(_LINK) :] for path, mark in files.items() if mark.startswith(_LINK)})


def cut_links(files: Mapping[str, str]) -> list[str]:
    return [path for path, mark in files.items() if mark == _CUT]


def skill_hash(file: str, tree: FileTree, files: Mapping[str, str]) -> str:
    """Covers scripts and references too: a change to one changes what the skill does. Locks hold this."""
    folder = f"{parent(file)}/"
    lines = [f"{files[path]} {path.removeprefix(folder)}\0" for path in sorted(tree.files_of(file))]
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()


def digest_at(copy: str, path: str) -> str:
    """As `write_checkout` would have noted what is there now."""
    place = f"{copy}/{path}"
    mode = os.lstat(place).st_mode
    if stat.S_ISLNK(mode):
        target = os.path.normpath(os.path.join(os.path.dirname(place), os.readlink(place)))
        if target == _dead_end(copy):
            return _CUT
        return _LINK + ("" if target == copy else target.removeprefix(f"{copy}/"))
    if not stat.S_ISREG(mode):
        return "special"
    with open(place, "rb") as file:
        return _digest(hashlib.file_digest(file, "sha256").hexdigest(), bool(mode & stat.S_IXUSR))


def write_checkout(revision: Revision, chosen: Collection[str], copy: str) -> dict[str, str]:
    """Returns each path's digest. Links come last, so that nothing is written through one."""
    paths, links, files = sorted(_wanted(revision, chosen)), revision.tree.links, {}
    plain = [path for path in paths if path not in links]
    for folder in sorted({"", *map(parent, paths)}):
        os.makedirs(f"{copy}/{folder}", exist_ok=True)
    for path, content in zip(plain, revision.read(plain), strict=True):
        executable = revision.files[path].mode == "100755"
        descriptor = os.open(f"{copy}/{path}", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o777 if executable else 0o666)
        with open(descriptor, "wb") as file:
            file.write(content)
        files[path] = _digest(hashlib.sha256(content).hexdigest(), executable)
    for path in filter(links.__contains__, paths):
        place, target = f"{copy}/{path}", links[path]
        if os.path.lexists(place):
            raise FetchFailed(f"the link {path!r} has the name of another file on this file system")
        if target is None:
            # Agents read a skill's files themselves, so a link that leads out must not be on disk.
            os.makedirs(_dead_end(copy), exist_ok=True)
        os.symlink(os.path.relpath(_dead_end(copy) if target is None else f"{copy}/{target}", parent(place)), place)
        files[path] = _CUT if target is None else _LINK + target
    return files


def _wanted(revision: Revision, chosen: Collection[str]) -> set[str]:
    """Skills share scripts and references, so all is wanted but other skills that no chosen one mentions."""
    tree = revision.tree
    others = tree.skill_folders - {"", *map(parent, chosen)}
    if not others or not all(map(parent, chosen)):
        return set(tree.paths)
    texts = revision.read([real for file in chosen if (real := revision.resolve(file)) and real in revision.files])
    mentioned = {word.decode() for text in texts for word in _MENTIONED.findall(text)}
    holders = {parent(parent(file)) for file in chosen}
    others -= {folder for folder in others if last_part(folder) in mentioned and parent(folder) in holders}
    others -= {above for file in chosen for above in ancestors(file)}
    unwanted = {path for folder in others for path in tree.below(folder)}
    return (set(tree.paths) - unwanted).union(*map(tree.files_of, chosen))


def _digest(sha256: str, executable: bool) -> str:
    return f"{'755' if executable else '644'} {sha256}"


def _dead_end(copy: str) -> str:
    """An empty folder, which lets `list` still say why a linked skill is missing."""
    return os.path.join(os.path.dirname(os.path.dirname(copy)), "nowhere")
