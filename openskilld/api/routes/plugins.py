"""Every plugin, with its hooks and its last failure."""

from typing import Literal, TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.engine.catalog import Catalog


class PluginRow(TypedDict):
    name: str
    origin: str
    hooks: list[str]
    state: Literal["ok", "failed"]
    error: str


class PluginList(TypedDict):
    plugins: list[PluginRow]
    folder: str


def answer(app: App, catalog: Catalog, request: Request) -> Reply[PluginList]:
    rows: list[PluginRow] = [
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
    return Reply({"plugins": rows, "folder": app.places.plugins})
