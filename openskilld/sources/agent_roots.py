"""A connected agent's own skill folders. Without them, turning its list off would lose skills."""

import os
from collections.abc import Iterator
from dataclasses import replace

from openskilld.agents.connections import connections_record
from openskilld.library.root import Root
from openskilld.library.roots import SourceContext
from openskilld.plugin import hookimpl
from openskilld.sources import workspace

_IN_PROJECTS = {
    "codex": (".codex/skills",),
    "gemini": (".gemini/skills",),
    "opencode": (".opencode/skill", ".opencode/skills"),
}


@hookimpl
def skill_roots(context: SourceContext) -> Iterator[Root]:
    record = connections_record(context.places)
    context.watch(record.path)
    for agent, folders in record.read().items():
        for folder, connection in folders.items():
            if shipped := connection.get("shipped"):
                yield Root(shipped, "bundled", prefix=agent)
            yield from _user_roots(agent, folder, context)
        for root in workspace.skill_roots(context) if agent in _IN_PROJECTS else ():
            if (project := root.path.removesuffix("/.agents/skills")) != root.path:
                yield from (replace(root, path=f"{project}/{name}") for name in _IN_PROJECTS[agent])


def _user_roots(agent: str, folder: str, context: SourceContext) -> Iterator[Root]:
    from openskilld.agents import add_ons  # only a user who has connected an agent pays for its parsers

    if agent in ("claude", "codex", "gemini", "opencode"):
        yield Root(f"{folder}/skills", "personal")
    if agent == "opencode":
        yield Root(f"{folder}/skill", "personal")
    if agent == "codex":
        yield Root("/etc/codex/skills")
        yield Root(f"{folder}/skills/.system", "bundled", prefix=agent)
        yield from add_ons.codex_plugins(folder, context)
    if agent == "gemini":
        yield Root(f"{os.path.dirname(folder)}/.agents/skills", "personal")  # GEMINI_CLI_HOME moves this one too
        yield from add_ons.gemini_extensions(f"{folder}/extensions", context)
