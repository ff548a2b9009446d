"""Bounds what clients can tie up. Past a limit, the connection that has been silent longest makes way."""

import asyncio
import contextlib
import logging
import select
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from aiohttp import web
from aiohttp.http_exceptions import LineTooLong

from openskilld.api.reply import Reply
from openskilld.base.errors import OpenskilldError, bad_request
from openskilld.client.wire import peer_uid
from openskilld.daemon.journal import log_failure

MAX_CONNECTIONS = 512
MAX_LINE_BYTES = 64 * 1024
MAX_UNFINISHED_BYTES = 32 * 1024 * 1024  # over all requests that have not fully arrived
IDLE_SECONDS = 300

_TOO_MANY = f"The limit of {MAX_CONNECTIONS} connections is reached. Close some and try again."
_TOO_MUCH = f"Unfinished requests exceed the limit of {MAX_UNFINISHED_BYTES // 2**20} MB in all. Try again."

# aiohttp quotes what it could not parse, and that may be a user's message.
_SILENT = logging.Logger("aiohttp", logging.CRITICAL + 1)


class Connections(web.Server):
    def __init__(self, handler: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]) -> None:
        super().__init__(handler)
        self.open: set[Peer] = set()
        self.dropped = 0
        # Those for which we wait, longest silent first, with the bytes of request that each has sent.
        self._waiting: dict[Peer, int] = {}
        self._unfinished = 0

    def __call__(self) -> "Peer":
        return Peer(self)

    def wait_for(self, connection: "Peer", received: int = 0) -> None:
        if connection in self.open:
            self._waiting[connection] = self._waiting.pop(connection, 0) + received
            self._unfinished += received
        while len(self.open) > MAX_CONNECTIONS and self._waiting:
            self._drop(next(iter(self._waiting)), _TOO_MANY)
        while self._unfinished > MAX_UNFINISHED_BYTES:
            self._drop(next(each for each, held in self._waiting.items() if held), _TOO_MUCH)

    def heard_from(self, connection: "Peer", received: int) -> None:
        if connection in self._waiting:
            self.wait_for(connection, received)

    @contextlib.contextmanager
    def working_for(self, connection: "Peer") -> Iterator[None]:
        """A connection is never dropped while it is the one that waits."""
        self._unfinished -= self._waiting.pop(connection, 0)
        try:
            yield
        finally:
            self.wait_for(connection)

    def owes_a_reply(self, connection: "Peer") -> bool:
        return connection.mid_reply or self._waiting.get(connection) != 0

    def forget(self, connection: "Peer") -> None:
        self.open.discard(connection)
        self._unfinished -= self._waiting.pop(connection, 0)

    def drop_unfinished(self) -> None:
        """A stop waits for our own work, but not for a request that has not fully arrived."""
        for connection in [each for each, held in self._waiting.items() if held]:
            connection.refuse(OpenskilldError("stopping", "The daemon is stopping. Try again.", 503))

    def _drop(self, connection: "Peer", message: str) -> None:
        self.dropped += 1
        self.forget(connection)
        connection.refuse(OpenskilldError("too_many_connections", message, 503))


class Peer(web.RequestHandler):
    def __init__(self, server: Connections) -> None:
        super().__init__(
            server,
            loop=asyncio.get_running_loop(),
            logger=_SILENT,
            access_log=_SILENT,
            keepalive_timeout=IDLE_SECONDS,
            tcp_keepalive=False,
            max_line_size=MAX_LINE_BYTES,
            auto_decompress=False,
        )
        self.server = server
        self.uid = -1
        self.mid_reply = False
        self.said_all = False
        self.on_lost: Callable[[], None] = lambda: None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.uid = peer_uid(transport.get_extra_info("socket"))
        self.server.open.add(self)
        self.server.wait_for(self)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self.server.heard_from(self, len(data))

    def eof_received(self) -> bool:  # type: ignore[override]
        """nc and socat shut their side once they have sent the request, and still want the reply."""
        self.said_all = True
        if self.transport is None or not self.server.owes_a_reply(self):
            return False
        hang_up = select.poll()
        hang_up.register(self.transport.get_extra_info("socket"), select.POLLHUP)
        return not hang_up.poll(0)

    def connection_lost(self, exc: BaseException | None) -> None:
        super().connection_lost(exc)
        self.server.forget(self)
        self.on_lost()

    def refuse(self, error: OpenskilldError) -> None:
        if self.transport and not self.mid_reply:
            body = Reply.of_error(error).encoded()[0]
            head = f"HTTP/1.1 {error.status} \r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n"
            self.transport.write(f"{head}Connection: close\r\n\r\n".encode() + body)
        if self.transport:
            self.transport.abort()

    def handle_error(
        self, request: web.BaseRequest, status: int = 500, exc: BaseException | None = None, message: str | None = None
    ) -> web.StreamResponse:
        """Answers in the API's own form what aiohttp could not parse."""
        error = bad_request("The request is not valid HTTP. Percent-encode spaces in a URL, or POST a JSON body.")
        if isinstance(exc, LineTooLong):
            limits = f"{MAX_LINE_BYTES // 1024} KB for the URL or 8 KB for a header"
            error = OpenskilldError("too_large", f"The request is over the limit of {limits}. POST a JSON body.", 414)
        response = error_response(error)
        response.force_close()
        return response

    def log_exception(self, *args: Any, exc_info: BaseException | None = None, **kw: Any) -> None:
        log_failure(exc_info)


def error_response(error: OpenskilldError) -> web.Response:
    return web.Response(body=Reply.of_error(error).encoded()[0], status=error.status, content_type="application/json")
