"""Reads, and never writes, the lock files of the `skills` command (`npx skills`)."""

import os
import re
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


class SkillsCliEntry(Struct, frozen=True, rename="camel"):
    source: str = ""
    source_type: str = ""
    source_url: str | None = None
    ref: str | None = None
    skill_path: str | None = None
    computed_hash: str = ""
    commit: str = ""  # since version 2
    skill_name: str = ""  # its name in the repository, if it was installed under another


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
    """A project's entries by their repository, ref and commit, and the names of those that git cannot give."""
    groups: dict[Source, dict[str, SkillsCliEntry]] = {}
    first_at: dict[Source, dict[str, str]] = {}  # for each commit, the first skill that is locked at it
    others = []
    for name, entry in sorted(read_entries(os.path.join(top, PROJECT_FILE), disk).items()):
        try:
            source = checked(GitSource(entry.source_url or entry.source, entry.ref or ""))
        except OpenskilldError:
            source = None
        if source is None or entry.source_type in _NOT_GIT:
            others.append(name)
        else:
            # Its copy stays apart from that of another ref, and from that of our own lock. A second commit or a renamed
            # skill needs one more. None is called after its commit, or an update would move its skills and lose what
            # they have saved.
            firsts = first_at.setdefault(source, {})
            apart = name if entry.skill_name else firsts.setdefault(entry.commit, name if firsts else "")
            label = " ".join(filter(None, [PROJECT_FILE, source.ref, apart and f"for {folder_for(apart)}"]))
            groups.setdefault(replace(source, path=label, project=top), {})[name] = entry
    return groups, others


def has_moved(entries: Mapping[str, SkillsCliEntry], contents: Contents) -> bool:
    """Whether one source's entries are locked at another commit than its copy. A bare ref is locked at none."""
    return next(iter(entries.values())).commit not in ("", contents.commit)


def served_names(entries: Mapping[str, SkillsCliEntry], contents: Contents | None) -> dict[str, str]:
    """For each entry that a copy has, our name for it, which may have a plugin's before it."""
    members = contents.members if contents else {}
    by_name = {name.removeprefix(f"{member.prefix}:").casefold(): name for name, member in members.items()}
    by_file = {member.file: name for name, member in members.items()}
    found = {name: by_file.get(e.skill_path or "") or by_name.get(name.casefold()) for name, e in entries.items()}
    return {name: ours for name, ours in found.items() if ours}
