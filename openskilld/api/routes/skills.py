"""Every skill file found, with its state and how it appears in the block."""

from operator import attrgetter

from openskilld.api.notices import catalog_notices
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.api.rows import appearances, skill_row
from openskilld.catalog import Catalog
from openskilld.engine import Engine


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    def reply() -> Reply:
        appears = appearances(catalog, request)
        verdicts = sorted((*catalog.winners.values(), *catalog.others), key=attrgetter("name"))
        return Reply(
            {
                "skills": [skill_row(verdict, appears) for verdict in verdicts],
                "revision": catalog.revision,
                "notices": catalog_notices(catalog),
            }
        )

    return catalog.remember(("skills", request.get("budget"), request.get("format")), reply)
