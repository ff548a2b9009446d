"""The skills block, fitted to the budget."""

from collections.abc import Iterable
from typing import Annotated

from msgspec.structs import replace

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.api.rows import fitted
from openskilld.base.notice import Notice, Noticed, noticed
from openskilld.base.text import one_line
from openskilld.base.validation import about, text
from openskilld.engine.cache import per_verdicts
from openskilld.engine.caller import boolean
from openskilld.engine.catalog import Catalog
from openskilld.features.notices import catalog_notices, cut_notices, unusable_notices
from openskilld.features.usage.importance import Importance, importance
from openskilld.pipeline.block import MOST_RELEVANT, build_block
from openskilld.pipeline.fit import Fitted
from openskilld.pipeline.format import Format

_SHORT_ENTRY = 30  # characters; ranking more skills than the budget could list would be wasted


class PromptRequest(Request, frozen=True, kw_only=True):
    search_tool: Annotated[str, text, about("The tool that finds skills left out, for a model with no shell")] = ""
    list_omitted: Annotated[bool, boolean, about("False leaves `omitted` empty; the notice still counts them")] = True


class Block(Noticed):
    text: str
    revision: str
    budget: int
    full: list[str]
    shortened: list[str]
    named: list[str]
    omitted: list[str]


def answer(app: App, catalog: Catalog, request: PromptRequest) -> Reply[Block]:
    budget, format = catalog.budget(request.budget), catalog.format(request.format)
    if request.search_tool:
        format = replace(format, search_hint=f"call {one_line(request.search_tool)}")
    if not request.query:
        return _plain(catalog, importance(catalog), budget, format, catalog_notices(catalog), request.list_omitted)
    most = MOST_RELEVANT + budget // _SHORT_ENTRY + catalog.counts["blocked"]
    relevant = [match.verdict for match in app.search.search(catalog, request.query, most) if match.verdict.listed]
    order = importance(catalog)
    block, omitted = build_block(order.ordered, format, budget, catalog.paths, relevant, order.favoured)
    return _reply(catalog, budget, block, omitted, catalog_notices(catalog), request.list_omitted)


@per_verdicts
def _plain(
    catalog: Catalog, order: Importance, budget: int, format: Format, notices: tuple[Notice, ...], list_omitted: bool
) -> Reply[Block]:
    return _reply(catalog, budget, *fitted(catalog, budget, format), notices, list_omitted)


def _reply(
    catalog: Catalog, budget: int, block: Fitted, omitted: list[str], notices: Iterable[Notice], list_omitted: bool
) -> Reply[Block]:
    data: Block = {
        "text": block.text,
        "revision": catalog.revision,
        "budget": budget,
        "full": block.full,
        "shortened": block.shortened,
        "named": block.named,
        "omitted": omitted if list_omitted else [],
        **noticed([*notices, *unusable_notices(catalog), *cut_notices(block, omitted, budget)]),
    }
    return Reply(data, block.text)
