"""pi, through an extension of ours."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from openskilld.engine.catalog import Catalog
from openskilld.features.agents.agent import Agent, Wiring
from openskilld.features.agents.editing.settings_file import lookup_list, peek
from openskilld.features.agents.native import NativeList, project_folders
from openskilld.features.agents.scripted import ScriptedAgent
from openskilld.hooks.specs import hookimpl
from openskilld.pipeline.verdict import Verdict


class Pi(ScriptedAgent):
    name = "pi"
    title = "pi"
    default_folder = ".pi/agent"
    variable = "PI_CODING_AGENT_DIR"
    user_skills = ("skills",)
    project_skills = (".pi/skills",)

    def wiring(self, folder: str) -> Wiring:
        note = "The extension puts our block in place of pi's list, and openskilld now reads its skill folders too."
        return Wiring([self.script(f"{folder}/extensions/openskilld.js", folder)], [note])

    def native(self, folder: str, catalog: Catalog) -> NativeList:
        levels = (folder, *project_folders(catalog, [".pi"], parents=False))
        return NativeList(turned_off=frozenset(name for level in levels for name in _excluded(level, catalog)))


def _excluded(level: str, catalog: Catalog) -> Iterator[str]:
    """Under `skills`, `!GLOB` leaves out, `+PATH` brings back and `-PATH` leaves out for good."""
    rules = [str(rule) for rule in lookup_list(peek(f"{level}/settings.json"), "skills")]
    home = catalog.machine.places.home
    globs, forced, dropped = ([_plain(rule[1:], home) for rule in rules if rule.startswith(sign)] for sign in "!+-")
    for name, verdict in catalog.winners.items() if globs or dropped else ():
        spellings = _spellings(verdict, level)
        by_glob = any(fnmatchcase(each, glob) for glob in globs for each in (*spellings, verdict.file.folder_name))
        if not spellings.isdisjoint(dropped) or (by_glob and spellings.isdisjoint(forced)):
            yield name


def _plain(path: str, home: str) -> str:
    return os.path.normpath(home + path[1:] if path.startswith("~/") else path)


def _spellings(verdict: Verdict, level: str) -> set[str]:
    """Its file and its folder: in full, from the settings folder, and from the folder that holds its `skills`."""
    paths, bases = (verdict.file.path, os.path.dirname(verdict.file.path)), (level, os.path.dirname(verdict.root.path))
    return {*paths, *(os.path.relpath(path, base) for path in paths for base in bases)}


@hookimpl
def register_agents() -> list[Agent]:
    return [Pi()]
