"""Git sources as they were last fetched: the user's, and those of a project's lock. Nothing is fetched here."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from openskilld.base.errors import OpenskilldError
from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.discovery.sources.workspace import workspace_project
from openskilld.hooks.specs import hookimpl


@hookimpl
def skill_roots(context: SourceContext) -> Iterator[Root]:
    """Most users have neither, and then import no more than this."""
    if context.disk.exists(os.path.join(context.places.data, "git.json")) or context.config.sources.git:
        try:
            yield from _user_roots(context)
        except OpenskilldError as error:
            context.warn(f"Git sources are left out. {error.message}")
    if context.workspace:
        project, like = workspace_project(context, context.workspace)
        if like.main_checkout:
            from openskilld.features.git.worktree import ignored_roots

            yield from ignored_roots(context, project, like)
        yield from _locked_roots(context, like)
    for added in context.add_dirs:
        project, like = workspace_project(context, added)
        if project.workspace == project.top:
            yield from _locked_roots(context, replace(like, prefix_on_clash=os.path.basename(project.top)))


def _locked_roots(context: SourceContext, like: Root) -> Iterator[Root]:
    if any(context.disk.exists(f"{like.project}/{name}") for name in ("openskilld.lock", "skills-lock.json")):
        from openskilld.features.git.project_roots import locked_roots

        yield from locked_roots(context, like)


def _user_roots(context: SourceContext) -> Iterator[Root]:
    from openskilld.features.git.sources import GitSources
    from openskilld.features.git.store import SourceStore

    sources = GitSources(context.places, context.config)
    for problem in sources.problems:
        context.warn(problem)
    for source in sources.sources:
        store, fetch = SourceStore.of(context.places, source), sources.last_fetch(source)
        subject, command = f"The git source {source.origin}", f"`openskilld update {source.name}`"
        try:
            copy, contents = store.contents(context.disk)
        except OpenskilldError as error:
            context.warn(f"{subject} is left out. {error.message}")
            continue
        state = ""
        if not copy:
            state = "has not been fetched yet"
        elif fetch.ref != source.ref:
            state = f"has not been fetched yet at {source.ref or 'its default branch'}, so the last copy is in use"
        elif fetch.error:
            state = "could not be updated, so the last copy is in use"
        elif contents and source.declared and fetch.picks != source.picks:
            state = "has not been fetched yet with its new `skills`, so the last copy is in use"
        if state:
            context.warn(f"{subject} {state}{f': {fetch.error}' if fetch.error else ''}. Run {command}.")
        if contents is None:
            yield store.root(source.origin, source.path)
            continue
        for notice in contents.notices:
            context.warn(f"{subject} was updated. {notice} To clear this notice, run {command}.")
        yield from contents.roots(store.root(source.origin), copy)
