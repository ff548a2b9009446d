"""Every skill file found, with its state and how it appears in the block."""

from operator import attrgetter

from openskilld.api.notices import catalog_notices
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.api.rows import appearances, fitted, skill_row
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    def reply() -> Reply:
        appears, (block, _) = appearances(catalog, request), fitted(catalog, request)
        verdicts = sorted((*catalog.winners.values(), *catalog.others), key=attrgetter("name"))
        rows = [skill_row(verdict, appears) for verdict in verdicts]
        for row in rows:
            row["cost"] = block.costs.get(row["name"], 0) if row["appears"] else 0
        return Reply(
            {
                "skills": rows,
                "budget": catalog.budget(request.get("budget")),
                "used": len(block.text),
                "revision": catalog.revision,
                "notices": catalog_notices(catalog),
            }
        )

    # A plugin can fail while the catalog stays the same, and `list` and `doctor` must then say so.
    errors = catalog.settings.plugins.try_out()
    return catalog.remember(("skills", request.get("budget"), request.get("format"), *errors), reply)
