"""Reads, and never writes, the lock files of the `skills` command (`npx skills`)."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError, Unreadable
from openskilld.base.places import Places
from openskilld.base.stamps import Disk
from openskilld.features.git.source import Source, checked
from openskilld.features.git.store import Contents
from openskilld.settings.config import GitSource

PROJECT_FILE = "skills-lock.json"
_MAX_BYTES = 16 * 2**20
_NOT_GIT = ("local", "well-known", "node_modules", "download")
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"  # in the order of Unicode's collation, all before the digits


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
    except FileNotFoundError, NotADirectoryError:
        return {}
    except (OSError, ValueError, RecursionError, Unreadable) as error:
        raise OpenskilldError("bad_lock", f"Cannot read {path}: {error}. Repair it.", 409) from None


def folder_for(name: str) -> str:
    """What that command calls the folder that it installs a skill in."""
    return re.sub(r"[^a-z0-9._]+", "-", name.lower()).strip(".-")


def git_entries(top: str, disk: Disk) -> tuple[dict[Source, dict[str, SkillsCliEntry]], list[str]]:
    """A project's entries by their repository and ref, and the names of those that git cannot give."""
    groups: dict[Source, dict[str, SkillsCliEntry]] = {}
    others = []
    for name, entry in sorted(read_entries(os.path.join(top, PROJECT_FILE), disk).items()):
        try:
            source = checked(GitSource(entry.source_url or entry.source, entry.ref or ""))
        except OpenskilldError:
            source = None
        if source is None or entry.source_type in _NOT_GIT:
            others.append(name)
        else:
            # Its copy stays apart from that of another ref, and from that of our own lock.
            label = f"{PROJECT_FILE} {source.ref}".rstrip()
            groups.setdefault(replace(source, path=label, project=top), {})[name] = entry
    return groups, others


def served_names(entries: Mapping[str, SkillsCliEntry], contents: Contents | None) -> dict[str, str]:
    """For each entry that a copy has, our name for it, which may have a plugin's before it."""
    members = contents.members if contents else {}
    by_name = {name.removeprefix(f"{member.prefix}:").casefold(): name for name, member in members.items()}
    by_file = {member.file: name for name, member in members.items()}
    found = {name: by_file.get(e.skill_path or "") or by_name.get(name.casefold()) for name, e in entries.items()}
    return {name: ours for name, ours in found.items() if ours}


def folder_hash(contents: Mapping[str, bytes]) -> str:
    """The `computedHash` of a folder with these plain files."""
    digest = hashlib.sha256()
    for path in sorted(contents, key=_collation):
        if "/node_modules/" not in f"/{path}":
            digest.update(path.encode(errors="replace") + contents[path])
    return digest.hexdigest()


def _collation(path: str) -> tuple[list[int], str, str]:
    """JavaScript's `localeCompare`: by letters, then by accents, then lower case first."""
    decomposed = unicodedata.normalize("NFD", path)
    letters = (each for each in decomposed.casefold() if not unicodedata.combining(each))
    ranks = [_PUNCTUATION.find(each) if each in _PUNCTUATION else ord(each) for each in letters]
    return ranks, decomposed.casefold(), decomposed.swapcase()
