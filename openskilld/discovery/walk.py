"""Finds the skill files below one root."""

import os
from collections import deque
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, field

from openskilld.base.places import within
from openskilld.base.stamps import UNSETTLED, stamp_at
from openskilld.discovery.file import SkillFile, describe, is_passing, read_skill_file
from openskilld.discovery.root import Root

MAX_LEVELS = 6
MAX_FOLDERS = 20_000  # that are not skills themselves
MAX_SKILLS = 200_000

DEPENDENCY_FOLDERS = frozenset(
    ("node_modules", "bower_components", "venv", "site-packages", "dist-packages", "__pycache__")
)


class Found(NamedTuple):
    file: SkillFile
    location: str  # the file's own place in its real folder, which may be a link


class _Folder(Struct, gc=False):
    path: str
    real: str
    name: str
    level: int


class Walk(Struct):
    """`stamps` covers each file found and each folder that could gain one."""

    root: Root
    real_path: str
    earlier: Mapping[str, Found]
    unchanged: Mapping[str, int]  # stamps that a check has just confirmed
    found: dict[str, Found] = {}
    stamps: dict[str, int] = {}
    warnings: list[str] = []
    folders: list[str] = []  # those listed that no link leads to, each after its parent
    plain: bool = True  # it met no link and no limit, so each entry of the root stands on its own
    _folders: deque[_Folder] = field(default_factory=deque)
    _links: deque[_Folder] = field(default_factory=deque)

    def run(self) -> Walk:
        if self.root.only is not None:
            return self._take_only(sorted(self.root.only))
        self._links.append(_Folder(self.root.path, self.real_path, os.path.basename(self.root.path), 0))
        return self._go_through()

    def run_below(self, names: Iterable[str]) -> Walk:
        """Only these entries of the root."""
        for name in sorted(names):
            real = f"{self.real_path}/{name}"
            self.plain &= not os.path.islink(real) and name.lower() != "skill.md"
            if os.path.isdir(real):
                self._folders.append(_Folder(f"{self.root.path}/{name}", real, name, 1))
        return self._go_through() if self.plain else self

    def _go_through(self) -> Walk:
        seen: set[str] = set()
        listed = 0
        # Links wait until last, so that a folder reached twice is known by its own path.
        while self._folders or self._links:
            linked = not self._folders
            folder = (self._links if linked else self._folders).popleft()
            if folder.real in seen:
                continue
            if linked and not self.root.holds(folder.real):
                self._refuse(folder.path, folder.name, self.root.refusal())
                continue
            if listed >= MAX_FOLDERS or len(self.found) >= MAX_SKILLS:
                limits = f"{MAX_FOLDERS:,} folders or {MAX_SKILLS:,} skills"
                problem = f"the walk stopped at the limit of {limits} in one root"
                self._refuse(self.root.path, os.path.basename(self.root.path), problem)
                break
            seen.add(folder.real)
            if self.root.commands or not self._take(folder, "SKILL.md", folder.name) or self._holds_more(folder):
                listed += 1
                self._list(folder)
        return self

    def _take_only(self, files: list[tuple[str, str]]) -> Walk:
        parts = [file.split("/") for file, _ in files]
        for above in sorted({"", *("/" + "/".join(each[:end]) for each in parts for end in range(1, len(each) - 1))}):
            self.stamps[self.root.path + above] = stamp_at(self.real_path + above)
            self.folders.append(self.root.path + above)
        for file, name in files:
            inside, _, file_name = f"/{file}".rpartition("/")
            path, real = f"{self.root.path}/{file}", self.real_path + inside
            if os.path.islink(real) and not self.root.holds(real := os.path.realpath(real)):
                self._refuse(path, name, self.root.refusal())
            elif not self._take(_Folder(self.root.path + inside, real, name, 0), file_name, name):
                command = "sync" if self.root.project else "update"
                self._refuse(path, name, f"it is missing from the copy; `openskilld {command}` restores it")
        return self

    def _holds_more(self, folder: _Folder) -> bool:
        """A SKILL.md at the top of a `skills` folder, or of one that the user named, must not hide those below it."""
        is_named = self.root.source == "extra" and not self.root.package
        return folder.level == 0 and (folder.name == "skills" or is_named)

    def _take(self, folder: _Folder, file_name: str, name: str) -> bool:
        path, location = f"{folder.path}/{file_name}", f"{folder.real}/{file_name}"
        earlier = self.earlier.get(path)
        if earlier and path in self.unchanged and earlier.location == earlier.file.real_path == location:
            self.found[path], self.stamps[path] = earlier, self.unchanged[path]
            return True
        path = earlier.file.path if earlier else path  # equal strings are kept once
        location = path if path == location else location
        read = read_skill_file(self.root, path, location, name, earlier.file if earlier else None)
        if read:
            self.found[path], self.stamps[path] = Found(read[0], location), read[1]
        return read is not None

    def _list(self, folder: _Folder) -> None:
        # All is read by its real path, so that a link swapped during the walk cannot mix two versions.
        self.stamps[folder.path] = stamp_at(folder.real)
        try:
            with os.scandir(folder.real) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except FileNotFoundError:
            return
        except OSError as error:
            self._refuse(folder.path, folder.name, describe(error))
            if is_passing(error):
                self.stamps[folder.path] = UNSETTLED
            return
        if folder.real == self.real_path + folder.path[len(self.root.path) :]:
            self.folders.append(folder.path)
        if not self.root.commands and f"{folder.path}/SKILL.md" not in self.found:
            spelt = next((e.name for e in entries if len(e.name) == 8 and e.name.lower() == "skill.md"), None)
            if spelt and self._take(folder, spelt, folder.name) and not self._holds_more(folder):
                return
        if folder.level and folder.name in DEPENDENCY_FOLDERS:
            return
        for entry in entries:
            if not entry.name.startswith("."):
                self._consider(folder, entry)

    def _consider(self, folder: _Folder, entry: os.DirEntry[str]) -> None:
        name, path = entry.name, f"{folder.path}/{entry.name}"
        if self.root.commands and name.endswith(".md") and not entry.is_dir(follow_symlinks=False):
            self._take(folder, name, path[len(self.root.path) + 1 : -3].replace("/", ":"))
        elif entry.is_dir(follow_symlinks=False):
            self._queue(self._folders, _Folder(path, entry.path, name, folder.level + 1))
        elif entry.is_symlink() and name.lower() != "skill.md":
            self.stamps[path], self.plain = stamp_at(entry.path), False
            real = os.path.realpath(entry.path)
            if not os.path.exists(real):
                self._refuse(path, name, describe(FileNotFoundError(2, "")))
            elif os.path.isdir(real) and not within(folder.real, real):
                self._queue(self._links, _Folder(path, real, name, folder.level + 1))

    def _queue(self, queue: deque[_Folder], folder: _Folder) -> None:
        self.plain &= folder.level <= MAX_LEVELS
        if folder.level <= MAX_LEVELS:
            queue.append(folder)
        elif not self.warnings and (self.found or os.path.lexists(f"{folder.real}/SKILL.md")):
            # A deep tree with no skill in it is source code that happens to be called `skills`.
            self.warnings.append(f"{folder.path} is not searched: skills may lie at most {MAX_LEVELS} levels deep")

    def _refuse(self, path: str, name: str, problem: str) -> None:
        earlier, self.plain = self.earlier.get(path), False
        same = earlier is not None and earlier.file.problem == problem
        self.found[path] = earlier if earlier and same else Found(SkillFile(path, path, name, problem=problem), "")
        self.stamps.setdefault(path, stamp_at(path))


def order_of(path: str) -> tuple[int, list[str]]:
    """Where a file comes in a plain walk: by depth, and then by the name of each folder on the way."""
    return path.count("/"), path.split("/")
