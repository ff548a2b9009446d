"""Finds a path's route and answers it."""

import importlib
import time
from collections.abc import Callable, Mapping
from types import ModuleType

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request, read_request
from openskilld.base.errors import OpenskilldError, nearest
from openskilld.engine.catalog import Catalog

# Each path's module in `api.routes`, imported on first use.
ROUTES = {
    "/v1/prompt": "prompt",
    "/v1/skills": "skills",
    "/v1/skills/{name}": "skill",
    "/v1/why": "why",
    "/v1/exec": "exec",
    "/v1/search": "search",
    "/v1/commands": "commands",
    "/v1/dispatch": "dispatch",
    "/v1/manifests": "manifests",
    "/v1/hook": "hook",
    "/v1/plugins": "plugins",
    "/v1/openapi.json": "openapi",
    "/v1/status": "status",
}
_ONE_SKILL = "/v1/skills/"


def route_module(path: str) -> ModuleType:
    if path not in ROUTES:
        hint = nearest(path, ROUTES) or " See /v1/openapi.json."
        raise OpenskilldError("unknown_route", f"There is no route {path[:200]!r}.{hint}", 404)
    return importlib.import_module(f"openskilld.api.routes.{ROUTES[path]}")


def resolve(path: str, given: Mapping[str, object]) -> tuple[Callable[[App, Catalog, Request], Reply[object]], Request]:
    """`path` is already percent-decoded."""
    if path.startswith(_ONE_SKILL) and path != _ONE_SKILL:
        path, given = f"{_ONE_SKILL}{{name}}", {**given, "name": path.removeprefix(_ONE_SKILL)}
    route = route_module(path.rstrip("/")).answer
    request = read_request(route.__annotations__["request"], given)
    if not request.agent or path.rstrip("/") == "/v1/hook":
        return route, request
    from openskilld.features.agents.listing import seen_by

    return lambda app, catalog, request: route(app, seen_by(request.agent, catalog), request), request


def answer(app: App, path: str, given: Mapping[str, object]) -> Reply[object]:
    """Holds every change that had finished before the call, unless the request carries `max_age`."""

    def work() -> Reply[object]:
        app.engine.approach(given)
        route, request = resolve(path, given)
        since = app.engine.since(time.monotonic(), request.max_age)
        return route(app, app.engine.catalog(request.caller, since), request)

    return app.engine.stalls.run(work)
