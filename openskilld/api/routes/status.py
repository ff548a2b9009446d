"""Health and counters."""

from typing import Literal, TypedDict

from openskilld import __version__
from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.engine.catalog import Catalog
from openskilld.features.notices import catalog_notices
from openskilld.features.search.report import SearchStatus, search_status
from openskilld.pipeline.verdict import State


class Unwatched(TypedDict):
    path: str
    cause: str
    fix: str


class Watching(TypedDict):
    state: Literal["ok", "degraded"]
    roots: int
    overflows: int
    unwatched: list[Unwatched]


class DaemonStatus(TypedDict, total=False):
    """The keys that are there only when a daemon answers."""

    pid: int
    socket: str
    service: bool
    on_demand: bool  # an agent's hook started it
    uptime: int
    watching: Watching
    connections: dict[str, int]
    requests: dict[str, int]
    reloads: int
    installing: list[str]


class ConfigStatus(TypedDict):
    path: str
    error: str | None


class Status(DaemonStatus):
    running: bool
    version: str
    revision: str
    skills: dict[State, int]
    config: ConfigStatus
    data: str
    workspaces: int
    stalled: list[str]  # folders whose file system does not respond
    search: SearchStatus
    notices: list[str]


def answer(app: App, catalog: Catalog, request: Request) -> Reply[Status]:
    status: Status = {
        "running": app.daemon_status is not None,
        "version": __version__,
        "revision": catalog.revision,
        "skills": catalog.counts,
        "config": {"path": app.places.config_file, "error": catalog.settings.config_error or None},
        "data": app.places.data,
        "workspaces": len({view.caller.workspace for view in app.engine.views()} - {None}),
        "stalled": app.engine.stalls.paths(),
        "search": search_status(app.search.meaning, catalog),
        "notices": list(map(str, catalog_notices(catalog))),
    }
    return Reply({**status, **app.daemon_status()} if app.daemon_status else status)
