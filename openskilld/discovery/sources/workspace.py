"""The `project` and `workspace` sources, and folders added beside the workspace."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from openskilld.base.places import up_to
from openskilld.discovery.root import AGENT_FOLDERS, Root
from openskilld.discovery.roots import SourceContext
from openskilld.hooks.specs import hookimpl
from openskilld.settings.trust import Project, find_project


@hookimpl
def skill_roots(context: SourceContext) -> Iterator[Root]:
    if context.workspace:
        project, like = workspace_project(context, context.workspace)
        for folder in reversed(up_to(project.workspace, project.top)):
            yield from _project_roots(folder, like)
        for folder in (project.top, project.workspace):
            yield replace(like, path=os.path.join(folder, "skills"), source="workspace")
    for added in context.add_dirs:
        project, like = workspace_project(context, added)
        prefix = os.path.basename(project.workspace)
        yield from _project_roots(project.workspace, replace(like, prefix_on_clash=prefix))


def workspace_project(context: SourceContext, folder: str) -> tuple[Project, Root]:
    """The folder's project, and what all of its roots have in common."""
    project = find_project(folder, context.places.home, context.disk)
    trusted = project.trusted_by(context.trusted) is not None
    like = Root("", "project", project=project.top, trusted=trusted, confined_to=() if trusted else (project.top,))
    return project, replace(like, main_checkout=project.main) if project.main in context.trusted else like


def _project_roots(folder: str, like: Root) -> Iterator[Root]:
    yield replace(like, path=os.path.join(folder, ".claude/commands"), commands=True)
    for skills in AGENT_FOLDERS:
        yield replace(like, path=os.path.join(folder, skills))
