"""HTTP in front of the API."""

import asyncio
import contextlib
import json
import os
import time
import weakref
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast
from urllib.parse import unquote

from aiohttp import web

from openskilld import __version__
from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request, read_request
from openskilld.api.router import resolve
from openskilld.base.errors import OpenskilldError, bad_request
from openskilld.base.stalls import LOOK_SECONDS, Errand
from openskilld.client.wire import OTHER_SETUP
from openskilld.daemon.changes import Snapshot
from openskilld.daemon.connections import Peer, error_response
from openskilld.daemon.journal import log_failure
from openskilld.daemon.streams import Streams
from openskilld.engine.cache import owned_bytes
from openskilld.engine.caller import Caller

T = TypeVar("T")

MAX_REQUEST_BYTES = 1024 * 1024
STALL_SECONDS = 30
_WORKERS_A_WORKSPACE = 3  # more would only wait for the same check, or be lost to the same stall
_RECENT_BYTES = 8 * 2**20
_REPEATABLE = ("/v1/prompt", "/v1/skills", "/v1/commands")  # these depend on nothing but the catalog
_REUSE_SECONDS = 1  # then the engine is asked again, or it would take the caller for idle
_PIECE_BYTES = 128 * 1024


class _Recent(NamedTuple):
    reply: Reply[object]
    good_at: float
    max_age: float
    made_at: float


class Handler:
    def __init__(self, app: App, streams: Streams) -> None:
        self.counters: Counter[str] = Counter(total=0, failed=0)
        self._app, self._engine = app, app.engine
        self._streams = streams
        self._turns: weakref.WeakValueDictionary[object, asyncio.Semaphore] = weakref.WeakValueDictionary()
        # Serving a repeated `max_age` request from the event loop saves the trip to a worker, most of its cost.
        self._recent: dict[tuple[str, bytes], _Recent] = {}
        self._recent_bytes = 0

    async def __call__(self, http: web.BaseRequest) -> web.StreamResponse:
        connection = cast(Peer, http.protocol)
        response = await self._answer(http, connection)
        if connection.said_all:
            response.force_close()
        return response

    async def _answer(self, http: web.BaseRequest, connection: Peer) -> web.StreamResponse:
        self.counters["total"] += 1
        try:
            self._admit(http, connection)
            body = await _body(http)
            with connection.server.working_for(connection):
                if http.path == "/v1/events":
                    return await self._events(http, connection, _given_keys(http, body))
                reply = await self._reply(http, body)
            return await _respond(http, connection, reply)
        except OpenskilldError as error:
            response = error_response(error)
        except ConnectionError:
            response = error_response(bad_request("The connection closed before the request was complete."))
        except (Exception, SystemExit) as error:
            log_failure(error)
            message = f"{type(error).__name__} in the daemon; see its log."
            response = error_response(OpenskilldError("internal", message, 500))
        self.counters["failed"] += 1
        return response

    def _admit(self, http: web.BaseRequest, connection: Peer) -> None:
        if connection.uid not in (os.geteuid(), 0):
            raise OpenskilldError("forbidden", "Only the daemon's own user may connect.", 403)
        if http.method not in ("GET", "POST", "HEAD"):
            raise OpenskilldError("bad_method", "Routes take GET, or POST with a JSON body.", 405)
        places = self._engine.places
        for header, ours in (("Version", __version__), ("Home", places.home), ("Config", places.config_file)):
            theirs = http.headers.get(f"Openskilld-{header}")
            if theirs and unquote(theirs, errors="surrogateescape") != ours:
                message = f"the daemon has another {header.lower()} ({ours}); restart it to use this one"
                raise OpenskilldError("other_setup", message, OTHER_SETUP)

    async def _reply(self, http: web.BaseRequest, body: bytes) -> Reply[object]:
        engine, arrived, key = self._engine, time.monotonic(), (http.raw_path, body)
        recent = self._recent.get(key)
        # A repeated request is checked in full, so that its reply is good for the whole of `max_age`.
        good_at = arrived
        if recent and recent.good_at >= engine.since(arrived, recent.max_age):
            if arrived - recent.made_at < _REUSE_SECONDS:
                return recent.reply
            good_at = recent.good_at
        given = _given_keys(http, body)

        def work() -> _Recent:
            route, request = resolve(http.path, given)
            max_age = request.max_age
            since = good_at if recent else engine.since(arrived, max_age)
            reply = route(self._app, engine.catalog(request.caller, since), request)
            reply.encoded(_wants_json(http, reply))
            return _Recent(reply, since, max_age, arrived)

        answered = await self._on_worker(http, given, work)
        if answered.max_age and http.path in _REPEATABLE and not given.get("query"):
            self._recent_bytes += len(http.raw_path) + len(body) + owned_bytes(answered.reply)
            if self._recent_bytes > _RECENT_BYTES:
                self._recent, self._recent_bytes = {}, 0
            self._recent[key] = answered
        return answered.reply

    async def _events(self, http: web.BaseRequest, connection: Peer, given: dict[str, object]) -> web.StreamResponse:
        def work() -> tuple[Caller, Snapshot]:
            caller = read_request(Request, given).caller
            return caller, Snapshot.of(self._engine.catalog(caller))

        return await self._streams.serve(http, connection, *await self._on_worker(http, given, work))

    async def _on_worker(self, http: web.BaseRequest, given: dict[str, object], work: Callable[[], T]) -> T:
        loop = asyncio.get_running_loop()

        def guarded() -> T:
            self._engine.approach(given)
            return work()

        def wake() -> None:
            if not news.done():
                news.set_result(None)

        def on_done() -> None:
            with contextlib.suppress(RuntimeError):  # a thread that was left behind may outlast the loop
                loop.call_soon_threadsafe(wake)

        # A request with a message to rank by may wait seconds for the search index, and must hold up no other.
        queue = (bool(given.get("query")) or http.path == "/v1/hook", str(given.get("workspace")))
        async with self._turns.setdefault(queue, asyncio.Semaphore(_WORKERS_A_WORKSPACE)):
            errand = Errand(self._engine.stalls, guarded, on_done=on_done)
            while True:
                news: asyncio.Future[None] = loop.create_future()
                timer = loop.call_later(LOOK_SECONDS, wake)
                await news
                timer.cancel()
                if errand.task.done:
                    return errand.task.result()
                errand.look()


async def _body(http: web.BaseRequest) -> bytes:
    if not http.body_exists:
        return b""
    body = bytearray()
    try:
        async with asyncio.timeout(STALL_SECONDS):
            while max(len(body), http.content_length or 0) <= MAX_REQUEST_BYTES:
                if http.transport is None:
                    raise ConnectionResetError  # before we began to read, where aiohttp would raise RuntimeError
                if not body and http.headers.get("Expect", "").lower() == "100-continue":
                    http.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
                body += await http.content.readany()
                if http.content.at_eof() and len(body) <= MAX_REQUEST_BYTES:
                    return bytes(body)
    except TimeoutError:
        message = f"The request did not arrive within the limit of {STALL_SECONDS} seconds."
        raise OpenskilldError("too_slow", message, 408) from None
    except web.RequestPayloadError:
        raise bad_request("The body is not valid HTTP.") from None
    finally:
        body.clear()  # a traceback would keep it until the next collection
    raise OpenskilldError("too_large", "The request is larger than the limit of 1 MB.", 413)


def _given_keys(http: web.BaseRequest, body: bytes) -> dict[str, object]:
    given: dict[str, object] = {}
    for key in set(query := http.query):
        found = query.getall(key)
        given[key] = found if len(found) > 1 else found[0]
    try:
        posted = json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError):
        posted = None
    if not isinstance(posted, dict):
        raise bad_request('The body must be a JSON object, such as {"workspace": "/src/app"}.')
    return given | posted


def _wants_json(http: web.BaseRequest, reply: Reply[object]) -> bool:
    return reply.text is None or "application/json" in http.headers.get("Accept", "")


async def _respond(http: web.BaseRequest, connection: Peer, reply: Reply[object]) -> web.StreamResponse:
    as_json = _wants_json(http, reply)
    body, tag = reply.encoded(as_json)
    if tag in http.headers.get("If-None-Match", ""):
        return web.Response(status=304, headers={"ETag": tag})
    headers = {"Content-Type": "application/json" if as_json else "text/plain; charset=utf-8", "ETag": tag}
    if len(body) <= _PIECE_BYTES or http.method == "HEAD":
        return web.Response(body=body, headers=headers)
    # Written whole, a large reply would be copied into a buffer for each client that stops reading.
    response = web.StreamResponse(headers=headers | {"Content-Length": str(len(body))})
    await response.prepare(http)
    connection.mid_reply = True
    try:
        for start in range(0, len(body), _PIECE_BYTES):
            async with asyncio.timeout(STALL_SECONDS):
                await response.write(memoryview(body)[start : start + _PIECE_BYTES])
            connection.server.heard_from(connection, 0)
    except (TimeoutError, ConnectionError):
        if connection.transport:
            connection.transport.abort()
    connection.mid_reply = False
    return response
