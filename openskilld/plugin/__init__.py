"""All that a plugin imports. Each name is loaded on first use, so a plugin pays only for the hooks it has."""

from importlib import import_module
from typing import TYPE_CHECKING

from openskilld.plugin.hookspecs import hookimpl as hookimpl

if TYPE_CHECKING:
    from openskilld.agents.agent import Agent as Agent
    from openskilld.agents.agent import Wiring as Wiring
    from openskilld.agents.editing.additions import Additions as Additions
    from openskilld.agents.editing.additions import OwnFile as OwnFile
    from openskilld.daemon.changes import Change as Change
    from openskilld.install.installer import Installer as Installer
    from openskilld.install.installer import InstallFailed as InstallFailed
    from openskilld.install.installer import Job as Job
    from openskilld.install.installer import Runner as Runner
    from openskilld.install.recipe import Recipe as Recipe
    from openskilld.library.machine import Machine as Machine
    from openskilld.library.root import Root as Root
    from openskilld.library.roots import SourceContext as SourceContext
    from openskilld.pipeline.format import Format as Format
    from openskilld.pipeline.verdict import Lack as Lack
    from openskilld.search.question import Question as Question
    from openskilld.search.question import Ranker as Ranker
    from openskilld.skill.model import Skill as Skill
else:
    _MODULES = {
        "agents.agent": ("Agent", "Wiring"),
        "agents.editing.additions": ("Additions", "OwnFile"),
        "daemon.changes": ("Change",),
        "install.installer": ("Installer", "InstallFailed", "Job", "Runner"),
        "install.recipe": ("Recipe",),
        "library.machine": ("Machine",),
        "library.root": ("Root",),
        "library.roots": ("SourceContext",),
        "pipeline.format": ("Format",),
        "pipeline.verdict": ("Lack",),
        "search.question": ("Question", "Ranker"),
        "skill.model": ("Skill",),
    }
    __all__ = ["hookimpl", *(name for names in _MODULES.values() for name in names)]

    def __getattr__(name):
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"openskilld.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
