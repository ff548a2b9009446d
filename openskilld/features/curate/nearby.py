"""Looks below the workspace for a skill that was not found, as in one package of a monorepo."""

import os
import shlex
from collections import deque

from msgspec.structs import replace

from openskilld.base.names import name_key
from openskilld.base.places import within
from openskilld.discovery.root import AGENT_FOLDERS, Root
from openskilld.discovery.walk import DEPENDENCY_FOLDERS, Walk
from openskilld.engine.catalog import Catalog

MAX_LEVELS = 6
MAX_FOLDERS = 5_000
_MOST_FOUND = 3
_HIDDEN = {folder.partition("/")[0] for folder in AGENT_FOLDERS}


def found_below(catalog: Catalog, name: str) -> list[tuple[str, str]]:
    """Each skill's file, with the options that would have it read. Nothing is kept, so nothing can go stale."""
    workspace = catalog.caller.workspace
    if not workspace or within(catalog.machine.places.home, workspace):
        return []
    top = os.path.realpath(workspace)
    like = Root("", "project", project=top, trusted=False, confined_to=(top,))
    found: list[tuple[str, str]] = []
    folders = deque([(top, 0)])
    for _ in range(MAX_FOLDERS):
        if not folders or len(found) >= _MOST_FOUND:
            break
        folder, level = folders.popleft()
        below = _subfolders(folder)
        if level and not _HIDDEN.isdisjoint(below):
            roots = [replace(like, path=f"{folder}/{skills}") for skills in AGENT_FOLDERS]
            roots.append(replace(like, path=f"{folder}/.claude/commands", commands=True))
            found += [(path, f"--add-dir {shlex.quote(folder)}") for root in roots for path in _named(root, name)]
        if level and "skills" in below:
            root = replace(like, path=f"{folder}/skills")
            found += [(path, f"--workspace {shlex.quote(folder)}") for path in _named(root, name)]
        if level < MAX_LEVELS:
            skipped = {"skills", *DEPENDENCY_FOLDERS}
            folders += [(f"{folder}/{each}", level + 1) for each in below if each[0] != "." and each not in skipped]
    return found[:_MOST_FOUND]


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []


def _named(root: Root, name: str) -> list[str]:
    if not os.path.isdir(root.path):
        return []
    files = [each.file for each in Walk(root, os.path.realpath(root.path), {}, {}).run().found.values()]
    return [
        file.path
        for file in files
        if file.skill and name_key(name) in map(name_key, (file.skill.name, file.folder_name))
    ]
