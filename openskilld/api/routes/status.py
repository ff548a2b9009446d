"""Health and counters."""

from openskilld import __version__
from openskilld.api.notices import catalog_notices
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    return Reply(
        {
            "running": engine.is_daemon,
            "version": __version__,
            "revision": catalog.revision,
            "skills": catalog.counts,
            "config": {"path": engine.places.config_file, "error": catalog.settings.config_error or None},
            "data": engine.places.data,
            "workspaces": len({view.caller.workspace for view in engine.views()} - {None}),
            "notices": catalog_notices(catalog),
            **{key: report() for key, report in engine.health.items()},
        }
    )
