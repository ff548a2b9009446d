"""Reads, and never writes, the lock files of the `skills` command (`npx skills`)."""

import os
import re

import msgspec
from msgspec import Struct

from openskilld.base.errors import OpenskilldError, Unreadable
from openskilld.base.places import Places
from openskilld.base.stamps import Disk

PROJECT_FILE = "skills-lock.json"
_MAX_BYTES = 16 * 2**20


class SkillsCliEntry(Struct, frozen=True, rename="camel"):
    source: str = ""
    source_type: str = ""
    source_url: str | None = None
    ref: str | None = None
    skill_path: str | None = None
    computed_hash: str = ""


class _File(Struct):
    skills: dict[str, SkillsCliEntry] = {}


def user_files(places: Places) -> list[str]:
    """The later one is used where XDG_STATE_HOME is set."""
    return [
        f"{folder}/.skill-lock.json" for folder in (f"{places.home}/.agents", f"{os.path.dirname(places.state)}/skills")
    ]


def read_entries(path: str, disk: Disk) -> dict[str, SkillsCliEntry]:
    """By the skill's name; none where there is no file."""
    try:
        return msgspec.json.decode(disk.read(path, _MAX_BYTES).decode("utf-8-sig"), type=_File).skills
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError, Unreadable) as error:
        raise OpenskilldError("bad_lock", f"Cannot read {path}: {error}. Repair it.", 409) from None


def folder_for(name: str) -> str:
    """What that command calls the folder that it installs a skill in."""
    return re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip(".-")
