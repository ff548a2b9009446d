"""Reads all that lies in a skill's folder, hidden files too, and says what it could not read."""

import os
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from openskilld.base.errors import Unreadable
from openskilld.base.places import within
from openskilld.base.stamps import Disk
from openskilld.discovery.file import SkillFile, describe
from openskilld.discovery.walk import DEPENDENCY_FOLDERS

MAX_ENTRIES = 5000
MAX_FILE_BYTES = 4 * 2**20
MAX_SKILL_BYTES = 32 * 2**20


class BundledEntry(NamedTuple):
    name: str  # relative to the skill's folder
    content: bytes = b""
    problem: str = ""  # why it was not read


def owns_folder(file: SkillFile) -> bool:
    """A command file, or a stray SKILL.md in a `skills` folder, lies among other skills and owns none of them."""
    folder, name = os.path.split(file.path)
    return name.lower() == "skill.md" and os.path.basename(folder) != "skills"


def bundled_entries(file: SkillFile, disk: Disk) -> Iterator[BundledEntry]:
    """Shallowest first, without the main file."""
    folder, main = os.path.split(file.path)
    top, folders = disk.real(folder), deque([""] if owns_folder(file) else [])
    entries, room = MAX_ENTRIES, MAX_SKILL_BYTES
    while folders:
        prefix = folders.popleft()
        if not os.access(f"{top}/{prefix}", os.R_OK | os.X_OK):
            yield BundledEntry(prefix or ".", problem="the folder cannot be listed; check its owner and mode")
        for name in (prefix + each for each in disk.names(f"{top}/{prefix}") if each != ".git"):
            if (entries := entries - 1) < 0 or room < 0:
                limits = f"{MAX_ENTRIES:,} files or {MAX_SKILL_BYTES // 2**20} MB"
                yield BundledEntry(name, problem=f"this and all further files are past the limit of {limits}")
                return
            path = f"{top}/{name}"
            real = disk.real(path) if os.path.islink(path) else path
            if name == main:
                continue
            # Dotfile managers link a skill file by file.
            if not within(real, top) and real != f"{os.path.dirname(file.real_path)}/{name}":
                yield BundledEntry(name, problem=f"it links to {real}, outside the skill's folder")
            elif not os.path.isdir(real):
                yield (entry := _read(name, real, disk))
                room -= len(entry.content)
            elif os.path.basename(name) in DEPENDENCY_FOLDERS - {"__pycache__"} or disk.holds(real, "pyvenv.cfg"):
                yield BundledEntry(f"{name}/", problem="it is a folder of dependencies")
            elif real == path or not within(real, top):
                folders.append(f"{name}/")


def _read(name: str, path: str, disk: Disk) -> BundledEntry:
    try:
        return BundledEntry(name, disk.read(path, MAX_FILE_BYTES))
    except OSError as error:
        return BundledEntry(name, problem=describe(error))
    except Unreadable as error:
        return BundledEntry(name, problem=error.cause.partition(";")[0])
