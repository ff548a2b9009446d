"""Git sources, as they were last fetched."""

import os
from collections.abc import Iterator

from openskilld.base.errors import OpenskilldError
from openskilld.discovery.root import Root
from openskilld.discovery.roots import SourceContext
from openskilld.hooks.specs import hookimpl


@hookimpl
def skill_roots(context: SourceContext) -> Iterator[Root]:
    if not context.disk.exists(os.path.join(context.places.data, "git.json")) and not context.config.sources.git:
        return
    from openskilld.features.git.sources import GitSources
    from openskilld.features.git.store import Store

    try:
        sources = GitSources(context.places, context.config)
    except OpenskilldError as error:
        context.warn(f"Git sources are left out. {error.message}")
        return
    for problem in sources.problems:
        context.warn(problem)
    for source in sources.sources:
        store, fetch = Store(context.places, source.name), sources.last_fetch(source)
        context.watch(store.link)
        state = ""
        if not store.commit:
            state = "has not been fetched yet"
        elif fetch.ref != source.ref:
            state = f"has not been fetched yet at {source.ref or 'its default branch'}, so the last copy is in use"
        elif fetch.error:
            state = "could not be updated, so the last copy is in use"
        if state:
            cause = f": {fetch.error}" if fetch.error else ""
            context.warn(f"The git source {source.origin} {state}{cause}. Run `openskilld update {source.name}`.")
        yield store.root(source)
