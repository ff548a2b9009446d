"""Finds the skills that `audit` or `lint` is pointed at."""

import os

from openskilld.discovery.file import SkillFile, read_skill_file
from openskilld.discovery.root import AGENT_FOLDERS, Root
from openskilld.discovery.walk import Walk


def is_path(given: str) -> bool:
    """Otherwise it is a skill's name. A file or folder that is there wins."""
    return "/" in given or os.path.lexists(given or os.curdir)


def skills_below(path: str) -> tuple[list[SkillFile], list[str]]:
    """The files, and warnings about folders. `path` is absolute: a skill's file, its folder or any folder above."""
    if not os.path.isdir(path):
        folder = os.path.dirname(path)
        read = read_skill_file(Root(folder), path, path, os.path.basename(folder), None)
        return [read[0]] if read else [], []
    folders = (path, *(os.path.join(path, each) for each in AGENT_FOLDERS))
    walks = [Walk(Root(folder), os.path.realpath(folder), {}, {}).run() for folder in folders if os.path.isdir(folder)]
    files: dict[str, SkillFile] = {}
    for found in (found for walk in walks for found in walk.found.values()):
        files.setdefault(found.file.real_path, found.file)
    return list(files.values()), [each for walk in walks for each in walk.warnings]
