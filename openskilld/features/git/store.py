"""
Where a git source lies on disk. Skills are read through one link, which an update points at a new copy:

    git/NAME -> .store/NAME/copies/COMMIT-RANDOM
"""

import contextlib
import os
import shutil
from contextlib import AbstractContextManager

from openskilld.base.files import locked
from openskilld.base.places import Places, within
from openskilld.discovery.root import Root
from openskilld.features.git.source import Source


class Store:
    def __init__(self, places: Places, name: str) -> None:
        self.link = os.path.join(places.data, "git", name)
        self._folder = os.path.join(os.path.realpath(os.path.dirname(self.link)), ".store", name)
        self._copies = os.path.join(self._folder, "copies")
        self.scratch = os.path.join(self._folder, "fetching")

    def root(self, source: Source) -> Root:
        path = os.path.normpath(os.path.join(self.link, source.path))
        return Root(path, "managed", origin=source.origin, confined_to=(self._copies,))

    @property
    def commit(self) -> str:
        """Of the copy in use; empty if there is none."""
        return os.path.basename(os.readlink(self.link)).partition("-")[0] if os.path.isdir(self.link) else ""

    def lock(self) -> AbstractContextManager[None]:
        return locked(f"{self._folder}.lock")

    def new_copy(self, commit: str) -> str:
        # A link cannot leave the copy and come back in, since its author cannot know this name.
        copy = os.path.join(self._copies, f"{commit}-{os.urandom(8).hex()}")
        os.makedirs(copy)
        return copy

    def cut_links(self, copy: str) -> list[str]:
        """
        Agents read a skill's files themselves, so a link that leads out must not stay on disk. Each is pointed
        at an empty folder instead, which lets `list` still say why a linked skill is missing.
        """
        paths = (os.path.join(top, name) for top, folders, files in os.walk(copy) for name in (*folders, *files))
        leaving = sorted(path for path in paths if os.path.islink(path) and not _ends_in(path, copy))
        dead_end = os.path.join(self._folder, "nowhere")
        for link in leaving:
            os.makedirs(dead_end, exist_ok=True)
            os.unlink(link)
            os.symlink(dead_end, link)
        return [os.path.relpath(link, copy) for link in leaving]

    def publish(self, copy: str) -> None:
        """The copy that was in use stays until the next update, for whoever is still reading it."""
        keep = (copy, os.path.realpath(self.link))
        draft = os.path.join(self.scratch, "link")
        os.symlink(os.path.relpath(copy, os.path.dirname(os.path.dirname(self._folder))), draft)
        os.replace(draft, self.link)
        for entry in os.scandir(self._copies):
            if entry.path not in keep:
                shutil.rmtree(entry.path, ignore_errors=True)

    def delete(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self.link)
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._folder)


def _ends_in(link: str, folder: str) -> bool:
    try:
        return within(os.path.realpath(link, strict=True), folder)
    except OSError:
        return False
