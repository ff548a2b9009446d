"""Everything that a plugin can do. The types named here belong to higher layers; `openskilld.plugin` has them all."""

import pluggy

hookspec = pluggy.HookspecMarker("openskilld")
hookimpl = pluggy.HookimplMarker("openskilld")


@hookspec
def skill_roots(context: object) -> object:
    """Given a `SourceContext`, the `Root`s to read skills from. A plain path joins the `extra` source."""


@hookspec
def check_skill(skill: object, machine: object) -> object:
    """Each `Lack` of a `Skill` on the caller's `Machine`. Any lack, or any exception, blocks the skill."""


@hookspec
def register_formats() -> object:
    """`Format`s: ways to write the block."""


@hookspec
def register_installers() -> object:
    """`Installer`s: ways to install a missing binary."""


@hookspec
def register_rankers() -> object:
    """`Ranker`s: ways to order skills by their relevance to a message."""


@hookspec
def register_agents() -> object:
    """`Agent`s that `connect` and `hook` know."""


@hookspec
def skill_scanners(settings: object) -> object:
    """`Scanner`s that add findings to `audit`, given `settings` from the config."""


@hookspec
def skills_changed(change: object) -> None:
    """Called by the daemon with a `Change`, after skills were added, changed or removed."""
