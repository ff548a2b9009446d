"""The skills block, fitted to the budget."""

from openskilld.api.notices import catalog_notices, cut_notices, unusable_notices
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.api.rows import fitted
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.pipeline.block import MOST_RELEVANT, build_block
from openskilld.pipeline.verdict import Verdict

_SHORT_ENTRY = 30  # characters; ranking more skills than the budget could list would be wasted


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    budget, format = catalog.budget(request.get("budget")), catalog.format(request.get("format"))
    query = request.get("query")

    def reply() -> Reply:
        if query:
            relevant = _relevant(engine, catalog, query, budget)
            block, omitted = build_block(catalog.ordered, format, budget, catalog.paths, relevant)
        else:
            block, omitted = fitted(catalog, request)
        data = {
            "text": block.text,
            "revision": catalog.revision,
            "budget": budget,
            "full": block.full,
            "shortened": block.shortened,
            "named": block.named,
            "omitted": omitted,
            "notices": catalog_notices(catalog) + unusable_notices(catalog) + cut_notices(block, omitted, budget),
        }
        return Reply(data, block.text)

    # A plugin can fail while the catalog stays the same, and the notices must then say so.
    errors = (plugin.error for plugin in catalog.settings.plugins.failures())
    return reply() if query else catalog.remember(("prompt", budget, format.name, *errors), reply)


def _relevant(engine: Engine, catalog: Catalog, query: str, budget: int) -> list[Verdict]:
    # A plain block needs no index, so it does not pay for loading one.
    from openskilld.search.find import search

    matches = search(engine, catalog, query, MOST_RELEVANT + budget // _SHORT_ENTRY + catalog.counts["blocked"])
    return [match.verdict for match in matches if match.verdict.listed]
