"""Skills ranked by how well they suit a message."""

from typing import Any

from openskilld.api.notices import catalog_notices
from openskilld.api.reply import Reply
from openskilld.api.request import Key, Request, boolean
from openskilld.api.rows import missing
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.search.find import Match, search, suggest

KEYS = {"suggest": Key("Give at most three skills, and only those that clearly fit", "boolean", boolean)}
DEFAULT_LIMIT = 10


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    query, limit = request.require("query"), request.get("limit", DEFAULT_LIMIT)
    found = suggest(engine, catalog, query)[:limit] if request.get("suggest") else search(engine, catalog, query, limit)
    results = [_row(match, catalog) for match in found]
    return Reply({"results": results, "revision": catalog.revision, "notices": catalog_notices(catalog)})


def _row(match: Match, catalog: Catalog) -> dict[str, Any]:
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
