"""Which of a catalog's skills a host lists by itself."""

import os
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from openskilld.base.places import up_to
from openskilld.base.stamps import Disk
from openskilld.engine.amending import Verdicts, amendable
from openskilld.engine.cache import per_outline_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.verdict import Verdict


class NativeList(Struct, frozen=True):
    """A skill is given by its name, its folder's name or its file's real path, as the host's settings give it."""

    flat: tuple[str, ...] = ()  # folders in which it finds `NAME/SKILL.md`
    deep: tuple[str, ...] = ()  # folders that it searches at any depth
    turned_off: frozenset[str] = frozenset()  # by the user, in the host
    user_only: frozenset[str] = frozenset()  # the user has left it a command, but hidden it from the model
    shown: bool = True  # false where its list is off, although it can still load what those folders hold
    named: frozenset[str] = frozenset()  # listed without a description
    crowded_out: frozenset[str] = frozenset()  # out of the list for lack of room
    withheld: frozenset[str] = frozenset()  # we took it out because it cannot be used
    cuts_blindly: bool = False  # it chose `named` and `crowded_out` itself, knowing nothing of what matters
    reports_loads: bool = False  # its hooks tell us of each load and each command that it expands
    expands: bool = False  # it runs `/name` for these skills itself

    def files(self, catalog: Catalog, disk: Disk) -> list[Verdict]:
        """The files that the host has, those that lost their name first."""
        # The catalog knows a linked skill under one of its paths only, so links are followed from the host's side.
        for folder in (*self.flat, *self.deep):
            disk.watch(folder)
        linked = {path for folder in (*self.flat, *self.deep) for path in _linked_files(catalog.common, folder)}
        flat = {path for folder in self.flat for path in (folder, os.path.realpath(folder))}
        deep = tuple({f"{path}/" for folder in self.deep for path in (folder, os.path.realpath(folder))})

        def has(path: str) -> bool:
            return path.startswith(deep) or path in linked or path.rsplit("/", 2)[0] in flat

        # Most of the user's skills are settled by the folder that they lie in, without a look at each.
        near = {
            name
            for folder, names in _by_folder(catalog.common).items()
            if folder in flat or f"{folder}/".startswith(deep) or any(each.startswith(f"{folder}/") for each in deep)
            for name in names
        }
        for folder in {path.rsplit("/", 2)[0] for path in linked}:
            near.update(_by_folder(catalog.common).get(folder, ()))
        near.difference_update(catalog.own)
        common = [each for name, each in catalog.winners.items() if name in near] if near else []
        return [
            verdict
            for verdict in (*catalog.others, *common, *catalog.own.values())
            if verdict.state != "invalid" and (has(verdict.file.path) or has(verdict.file.real_path))
        ]


@amendable(dict[str, frozenset[str]]())
def _by_folder(earlier: dict[str, frozenset[str]], gone: Verdicts, come: Verdicts) -> dict[str, frozenset[str]]:
    """Names, by the folder two levels above the file, under its own path and its real one."""
    left, arrived = _in_folders(gone), _in_folders(come)
    moved = [folder for folder in (*left, *arrived) if left[folder] != arrived[folder]]
    found = earlier | {folder: earlier.get(folder, frozenset()) - left[folder] | arrived[folder] for folder in moved}
    return {folder: names for folder, names in found.items() if names}


def _in_folders(verdicts: Verdicts) -> defaultdict[str, set[str]]:
    found = defaultdict[str, set[str]](set)
    for verdict in verdicts:
        for path in {verdict.file.path, verdict.file.real_path}:
            found[path.rsplit("/", 2)[0]].add(verdict.name)
    return found


@per_outline_and_disk
def _linked_files(common: Catalog, disk: Disk, folder: str) -> list[str]:
    disk.watch(folder)
    try:
        with os.scandir(folder) as entries:
            return [os.path.realpath(f"{entry.path}/SKILL.md") for entry in entries if entry.is_symlink()]
    except OSError:
        return []


def host_name(verdict: Verdict) -> str:
    """The name by its folder, which is the one that Claude Code goes by."""
    return f"{verdict.root.prefix}:{verdict.file.folder_name}" if verdict.root.prefix else verdict.file.folder_name


def is_among(verdict: Verdict, named: frozenset[str]) -> bool:
    if not named:
        return False
    # What ships with a host has a prefix only here.
    bare = verdict.skill.name if verdict.root.source == "bundled" else verdict.name
    return not named.isdisjoint((verdict.name, bare, host_name(verdict), verdict.file.real_path))


def project_folders(catalog: Catalog, names: Iterable[str], *, parents: bool = True) -> tuple[str, ...]:
    """Each of `names` in the workspace, and with `parents` in every folder up to the repository's root."""
    if not catalog.caller.workspace:
        return ()
    workspace = os.path.realpath(catalog.caller.workspace)
    top = next((root.project for root in catalog.roots.searched if root.source == "workspace"), workspace)
    folders = up_to(workspace, top) if parents else [workspace]
    return tuple(os.path.join(folder, name) for name in names for folder in folders)


def project_skills(catalog: Catalog, names: Iterable[str], *, parents: bool = True) -> tuple[str, ...]:
    """Only those that exist, so that workspaces without any have the same list."""
    return tuple(filter(os.path.isdir, project_folders(catalog, names, parents=parents)))
