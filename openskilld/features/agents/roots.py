"""A connected agent's own skill folders. Without them, turning its list off would lose skills."""

from collections.abc import Iterator

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.discovery.sources import workspace
from openskilld.features.agents.connections import connections_record
from openskilld.hooks.specs import hookimpl


@hookimpl
def skill_roots(context: SourceContext) -> Iterator[Root]:
    try:
        connections = connections_record(context.places).read(context.disk)
    except OpenskilldError as error:
        context.warn(f"Connected agents' own folders are left out. {error.message}")
        return
    for name, folders in connections.items():
        if (agent := context.plugins.registered("register_agents").get(name)) is None:
            continue  # its plugin is gone, which `doctor` says
        for folder, connection in folders.items():
            if connection.shipped:
                yield Root(connection.shipped, "bundled", prefix=name)
            yield from agent.roots(folder, context)
        for root in workspace.skill_roots(context) if agent.project_skills else ():
            if (project := root.path.removesuffix("/.agents/skills")) != root.path:
                yield from (replace(root, path=f"{project}/{each}") for each in agent.project_skills)
