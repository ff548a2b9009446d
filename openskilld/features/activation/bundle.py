"""The files that come with a skill: a bounded list, and reading one by a name that cannot lead outside."""

import os
from collections import deque
from itertools import islice
from operator import attrgetter

from msgspec import Struct

from openskilld.base.errors import OpenskilldError, Unreadable, nearest
from openskilld.base.places import within
from openskilld.base.stamps import read_regular
from openskilld.discovery.file import describe
from openskilld.discovery.walk import DEPENDENCY_FOLDERS
from openskilld.pipeline.verdict import Verdict

MAX_LISTED = 500
MAX_ENTRIES = 1000  # looked at, folders included
MAX_BYTES = 16 * 1024 * 1024


class Listing(Struct):
    files: list[str] = []  # shallowest first
    complete: bool = True
    refused: dict[str, str] = {}  # links that are not followed, each with the reason


class Bundle:
    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        folder, self.main_file = os.path.split(verdict.file.path)
        self._folder = os.path.realpath(folder)
        # A command file, or a stray SKILL.md in a `skills` folder, lies among other skills and owns none of them.
        self._is_alone = verdict.root.commands or (folder == verdict.root.path and folder.endswith("/skills"))

    def listing(self) -> Listing:
        """Leaves out the main file, hidden files and dependency folders."""
        listing, room = Listing(), MAX_ENTRIES
        folders = deque(() if self._is_alone else ("",))
        while folders and room and len(listing.files) <= MAX_LISTED:
            prefix = folders.popleft()
            entries = _entries(f"{self._folder}/{prefix}", room)
            room -= len(entries)
            if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
                continue
            for entry in entries:
                name = prefix + entry.name
                if entry.name[0] == "." or entry.name in DEPENDENCY_FOLDERS or not name.isprintable():
                    continue
                if entry.is_symlink() and not self._follows(name, listing):
                    continue
                if entry.is_dir():
                    folders.append(f"{name}/")
                elif entry.is_file() and name != self.main_file:
                    listing.files.append(name)
        listing.complete = room > 0 and len(listing.files) <= MAX_LISTED
        del listing.files[MAX_LISTED:]
        return listing

    def read(self, name: str, limit: int = MAX_BYTES) -> bytes:
        """`name` is relative to the skill's folder."""
        name = os.path.normpath(name)
        if name == self.main_file:
            real = self._verdict.file.real_path
        elif os.path.isabs(name) or name.split("/")[0] == "..":
            raise self._refusal(name, "a file's name must be relative to the skill's folder and stay inside it")
        elif self._is_alone or name == ".":
            raise self._missing(name)
        elif reason := self._bar(name, real := os.path.realpath(f"{self._folder}/{name}")):
            raise self._refusal(name, reason)
        try:
            return read_regular(real, limit)[0]
        except FileNotFoundError, NotADirectoryError:
            raise self._missing(name) from None
        except OSError as error:
            raise self._refusal(name, describe(error)) from None
        except Unreadable as error:
            raise self._missing(name) if os.path.isdir(real) else self._refusal(name, error.cause) from None

    def serves(self, name: str, real: str) -> bool:
        """Whether `name`, relative to the skill's folder, is one of its files and really lies at `real`."""
        is_there = os.path.isfile(real) and os.path.realpath(f"{self._folder}/{name}") == real
        return is_there and not self._is_alone and not self._bar(name, real)

    def _follows(self, link: str, listing: Listing) -> bool:
        real = os.path.realpath(f"{self._folder}/{link}")
        if link == self.main_file or not os.path.exists(real):
            return False
        if reason := self._bar(link, real):
            listing.refused[link] = reason
        # A folder inside the skill is listed under its own name, which also ends every cycle.
        return not reason and not (within(real, self._folder) and os.path.isdir(real))

    def _bar(self, name: str, real: str) -> str:
        """Why the file `name`, which really lies at `real`, is not served."""
        root, main = self._verdict.root, self._verdict.file.real_path
        if not root.holds(real):
            return root.refusal()
        # Dotfile managers link a skill file by file, so that each leads to its namesake beside the real SKILL.md.
        mirrored = main.endswith(f"/{self.main_file}") and real == f"{os.path.dirname(main)}/{name}"
        if not (mirrored or within(real, self._folder)):
            return "it links to a place outside the skill's folder; open it on disk, or replace the link with a copy"
        if "/." in f"/{name}{real.removeprefix(self._folder) if not mirrored else ''}":
            return "hidden files often hold secrets and are never served; open it on disk"
        return ""

    def _refusal(self, name: str, reason: str) -> OpenskilldError:
        message = f"File {name[:200]!r} of skill {self._verdict.name!r} is refused: {reason}."
        return OpenskilldError("refused_file", message, 403)

    def _missing(self, name: str) -> OpenskilldError:
        hint = nearest(name, self.listing().files) or " Loading the skill lists its files."
        return OpenskilldError("unknown_file", f"Skill {self._verdict.name!r} has no file {name[:200]!r}.{hint}", 404)


def _entries(folder: str, most: int) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(islice(entries, most), key=attrgetter("name"))
    except OSError:
        return []  # one folder that cannot be read does not keep the skill from loading
