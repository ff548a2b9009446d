"""This API, as an OpenAPI 3.1 document."""

from collections.abc import Mapping
from typing import Any

from openskilld import __version__
from openskilld.api.reply import Reply
from openskilld.api.request import COMMON_KEYS, Key, Request
from openskilld.api.router import ROUTES, route_module
from openskilld.api.schemas import ERROR, REPLIES, TEXT, Schema
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine

_EVENTS = "Server-sent events: the current revision, then each change. The `data` of each is an `events` object."


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    return catalog.remember("openapi", _document)


def _document() -> Reply:
    paths = {}
    for path, name in ROUTES.items():
        route = route_module(path)
        paths[path] = _path_item(path, name, route.__doc__ or "", getattr(route, "KEYS", {}))
    # A stream has no place in the table, which also serves commands that run without a daemon.
    paths["/v1/events"] = _path_item("/v1/events", "events", _EVENTS, {})
    return Reply(
        {
            "openapi": "3.1.0",
            "info": {"title": "openskilld", "version": __version__, "description": "HTTP on a Unix socket."},
            "servers": [{"url": "http://localhost"}],
            "paths": paths,
            "components": {
                "schemas": REPLIES | {"error": ERROR},
                "parameters": {name: _parameter(name, key) for name, key in COMMON_KEYS.items()},
            },
        }
    )


def _path_item(path: str, name: str, summary: str, keys: Mapping[str, Key]) -> dict[str, Any]:
    in_path = [key for key in keys if f"{{{key}}}" in path]
    own = {name: key for name, key in keys.items() if name not in in_path}
    query = [_parameter(name, key) for name, key in own.items() if key.type != "object"]
    query += [{"$ref": f"#/components/parameters/{name}"} for name in COMMON_KEYS if name not in own]
    properties = {name: _schema(key) | {"description": key.about} for name, key in {**COMMON_KEYS, **own}.items()}
    body = {"type": "object", "properties": properties, "additionalProperties": False}
    shared = {"summary": " ".join(summary.split()), "responses": _responses(name)}
    return {
        "parameters": [_parameter(key, keys[key]) | {"in": "path", "required": True} for key in in_path],
        "get": shared | {"operationId": f"get_{name}", "parameters": query},
        "post": shared | {"operationId": f"post_{name}", "requestBody": {"content": _json(body)}},
    }


def _responses(name: str) -> dict[str, Any]:
    responses = {"default": {"description": "An error", "content": _json(_reference("error"))}}
    if name == "events":
        return {"200": {"description": "A stream", "content": {"text/event-stream": {"schema": TEXT}}}} | responses
    content = _json(_reference(name) if name in REPLIES else {"type": "object"})
    if name == "prompt":
        content["text/plain"] = {"schema": TEXT}
    return {
        "200": {"description": "The answer", "headers": {"ETag": {"schema": TEXT}}, "content": content},
        "304": {"description": "The answer has the ETag given in If-None-Match"},
    } | responses


def _parameter(name: str, key: Key) -> dict[str, Any]:
    return {"name": name, "in": "query", "description": key.about, "schema": _schema(key)}


def _schema(key: Key) -> Schema:
    return {"type": "array", "items": TEXT} if key.type == "array" else {"type": key.type}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(schema: Schema) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
