"""Which of a catalog's skills a host lists by itself."""

import os
from collections.abc import Iterable

from msgspec import Struct

from openskilld.base.places import up_to
from openskilld.base.stamps import Disk
from openskilld.engine.catalog import Catalog
from openskilld.pipeline.verdict import Verdict


class NativeList(Struct, frozen=True):
    flat: tuple[str, ...] = ()  # folders in which it finds `NAME/SKILL.md`
    deep: tuple[str, ...] = ()  # folders that it searches at any depth
    turned_off: frozenset[str] = frozenset()  # names, or real paths of files, that the user has hidden in the host

    def copies(self, catalog: Catalog, disk: Disk) -> dict[str, Verdict]:
        """For each name that the host lists, the file that it has: the winner where it has that one."""
        # The catalog knows a linked skill under one of its paths only, so links are followed from the host's side.
        folders = (*self.flat, *self.deep)
        files = {os.path.realpath(f"{folder}/{name}/SKILL.md") for folder in folders for name in disk.names(folder)}
        deep = tuple({f"{path}/" for folder in self.deep for path in (folder, os.path.realpath(folder))})
        return {
            verdict.name: verdict
            for verdict in (*catalog.others, *catalog.winners.values())
            if verdict.state != "invalid"
            and (
                verdict.file.real_path in files
                or verdict.file.path.startswith(deep)
                or verdict.file.real_path.startswith(deep)
            )
        }


def project_folders(catalog: Catalog, names: Iterable[str], *, parents: bool = True) -> tuple[str, ...]:
    """Each of `names` in the workspace, and with `parents` in every folder up to the repository's root."""
    if not catalog.caller.workspace:
        return ()
    workspace = os.path.realpath(catalog.caller.workspace)
    top = next((root.project for root in catalog.roots.searched if root.source == "workspace"), workspace)
    folders = up_to(workspace, top) if parents else [workspace]
    return tuple(os.path.join(folder, name) for name in names for folder in folders)
