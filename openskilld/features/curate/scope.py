"""Where a command's choice goes, for every workspace or for one repository, and what it reports."""

import contextlib
import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import within
from openskilld.engine.caller import Caller
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.features.curate.config_file import change_config, config_lock, portable
from openskilld.features.curate.yaml_edit import Patch, Unset
from openskilld.settings.config import Config, ProjectConfig, SkillConfig, load_config
from openskilld.settings.projects import project_key, within_project
from openskilld.settings.trust import find_project


class Curated(Struct, frozen=True):
    """What a command did, what else to know, and the commands that take it back."""

    done: str
    notes: list[str] = []
    undo: str = ""


class Scope(Struct):
    engine: Engine
    caller: Caller
    project: str  # its key under `projects`; empty for every workspace
    config: Config  # as it applies in this scope
    beneath: Config  # as it would without the user's own entries in this scope

    @property
    def where(self) -> str:
        return f" in {portable(self.project, self.engine.places)}" if self.project else ""

    @property
    def options(self) -> list[str]:
        """What makes another command mean the same scope."""
        elsewhere = self.caller.workspace and self.caller.workspace != os.getcwd()
        return ["--project"] * bool(self.project) + (["--workspace", str(self.caller.workspace)] if elsewhere else [])

    def catalog(self) -> Catalog:
        return self.engine.catalog(self.caller)

    def entry(self, key: str) -> SkillConfig:
        return self.config.skills.get(key, SkillConfig())

    def setting(self, key: str, field: str, value: str | bool) -> Patch:
        """What would hold anyway is removed rather than written, so that undoing leaves the file as it was."""
        return {field: Unset(value) if getattr(self.beneath.skills.get(key, SkillConfig()), field) == value else value}

    def change(self, patch: Patch) -> None:
        places = self.engine.places
        change_config(places, {"projects": {portable(self.project, places): patch}} if self.project else patch)


@contextlib.contextmanager
def open_scope(engine: Engine, caller: Caller, *, project: bool) -> Iterator[Scope]:
    """Other commands wait until it is closed. A broken config is refused, since an edit would not take effect."""
    places = engine.places
    with config_lock(places):
        config = load_config(places)
        site = load_config(replace(places, config_file=places.site_config_file))
        if not project:
            yield Scope(engine, caller, "", config, site)
            return
        key = project_key(config, caller.workspace, places.home) or _top(caller, places.home)
        own, beneath = (within_project(config, each.projects.get(key, ProjectConfig())) for each in (config, site))
        yield Scope(engine, caller, key, own, beneath)


def _top(caller: Caller, home: str) -> str:
    project = find_project(caller.workspace or home, home)
    top = project.main or project.top  # a worktree shares its main checkout's choices
    if within(os.path.realpath(home), top):
        raise OpenskilldError("no_project", f"{top} is not a project. Run this inside one repository.", 409)
    return top
