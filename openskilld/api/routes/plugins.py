"""Every plugin, with its hooks and its last failure."""

from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    rows = [
        {
            "name": plugin.name,
            "origin": plugin.origin,
            "hooks": hooks,
            "state": "failed" if plugin.error else "ok",
            "error": plugin.error,
        }
        for plugin, hooks in catalog.settings.plugins.inventory()
        if hooks or plugin.error
    ]
    rows.sort(key=lambda row: (row["origin"] == "built-in", row["name"]))
    return Reply({"plugins": rows, "folder": engine.places.plugins})
