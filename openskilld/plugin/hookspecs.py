"""Everything that a plugin can do. The built-in sources, gates and the rest use these same hooks."""
# mypy: disable-error-code="empty-body"

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from collections.abc import Iterable

    from openskilld.agents.agent import Agent
    from openskilld.daemon.changes import Change
    from openskilld.install.installer import Installer
    from openskilld.library.machine import Machine
    from openskilld.library.root import Root
    from openskilld.library.roots import SourceContext
    from openskilld.pipeline.format import Format
    from openskilld.pipeline.verdict import Lack
    from openskilld.search.question import Ranker
    from openskilld.skill.model import Skill

hookspec = pluggy.HookspecMarker("openskilld")
hookimpl = pluggy.HookimplMarker("openskilld")


@hookspec
def skill_roots(context: SourceContext) -> Iterable[Root | str]:
    """Folders to read skills from. A plain path joins the `extra` source."""


@hookspec
def check_skill(skill: Skill, machine: Machine) -> Iterable[Lack | str]:
    """What `skill` lacks on the caller's machine. Any lack, or any exception, blocks the skill."""


@hookspec
def register_formats() -> Iterable[Format]:
    """Ways to write the block."""


@hookspec
def register_installers() -> Iterable[Installer]:
    """Ways to install a missing binary."""


@hookspec
def register_rankers() -> Iterable[Ranker]:
    """Ways to order skills by their relevance to a message."""


@hookspec
def register_agents() -> Iterable[Agent]:
    """Agents that `connect` and `hook` know."""


@hookspec
def skills_changed(change: Change) -> None:
    """Called by the daemon after skills were added, changed or removed."""
