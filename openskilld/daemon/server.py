"""HTTP in front of the API."""

import asyncio
import json
import logging
import os
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import unquote

from aiohttp import web

from openskilld import __version__
from openskilld.api.reply import Reply
from openskilld.api.router import resolve
from openskilld.client.wire import OTHER_SETUP, peer_uid
from openskilld.engine import Engine
from openskilld.errors import OpenskilldError, bad_request

MAX_REQUEST_BYTES = 1024 * 1024
_WORKERS = 24
_RECENT_REPLIES = 64

log = logging.getLogger("openskilld")


class Handler:
    def __init__(self, engine: Engine) -> None:
        self.counters: Counter[str] = Counter(total=0, failed=0)
        self._engine = engine
        self._workers = ThreadPoolExecutor(_WORKERS, "request")
        # Replies to requests with `max_age`, each with the moment that it was good for. Serving these
        # from the event loop saves the trip to a worker, which is most of such a request's cost.
        self._recent: dict[tuple[str, bytes], tuple[Reply, float, float]] = {}

    async def __call__(self, http: web.BaseRequest) -> web.StreamResponse:
        arrived = time.monotonic()
        self.counters["total"] += 1
        try:
            self._admit(http)
            return _response(http, await self._reply(http, await _body(http), arrived))
        except OpenskilldError as error:
            failure = error
        except Exception as error:
            # The exception's own text could quote a user's message, so only its type and place are logged.
            log.error(
                "%s while answering\n%s",
                type(error).__name__,
                "".join(traceback.format_tb(error.__traceback__)),
            )
            failure = OpenskilldError("internal", f"{type(error).__name__} in the daemon; see its log.", 500)
        self.counters["failed"] += 1
        return _response(http, Reply.of_error(failure), failure.status)

    def close(self) -> None:
        self._workers.shutdown(wait=False, cancel_futures=True)

    def _admit(self, http: web.BaseRequest) -> None:
        if http.transport is None or peer_uid(http.transport.get_extra_info("socket")) not in (
            os.geteuid(),
            0,
        ):
            raise OpenskilldError("forbidden", "Only the daemon's own user may connect.", 403)
        if http.method not in ("GET", "POST", "HEAD"):
            raise OpenskilldError("bad_method", "Routes take GET, or POST with a JSON body.", 405)
        places = self._engine.places
        for header, ours in (("Version", __version__), ("Home", places.home), ("Config", places.config_file)):
            theirs = http.headers.get(f"Openskilld-{header}")
            if theirs and unquote(theirs, errors="surrogateescape") != ours:
                message = f"the daemon has another {header.lower()} ({ours}); restart it to use this one"
                raise OpenskilldError("other_setup", message, OTHER_SETUP)

    async def _reply(self, http: web.BaseRequest, body: bytes, arrived: float) -> Reply:
        key = (http.raw_path, body)
        if recent := self._recent.get(key):
            reply, good_at, max_age = recent
            if good_at >= self._engine.since(arrived, max_age):
                return reply
        route, request = resolve(http.path, given_keys(http, body))
        max_age = request.get("max_age", 0)
        repeatable = max_age and not request.get("query") and http.path != "/v1/status"
        # A reply that will be kept is checked in full, since we must know the moment that it is good for.
        since = arrived if repeatable and recent else self._engine.since(arrived, max_age)

        def work() -> Reply:
            reply: Reply = route.answer(self._engine, self._engine.catalog(request.caller, since), request)
            reply.encoded(_wants_json(http, reply))
            return reply

        reply = await asyncio.get_running_loop().run_in_executor(self._workers, work)
        if repeatable:
            if len(self._recent) >= _RECENT_REPLIES:
                self._recent.clear()
            self._recent[key] = (reply, since, max_age)
        return reply


async def _body(http: web.BaseRequest) -> bytes:
    try:
        return await http.read() if http.body_exists else b""
    except web.HTTPRequestEntityTooLarge:
        raise OpenskilldError("too_large", "The request is larger than the limit of 1 MB.", 413) from None


def given_keys(http: web.BaseRequest, body: bytes) -> dict[str, Any]:
    query = http.query
    given: dict[str, Any] = {key: found if len(found := query.getall(key)) > 1 else found[0] for key in query}
    try:
        posted = json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError):
        posted = None
    if not isinstance(posted, dict):
        raise bad_request('The body must be a JSON object, such as {"workspace": "/src/app"}.')
    return given | posted


def _wants_json(http: web.BaseRequest, reply: Reply) -> bool:
    return reply.text is None or "application/json" in http.headers.get("Accept", "")


def _response(http: web.BaseRequest, reply: Reply, status: int = 200) -> web.Response:
    as_json = _wants_json(http, reply)
    body, tag = reply.encoded(as_json)
    headers = {"Content-Type": "application/json" if as_json else "text/plain; charset=utf-8"}
    if status == 200:
        headers["ETag"] = tag
        if tag in http.headers.get("If-None-Match", ""):
            return web.Response(status=304, headers={"ETag": tag})
    return web.Response(body=body, status=status, headers=headers)
