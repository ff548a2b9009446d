"""Fetches a source's commits, and keeps the last few, so that going back or restoring a file needs no network."""

import contextlib
import os
import shutil
from collections.abc import Collection

from openskilld.features.git.repository import FetchFailed, Progress, Repository
from openskilld.features.git.revision import Revision
from openskilld.features.git.source import Source


class Commits:
    """Each fetch has a new repository, so that one cut short leaves no lock or broken object for the next."""

    def __init__(self, source: Source, folder: str, progress: Progress | None = None) -> None:
        self.source = source
        self._scratch = os.path.join(folder, "fetching")
        self._kept = os.path.join(folder, "commits")
        self._progress = progress

    def latest(self, known: str = "") -> str:
        """The commit that the source's ref means now. With a `known` one, the server is first asked if it has moved."""
        ref = self.source.ref or "HEAD"
        commit = Repository(self.source, self._scratch).create().meaning(ref, known) if known else ""
        return commit if commit and (commit == known or self.has(commit)) else self._fetch(ref)

    def has(self, commit: str) -> bool:
        return os.path.isdir(os.path.join(self._kept, commit))

    def repository(self, commit: str) -> Repository:
        if not self.has(commit) and self._fetch(commit) != commit:
            raise FetchFailed(f"it has no commit {commit}")
        os.utime(folder := os.path.join(self._kept, commit))
        return Repository(self.source, folder)

    def revision(self, commit: str) -> Revision:
        return Revision(self.repository(commit), commit)

    def refs(self) -> list[str]:
        """The server's branches and tags."""
        offered = Repository(self.source, self._scratch).create().offered("refs/heads/*", "refs/tags/*")
        return [name.split("/", 2)[-1] for name in offered]

    def tidy(self, needed: Collection[str], spare: int) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
        with contextlib.suppress(FileNotFoundError):
            others = [entry for entry in os.scandir(self._kept) if entry.name not in needed]
            for entry in sorted(others, key=lambda entry: -entry.stat().st_mtime_ns)[spare:]:
                os.rename(entry.path, self._scratch)  # so that a kill leaves no half of one
                shutil.rmtree(self._scratch)

    def _fetch(self, ref: str) -> str:
        commit = Repository(self.source, self._scratch).create().fetch(ref, self._progress)
        if not self.has(commit):
            os.makedirs(self._kept, exist_ok=True)
            os.rename(self._scratch, os.path.join(self._kept, commit))
        return commit
