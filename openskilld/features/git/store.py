"""
Where a git source lies on disk. Skills are read through one link, which an update points at a new copy:

    git/NAME -> .store/NAME/copies/COMMIT-RANDOM

A project's sources lie in the same way under `git/projects/`, in a folder for each checkout.
"""

import hashlib
import os
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.places import Places
from openskilld.base.records import Record
from openskilld.base.stamps import Disk
from openskilld.discovery.root import Root
from openskilld.features.git.paths import is_skill_file
from openskilld.features.git.source import Source


class Member(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A skill or a command that a copy serves."""

    file: str
    folder_name: str
    sha256: str
    prefix: str = ""
    plugin: str | None = None  # its plugin's folder
    problem: str = ""


class Contents(Struct, frozen=True, forbid_unknown_fields=True):
    """Lies beside each copy. One that release 0.1.0 made has none, and all that is in it is served."""

    origin: str
    commit: str
    members: dict[str, Member]  # by name
    project: str = ""
    history: tuple[str, ...] = ()  # the commits that `rollback` returns to, the latest last
    replaced: str = ""  # the folder of the copy before, by name
    notices: tuple[str, ...] = ()  # of an update that nobody watched

    def roots(self, like: Root, copy: str) -> list[Root]:
        groups: dict[tuple[str | None, str, bool], set[tuple[str, str]]] = defaultdict(set)
        for each in self.members.values():
            groups[each.plugin, each.prefix, not is_skill_file(each.file)].add((each.file, each.folder_name))
        return [
            replace(
                like,
                package="" if plugin is None else os.path.normpath(os.path.join(like.path, plugin)),
                prefix=prefix,
                commands=commands,
                only=frozenset(files),
                read_from=copy,
            )
            for (plugin, prefix, commands), files in groups.items()
        ]


def contents_record(copy: str) -> Record[Contents]:
    return Record(f"{copy}.json", Contents, remedy="Delete it, then run `openskilld update` or `openskilld sync`")


def stores_folder(places: Places, project: str = "") -> str:
    folder = os.path.join(places.data, "git")
    return (
        os.path.join(folder, "projects", hashlib.sha256(os.fsencode(project)).hexdigest()[:12]) if project else folder
    )


class SourceStore:
    def __init__(self, places: Places, name: str, project: str = "", folder: str = "") -> None:
        self.places = places
        self.link = os.path.join(folder or stores_folder(places, project), name)
        self.folder = os.path.join(os.path.realpath(os.path.dirname(self.link)), ".store", name)
        self.copies = os.path.join(self.folder, "copies")
        self.set_aside = os.path.join(places.data, "git", "set-aside", name)

    @classmethod
    def of(cls, places: Places, source: Source) -> SourceStore:
        return cls(places, source.name, source.project)

    @property
    def copy(self) -> str:
        """The real folder of the copy in use; empty if there is none."""
        return os.path.join(self.copies, os.path.basename(os.readlink(self.link))) if os.path.isdir(self.link) else ""

    @property
    def commit(self) -> str:
        return commit_of(self.copy)

    def contents(self, disk: Disk | None = None) -> tuple[str, Contents | None]:
        """The copy in use, and what it serves."""
        if disk:
            disk.watch(self.link)
        copy = self.copy
        return copy, contents_record(copy).find(disk) if copy else None

    def root(self, origin: str, path: str = "") -> Root:
        return Root(os.path.normpath(f"{self.link}/{path}"), "managed", origin=origin, confined_to=(self.copies,))


def commit_of(copy: str) -> str:
    return os.path.basename(copy).partition("-")[0]
