"""Reads and writes `openskilld.lock`. It is someone else's file, so all that is in it is checked."""

import json
import os
import re
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError, Unreadable
from openskilld.base.files import remove_drafts, write_atomically
from openskilld.base.stamps import Disk
from openskilld.base.text import one_line, without_credentials
from openskilld.features.git.source import Pick, Source, checked, checked_pick, is_name
from openskilld.features.git.store import Contents
from openskilld.settings.config import GitSource

LOCK_FILE = "openskilld.lock"
FULL_COMMIT = r"\A(?:[0-9a-f]{40}|[0-9a-f]{64})\Z"
VERSION = 1
MAX_SOURCES = 500
_MAX_BYTES = 16 * 2**20

_CONFLICT = re.compile(r"(?m)^(?:<{7}|={7}|>{7}|\|{7})")
_HEADING = "# Written by `openskilld add --project`. `openskilld sync` fetches exactly these skills."


class LockedSkill(Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    sha256: Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    plugin: str | None = None  # its plugin's folder


class LockedSource(Struct, frozen=True, forbid_unknown_fields=True):
    commit: Annotated[str, Meta(pattern=FULL_COMMIT)]
    ref: str = ""
    follow: tuple[Pick, ...] = ()  # what else `update --project` takes, as it appears
    without: tuple[str, ...] = ()
    skills: dict[Annotated[str, Meta(min_length=1, max_length=400)], LockedSkill] = {}

    def differing(self, contents: Contents | None) -> list[str]:
        """The names that a copy does not serve as they are locked."""
        served = locked_skills(contents) if contents else {}
        names = [name for name in sorted(self.skills | served) if self.skills.get(name) != served.get(name)]
        return names or ([] if contents and contents.commit == self.commit else sorted(self.skills))


class _LockFile(Struct, forbid_unknown_fields=True):
    version: int
    sources: Annotated[dict[str, LockedSource], Meta(max_length=MAX_SOURCES)] = {}


class Lock:
    """A project's sources. Raises `OpenskilldError` if its lock cannot be read."""

    def __init__(self, top: str, disk: Disk | None = None, *, may_be_blank: bool = False) -> None:
        """A blank lock may be one that lost its content, so only `add` takes it for a new one."""
        self.top, self._may_be_blank = top, may_be_blank
        self.path = os.path.join(top, LOCK_FILE)
        self.reload(disk)

    def reload(self, disk: Disk | None = None) -> None:
        self.sources: list[Source] = []
        self.entries: dict[str, LockedSource] = {}  # by the source's name
        try:
            text = lock_text(self.top, disk or Disk())
            self.exists = text is not None
            if text is None or (self._may_be_blank and _is_blank(text)):
                return
            for url, entry in sorted(_parse(text).sources.items()):
                self._take(url, entry)
        except Unreadable as error:
            where = f"{self.path}:{error.line}" if error.line else self.path
            raise OpenskilldError("bad_lock", one_line(f"Cannot read {where}: {error.cause}."), 409) from None

    def keep(self, source: Source, contents: Contents) -> None:
        skills = locked_skills(contents)
        follow = [pick for pick in source.picks if not is_name(pick.skill)]
        follow = sorted({pick for pick in follow if pick.skill not in skills}, key=lambda pick: (pick.path, pick.skill))
        without = tuple(sorted(set(source.without))) if follow else ()
        self.sources = [*(each for each in self.sources if each.name != source.name), source]
        self.entries[source.name] = LockedSource(contents.commit, source.ref, tuple(follow), without, skills)
        self._write()

    def forget(self, name: str) -> None:
        self.sources = [each for each in self.sources if each.name != name]
        self._write()

    def _take(self, url: str, entry: LockedSource) -> None:
        try:
            source = checked(GitSource(url, entry.ref))
            follow = [checked_pick(pick.path, pick.skill) for pick in entry.follow]
        except OpenskilldError as error:
            raise Unreadable(error.message.rstrip(".")) from None
        for path in (path for skill in entry.skills.values() for path in (skill.file, skill.plugin) if path):
            if "\0" in path or not {"", ".", ".."}.isdisjoint(path.split("/")):
                raise Unreadable(f"the path {path[:200]!r} is not inside the repository. Restore the lock with git")
        if shareable(url) != url:
            raise Unreadable(f"the address {source.origin} has a credential in it. Take that out, and replace it")
        if source.name in self.entries:
            raise Unreadable(f"{source.origin} is there twice. Join the two")
        picks = (*follow, *(Pick(skill=name) for name in entry.skills))
        self.sources.append(replace(source, picks=picks, without=entry.without, project=self.top))
        self.entries[source.name] = entry

    def _write(self) -> None:
        """One line for each fact, with blank lines between, so that git merges changes to neighbours by itself."""
        if os.path.islink(self.path):
            raise OpenskilldError("bad_lock", f"{self.path} is a link. Replace it with the file itself.", 409)
        blocks = [f"{_HEADING}\nversion = {VERSION}"]
        for url, entry in sorted((shareable(each.url), self.entries[each.name]) for each in self.sources):
            facts = {"commit": entry.commit, "ref": entry.ref, "follow": entry.follow, "without": entry.without}
            lines = [f"{key} = {_toml(msgspec.to_builtins(value))}" for key, value in facts.items() if value]
            blocks.append("\n".join([f"[sources.{_toml(url)}]", *lines]))
            blocks += [f"skills.{_toml(n)} = {_toml(msgspec.to_builtins(s))}" for n, s in sorted(entry.skills.items())]
        mode = os.stat(self.path).st_mode & 0o666 if self.exists else 0o644
        remove_drafts(self.path)  # one that a kill left would be committed with the rest
        write_atomically(self.path, ("\n\n".join(blocks) + "\n").encode(), mode)
        self.exists = True


def lock_text(top: str, disk: Disk) -> str | None:
    try:
        return disk.read(os.path.join(top, LOCK_FILE), _MAX_BYTES).decode("utf-8-sig").replace("\r\n", "\n")
    except FileNotFoundError, NotADirectoryError:
        return None
    except OSError as error:
        raise Unreadable(f"{error.strerror}. Check its owner and mode") from None
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8. Save it as that") from None


def locked_skills(contents: Contents) -> dict[str, LockedSkill]:
    return {name: LockedSkill(m.file, m.sha256, m.plugin) for name, m in contents.members.items() if not m.problem}


def shareable(url: str) -> str:
    """An ssh login's name is part of the address. Over http, even a name alone may be a token."""
    name = (urlsplit(url).username or "") if url.startswith("ssh://") else ""
    return without_credentials(url).replace("://", f"://{name}@" if name else "://", 1)


def _is_blank(text: str) -> bool:
    return all(line.strip()[:1] in ("", "#") for line in text.split("\n"))


def _parse(text: str) -> _LockFile:
    import tomllib  # most projects have no lock

    if _is_blank(text):
        raise Unreadable(
            f"it is empty, so it names no skills. Run `git restore {LOCK_FILE}` if it had some, "
            "or `openskilld add GIT-URL --project` to lock the first"
        )
    if marker := _CONFLICT.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise Unreadable(f"line {line} is a conflict marker. Resolve the merge, then run `openskilld sync`", line)
    try:
        content = tomllib.loads(text)
        if isinstance(version := content.get("version"), int) and version > VERSION:
            raise Unreadable(f"format version {version} is from a later release. Upgrade openskilld")
        return msgspec.convert(content, _LockFile)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"{without_credentials(str(error))[:300]}. Repair it, or restore it with git") from None


def _toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{key} = {_toml(item)}" for key, item in value.items() if item is not None)
        return f"{{ {pairs} }}" if pairs else '{ skill = "*" }'
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)
