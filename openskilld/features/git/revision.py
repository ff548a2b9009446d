"""The files of one fetched commit, read from git's objects with nothing checked out."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from openskilld.features.git.paths import FileTree, joined, parent
from openskilld.features.git.repository import FetchFailed, Repository

MAX_FILES = 200_000
MAX_BYTES = 2**30

_MOST_HOPS = 40
_LONGEST_PATH = 4096
_ASKED_AT_ONCE = 200  # their names fit any pipe, so asking never waits for our own reading


class GitFile(NamedTuple):
    mode: str
    object: str
    size: int


class Revision:
    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit
        self.files: dict[str, GitFile] = {}  # links too
        self.folders = {""}
        self.submodules: list[str] = []
        self._list()
        links = [path for path, file in self.files.items() if file.mode == "120000"]
        texts = (os.fsdecode(text) if len(text) < _LONGEST_PATH else "/" for text in self.read(links))
        self._link_texts = dict(zip(links, texts, strict=True))
        self.tree = FileTree(self.files, {link: self.resolve(link) for link in links})

    def resolve(self, path: str) -> str | None:
        """Where `path` ends once links are followed; None if that is outside the repository, or nowhere."""
        reached, ahead, hops = "", path.split("/")[::-1], 0
        while ahead:
            part = ahead.pop()
            if reached not in self.folders or (part == ".." and not reached):
                return None
            if part == "..":
                reached = parent(reached)
            elif (text := self._link_texts.get(joined(reached, part))) is not None:
                if text.startswith("/") or (hops := hops + 1) > _MOST_HOPS:
                    return None
                ahead += text.split("/")[::-1]
            elif part != ".":
                reached = joined(reached, part)
        return reached if reached in self.folders or reached in self.files else None

    def read(self, paths: Sequence[str]) -> Iterator[bytes]:
        """The content of each, exactly as it was committed."""
        if not paths:
            return
        with self.repository.start("cat-file", "--batch", stdin=subprocess.PIPE) as git:
            assert git.stdin and git.stdout
            for start in range(0, len(paths), _ASKED_AT_ONCE):
                files = [self.files[path] for path in paths[start : start + _ASKED_AT_ONCE]]
                git.stdin.write("".join(f"{file.object}\n" for file in files).encode())
                git.stdin.flush()
                for file in files:
                    if git.stdout.readline() != f"{file.object} blob {file.size}\n".encode():
                        raise self._damaged()
                    content = git.stdout.read(file.size)
                    if git.stdout.read(1) != b"\n":
                        raise self._damaged()
                    yield content

    def _list(self) -> None:
        count, size, rest = 0, 0, b""
        # Read as it comes: a few kilobytes of nested trees can name billions of files.
        with self.repository.start("ls-tree", "-r", "-t", "-z", "--long", self.commit) as git:
            assert git.stdout
            while chunk := git.stdout.read(65_536):
                *lines, rest = (rest + chunk).split(b"\0")
                count, size = count + len(lines), size + sum(map(self._take, map(os.fsdecode, lines)))
                if count > MAX_FILES or size > MAX_BYTES:
                    raise FetchFailed(f"it is over the limit of {MAX_FILES:,} files or {MAX_BYTES // 2**20:,} MB")
        if git.returncode:
            raise self._damaged()

    def _take(self, line: str) -> int:
        facts, _, path = line.partition("\t")
        mode, kind, name, size = facts.split()
        folder, _, last = path.rpartition("/")
        # Git makes no such tree, and refuses to check one out.
        is_new = path not in self.files and path not in self.folders and not path.startswith("/")
        if not is_new or folder not in self.folders or last.lower() in ("", ".", "..", ".git"):
            raise FetchFailed(f"it holds the forbidden path {path[:200]!r}")
        if kind == "blob":
            if not size.isdigit():
                raise self._damaged()
            self.files[path] = GitFile(mode, name, int(size))
            return int(size)
        if kind == "tree":
            self.folders.add(path)
        else:
            self.submodules.append(path)
        return 0

    def _damaged(self) -> FetchFailed:
        shutil.rmtree(self.repository.folder, ignore_errors=True)
        return FetchFailed(f"what was fetched of commit {self.commit[:12]} is damaged, and will be fetched again")
