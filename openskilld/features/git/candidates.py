"""Every skill and plugin command in a commit, real or not, under the name that it would be served by."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from msgspec import Struct

from openskilld.base.errors import Unreadable
from openskilld.base.stamps import MAX_FILE_BYTES
from openskilld.base.text import UNPRINTABLE, one_line
from openskilld.features.git.manifests import PluginManifests, PluginPart
from openskilld.features.git.paths import ancestors, is_inside, is_skill_file, joined, last_part, parent, relative
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.revision import MAX_FILES, Revision
from openskilld.features.git.source import Pick, Source
from openskilld.skill.model import Skill
from openskilld.skill.parse import parse_skill

_MOST_WORDS = 20


class GitSkill(Struct, eq=False):
    file: str  # no folder above it is a link, unless that link is cut
    place: str  # where it is seen: a skill's folder or a link to it, or a command's file
    folder_name: str  # its name, if its file gives none
    plugin: PluginPart | None = None
    prefix: str = ""
    skill: Skill | None = None
    problem: str = ""  # why there is no `skill`

    @property
    def is_command(self) -> bool:
        return not is_skill_file(self.file)

    @property
    def own_name(self) -> str:
        return self.skill.name if self.skill else one_line(self.folder_name)

    @property
    def name(self) -> str:
        return f"{self.prefix}:{self.own_name}" if self.prefix else self.own_name


def find_candidates(revision: Revision, manifests: PluginManifests, source: Source) -> list[GitSkill]:
    found = list(islice(_everywhere(revision, manifests, source), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise FetchFailed(f"its links show more than the limit of {MAX_FILES:,} skills")
    read_candidates(revision, found, _words(source.picks))
    return found


def _everywhere(revision: Revision, manifests: PluginManifests, source: Source) -> Iterator[GitSkill]:
    for file, place in _skill_places(revision):
        plugin = next(filter(None, map(manifests.skills.get, (place, *ancestors(place), ""))), None)
        yield GitSkill(file, place, last_part(place) or source.title, plugin)
    for part in manifests.commands.values():
        top = revision.resolve(part.path) or ""
        for file in revision.tree.at(top):
            below = relative(file, top)
            if file.endswith(".md") and last_part(file).lower() not in ("readme.md", "skill.md"):
                name = (below or last_part(file))[:-3].replace("/", ":")
                yield GitSkill(file, joined(part.path, below), name, part)


def read_candidates(revision: Revision, candidates: Sequence[GitSkill], words: Collection[bytes] = ()) -> None:
    """Gives each its `skill` or its `problem`. With `words`, only those that could have one as their name."""
    readers: dict[str, list[GitSkill]] = defaultdict(list)
    for each in candidates:
        if (real := revision.resolve(each.file)) is None or real not in revision.files:
            each.problem = "it links to a place outside its source"
        elif revision.files[real].size > MAX_FILE_BYTES:
            each.problem = f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB"
        elif UNPRINTABLE.search(each.file):
            each.problem = "its path holds a control character or is not UTF-8"
        else:
            readers[real].append(each)
    for group, content in zip(readers.values(), revision.read(list(readers)), strict=True):
        lowered = content.lower() if words else b""
        for each in group:
            folder = os.fsencode(each.folder_name.lower())
            if words and not any(word in folder or word in lowered for word in words):
                continue
            try:
                each.skill = parse_skill(content, each.folder_name, is_command=each.is_command)
            except Unreadable as error:
                each.problem = one_line(error.cause)


def _words(picks: Sequence[Pick]) -> set[bytes]:
    """Where a few plain names are all that is wanted, most of a large repository need not be parsed."""
    names = {pick.skill.lower().rpartition(":")[2] for pick in picks}
    is_plain = len(names) <= _MOST_WORDS and all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in names)
    return {name.encode() for name in names} if is_plain else set()


def _skill_places(revision: Revision) -> Iterator[tuple[str, str]]:
    tree = revision.tree
    files = {parent(path): path for path in reversed(tree.paths) if is_skill_file(path)}  # `SKILL.md` sorts first
    yield from ((file, folder) for folder, file in sorted(files.items()))
    holders = set(map(parent, files))
    for link, target in tree.links.items():
        if target is None:
            # It may have led to a skill, which `list` should account for.
            if parent(link) in holders and parent(link) not in files and not os.path.splitext(link)[1]:
                yield f"{link}/SKILL.md", link
        elif not is_inside(link, target):
            for path in tree.below(target):
                if files.get(parent(path)) == path:
                    yield path, link + parent(path).removeprefix(target)
