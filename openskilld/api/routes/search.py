"""Skills ranked by how well they suit a message."""

from typing import Annotated, TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.api.rows import missing
from openskilld.base.notice import Notice, Noticed, noticed
from openskilld.base.validation import about, text
from openskilld.engine.caller import boolean
from openskilld.engine.catalog import Catalog
from openskilld.features.libraries.running import library_note
from openskilld.features.notices import catalog_notices
from openskilld.features.search.find import PATIENT_SECONDS, Match
from openskilld.pipeline.verdict import State

_NOTED = 5  # results whose scripts are read, to say how to run them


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
    search = app.search
    found = search.suggest(catalog, query, PATIENT_SECONDS) if request.suggest else search.search(catalog, query, limit)
    # A model reads this reply, and the notice of a held skill quotes its lure.
    notices = [each for each in catalog_notices(catalog) if each.topic != "held"]
    if skimmed := search.index.skimmed(catalog):
        message = f"The index is being built, so {skimmed:,} skills were matched by name and description alone."
        notices.append(Notice("search", message, "`openskilld index` waits for it."))
    results = [_row(match, catalog, place) for place, match in enumerate(found[:limit])]
    return Reply({"results": results, "revision": catalog.revision, **noticed(notices)})


def _row(match: Match, catalog: Catalog, place: int) -> SearchResult:
    verdict = match.verdict
    libraries = library_note(catalog, verdict) if place < _NOTED and verdict.state == "ready" else ""
    return {
        "name": verdict.name,
        "description": verdict.description,
        "path": catalog.paths.mapped(verdict.file.path),
        "state": verdict.state,
        "score": match.score,
        "reason": verdict.reason,
        "fix": verdict.fix,
        "missing": missing(verdict),
        "note": f"{verdict.exec_note} {libraries}".strip(),
    }
