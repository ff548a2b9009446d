"""HTTP in front of the API."""

import asyncio
import contextlib
import json
import os
import time
import weakref
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

from openskilld import __version__
from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request, read_request
from openskilld.api.router import resolve
from openskilld.base.errors import OpenskilldError, bad_request
from openskilld.base.stalls import LOOK_SECONDS, Errand
from openskilld.client.wire import OTHER_SETUP
from openskilld.daemon.changes import Snapshot
from openskilld.daemon.http import HttpRequest, HttpResponse
from openskilld.daemon.journal import log_failure
from openskilld.daemon.peer import Peer, error_response
from openskilld.daemon.streams import Streams
from openskilld.engine.cache import owned_bytes
from openskilld.engine.caller import Caller

_WORKERS_A_WORKSPACE = 3  # more would only wait for the same check, or be lost to the same stall
_RECENT_BYTES = 8 * 2**20
_REPEATABLE = ("/v1/prompt", "/v1/skills", "/v1/commands")  # these depend on nothing but the catalog
_REUSE_SECONDS = 1  # then the engine is asked again, or it would take the caller for idle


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
        self._recent: dict[tuple[bytes, bytes], _Recent] = {}
        self._recent_bytes = 0

    async def __call__(self, http: HttpRequest, connection: Peer) -> HttpResponse | None:
        self.counters["total"] += 1
        try:
            self._admit(http, connection)
            if http.path != "/v1/events":
                return _response(http, await self._reply(http))
            await self._events(http, connection, _given_keys(http))
            return None
        except OpenskilldError as error:
            response = error_response(error)
        except (Exception, SystemExit) as error:
            log_failure(error)
            message = f"{type(error).__name__} in the daemon; see its log."
            response = error_response(OpenskilldError("internal", message, 500))
        self.counters["failed"] += 1
        return response

    def _admit(self, http: HttpRequest, connection: Peer) -> None:
        if connection.uid not in (os.geteuid(), 0):
            raise OpenskilldError("forbidden", "Only the daemon's own user may connect.", 403)
        if http.method not in ("GET", "POST", "HEAD"):
            raise OpenskilldError("bad_method", "Routes take GET, or POST with a JSON body.", 405)
        places = self._engine.places
        for header, ours in (("version", __version__), ("home", places.home), ("config", places.config_file)):
            theirs = http.headers.get(f"openskilld-{header}")
            if theirs and unquote(theirs, errors="surrogateescape") != ours:
                message = f"the daemon has another {header} ({ours}); restart it to use this one"
                raise OpenskilldError("other_setup", message, OTHER_SETUP)

    async def _reply(self, http: HttpRequest) -> Reply[object]:
        engine, arrived, key = self._engine, time.monotonic(), (http.target, http.body)
        recent = self._recent.get(key)
        # A repeated request is checked in full, so that its reply is good for the whole of `max_age`.
        good_at = arrived
        if recent and recent.good_at >= engine.since(arrived, recent.max_age):
            if arrived - recent.made_at < _REUSE_SECONDS:
                return recent.reply
            good_at = recent.good_at
        given = _given_keys(http)

        def work() -> _Recent:
            route, request = resolve(http.path, given)
            max_age = request.max_age
            since = good_at if recent else engine.since(arrived, max_age)
            reply = route(self._app, engine.catalog(request.caller, since), request)
            reply.encoded(_wants_json(http, reply))
            return _Recent(reply, since, max_age, arrived)

        answered = await self._on_worker(http, given, work)
        if answered.max_age and http.path in _REPEATABLE and not given.get("query"):
            self._recent_bytes += len(http.target) + len(http.body) + owned_bytes(answered.reply)
            if self._recent_bytes > _RECENT_BYTES:
                self._recent, self._recent_bytes = {}, 0
            self._recent[key] = answered
        return answered.reply

    async def _events(self, http: HttpRequest, connection: Peer, given: dict[str, object]) -> None:
        def work() -> tuple[Caller, Snapshot]:
            caller = read_request(Request, given).caller
            return caller, Snapshot.of(self._engine.catalog(caller))

        await self._streams.serve(http, connection, *await self._on_worker(http, given, work))

    async def _on_worker[T](self, http: HttpRequest, given: dict[str, object], work: Callable[[], T]) -> T:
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


def _given_keys(http: HttpRequest) -> dict[str, object]:
    query = parse_qs(http.query, keep_blank_values=True)
    given: dict[str, object] = {key: found if len(found) > 1 else found[0] for key, found in query.items()}
    try:
        posted = json.loads(http.body) if http.body.strip() else {}
    except ValueError, RecursionError:
        posted = None
    if not isinstance(posted, dict):
        raise bad_request('The body must be a JSON object, such as {"workspace": "/src/app"}.')
    return given | posted


def _wants_json(http: HttpRequest, reply: Reply[object]) -> bool:
    return reply.text is None or "application/json" in http.headers.get("accept", "")


def _response(http: HttpRequest, reply: Reply[object]) -> HttpResponse:
    as_json = _wants_json(http, reply)
    body, tag = reply.encoded(as_json)
    if tag in http.headers.get("if-none-match", ""):
        return HttpResponse(304, {"ETag": tag})
    kind = "application/json" if as_json else "text/plain; charset=utf-8"
    return HttpResponse(200, {"Content-Type": kind, "ETag": tag}, body)
