"""All that a plugin imports. Each name is loaded on first use, so a plugin pays only for the hooks it has."""

from importlib import import_module
from typing import TYPE_CHECKING

from openskilld.hooks.specs import hookimpl as hookimpl

if TYPE_CHECKING:
    from openskilld.daemon.changes import Change as Change
    from openskilld.discovery.root import Root as Root
    from openskilld.discovery.roots import SourceContext as SourceContext
    from openskilld.features.agents.agent import Agent as Agent, Wiring as Wiring
    from openskilld.features.agents.editing.additions import Additions as Additions, OwnFile as OwnFile
    from openskilld.features.audit.finding import Finding as Finding
    from openskilld.features.audit.scanners import Scanner as Scanner
    from openskilld.features.install.installer import (
        Installer as Installer,
        InstallFailed as InstallFailed,
        Job as Job,
        Runner as Runner,
    )
    from openskilld.features.libraries.interpreter import Interpreter as Interpreter
    from openskilld.features.search.question import Question as Question, Ranker as Ranker
    from openskilld.pipeline.format import Format as Format
    from openskilld.pipeline.machine import Machine as Machine
    from openskilld.pipeline.verdict import Lack as Lack
    from openskilld.skill.model import Skill as Skill
    from openskilld.skill.recipe import Recipe as Recipe
else:
    _MODULES = {
        "features.agents.agent": ("Agent", "Wiring"),
        "features.agents.editing.additions": ("Additions", "OwnFile"),
        "features.audit.finding": ("Finding",),
        "features.audit.scanners": ("Scanner",),
        "daemon.changes": ("Change",),
        "features.install.installer": ("Installer", "InstallFailed", "Job", "Runner"),
        "features.libraries.interpreter": ("Interpreter",),
        "skill.recipe": ("Recipe",),
        "pipeline.machine": ("Machine",),
        "discovery.root": ("Root",),
        "discovery.roots": ("SourceContext",),
        "pipeline.format": ("Format",),
        "pipeline.verdict": ("Lack",),
        "features.search.question": ("Question", "Ranker"),
        "skill.model": ("Skill",),
    }
    __all__ = ["hookimpl", *(name for names in _MODULES.values() for name in names)]

    def __getattr__(name):
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"openskilld.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
