"""Which repositories the user has vouched for, and where a workspace's repository begins."""

import contextlib
import os
from collections.abc import Collection

from msgspec import Struct

from openskilld.base.errors import OpenskilldError, Unreadable
from openskilld.base.places import Places, within
from openskilld.base.records import Record
from openskilld.base.stamps import Disk


class Project(Struct, frozen=True):
    """A workspace and the folder that one `trust` covers. Both are real paths."""

    workspace: str
    top: str
    is_repository: bool
    main: str = ""  # for a linked worktree, the main checkout, which lists it as its own

    def trusted_by(self, trusted: Collection[str]) -> str | None:
        """The record that covers this project. A repository cloned below a trusted folder needs its own."""
        if self.is_repository:
            return next((folder for folder in (self.top, self.main) if folder and folder in trusted), None)
        return next((folder for folder in trusted if within(self.top, folder)), None)


def find_project(workspace: str, home: str, disk: Disk | None = None) -> Project:
    """Looks upwards for `.git`, stopping before the home folder and at folders that another user owns."""
    disk = disk or Disk()
    workspace = folder = disk.real(workspace)
    home = os.path.realpath(home)
    while not within(home, folder):
        if folder != workspace and not _is_ours(folder):
            break
        if disk.exists(os.path.join(folder, ".git")):
            return Project(workspace, folder, is_repository=True, main=_main_checkout(folder, disk))
        folder = os.path.dirname(folder)
    return Project(workspace, workspace, is_repository=False)


def _main_checkout(top: str, disk: Disk) -> str:
    """Anyone can write a `.git` file that points at a repository, so that repository must point back."""

    def named_in(file: str, prefix: bytes = b"") -> str:
        path = os.fsdecode(disk.read(file, 8192).removeprefix(prefix).rstrip(b"\r\n"))
        return os.path.normpath(os.path.join(os.path.dirname(file), path))

    with contextlib.suppress(OSError, Unreadable, ValueError):
        main, found, name = (entry := disk.real(named_in(f"{top}/.git", b"gitdir: "))).rpartition("/.git/worktrees/")
        if found and "/" not in name and os.path.realpath(os.path.dirname(named_in(f"{entry}/gitdir"))) == top:
            return main
    return ""


def _is_ours(folder: str) -> bool:
    try:
        return os.stat(folder).st_uid == os.geteuid()
    except OSError:
        return False


class Trust(Struct, forbid_unknown_fields=True):
    folders: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for folder in self.folders:
            if not os.path.isabs(folder) or not folder.strip("/"):
                raise ValueError(f"{folder!r} in `folders` is not the absolute path of one project")


def trust_record(places: Places) -> Record[Trust]:
    return Record(os.path.join(places.data, "trust.json"), Trust)


def trustable(places: Places, workspace: str) -> Project:
    if not os.path.isdir(workspace):
        raise OpenskilldError("no_folder", f"{workspace} is not a folder. Name the repository to trust.", 404)
    project = find_project(workspace, places.home)
    if within(os.path.realpath(places.home), project.top):
        message = (
            f"{project.top} holds your whole home folder, so trusting it would cover every download. "
            "Run `openskilld trust` inside one project."
        )
        raise OpenskilldError("too_broad", message, 403)
    return project


def grant(places: Places, project: Project) -> None:
    with trust_record(places).edit() as record:
        record.folders = tuple(sorted({*record.folders, project.top}))


def revoke(places: Places, workspace: str) -> list[str]:
    """Forgets every record that covers `workspace`, and returns those folders."""
    project = find_project(workspace, places.home)
    with trust_record(places).edit() as record:
        revoked = [f for f in record.folders if f == project.workspace or project.trusted_by([f])]
        record.folders = tuple(folder for folder in record.folders if folder not in revoked)
    return revoked
