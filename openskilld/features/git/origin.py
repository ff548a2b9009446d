"""Where each skill came from: a git source, an agent's plugin, or a repository that `npx skills` took it from."""

import contextlib
import os
from functools import cached_property

from msgspec import Struct

from openskilld.base.errors import OpenskilldError
from openskilld.base.stamps import Disk
from openskilld.base.text import one_line, without_credentials
from openskilld.engine.cache import per_catalog_and_disk
from openskilld.engine.catalog import Catalog
from openskilld.features.git.skills_cli import PROJECT_FILE, folder_for, read_entries, user_files
from openskilld.pipeline.verdict import Verdict


class Origins(Struct, frozen=True, dict=True):
    """Equal by value, so that workspaces with the same skills can share a reply."""

    addresses: frozenset[tuple[str, str]]  # of each folder that another tool put in a root

    @cached_property
    def _by_folder(self) -> dict[str, str]:
        return dict(self.addresses)

    def of(self, verdict: Verdict) -> str:
        """Empty for a skill that was written where it lies."""
        root = verdict.root
        if root.origin:
            return root.origin
        if root.package or root.add_on:
            return root.add_on or root.prefix
        if root.source == "bundled":
            return root.prefix or "openskilld"
        return self._by_folder.get(f"{root.path}/{verdict.file.folder_name}", "") if self.addresses else ""


@per_catalog_and_disk
def origins(catalog: Catalog, disk: Disk) -> Origins:
    places, installed = catalog.machine.places, dict[str, str]()
    for root in catalog.roots.present:
        if root.origin or root.package or root.commands:
            continue
        if root.project:
            beside = os.path.dirname(root.path if root.source == "workspace" else os.path.dirname(root.path))
            files = [os.path.join(beside, PROJECT_FILE)]
        else:
            files = user_files(places) if root.source in ("personal", "managed") else []
        for file in files:
            installed |= {f"{root.path}/{folder}": address for folder, address in _addresses(file, disk).items()}
    return Origins(frozenset(installed.items()))


def _addresses(file: str, disk: Disk) -> dict[str, str]:
    with contextlib.suppress(OpenskilldError):  # another program's file, which decides nothing here
        return {
            folder_for(name): one_line(without_credentials(entry.source_url or entry.source).partition("?")[0])[:500]
            for name, entry in read_entries(file, disk).items()
        }
    return {}
