"""Git sources, as they were last fetched."""

import os
from collections.abc import Iterator

from openskilld.errors import OpenskilldError
from openskilld.library.root import Root
from openskilld.library.roots import SourceContext
from openskilld.plugin import hookimpl


@hookimpl
def skill_roots(context: SourceContext) -> Iterator[Root]:
    context.watch(record := os.path.join(context.places.data, "git.json"))
    if not context.config.sources.git and not os.path.exists(record):
        return
    from openskilld.team.ledger import Ledger
    from openskilld.team.store import Store

    try:
        ledger = Ledger(context.places, context.config)
    except OpenskilldError as error:
        context.warn(f"Git sources are left out. {error.message}")
        return
    for problem in ledger.problems:
        context.warn(problem)
    for source in ledger.sources:
        store, fetch = Store(context.places, source.name), ledger.last_fetch(source)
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
