"""Skills ranked by how well they suit a message."""

from typing import Annotated, TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.api.rows import missing
from openskilld.base.notice import Noticed, noticed
from openskilld.base.validation import about, text
from openskilld.engine.caller import boolean
from openskilld.engine.catalog import Catalog
from openskilld.features.notices import catalog_notices
from openskilld.features.search.find import Match
from openskilld.pipeline.verdict import State


class SearchRequest(Request, frozen=True, kw_only=True):
    query: Annotated[str, text, about("The user's message, or a few words")]
    suggest: Annotated[bool, boolean, about("Give at most three skills, and only those that clearly fit")] = False


class SearchResult(TypedDict):
    name: str
    description: str
    path: str
    state: State
    score: float
    reason: str
    fix: str
    missing: dict[str, list[str]]
    note: str


class SearchResults(Noticed):
    results: list[SearchResult]
    revision: str


def answer(app: App, catalog: Catalog, request: SearchRequest) -> Reply[SearchResults]:
    query, limit = request.query, request.limit
    found = app.search.suggest(catalog, query) if request.suggest else app.search.search(catalog, query, limit)
    results = [_row(match, catalog) for match in found[:limit]]
    return Reply({"results": results, "revision": catalog.revision, **noticed(catalog_notices(catalog))})


def _row(match: Match, catalog: Catalog) -> SearchResult:
    verdict = match.verdict
    return {
        "name": verdict.name,
        "description": verdict.description,
        "path": catalog.paths.mapped(verdict.file.path),
        "state": verdict.state,
        "score": match.score,
        "reason": verdict.reason,
        "fix": verdict.fix,
        "missing": missing(verdict),
        "note": verdict.exec_note,
    }
