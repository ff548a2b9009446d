"""This API, as an OpenAPI 3.1 document."""

import functools
from types import UnionType
from typing import Any, TypedDict, Union, get_args, get_origin

import msgspec

from openskilld import __version__
from openskilld.api.app import App
from openskilld.api.reply import Failure, Reply
from openskilld.api.request import Request
from openskilld.api.router import ROUTES, route_module
from openskilld.engine.catalog import Catalog

Schema = dict[str, Any]
_EVENTS = "Server-sent events: the current revision, then each change. The `data` of each is a `ChangeEvent`."
_TEXT = {"type": "string"}


class ChangeEvent(TypedDict):
    revision: str
    added: list[str]
    changed: list[str]
    removed: list[str]


def answer(app: App, catalog: Catalog, request: Request) -> Reply[Schema]:
    return _document()


@functools.cache
def _document() -> Reply[Schema]:
    # A stream has no place in the table of routes, which also serves commands that run without a daemon.
    routes: dict[str, tuple[str, Any, tuple[Any, ...]]] = {"/v1/events": (_EVENTS, Request, (ChangeEvent,))}
    for path in ROUTES:
        types = (module := route_module(path)).answer.__annotations__
        [reply] = get_args(types["return"])
        shapes = get_args(reply) if get_origin(reply) in (Union, UnionType) else (reply,)
        routes[path] = (module.__doc__ or "", types["request"], shapes)
    kinds = [Failure, *(kind for _, request, shapes in routes.values() for kind in (request, *shapes))]
    schemas, named = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(kinds, schemas, strict=True))
    paths = {
        path: _path_item(path, summary, named[request.__name__], {"anyOf": [schema_of[each] for each in shapes]})
        for path, (summary, request, shapes) in routes.items()
    }
    info = {"title": "openskilld", "version": __version__, "description": "HTTP on a Unix socket."}
    head = {"openapi": "3.1.0", "info": info, "servers": [{"url": "http://localhost"}]}
    return Reply({**head, "paths": paths, "components": {"schemas": named}})


def _path_item(path: str, summary: str, request: Schema, reply: Schema) -> Schema:
    name, keys = ROUTES.get(path, "events"), request["properties"]
    in_path = [key for key in keys if f"{{{key}}}" in path]
    own = {key: schema for key, schema in keys.items() if key not in in_path}
    body = request | {"properties": own, "required": [key for key in request["required"] if key in own]}
    query = [
        {"name": key, "in": "query", "required": key in body["required"], "schema": schema}
        for key, schema in own.items()
        if {"type": "object"} not in schema.get("anyOf", ())
    ]
    content = {"text/event-stream": {"schema": _TEXT}} if name == "events" else _json(reply)
    content |= {"text/plain": {"schema": _TEXT}} if name == "prompt" else {}
    responses = {
        "200": {"description": "The answer", "headers": {"ETag": {"schema": _TEXT}}, "content": content},
        "304": {"description": "The answer has the ETag given in If-None-Match"},
        "default": {"description": "An error", "content": _json({"$ref": "#/components/schemas/Failure"})},
    }
    shared = {"summary": " ".join(summary.split()), "responses": responses}
    return {
        "parameters": [{"name": key, "in": "path", "required": True, "schema": keys[key]} for key in in_path],
        "get": shared | {"operationId": f"get_{name}", "parameters": query},
        "post": shared | {"operationId": f"post_{name}", "requestBody": {"content": _json(body)}},
    }


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}
