"""The skills block, fitted to the budget."""

from openskilld.api.notices import catalog_notices, cut_notices, unusable_notices
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.catalog import Catalog
from openskilld.engine import Engine
from openskilld.pipeline.block import build_block


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    budget, format = catalog.budget(request.get("budget")), catalog.format(request.get("format"))

    def reply() -> Reply:
        block, omitted = build_block(catalog.ordered, format, budget, catalog.paths)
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

    return catalog.remember(("prompt", budget, format.name), reply)
