"""The parts of openskilld that come in through the same hooks as a plugin's."""

from openskilld.base.places import Places
from openskilld.base.stamps import Disk
from openskilld.hooks.files import read_plugin_files
from openskilld.hooks.registry import BuiltIn, Plugins

BUILT_IN: BuiltIn = {
    "skill_roots": (
        "openskilld.features.agents.roots",
        "openskilld.features.agents.claude.roots",
        "openskilld.features.git.roots",
        "openskilld.discovery.sources",
    ),
    "check_skill": ("openskilld.pipeline.gates",),
    "register_formats": ("openskilld.pipeline.formats",),
    "register_installers": ("openskilld.features.install.installers", "openskilld.features.libraries.installers"),
    "register_agents": ("openskilld.features.agents.hosts",),
}


def load_plugins(places: Places) -> Plugins:
    """For a command that needs plugins but no catalog, and so works whatever state the config is in."""
    return Plugins(BUILT_IN, read_plugin_files(places.plugins, Disk()))
